//! Chooses the joint whose travel becomes a clip's root motion.

use blendlane::pose::{Axis, Clip, Facing, Matrix, RootMotion, RootSettings, Skeleton, Wrap};

use crate::calls::Outcome;

// Shares of the figure's size.
const ON_FLOOR: f32 = 0.02;
const NO_TRAVEL: f32 = 0.01;
/// The cosine of half of 20°. In a cycle, each joint of the trunk ends within that of its start.
const SAME_POSE: f32 = 0.985;

/// Takes the travel over the ground out of a clip that is meant to move the figure: a gait or another
/// cycle, one that moves a root bone, or one that goes a long way. A fall or a sitting down stays.
pub fn extract(clip: &mut Clip, skeleton: &Skeleton, is_gait: bool) -> Outcome<()> {
    let (Some(first), Some(last)) = (clip.frame(0), clip.frame(clip.frame_count() - 1)) else {
        return Ok(());
    };
    let ends: Vec<_> = first.iter().zip(last.iter()).collect();
    let mut matrices = vec![Matrix::default(); skeleton.len()];
    skeleton.model_matrices(first, &mut matrices)?;
    let size = (0..3).map(|axis| extent(&matrices, axis)).fold(0.0, f32::max);
    // How far a joint's own keys carry it over the ground.
    let way = |joint: usize| {
        let (from, to) = (ends[joint].0.translation, ends[joint].1.translation);
        let along = |axis: usize| match skeleton.parents()[joint] {
            Some(parent) => {
                (0..3).map(|own| matrices[parent][own][axis] * (to[own] - from[own])).sum()
            }
            None => to[axis] - from[axis],
        };
        libm::hypotf(along(0), along(2))
    };
    let likeness = |joint: usize| {
        let (from, to) = (ends[joint].0.rotation, ends[joint].1.rotation);
        (0..4).map(|part| from[part] * to[part]).sum::<f32>().abs()
    };
    let is_on_floor = |joint: usize| matrices[joint][3][1].abs() <= ON_FLOOR * size;

    let trunk = trunk(skeleton);
    let farthest = trunk.iter().copied().max_by(|&a, &b| way(a).total_cmp(&way(b)));
    let turning =
        || trunk.iter().copied().find(|&own| is_on_floor(own) && likeness(own) < SAME_POSE);
    let Some(joint) = farthest.filter(|&joint| way(joint) > NO_TRAVEL * size).or_else(turning)
    else {
        return Ok(());
    };
    let is_cycle = is_gait || trunk.iter().all(|&joint| likeness(joint) >= SAME_POSE);
    if is_cycle || is_on_floor(joint) || way(joint) > size {
        let settings = RootSettings::new(joint, Axis::Y)
            .with_axes([true, false, true])
            .with_facing(Facing::Authored)
            .with_wrap(if is_cycle { Wrap::Loop } else { Wrap::Clamp });
        RootMotion::extract_with(clip, skeleton, &settings)?;
    }
    Ok(())
}

fn extent(matrices: &[Matrix], axis: usize) -> f32 {
    let places = || matrices.iter().map(|matrix| matrix[3][axis]);
    places().fold(f32::MIN, f32::max) - places().fold(f32::MAX, f32::min)
}

/// The joints from the top, each the child with the most joints below it. Parents come first.
fn trunk(skeleton: &Skeleton) -> Vec<usize> {
    let top = skeleton.len();
    let (mut sizes, mut largest) = (vec![1; top + 1], vec![None::<usize>; top + 1]);
    for (joint, parent) in skeleton.parents().iter().enumerate().rev() {
        let parent = parent.unwrap_or(top);
        sizes[parent] += sizes[joint];
        largest[parent] = largest[parent].filter(|&own| sizes[own] > sizes[joint]).or(Some(joint));
    }
    std::iter::successors(largest[top], |&joint| largest[joint]).collect()
}
