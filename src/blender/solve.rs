//! Finding the value that an input needs for its channel to give a target.

use super::{Blender, Input};
use crate::error::check_finite;
use crate::{Accumulator, Error, Mode, Number, Weights};

impl<K: Number> Blender<K> {
    /// The value that `input` must hold for its channel to give `target`, with all else as it is.
    /// This is how a tool sets a key on a layer so that the result lands where the user dragged it.
    /// Nothing is changed. For `i32` it is the nearest whole value.
    ///
    /// ```
    /// use blendlane::{Blender, Mode};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let channel = blender.allocate(0.0)?;
    /// blender.add(Mode::Additive, channel, 1.0, 1.0)?;
    /// let second = blender.add(Mode::Additive, channel, 2.0, 1.0)?;
    /// blender.add(Mode::Additive, channel, 3.0, 1.0)?;
    /// assert_eq!(blender.solve(second, 10.0)?, 6.0);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    /// An input with no share in the result, a target that is not finite, or an answer that the
    /// type cannot hold.
    pub fn solve(&self, input: Input, target: K::Value) -> Result<K::Value, Error> {
        let unknown = self.cell(input)?;
        let target = K::widen(target);
        check_finite("target", target)?;
        let channel = self.store.channel_of(unknown);
        let values: &[K::Value] = bytemuck::cast_slice(self.store.tiles.values());

        // The result is `others + share · value`, and the blend itself gives both terms: channel 0
        // has every value but this one, and channel 1 has only this one, at 1.
        let mut terms = Accumulator::<f64>::new(2)?;
        terms.set_threshold(self.threshold())?;
        for &mode in Mode::ALL {
            for cell in self.store.cells(channel, mode.kernel()) {
                let parts =
                    if cell == unknown { [0.0, 1.0] } else { [K::widen(values[cell.index]), 0.0] };
                terms.add(
                    mode,
                    &[0, 1],
                    &parts,
                    Weights::Uniform(self.store.tiles.weights()[cell.index]),
                )?;
            }
        }
        let mut results = [K::widen(self.initial[channel]), 0.0];
        terms.combine_in_place(&mut results)?;
        let [others, share] = results;
        if share == 0.0 {
            return Err(Error::NoShare);
        }
        K::narrow((target - others) / share).ok_or(Error::Unreachable { target })
    }
}
