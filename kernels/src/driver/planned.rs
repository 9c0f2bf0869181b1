//! The planned driver: each block of channels folds its rows in registers and finishes at once,
//! so no accumulation buffer is touched.

use super::for_modes;
use crate::BLOCK;
use crate::checked::{Ends, Threshold};
use crate::lanes::{Isa, Lanes, prefetch};
use crate::rows::Block;
use crate::rule::{Rule, Vector};
use crate::value::{LanesOf, Value};

// Blocks run in the order of their row counts, not of their addresses, so no hardware prefetcher
// can follow.
const BLOCKS_AHEAD: usize = 6;
pub(crate) const ROWS_AHEAD: usize = 48;

/// Where the values and weights of rows come from.
pub(crate) trait Feed<V: Value> {
    /// Asks for the inputs about `ROWS_AHEAD` rows after `row`.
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
    ends: &Ends<R::Value>,
    threshold: Threshold,
) {
    let width = Vector::<R, I>::WIDTH;
    let (initial, out) = ends.pointers(channels);
    let threshold = Lanes::splat(threshold.get().into());
    for (place, block) in blocks.iter().enumerate() {
        if let Some(later) = blocks.get(place + BLOCKS_AHEAD) {
            prefetch(initial.wrapping_add(later.first_channel as usize + BLOCK - 1));
            prefetch(out.wrapping_add(later.first_channel as usize + BLOCK - 1));
        }
        for part in 0..BLOCK / width {
            let lane = part * width;
            let first = block.first_channel as usize + lane;
            if first >= channels {
                break;
            }
            let count = width.min(channels - first);
            // SAFETY: `ends` holds these `count` channels, and the caller vouches for the rows.
            unsafe {
                let initial = R::Value::read::<I>(initial.add(first), count);
                let mut state = R::start::<I>();
                for_modes!(MODE in [Absolute, Relative, Override, Additive] {
                    if matches!(MODE, crate::Mode::Override) {
                        state = R::settle::<I>(state, initial, threshold);
                    }
                    for row in block.rows[MODE as usize].range() {
                        if part == 0 {
                            feed.prefetch(row);
                        }
                        let (value, weight) = feed.read::<I>(row, lane);
                        state = R::fold::<I>(MODE, state, value, weight, initial);
                    }
                });
                R::Value::write::<I>(R::finish::<I>(state), out.add(first), count);
            }
        }
    }
}
