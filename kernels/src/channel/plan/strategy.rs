//! Choosing the driver of a plan that keeps the caller's order.

use super::blocks::Blocks;
use super::cutting::Cut;
use super::one_shot::has_short_batches;
use super::wiring::Wiring;
use crate::dispatch::{Backend, Cpu};
use crate::rule::Mode;
use crate::simd::BLOCK;

/// Which driver runs a plan that keeps the caller's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The one that should be fastest on the plan's back end.
    Fastest,
    /// The fused driver, on full blocks.
    Full,
    /// The fused driver, on blocks of 16 that may be ragged.
    Ragged,
    /// The accumulator's driver.
    OneShot,
}

// Costs are in rough CPU cycles for `f32`. Other kinds cost more in about the same proportions.

/// Starting and finishing a block costs as much as this many of its rows.
const BLOCK_IN_ROWS: u64 = 2;
/// An input in the one-shot drivers.
const ONE_SHOT_INPUT: u64 = 2;
/// Copying a batch's weight to one input. They do that so that short batches can run as one.
const SPREAD_INPUT: u64 = 1;
/// A channel in the one-shot drivers.
const ONE_SHOT_CHANNEL: u64 = 2;
/// Their set-up.
const ONE_SHOT_CALL: u64 = 150;

/// From this many inputs the columns outgrow a core's own caches.
const MANY_INPUTS: usize = 1 << 17;
/// A jump in such columns. The fused driver reads them by channel, and one-shot ones in order.
const JUMP: u64 = 15;

/// A row of a full block of `length` channels.
fn full_row(cpu: Cpu, length: usize) -> u64 {
    let width = cpu.narrowed_to::<f32>(length).width::<f32>();
    // Vectors share one pass over the rows, but scalars take a pass each.
    (if width == 1 { 6 * length } else { 4 + 2 * length.div_ceil(width) }) as u64
}

/// A row of a ragged block. Narrow back ends have no expanding load, and move each lane alone.
const fn ragged_row(backend: Backend) -> u64 {
    match backend {
        Backend::Avx512 => 8,
        Backend::Avx2 => 15,
        Backend::Portable | Backend::Scalar => 50,
    }
}

impl Strategy {
    /// The tables of the fused driver, or `None` for the one-shot driver. Rows lie within batches.
    pub(super) fn blocks(self, wiring: &Wiring, cpu: Cpu) -> Option<Blocks> {
        let (full, ragged) = (Cut::at_runs(wiring), Cut::evenly(wiring));
        let jumps = if wiring.counts.inputs < MANY_INPUTS { 0 } else { JUMP * jumps(wiring) };
        let cost = |cut: &Cut, row: &dyn Fn(usize) -> u64| {
            let blocks = cut
                .shapes()
                .map(|(length, depth)| row(length) * (u64::from(depth) + BLOCK_IN_ROWS));
            jumps + blocks.sum::<u64>()
        };
        let by_full = cost(&full, &|length| full_row(cpu, length));
        let by_ragged = cost(&ragged, &|_| ragged_row(cpu.backend()));
        // The form of the weights is not known yet, so guess: a caller with many short batches most
        // likely gives one weight for each batch.
        let spreads = wiring.counts.batches > Mode::EACH.len() && has_short_batches(wiring.counts);
        let spread = if spreads { SPREAD_INPUT } else { 0 };
        let one_shot = (ONE_SHOT_INPUT + spread) * wiring.counts.inputs as u64
            + ONE_SHOT_CHANNEL * wiring.counts.channels as u64
            + ONE_SHOT_CALL;
        match self {
            Self::Full => Some(full.blocks()),
            Self::Ragged => Some(ragged.blocks()),
            Self::Fastest if by_full <= by_ragged.min(one_shot) => Some(full.blocks()),
            Self::Fastest if by_ragged <= one_shot => Some(ragged.blocks()),
            Self::Fastest | Self::OneShot => None,
        }
    }
}

/// How often an input's channel is not a little above the one before.
fn jumps(wiring: &Wiring) -> u64 {
    let is_jump = |pair: &&[u16]| usize::from(pair[1].wrapping_sub(pair[0])) > BLOCK;
    wiring.channels.as_slice().windows(2).filter(is_jump).count() as u64
}
