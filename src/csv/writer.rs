//! Writes a table a row at a time.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;
use std::string::String;
use std::vec::Vec;
use std::{fmt, vec};

use super::error::{Error, Fault};
use super::names::{self, Meaning, POSITION, ROTATION};
use super::settings::{Space, Style, WriteSettings};
use super::{axes, number};
use crate::error::{check_index, check_length};
use crate::pose::{Matrix, PoseRef, Skeleton, Transform};

const BUFFER_BYTES: usize = 64 << 10;

/// Writes poses and curves as CSV. It buffers by itself, and its memory does not grow with rows.
///
/// A row that is refused is not written, and the writer stays usable. After an I/O error, every
/// later call fails too. End with [`finish`](Self::finish): dropping the writer flushes it as well,
/// but cannot report an error.
///
/// ```
/// use blendlane::csv::{WriteSettings, Writer};
///
/// let settings = WriteSettings::new().with_time(true).with_curves(["Smile", "Brow, left"]);
/// let mut writer = Writer::new(Vec::new(), None, &settings)?;
/// writer.write_curves(0.0, &[0.25, 1.0])?;
/// writer.write_curves(0.5, &[0.1, -1.0])?;
/// assert_eq!(writer.finish()?, b"Time,Smile,\"Brow, left\"\n0,0.25,1\n0.5,0.1,-1\n");
/// # Ok::<(), blendlane::csv::Error>(())
/// ```
pub struct Writer<W: Write> {
    output: BufWriter<W>,
    failure: Option<io::ErrorKind>,
    columns: Columns,
    model: Option<Model>,
    /// The line that the next row goes on.
    line: u64,
    /// A row's numbers after the time, and then its text.
    values: Vec<f32>,
    text: Vec<u8>,
}

struct Columns {
    names: Vec<String>,
    time: bool,
    skeleton_len: usize,
    joints: Vec<usize>,
    /// Which of each joint's numbers are written.
    slots: Range<usize>,
    curve_count: usize,
    style: Style,
}

/// What it takes to bring a pose into model space.
struct Model {
    skeleton: Skeleton,
    matrices: Vec<Matrix>,
    transforms: Vec<Transform>,
}

impl Writer<File> {
    /// Creates or replaces the file at `path`, and writes the header. Settings that are refused
    /// leave an existing file as it was.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new).
    pub fn create<'a>(
        path: impl AsRef<Path>,
        skeleton: impl Into<Option<&'a Skeleton>>,
        settings: &WriteSettings,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let create = || File::create(path).map_err(|error| Error::opening(path, &error));
        Self::begin(create, skeleton.into(), settings)
    }
}

