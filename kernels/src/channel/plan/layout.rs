//! The forms that a plan can take.

use alloc::vec::Vec;

use super::blocks::Blocks;
use super::one_shot::OneShot;
use super::scratch::Needs;
use super::sorting::Sorted;
use super::strategy::Strategy;
use super::wiring::{BatchRange, Counts, Input, Wiring};
use crate::dispatch::Cpu;

#[derive(Clone, Debug)]
pub(super) enum Layout {
    /// The caller's order, where it is scattered.
    OneShot(OneShot),
    /// The caller's order, where it has runs. Each row lies within one of the batches.
    Cut { blocks: Blocks, batches: Vec<BatchRange> },
    /// The fastest order.
    Sorted(Sorted),
}

impl Layout {
    pub fn in_callers_order(wiring: Wiring, cpu: Cpu, strategy: Strategy) -> Self {
        match strategy.blocks(&wiring, cpu) {
            Some(blocks) => Self::Cut { blocks, batches: wiring.batches },
            None => Self::OneShot(OneShot::new(wiring)),
        }
    }

    /// The caller's wiring, unless the inputs have been reordered.
    pub fn wiring(&self, counts: Counts) -> Option<Wiring> {
        let batches = self.batches()?;
        let channels: Vec<u16> = self.inputs().iter().map(|input| input.channel).collect();
        let batches: Vec<_> =
            batches.iter().map(|batch| (batch.mode, &channels[batch.inputs()])).collect();
        Some(
            Wiring::new(counts.channels, &batches, |_| true)
                .expect("it passed when the plan was made"),
        )
    }

    /// Where each batch lies, if the inputs are in the caller's order.
    #[inline(always)]
    pub fn batches(&self) -> Option<&[BatchRange]> {
        match self {
            Self::OneShot(one_shot) => Some(&one_shot.wiring.batches),
            Self::Cut { batches, .. } => Some(batches),
            Self::Sorted(_) => None,
        }
    }

    /// Where the batches lie, if weights per batch must first be spread to their inputs.
    #[inline(always)]
    pub fn batches_to_spread(&self) -> Option<&[BatchRange]> {
        match self {
            Self::OneShot(one_shot) if one_shot.wants_spread_weights() => self.batches(),
            Self::Sorted(sorted) => sorted.mixed_batches.as_deref(),
            _ => None,
        }
    }

    pub fn needs(&self, counts: Counts) -> Needs {
        let (channels, modes) = match self {
            Self::OneShot(one_shot) => (counts.channels, one_shot.modes()),
            _ => (0, [false; 4]),
        };
        Needs {
            channels,
            modes,
            batches: self.batches().map_or(0, <[_]>::len),
            spread_inputs: self.batches_to_spread().map_or(0, |_| counts.inputs),
        }
    }

    /// Every input, in this layout's order.
    pub fn inputs(&self) -> Vec<Input> {
        match self {
            Self::OneShot(one_shot) => one_shot.wiring.inputs(),
            Self::Cut { blocks, .. } => blocks.inputs(),
            Self::Sorted(sorted) => sorted.inputs(),
        }
    }
}
