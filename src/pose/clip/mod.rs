//! The two clips: [`Clip`] to edit, and [`CompactClip`] to ship.

#[macro_use]
mod metadata;

mod compact;
mod editable;
mod parts;

pub use compact::CompactClip;
pub use editable::Clip;
pub(crate) use metadata::Metadata;
pub(crate) use parts::CompactParts;
