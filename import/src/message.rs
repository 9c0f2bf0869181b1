//! Parts of messages, shared with the command. They are no part of the public API.

use std::fmt::Display;

pub use blendlane::csv::grammar::{printable, quoted};

/// The first items with commas between them, and a count of the rest.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(40).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// "1 joint" or "2 joints".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
