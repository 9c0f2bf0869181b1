//! What is guessed about a figure: its sides, feet, root and up axis.

pub mod footfalls;
pub mod geometry;
pub mod root;
pub mod sides;
pub mod symmetry;
pub mod up;

use blendlane::pose::Skeleton;
use glam::Vec3;

/// What is known of a figure by the time that its clips are looked at.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub skeleton: &'a Skeleton,
    pub pairs: &'a [(usize, usize)],
    pub up: Vec3,
}
