//! Sets up mirroring: which way is sideways, and which pose is its own mirror image.

use std::cmp::Ordering::{Equal, Greater, Less};

use blendlane::pose::{Axis, Clip, Mirror, Skeleton};
use glam::{DMat3, DQuat, Vec3};

use super::geometry::{AXES, ancestors, direction, frames, model_matrices, positions, rotation};
use super::sides;
use crate::error::Result;
use crate::set::Figure;

/// The mirror for a clip of this skeleton.
pub fn mirror(figure @ Figure { skeleton, pairs, .. }: &Figure, clip: &Clip) -> Result<Mirror> {
    let partners = sides::partners(skeleton.len(), pairs);
    for candidate in facing_as_clip(figure, clip).iter().chain([skeleton]) {
        let points = positions(candidate, candidate.rest());
        let apart = pairs.iter().map(|&(left, right)| (points[left] - points[right]).abs());
        let across = AXES[apart.sum::<Vec3>().max_position()];
        if pairs.is_empty() || is_symmetric(&points, &partners, across) {
            return Ok(Mirror::new(candidate, pairs, across)?);
        }
    }
    // A rest pose that is not symmetric says little, so the clip's own left and right decide.
    let apart = frames(clip)
        .map(|pose| positions(skeleton, pose))
        .flat_map(|points| pairs.iter().map(move |&(left, right)| points[left] - points[right]));
    let across = AXES[apart.sum::<Vec3>().reject_from(direction(figure.up)).abs().max_position()];
    let flips = local_flips(skeleton, &partners, clip, across);
    let across = AXES[flips[0].min_position()];
    Ok(Mirror::new(&with_symmetric_rest(skeleton, &partners, &flips, across)?, pairs, across)?)
}

/// The skeleton with its rest pose turned to the axis along which the clip sets out, if that is
/// clearly not its own. Mirrored about the rest pose's plane, such a clip would go backward.
fn facing_as_clip(Figure { skeleton, pairs, up, .. }: &Figure, clip: &Clip) -> Option<Skeleton> {
    let up = direction(*up);
    let (at_rest, at_start) =
        (model_matrices(skeleton, skeleton.rest()), model_matrices(skeleton, clip.frame(0)?));
    let highest = pairs.iter().min_by_key(|pair| ancestors(skeleton, pair.0).count())?;
    let hub = ancestors(skeleton, highest.0)
        .find(|&up| ancestors(skeleton, highest.1).any(|other| other == up))?;
    let apart =
        |&(left, right): &(usize, usize)| at_rest[left].translation - at_rest[right].translation;
    let left: Vec3 = pairs.iter().map(apart).sum();
    let to_left = |joint: usize| {
        let change = at_start[joint] * at_rest[joint].inverse();
        change.transform_vector3(left).reject_from(up).try_normalize()
    };
    let (rest_left, clip_left) = (left.reject_from(up).try_normalize()?, to_left(hub)?);
    let nearest = clip_left.abs().max_position();
    let axis = Vec3::AXES[nearest] * clip_left[nearest].signum();
    let is_on_an_axis = rest_left.abs().max_element() > 0.99;
    if is_on_an_axis && clip_left.dot(rest_left).abs() > 0.5 {
        return None;
    }
    // The highest joint that the clip turns is turned, so that all below it keep their meaning.
    let is_turned = |&joint: &usize| to_left(joint).is_some_and(|left| left.dot(rest_left) < 0.99);
    let joint = ancestors(skeleton, hub).filter(is_turned).last().unwrap_or(hub);
    let in_model = |joint: usize| at_rest[joint].as_daffine3().to_scale_rotation_translation().1;
    let above = skeleton.parents()[joint].map_or(DQuat::IDENTITY, in_model);
    let angle = libm::atan2f(rest_left.cross(axis).dot(up), rest_left.dot(axis));
    let turn = above.inverse() * DQuat::from_axis_angle(up.into(), angle.into()) * above;
    let mut rest: Vec<_> = skeleton.rest().iter().collect();
    rest[joint].rotation = (turn * rotation(rest[joint])).as_quat().to_array();
    Skeleton::new(skeleton.names(), skeleton.parents(), &rest).ok()
}

