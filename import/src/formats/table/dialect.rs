//! Works out how a table was saved: its delimiter and its decimal mark.

use blendlane::csv::Fault;
use blendlane::csv::grammar::{Parser, Record, Records};

use crate::error::{Result, bail};
use crate::message::quoted;

/// How many rows from the top are searched for the delimiter and the header.
const SAMPLE_ROWS: usize = 200;
/// Of delimiters that fit equally well, the first wins.
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Sheet<'a> {
    pub text: &'a str,
    pub delimiter: u8,
    /// The first rows of the table.
    pub sample: Vec<Record>,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        // A table copied from a web page may come with its code fence.
        let fenced = text.trim_start().starts_with("```");
        let text = text.trim_end().strip_suffix("```").filter(|_| fenced).unwrap_or(text);
        match text.trim_start_matches('"').as_bytes() {
            // Excel's own way to state the delimiter.
            [s, e, p, b'=', delimiter @ (b'\t' | b' '..=b'~'), ..]
                if [*s, *e, *p].eq_ignore_ascii_case(b"sep") =>
            {
                Self::split_at(text, *delimiter, 1)
            }
            _ => Self::split_at(text, guess_delimiter(text), 0),
        }
    }

    pub fn split_at(text: &'a str, delimiter: u8, skipped_lines: u64) -> Result<Self> {
        let sample = rows(text, delimiter, skipped_lines).take(SAMPLE_ROWS);
        Ok(Self { text, delimiter, sample: sample.collect::<Result<_>>()? })
    }

    pub fn rows_after(&self, line: u64) -> impl Iterator<Item = Result<Record>> {
        let skipped_lines = self.sample.first().map_or(0, |first| first.line - 1);
        let is_above = move |row: &Result<Record>| row.as_ref().is_ok_and(|row| row.line <= line);
        rows(self.text, self.delimiter, skipped_lines).skip_while(is_above)
    }

    /// Whether the numbers below `line`, in the columns that `hold_numbers`, have decimal commas,
    /// and whether that is certain. The first number that can only be read one way decides.
    pub fn decimal_mark(
        &self,
        line: u64,
        hold_numbers: impl Fn(usize) -> bool,
    ) -> Result<(bool, bool)> {
        let (mut point, mut comma) = (None, None);
        for row in self.rows_after(line).flatten() {
            let marked =
                |&(column, cell): &(_, &str)| hold_numbers(column) && cell.contains(['.', ',']);
            for (_, cell) in row.filled().filter(marked) {
                match [false, true].map(|decimal_comma| reads_as_number(cell, decimal_comma)) {
                    [false, false] => {}
                    [true, true] => {
                        let doubt = if cell.contains(',') { &mut comma } else { &mut point };
                        doubt.get_or_insert_with(|| (row.line, quoted(cell)));
                    }
                    [_, decimal_comma] => return Ok((decimal_comma, true)),
                }
            }
        }
        // Spreadsheets use semicolons because the comma is the decimal mark.
        let (usual, unusual) = if self.delimiter == b';' { (comma, point) } else { (point, comma) };
        if let Some((line, cell)) = unusual {
            let mark = if self.delimiter == b';' { "point" } else { "comma" };
            bail!(
                Ambiguous,
                "line {line}: the {mark} in {cell} could mark decimals or thousands; save the file \
                 with commas between cells, decimal points and no thousands separators"
            );
        }
        Ok((usual.is_some() && self.delimiter == b';', false))
    }
}

fn rows(text: &str, delimiter: u8, skipped_lines: u64) -> impl Iterator<Item = Result<Record>> {
    let mut records = Records::new(text.as_bytes(), delimiter, skipped_lines);
    let mut next = move || Ok(records.advance()?.then(|| records.record.clone()));
    std::iter::from_fn(move || next().transpose())
}

/// The delimiter that leaves the most text in cells that are numbers, and failing that makes the
/// most cells. So `0,5;1,5` is split at the semicolon.
fn guess_delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let split =
            rows(text, *delimiter, 0).take(SAMPLE_ROWS).flatten().filter(|row| row.width() > 1);
        split.fold((0, 0), |(digits, cells), row| {
            (digits + numbers(&row).map(str::len).sum::<usize>(), cells + row.width())
        })
    };
    let present = DELIMITERS.into_iter().filter(|delimiter| text.as_bytes().contains(delimiter));
    present.rev().max_by_key(fit).unwrap_or(DELIMITERS[0])
}

fn reads_as_number(cell: &str, decimal_comma: bool) -> bool {
    matches!(Parser::new(decimal_comma, true).parse::<f64>(cell), Ok(_) | Err(Fault::NotFinite))
}

/// Whether a cell is meant as a number, with either decimal mark, finite or not.
pub fn is_number(cell: &str) -> bool {
    reads_as_number(cell, false) || reads_as_number(cell, true)
}

pub fn numbers(row: &Record) -> impl Iterator<Item = &str> {
    row.filled().map(|(_, cell)| cell).filter(|cell| is_number(cell))
}

pub fn has_number(row: &Record) -> bool {
    numbers(row).next().is_some()
}

/// Says how to mend a cell that was meant as a number, if its fault is a known one.
pub fn number_advice(cell: &str) -> &'static str {
    let digits = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    if is_number(cell) && cell.contains(['.', ',']) {
        "; the file mixes decimal points and commas"
    } else if cell.strip_prefix('(').is_some_and(digits) || (digits(cell) && cell.ends_with('-')) {
        "; write a negative number with its minus sign first"
    } else if cell.chars().any(|c| c.is_numeric() && !c.is_ascii()) {
        "; use the digits 0 to 9"
    } else {
        ""
    }
}

/// The unit other than seconds that a column of times is named for.
pub fn other_time_unit(name: &str) -> Option<&'static str> {
    name.to_lowercase().split(|c: char| !c.is_alphabetic()).find_map(|word| match word {
        "frame" | "frames" => Some("frames"),
        "ms" | "msec" | "millis" | "milliseconds" => Some("milliseconds"),
        "tick" | "ticks" => Some("ticks"),
        _ => None,
    })
}
