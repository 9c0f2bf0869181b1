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

/// Starting and finishing a group costs as much as this many of its rows.
const GROUP_IN_ROWS: u64 = 2;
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
/// A jump in such columns. The fused drivers read them by channel, and one-shot ones in order.
const JUMP: u64 = 15;

/// A row of two vectors of a segment. Narrow vectors cross fewer cache lines.
const fn segment_row(backend: Backend) -> u64 {
    match backend {
        Backend::Avx512 => 9,
        Backend::Avx2 | Backend::Scalar => 10,
        Backend::Portable => 7,
    }
}

/// A row of a ragged block. Narrow back ends have no expanding load, and move each lane alone.
const fn ragged_row(backend: Backend) -> u64 {
    match backend {
        Backend::Avx512 => 8,
        Backend::Avx2 => 16,
        Backend::Portable | Backend::Scalar => 60,
    }
}

impl Strategy {
    /// The tables of a fused driver, or `None` for the one-shot driver. Rows lie within batches.
    pub(super) fn blocks(self, wiring: &Wiring, cpu: Cpu) -> Option<Blocks> {
        let (segments, blocks) = (Cut::at_runs(wiring), Cut::evenly(wiring));
        let turns = |length: usize| {
            let mut cpu = cpu;
            while cpu.width::<f32>() > length {
                cpu = cpu.narrower();
            }
            length.div_ceil(2 * cpu.width::<f32>()) as u64
        };
        let rows = |depth: u32| u64::from(depth) + GROUP_IN_ROWS;
        let by_segments = segment_row(cpu.backend())
            * segments.shapes().map(|(length, depth)| turns(length) * rows(depth)).sum::<u64>();
        let by_blocks =
            ragged_row(cpu.backend()) * blocks.shapes().map(|(_, depth)| rows(depth)).sum::<u64>();
        let jumps = if wiring.counts.inputs < MANY_INPUTS { 0 } else { JUMP * jumps(wiring) };
        let (by_segments, by_blocks) = (by_segments + jumps, by_blocks + jumps);
        // The form of the weights is not known yet, so guess: a caller with many short batches most
        // likely gives one weight for each batch.
        let spreads = wiring.counts.batches > Mode::EACH.len() && has_short_batches(wiring.counts);
        let spread = if spreads { SPREAD_INPUT } else { 0 };
        let one_shot = (ONE_SHOT_INPUT + spread) * wiring.counts.inputs as u64
            + ONE_SHOT_CHANNEL * wiring.counts.channels as u64
            + ONE_SHOT_CALL;
        match self {
            Self::Full => Some(segments.blocks()),
            Self::Ragged => Some(blocks.blocks()),
            Self::Fastest if by_segments <= by_blocks.min(one_shot) => Some(segments.blocks()),
            Self::Fastest if by_blocks <= one_shot => Some(blocks.blocks()),
            Self::Fastest | Self::OneShot => None,
        }
    }
}

/// How often an input's channel is not a little above the one before.
fn jumps(wiring: &Wiring) -> u64 {
    let is_jump = |pair: &&[u16]| usize::from(pair[1].wrapping_sub(pair[0])) > BLOCK;
    wiring.channels.as_slice().windows(2).filter(is_jump).count() as u64
}
