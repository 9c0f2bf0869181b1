//! One animation as a reader leaves it, whatever its format.

use std::ops::Range;
use std::sync::Arc;

use blendlane::pose::{CompactClip, Transform};

use crate::error::{Result, ensure};
use crate::limits;

/// The rate of a file that has none of its own.
pub const DEFAULT_RATE: f64 = 30.0;
/// Keys count as faster than frames from this many times their rate, since files round times.
pub const FASTER: f64 = 1.1;

#[derive(Clone)]
pub struct Motion {
    /// What frame numbers count in, in frames a second.
    pub rate: f64,
    pub length: Length,
    pub frames: Arc<dyn Frames>,
    /// What the frames set.
    pub targets: Vec<Target>,
    /// What the file animates besides, which is not read.
    pub unread: Vec<String>,
    /// How it was prepared, if it is from a pack.
    pub packed: Option<Arc<Packed>>,
}

pub struct Packed {
    pub clip: CompactClip,
    /// Each of the file's joints in the pack, and each of the clip's curves in the file.
    pub joints: Arc<[usize]>,
    pub curves: Vec<usize>,
    /// What frame numbers count in.
    pub rate: f64,
}

impl Packed {
    pub fn weight(&self, joint: usize) -> f32 {
        self.clip.mask()[self.joints[joint]].max(0.0)
    }
}

#[derive(Clone, Copy)]
pub enum Length {
    /// Evenly spaced frames, at least one. Values exist at those frames only.
    Frames(usize),
    /// Keys up to this time, and the most that one track has. Values exist at every time.
    Keys { seconds: f64, most: usize },
}

/// A part of a joint, or some of the file's curves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Curves(Range<usize>),
}

/// The values of a motion, kept as compactly as its file holds them.
pub trait Frames: Send + Sync {
    /// Overwrites what the file sets at `frame`, which is whole unless the motion has keys.
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]);

    /// The time of the earliest key, if that is before 0, where a motion starts.
    fn early_key(&self) -> Option<f64> {
        None
    }

    /// The densest keys whose motion can fall between two frames at `rate`.
    fn burst(&self, _rate: f64) -> Option<Burst> {
        None
    }
}

/// A place where keys come fast.
pub struct Burst {
    pub time: f64,
    /// In keys a second.
    pub rate: f64,
}

impl Motion {
    pub fn new(
        rate: f64,
        length: Length,
        targets: Vec<Target>,
        frames: impl Frames + 'static,
    ) -> Self {
        Self { rate, length, frames: Arc::new(frames), targets, unread: Vec::new(), packed: None }
    }

    pub fn frame_count(&self) -> usize {
        match self.length {
            Length::Frames(count) => count,
            Length::Keys { seconds, .. } => steps_to_cover(seconds, self.rate) + 1,
        }
    }

    pub fn seconds(&self) -> f64 {
        match self.length {
            Length::Frames(count) => (count - 1) as f64 / self.rate,
            Length::Keys { seconds, .. } => seconds,
        }
    }
}

impl Target {
    /// How many numbers it has.
    pub fn width(&self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Curves(curves) => curves.len(),
        }
    }

    /// Where its numbers go.
    pub fn slots<'a>(
        &self,
        transforms: &'a mut [Transform],
        curves: &'a mut [f32],
    ) -> &'a mut [f32] {
        match *self {
            Self::Translation(joint) => &mut transforms[joint].translation,
            Self::Rotation(joint) => &mut transforms[joint].rotation,
            Self::Scale(joint) => &mut transforms[joint].scale,
            Self::Curves(ref range) => &mut curves[range.clone()],
        }
    }
}

/// How many steps at `rate` reach `seconds`, forgiving the rounding of a time kept as `f32`.
pub fn steps_to_cover(seconds: f64, rate: f64) -> usize {
    let steps = seconds * rate;
    let slack = (steps * 2e-7).clamp(1e-3, 0.25);
    (steps - slack).ceil() as usize
}

pub fn check_rate(rate: f64) -> Result<()> {
    let (least, most) = limits::RATES.into_inner();
    ensure!(!rate.is_nan(), Invalid, "the rate in frames a second is not a number");
    ensure!(
        limits::RATES.contains(&rate),
        TooLarge,
        "a rate of {rate:?} frames a second is outside the limits of {least} to {most}"
    );
    Ok(())
}

/// Checks a file's rate, and makes it whole if it is within 0.01% of that: files round 1/120.
pub fn file_rate(rate: f64) -> Result<f64> {
    check_rate(rate)?;
    // A little over 0.01%, because `0.03333` is off by exactly that.
    Ok(if (rate - rate.round()).abs() <= 1.001e-4 * rate { rate.round() } else { rate })
}
