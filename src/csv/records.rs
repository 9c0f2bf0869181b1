//! Splits a stream into rows of cells, and knows the line that each row starts on.

use std::io::{self, BufRead, BufReader, Read};
use std::vec::Vec;

use csv::ByteRecord;

use super::error::{Error, Fault};
use super::names::is_padding;
use super::settings::ReadSettings;

pub(super) const MAX_ROW_BYTES: usize = 64 << 20;
pub(super) const MAX_CELLS: usize = 1 << 20;

pub(super) struct Records<R> {
    parser: csv::Reader<Lines<R>>,
    /// The row last read.
    pub cells: ByteRecord,
}

impl<R: Read> Records<R> {
    pub fn new(input: R, settings: &ReadSettings) -> Self {
        let lines = Lines {
            input: BufReader::new(input),
            delimiter: settings.delimiter,
            skipped: settings.skipped_lines,
            line: Vec::new(),
            served: 0,
            number: 0,
            row: RowSoFar::default(),
        };
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(settings.delimiter);
        Self { parser: builder.from_reader(lines), cells: ByteRecord::new() }
    }

    /// Reads the next row that is not blank, and gives its line.
    pub fn advance(&mut self) -> Result<Option<u64>, Error> {
        loop {
            self.parser.get_mut().row = RowSoFar::default();
            let found = self.parser.read_byte_record(&mut self.cells);
            let Lines { row, number, .. } = self.parser.get_ref();
            match found {
                Err(_) if row.is_too_large() => {
                    // Only an open quote carries a row over a line end.
                    let fault = if *number > row.first_line {
                        Fault::UnclosedQuote
                    } else {
                        Fault::RowTooLarge
                    };
                    return Err(Error::in_row(row.first_line, fault));
                }
                Err(error) => return Err(Error::Io(io_error(error))),
                Ok(false) => return Ok(None),
                // Every line is served with a line end, which ends any row that is not in quotes.
                Ok(true) if row.met_end_of_input => {
                    return Err(Error::in_row(row.first_line, Fault::UnclosedQuote));
                }
                Ok(true) if self.cells.iter().all(is_blank) => {}
                Ok(true) => return Ok(Some(row.first_line)),
            }
        }
    }
}

/// A flexible parser of bytes fails only when its input does.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(std::format!("{other:?}")),
    }
}

pub(super) fn is_blank(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|text| trim(text).is_empty())
}

pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(is_padding)
}

/// Where a byte is in its cell, as the parser will see it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Plain,
    Quoted,
    /// After a quote that either closes the cell or is the first of two.
    AfterQuote,
}

/// Serves the parser one line at a time, so that it never reads past the row that it returns. The
/// parser's own count of lines misses blank ones and those that end in CR, and it has no limits.
struct Lines<R> {
    input: BufReader<R>,
    delimiter: u8,
    skipped: u64,
    /// Up to and with a CR or LF. The LF of a CRLF comes by itself, and has the CR's number.
    line: Vec<u8>,
    served: usize,
    number: u64,
    row: RowSoFar,
}

#[derive(Default)]
struct RowSoFar {
    first_line: u64,
    bytes: usize,
    delimiters: usize,
    met_end_of_input: bool,
    place: Place,
}

impl RowSoFar {
    fn is_too_large(&self) -> bool {
        self.bytes > MAX_ROW_BYTES || self.delimiters >= MAX_CELLS
    }
}

impl<R: Read> Lines<R> {
    /// Loads the next line, which is empty only at the end of the input.
    fn load(&mut self) -> io::Result<()> {
        let after_cr = self.line.ends_with(b"\r");
        self.line.clear();
        self.served = 0;
        self.read_line()?;
        if self.number == 0 && self.line.starts_with("\u{feff}".as_bytes()) {
            self.served = '\u{feff}'.len_utf8();
        }
        self.number += u64::from(!(after_cr && self.line == b"\n"));

        let row = &mut self.row;
        if row.bytes == 0 {
            row.first_line = self.number;
        }
        if row.bytes > 0 || self.line.len() > self.served + 1 {
            row.bytes += self.line.len();
            row.delimiters += self.line.iter().filter(|&&byte| byte == self.delimiter).count();
        }
        row.met_end_of_input = self.line.is_empty();
        if row.is_too_large() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        if self.line.contains(&b'"') {
            self.drop_padding_before_quotes();
        }
        Ok(())
    }

    /// The parser takes a quote as text unless it is a cell's first byte, so it would split
    /// `a, "b, c"` in three.
    fn drop_padding_before_quotes(&mut self) {
        let (mut kept, mut cell_start) = (self.served, self.served);
        for at in self.served..self.line.len() {
            let byte = self.line[at];
            self.row.place = match (self.row.place, byte) {
                (Place::Quoted, b'"') => Place::AfterQuote,
                (Place::Quoted, _) | (Place::AfterQuote, b'"') => Place::Quoted,
                _ if byte == self.delimiter || matches!(byte, b'\r' | b'\n') => {
                    cell_start = kept + 1;
                    Place::Start
                }
                (Place::Start, b'"') => {
                    kept = cell_start;
                    Place::Quoted
                }
                (Place::Start, b' ' | b'\t') => Place::Start,
                _ => Place::Plain,
            };
            self.line[kept] = byte;
            kept += 1;
        }
        self.line.truncate(kept);
    }

    fn read_line(&mut self) -> io::Result<()> {
        while self.line.len() <= MAX_ROW_BYTES {
            let bytes = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            if bytes.is_empty() {
                self.line.extend((!self.line.is_empty()).then_some(b'\n'));
                break;
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let taken = end.map_or(bytes.len(), |end| end + 1);
            self.line.extend_from_slice(&bytes[..taken]);
            self.input.consume(taken);
            if end.is_some() {
                break;
            }
        }
        Ok(())
    }
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.served == self.line.len() {
            self.load()?;
            while self.number <= self.skipped && !self.line.is_empty() {
                self.row = RowSoFar::default();
                self.load()?;
            }
        }
        let count = (&self.line[self.served..]).read(buffer)?;
        self.served += count;
        Ok(count)
    }
}
