//! The two ways in which a clip stores its poses, and how they are read at any time.

mod compact;
mod decode;
mod direct;
mod frames;
mod held;
mod mask;
mod reader;
pub(super) mod summary;
mod time;
mod tracks;

pub use compact::{Compact, KEY_ONE, on_the_side_of};
pub(super) use decode::decode;
pub use decode::sample;
pub(super) use direct::Direct;
pub use frames::Frames;
pub use held::{Held, Target};
pub use mask::Mask;
pub(super) use reader::{Reader, Vector};
pub use time::{Moment, Wrap};
pub use tracks::Tracks;
