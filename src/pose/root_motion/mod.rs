//! Taking a root's travel out of a clip, and putting a blend of travels back.

mod extract;
mod heading;
mod path;
mod settings;
mod space;
mod steady;
mod step;
mod track;

pub use path::RootMotion;
pub use settings::{Facing, RootSettings};
pub(crate) use space::Space;
pub use step::RootStep;
pub(crate) use step::StepBlend;
pub(crate) use track::{PathTrack, SPAN_FRAMES};
