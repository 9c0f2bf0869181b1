//! The one error type of channels, poses and sync.

mod cause;
mod checks;

pub use cause::{Error, LayerFault, RestoreFault};
pub use checks::*;
