//! Poses in model space. Every pose here must be of its skeleton.

use blendlane::pose::{Axis, Clip, Matrix, PoseRef, Skeleton, Transform};
use glam::{Affine3, DQuat, Vec3};

pub const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

pub fn direction(axis: Axis) -> Vec3 {
    Vec3::AXES[axis.index()]
}

pub fn rotation(joint: Transform) -> DQuat {
    DQuat::from_array(joint.rotation.map(f64::from))
}

pub fn model_matrices<'a>(skeleton: &Skeleton, pose: impl Into<PoseRef<'a>>) -> Vec<Affine3> {
    let mut matrices = vec![Matrix::default(); skeleton.len()];
    skeleton.model_matrices(pose, &mut matrices).expect("the pose is of this skeleton");
    let columns = matrices.iter().map(|matrix| matrix.map(|[x, y, z, _]| [x, y, z]));
    columns.map(|columns| Affine3::from_cols_array_2d(&columns)).collect()
}

pub fn positions<'a>(skeleton: &Skeleton, pose: impl Into<PoseRef<'a>>) -> Vec<Vec3> {
    model_matrices(skeleton, pose).iter().map(|matrix| matrix.translation).collect()
}

/// The figure's largest extent at rest.
pub fn size(skeleton: &Skeleton) -> f32 {
    let points = positions(skeleton, skeleton.rest());
    let corner = |pick| points.iter().copied().reduce(pick).unwrap_or_default();
    (corner(Vec3::max as fn(Vec3, Vec3) -> Vec3) - corner(Vec3::min)).max_element()
}

pub fn frames(clip: &Clip) -> impl Iterator<Item = PoseRef<'_>> {
    (0..clip.frame_count()).filter_map(|index| clip.frame(index))
}

/// The joints above `joint`, from its parent up.
pub fn ancestors(skeleton: &Skeleton, joint: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(skeleton.parents()[joint], |&joint| skeleton.parents()[joint])
}
