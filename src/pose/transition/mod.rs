//! Transitions by inertialization, for poses and for plain curves.
//!
//! `Offsets` fade out what a switch left. A player needs no more, since it can evaluate its motions
//! at any time. The public transitions also keep a `History` of the values that they were given.

mod curves;
mod history;
mod offsets;
mod poses;

pub use curves::CurveTransition;
pub(crate) use offsets::Offsets;
pub use poses::Transition;
