//! Reads a table a row at a time.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::string::String;
use std::vec;
use std::vec::Vec;

use super::error::{Error, Fault};
use super::header::{Header, Joint, Target};
use super::names::{ROTATION, SLOTS};
use super::records::Records;
use super::settings::ReadSettings;
use super::{axes, number};
use crate::error::check_length;
use crate::pose::{PoseMut, Skeleton, Transform};

/// Reads poses and curves from UTF-8 CSV. It buffers by itself, and holds one row at a time.
///
/// Columns are found by name, in any order, [`Style`](super::Style) and letter case. `Time (s)`
/// stands for `Time`, and `Rot Basis X` or `rot_basis_x` for `RotBasisX`. These make no difference:
/// a byte-order mark, any line ends, quotes, spaces round cells, blank rows, empty unnamed columns,
/// NumPy's `# ` before the header, and pandas's index (unnamed columns at the left, or any called
/// `Unnamed: 0` or the like). A number may have a typographic minus, a percent sign (`50%` is 0.5),
/// and thousands separators that cannot be taken for a decimal mark.
pub struct Reader<R> {
    records: Records<R>,
    header: Header,
    numbers: number::Parser,
    slots: Vec<[f32; SLOTS]>,
    transforms: Vec<Transform>,
    curves: Vec<f32>,
}

impl Reader<File> {
    /// As [`new`](Self::new), from the file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(File::open(path).map_err(|error| Error::opening(path, &error))?)
    }
}

impl<R: Read> Reader<R> {
    /// Reads the header.
    ///
    /// # Errors
    /// There is none, it is not text, it has a column twice or only some columns of a position or
    /// rotation, or the input fails.
    pub fn new(input: R) -> Result<Self, Error> {
        Self::with_settings(input, &ReadSettings::new())
    }

    /// Reads the header of a file in another dialect.
    ///
    /// # Errors
    /// Those of [`new`](Self::new), or a delimiter that is a quote, a line end or not ASCII.
    pub fn with_settings(input: R, settings: &ReadSettings) -> Result<Self, Error> {
        if matches!(settings.delimiter, b'"' | b'\r' | b'\n' | 0x80..) {
            return Err(Error::UnusableDelimiter(settings.delimiter));
        }
        let mut records = Records::new(input, settings.delimiter, settings.skipped_lines);
        records.advance()?.then_some(()).ok_or(Error::NoColumns)?;
        let header = Header::parse(&records.record, &settings.ignored_columns)?;
        Ok(Self {
            records,
            numbers: number::Parser::new(settings.decimal_comma, settings.whole_thousands),
            slots: vec![[0.0; SLOTS]; header.joints.len()],
            transforms: vec![Transform::IDENTITY; header.joints.len()],
            curves: vec![0.0; header.curves.len()],
            header,
        })
    }

    /// The table's joints, in the order in which its columns first name them.
    pub fn joints(&self) -> &[Joint] {
        &self.header.joints
    }

    /// The names of the table's curves.
    pub fn curve_names(&self) -> &[String] {
        &self.header.curves
    }

    /// Whether the table has a `Time` column.
    pub fn has_time(&self) -> bool {
        self.header.has_time
    }