impl<W: Write> Writer<W> {
    /// Writes the header for a skeleton or, with `None`, for curves alone.
    ///
    /// # Errors
    ///
    /// The settings give no columns, a joint that does not exist, a name twice, or a curve name
    /// that would not read back; or the output fails.
    pub fn new<'a>(
        output: W,
        skeleton: impl Into<Option<&'a Skeleton>>,
        settings: &WriteSettings,
    ) -> Result<Self, Error> {
        Self::begin(|| Ok(output), skeleton.into(), settings)
    }

    fn begin(
        open: impl FnOnce() -> Result<W, Error>,
        skeleton: Option<&Skeleton>,
        settings: &WriteSettings,
    ) -> Result<Self, Error> {
        let columns = Columns::new(skeleton, settings)?;
        let model = skeleton.filter(|_| settings.space == Space::Model).map(|skeleton| Model {
            skeleton: skeleton.clone(),
            matrices: vec![Matrix::default(); skeleton.len()],
            transforms: vec![Transform::IDENTITY; skeleton.len()],
        });
        let cells: Vec<String> = columns.names.iter().map(|name| names::to_cell(name)).collect();
        let header = cells.join(",") + "\n";
        let mut writer = Self {
            output: BufWriter::with_capacity(BUFFER_BYTES, open()?),
            failure: None,
            columns,
            model,
            line: 1 + header.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64,
            values: Vec::new(),
            text: header.into_bytes(),
        };
        writer.send_text()?;
        Ok(writer)
    }

    /// Writes a row of a table that has no time and no curves.
    ///
    /// # Errors
    ///
    /// Those of [`write_row`](Self::write_row).
    pub fn write_pose<'a>(&mut self, pose: impl Into<PoseRef<'a>>) -> Result<(), Error> {
        self.write(None, Some(pose.into()), &[])
    }

    /// Writes a row of a table that has no joints.
    ///
    /// # Errors
    ///
    /// Those of [`write_row`](Self::write_row).
    pub fn write_curves(&mut self, time: f64, curves: &[f32]) -> Result<(), Error> {
        self.write(Some(time), None, curves)
    }

    /// Writes a local pose of the whole skeleton and a value for each curve. `time` is used only
    /// if the table has that column.
    ///
    /// # Errors
    ///
    /// A length is wrong, a number to be written is not finite, a quaternion is zero, or the output
    /// fails.
    pub fn write_row<'a>(
        &mut self,
        time: f64,
        pose: impl Into<PoseRef<'a>>,
        curves: &[f32],
    ) -> Result<(), Error> {
        self.write(Some(time), Some(pose.into()), curves)
    }

    /// Passes every row so far to the output, and flushes that.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.attempt(|writer| writer.output.flush())
    }

    /// Flushes, and gives the output back.
    pub fn finish(mut self) -> Result<W, Error> {
        let flushed = self.flush();
        let (output, _) = self.output.into_parts();
        flushed.map(|()| output)
    }

    fn write(
        &mut self,
        time: Option<f64>,
        pose: Option<PoseRef<'_>>,
        curves: &[f32],
    ) -> Result<(), Error> {
        self.values.clear();
        self.gather(pose)?;
        check_length("curves", self.columns.curve_count, curves.len())?;
        self.values.extend_from_slice(curves);
        if let Some(index) = self.values.iter().position(|value| !value.is_finite()) {
            return Err(self.fault(index + usize::from(self.columns.time), Fault::NotFinite));
        }
        let time = match time {
            _ if !self.columns.time => None,
            None => return Err(Error::TimeNeeded),
            Some(time) if !time.is_finite() => return Err(self.fault(0, Fault::NotFinite)),
            time => time,
        };
        print_row(&mut self.text, time, &self.values, self.columns.style);
        self.send_text()?;
        self.line += 1;
        Ok(())
    }

    /// Puts the joints' numbers into `values`.
    fn gather(&mut self, pose: Option<PoseRef<'_>>) -> Result<(), Error> {
        let Columns { skeleton_len, joints, slots, time, .. } = &self.columns;
        let Some(pose) = pose else {
            return Ok(check_length("pose", if joints.is_empty() { 0 } else { *skeleton_len }, 0)?);
        };
        check_length("pose", *skeleton_len, pose.len())?;
        if let Some(Model { skeleton, matrices, transforms }) = &mut self.model {
            skeleton.model_transforms(pose, matrices, transforms)?;
        }
        let transforms = joints.iter().filter_map(|&joint| match &self.model {
            Some(model) => Some(model.transforms[joint]),
            None => pose.get(joint),
        });
        for Transform { translation, rotation, .. } in transforms {
            if slots.contains(&POSITION.start) {
                self.values.extend_from_slice(&translation);
            }
            if slots.contains(&ROTATION.start) {
                if rotation == [0.0; 4] {
                    return Err(
                        self.fault(usize::from(*time) + self.values.len(), Fault::NoRotation)
                    );
                }
                self.values.extend_from_slice(&axes::from_rotation(rotation));
            }
        }
        Ok(())
    }

    fn fault(&self, column: usize, fault: Fault) -> Error {
        Error::in_cell(self.line, &self.columns.names[column], fault)
    }

    fn send_text(&mut self) -> Result<(), Error> {
        self.attempt(|writer| writer.output.write_all(&writer.text))
    }

    /// A failed write may have cut a row short, so nothing is allowed to follow it.
    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<(), Error> {
        if let Some(kind) = self.failure {
            return Err(io::Error::new(kind, "an earlier write to this table failed").into());
        }
        Ok(action(self).inspect_err(|error| self.failure = Some(error.kind()))?)
    }
}

impl<W: Write> fmt::Debug for Writer<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Writer").field("columns", &self.columns.names.len()))
            .field("line", &self.line)
            .finish_non_exhaustive()
    }
}

impl Columns {
    fn new(skeleton: Option<&Skeleton>, settings: &WriteSettings) -> Result<Self, Error> {
        let &WriteSettings { positions, rotations, style, time, .. } = settings;
        let joint_names = skeleton.map_or(&[][..], Skeleton::names);
        let count = joint_names.len();
        let mut joints = settings.joints.clone().unwrap_or_else(|| (0..count).collect());
        joints.iter().try_for_each(|&joint| check_index("joint", joint, count))?;
        let first = if positions { POSITION.start } else { ROTATION.start };
        let slots = first..if rotations { ROTATION.end } else { POSITION.end };
        if slots.is_empty() {
            joints.clear();
        }

        let mut names = Vec::from_iter(time.then(|| names::TIME.into()));
        for name in joints.iter().map(|&joint| &joint_names[joint]) {
            names.extend(slots.clone().map(|slot| names::joint_column(name, slot, style)));
        }
        for name in &settings.curves {
            if names::meaning(name) != Meaning::Curve || name.ends_with(names::is_padding) {
                return Err(Error::in_cell(1, name, Fault::UnusableName));
            }
            names.push(name.clone());
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::in_cell(1, name, Fault::DuplicateColumn));
        }
        if let Some(name) = names.iter().find(|name| name.contains('\0')) {
            return Err(Error::in_cell(1, name, Fault::NotText));
        }
        if names.is_empty() {
            return Err(Error::NoColumns);
        }
        let curve_count = settings.curves.len();
        Ok(Self { names, time, skeleton_len: count, joints, slots, curve_count, style })
    }
}

/// Replaces `text` with a row of at least one finite number.
fn print_row(text: &mut Vec<u8>, time: Option<f64>, values: &[f32], style: Style) {
    fn push_cell(text: &mut Vec<u8>, value: impl zmij::Float + Into<f64>, style: Style) {
        match style {
            Style::Default => number::push_shortest(text, value),
            Style::O3de => number::push_eight_decimals(text, value.into()),
        }
        text.push(b',');
    }
    text.clear();
    if let Some(time) = time {
        push_cell(text, time, style);
    }
    for &value in values {
        push_cell(text, value, style);
    }
    text.pop();
    text.push(b'\n');
}
