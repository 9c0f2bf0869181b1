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
//! A switch that is given no velocity for the new motion, as on a frame of zero seconds, records
//! the rest. The first frame that takes time measures that velocity, and completes the record.
//!
//! A quintic would also start with no acceleration, but then a switch on every frame would barely
//! damp the offset, and the pose would swing about its target.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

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
    /// Working memory: the durations that a switch is about to give.
    planned: Vec<f32>,
    /// The share of the motion's velocity that each offset has yet to allow for. Empty if none has.
    unmeasured: Vec<f32>,
    /// The longest of the durations. Zero when no offset is fading.
    longest: f64,
    /// Whether the transition holds the motion's latest value.
    has_latest: bool,
    /// The signed seconds from the latest value to the nearby one, if there is one.
    nearby_seconds: Option<f64>,
}

/// All that is left of a switch while it fades.
pub(crate) struct Offsets<'a, T> {
    pub elapsed: f64,
    pub durations: &'a [f32],
    /// Their values and velocities at the switch.
    pub offset: [T; 2],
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

    /// Whether the switch gives the new motion's velocity.
    pub fn has_velocity(self) -> bool {
        self.nearby_seconds.abs() >= SHORTEST_SECONDS
    }
}

impl Clock {
    pub fn new(count: usize) -> Self {
        let zeros = || vec![0.0; Fade::padded(count)];
        Self {
            elapsed: 0.0,
            durations: zeros(),
            planned: zeros(),
            unmeasured: Vec::with_capacity(Fade::padded(count)),
            longest: 0.0,
            has_latest: false,
            nearby_seconds: None,
        }
    }

    pub fn reset(&mut self) {
        self.stop();
        (self.has_latest, self.nearby_seconds) = (false, None);
    }

    /// Works out the durations after a switch of `count` offsets. Gives the fade so far, and those
    /// durations if the offsets' velocities can be limited now.
    pub fn plan(
        &mut self,
        timing: Timing,
        count: usize,
        mask: Option<&[f32]>,
    ) -> (Fade<'_>, Option<&[f32]>) {
        let lasting = |seconds: f64| if seconds >= SHORTEST_SECONDS { seconds as f32 } else { 0.0 };
        self.planned[..count].fill(lasting(timing.duration));
        let earlier = self.durations.iter().zip(mask.unwrap_or_default());
        for (planned, (&duration, &share)) in self.planned[..count].iter_mut().zip(earlier) {
            let (left, share) = (f64::from(duration) - self.elapsed, f64::from(as_share(share)));
            // A small share must not stretch a quick fade, which would cut its velocity.
            let moved = if left < SHORTEST_SECONDS && share > 0.0 { 1.0 } else { share };
            *planned = lasting((1.0 - moved) * left + moved * timing.duration);
        }
        (self.fade(), timing.has_velocity().then_some(&self.planned))
    }

    /// Starts the planned durations. With no latest value, there is nothing to fade from.
    pub fn switch(&mut self, timing: Timing, count: usize, mask: Option<&[f32]>) {
        if !self.has_latest {
            return;
        }
        mem::swap(&mut self.durations, &mut self.planned);
        // With no mask, all durations are alike.
        let distinct = if mask.is_some() { count } else { 1 };
        let longest = self.durations.iter().take(distinct).copied().fold(0.0, f32::max);
        (self.elapsed, self.longest) = (0.0, longest.into());
        self.nearby_seconds = timing.has_velocity().then_some(timing.nearby_seconds);
        if !timing.has_velocity() {
            self.unmeasured.resize(count, 0.0);
        }
        for (index, unmeasured) in self.unmeasured.iter_mut().enumerate() {
            let share = mask.map_or(1.0, |mask| as_share(mask[index]));
            *unmeasured += share * (f32::from(!timing.has_velocity()) - *unmeasured);
        }
    }

    /// If a frame of `seconds` completes a switch: the frame's [rate](Self::rate), and the shares.
    #[inline]
    pub fn unmeasured(&self, seconds: f64) -> Option<(f32, &[f32])> {
        let completes = !self.unmeasured.is_empty() && seconds > 0.0 && seconds.is_finite();
        completes.then(|| (rate_over(seconds), &self.unmeasured[..]))
    }

    /// Moves on by a frame. Returns whether the latest value should become the nearby one: a frame
    /// too short to give a velocity keeps the older value, so a pause does not lose it.
    #[inline]
    pub fn advance(&mut self, seconds: f64) -> Result<bool, Error> {
        check_not_negative("seconds", seconds)?;
        if seconds > 0.0 {
            self.unmeasured.clear();
        }
        self.pass(seconds);
        let shifts = self.has_latest && seconds >= SHORTEST_SECONDS;
        self.nearby_seconds =
            if shifts { Some(-seconds) } else { self.nearby_seconds.map(|gap| gap - seconds) };
        self.has_latest = true;
        Ok(shifts)
    }

    /// Moves only the fade on.
    #[inline]
    pub fn pass(&mut self, seconds: f64) {
        if self.is_running() {
            self.elapsed += seconds;
            if self.longest - self.elapsed < SHORTEST_SECONDS {
                self.stop();
            }
        }
    }

    /// Records that the motion's latest value is at hand, and so is that of `nearby_seconds` later.
    pub fn has_motion(&mut self, nearby_seconds: f64) {
        (self.has_latest, self.nearby_seconds) = (true, Some(nearby_seconds));
    }

    /// The fade of `count` offsets, if it is running.
    pub fn offsets<T>(&self, count: usize, offset: [T; 2]) -> Option<Offsets<'_, T>> {
        let (elapsed, durations) = (self.elapsed, &self.durations[..count]);
        self.is_running().then_some(Offsets { elapsed, durations, offset })
    }

    pub fn restore<T>(&mut self, &Offsets { elapsed, durations, .. }: &Offsets<T>) {
        self.durations[..durations.len()].copy_from_slice(durations);
        (self.elapsed, self.longest) =
            (elapsed, durations.iter().copied().fold(0.0, f32::max).into());
    }

    #[cold]
    fn stop(&mut self) {
        (self.elapsed, self.longest) = (0.0, 0.0);
        self.durations.fill(0.0);
        self.unmeasured.clear();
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
        let mut copy = Self::new(self.durations.len());
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let [mut durations, mut planned, mut unmeasured] =
            [&mut self.durations, &mut self.planned, &mut self.unmeasured].map(mem::take);
        durations.clone_from(&source.durations);
        planned.clone_from(&source.planned);
        unmeasured.clear();
        unmeasured.reserve(durations.len());
        unmeasured.extend(&source.unmeasured);
        *self = Self { durations, planned, unmeasured, ..*source };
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
