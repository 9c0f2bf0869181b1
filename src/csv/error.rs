//! What can go wrong with a table, and where.

use std::path::Path;
use std::string::String;
use std::{format, io};

pub(super) const MAX_ROW_BYTES: usize = 64 << 20;
pub(super) const MAX_CELLS: usize = 1 << 20;

errors! {
    /// Why a table could not be read or written.
    #[derive(Debug)]
    Error {
        /// The table has no joint, curve or time.
        NoColumns => "the table has no columns";
        /// The settings' delimiter is a quote, a line end or not ASCII.
        UnusableDelimiter(byte: u8) => "`{}` cannot be the delimiter", byte.escape_ascii();
        /// [`write_pose`](super::Writer::write_pose) was called for a table with a `Time` column.
        TimeNeeded => "the table has a time column, so use `write_row`";
        /// The row that starts on `line` of the file, from 1, has a `fault`. `column` is the name of
        /// its column, unless that has none or the whole row is at fault.
        #[non_exhaustive]
        Table { line: u64, column: Option<String>, fault: Fault } => "line {line}{}: {fault}",
            column.as_ref().map(|name| format!(", column {}", quoted(name))).unwrap_or_default();
    } wraps {
        /// The file or stream failed.
        Io(io::Error),
        /// An argument does not fit, such as a pose of another skeleton.
        Argument(crate::Error),
    }
}

errors! {
    /// What is wrong at a place in a table.
    #[derive(Clone, Debug, PartialEq, Eq)]
    Fault {
        /// The header is not UTF-8 text, or holds a NUL.
        NotText => "the header is not UTF-8 text, or holds a NUL";
        /// A quote is still open at the end of the file, or at the limit of a row's size.
        UnclosedQuote => "a quote is not closed";
        /// A row has over 64 MiB or 1,048,576 cells.
        RowTooLarge => "the row is over the limit of {} MiB or {MAX_CELLS} cells", MAX_ROW_BYTES >> 20;
        /// Two columns mean the same.
        DuplicateColumn => "the header has this column twice";
        /// A joint has only some of the columns of its position or rotation, and this is not one.
        MissingColumn => "the column is missing, but its joint has others";
        /// A curve's name would not read back as that curve.
        UnusableName => "a curve's name must not be empty, end in a space, or be that of a time, \
            index or joint column";
        /// The row ends before this column.
        ShortRow => "the row ends before this column";
        /// The cell with this number, from 1, has a value but its column has no name.
        UnnamedCell(number: usize) => "cell {number} has a value, but the header has no name for it";
        /// The cell is empty.
        EmptyCell => "the cell is empty";
        /// The cell holds this text, which is not a number.
        NotANumber(text: String) => "{} is not a number", quoted(text);
        /// The number is NaN, infinite or too large for its type.
        NotFinite => "the number is NaN, infinite or too large";
        /// The joint's axes are zero or parallel or, in a pose to write, its quaternion is zero.
        NoRotation => "the joint's axes are zero or parallel: no rotation";
    }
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
