//! The timing that both kinds of transition share.
//!
//! An offset follows the cubic that starts with its value `X` and velocity `V`, and ends at rest at
//! zero. With `r = 1 − elapsed / duration`:
//!
//! ```text
//! offset = a·X + b·V      a = r²(3 − 2r)      b = elapsed·r²
//! ```
//!
//! Every switch records all offsets anew, but each joint or curve has its own duration. One that is
//! masked out keeps the time that it had left. A cubic is fixed by the values and velocities at its
//! ends, so that offset stays on its course.
//!
//! A quintic would also start with no acceleration, but then a switch on every frame would barely
//! damp the offset, and the pose would swing about its target.

use alloc::vec;
use alloc::vec::Vec;

use blendlane_kernels::pose::Fade;

use crate::Error;
use crate::error::check_finite;

/// A shorter time is mostly rounding. Two values this close give no velocity, and a fade with less
/// left is over, since frame times that should add up to its duration can fall short.
const SHORTEST_SECONDS: f64 = 1e-5;
/// Keeps `b·V` far from overflow.
const LONGEST_DURATION: f64 = 1e6;

#[derive(Debug)]
pub(super) struct Clock {
    /// The seconds since the last switch.
    elapsed: f64,
    /// How long each offset lasts from the last switch, and then zeros as padding.
    durations: Vec<f32>,
    /// The longest of the durations. Zero when no offset is fading.
    longest: f64,
    /// Whether the transition holds the motion's latest value.
    has_latest: bool,
    /// The signed seconds from the latest value to the nearby one, if there is one.
    nearby_seconds: Option<f64>,
}

/// The checked times of a switch.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    nearby_seconds: f64,
    duration: f64,
}

impl Timing {
    pub fn new(nearby_seconds: f64, duration: f64) -> Result<Self, Error> {
        check_finite("nearby_seconds", nearby_seconds)?;
        check_not_negative("duration", duration)?;
        if duration > LONGEST_DURATION {
            let (argument, limit) = ("duration", LONGEST_DURATION);
            return Err(Error::TooLarge { argument, value: duration, limit });
        }
        Ok(Self { nearby_seconds, duration })
    }

    /// [`Clock::rate`] for the new motion.
    pub fn rate(self) -> f32 {
        rate_over(self.nearby_seconds)
    }
}

impl Clock {
    pub fn new(count: usize) -> Self {
        let durations = vec![0.0; Fade::padded(count)];
        Self { elapsed: 0.0, durations, longest: 0.0, has_latest: false, nearby_seconds: None }
    }

    pub fn reset(&mut self) {
        self.stop();
        (self.has_latest, self.nearby_seconds) = (false, None);
    }

    /// Starts timing `count` offsets from now. With no latest value, there is nothing to fade from.
    pub fn switch(&mut self, timing: Timing, count: usize, mask: Option<&[f32]>) {
        if !self.has_latest {
            return;
        }
        let (elapsed, durations) = (self.elapsed, &mut self.durations[..count]);
        let lasting = |seconds: f64| if seconds >= SHORTEST_SECONDS { seconds as f32 } else { 0.0 };
        let mut longest = 0.0;
        if let Some(mask) = mask {
            for (duration, &share) in durations.iter_mut().zip(mask) {
                let left = f64::from(*duration) - elapsed;
                let share = f64::from(as_share(share));
                // A small share must not stretch a quick fade, whose velocity would then overshoot.
                let moved = if left < SHORTEST_SECONDS && share > 0.0 { 1.0 } else { share };
                *duration = lasting((1.0 - moved) * left + moved * timing.duration);
                longest = duration.max(longest);
            }
        } else {
            longest = lasting(timing.duration);
            durations.fill(longest);
        }
        (self.elapsed, self.longest) = (0.0, longest.into());
        self.nearby_seconds = Some(timing.nearby_seconds);
    }

    /// Moves on by a frame. Returns whether the latest value should become the nearby one: a frame
    /// too short to give a velocity keeps the older value, so a pause does not lose it.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> Result<bool, Error> {
        check_not_negative("seconds", seconds)?;
        if self.is_running() {
            self.elapsed += seconds;
            if self.longest - self.elapsed < SHORTEST_SECONDS {
                self.stop();
            }
        }
        let shifts = self.has_latest && seconds >= SHORTEST_SECONDS;
        self.nearby_seconds =
            if shifts { Some(-seconds) } else { self.nearby_seconds.map(|gap| gap - seconds) };
        self.has_latest = true;
        Ok(shifts)
    }

    #[cold]
    fn stop(&mut self) {
        (self.elapsed, self.longest) = (0.0, 0.0);
        self.durations.fill(0.0);
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.longest > 0.0
    }

    /// What turns `nearby − latest` into a velocity, or 0 if none can be measured.
    pub fn rate(&self) -> f32 {
        self.nearby_seconds.map_or(0.0, rate_over)
    }

    #[inline]
    pub fn fade(&self) -> Fade<'_> {
        Fade { elapsed: self.elapsed as f32, durations: &self.durations }
    }
}

impl Clone for Clock {
    fn clone(&self) -> Self {
        Self { durations: self.durations.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut durations = core::mem::take(&mut self.durations);
        durations.clone_from(&source.durations);
        *self = Self { durations, ..*source };
    }
}

/// Clamps a mask's entry to `0..=1`. NaN becomes 0.
pub(super) fn as_share(entry: f32) -> f32 {
    if entry > 0.0 { entry.min(1.0) } else { 0.0 }
}

fn rate_over(seconds: f64) -> f32 {
    if seconds.abs() >= SHORTEST_SECONDS { (1.0 / seconds) as f32 } else { 0.0 }
}

#[inline]
fn check_not_negative(argument: &'static str, value: f64) -> Result<(), Error> {
    check_finite(argument, value)?;
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}
