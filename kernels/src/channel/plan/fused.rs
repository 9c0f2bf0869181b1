//! What the two fused drivers share. They fold all of a channel's inputs in registers and finish
//! at once, so they need no accumulation buffer.

use crate::checked::Threshold;
use crate::rule::{AnyMode, Known, Mode, Planes, Rule, Vector, for_each_mode};
use crate::simd::{Isa, Lanes};

/// The most vectors of channels that share one pass over their rows.
pub(super) const MOST_TOGETHER: usize = 2;

/// How many vectors share a pass. Only numbers leave enough registers for more than one.
pub(super) const fn together<R: Rule, I: Isa>() -> usize {
    if R::IS_NUMBER && Vector::<R, I>::WIDTH > 1 { MOST_TOGETHER } else { 1 }
}

/// The values and weights of a vector of inputs.
pub(super) type Inputs<R, I> = (Planes<R, I>, Vector<R, I>);

/// Reads the rows of some channels, one after another.
pub(super) trait RowReader<R: Rule, I: Isa> {
    /// Moves to the next row, and gives its values and weights for each vector of channels. Lanes
    /// without an input have weight zero.
    ///
    /// # Safety
    /// There is a next row.
    unsafe fn next(&mut self, row: &mut [Inputs<R, I>]);
}

/// The results of `count` vectors of channels that have `depths` rows of each mode.
///
/// # Safety
/// `reader` has that many rows left.
#[inline(always)]
pub(super) unsafe fn blend<R: Rule, I: Isa>(
    reader: &mut impl RowReader<R, I>,
    count: usize,
    depths: &[u32; 4],
    initial: [Planes<R, I>; MOST_TOGETHER],
    threshold: Threshold,
) -> [Planes<R, I>; MOST_TOGETHER] {
    let known = Known {
        no_relative_inputs: depths[Mode::Relative as usize] == 0,
        threshold_is_one: threshold.is_one(),
    };
    let threshold = Lanes::splat(threshold.get().into());
    let mut states = [R::start::<I>(); MOST_TOGETHER];
    macro_rules! fold_rows {
        ($mode:expr) => {{
            let overrides = matches!($mode.get(), Mode::Override);
            if overrides {
                for part in 0..count {
                    states[part] =
                        R::settle_knowing::<I>(known, states[part], initial[part], threshold);
                }
            }
            let mut left = depths[$mode.get() as usize];
            if left > 0 {
                while left > 0 {
                    let mut row = [(initial[0], threshold); MOST_TOGETHER];
                    // SAFETY: `depths` counts the rows that are left.
                    unsafe { reader.next(&mut row[..count]) };
                    for part in 0..count {
                        let (value, weight) = row[part];
                        states[part] =
                            R::fold::<I>($mode, states[part], value, weight, initial[part]);
                    }
                    left -= 1;
                }
                if overrides {
                    for part in 0..count {
                        states[part] = R::apply_overrides::<I>(states[part]);
                    }
                }
            }
        }};
    }
    if R::IS_NUMBER {
        for_each_mode!(mode => { fold_rows!(mode) });
    } else {
        // These folds are long enough to hide a branch on the mode, and the reader is compiled once.
        for mode in 0..Mode::EACH.len() {
            fold_rows!(Mode::EACH[mode]);
        }
    }
    let mut results = initial;
    for part in 0..count {
        results[part] = R::finish::<I>(states[part]);
    }
    results
}
