//! Works out how a table was saved: what parts its cells, and what its decimal mark is.

use anyhow::{Result, bail};

use super::rows::{self, MAX_CELLS, Row, is_number};
use crate::formats::text;
use crate::report::quoted;

/// How many rows from the top are searched for the delimiter and the header.
pub const SAMPLE_ROWS: usize = 200;
/// Of delimiters that fit equally well, the first wins.
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Sheet<'a> {
    pub text: &'a str,
    pub delimiter: u8,
    /// The lines at the top that are not part of the table at all.
    pub skipped_lines: usize,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        text::lines(text).try_for_each(|line| line.map(drop))?;
        // A table copied from a web page may come with its code fence.
        let fenced = text.trim_start().starts_with("```");
        let text = text.trim_end().strip_suffix("```").filter(|_| fenced).unwrap_or(text);

        let first_line = text.split(['\r', '\n']).next().unwrap_or_default();
        let sheet = match first_line.trim_matches('"').as_bytes() {
            // Excel's own way to state the delimiter.
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..]
                if delimiter.is_ascii() =>
            {
                Self { text, delimiter: *delimiter, skipped_lines: 1 }
            }
            _ => Self { text, delimiter: guess_delimiter(text), skipped_lines: 0 },
        };
        // Counting delimiters is far quicker than splitting, and clears all but large files.
        if text.bytes().filter(|&byte| byte == sheet.delimiter).count() >= MAX_CELLS
            && let Some(row) = sheet.rows().find(|row| row.too_wide)
        {
            bail!("line {} is over the limit of {MAX_CELLS} cells", row.line);
        }
        Ok(sheet)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        self.rows_after(self.skipped_lines)
    }

    pub fn rows_after(&self, line: usize) -> impl Iterator<Item = Row> {
        rows::rows(self.text, self.delimiter).skip_while(move |row| row.line <= line)
    }

    /// Whether the numbers below `line`, in the columns that `hold_numbers`, have decimal commas.
    /// The first number that can only be read one way decides.
    pub fn has_decimal_commas(
        &self,
        line: usize,
        hold_numbers: impl Fn(usize) -> bool,
    ) -> Result<bool> {
        let mut doubt = None;
        for row in self.rows_after(line) {
            for (_, cell) in row.filled().filter(|&(i, cell)| hold_numbers(i) && is_number(cell)) {
                match decimal_mark(rows::without_percent(cell)) {
                    Mark::Certain(mark) => return Ok(mark == ','),
                    Mark::OrThousands(',') if doubt.is_none() => {
                        doubt = Some((row.line, quoted(cell)))
                    }
                    _ => {}
                }
            }
        }
        match doubt {
            // Spreadsheets use semicolons because the comma is taken.
            Some((line, cell)) if self.delimiter != b';' => bail!(
                "line {line}: the comma in {cell} could mark decimals or thousands; \
                 save the file with decimal points and no thousands separators"
            ),
            doubt => Ok(doubt.is_some()),
        }
    }
}

/// The delimiter that leaves the most text in cells that are numbers, and failing that makes the
/// most cells. So `0,5;1,5` parts at the semicolon.
fn guess_delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let split_rows = rows::rows(text, *delimiter)
            .take(SAMPLE_ROWS)
            .filter(|row| row.cells().nth(1).is_some());
        split_rows.fold((0, 0), |(digits, cells), row| {
            let numbers = row.cells().filter(|cell| is_number(cell));
            (digits + numbers.map(str::len).sum::<usize>(), cells + row.cells().count())
        })
    };
    let present = DELIMITERS.into_iter().filter(|delimiter| text.as_bytes().contains(delimiter));
    present.rev().max_by_key(fit).unwrap_or(DELIMITERS[0])
}

enum Mark {
    None,
    Certain(char),
    /// As in `1,234`.
    OrThousands(char),
}

fn decimal_mark(number: &str) -> Mark {
    let Some(at) = number.rfind(['.', ',']) else { return Mark::None };
    let (whole, mark, fraction) =
        (&number[..at], char::from(number.as_bytes()[at]), &number[at + 1..]);
    let whole = whole.trim_start_matches(['-', '+', '\u{2212}']);
    let is_group = fraction.len() == 3 && fraction.bytes().all(|byte| byte.is_ascii_digit());
    if whole.contains(mark) {
        Mark::None
    } else if is_group && (1..=3).contains(&whole.len()) && !whole.starts_with('0') {
        Mark::OrThousands(mark)
    } else {
        Mark::Certain(mark)
    }
}

/// Whether a column's name says that it holds seconds, as the library's reader takes it.
pub fn is_time(name: &str) -> bool {
    let name = name.strip_prefix("# ").unwrap_or(name);
    ["time", "time (s)", "time(s)", "time [s]"].iter().any(|time| name.eq_ignore_ascii_case(time))
}

/// Says how to mend a cell that was meant as a number, if its fault is a known one.
pub fn number_advice(cell: &str, decimal_commas: bool) -> &'static str {
    let digits = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    if is_number(cell) && cell.contains(if decimal_commas { '.' } else { ',' }) {
        "; the file mixes decimal points and commas, or has thousands separators"
    } else if cell.strip_prefix('(').is_some_and(digits) || (digits(cell) && cell.ends_with('-')) {
        "; write a negative number with its minus sign first"
    } else if cell.chars().any(|c| c.is_numeric() && !c.is_ascii()) {
        "; use the digits 0 to 9"
    } else {
        ""
    }
}
