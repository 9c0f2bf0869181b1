//! The forms that a plan can take, and the choice between them.

use alloc::vec::Vec;

use super::cutting;
use super::one_shot::OneShot;
use super::scratch::Needs;
use super::segments::Segments;
use super::sorting::Sorted;
use super::wiring::{BatchRange, Counts, Input, Wiring};
use crate::rule::Mode;

/// From this mean length of rows, segments beat the one-shot drivers.
const SHORTEST_ROW: usize = 4;
/// The one-shot drivers' set-up costs about as much as this many rows.
const SET_UP_ROWS: usize = 32;

/// Which driver runs a plan that keeps the caller's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The one that should be faster.
    Faster,
    /// The fused driver, on segments.
    Segments,
    /// The accumulator's driver.
    OneShot,
}

#[derive(Clone, Debug)]
pub(super) enum Layout {
    /// The caller's order, where it is scattered.
    OneShot(OneShot),
    /// The caller's order, where it has runs. Each row lies within one of the batches.
    Cut { segments: Segments, batches: Vec<BatchRange> },
    /// The fastest order.
    Sorted(Sorted),
}

impl Layout {
    pub fn in_callers_order(wiring: Wiring, strategy: Strategy) -> Self {
        let segments = match strategy {
            Strategy::Faster => {
                cutting::segments(&wiring, wiring.counts.inputs / SHORTEST_ROW + SET_UP_ROWS)
            }
            Strategy::Segments => cutting::segments(&wiring, usize::MAX),
            Strategy::OneShot => None,
        };
        match segments {
            Some(segments) => Self::Cut { segments, batches: wiring.batches },
            None => Self::OneShot(OneShot::new(wiring)),
        }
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
        Needs {
            channels: if matches!(self, Self::OneShot(_)) { counts.channels } else { 0 },
            batches: self.batches().map_or(0, <[_]>::len),
            spread_inputs: self.batches_to_spread().map_or(0, |_| counts.inputs),
        }
    }

    /// Every input, in this layout's order.
    pub fn inputs(&self, counts: Counts) -> Vec<Input> {
        let described = |describe: &dyn Fn(&mut [Input])| {
            let blank = Input { channel: u16::MAX, mode: Mode::Absolute, batch: 0 };
            let mut inputs = alloc::vec![blank; counts.inputs];
            describe(&mut inputs);
            inputs
        };
        match self {
            Self::OneShot(one_shot) => one_shot.wiring.inputs(),
            Self::Cut { segments, .. } => described(&|inputs| segments.describe(inputs)),
            Self::Sorted(sorted) => described(&|inputs| sorted.describe(inputs)),
        }
    }
}
