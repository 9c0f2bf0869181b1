//! A transition of plain curves. The loops are simple enough for the compiler to vectorise.

use alloc::vec::Vec;

use blendlane_kernels::pose::Fade;

use super::history::History;
use super::offsets::Offsets;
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
        Self { history: History::new(curve_count, alloc::vec![0.0; curve_count]) }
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
        self.history.switch([at_switch, nearby], nearby_seconds, duration, None)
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
        self.history.switch([at_switch, nearby], nearby_seconds, duration, Some(mask))
    }

    /// Drops the offset and forgets what was shown.
    pub fn reset(&mut self) {
        self.history.reset();
    }
}

impl Offsets<Vec<f32>> {
    /// Adds what is left of the offsets from number `first` on.
    pub fn add_to(&self, first: usize, values: &mut [f32]) {
        if self.is_running() {
            let (fade, [offsets, velocities]) = (self.fade(), &self.offset);
            let offsets = offsets.iter().zip(velocities).zip(fade.durations).skip(first);
            for (value, ((offset, velocity), &duration)) in values.iter_mut().zip(offsets) {
                let [[a, b], _] = fade.shares_and_slopes(duration);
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
