//! The one error type of channels, poses and sync.

mod cause;
mod checks;
mod details;
mod messages;

pub use cause::Error;
pub use checks::*;
pub use details::{LayerFault, RestoreFault};