fn flip(axis: Axis) -> Vec3 {
    Vec3::ONE - 2.0 * direction(axis)
}

fn is_symmetric(points: &[Vec3], partners: &[usize], across: Axis) -> bool {
    let sided = || partners.iter().enumerate().filter(|(joint, partner)| joint != *partner);
    let middle = sided().map(|(joint, _)| points[joint]).sum::<Vec3>() / sided().count() as f32;
    let size: f32 = sided().map(|(joint, _)| points[joint].distance(middle)).sum();
    let misses = sided().map(|(joint, &partner)| {
        ((points[joint] - middle) * flip(across)).distance(points[partner] - middle)
    });
    misses.sum::<f32>() <= 0.15 * size
}

/// Some exporters lay every bone along its own X axis, so that the rest pose is no figure at all.
/// Partners' axes still differ only in sign. The offsets of their children show most of the
/// signs, and the clip's average pose, being roughly symmetric, settles the others.
fn local_flips(skeleton: &Skeleton, partners: &[usize], clip: &Clip, across: Axis) -> Vec<Vec3> {
    let choices = [flip(Axis::X), flip(Axis::Y), flip(Axis::Z), Vec3::NEG_ONE];
    let offsets: Vec<Vec3> = skeleton.rest().iter().map(|joint| joint.translation.into()).collect();
    let (mut misses, mut lengths) =
        (vec![[0.0; 4]; offsets.len()], vec![f32::MIN_POSITIVE; offsets.len()]);
    for (child, parent) in skeleton.parents().iter().enumerate() {
        let Some(parent) = *parent else { continue };
        lengths[parent] += offsets[child].length();
        for (miss, choice) in misses[parent].iter_mut().zip(choices) {
            *miss += (offsets[child] * choice).distance(offsets[partners[child]]);
        }
    }
    let mut average = vec![DMat3::ZERO; offsets.len()];
    for pose in frames(clip) {
        for (sum, joint) in average.iter_mut().zip(pose.iter()) {
            *sum += DMat3::from_quat(rotation(joint)) / clip.frame_count() as f64;
        }
    }

    let mut flips: Vec<Vec3> = Vec::new();
    for (joint, &partner) in partners.iter().enumerate() {
        let seen = skeleton.parents()[joint].map_or(flip(across), |parent| {
            let above = DMat3::from_diagonal(flips[parent].into());
            (average[partner].transpose() * above * average[joint]).diagonal().as_vec3()
        });
        let cost = |choice: usize| {
            20.0 * misses[joint][choice] / lengths[joint] - seen.dot(choices[choice])
        };
        // A joint in the middle has a plane of its own, which flipping all three axes has not.
        let allowed = 0..if partner == joint { 3 } else { 4 };
        let best = allowed.min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        flips.push(if partner < joint { flips[partner] } else { choices[best] });
    }
    flips
}

/// The skeleton with rest rotations under which partners' axes relate by `flips`.
fn with_symmetric_rest(
    skeleton: &Skeleton,
    partners: &[usize],
    flips: &[Vec3],
    across: Axis,
) -> Result<Skeleton> {
    let in_model = |joint: usize| {
        let own = direction(AXES[flips[joint].min_position()]);
        match partners[joint].cmp(&joint) {
            Greater => DQuat::IDENTITY,
            Less => DQuat::from_mat3(&DMat3::from_diagonal((flip(across) * flips[joint]).into())),
            Equal => DQuat::from_rotation_arc(own.into(), direction(across).into()),
        }
    };
    let mut rest: Vec<_> = skeleton.rest().iter().collect();
    for (joint, parent) in skeleton.parents().iter().enumerate() {
        let above = parent.map_or(DQuat::IDENTITY, in_model);
        rest[joint].rotation = (above.inverse() * in_model(joint)).as_quat().to_array();
    }
    Ok(Skeleton::new(skeleton.names(), skeleton.parents(), &rest)?)
}
