//! Writes a table a row at a time.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::string::String;
use std::vec;
use std::vec::Vec;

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
pub struct Writer<W: Write> {
    output: BufWriter<W>,
    failure: Option<io::ErrorKind>,
    names: Vec<String>,
    /// With the joints that are written listed, even if they are all.
    settings: WriteSettings,
    joint_count: usize,
    /// For model space: the skeleton, and room for its matrices and transforms.
    model: Option<(Skeleton, Vec<Matrix>, Vec<Transform>)>,
    /// The line that the next row goes on.
    line: u64,
    text: Vec<u8>,
}

impl Writer<File> {
    /// As [`new`](Self::new), creating or replacing the file at `path`. Settings that are refused
    /// leave an existing file as it was.
    pub fn create<'a>(
        path: impl AsRef<Path>,
        skeleton: impl Into<Option<&'a Skeleton>>,
        settings: &WriteSettings,
    ) -> Result<Self, Error> {
        let (path, skeleton) = (path.as_ref(), skeleton.into());
        Writer::new(io::sink(), skeleton, settings)?;
        let file = File::create(path).map_err(|error| Error::opening(path, &error))?;
        Self::new(file, skeleton, settings)
    }
}

impl<W: Write> Writer<W> {
    /// Writes the header for a skeleton or, with `None`, for curves alone.
    ///
    /// # Errors
    /// The settings give no columns, a joint that does not exist, a name twice, or a curve name
    /// that would not read back; or the output fails.
    pub fn new<'a>(
        output: W,
        skeleton: impl Into<Option<&'a Skeleton>>,
        settings: &WriteSettings,
    ) -> Result<Self, Error> {
        let skeleton = skeleton.into();
        let joint_names = skeleton.map_or(&[][..], Skeleton::names);
        let (mut settings, joint_count) = (settings.clone(), joint_names.len());
        let joints = settings.joints.get_or_insert_with(|| (0..joint_count).collect());
        joints.iter().try_for_each(|&joint| check_index("joint", joint, joint_count))?;
        joints.retain(|_| settings.positions || settings.rotations);
        let names = column_names(joint_names, &settings)?;
        let model = skeleton.filter(|_| settings.space == Space::Model).map(|skeleton| {
            let matrices = vec![Matrix::default(); joint_count];
            (skeleton.clone(), matrices, vec![Transform::IDENTITY; joint_count])
        });
        let header = Vec::from_iter(names.iter().map(|name| names::to_cell(name))).join(",") + "\n";
        let line = 1 + header.replace("\r\n", "\n").matches(['\r', '\n']).count() as u64;
        let mut output = BufWriter::with_capacity(BUFFER_BYTES, output);
        output.write_all(header.as_bytes())?;
        // No `f32` prints longer than this, so rows do not allocate.
        let text = Vec::with_capacity(52 * names.len());
        Ok(Self { output, failure: None, names, settings, joint_count, model, line, text })
    }

    /// As [`write_row`](Self::write_row), for a table that has no time and no curves.
    pub fn write_pose<'a>(&mut self, pose: impl Into<PoseRef<'a>>) -> Result<(), Error> {
        self.write(None, Some(pose.into()), &[])
    }

    /// As [`write_row`](Self::write_row), for a table that has no joints.
    pub fn write_curves(&mut self, time: f64, curves: &[f32]) -> Result<(), Error> {
        self.write(Some(time), None, curves)
    }

    /// Writes a local pose of the whole skeleton and a value for each curve. `time` is used only
    /// if the table has that column.
    ///
    /// # Errors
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
        let Self { names, settings, model, line, text, .. } = self;
        let joints = settings.joints.as_deref().unwrap_or_default();
        if pose.is_some() || !joints.is_empty() {
            check_length("pose", self.joint_count, pose.map_or(0, |pose| pose.len()))?;
        }
        check_length("curves", settings.curves.len(), curves.len())?;
        if let (Some((skeleton, matrices, transforms)), Some(pose)) = (model.as_mut(), pose) {
            skeleton.model_transforms(pose, matrices, transforms)?;
        }
        text.clear();
        let mut row = Cells { text, style: settings.style, names: names.iter(), line: *line };
        if settings.time {
            row.push([time.ok_or(Error::TimeNeeded)?], Fault::NotFinite)?;
        }
        for &joint in joints {
            let in_model = model.as_ref().map(|(.., transforms)| transforms[joint]);
            let joint = in_model.or_else(|| pose?.get(joint)).unwrap_or_default();
            if settings.positions {
                row.push(joint.translation, Fault::NotFinite)?;
            }
            if settings.rotations {
                let fault =
                    if joint.rotation == [0.0; 4] { Fault::NoRotation } else { Fault::NotFinite };
                row.push(axes::from_rotation(joint.rotation), fault)?;
            }
        }
        row.push(curves.iter().copied(), Fault::NotFinite)?;
        text.pop();
        text.push(b'\n');
        self.line += 1;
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

debug_summary!(Writer<W: Write>);

/// Refuses names that would not read back.
fn column_names(joint_names: &[String], settings: &WriteSettings) -> Result<Vec<String>, Error> {
    let parts = [(POSITION, settings.positions), (ROTATION, settings.rotations)];
    let slots = parts.into_iter().filter(|(_, wanted)| *wanted).flat_map(|(slots, _)| slots);
    let mut names = Vec::from_iter(settings.time.then(|| names::TIME.into()));
    for name in settings.joints.iter().flatten().map(|&joint| &joint_names[joint]) {
        names.extend(slots.clone().map(|slot| names::joint_column(name, slot, settings.style)));
    }
    let (first_curve, mut seen) = (names.len(), HashSet::new());
    names.extend_from_slice(&settings.curves);
    for (column, name) in names.iter().enumerate() {
        let is_curve =
            || names::meaning(name) == Meaning::Curve && !name.ends_with(names::is_padding);
        let fault = match name {
            _ if column >= first_curve && !is_curve() => Fault::UnusableName,
            _ if !seen.insert(name) => Fault::DuplicateColumn,
            _ if name.contains('\0') => Fault::NotText,
            _ => continue,
        };
        return Err(Error::in_cell(1, name, fault));
    }
    if names.is_empty() { Err(Error::NoColumns) } else { Ok(names) }
}

/// A row being printed, and the names of the columns that are still to come.
struct Cells<'a> {
    text: &'a mut Vec<u8>,
    style: Style,
    names: std::slice::Iter<'a, String>,
    line: u64,
}

impl Cells<'_> {
    /// Prints each value and a comma. One that is not finite is refused with `fault`.
    fn push<T>(&mut self, values: impl IntoIterator<Item = T>, fault: Fault) -> Result<(), Error>
    where
        T: zmij::Float + Into<f64> + Copy,
    {
        for (value, name) in values.into_iter().zip(&mut self.names) {
            match self.style {
                _ if !value.into().is_finite() => {
                    return Err(Error::in_cell(self.line, name, fault));
                }
                Style::Default => number::push_shortest(self.text, value),
                Style::O3de => number::push_eight_decimals(self.text, value.into()),
            }
            self.text.push(b',');
        }
        Ok(())
    }
}
