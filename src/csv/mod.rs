//! Poses and curves as CSV, a row at a time, for data tools and spreadsheets.
//! `docs/csv.md` has the format, and an example of [`Writer`] and [`Reader`].

mod axes;
mod error;
mod header;
mod names;
mod number;
mod reader;
mod records;
mod settings;
mod writer;

pub use error::{Error, Fault};
pub use header::Joint;
pub use reader::{Reader, Row};
pub use settings::{ReadSettings, Space, Style, WriteSettings};
pub use writer::Writer;

/// For `blendlane-import`, which works out a file's dialect with the reader's own grammar. It is
/// no part of the public API.
#[doc(hidden)]
pub mod grammar {
    pub use super::error::{printable, quoted};
    pub use super::names::{Meaning, meaning_of_cell};
    pub use super::number::Parser;
    pub use super::records::{Record, Records};
}
