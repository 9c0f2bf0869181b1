//! Inverse kinematics. A solver finds how far each of its joints turns in model space, and its
//! `Chain` writes those turns to the pose and the matrices.

mod aim;
mod chain;
mod geometry;
mod two_bone;

pub use aim::{Aim, AimIk};
pub use two_bone::{Reach, TwoBoneIk};
