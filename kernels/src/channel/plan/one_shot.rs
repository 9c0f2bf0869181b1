//! Running a plan whose wiring is too scattered for rows, through the accumulator's drivers.

use alloc::vec::Vec;

use super::columns::Columns;
use super::wiring::{BatchRange, Counts};
use crate::channel::accumulator::{Frame, Sums};
use crate::channel::batch::ChannelColumn;
use crate::channel::output::CheckedOutput;
use crate::rule::Rule;
use crate::{Cpu, Threshold};

/// From this mean length, a call for each batch is quicker than spreading their weights.
const LONG_BATCH: usize = 256;

pub(super) fn has_short_batches(counts: Counts) -> bool {
    counts.inputs / LONG_BATCH < counts.batches
}

#[derive(Clone, Debug)]
pub(super) struct OneShot {
    pub channels: ChannelColumn,
    /// Neighbouring batches of one mode, joined.
    pub by_mode: Vec<BatchRange>,
}

impl OneShot {
    /// # Safety
    /// `columns` were checked against this plan's `batches`.
    #[inline(never)]
    pub unsafe fn run<R: Rule>(
        &self,
        batches: &[BatchRange],
        cpu: Cpu,
        threshold: Threshold,
        sums: &mut Sums<R>,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        let ranges = if columns.can_join_batches() { &self.by_mode } else { batches };
        let batch_of = |range: &BatchRange| {
            let (inputs, weights) = (range.inputs(), columns.weights_of(*range));
            // SAFETY: `Columns::new` found a value for each input of each batch, and a range joins
            // batches only if the values are flat.
            unsafe {
                let first = columns.origin(range.batch).wrapping_add(inputs.start);
                let values = core::slice::from_raw_parts(first, inputs.len());
                self.channels.batch(inputs, values, &weights)
            }
        };
        let frame = Frame {
            batches: &|mode, add| {
                let of_mode = ranges.iter().filter(|range| range.mode == mode);
                of_mode.for_each(|range| add(&batch_of(range)));
            },
            fed: &|take| take(0..output.channel_count()),
        };
        sums.blend(cpu, threshold, &frame, output);
    }
}
