//! The two ways in which a clip stores its poses, and how they are read at any time.

mod compact;
mod decode;
mod frames;
mod held;
mod layout;
mod mask;
mod reader;
pub(super) mod summary;
mod tables;
mod time;

pub use compact::{Compact, on_the_side_of};
pub(super) use decode::decode;
pub use decode::sample;
pub use frames::Frames;
pub use held::{Held, Target};
pub use layout::{Flaw, KEY_ONE, KeyField, Layout, NumberField};
pub use mask::Mask;
pub(super) use reader::{CompactReader, PoseReader, Term};
pub use time::{Moment, Wrap};
