//! What to write, and how to read.

use std::string::String;
use std::vec::Vec;

/// Builder methods that each replace the field that their argument is named after.
macro_rules! setters {
    ($($(#[$doc:meta])+ $method:ident($field:ident: $type:ty);)+) => {$(
        $(#[$doc])+
        pub fn $method(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )+};
}

/// What a written joint is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// Its parent.
    #[default]
    Local,
    /// The model's origin.
    Model,
}

/// How columns are named and numbers are printed. The reader takes either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// `Name.Position.X`, and the fewest digits that read back to the same bits.
    #[default]
    Default,
    /// `Name.Pos.X` and eight decimals, as O3DE's `PoseWriterCsv` writes them.
    O3de,
}

/// Which columns a [`Writer`](super::Writer) writes: the time, then the joints, then the curves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct WriteSettings {
    pub(super) joints: Option<Vec<usize>>,
    pub(super) positions: bool,
    pub(super) rotations: bool,
    pub(super) space: Space,
    pub(super) style: Style,
    pub(super) time: bool,
    pub(super) curves: Vec<String>,
}

impl WriteSettings {
    /// The position and rotation of every joint in local space, with no time and no curves.
    pub const fn new() -> Self {
        Self {
            joints: None,
            positions: true,
            rotations: true,
            space: Space::Local,
            style: Style::Default,
            time: false,
            curves: Vec::new(),
        }
    }

    /// Writes only the joints with these indices, in this order.
    pub fn with_joints(self, joints: impl IntoIterator<Item = usize>) -> Self {
        Self { joints: Some(joints.into_iter().collect()), ..self }
    }

    setters! {
        /// Whether to write the joints' positions.
        with_positions(positions: bool);
        /// Whether to write the joints' rotations.
        with_rotations(rotations: bool);
        /// The space to write in. The writer is given local poses in either case.
        with_space(space: Space);
        /// How to name columns and print numbers.
        with_style(style: Style);
        /// Whether to write a `Time` column, in seconds.
        with_time(time: bool);
    }

    /// Writes a scalar column for each of these names.
    pub fn with_curves(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { curves: names.into_iter().map(Into::into).collect(), ..self }
    }
}

impl Default for WriteSettings {
    fn default() -> Self {
        Self::new()
    }
}

/// How a file differs from what the writer writes. The [`Reader`](super::Reader) guesses nothing.
///
/// ```
/// use blendlane::csv::{ReadSettings, Reader};
///
/// let file = "Take 3\nSmile;Notes\n0,25;too sly\n";
/// let settings = ReadSettings::new()
///     .with_skipped_lines(1)
///     .with_delimiter(b';')
///     .with_decimal_comma(true)
///     .with_ignored_columns([1]);
/// let mut reader = Reader::with_settings(file.as_bytes(), &settings)?;
/// let row = reader.read_row()?.unwrap();
/// assert_eq!((row.line(), row.curves()), (3, &[0.25][..]));
/// # Ok::<(), blendlane::csv::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ReadSettings {
    pub(super) delimiter: u8,
    pub(super) decimal_comma: bool,
    pub(super) whole_thousands: bool,
    pub(super) skipped_lines: u64,
    /// Sorted.
    pub(super) ignored_columns: Vec<usize>,
}

impl ReadSettings {
    /// Commas, decimal points, and the header first.
    pub const fn new() -> Self {
        Self {
            delimiter: b',',
            decimal_comma: false,
            whole_thousands: false,
            skipped_lines: 0,
            ignored_columns: Vec::new(),
        }
    }

    setters! {
        /// The ASCII character between cells.
        with_delimiter(delimiter: u8);
        /// Whether a half is `0,5`. If so, `0.5` is not a number.
        with_decimal_comma(decimal_comma: bool);
        /// Whether `1,234` is 1234, or with decimal commas `1.234`. By default it is not a number.
        with_whole_thousands(whole_thousands: bool);
        /// Passes over this many lines above the header. They still count in line numbers.
        with_skipped_lines(skipped_lines: u64);
    }

    /// Leaves out the columns with these indices, from 0, whatever they hold.
    pub fn with_ignored_columns(self, columns: impl IntoIterator<Item = usize>) -> Self {
        let mut ignored_columns: Vec<usize> = columns.into_iter().collect();
        ignored_columns.sort_unstable();
        Self { ignored_columns, ..self }
    }
}

impl Default for ReadSettings {
    fn default() -> Self {
        Self::new()
    }
}
