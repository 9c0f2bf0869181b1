//! Finding the smallest rows that keep a clip within its bounds.
//!
//! `bounds` says how far each joint may stray, and `budget` turns that into a step for each track.
//! Those steps are only an estimate. So all are scaled by one factor, the rows are written (`rows`)
//! and measured (`gauge`), and the factor is corrected a few times.
//!
//! Only exact or correctly rounded arithmetic is used, so the bytes are the same on every platform.

pub(super) mod bounds;
mod budget;
mod columns;
mod gauge;
mod keys;
mod rows;

use alloc::vec;
use alloc::vec::Vec;

use blendlane_kernels::pose::{Compact, KEY_ONE};

use self::bounds::Bounds;
pub(crate) use self::columns::{Column, Columns, JointColumns};
use self::gauge::Gauge;
use self::keys::Turning;
use self::rows::Steps;
use crate::Error;
use crate::error::check_length;
use crate::pose::{Clip, Skeleton, Transform};

/// How many frames the budget looks at.
const POSES: usize = 8;
/// How many factors are tried, if one of them passes. Otherwise they shrink ever faster.
const TRIES: u8 = 3;
const MOST_TRIES: u8 = 16;
const LARGEST_FACTOR: f32 = 3.0;

/// The compact form of `clip`, and its worst error.
pub(super) fn encode(
    clip: &Clip,
    skeleton: &Skeleton,
    tolerance: Option<f32>,
) -> Result<(Compact, f32), Error> {
    check_length("clip", skeleton.len(), clip.joint_count())?;
    let (reference, clip) = (clip.reference().map(|(pose, _)| pose), &Columns::new(clip)?);
    let (turnings, bounds) = (clip.turnings(), Bounds::new(clip, skeleton, reference, tolerance));
    let exact = vec![Steps { is_precise: true, ..Steps::default() }; skeleton.len()];
    let lossless = rows::write(clip, &turnings, &exact, 0.0);
    // The second test is for a skeleton whose size is beyond the range of floats.
    if bounds.share == 0.0 || !bounds.joints.iter().all(|bound| bound.error.is_normal()) {
        return Ok((lossless, 0.0));
    }

    let mut gauge = Gauge::new(clip, &lossless, &bounds);
    let count = POSES.min(clip.frames);
    let poses = (0..count).map(|pose| gauge.bones(pose * (clip.frames / count)));
    let steps = budget::steps(clip, &turnings, &bounds, &poses.collect::<Result<Vec<_>, _>>()?);
    let write = |factor: f32| {
        let scaled = skeleton.rest().iter().enumerate().map(|(joint, rest)| {
            let [translation, rotation] = steps[joint].map(|step| factor * step);
            // Numbers are slower to decode than keys, so other joints give way first.
            let is_precise = KEY_ONE * rotation < 0.35 * turnings[joint].grain;
            let neutral = if bounds.base.is_some() { Transform::IDENTITY } else { rest };
            let scale = 2.0 * rotation.min(bounds.share);
            Steps { translation, rotation, scale, is_precise, neutral }
        });
        rows::write(clip, &turnings, &scaled.collect::<Vec<_>>(), 2.0 * bounds.share)
    };
    Ok(search(write, &mut gauge)?.unwrap_or((lossless, 0.0)))
}

/// The smallest clip that `write` was seen to give within its bounds, and its error.
fn search(
    write: impl Fn(f32) -> Compact,
    gauge: &mut Gauge,
) -> Result<Option<(Compact, f32)>, Error> {
    let mut best: Option<(Compact, f32)> = None;
    let (mut passing, mut failing, mut factor) = (0.0, LARGEST_FACTOR, 0.9);
    for tried in 1..=MOST_TRIES {
        let clip = write(factor);
        let is_smaller =
            best.as_ref().is_none_or(|(best, _)| clip.heap_bytes() < best.heap_bytes());
        let reading = if is_smaller { Some(gauge.measure(&clip)?) } else { None };
        // The error is roughly in proportion to the factor.
        let ratio = reading.map_or(0.9, |[ratio, _]| ratio.clamp(0.25, 16.0));
        if ratio <= 1.0 {
            (passing, factor) = (factor, factor / ratio.min(0.95));
            best = reading.map(|[_, error]| (clip, error)).or(best);
        } else {
            let haste = if tried > 3 { f32::from(tried) / 3.0 } else { 1.03 };
            (failing, factor) = (factor, factor / (ratio * haste));
        }
        if factor <= passing || factor >= failing {
            factor = libm::sqrtf(passing * failing);
        }
        let is_settled = tried >= TRIES || failing < 1.03 * passing;
        if best.as_ref().is_some_and(|(best, _)| is_settled || best.rows().is_empty()) {
            break;
        }
    }
    Ok(best)
}

impl Columns {
    fn turnings(&self) -> Vec<Turning> {
        self.joints.iter().map(|joint| Turning::new(&joint.rotation)).collect()
    }

    /// The compact form of a clip whose rotations are whole keys already, with nothing lost.
    pub fn with_the_same_keys(&self) -> Compact {
        rows::write(self, &self.turnings(), &vec![Steps::default(); self.joints.len()], 0.0)
    }
}
