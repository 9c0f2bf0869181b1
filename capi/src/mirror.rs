//! Swapping left and right.

use blendlane::pose::{Axis, Mirror, PoseMut, PoseRef};

use crate::skeleton::Skeleton;

#[repr(C)]
pub struct JointPair {
    pub left: usize,
    pub right: usize,
}

exports!(
    fn mirror_create(
        skeleton: &Skeleton,
        pairs @ pair_count: &[JointPair],
        across: Axis,
    ) -> Box<Mirror> {
        let pairs: Vec<_> = pairs.iter().map(|pair| (pair.left, pair.right)).collect();
        Ok(Mirror::new(&skeleton.own, &pairs, across)?.into())
    }

    fn mirror_apply(mirror: &Mirror, pose @ &joint_count: PoseRef, out @ joint_count: PoseMut) {
        Ok(mirror.apply(pose, out)?)
    }
);
