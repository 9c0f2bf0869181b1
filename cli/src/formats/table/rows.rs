//! Splits text into rows of cells, and tells numbers from words.

use csv::{Reader, ReaderBuilder, StringRecord};

pub struct Row {
    /// The line that it starts on, from 1.
    pub line: usize,

    /// Whether it is the last row and ends inside quotes.
    pub unclosed_quote: bool,
    record: StringRecord,
}

impl Row {
    /// Each cell, trimmed.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(trim)
    }

    /// A trimmed cell, which is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", trim)
    }

    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(is_number)
    }
}

/// The parser leaves on the quotes of a cell that has a space first.
fn trim(cell: &str) -> &str {
    let text = cell.trim();
    let quoted = text.strip_prefix('"').and_then(|text| text.strip_suffix('"'));
    quoted.filter(|_| !cell.starts_with('"')).unwrap_or(text)
}

/// The rows that are not blank.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    let parser = builder.from_reader(text.as_bytes());
    Rows { text, delimiter, parser, counted: 0, line: 1 }
        .filter(|row| row.filled().next().is_some())
}

struct Rows<'a> {
    text: &'a str,
    delimiter: u8,
    parser: Reader<&'a [u8]>,
    /// The offset that is on `line`. The parser's own count misses blank lines and lone CRs.
    counted: usize,
    line: usize,
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        const LINE_ENDS: [char; 2] = ['\r', '\n'];
        let offset = |parser: &Reader<_>| parser.position().byte() as usize;
        let (from, mut record) = (offset(&self.parser), StringRecord::new());
        // Text in memory, split at ASCII characters, gives no errors.
        self.parser.read_record(&mut record).ok().filter(|&found| found)?;
        let (read, rest) = self.text.split_at_checked(offset(&self.parser))?;
        let source = read.get(from..)?.trim_start_matches(LINE_ENDS);

        let start = read.len() - source.len();
        let passed = &self.text[self.counted..start];
        self.line += passed.matches(LINE_ENDS).count() - passed.matches("\r\n").count();
        self.counted = start;

        // Quotes pair up, unless one stands in the middle of a cell that is not quoted.
        let opens_quote =
            source.split(char::from(self.delimiter)).any(|cell| cell.starts_with('"'));
        let unclosed_quote = rest.is_empty() && opens_quote && source.matches('"').count() % 2 == 1;
        Some(Row { line: self.line, unclosed_quote, record })
    }
}

/// Whether a cell is meant as a number, with any decimal mark or separators, finite or not.
pub fn is_number(cell: &str) -> bool {
    let is_mark =
        |c: char| matches!(c, '.' | ',' | '\'' | '\u{2019}' | '\u{a0}' | '\u{202f}' | ' ');
    cell.parse::<f64>().is_ok()
        || (!cell.ends_with(is_mark)
            && cell.replace(is_mark, "").replace('\u{2212}', "-").parse::<f64>().is_ok())
}
