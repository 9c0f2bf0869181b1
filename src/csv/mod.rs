//! Poses and curves as CSV, a row at a time, for data tools and spreadsheets.
//!
//! Each joint has the columns `Name.Position.X|Y|Z`, `Name.RotBasisX.X|Y|Z` and
//! `Name.RotBasisY.X|Y|Z`: its position and the first two columns of its rotation matrix. A `Time`
//! column is optional, and any other named column is a scalar curve.
//!
//! ```
//! use blendlane::csv::{Reader, WriteSettings, Writer};
//! use blendlane::pose::{Skeleton, Transform};
//!
//! let hips = Transform { translation: [0.0, 0.9, 0.0], ..Transform::IDENTITY };
//! let skeleton = Skeleton::new(["Hips"], &[None], &[hips])?;
//!
//! let mut writer = Writer::new(Vec::new(), &skeleton, &WriteSettings::new())?;
//! writer.write_pose(skeleton.rest())?;
//! let file = writer.finish()?;
//! assert!(file.ends_with(b"Hips.RotBasisY.Z\n0,0.9,0,1,0,0,0,1,0\n"));
//!
//! let mut reader = Reader::new(&file[..])?;
//! while let Some(row) = reader.read_row()? {
//!     assert_eq!(row.transforms(), [hips]);
//! }
//! # Ok::<(), blendlane::csv::Error>(())
//! ```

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
    pub use super::names::{Meaning, meaning_of_cell};
    pub use super::number::Parser;
    pub use super::records::{Record, Records};
}
