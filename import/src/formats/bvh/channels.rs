//! What the numbers in a BVH row mean.

use blendlane::pose::{Target, Transform};
use glam::DQuat;

/// A part of a transform, and its axis from 0.
#[derive(Clone, Copy)]
pub enum Channel {
    Position(usize),
    Rotation(usize),
    Scale(usize),
}

impl Channel {
    pub fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let (axis, part) = word.split_at_checked(1)?;
        let axis = "xyz".find(axis)?;
        match part {
            "position" => Some(Self::Position(axis)),
            "rotation" => Some(Self::Rotation(axis)),
            "scale" => Some(Self::Scale(axis)),
            _ => None,
        }
    }

    pub fn target(self, joint: usize) -> Target {
        match self {
            Self::Position(_) => Target::Translation(joint),
            Self::Rotation(_) => Target::Rotation(joint),
            Self::Scale(_) => Target::Scale(joint),
        }
    }
}

/// Sets what one row holds. `channels` has each joint's, in the file's order.
pub fn apply(channels: &[Vec<Channel>], row: &[f32], transforms: &mut [Transform]) {
    let mut values = row.iter();
    for (channels, transform) in channels.iter().zip(transforms) {
        let mut rotation = DQuat::IDENTITY;
        for (&channel, &value) in channels.iter().zip(&mut values) {
            match channel {
                // A position replaces the joint's offset.
                Channel::Position(axis) => transform.translation[axis] = value,
                Channel::Rotation(axis) => rotation *= turn(axis, value),
                Channel::Scale(axis) => transform.scale[axis] = value,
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
