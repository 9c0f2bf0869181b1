//! The forms that a plan can take.

use alloc::vec::Vec;

use super::blocks::Blocks;
use super::one_shot::{OneShot, has_short_batches};
use super::scratch::Needs;
use super::strategy::Strategy;
use super::wiring::{BatchRange, Input, Wiring, joined};
use crate::dispatch::Cpu;
use crate::rule::Mode;

#[derive(Clone, Debug)]
pub(super) enum Driver {
    OneShot(OneShot),
    /// In the caller's order, each row lies within one of the batches.
    Fused(Blocks),
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub driver: Driver,
    /// Whether the inputs are in the fastest order, and not in the caller's.
    pub is_sorted: bool,
    /// Where each batch's inputs lie. A sorted plan has them only if some row mixes batches.
    pub batches: Vec<BatchRange>,
    pub needs: Needs,
}

impl Layout {
    pub fn in_callers_order(wiring: Wiring, cpu: Cpu, strategy: Strategy) -> Self {
        let (blocks, Wiring { counts, channels, batches }) =
            (strategy.blocks(&wiring, cpu), wiring);
        let mut needs = Needs { batches: counts.batches, ..Needs::default() };
        let driver = blocks.map(Driver::Fused).unwrap_or_else(|| {
            let by_mode = joined(batches.iter().copied(), |a, b| a.mode == b.mode);
            needs.channels = counts.channels;
            needs.modes = Mode::EACH.map(|mode| by_mode.iter().any(|range| range.mode == mode));
            if by_mode.len() < counts.batches && has_short_batches(counts) {
                // With a weight for each input, short batches can be joined.
                needs.spread_inputs = counts.inputs;
            }
            Driver::OneShot(OneShot { channels, by_mode })
        });
        Self { driver, is_sorted: false, batches, needs }
    }

    /// Every input, in this layout's order.
    pub fn inputs(&self) -> Vec<Input> {
        let input = |&channel| Input { channel, mode: Mode::Absolute, batch: 0 };
        let mut inputs = match &self.driver {
            Driver::OneShot(one_shot) => one_shot.channels.as_slice().iter().map(input).collect(),
            Driver::Fused(blocks) => blocks.inputs(),
        };
        for range in &self.batches {
            for input in &mut inputs[range.inputs()] {
                (input.mode, input.batch) = (range.mode, range.batch);
            }
        }
        inputs
    }
}
