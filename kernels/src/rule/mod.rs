//! Rules: how one kind of value accumulates its inputs and finishes. Each is written once, for
//! every back end and driver.

mod angle;
mod discrete;
pub(crate) mod joint;
mod mode;
pub(crate) mod number;
mod planes;
pub(crate) mod rotation;
mod steps;
mod transform;
mod weight;

pub use angle::Angle;
pub use discrete::Discrete;
pub(crate) use joint::Joint;
pub use mode::Mode;
pub(crate) use mode::{AnyMode, Fixed, fixed, for_each_mode};
pub use number::Number;
pub(crate) use planes::{scaled, select};
pub use rotation::Rotation;
pub use steps::Rule;
pub(crate) use steps::{FloatOf, Known, Planes, Vector};
pub use transform::Transform;
pub(crate) use weight::Weight;
