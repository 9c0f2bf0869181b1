//! The words of a BVH file, with the line that each is on.

use std::str::FromStr;

use crate::error::{Error, Result, ensure, error};
use crate::limits::LINE_BYTES;
use crate::message::quoted;

pub struct Words<'a> {
    lines: Box<dyn Iterator<Item = Result<(usize, &'a str)>> + 'a>,
    line: usize,
    /// What is left of the line. After `advance` it is empty only at the end of the file.
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: Box::new(lines(text)), line: 1, rest: "" }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    /// Moves past spaces, empty lines and comments.
    fn advance(&mut self) -> Result<()> {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.rest = "";
            }
            if !self.rest.is_empty() {
                return Ok(());
            }
            match self.lines.next() {
                Some(line) => (self.line, self.rest) = line?,
                None => return Ok(()),
            }
        }
    }

    /// The next word, left in place. Braces and colons are words of their own.
    pub fn peek(&mut self) -> Result<&'a str> {
        self.advance()?;
        let end = self.rest.find(|c: char| c.is_whitespace() || matches!(c, '{' | '}' | ':'));
        Ok(&self.rest[..end.map_or(self.rest.len(), |end| end.max(1))])
    }

    /// Takes the next word if `parse` accepts it.
    pub fn take_with<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let word = self.peek()?;
        Ok(parse(word).inspect(|_| self.rest = &self.rest[word.len()..]))
    }

    /// Takes the next word if it is `keyword` in any letter case.
    pub fn take(&mut self, keyword: &str) -> Result<bool> {
        Ok(self.take_with(|word| word.eq_ignore_ascii_case(keyword).then_some(()))?.is_some())
    }

    /// Like `take`, with a colon after it or not.
    pub fn take_label(&mut self, keyword: &str) -> Result<bool> {
        let found = self.take(keyword)?;
        if found {
            self.take(":")?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        if self.take(keyword)? { Ok(()) } else { Err(self.unexpected(&format!("`{keyword}`"))) }
    }

    pub fn number<T: FromStr + Into<f64> + Copy>(&mut self, what: &str) -> Result<T> {
        self.take_with(parse_number)?.ok_or_else(|| self.unexpected(what))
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
    pub fn rest_of_line(&mut self) -> Result<Option<&'a str>> {
        self.advance()?;
        Ok(Some(std::mem::take(&mut self.rest)).filter(|rest| !rest.is_empty()))
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.peek() {
            Ok("") => error!("line {}: the file ends where {wanted} should be", self.line),
            Ok(word) => error!("line {}: expected {wanted}, found {}", self.line, quoted(word)),
            Err(error) => error,
        }
    }
}

/// Each line with its number from 1, whether it ends in LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = Result<(usize, &str)>> {
    let pieces = text.split_terminator('\n');
    let lines = pieces.flat_map(|piece| piece.trim_end_matches('\r').split('\r'));
    (1..).zip(lines).map(|(number, line)| {
        let limit = LINE_BYTES >> 20;
        ensure!(
            line.len() <= LINE_BYTES,
            TooLarge,
            "line {number} is over the limit of {limit} MiB"
        );
        Ok((number, line))
    })
}

/// A finite number. Spaces separate BVH values, so a comma in one is an exporter's decimal comma.
pub fn parse_number<T: FromStr + Into<f64> + Copy>(word: &str) -> Option<T> {
    let localised = || word.replace(',', ".").replace('\u{2212}', "-").parse().ok();
    let plain = word.parse().ok();
    plain
        .or_else(|| localised().filter(|_| !word.ends_with(',')))
        .filter(|&number: &T| number.into().is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_end_in_any_way() {
        let found: Vec<_> = super::lines("a\r\nb\rc\n\nd\r\r\ne").map(Result::unwrap).collect();
        assert_eq!(found, [(1, "a"), (2, "b"), (3, "c"), (4, ""), (5, "d"), (6, "e")]);
    }
}
