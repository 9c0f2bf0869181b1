//! Which joint carries a figure over the ground.

use blendlane::pose::{Axis, Clip, Skeleton, Transform};
use glam::{Mat4, Vec3, Vec4};

use super::geometry::{self, frames};

/// The root, and below it the chain of joints with the most moving joints under them. Rigs often
/// hang the root under fixed joints, so it is the first joint of that chain that moves.
pub fn trunk(skeleton: &Skeleton, clips: &[&Clip]) -> Vec<usize> {
    let parents = skeleton.parents();
    let (mut slides, mut turns) = (vec![false; parents.len()], vec![false; parents.len()]);
    for clip in clips {
        let first: Vec<Transform> = clip.frame(0).iter().flat_map(|pose| pose.iter()).collect();
        for pose in frames(clip) {
            for (joint, (now, first)) in pose.iter().zip(&first).enumerate() {
                let start = Vec3::from(first.translation);
                slides[joint] |=
                    start.distance(now.translation.into()) > 1e-5 * start.length().max(1.0);
                turns[joint] |= !Vec4::from(first.rotation).abs_diff_eq(now.rotation.into(), 1e-5);
            }
        }
    }

    // One extra entry stands above the top joints.
    let top = parents.len();
    let (mut moving, mut branches, mut heaviest) =
        (vec![0; top + 1], vec![0; top + 1], vec![None; top + 1]);
    for joint in (0..top).rev() {
        moving[joint] += usize::from(slides[joint] || turns[joint]);
        let parent = parents[joint].unwrap_or(top);
        moving[parent] += moving[joint];
        branches[parent] += usize::from(moving[joint] > 0);
        if heaviest[parent].is_none_or(|other| moving[joint] >= moving[other]) {
            heaviest[parent] = Some(joint);
        }
    }
    let mut chain: Vec<usize> =
        std::iter::successors(heaviest[top], |&joint| heaviest[joint]).collect();
    let turning_hub =
        chain.iter().copied().find(|&joint| branches[joint] > 1).filter(|&joint| turns[joint]);
    let root = chain.iter().position(|&joint| slides[joint] || Some(joint) == turning_hub);
    chain.split_off(root.unwrap_or(0))
}

/// The joint of `trunk` that holds this clip's travel. A root on the floor is a helper, and some
/// clips leave it behind and move the hips instead.
pub fn carrier(skeleton: &Skeleton, trunk: &[usize], up: Axis, clip: &Clip) -> usize {
    let Some(first) = clip.frame(0) else { return trunk[0] };
    let (matrices, size) = (geometry::model_matrices(skeleton, first), geometry::size(skeleton));
    let travels = |above: Mat4, joint: usize| {
        let places: Vec<Vec3> = frames(clip)
            .filter_map(|pose| pose.get(joint))
            .map(|local| local.translation.into())
            .collect();
        let distance = |&place: &Vec3| {
            above.transform_vector3(place - places[0]).reject_from(geometry::direction(up)).length()
        };
        // Hips sway over a root that carries them, but neither far nor for good.
        places.last().map(distance) > Some(0.1 * size)
            || places.iter().any(|place| distance(place) > 0.5 * size)
    };
    let on_floor = |link: &&[usize]| matrices[link[0]].w_axis[up.index()].abs() < 0.1 * size;
    let carrying =
        trunk.windows(2).take_while(on_floor).filter(|link| travels(matrices[link[0]], link[1]));
    carrying.last().map_or(trunk[0], |link| link[1])
}
