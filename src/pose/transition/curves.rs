//! A transition of plain curves. The loops are simple enough for the compiler to vectorise.

use alloc::vec::Vec;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::Fade;

use super::history::History;
use super::offsets::{Motion, Offsets, Switch, Values, as_share};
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
    history: History<Vec<f32>>,
}

clone_in_place!(CurveTransition { history });

impl CurveTransition {
    /// A transition that has shown nothing yet.
    pub fn new(curve_count: usize) -> Self {
        Self { history: History::new(curve_count) }
    }

    /// The number of curves.
    pub fn curve_count(&self) -> usize {
        self.history.offsets.count
    }

    /// Whether an offset is still fading out.
    pub fn is_running(&self) -> bool {
        self.history.offsets.is_running()
    }

    /// Moves on by `seconds`, and turns the current motion's `values` into those to show. Call it
    /// on every frame, as with [`Transition::apply`](super::Transition::apply).
    pub fn apply(&mut self, seconds: f64, values: &mut [f32]) -> Result<(), Error> {
        check_length("values", self.curve_count(), values.len())?;
        self.history.advance(seconds, values)?;
        self.history.latest.copy_from_slice(values);
        self.history.offsets.add_to(0, values);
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
        self.switch(Motion { now: at_switch, nearby, seconds: nearby_seconds }, duration, None)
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
        self.switch(
            Motion { now: at_switch, nearby, seconds: nearby_seconds },
            duration,
            Some(mask),
        )
    }

    fn switch(&mut self, new: Motion, duration: f64, mask: Option<&[f32]>) -> Result<(), Error> {
        check_length("at_switch", self.curve_count(), new.now.len())?;
        check_length("nearby", self.curve_count(), new.nearby.len())?;
        self.history.switch(new, duration, mask)
    }

    /// Drops the offset and forgets what was shown.
    pub fn reset(&mut self) {
        self.history.reset();
    }
}

impl Values for Vec<f32> {
    fn new(count: usize) -> Self {
        alloc::vec![0.0; count]
    }

    fn floats_mut(&mut self) -> &mut [f32] {
        self
    }

    fn record([offsets, velocities]: &mut [Self; 2], _: Cpu, switch: Switch) -> Result<(), Error> {
        let Switch { motions: [old, new], mask, fade, limits } = switch;
        let (old_rate, new_rate) = (old.rate(), new.rate());
        for (at, (offset, velocity)) in offsets.iter_mut().zip(velocities).enumerate() {
            [*offset, *velocity] = shares_and_slopes(fade.elapsed, fade.durations[at])
                .map(|[a, b]| finite_or_zero(a * *offset + b * *velocity));
            let share = mask.map_or(1.0, |mask| as_share(mask[at]));
            if share == 0.0 {
                continue;
            }
            let (from, to) = (old.now[at], new.now[at]);
            let value = *offset + share * (from - to);
            let change = old_rate * (old.nearby[at] - from) - new_rate * (new.nearby[at] - to);
            let mut kept = *velocity + share * change;
            if let Some([old, durations]) = limits {
                kept = limited(kept, value, share * (old[at] - to), durations[at]);
            }
            (*offset, *velocity) = (finite_or_zero(value), finite_or_zero(kept));
        }
        Ok(())
    }
}

impl Offsets<Vec<f32>> {
    /// Adds what is left of the offsets from number `first` on.
    pub fn add_to(&self, first: usize, values: &mut [f32]) {
        if self.is_running() {
            let Fade { elapsed, durations } = self.fade();
            let offsets = self.offset[0].iter().zip(&self.offset[1]).zip(durations).skip(first);
            for (value, ((offset, velocity), &duration)) in values.iter_mut().zip(offsets) {
                let [[a, b], _] = shares_and_slopes(elapsed, duration);
                *value += a * offset + b * velocity;
            }
        }
    }

    /// The integral of one offset over the next `seconds`, so that a faded speed covers the same
    /// distance at any frame rate.
    pub fn integral(&self, curve: usize, seconds: f64) -> f64 {
        let Fade { elapsed, durations } = self.fade();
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
