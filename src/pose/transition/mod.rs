//! Transitions by inertialization, for poses and for plain curves.

mod clock;
mod curves;
mod poses;

pub(crate) use clock::Offsets;
pub use curves::CurveTransition;
pub use poses::Transition;
