//! Numbers to text, and text to numbers.

use std::io::Write;
use std::str::FromStr;
use std::string::String;
use std::vec::Vec;

use super::error::Fault;

/// Appends the fewest digits that read back as the finite `value`.
#[inline]
pub(super) fn push_shortest(text: &mut Vec<u8>, value: impl zmij::Float) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format_finite(value).as_bytes();
    text.extend_from_slice(digits.strip_suffix(b".0").unwrap_or(digits));
}

/// Appends `value` as C's `%.8f` does.
pub(super) fn push_eight_decimals(text: &mut Vec<u8>, value: f64) {
    // The product is exact for an `f32`: it has 24 bits, and 1e8 has 19.
    let scaled = value.abs() * 1e8;
    if f64::from(value as f32) != value || scaled >= 1e18 {
        return write!(text, "{value:.8}").expect("a vector takes every write");
    }
    let mut digits = [b'0'; 20];
    let (mut start, mut rest) = (digits.len(), libm::rint(scaled) as u64);
    while rest > 0 {
        start -= 1;
        digits[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    let point = digits.len() - 8;
    if value.is_sign_negative() {
        text.push(b'-');
    }
    text.extend_from_slice(&digits[start.min(point - 1)..point]);
    text.push(b'.');
    text.extend_from_slice(&digits[point..]);
}

/// Reads cells as numbers.
#[derive(Debug)]
pub struct Parser {
    decimal_mark: char,
    /// Whether the other mark separates thousands even in a number with no decimals, such as `1,234`.
    whole_thousands: bool,
    /// A cell respelt as Rust reads it.
    plain: String,
}

impl Parser {
    /// The arguments are those of [`ReadSettings`](super::ReadSettings).
    pub fn new(decimal_comma: bool, whole_thousands: bool) -> Self {
        let decimal_mark = if decimal_comma { ',' } else { '.' };
        Self { decimal_mark, whole_thousands, plain: String::new() }
    }

    /// The finite number in a trimmed cell.
    pub fn parse<T: FromStr + Into<f64> + Copy>(&mut self, cell: &str) -> Result<T, Fault> {
        let as_written = if self.decimal_mark == '.' { cell.parse().ok() } else { None };
        match as_written.or_else(|| self.respell(cell)?.parse::<T>().ok()) {
            Some(value) if value.into().is_finite() => Ok(value),
            Some(_) => Err(Fault::NotFinite),
            None if cell.is_empty() => Err(Fault::EmptyCell),
            None => Err(Fault::NotANumber(cell.into())),
        }
    }

    /// Takes a spreadsheet's decimal mark, typographic minus, thousands separators and percent sign.
    fn respell(&mut self, text: &str) -> Option<&str> {
        let (text, exponent) =
            text.strip_suffix('%').map_or((text, ""), |percent| (percent.trim_end(), "e-2"));
        let parts = text.split_once(self.decimal_mark);
        let (whole, fraction) = (parts.map_or(text, |parts| parts.0), parts.map(|parts| parts.1));
        // With no decimal mark beside it, the point in `1.234` might be one itself.
        if fraction.is_none() && !self.whole_thousands && whole.contains(['.', ',']) {
            return None;
        }
        let ascii = |letter| if letter == '\u{2212}' { '-' } else { letter };
        let is_separator =
            |c: char| matches!(c, '.' | ',' | '\'' | '\u{2019}') || c.is_whitespace();

        self.plain.clear();
        let mut groups = whole.split(is_separator);
        self.plain.extend(groups.next()?.chars().map(ascii));
        let leading = self.plain.trim_start_matches(['-', '+']);
        let can_group = (1..=3).contains(&leading.len()) && !leading.starts_with('0');
        for group in groups {
            if !(can_group && group.len() == 3 && group.bytes().all(|b| b.is_ascii_digit())) {
                return None;
            }
            self.plain.push_str(group);
        }
        let decimals = fraction.into_iter().flat_map(|digits| ".".chars().chain(digits.chars()));
        self.plain.extend(decimals.map(ascii).chain(exponent.chars()));
        Some(&self.plain)
    }
}
