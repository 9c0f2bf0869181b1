//! A motion file in memory, whatever its format.

use anyhow::{Result, ensure};
use blendlane::pose::{Axis, Skeleton, Transform};

use crate::limits;

/// The rate of a file that has none of its own.
pub const DEFAULT_RATE: f64 = 30.0;

pub struct Motion {
    pub format: &'static str,
    pub joints: Vec<Joint>,
    /// A CSV file has none.
    pub rig: Option<Rig>,
    pub curves: Vec<String>,
    pub takes: Vec<Take>,
    /// What frame numbers count in, in frames a second.
    pub rate: f64,
    pub length: Length,
    pub frames: Box<dyn Frames>,
}

pub struct Joint {
    pub name: String,
    /// Whether the file's frames set the joint's position, and its rotation or scale.
    pub positioned: bool,
    pub rotated: bool,
}

/// The hierarchy of a motion's joints. Parents come before their children, depth first.
#[derive(Clone)]
pub struct Rig {
    pub skeleton: Skeleton,
    /// Where the bone of each joint ends, if the file says (a BVH `End Site`).
    pub tips: Vec<Option<[f32; 3]>>,
    /// The up axis, if the format fixes one.
    pub up: Option<Axis>,
}

pub struct Take {
    pub name: Option<String>,
    pub seconds: f64,
}

#[derive(Clone, Copy)]
pub enum Length {
    /// Evenly spaced frames, at least one. Values exist at those frames only.
    Frames(usize),
    /// Keys up to this time. Values exist at every time.
    Seconds(f64),
}

/// The values of a motion, kept as compactly as its file holds them.
pub trait Frames {
    /// Overwrites what the file sets at `frame`, which is whole unless the motion has keys.
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]);
}

impl Motion {
    pub fn frame_count(&self) -> usize {
        match self.length {
            Length::Frames(count) => count,
            Length::Seconds(seconds) => steps_to_cover(seconds, self.rate) + 1,
        }
    }

    pub fn seconds(&self) -> f64 {
        match self.length {
            Length::Frames(count) => (count - 1) as f64 / self.rate,
            Length::Seconds(seconds) => seconds,
        }
    }
}

impl Joint {
    pub fn is_animated(&self) -> bool {
        self.positioned || self.rotated
    }
}

/// How many steps at `rate` reach `seconds`, forgiving the rounding of a time kept as `f32`.
pub fn steps_to_cover(seconds: f64, rate: f64) -> usize {
    let steps = seconds * rate;
    let slack = (steps * 2e-7).clamp(1e-3, 0.25);
    (steps - slack).ceil() as usize
}

/// Checks a file's rate, and makes it whole if it is within 0.01% of that: files round 1/120.
pub fn file_rate(rate: f64) -> Result<f64> {
    let (least, most) = limits::RATES.into_inner();
    ensure!(
        limits::RATES.contains(&rate),
        "a rate of {rate:?} frames a second is outside the limits of {least} to {most}"
    );
    // A little over 0.01%, because `0.03333` is off by exactly that.
    Ok(if (rate - rate.round()).abs() <= 1.001e-4 * rate { rate.round() } else { rate })
}
