//! A place in a looping clip that stays precise after any number of loops.

use crate::Error;
use crate::error::check_finite;

/// The limit on a count of loops or segments. Much beyond it, `f64` cannot tell two counts apart.
pub(super) const MAX_COUNT: i64 = 1 << 52;

/// Whole loops, and a time within the clip. Earlier positions compare as less.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) struct Position {
    pub loops: i64,
    pub time: f64,
}

impl Position {
    /// The place that the caller's `time` names, which may lie in any loop.
    pub fn checked(argument: &'static str, time: f64, duration: f64) -> Result<Self, Error> {
        check_count(argument, time, duration)?;
        Ok(Self::default().plus(time, duration))
    }

    #[inline]
    pub fn plus(self, seconds: f64, duration: f64) -> Self {
        if (0.0..duration).contains(&seconds) {
            // In a crowd, whether a clip wraps is a coin's toss, so this does not branch on it.
            let (time, wraps) = (self.time + seconds, self.time + seconds >= duration);
            let time = time - f64::from(u8::from(wraps)) * duration;
            return Self { loops: self.loops.saturating_add(wraps.into()), time };
        }
        if (0.0..duration).contains(&(self.time + seconds)) {
            return Self { time: self.time + seconds, ..self };
        }
        self.plus_loops(seconds, duration)
    }

    fn plus_loops(self, seconds: f64, duration: f64) -> Self {
        // Whole loops come off first, so that a long step does not round `self.time` away.
        let (whole, rest) = divide(seconds, duration);
        let (mut carry, mut time) = (0, self.time + rest);
        if time < 0.0 {
            (carry, time) = (-1, time + duration);
        }
        // Not `else`: the sum above can round up to the duration.
        if time >= duration {
            (carry, time) = (carry + 1, time - duration);
        }
        Self { loops: self.loops.saturating_add(whole).saturating_add(carry), time }
    }

    pub fn seconds_since(self, earlier: Self, duration: f64) -> f64 {
        self.loops.saturating_sub(earlier.loops) as f64 * duration + (self.time - earlier.time)
    }
}

/// The whole periods in `seconds`, and the exact remainder. Both have the sign of `seconds`.
pub(super) fn divide(seconds: f64, period: f64) -> (i64, f64) {
    if seconds.abs() < period {
        return (0, seconds);
    }
    let rest = libm::fmod(seconds, period);
    (libm::round((seconds - rest) / period) as i64, rest)
}

/// Refuses `seconds` unless it is finite and at most [`MAX_COUNT`] periods long.
pub(super) fn check_count(argument: &'static str, seconds: f64, period: f64) -> Result<(), Error> {
    check_finite(argument, seconds)?;
    let limit = MAX_COUNT as f64 * period;
    if seconds.abs() > limit {
        Err(Error::TooLarge { argument, value: seconds, limit })
    } else {
        Ok(())
    }
}
