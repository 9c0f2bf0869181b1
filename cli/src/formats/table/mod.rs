//! Clips and events from CSV, as a spreadsheet, an editor or a script saves it.

mod clip;
mod dialect;
mod events;
mod rows;

use std::path::Path;

use anyhow::Result;

pub use clip::Table;
pub use events::EventRow;

use crate::report;

/// Reads a clip in any dialect. `path` is for remarks.
pub fn read_clip(text: &str, path: &Path) -> Result<Table> {
    with_remarks(path, |remarks| clip::read(text, remarks))
}

/// Reads at least one event, in the file's order. `path` is for remarks.
pub fn read_events(text: &str, path: &Path) -> Result<Vec<EventRow>> {
    with_remarks(path, |remarks| events::read(text, remarks))
}

/// What was left out or assumed. It is told only if the file is read.
#[derive(Default)]
struct Remarks {
    notes: Vec<String>,
    warnings: Vec<String>,
}

fn with_remarks<T>(path: &Path, read: impl FnOnce(&mut Remarks) -> Result<T>) -> Result<T> {
    let mut remarks = Remarks::default();
    let result = read(&mut remarks)?;
    for note in remarks.notes {
        report::note(format_args!("{}: {note}", path.display()));
    }
    for warning in remarks.warnings {
        report::warn(format_args!("{}: {warning}", path.display()));
    }
    Ok(result)
}

#[cfg(test)]
mod tests;
