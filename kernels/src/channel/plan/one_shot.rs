//! Running a plan whose wiring is too scattered for segments, through the accumulator's drivers.

use alloc::vec::Vec;

use super::columns::Columns;
use super::wiring::{BatchRange, Counts, Wiring, joined};
use crate::channel::accumulator::{Frame, Sums};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Rule};

/// From this mean length, a call for each batch is quicker than spreading their weights.
const LONG_BATCH: usize = 256;

pub(super) fn has_short_batches(counts: Counts) -> bool {
    counts.inputs / LONG_BATCH < counts.batches
}

#[derive(Clone, Debug)]
pub(super) struct OneShot {
    pub wiring: Wiring,
    /// Neighbouring batches of one mode, joined.
    by_mode: Vec<BatchRange>,
}

impl OneShot {
    pub fn new(wiring: Wiring) -> Self {
        let by_mode = joined(wiring.batches.iter().copied(), |a, b| a.mode == b.mode);
        Self { wiring, by_mode }
    }

    /// Whether each mode has a batch.
    pub fn modes(&self) -> [bool; 4] {
        Mode::EACH.map(|mode| self.by_mode.iter().any(|range| range.mode == mode))
    }

    /// Whether the batches are so short that they should get a weight for each input, and be joined.
    pub fn wants_spread_weights(&self) -> bool {
        let counts = self.wiring.counts;
        self.by_mode.len() < counts.batches && has_short_batches(counts)
    }

    /// # Safety
    /// `columns` were checked against this wiring's batches.
    #[inline(never)]
    pub unsafe fn run<R: Rule>(
        &self,
        cpu: Cpu,
        threshold: Threshold,
        sums: &mut Sums<R>,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        let ranges = if columns.can_join_batches() { &self.by_mode } else { &self.wiring.batches };
        let batch_of = |range: &BatchRange| {
            let (inputs, weights) = (range.inputs(), columns.weights_of(*range));
            // SAFETY: `Columns::new` found a value for each input of each batch, and a range joins
            // batches only if the values are flat.
            let values = unsafe {
                core::slice::from_raw_parts(
                    columns.origin(range.batch).wrapping_add(inputs.start),
                    inputs.len(),
                )
            };
            self.wiring.channels.batch(inputs, values, &weights)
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