    /// The next row, or `None` at the end.
    ///
    /// # Errors
    /// [`Error::Table`] names the line and column of a bad cell; the next call reads the row after
    /// it. An I/O error or a row that is too large ends the table.
    pub fn read_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        if !self.records.advance()? {
            return Ok(None);
        }
        let Self { header, records: Records { record, .. }, numbers, slots, transforms, curves } =
            self;
        let (line, mut time) = (record.line, None);
        let fault = |column: usize, fault| Error::in_cell(line, &header.columns[column].0, fault);
        // Unused columns past a row's end must cost nothing, or short rows could take any time.
        for column in 0..record.width().max(header.needed_cells) {
            let cell = record.cell(column);
            let parsed = match header.columns.get(column).map_or(Target::Nowhere, |named| named.1) {
                Target::Ignored => continue,
                Target::Nowhere if cell.is_empty() => continue,
                Target::Nowhere => return Err(Error::in_row(line, Fault::UnnamedCell(column + 1))),
                _ if column >= record.width() => Err(Fault::ShortRow),
                Target::Time => numbers.parse(cell).map(|value| time = Some(value)),
                Target::Slot(at) => {
                    numbers.parse(cell).map(|value| slots.as_flattened_mut()[at] = value)
                }
                Target::Curve(curve) => numbers.parse(cell).map(|value| curves[curve] = value),
            };
            parsed.map_err(|cause| fault(column, cause))?;
        }
        for ((joint, slots), transform) in header.joints.iter().zip(slots).zip(&mut *transforms) {
            let [x, y, z, basis @ ..] = *slots;
            transform.translation = [x, y, z];
            if let Some(column) = joint.columns[ROTATION.start] {
                transform.rotation =
                    axes::to_rotation(basis).ok_or_else(|| fault(column, Fault::NoRotation))?;
            }
        }
        Ok(Some(Row { line, time, header, transforms, curves }))
    }
}

debug_summary!(Reader<R: Read>: has_time, curve_names);

/// One row of a table, borrowed from its [`Reader`]. Every number in it is finite.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    line: u64,
    time: Option<f64>,
    header: &'a Header,
    transforms: &'a [Transform],
    curves: &'a [f32],
}

impl<'a> Row<'a> {
    /// The line of the file on which it starts, from 1.
    pub const fn line(&self) -> u64 {
        self.line
    }

    /// Its time in seconds, if the table has that column.
    pub const fn time(&self) -> Option<f64> {
        self.time
    }

    /// A transform for each of [`Reader::joints`]. What the table lacks is as in the identity.
    /// Rotations are unit quaternions with `w ≥ 0`.
    pub const fn transforms(&self) -> &'a [Transform] {
        self.transforms
    }

    /// A value for each of [`Reader::curve_names`].
    pub const fn curves(&self) -> &'a [f32] {
        self.curves
    }

    /// Copies the row's positions and rotations to the joints of `pose` that have the same names in
    /// `skeleton`, exactly or else in another letter case, and gives how many joints that is. The
    /// rest of the pose stays. It allocates only if the skeleton lacks one of the exact names.
    ///
    /// # Errors
    /// The pose is not of the skeleton's length.
    pub fn apply<'p>(
        &self,
        skeleton: &Skeleton,
        pose: impl Into<PoseMut<'p>>,
    ) -> Result<usize, Error> {
        let (mut pose, mut copied) = (pose.into(), 0);
        check_length("pose", skeleton.len(), pose.len())?;
        let (Header { joints, joints_by_name, .. }, names) = (self.header, skeleton.names());
        // The table's joints that no exact name takes, by their names in lower case.
        let mut spare = HashMap::new();
        if names.iter().filter(|&name| joints_by_name.contains_key(name)).count() != joints.len() {
            let known: HashSet<&String> = names.iter().collect();
            let unknown = joints.iter().zip(0..).filter(|(joint, _)| !known.contains(&joint.name));
            spare.extend(unknown.map(|(joint, index)| (joint.name.to_lowercase(), index)));
        }
        for (index, name) in names.iter().enumerate() {
            let folded = || (!spare.is_empty()).then(|| spare.remove(&name.to_lowercase()))?;
            let source = joints_by_name.get(name).copied().or_else(folded);
            let (Some(source), Some(old)) = (source, pose.get(index)) else { continue };
            let (joint, read) = (&joints[source], self.transforms[source]);
            let translation = if joint.has_position() { read.translation } else { old.translation };
            let rotation = if joint.has_rotation() { read.rotation } else { old.rotation };
            pose.set(index, Transform { translation, rotation, ..old })?;
            copied += 1;
        }
        Ok(copied)
    }
}
