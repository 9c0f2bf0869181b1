//! Messages for the user, all on standard error.

use std::fmt::Display;
use std::io::{self, Write};

/// Says what the command found or chose.
pub fn note(message: impl Display) {
    say("note", message);
}

/// Says that the result may not be what the user meant.
pub fn warn(message: impl Display) {
    say("warning", message);
}

/// Says why the command stopped.
pub fn error(error: &anyhow::Error) {
    say("error", format_args!("{error:#}"));
}

fn say(kind: &str, message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}

/// Escapes control characters, so that a name from a file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() { shown.extend(letter.escape_default()) } else { shown.push(letter) }
    }
    shown
}

/// Text from a file in backticks, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}...`", &text[..end]),
        None => format!("`{text}`"),
    }
}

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
