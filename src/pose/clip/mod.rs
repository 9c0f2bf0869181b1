//! The two clips: [`Clip`] to edit, and [`CompactClip`] to ship.

mod additive;
mod compact;
mod editable;
mod encode;
mod metadata;
mod seam;

pub(crate) use additive::Reference;
pub use compact::CompactClip;
pub use editable::Clip;
pub(super) use encode::bounds::{DEFAULT_SHARE, rest_size};
pub(crate) use encode::{Column, Columns, JointColumns};
pub(crate) use metadata::Metadata;
