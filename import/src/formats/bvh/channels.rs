//! What the numbers in a BVH row mean.

use blendlane::pose::{Target, Transform};
use glam::DQuat;

/// A part of a joint, and its axis from 0.
pub type Channel = (Target, usize);

pub fn parse(word: &str, joint: usize) -> Option<Channel> {
    let (axis, part) = word.split_at_checked(1)?;
    let target = match part.to_ascii_lowercase().as_str() {
        "position" => Target::Translation(joint),
        "rotation" => Target::Rotation(joint),
        "scale" => Target::Scale(joint),
        _ => return None,
    };
    Some((target, "xyz".find(&axis.to_ascii_lowercase())?))
}

/// Sets what one row holds. `channels` has each joint's, in the file's order.
pub fn apply(channels: &[Vec<Channel>], row: &[f32], transforms: &mut [Transform]) {
    let mut values = row.iter();
    for (channels, transform) in channels.iter().zip(transforms) {
        let mut rotation = DQuat::IDENTITY;
        for (&(target, axis), &value) in channels.iter().zip(&mut values) {
            match target {
                // A position replaces the joint's offset.
                Target::Translation(_) => transform.translation[axis] = value,
                Target::Rotation(_) => rotation *= turn(axis, value),
                _ => transform.scale[axis] = value,
            }
        }
        transform.rotation = rotation.as_quat().to_array();
    }
}

/// Uses `libm`, so that a file gives the same bits on every platform.
fn turn(axis: usize, degrees: f32) -> DQuat {
    let mut xyzw = [0.0; 4];
    (xyzw[axis], xyzw[3]) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
    DQuat::from_array(xyzw)
}
