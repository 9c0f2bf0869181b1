//! Blending channels through flat slices: once, or by a plan.

mod accumulator;
pub(crate) mod kind;
mod plan;

pub use accumulator::Accumulator;
pub use kind::{Angle, Discrete, Kind, Rotation};
pub use plan::{Plan, Scratch};
