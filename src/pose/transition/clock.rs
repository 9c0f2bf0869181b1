//! The timing that both kinds of transition share.
//!
//! An offset follows the cubic that starts with its value `X` and velocity `V`, and ends at rest at
//! zero. With `u = elapsed / duration`:
//!
//! ```text
//! offset = a·X + b·V      a = (1 + 2u)(1 − u)²      b = elapsed·(1 − u)²
//! ```
//!
//! A quintic would also start with no acceleration, but then a switch on every frame would barely
//! damp the offset, and the pose would swing about its target.

use crate::Error;
use crate::error::check_finite;

/// Two values closer in time than this differ mostly by rounding, so they give no velocity.
const SHORTEST_SECONDS: f64 = 1e-5;
/// Keeps `b·V` far from overflow.
const LONGEST_DURATION: f64 = 1e6;
/// Frame times that should add up to the duration can fall short by rounding, more so from `f32`.
const END_TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    elapsed: f64,
    /// Zero when no offset is fading.
    duration: f64,
    /// Whether the transition holds the motion's latest value.
    has_latest: bool,
    /// The signed seconds from the latest value to the nearby one, if there is one.
    nearby_seconds: Option<f64>,
}

impl Clock {
    /// The clock just after a switch. With no latest value, there is nothing to fade from.
    pub fn switched(self, nearby_seconds: f64, duration: f64) -> Result<Self, Error> {
        check_finite("nearby_seconds", nearby_seconds)?;
        check_not_negative("duration", duration)?;
        if duration > LONGEST_DURATION {
            let (argument, limit) = ("duration", LONGEST_DURATION);
            return Err(Error::TooLarge { argument, value: duration, limit });
        }
        let fades = self.has_latest && duration >= SHORTEST_SECONDS;
        Ok(Self {
            elapsed: 0.0,
            duration: if fades { duration } else { 0.0 },
            has_latest: self.has_latest,
            nearby_seconds: Some(nearby_seconds).filter(|_| self.has_latest),
        })
    }

    /// Moves on by a frame. Returns whether the latest value should become the nearby one: a frame
    /// too short to give a velocity keeps the older value, so a pause does not lose it.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> Result<bool, Error> {
        check_not_negative("seconds", seconds)?;
        self.elapsed += seconds;
        if self.elapsed >= self.duration * (1.0 - END_TOLERANCE) {
            (self.elapsed, self.duration) = (0.0, 0.0);
        }
        let shifts = self.has_latest && seconds >= SHORTEST_SECONDS;
        self.nearby_seconds =
            if shifts { Some(-seconds) } else { self.nearby_seconds.map(|gap| gap - seconds) };
        self.has_latest = true;
        Ok(shifts)
    }

    #[inline]
    pub fn is_running(self) -> bool {
        self.duration > 0.0
    }

    /// What turns `nearby − latest` into a velocity, or 0 if none can be measured.
    pub fn rate(self) -> f32 {
        let measurable = self.nearby_seconds.filter(|gap| gap.abs() >= SHORTEST_SECONDS);
        measurable.map_or(0.0, |gap| (1.0 / gap) as f32)
    }

    /// `[a, b]`.
    #[inline]
    pub fn shares(self) -> [f32; 2] {
        if !self.is_running() {
            return [0.0; 2];
        }
        let u = self.elapsed / self.duration;
        let left = (1.0 - u) * (1.0 - u);
        [((1.0 + 2.0 * u) * left) as f32, (self.elapsed * left) as f32]
    }

    /// The derivatives of `[a, b]` with respect to time.
    pub fn slopes(self) -> [f32; 2] {
        if !self.is_running() {
            return [0.0; 2];
        }
        let u = self.elapsed / self.duration;
        [(-6.0 * u * (1.0 - u) / self.duration) as f32, ((1.0 - u) * (1.0 - 3.0 * u)) as f32]
    }
}

#[inline]
fn check_not_negative(argument: &'static str, value: f64) -> Result<(), Error> {
    check_finite(argument, value)?;
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}
