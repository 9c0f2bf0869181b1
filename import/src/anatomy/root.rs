//! Which joint carries a figure over the ground.

use blendlane::pose::{Axis, Clip, Skeleton};
use glam::Vec3;

use super::geometry::{self, frames, rotation};

/// A joint on the floor is a helper, and no part of the body.
pub fn is_on_floor(position: Vec3, up: Axis, size: f32) -> bool {
    position[up.index()].abs() <= 0.1 * size
}

/// The joint that holds this clip's travel. It is on the branch with the most moving joints: the
/// first that moves, unless that is a helper which leaves the travel to the hips.
pub fn carrier(skeleton: &Skeleton, up: Axis, clip: &Clip) -> usize {
    let (parents, size) = (skeleton.parents(), geometry::size(skeleton));
    let first = clip.frame(0).unwrap_or(skeleton.rest().into());
    let matrices = geometry::model_matrices(skeleton, first);
    let (mut slides, mut moves) = (vec![false; parents.len()], vec![false; parents.len()]);
    // How far over the ground each joint ends from its start, by its own keys. Going far and coming
    // back counts for less, since hips sway over a root that carries them.
    let mut ways = vec![0f32; parents.len()];
    for (frame, pose) in frames(clip).enumerate() {
        let share = if frame + 1 == clip.frame_count() { 1.0 } else { 0.2 };
        for (joint, (now, first)) in pose.iter().zip(first.iter()).enumerate() {
            let start = Vec3::from(first.translation);
            let way = Vec3::from(now.translation) - start;
            slides[joint] |= way.length() > 1e-5 * start.length().max(1.0);
            moves[joint] |= slides[joint] || !rotation(first).abs_diff_eq(rotation(now), 1e-5);
            let way = parents[joint].map_or(way, |parent| matrices[parent].transform_vector3(way));
            ways[joint] =
                ways[joint].max(share * way.reject_from(geometry::direction(up)).length());
        }
    }

    // Each joint's moving joints and all its joints. One extra entry stands above the top joints.
    let top = parents.len();
    let (mut counts, mut children, mut heaviest) =
        (vec![(0, 0); top + 1], vec![0; top + 1], vec![None; top + 1]);
    for joint in (0..top).rev() {
        counts[joint] = (counts[joint].0 + usize::from(moves[joint]), counts[joint].1 + 1);
        let parent = parents[joint].unwrap_or(top);
        counts[parent] = (counts[parent].0 + counts[joint].0, counts[parent].1 + counts[joint].1);
        children[parent] += 1;
        if heaviest[parent].is_none_or(|other| counts[joint] >= counts[other]) {
            heaviest[parent] = Some(joint);
        }
    }
    let chain: Vec<usize> =
        std::iter::successors(heaviest[top], |&joint| heaviest[joint]).collect();
    let is_helper = |joint: usize| is_on_floor(matrices[joint].translation, up, size);
    let gives_way = |at: usize| {
        let (joint, below) = (chain[at], &chain[at + 1..]);
        let carries = |least: f32| below.iter().any(|&other| ways[other] > least);
        if moves[joint] {
            return is_helper(joint) && carries(ways[joint].max(0.1 * size));
        }
        // Hips that hold still do not give way to a hand that reaches.
        let could_be_hips = |&other: &usize| slides[other] || children[other] > 1;
        carries(size)
            || (is_helper(joint) || children[joint] == 1) && below.iter().any(could_be_hips)
    };
    (0..chain.len()).find(|&at| !gives_way(at)).map_or(0, |at| chain[at])
}
