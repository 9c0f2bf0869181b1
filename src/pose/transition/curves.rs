//! A transition of plain curves. The loops are simple enough for the compiler to vectorise.

use alloc::vec;
use alloc::vec::Vec;
use core::mem;

use blendlane_kernels::pose::Fade;

use super::clock::{Clock, Offsets, Timing, as_share};
use crate::Error;
use crate::error::check_length;

/// A [`Transition`](super::Transition) for plain numbers, such as morph weights. It has the same
/// calls, promises and errors.
///
/// ```
/// use blendlane::pose::CurveTransition;
///
/// let mut smile = CurveTransition::new(1);
/// smile.apply(0.1, &mut [1.0])?;
/// smile.start(&[0.0], &[0.0], 0.1, 0.2)?;
/// let mut shown = [0.0];
/// smile.apply(0.1, &mut shown)?;
/// assert_eq!(shown, [0.5]);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Debug)]
pub struct CurveTransition {
    clock: Clock,
    /// The motion's last values, without the offset.
    latest: Vec<f32>,
    /// The values that give the motion's velocity: usually those before `latest`. Until a switch
    /// that had no velocity is complete, they are the old motion's last values.
    nearby: Vec<f32>,
    /// Each curve's offset at the last switch, and the offset's velocity.
    offset: [Vec<f32>; 2],
}

impl CurveTransition {
    /// A transition that has shown nothing yet.
    pub fn new(curve_count: usize) -> Self {
        let zeros = || vec![0.0; curve_count];
        let clock = Clock::new(curve_count);
        Self { clock, latest: zeros(), nearby: zeros(), offset: [zeros(), zeros()] }
    }

    /// The number of curves.
    pub fn curve_count(&self) -> usize {
        self.latest.len()
    }

    /// Whether an offset is still fading out.
    pub fn is_running(&self) -> bool {
        self.clock.is_running()
    }

    /// Moves on by `seconds`, and turns the current motion's `values` into those to show. Call it
    /// on every frame, as with [`Transition::apply`](super::Transition::apply).
    pub fn apply(&mut self, seconds: f64, values: &mut [f32]) -> Result<(), Error> {
        check_length("values", self.curve_count(), values.len())?;
        if let Some((rate, shares)) = self.clock.unmeasured(seconds) {
            let ([offsets, velocities], fade) = (&mut self.offset, self.clock.fade());
            for (curve, &share) in shares.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                let (new, duration) = (self.latest[curve], fade.durations[curve]);
                let kept = velocities[curve] - share * (rate * (values[curve] - new));
                let gap = share * (self.nearby[curve] - new);
                velocities[curve] = finite_or_zero(limited(kept, offsets[curve], gap, duration));
            }
        }
        if self.clock.advance(seconds)? {
            mem::swap(&mut self.latest, &mut self.nearby);
        }
        self.latest.copy_from_slice(values);
        self.add_offsets(0, values);
        Ok(())
    }

    /// Switches to a new motion, as [`Transition::start`](super::Transition::start) does.
    pub fn start(
        &mut self,
        at_switch: &[f32],
        nearby: &[f32],
        nearby_seconds: f64,
        duration: f64,
    ) -> Result<(), Error> {
        self.switch(at_switch, nearby, nearby_seconds, duration, None)
    }

    /// [`start`](Self::start) with a share for each curve, as in
    /// [`Transition::start_masked`](super::Transition::start_masked).
    pub fn start_masked(
        &mut self,
        at_switch: &[f32],
        nearby: &[f32],
        nearby_seconds: f64,
        duration: f64,
        mask: &[f32],
    ) -> Result<(), Error> {
        self.switch(at_switch, nearby, nearby_seconds, duration, Some(mask))
    }

    fn switch(
        &mut self,
        at_switch: &[f32],
        nearby: &[f32],
        nearby_seconds: f64,
        duration: f64,
        mask: Option<&[f32]>,
    ) -> Result<(), Error> {
        let timing = Timing::new(nearby_seconds, duration)?;
        let count = self.curve_count();
        check_length("at_switch", count, at_switch.len())?;
        check_length("nearby", count, nearby.len())?;
        check_length("mask", count, mask.map_or(count, <[f32]>::len))?;

        let (old_rate, new_rate) = (self.clock.rate(), timing.rate());
        let (Fade { elapsed, durations }, planned) = self.clock.plan(timing, count, mask);
        let [offsets, velocities] = &mut self.offset;
        for (curve, (offset, velocity)) in offsets.iter_mut().zip(velocities).enumerate() {
            [*offset, *velocity] = shares_and_slopes(elapsed, durations[curve])
                .map(|[a, b]| finite_or_zero(a * *offset + b * *velocity));
            let share = mask.map_or(1.0, |mask| as_share(mask[curve]));
            if share == 0.0 {
                continue;
            }
            let (old, new) = (self.latest[curve], at_switch[curve]);
            let old_velocity = old_rate * (self.nearby[curve] - old);
            let new_velocity = new_rate * (nearby[curve] - new);
            let gap = share * (old - new);
            let value = *offset + gap;
            *offset = finite_or_zero(value);
            let kept = *velocity + share * (old_velocity - new_velocity);
            *velocity =
                finite_or_zero(planned.map_or(kept, |all| limited(kept, value, gap, all[curve])));
        }
        self.clock.switch(timing, count, mask);
        mem::swap(&mut self.latest, &mut self.nearby);
        self.latest.copy_from_slice(at_switch);
        if timing.has_velocity() {
            self.nearby.copy_from_slice(nearby);
        }
        Ok(())
    }

    /// Drops the offset and forgets what was shown.
    pub fn reset(&mut self) {
        self.clock.reset();
    }
}

