//! The planned tier, for fixed wiring.
//!
//! `wiring` checks the batches. `strategy` and `cutting` lay them out in the caller's order, or
//! `sorting` in the fastest one. On each frame `columns` checks the slices, and then either
//! `one_shot` runs, or `fused` does on the tables of `blocks`.

mod blocks;
mod columns;
mod cutting;
mod fused;
mod layout;
mod one_shot;
mod scratch;
mod sorting;
mod strategy;
mod wiring;

use core::marker::PhantomData;

use self::columns::Columns;
pub use self::columns::Values;
use self::layout::Layout;
pub use self::scratch::Scratch;
use self::scratch::{Needs, spread_weights};
pub use self::sorting::Order;
use self::sorting::Sorted;
pub use self::strategy::Strategy;
use self::wiring::{Counts, Wiring};
use super::batch::Weights;
use super::output::Output;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::Error;
use crate::rule::{Mode, Rule};

/// Blends inputs whose wiring is fixed.
#[derive(Clone, Debug)]
pub struct Plan<R> {
    /// The threshold.
    pub threshold: Threshold,
    cpu: Cpu,
    counts: Counts,
    layout: Layout,
    needs: Needs,
    rule: PhantomData<R>,
}

impl<R: Rule> Plan<R> {
    /// A plan for these batches, on the best back end.
    pub fn new(channel_count: usize, batches: &[(Mode, &[u16])]) -> Result<Self, Error> {
        let (wiring, cpu) = (Wiring::new(channel_count, batches, R::allows)?, Cpu::best());
        let (counts, threshold) = (wiring.counts, Threshold::ONE);
        let layout = Layout::in_callers_order(wiring, cpu, Strategy::Fastest);
        Ok(Self { cpu, threshold, counts, needs: layout.needs(counts), layout, rule: PhantomData })
    }

    /// The back end.
    #[inline]
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// Changes the back end. A plan in the caller's order is laid out again, by `strategy`.
    pub fn set_cpu(&mut self, cpu: Cpu, strategy: Strategy) {
        self.cpu = cpu;
        if let Some(wiring) = self.layout.wiring(self.counts) {
            self.layout = Layout::in_callers_order(wiring, cpu, strategy);
            self.needs = self.layout.needs(self.counts);
        }
    }

    /// The numbers of channels, inputs and batches.
    #[inline]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The same wiring in its fastest order. With `renumber`, the channels are reordered too.
    pub fn sorted(&self, renumber: bool) -> (Self, Order) {
        let (sorted, order) = Sorted::new(self.counts, &self.layout.inputs(), renumber);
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
    ) -> Result<(), Error> {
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
                one_shot.run(cpu, threshold, &mut scratch.sums, &columns, output);
            },
            // SAFETY: `cutting` keeps each row within its batch. For a sorted plan, `Columns::new` was
            // given no batches, and so accepted only flat values.
            Layout::Cut { blocks, .. } | Layout::Sorted(Sorted { blocks, .. }) => unsafe {
                fused::run::<R>(blocks, cpu, threshold, &columns, output);
            },
        }
        Ok(())
    }
}
