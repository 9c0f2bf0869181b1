//! The planned tier, for fixed wiring.
//!
//! `wiring` checks the batches. `strategy` and `cutting` lay them out in the caller's order, or
//! `sorting` in the fastest one. On each frame `columns` checks the slices, and then either
//! `one_shot` runs, or `fused` does on the tables of `blocks`.
#![allow(missing_docs)]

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
use self::layout::{Driver, Layout};
pub use self::scratch::Scratch;
use self::scratch::spread_weights;
pub use self::sorting::Order;
pub use self::strategy::Strategy;
use self::wiring::{Counts, Wiring};
use super::batch::{ChannelColumn, Weights};
use super::output::Output;
use crate::error::Error;
use crate::rule::{Mode, Rule};
use crate::{Cpu, Threshold};

/// Blends inputs whose wiring is fixed.
#[derive(Clone, Debug)]
pub struct Plan<R> {
    pub threshold: Threshold,
    cpu: Cpu,
    counts: Counts,
    layout: Layout,
    rule: PhantomData<R>,
}

impl<R: Rule> Plan<R> {
    /// A plan for these batches, on the best back end.
    pub fn new(channel_count: usize, batches: &[(Mode, &[u16])]) -> Result<Self, Error> {
        let (wiring, cpu) = (Wiring::new(channel_count, batches, R::allows)?, Cpu::best());
        let (counts, threshold) = (wiring.counts, Threshold::ONE);
        let layout = Layout::in_callers_order(wiring, cpu, Strategy::Fastest);
        Ok(Self { cpu, threshold, counts, layout, rule: PhantomData })
    }

    #[inline]
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// Changes the back end. A plan in the caller's order is laid out again, by `strategy`.
    pub fn set_cpu(&mut self, cpu: Cpu, strategy: Strategy) {
        self.cpu = cpu;
        if !self.layout.is_sorted {
            let (counts, mut channels) = (self.counts, ChannelColumn::default());
            channels.reserve_exact(counts.inputs);
            self.layout.inputs().iter().for_each(|input| channels.push(input.channel));
            let wiring = Wiring { counts, channels, batches: self.layout.batches.clone() };
            self.layout = Layout::in_callers_order(wiring, cpu, strategy);
        }
    }

    #[inline]
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The same wiring in its fastest order. With `renumber`, the channels are reordered too.
    pub fn sorted(&self, renumber: bool) -> (Self, Order) {
        let (layout, order) = Layout::sorted(self.counts, &self.layout.inputs(), renumber);
        (Self { layout, ..*self }, order)
    }

    /// Working memory that already fits this plan.
    pub fn scratch(&self) -> Scratch<R> {
        let mut scratch = Scratch::default();
        scratch.fit(self.layout.needs);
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
        scratch.fit(self.layout.needs);
        weights.check(counts.batches, counts.inputs)?;
        let output = &output.check(counts.channels)?;
        let batches = (!layout.is_sorted).then_some(&*layout.batches);
        let mut columns = Columns::new(counts, batches, values, weights, &mut scratch.origins)?;
        if let Weights::PerBatch(weights) = *weights
            && layout.needs.spread_inputs > 0
        {
            spread_weights(cpu, &layout.batches, weights, &mut scratch.weights);
            columns = columns.with_weights(&scratch.weights[..counts.inputs]);
        }
        match &layout.driver {
            // SAFETY: this driver keeps the caller's order, so `Columns::new` was given the batches.
            Driver::OneShot(one_shot) => unsafe {
                one_shot.run(&layout.batches, cpu, threshold, &mut scratch.sums, &columns, output);
            },
            // SAFETY: `cutting` keeps each row within its batch. For a sorted plan, `Columns::new` was
            // given no batches, and so accepted only flat values.
            Driver::Fused(blocks) => unsafe {
                fused::run::<R>(blocks, cpu, threshold, &columns, output);
            },
        }
        Ok(())
    }
}
