//! The words of a BVH file, with the line that each is on.

use std::str::FromStr;

use crate::error::{Error, Result, error};
use crate::limits::{self, LINE_BYTES};
use crate::message::quoted;

pub struct Words<'a> {
    lines: Box<dyn Iterator<Item = (usize, &'a str)> + 'a>,
    pub line: usize,
    /// What is left of the line. After `advance` it is empty only at the end of the file.
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        for (number, line) in lines(text) {
            limits::check_bytes(line.len() as u64, format_args!("line {number} is"), LINE_BYTES)?;
        }
        Ok(Self { lines: Box::new(lines(text)), line: 1, rest: "" })
    }

    /// Moves past spaces, empty lines and comments.
    fn advance(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.is_empty() || self.rest.starts_with('#') || self.rest.starts_with("//") {
            let Some((number, line)) = self.lines.next() else { return self.rest = "" };
            (self.line, self.rest) = (number, line.trim_start());
        }
    }

    /// The next word, left in place. Braces and colons are words of their own.
    fn peek(&mut self) -> &'a str {
        self.advance();
        let end = self.rest.find(|c: char| c.is_whitespace() || matches!(c, '{' | '}' | ':'));
        &self.rest[..end.map_or(self.rest.len(), |end| end.max(1))]
    }

    /// Takes the next word, which `parse` must accept as `what` is wanted.
    pub fn parse<T>(&mut self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let word = self.peek();
        let parsed = parse(word).ok_or_else(|| self.unexpected(what))?;
        self.rest = &self.rest[word.len()..];
        Ok(parsed)
    }

    /// Takes the next word if it is `keyword` in any letter case.
    pub fn take(&mut self, keyword: &str) -> bool {
        let found = self.peek().eq_ignore_ascii_case(keyword);
        self.rest = &self.rest[if found { keyword.len() } else { 0 }..];
        found
    }

    /// Like `take`, with a colon after it or not.
    pub fn take_label(&mut self, keyword: &str) -> bool {
        self.take(keyword).then(|| self.take(":")).is_some()
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.take(keyword) { Ok(()) } else { Err(self.unexpected(&format!("`{keyword}`"))) }
    }

    /// A name, which runs to the end of the line or to the brace that opens its block.
    pub fn name(&mut self) -> &'a str {
        // In Shift-JIS and GBK, the second byte of a letter can be that of a brace.
        let opens_block = |&brace: &usize| {
            let (before, after) =
                (self.rest[..brace].chars().next_back(), self.rest[brace + 1..].chars().next());
            before.is_none_or(|letter| letter.is_ascii() || letter.is_whitespace())
                && after.is_none_or(char::is_whitespace)
        };
        let brace = self.rest.match_indices('{').map(|(at, _)| at).find(opens_block);
        let name;
        (name, self.rest) = self.rest.split_at(brace.unwrap_or(self.rest.len()));
        name.trim()
    }

    /// What is left of this line, or else the next line that holds something.
    pub fn rest_of_line(&mut self) -> Option<&'a str> {
        self.advance();
        Some(std::mem::take(&mut self.rest)).filter(|rest| !rest.is_empty())
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.peek() {
            "" => error!("line {}: the file ends where {wanted} should be", self.line),
            word => error!("line {}: expected {wanted}, found {}", self.line, quoted(word)),
        }
    }
}

/// Each line with its number from 1, whether it ends in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split_terminator('\n');
    (1..).zip(pieces.flat_map(|piece| piece.trim_end_matches('\r').split('\r')))
}

/// A finite number. Spaces separate BVH values, so a comma in one is an exporter's decimal comma.
pub fn parse_number<T: FromStr + Into<f64> + Copy>(word: &str) -> Option<T> {
    let localised = || word.replace(',', ".").replace('\u{2212}', "-").parse().ok();
    let number = word.parse().ok().or_else(|| localised().filter(|_| !word.ends_with(',')));
    number.filter(|&number: &T| number.into().is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_end_in_any_way() {
        let found: Vec<_> = super::lines("a\r\nb\rc\n\nd\r\r\ne").collect();
        assert_eq!(found, [(1, "a"), (2, "b"), (3, "c"), (4, ""), (5, "d"), (6, "e")]);
    }
}
