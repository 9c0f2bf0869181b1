//! The two clips: [`Clip`] to edit, and [`CompactClip`] to ship.

#[macro_use]
mod metadata;

mod additive;
mod compact;
mod editable;
mod parts;
mod seam;

pub(crate) use additive::Reference;
pub use compact::CompactClip;
pub use editable::Clip;
pub(crate) use metadata::Metadata;
pub(crate) use parts::CompactParts;
