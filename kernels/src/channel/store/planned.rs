//! The planned driver: each block of channels folds its rows in registers and finishes at once,
//! so no accumulation buffer is touched.

use super::rows::Block;
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::rule::{Mode, Rule, Vector, for_each_mode};
use crate::simd::{BLOCK, Isa, Lanes, prefetch};
use crate::simd::{LanesOf, Value};

// Blocks run in the order of their row counts, not of their addresses, so no hardware prefetcher
// can follow.
const BLOCKS_AHEAD: usize = 6;
pub(crate) const ROWS_AHEAD: usize = 48;

const MOST_TOGETHER: usize = 4;

/// Where the values and weights of rows come from.
pub(crate) trait Feed<V: Value> {
    /// Asks for the inputs up to about `ROWS_AHEAD` rows after `row`.
    /// # Safety
    /// `row` exists.
    unsafe fn prefetch(&self, row: usize);

    /// The inputs of `row` for a vector of its lanes from `lane`; a lane without one has weight 0.
    /// # Safety
    /// The row exists, and `lane` is a multiple of the width below `BLOCK`.
    unsafe fn read<I: Isa>(&self, row: usize, lane: usize) -> (V::Planes<I>, LanesOf<V, I>);
}

/// # Safety
/// Every row that `blocks` name exists in `feed`.
#[inline(always)]
pub(crate) unsafe fn run<R: Rule, I: Isa>(
    blocks: &[Block],
    channels: usize,
    feed: &impl Feed<R::Value>,
    ends: &CheckedOutput<R::Value>,
    threshold: Threshold,
) {
    let width = Vector::<R, I>::WIDTH;
    // Numbers leave registers to spare, so several vectors share each turn of a loop over rows.
    let together = if R::IS_NUMBER { MOST_TOGETHER.min(BLOCK / width) } else { 1 };
    let (initial, out) = ends.pointers(channels);
    let threshold = Lanes::splat(threshold.get().into());
    for (place, block) in blocks.iter().enumerate() {
        if let Some(later) = blocks.get(place + BLOCKS_AHEAD) {
            prefetch(initial.wrapping_add(later.first_channel as usize + BLOCK - 1));
            prefetch(out.wrapping_add(later.first_channel as usize + BLOCK - 1));
        }
        for lane in (0..BLOCK).step_by(together * width) {
            let first = block.first_channel as usize + lane;
            if first >= channels {
                break;
            }
            // SAFETY: `ends` holds the channels that `part_of` gives, and the caller vouches for
            // the rows.
            unsafe {
                let mut initials = [R::Value::splat::<I>(Lanes::zero()); MOST_TOGETHER];
                let mut states = [R::start::<I>(); MOST_TOGETHER];
                for part in 0..together {
                    let (first, count) = part_of(first, part, width, channels);
                    initials[part] = R::Value::read::<I>(initial.add(first), count);
                }
                for_each_mode!(MODE => {
                    if matches!(MODE, Mode::Override) {
                        for part in 0..together {
                            states[part] = R::settle::<I>(states[part], initials[part], threshold);
                        }
                    }
                    for row in block.rows[MODE as usize].range() {
                        if lane == 0 {
                            feed.prefetch(row);
                        }
                        for part in 0..together {
                            let (value, weight) = feed.read::<I>(row, lane + part * width);
                            states[part] = R::fold::<I>(MODE, states[part], value, weight, initials[part]);
                        }
                    }
                });
                for part in 0..together {
                    let (first, count) = part_of(first, part, width, channels);
                    R::Value::write::<I>(
                        R::finish::<I>(R::apply_overrides::<I>(states[part])),
                        out.add(first),
                        count,
                    );
                }
            }
        }
    }
}

/// The first channel of vector `part` from `first`, and how many it has, which may be none.
#[inline(always)]
fn part_of(first: usize, part: usize, width: usize, channels: usize) -> (usize, usize) {
    let first = channels.min(first + part * width);
    (first, width.min(channels - first))
}
