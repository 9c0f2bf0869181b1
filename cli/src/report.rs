//! Messages for the user, all on standard error.

use std::fmt::Display;
use std::io::{self, Write};

pub use blendlane_import::message::{count, list, printable, quoted};
use blendlane_import::{Warning, WarningKind};

/// Says what the command found or chose.
pub fn note(message: impl Display) {
    say("note", message);
}

/// Says that the result may not be what the user meant.
pub fn warn(message: impl Display) {
    say("warning", message);
}

/// Says what the importer has to say.
pub fn pass_on(warning: &Warning) {
    let is_note = matches!(warning.kind(), WarningKind::Note | WarningKind::Found);
    say(if is_note { "note" } else { "warning" }, warning);
}

pub fn say(kind: &str, message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}
