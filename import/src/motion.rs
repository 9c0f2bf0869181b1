//! One animation as a reader leaves it, whatever its format: tracks of keys.

use std::borrow::Cow;
use std::sync::Arc;

use blendlane::pose::{Interpolation, KeyTrack, Resampler, Target, Transform};

use crate::error::{Result, ensure};
use crate::formats::pack::Packed;
use crate::limits;

/// The rate of a file that has none of its own.
pub const DEFAULT_RATE: f64 = 30.0;

#[derive(Default)]
pub struct Motion {
    /// What frame numbers count in, in frames a second.
    pub rate: f64,
    /// The rate of a file that holds frames. Other keys can be sampled at any rate.
    pub fixed_rate: Option<f64>,
    /// The time of frame 0 among the keys. It is 0, unless they start earlier.
    pub origin: f64,
    pub seconds: f64,
    /// They count the file's joints and curves. A pack's are made only when they are needed.
    pub keys: Vec<KeyTrack>,
    pub packed: Option<Packed>,
    /// What the file animates besides, which is not read.
    pub unread: Vec<String>,
}

impl Motion {
    /// Keys at any times. Frames count at their own rate, unless one is `given`.
    pub fn of_keys(keys: Vec<KeyTrack>, given: Option<f64>) -> Result<Self> {
        let resampler = Resampler::new(&keys)?;
        let (origin, end) = (resampler.span().0.min(0.0), resampler.span().1);
        let (seconds, limit) = (end - origin, limits::KEYED_SECONDS);
        ensure!(seconds <= limit, TooLarge, "it lasts {seconds:?} s, over the limit of {limit} s");
        let rate = given.unwrap_or_else(|| resampler.key_rate());
        Ok(Self { rate, origin, seconds, keys, ..Self::default() })
    }

    /// At least one frame, at an even rate.
    pub fn of_frames(rate: f64, frames: usize, columns: Columns) -> Result<Self> {
        let times: Arc<[f64]> = (0..frames).map(|frame| frame as f64 / rate).collect();
        let (seconds, keys) = (times[frames - 1], columns.at_times(&times)?);
        Ok(Self { rate, fixed_rate: Some(rate), seconds, keys, ..Self::default() })
    }

    pub fn tracks(&self) -> Result<Cow<'_, [KeyTrack]>> {
        self.packed.as_ref().map_or(Ok((&self.keys).into()), |packed| Ok(packed.tracks()?.into()))
    }

    /// What the tracks set, with each curve by itself.
    pub fn targets(&self) -> Vec<Target> {
        let each = |track: &KeyTrack| match track.target() {
            Target::Curve(first) => (first..first + track.width()).map(Target::Curve).collect(),
            target => vec![target],
        };
        let of_keys = || self.keys.iter().flat_map(each).collect();
        self.packed.as_ref().map_or_else(of_keys, Packed::targets)
    }
}

/// Gathers the numbers of `targets` from each frame.
pub struct Columns(pub Vec<(Target, Interpolation, Vec<f32>)>);

impl Columns {
    pub fn new(targets: impl IntoIterator<Item = Target>) -> Self {
        let column = |target| (target, Interpolation::Linear, Vec::new());
        Self(targets.into_iter().map(column).collect())
    }

    pub fn at_times(self, times: &Arc<[f64]>) -> Result<Vec<KeyTrack>> {
        let track =
            |(target, mode, values)| Ok(KeyTrack::new(target, mode, times.clone(), values)?);
        self.0.into_iter().map(track).collect()
    }

    pub fn push(&mut self, transforms: &[Transform], curves: &[f32]) -> Result<()> {
        for (target, _, values) in &mut self.0 {
            values.try_reserve(4)?;
            values.extend_from_slice(match *target {
                Target::Translation(joint) => &transforms[joint].translation,
                Target::Rotation(joint) => &transforms[joint].rotation,
                Target::Scale(joint) => &transforms[joint].scale,
                Target::Curve(curve) => &curves[curve..=curve],
            });
        }
        Ok(())
    }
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
