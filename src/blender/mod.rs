//! The managed tier: a [`Blender`] owns its channels and inputs, and hands out checked handles.

mod channels;
mod handle;
mod inputs;
mod levels;
mod property;
mod registry;
mod slots;
mod solve;

pub use self::channels::Blender;
pub use self::handle::{Channel, Input, Track};
pub use self::levels::Selection;
pub use self::property::{Fields, Property, PropertyTrack};
pub use self::registry::{KindId, KindInfo, Registry};
pub use self::solve::Solvable;
