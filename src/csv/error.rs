//! What can go wrong with a table, and where.

use std::path::Path;
use std::string::String;
use std::{fmt, format, io};

pub(super) const MAX_ROW_BYTES: usize = 64 << 20;
pub(super) const MAX_CELLS: usize = 1 << 20;

/// Why a table could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file or stream failed.
    Io(io::Error),
    /// An argument does not fit, such as a pose of another skeleton.
    Argument(crate::Error),
    /// The table has no joint, curve or time.
    NoColumns,
    /// The settings' delimiter is a quote, a line end or not ASCII.
    UnusableDelimiter(u8),
    /// [`write_pose`](super::Writer::write_pose) was called for a table with a `Time` column.
    TimeNeeded,
    /// Something is wrong at one place in the table.
    #[non_exhaustive]
    Table {
        /// The line of the file on which the row starts, from 1.
        line: u64,
        /// The column's name, unless it has none or the whole row is at fault.
        column: Option<String>,
        /// What is wrong.
        fault: Fault,
    },
}

/// What is wrong at a place in a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The header is not UTF-8 text, or holds a NUL.
    NotText,
    /// A quote is still open at the end of the file, or at the limit of a row's size.
    UnclosedQuote,
    /// A row has over 64 MiB or 1,048,576 cells.
    RowTooLarge,
    /// Two columns mean the same.
    DuplicateColumn,
    /// A joint has only some of the columns of its position or rotation, and this is not one.
    MissingColumn,
    /// A curve's name would not read back as that curve.
    UnusableName,
    /// The row ends before this column.
    ShortRow,
    /// The cell with this number, from 1, has a value but its column has no name.
    UnnamedCell(usize),
    /// The cell is empty.
    EmptyCell,
    /// The cell holds this text, which is not a number.
    NotANumber(String),
    /// The number is NaN, infinite or too large for its type.
    NotFinite,
    /// The joint's axes are zero or parallel or, in a pose to write, its quaternion is zero.
    NoRotation,
}

impl Error {
    pub(super) fn in_row(line: u64, fault: Fault) -> Self {
        Self::Table { line, column: None, fault }
    }

    pub(super) fn in_cell(line: u64, column: &str, fault: Fault) -> Self {
        Self::Table { line, column: Some(column.into()), fault }
    }

    pub(super) fn opening(path: &Path, error: &io::Error) -> Self {
        Self::Io(io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Argument(error) => error.fmt(f),
            Self::NoColumns => f.write_str("the table has no columns"),
            Self::UnusableDelimiter(byte) => {
                write!(f, "`{}` cannot be the delimiter", byte.escape_ascii())
            }
            Self::TimeNeeded => f.write_str("the table has a time column, so use `write_row`"),
            Self::Table { line, column: None, fault } => write!(f, "line {line}: {fault}"),
            Self::Table { line, column: Some(column), fault } => {
                write!(f, "line {line}, column {}: {fault}", quoted(column))
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotText => f.write_str("the header is not UTF-8 text, or holds a NUL"),
            Self::UnclosedQuote => f.write_str("a quote is not closed"),
            Self::RowTooLarge => {
                let mebibytes = MAX_ROW_BYTES >> 20;
                write!(f, "the row is over the limit of {mebibytes} MiB or {MAX_CELLS} cells")
            }
            Self::DuplicateColumn => f.write_str("the header has this column twice"),
            Self::MissingColumn => f.write_str("the column is missing, but its joint has others"),
            Self::UnusableName => f.write_str(
                "a curve's name must not be empty, end in a space, or be that of a time, index or \
                 joint column",
            ),
            Self::ShortRow => f.write_str("the row ends before this column"),
            Self::UnnamedCell(number) => {
                write!(f, "cell {number} has a value, but the header has no name for it")
            }
            Self::EmptyCell => f.write_str("the cell is empty"),
            Self::NotANumber(text) => write!(f, "{} is not a number", quoted(text)),
            Self::NotFinite => f.write_str("the number is NaN, infinite or too large"),
            Self::NoRotation => f.write_str("the joint's axes are zero or parallel: no rotation"),
        }
    }
}

/// Text from a file in backticks, made fit for a message of one line.
pub fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(100).map_or(text.len(), |(end, _)| end);
    format!("`{}{}`", printable(&text[..end]), if end < text.len() { "..." } else { "" })
}

/// Escapes control characters, so that a name from a file cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(escaped).collect()
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        // The message already holds the inner error's own.
        if let Self::Io(error) = self { error.source() } else { None }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Argument(error)
    }
}
