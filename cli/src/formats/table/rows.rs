//! Splits text into rows of cells, and tells numbers from words.
//!
//! The `csv` crate cannot do the splitting: it has no limit on a row's cells, and takes a quote
//! after a space as text.

/// The library's reader has the same limit.
pub const MAX_CELLS: usize = 1 << 20;
const LINE_ENDS: [char; 2] = ['\r', '\n'];

#[derive(Default)]
pub struct Row {
    /// The line that it starts on, from 1.
    pub line: usize,
    /// Whether it is the last row and ends inside quotes.
    pub unclosed_quote: bool,
    /// Whether it has more than [`MAX_CELLS`] cells. The others are not kept.
    pub too_wide: bool,
    /// The cells end to end, and where each ends.
    text: String,
    ends: Vec<usize>,
}

impl Row {
    /// Each cell, trimmed.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|column| self.cell(column))
    }

    /// A trimmed cell, which is empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.ends.get(column).map_or("", |&end| {
            self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end].trim()
        })
    }

    /// The cells that are not empty, each with its column.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells().enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(is_number)
    }

    /// Takes the cell at the start of `source`, and gives what follows it.
    fn take_cell<'a>(&mut self, mut source: &'a str, delimiter: char) -> &'a str {
        let unpadded = source.trim_start_matches(|c| matches!(c, ' ' | '\t') && c != delimiter);
        if unpadded.starts_with('"') {
            source = unpadded;
        }
        while let Some(inside) = source.strip_prefix('"') {
            let parts = inside.split_once('"');
            self.unclosed_quote = parts.is_none();
            let (text, after) = parts.unwrap_or((inside, ""));
            self.text.push_str(text);
            self.text.extend(after.starts_with('"').then_some('"'));
            source = after;
        }
        let end = source.find([delimiter, '\r', '\n']).unwrap_or(source.len());
        self.text.push_str(&source[..end]);
        self.too_wide = self.ends.len() == MAX_CELLS;
        self.ends.extend((!self.too_wide).then_some(self.text.len()));
        &source[end..]
    }
}

/// The rows that are not blank.
pub fn rows(mut text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let (delimiter, mut line) = (char::from(delimiter), 1);
    let next = move || {
        let source = Some(text).filter(|text| !text.is_empty())?;
        let mut row = Row { line, ..Row::default() };
        text = row.take_cell(text, delimiter);
        while let Some(rest) = text.strip_prefix(delimiter) {
            text = row.take_cell(rest, delimiter);
        }
        text = text.strip_prefix("\r\n").or(text.strip_prefix(LINE_ENDS)).unwrap_or(text);
        let passed = &source[..source.len() - text.len()];
        line += passed.matches(LINE_ENDS).count() - passed.matches("\r\n").count();
        Some(row)
    };
    std::iter::from_fn(next).filter(|row| row.too_wide || row.filled().next().is_some())
}

/// Whether a cell is meant as a number, with any decimal mark or separators, finite or not.
pub fn is_number(cell: &str) -> bool {
    let is_mark =
        |c: char| matches!(c, '.' | ',' | '\'' | '\u{2019}' | '\u{a0}' | '\u{202f}' | ' ');
    let cell = without_percent(cell);
    cell.parse::<f64>().is_ok()
        || (!cell.ends_with(is_mark)
            && cell.replace(is_mark, "").replace('\u{2212}', "-").parse::<f64>().is_ok())
}

pub fn without_percent(cell: &str) -> &str {
    cell.strip_suffix('%').map_or(cell, str::trim_end)
}
