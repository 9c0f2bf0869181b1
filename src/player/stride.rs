//! How fast a clip goes over the ground.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use crate::Error;
use crate::pose::{Axis, CompactClip, Pose, Skeleton, Wrap, math};

/// Enough to catch each foot on the ground several times.
const SAMPLES: usize = 48;

/// The velocity of the clip's root motion, or if it has none to speak of, that of the ground under
/// its feet. Many game clips are made to walk on the spot.
pub(super) fn velocity(
    clip: &CompactClip,
    skeleton: &Skeleton,
    up: Axis,
) -> Result<[f64; 3], Error> {
    let of_root = clip.root_motion().map_or([0.0; 3], |motion| motion.velocity());
    let of_ground = ground_velocity(clip, skeleton, up.index())?;
    Ok(if 4.0 * math::length(of_root) < math::length(of_ground) { of_ground } else { of_root })
}

/// The opposite of how the lowest moving joint usually moves while it is at its lowest.
fn ground_velocity(clip: &CompactClip, skeleton: &Skeleton, up: usize) -> Result<[f64; 3], Error> {
    if skeleton.is_empty() {
        return Ok([0.0; 3]);
    }
    let seconds = clip.duration() / SAMPLES as f64;
    let (mut pose, mut places) = (Pose::new(skeleton.len()), Vec::<Vec<[f64; 3]>>::new());
    for sample in 0..=SAMPLES {
        clip.sample(sample as f64 * seconds, Wrap::Clamp, &mut pose)?;
        let matrices = skeleton.matrices_of((&pose).into());
        places.push(matrices.iter().map(|matrix| from_fn(|i| matrix[3][i].into())).collect());
    }
    let way = |from: usize, to: usize, joint: usize| -> [f64; 3] {
        from_fn(|i| if i == up { 0.0 } else { places[to][joint][i] - places[from][joint][i] })
    };
    let reach = |joint| (1..=SAMPLES).map(|at| math::length(way(0, at, joint))).fold(0.0, f64::max);
    let body = skeleton.mask(body_top(skeleton, up))?;
    let reaches: Vec<f64> =
        (0..skeleton.len()).map(|joint| f64::from(body[joint]) * reach(joint)).collect();
    // A root or a helper that lies still on the floor is no foot. In an idle, nothing low moves.
    let farthest = reaches.iter().copied().fold(0.0, f64::max);
    let height = |at: usize, joint: usize| places[at][joint][up].max(places[at + 1][joint][up]);
    let moving = || (0..skeleton.len()).filter(|&joint| reaches[joint] > farthest / 4.0);
    let lowest =
        |at| Some((at, moving().min_by(|&a, &b| height(at, a).total_cmp(&height(at, b)))?));
    let mut contacts: Vec<(usize, usize)> = (0..SAMPLES).filter_map(lowest).collect();
    contacts.sort_by(|&(at, a), &(other, b)| height(at, a).total_cmp(&height(other, b)));
    // A run is in the air for much of the time.
    contacts.truncate(SAMPLES / 3);
    let heights = places[0].iter().map(|place| place[up]);
    let (floor, top) =
        heights.fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
    contacts.retain(|&(at, joint)| height(at, joint) - floor < (top - floor) / 4.0);
    Ok(from_fn(|axis| {
        let slips = contacts.iter().map(|&(at, joint)| -way(at, at + 1, joint)[axis] / seconds);
        let mut slips: Vec<f64> = slips.collect();
        slips.sort_by(f64::total_cmp);
        slips.get(slips.len() / 2).map_or(0.0, |&median| median + 0.0)
    }))
}

/// The joint that the real feet are below. Game rigs have IK targets and pivots beside it, which
/// slide along under the floor. So the search steps from each joint to its largest branch, for as
/// long as that branch reaches near the floor.
fn body_top(skeleton: &Skeleton, up: usize) -> usize {
    let rest = skeleton.matrices_of(skeleton.rest().into());
    let heights = || rest.iter().map(|matrix| matrix[3][up]);
    let (floor, top) = (heights().fold(f32::MAX, f32::min), heights().fold(f32::MIN, f32::max));
    let mut branches: Vec<_> =
        heights().map(|height| (1, height - floor <= (top - floor) / 4.0)).collect();
    for (joint, parent) in skeleton.links().rev() {
        let (size, is_low) = branches[joint];
        branches[parent] = (branches[parent].0 + size, branches[parent].1 | is_low);
    }
    // Each joint's largest child, and then the largest of the top joints.
    let mut largest = vec![None::<usize>; skeleton.len() + 1];
    for (joint, parent) in skeleton.parents().iter().enumerate() {
        let best = &mut largest[parent.unwrap_or(skeleton.len())];
        *best = best.filter(|&best| branches[best].0 >= branches[joint].0).or(Some(joint));
    }
    let way_down = core::iter::successors(largest[skeleton.len()], |&joint| largest[joint]);
    way_down.take_while(|&joint| branches[joint].1).last().or(largest[skeleton.len()]).unwrap_or(0)
}
