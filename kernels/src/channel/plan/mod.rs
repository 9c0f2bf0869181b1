//! The planned tier, for fixed wiring.
//!
//! `wiring` checks the batches, and `layout` chooses a form for them, which `cutting` or `sorting`
//! builds. On each frame `columns` checks the slices, and a driver runs: `segments` and `ragged`,
//! which share `fused`, or `one_shot`. A layout is the same on every back end.

mod columns;
mod cutting;
mod fused;
mod layout;
mod one_shot;
mod ragged;
mod scratch;
mod segments;
mod sorting;
mod wiring;

use core::marker::PhantomData;

use self::columns::Columns;
pub use self::columns::Values;
use self::layout::Layout;
pub use self::layout::Strategy;
pub use self::scratch::Scratch;
use self::scratch::{Needs, spread_weights};
pub use self::sorting::Order;
use self::sorting::Sorted;
use self::wiring::{Counts, Wiring};
use super::batch::Weights;
use super::output::Output;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::Fault;
use crate::rule::{Mode, Rule};

/// Blends inputs whose wiring is fixed.
#[derive(Clone, Debug)]
pub struct Plan<R> {
    /// The back end.
    pub cpu: Cpu,
    /// The threshold.
    pub threshold: Threshold,
    counts: Counts,
    layout: Layout,
    needs: Needs,
    rule: PhantomData<R>,
}

impl<R: Rule> Plan<R> {
    /// A plan for these batches, on the best back end.
    pub fn new(
        channel_count: usize,
        batches: &[(Mode, &[u16])],
        strategy: Strategy,
    ) -> Result<Self, Fault> {
        let wiring = Wiring::new(channel_count, batches, R::allows)?;
        let (counts, layout) = (wiring.counts, Layout::in_callers_order(wiring, strategy));
        let (cpu, threshold, needs) = (Cpu::best(), Threshold::ONE, layout.needs(counts));
        Ok(Self { cpu, threshold, counts, layout, needs, rule: PhantomData })
    }

    /// The numbers of channels, inputs and batches.
    #[inline]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The same wiring in its fastest order. With `renumber`, the channels are reordered too.
    pub fn sorted(&self, renumber: bool) -> (Self, Order) {
        let (sorted, order) = Sorted::new(self.counts, &self.layout.inputs(self.counts), renumber);
        let layout = Layout::Sorted(sorted);
        (Self { needs: layout.needs(self.counts), layout, ..*self }, order)
    }

    /// Working memory that already fits this plan.
    pub fn scratch(&self) -> Scratch<R> {
        let mut scratch = Scratch::default();
        scratch.fit(self.needs);
        scratch
    }

    #[inline(always)]
    pub(super) fn run(
        &self,
        scratch: &mut Scratch<R>,
        values: Values<R::Value>,
        weights: &Weights,
        output: Output<R::Value>,
    ) -> Result<(), Fault> {
        let Self { cpu, threshold, counts, ref layout, .. } = *self;
        scratch.fit(self.needs);
        weights.check(counts.batches, counts.inputs)?;
        let output = &output.check(counts.channels)?;
        let mut columns =
            Columns::new(counts, layout.batches(), values, weights, &mut scratch.origins)?;
        if let Weights::PerBatch(weights) = *weights
            && let Some(batches) = layout.batches_to_spread()
            && counts.inputs > 0
        {
            spread_weights(cpu, batches, weights, &mut scratch.weights);
            columns = columns.with_weights(&scratch.weights[..counts.inputs]);
        }
        match layout {
            // SAFETY: `Columns::new` was given this layout's batches.
            Layout::OneShot(one_shot) => unsafe {
                let memory = (&mut scratch.buffers, &mut scratch.states);
                one_shot.run(cpu, threshold, memory, &columns, output);
            },
            // SAFETY: `cutting` keeps each row within its batch.
            Layout::Cut { segments, .. } => unsafe {
                segments.run::<R>(cpu, threshold, &columns, output);
            },
            Layout::Sorted(Sorted { segments, ragged, .. }) => {
                // SAFETY: with no batches to check against, `Columns::new` takes only flat values.
                unsafe { segments.run::<R>(cpu, threshold, &columns, output) };
                ragged.run::<R>(cpu, threshold, &columns, output);
            }
        }
        Ok(())
    }
}