/// For a player, as with [`Transition`](super::Transition).
impl CurveTransition {
    pub(crate) fn set_old_motion(&mut self, latest: &[f32], nearby: &[f32], nearby_seconds: f64) {
        if !self.is_running() {
            self.offset.iter_mut().for_each(|part| part.fill(0.0));
        }
        self.clock.has_motion(nearby_seconds);
        self.latest.copy_from_slice(latest);
        self.nearby.copy_from_slice(nearby);
    }

    pub(crate) fn pass(&mut self, seconds: f64) {
        self.clock.pass(seconds);
    }

    /// Adds what is left of the offsets from number `first` on.
    pub(crate) fn add_offsets(&self, first: usize, values: &mut [f32]) {
        if self.clock.is_running() {
            let Fade { elapsed, durations } = self.clock.fade();
            let offsets = self.offset[0].iter().zip(&self.offset[1]).zip(durations).skip(first);
            for (value, ((offset, velocity), &duration)) in values.iter_mut().zip(offsets) {
                let [[a, b], _] = shares_and_slopes(elapsed, duration);
                *value += a * offset + b * velocity;
            }
        }
    }

    /// The integral of one offset over the next `seconds`, so that a faded speed covers the same
    /// distance at any frame rate.
    pub(crate) fn offset_over(&self, curve: usize, seconds: f64) -> f64 {
        let Fade { elapsed, durations } = self.clock.fade();
        let [elapsed, duration, offset, velocity] =
            [elapsed, durations[curve], self.offset[0][curve], self.offset[1][curve]]
                .map(f64::from);
        let still_to_come = |elapsed: f64| {
            let left = (1.0 - elapsed / duration.max(Fade::LEAST_DIVISOR.into())).max(0.0);
            let rates =
                offset * (1.0 - left / 2.0) + velocity * duration * (1.0 / 3.0 - left / 4.0);
            duration * left * left * left * rates
        };
        still_to_come(elapsed) - still_to_come(elapsed + seconds)
    }

    pub(crate) fn offsets(&self) -> Option<Offsets<'_, &Vec<f32>>> {
        self.clock.offsets(self.curve_count(), self.offset.each_ref())
    }

    pub(crate) fn restore(&mut self, offsets: Offsets<&[f32]>) {
        self.clock.restore(&offsets);
        self.offset = offsets.offset.map(Vec::from);
    }
}

/// The cubic's `[a, b]` and how fast they change, with the bits that a joint gets.
#[inline]
fn shares_and_slopes(elapsed: f32, duration: f32) -> [[f32; 2]; 2] {
    let divisor = larger(Fade::LEAST_DIVISOR, duration);
    let left = larger(0.0, duration - elapsed) / divisor;
    let square = left * left;
    let slope = 6.0 * (square - left) / divisor;
    [[square * (3.0 - 2.0 * left), square * elapsed], [slope, 3.0 * square - 2.0 * left]]
}

/// The nearest velocity with which `offset` does not overshoot in `duration`. It may go on towards
/// the old motion, `gap` away, which an interrupted fade has not reached.
fn limited(velocity: f32, offset: f32, gap: f32, duration: f32) -> f32 {
    let reach = 3.0 / larger(Fade::LEAST_DIVISOR, duration);
    let [down, up] = [(offset, offset - gap), (-offset, gap - offset)]
        .map(|(to_new, to_old)| larger(larger(to_new, to_old), 0.0) * reach);
    -larger(-larger(velocity, -down), -up)
}

fn larger(value: f32, floor: f32) -> f32 {
    if value < floor { floor } else { value }
}

/// A NaN in an offset would pass into every later one, long after the value that caused it.
fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

impl Clone for CurveTransition {
    fn clone(&self) -> Self {
        let (latest, nearby) = (self.latest.clone(), self.nearby.clone());
        Self { clock: self.clock.clone(), latest, nearby, offset: self.offset.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { clock, latest, nearby, offset } = source;
        self.clock.clone_from(clock);
        self.latest.clone_from(latest);
        self.nearby.clone_from(nearby);
        self.offset.clone_from(offset);
    }
}
