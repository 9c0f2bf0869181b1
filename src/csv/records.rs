//! Splits a stream into records of cells, and knows the line that each starts on.
//!
//! The `csv` crate cannot do this: it has no limit on a row's size, takes a quote after a space as
//! text, and miscounts lines that are blank or end in CR.

use std::io::{BufReader, Bytes, Read};
use std::vec::Vec;

use super::error::{Error, Fault, MAX_CELLS, MAX_ROW_BYTES};
use super::names::is_padding;

/// A row's cells, without their quotes.
#[derive(Clone, Debug)]
pub struct Record {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// The cells end to end, and where each ends.
    text: Vec<u8>,
    ends: Vec<u32>,
}

impl Record {
    /// How many cells it has.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    /// A trimmed cell, which is empty past the end of the row. `None` if it is not UTF-8.
    pub(super) fn text(&self, column: usize) -> Option<&str> {
        let Some(&end) = self.ends.get(column) else { return Some("") };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        let text = str::from_utf8(&self.text[start as usize..end as usize]).ok()?;
        Some(text.trim_matches(is_padding))
    }

    /// A trimmed cell, which is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.text(column).unwrap_or("\u{fffd}")
    }

    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        let cells = (0..self.width()).map(|column| (column, self.cell(column)));
        cells.filter(|(_, cell)| !cell.is_empty())
    }
}

/// Reads the records that are not blank.
#[derive(Debug)]
pub struct Records<R> {
    /// The record last read.
    pub record: Record,
    /// `None` once the input has ended or failed.
    input: Option<Bytes<BufReader<R>>>,
    delimiter: u8,
    skipped_lines: u64,
    line: u64,
    after_cr: bool,
}

impl<R: Read> Records<R> {
    /// Starts below `skipped_lines`.
    pub fn new(input: R, delimiter: u8, skipped_lines: u64) -> Self {
        let record = Record { line: 0, text: Vec::with_capacity(4096), ends: Vec::new() };
        let input = Some(BufReader::new(input).bytes());
        Self { record, input, delimiter, skipped_lines, line: 1, after_cr: false }
    }

    /// Reads the next record, and says whether there was one. An error ends the input.
    pub fn advance(&mut self) -> Result<bool, Error> {
        while let Some(mut input) = self.input.take() {
            self.input = self.read_record(&mut input)?.then_some(input);
            if self.record.filled().next().is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Says whether more input may follow.
    fn read_record(&mut self, input: &mut Bytes<BufReader<R>>) -> Result<bool, Error> {
        let Record { line, text, ends } = &mut self.record;
        *line = self.line;
        text.clear();
        ends.clear();
        let (mut in_quotes, mut after_quotes, mut more) = (false, false, false);
        for (size, byte) in input.enumerate() {
            let (byte, just_closed) = (byte?, std::mem::take(&mut after_quotes));
            self.line += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_cr));
            self.after_cr = byte == b'\r';
            if size > MAX_ROW_BYTES || ends.len() == MAX_CELLS {
                let fault = if in_quotes { Fault::UnclosedQuote } else { Fault::RowTooLarge };
                return Err(Error::in_row(*line, fault));
            }
            match byte {
                b'"' if in_quotes => (in_quotes, after_quotes) = (false, true),
                _ if in_quotes => text.push(byte),
                b'\r' | b'\n' => {
                    more = true;
                    break;
                }
                _ if *line <= self.skipped_lines => {}
                _ if byte == self.delimiter => ends.push(text.len() as u32),
                // Two quotes in a row stand for one.
                b'"' if just_closed || is_blank_so_far(text, ends) => {
                    in_quotes = true;
                    text.extend(just_closed.then_some(byte));
                }
                _ => text.push(byte),
            }
        }
        ends.push(text.len() as u32);
        if in_quotes { Err(Error::in_row(*line, Fault::UnclosedQuote)) } else { Ok(more) }
    }
}

/// Whether the last cell holds only padding. Looking from its end keeps many quotes cheap.
fn is_blank_so_far(text: &[u8], ends: &[u32]) -> bool {
    let cell = &text[ends.last().map_or(0, |&end| end as usize)..];
    let cell = cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell);
    cell.iter().rev().all(|byte| matches!(byte, b' ' | b'\t'))
}
