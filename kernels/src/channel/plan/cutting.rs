//! Cutting a wiring into rows, with its inputs left in the caller's order.
//!
//! The channels are first cut into blocks. A row is then the inputs that follow each other in one
//! batch and rise within one block. There are two ways to cut:
//!
//! - Wherever a run starts or ends, and every 16 channels between. Every block is then full.
//! - Every 16 channels. That gives fewer blocks, but they may be ragged.

use alloc::vec::Vec;
use core::ops::Range;

use super::blocks::{Blocks, Row, starts_of};
use super::wiring::{BatchRange, Wiring};
use crate::simd::BLOCK;

/// The lengths to cut `count` channels into. None is under half a block, unless `count` is.
fn lengths(mut count: usize) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let length = if count <= BLOCK { count } else { BLOCK.min(count - BLOCK / 2) };
        count -= length;
        (length > 0).then_some(length)
    })
}

/// A wiring's channels, cut into blocks.
pub(super) struct Cut<'a> {
    wiring: &'a Wiring,
    /// Block `b` has the channels `starts[b]..starts[b + 1]`.
    starts: Vec<usize>,
    blocks_by_channel: Vec<u16>,
    /// Each block's number of rows in each mode.
    depths: Vec<[u32; 4]>,
}

impl<'a> Cut<'a> {
    pub fn at_runs(wiring: &'a Wiring) -> Self {
        let mut is_cut = alloc::vec![false; wiring.counts.channels + 1];
        for batch in &wiring.batches {
            for run in wiring.channels.as_slice()[batch.inputs()].chunk_by(|&a, &b| a + 1 == b) {
                let first = usize::from(run[0]);
                (is_cut[first], is_cut[first + run.len()]) = (true, true);
            }
        }
        let between_cuts = is_cut[..wiring.counts.channels].chunk_by(|_, &cut| !cut);
        Self::new(wiring, &mut between_cuts.flat_map(|channels| lengths(channels.len())))
    }

    pub fn evenly(wiring: &'a Wiring) -> Self {
        Self::new(wiring, &mut lengths(wiring.counts.channels))
    }

    fn new(wiring: &'a Wiring, lengths: &mut dyn Iterator<Item = usize>) -> Self {
        let (mut starts, mut blocks_by_channel) =
            (alloc::vec![0], Vec::with_capacity(wiring.counts.channels));
        for length in lengths {
            blocks_by_channel.resize(blocks_by_channel.len() + length, (starts.len() - 1) as u16);
            starts.push(blocks_by_channel.len());
        }
        let mut depths = alloc::vec![[0; 4]; starts.len() - 1];
        let cut = Self { wiring, starts, blocks_by_channel, depths: Vec::new() };
        cut.for_each_row(&mut |block, batch, _| depths[block][batch.mode as usize] += 1);
        Self { depths, ..cut }
    }

    /// Calls `visit` with each row's block, batch and inputs, in the caller's order.
    fn for_each_row(&self, visit: &mut dyn FnMut(usize, BatchRange, Range<usize>)) {
        let block_of = |channel: u16| usize::from(self.blocks_by_channel[usize::from(channel)]);
        for &batch in &self.wiring.batches {
            let (channels, mut first) = (self.wiring.channels.as_slice(), batch.inputs().start);
            for row in
                channels[batch.inputs()].chunk_by(|&a, &b| a < b && block_of(a) == block_of(b))
            {
                visit(block_of(row[0]), batch, first..first + row.len());
                first += row.len();
            }
        }
    }

    /// The length and the number of rows of each block that has inputs.
    pub fn shapes(&self) -> impl Iterator<Item = (usize, u32)> {
        let lengths = self.starts.windows(2).map(|ends| ends[1] - ends[0]);
        lengths
            .zip(self.depths.iter().map(|depths| depths.iter().sum()))
            .filter(|shape| shape.1 > 0)
    }

    /// The tables that run these blocks. Each row lies within its batch.
    pub fn blocks(&self) -> Blocks {
        let mut next_row = starts_of(&self.depths);
        let row_count = self.depths.as_flattened().iter().sum::<u32>() as usize;
        let mut rows = alloc::vec![Row::default(); row_count];
        self.for_each_row(&mut |block, BatchRange { batch, mode, .. }, inputs| {
            let channels = &self.wiring.channels.as_slice()[inputs.clone()];
            let lane = |channel: u16| usize::from(channel) - self.starts[block];
            let lanes = channels.iter().fold(0, |lanes, &channel| lanes | 1 << lane(channel));
            let next = &mut next_row[block][mode as usize];
            rows[*next as usize] = Row { first_input: inputs.start as u32, batch, lanes };
            *next += 1;
        });

        // Blocks of one shape stand together, so that the driver's loops are predicted.
        let rows_of = |block: usize| {
            let end = next_row[block][3] as usize;
            &rows[end - self.depths[block].iter().sum::<u32>() as usize..end]
        };
        let key = |block: usize| {
            let length = self.channels_of(block).len();
            let is_ragged =
                rows_of(block).iter().any(|row| row.lanes.count_ones() as usize != length);
            (length, self.depths[block], is_ragged, block)
        };
        let mut order: Vec<_> = (0..self.depths.len()).map(key).collect();
        order.sort_unstable();
        let numbers: Vec<u16> = (0..self.blocks_by_channel.len() as u16).collect();
        let mut blocks = Blocks::new(self.wiring.counts);
        for (_, depths, _, block) in order {
            let channels = &numbers[self.channels_of(block)];
            if depths == [0; 4] {
                blocks.push_idle(channels);
            } else {
                blocks.push(channels, depths, rows_of(block));
            }
        }
        blocks.shrink_to_fit();
        blocks
    }

    fn channels_of(&self, block: usize) -> Range<usize> {
        self.starts[block]..self.starts[block + 1]
    }
}
