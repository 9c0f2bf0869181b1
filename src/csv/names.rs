//! What columns are called, and how a name is kept as text.

use std::format;
use std::ops::Range;
use std::string::String;

use super::settings::Style;

/// A joint has nine slots: its position, then its X and Y axes.
pub(super) const SLOTS: usize = 9;
pub(super) const POSITION: Range<usize> = 0..3;
pub(super) const ROTATION: Range<usize> = 3..SLOTS;

pub(super) const TIME: &str = "Time";
/// What NumPy's `savetxt` puts before a header.
const COMMENT_MARK: &str = "# ";
const COMPONENTS: [&str; 3] = ["X", "Y", "Z"];

fn vectors(style: Style) -> [&'static str; 3] {
    [if style == Style::O3de { "Pos" } else { "Position" }, "RotBasisX", "RotBasisY"]
}

pub(super) fn joint_column(joint: &str, slot: usize, style: Style) -> String {
    format!("{joint}.{}.{}", vectors(style)[slot / 3], COMPONENTS[slot % 3])
}

/// What a column's name says that it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Meaning<'a> {
    Unnamed,
    /// pandas calls its unnamed index `Unnamed: 0` once it has read the file again.
    Index,
    Time,
    /// A joint's name, and the slot.
    Joint(&'a str, usize),
    Curve,
}

/// The meaning of a trimmed cell, if it is in the header.
pub fn meaning_of_cell(cell: &str) -> Meaning<'_> {
    meaning(from_cell(cell, 0))
}

pub(super) fn meaning(column: &str) -> Meaning<'_> {
    let is_index = |column: &str| {
        let number = column.strip_prefix("unnamed: ").unwrap_or_default();
        !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    match column.to_ascii_lowercase().as_str() {
        "" => Meaning::Unnamed,
        "time" | "time (s)" | "time(s)" | "time [s]" => Meaning::Time,
        folded if is_index(folded) => Meaning::Index,
        _ => joint_meaning(column).unwrap_or(Meaning::Curve),
    }
}

fn joint_meaning(column: &str) -> Option<Meaning<'_>> {
    let find = |words: [&str; 3], word: &str| {
        let word = word.replace([' ', '_'], "");
        words.iter().position(|known| known.eq_ignore_ascii_case(&word))
    };
    let (rest, component) = column.rsplit_once('.')?;
    let (name, vector) = rest.rsplit_once('.')?;
    let component = find(COMPONENTS, component)?;
    let vector = find(vectors(Style::Default), vector).or(find(vectors(Style::O3de), vector))?;
    Some(Meaning::Joint(name, 3 * vector + component))
}

/// Whether a name needs an apostrophe in front, because a spreadsheet would run it or the reader
/// would trim it. Apostrophes of its own are passed over, so that exactly one can be taken off.
fn needs_guard(name: &str) -> bool {
    let starts_formula = |letter| matches!(letter, '=' | '+' | '-' | '@');
    let name = name.trim_start_matches('\'');
    name.starts_with(|letter| starts_formula(letter) || is_padding(letter))
        || name.starts_with(COMMENT_MARK)
}

pub(super) fn is_padding(letter: char) -> bool {
    letter.is_whitespace() || letter == '\u{feff}'
}

/// A name as a cell of the header.
pub(super) fn to_cell(name: &str) -> String {
    let guard = if needs_guard(name) { "'" } else { "" };
    // Some spreadsheets split at semicolons and tabs too.
    if name.contains([',', '"', '\n', '\r', ';', '\t']) {
        format!("\"{guard}{}\"", name.replace('"', "\"\""))
    } else {
        format!("{guard}{name}")
    }
}

/// The name in a header cell that has been unquoted and trimmed.
pub(super) fn from_cell(cell: &str, column: usize) -> &str {
    let cell = cell.strip_prefix(COMMENT_MARK).filter(|_| column == 0).unwrap_or(cell);
    cell.strip_prefix('\'').filter(|name| needs_guard(name)).unwrap_or(cell)
}
