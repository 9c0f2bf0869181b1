//! The managed tier: a [`Blender`] owns its channels and inputs, and hands out checked handles.

mod channels;
mod evaluate;
mod handle;
mod inputs;
mod levels;
mod parts;
mod property;
mod registry;
mod slots;
mod solve;
mod store;

pub use self::channels::Blender;
pub use self::handle::{Channel, Input, Track};
pub use self::levels::Selection;
pub use self::parts::Parts;
pub use self::property::{Fields, MadeOf, Property, PropertyTrack};
pub use self::registry::{KindId, KindInfo, Registry};
pub use self::solve::Solvable;
