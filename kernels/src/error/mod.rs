//! The one error type of channels, poses and sync.

mod cause;
mod checks;
mod details;
mod messages;

pub use cause::Error;
pub use checks::{check_finite, check_index, check_length, check_limit, check_positive};
pub use details::{LayerFault, RestoreFault};
