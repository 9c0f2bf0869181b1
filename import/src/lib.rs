//! Reads BVH, glTF, GLB and CSV motion files, and packs, into [`blendlane`]'s skeletons and clips.
//!
//! A [`MotionFile`] is a file in memory, and a [`Take`] is one of its animations. A [`ClipSet`]
//! brings takes of one or more files onto one skeleton, and prepares them as each [`ClipRequest`]
//! says. A [`Packer`] does the same for a pack, one take at a time. The manual's `import.md`
//! starts with an example.
//!
//! Nothing is printed. Messages name a setting by the `blendlane` command's key for it, such as
//! `frames=` for [`ClipRequest::with_frames`].
#![forbid(unsafe_code)]

mod anatomy;
mod error;
mod file;
mod formats;
mod limits;
#[doc(hidden)]
pub mod message;
mod motion;
mod names;
mod set;
mod take;
mod warning;

#[doc(no_inline)]
pub use blendlane::pose::Skin;
pub use error::{Error, ErrorKind};
pub use file::{Format, MotionFile, ReadOptions, TakeInfo};
#[doc(hidden)]
pub use limits::RATES;
pub use set::{ClipRequest, ClipSet, Hints, Packer};
pub use take::Take;
pub use warning::{Warning, WarningKind};

/// Runs the Rust in the manual as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/import.md")]
struct Manual;
