//! Where a time falls among a clip's frames.

use crate::error::{Error, check_finite};

/// What a time outside a clip means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The first or last frame holds.
    Clamp,
    /// The clip repeats both ways. Its last frame stands for its first.
    Loop,
}

/// A time as whole loops, a frame, and a share of the way to the next frame, which then exists.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub loops: f64,
    pub frame: usize,
    pub share: f64,
}

/// In frames. It makes `k / rate` land on frame `k` whichever way the division rounded.
const SNAP: f64 = 1e-7;

impl Moment {
    /// Where `time` falls in a clip. An error calls it `argument`.
    #[inline]
    pub fn locate(
        argument: &'static str,
        time: f64,
        wrap: Wrap,
        rate: f64,
        frames: usize,
    ) -> Result<Self, Error> {
        match Self::locate_usual(time, wrap, rate, frames) {
            Some(moment) => Ok(moment),
            None => Self::locate_any(argument, time, wrap, rate, frames),
        }
    }

    /// What `locate_any` gives, for a time that is not negative, clamped or very large. A frame
    /// waits for this, and it takes half as many steps.
    #[inline(always)]
    fn locate_usual(time: f64, wrap: Wrap, rate: f64, frames: usize) -> Option<Self> {
        let last = i32::try_from(frames).ok().filter(|&frames| frames > 1)? - 1;
        let (position, end) = (time * rate, if wrap == Wrap::Loop { 1 << 30 } else { last });
        if !(0.0..end.into()).contains(&position) {
            return None;
        }
        let whole = (position + SNAP) as i32;
        let share = position - f64::from(whole);
        let (whole, last) = (whole as u32, last as u32);
        let (loops, frame) =
            if wrap == Wrap::Loop { (whole / last, whole % last) } else { (0, whole) };
        Some(Self::snapped(loops.into(), frame as usize, share))
    }

    #[inline(always)]
    fn snapped(loops: f64, frame: usize, share: f64) -> Self {
        Self { loops, frame, share: if share < SNAP { 0.0 } else { share } }
    }

    fn locate_any(
        argument: &'static str,
        time: f64,
        wrap: Wrap,
        rate: f64,
        frames: usize,
    ) -> Result<Self, Error> {
        /// Past this an `f64` has no fraction, and it still fits an `i64`.
        const FARTHEST: f64 = (1u64 << 62) as f64;

        check_finite(argument, time)?;
        let last = frames.checked_sub(1).ok_or(Error::EmptyClip)? as i64;
        let looping = wrap == Wrap::Loop && last > 0;
        let (earliest, latest) = if looping { (-FARTHEST, FARTHEST) } else { (0.0, last as f64) };
        let position = (time * rate).clamp(earliest, latest);
        let truncated = (position + SNAP) as i64;
        let whole = truncated - i64::from(truncated as f64 > position + SNAP);
        let share = position - whole as f64;
        let (loops, frame) = if looping && !(0..last).contains(&whole) {
            (whole.div_euclid(last), whole.rem_euclid(last))
        } else {
            (0, whole)
        };
        Ok(Self::snapped(loops as f64, frame as usize, share))
    }
}
