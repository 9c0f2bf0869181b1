//! What the command guesses about a figure: its sides, feet, root and up axis.

pub mod footfalls;
pub mod sides;
pub mod symmetry;

use anyhow::Result;
use blendlane::pose::{Axis, Clip, Matrix, Pose, PoseRef, Skeleton, Transform};
use glam::{Mat4, Vec3};

use crate::motion::{Motion, Rig};

pub fn direction(axis: Axis) -> Vec3 {
    match axis {
        Axis::X => Vec3::X,
        Axis::Z => Vec3::Z,
        _ => Vec3::Y,
    }
}

pub fn model_matrices<'a>(skeleton: &Skeleton, pose: impl Into<PoseRef<'a>>) -> Result<Vec<Mat4>> {
    let mut matrices = vec![Matrix::default(); skeleton.len()];
    skeleton.model_matrices(pose, &mut matrices)?;
    Ok(matrices.iter().map(Mat4::from_cols_array_2d).collect())
}

pub fn positions<'a>(skeleton: &Skeleton, pose: impl Into<PoseRef<'a>>) -> Result<Vec<Vec3>> {
    Ok(model_matrices(skeleton, pose)?.iter().map(|matrix| matrix.w_axis.truncate()).collect())
}

pub fn frames(clip: &Clip) -> impl Iterator<Item = PoseRef<'_>> {
    (0..clip.frame_count()).filter_map(|index| clip.frame(index))
}

/// The left and right pairs whose names say toe, or if there are none, foot.
fn named_feet(skeleton: &Skeleton, pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let named = |words: &[&str]| {
        let matches = |&(left, _): &(usize, usize)| {
            let name = skeleton.names()[left].to_lowercase();
            words.iter().any(|word| name.contains(word))
        };
        Some(pairs.iter().copied().filter(matches).collect::<Vec<_>>())
            .filter(|feet| !feet.is_empty())
    };
    named(&["toe"])
        .or_else(|| named(&["foot", "ankle", "ball_", "paw", "hoof"]))
        .unwrap_or_default()
}

/// Y or Z: the way from the feet to the body, or with no feet, the way that the figure is longest.
pub fn guess_up(motion: &Motion, rig: &Rig) -> Result<Axis> {
    if let Some(up) = rig.up {
        return Ok(up);
    }
    let skeleton = &rig.skeleton;
    let feet = named_feet(skeleton, &sides::pair(skeleton.names()));
    let mut transforms: Vec<_> = skeleton.rest().iter().collect();
    let mut curves = vec![0.0; motion.curves.len()];
    let count = motion.frame_count();
    let mut tall = Vec3::ZERO;
    for frame in (0..count).step_by(count.div_ceil(32)) {
        motion.frames.write(frame as f64, &mut transforms, &mut curves);
        let points = positions(skeleton, &Pose::from_transforms(&transforms))?;
        let middle = points.iter().sum::<Vec3>() / points.len() as f32;
        tall += if feet.is_empty() {
            points.iter().map(|&point| (point - middle).abs()).sum::<Vec3>()
        } else {
            feet.iter().map(|&(left, right)| middle - points[left].midpoint(points[right])).sum()
        };
    }
    // Y is far more common, so Z must win clearly.
    Ok(if tall.z > 1.5 * tall.y.abs() { Axis::Z } else { Axis::Y })
}

/// The joint that carries the figure over the ground. Rigs often hang it under fixed joints, so
/// this follows the branch with the most moving joints down to the first that moves.
pub fn find_root(skeleton: &Skeleton, clips: &[&Clip]) -> usize {
    let parents = skeleton.parents();
    let (mut slides, mut turns) = (vec![false; parents.len()], vec![false; parents.len()]);
    for clip in clips {
        let first: Vec<Transform> = clip.frame(0).iter().flat_map(|pose| pose.iter()).collect();
        for pose in frames(clip) {
            for (joint, (now, first)) in pose.iter().zip(&first).enumerate() {
                let start = Vec3::from(first.translation);
                slides[joint] |=
                    start.distance(now.translation.into()) > 1e-5 * start.length().max(1.0);
                turns[joint] |=
                    !glam::Vec4::from(first.rotation).abs_diff_eq(now.rotation.into(), 1e-5);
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
    let trunk = || std::iter::successors(heaviest[top], |&joint| heaviest[joint]);
    let turning_hub = trunk().find(|&joint| branches[joint] > 1).filter(|&joint| turns[joint]);
    let found = trunk().find(|&joint| slides[joint] || Some(joint) == turning_hub);
    found.or(heaviest[top]).unwrap_or(0)
}
