//! Taking a root's travel out of a clip, and putting a blend of travels back.

mod heading;
mod path;
mod settings;
mod step;

pub use path::RootMotion;
pub(crate) use path::RootParts;
pub use settings::RootSettings;
pub use step::RootStep;
