//! The fastest order for a wiring: channels sorted by their counts of inputs in each mode, as
//! sparse-matrix kernels sort their rows. Reordered and packed plans are both sorted.
//!
//! Each 16 channels with equal counts make a full block, and the few that are left make ragged ones.
//! The inputs then lie in the order in which the driver reads them: block after block, each with its
//! rows end to end, and no padding.

use alloc::vec::Vec;

use super::blocks::{Blocks, Row, rows_of, starts_of};
use super::layout::{Driver, Layout};
use super::scratch::Needs;
use super::wiring::{BatchRange, Counts, Input, joined};
use crate::rule::Mode;
use crate::simd::BLOCK;

/// Where the inputs and channels of a packed plan came from. Both lists are permutations. They are
/// the same on every CPU, but may differ between releases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    inputs: Vec<u32>,
    channels: Vec<u16>,
}

impl Order {
    /// The packed plan's input `i` is the first plan's input `inputs()[i]`.
    pub fn inputs(&self) -> &[u32] {
        &self.inputs
    }

    /// The packed plan's channel `c` is the first plan's channel `channels()[c]`.
    pub fn channels(&self) -> &[u16] {
        &self.channels
    }
}

impl Layout {
    /// Sorts `inputs`. With `renumber`, the first channel in sorted order becomes 0, and so on.
    pub fn sorted(counts: Counts, inputs: &[Input], renumber: bool) -> (Self, Order) {
        let mut builder = Builder::new(counts, inputs);
        let mut sorted: Vec<([u32; 4], u16)> = builder.depths.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        if renumber {
            builder.old_channels = sorted.iter().map(|&(_, channel)| channel).collect();
            sorted.iter_mut().zip(0..).for_each(|((_, channel), place)| *channel = place);
        }

        let (mut blocks, mut rare) = (Blocks::new(counts), Vec::new());
        for alike in sorted.chunk_by(|a, b| a.0 == b.0) {
            let channels: Vec<u16> = alike.iter().map(|&(_, channel)| channel).collect();
            // A few idle channels cost less in a block than a copy of their own does.
            if alike[0].0 == [0; 4] && alike.len() >= BLOCK {
                blocks.push_idle(&channels);
                continue;
            }
            // Consecutive channels need no gather, so they get blocks of their own.
            let mut apart = Vec::new();
            for consecutive in channels.chunk_by(|&a, &b| a + 1 == b) {
                apart.extend_from_slice(builder.add_whole_blocks(&mut blocks, consecutive));
            }
            rare.extend_from_slice(builder.add_whole_blocks(&mut blocks, &apart));
        }
        for block in rare.chunks_mut(BLOCK) {
            block.sort_unstable();
            builder.add_block(&mut blocks, block);
        }
        blocks.shrink_to_fit();

        let Builder { order, old_channels, mixes_batches, .. } = builder;
        assert!(order.len() == inputs.len(), "every input has a place");
        let ranges = (0..).zip(&order).map(|(start, &input)| {
            let Input { batch, mode, .. } = inputs[input as usize];
            BatchRange { batch, mode, start, end: start + 1 }
        });
        let (mut batches, mut needs) = (Vec::new(), Needs::default());
        if mixes_batches {
            (batches, needs.spread_inputs) =
                (joined(ranges, |a, b| a.batch == b.batch), counts.inputs);
        }
        let layout = Self { driver: Driver::Fused(blocks), is_sorted: true, batches, needs };
        (layout, Order { inputs: order, channels: old_channels })
    }
}

struct Builder<'a> {
    inputs: &'a [Input],
    /// For each old channel, its count of inputs in each mode.
    depths: Vec<[u32; 4]>,
    /// The inputs by old channel, then by mode, then in their own order.
    by_channel: Vec<u32>,
    /// For each old channel and mode, where its inputs end in `by_channel`.
    ends: Vec<[u32; 4]>,
    /// For each channel of the new plan, its old number.
    old_channels: Vec<u16>,
    /// The inputs that have been placed.
    order: Vec<u32>,
    mixes_batches: bool,
}

impl<'a> Builder<'a> {
    fn new(counts: Counts, inputs: &'a [Input]) -> Self {
        let mut depths = alloc::vec![[0; 4]; counts.channels];
        for input in inputs {
            depths[usize::from(input.channel)][input.mode as usize] += 1;
        }
        let mut ends = starts_of(&depths);
        let mut by_channel = alloc::vec![0; inputs.len()];
        for (place, input) in (0..).zip(inputs) {
            let end = &mut ends[usize::from(input.channel)][input.mode as usize];
            by_channel[*end as usize] = place;
            *end += 1;
        }
        let old_channels = (0..counts.channels as u16).collect();
        let order = Vec::with_capacity(inputs.len());
        Self { inputs, depths, by_channel, ends, old_channels, order, mixes_batches: false }
    }

    /// The most inputs that any of `channels` has in each mode.
    fn deepest(&self, channels: &[u16]) -> [u32; 4] {
        channels.iter().fold([0; 4], |deepest, &channel| {
            let depths = self.depths[usize::from(self.old_channels[usize::from(channel)])];
            core::array::from_fn(|mode| deepest[mode].max(depths[mode]))
        })
    }

    /// Places the input at `depth` of each channel that has one.
    fn place_row(&mut self, channels: &[u16], mode: Mode, depth: u32) -> Row {
        let (first_input, mut first_batch, mut lanes) = (self.order.len() as u32, None, 0);
        for (lane, &channel) in channels.iter().enumerate() {
            let old = usize::from(self.old_channels[usize::from(channel)]);
            let (count, end) = (self.depths[old][mode as usize], self.ends[old][mode as usize]);
            if depth < count {
                let input = self.by_channel[(end - count + depth) as usize];
                let batch = self.inputs[input as usize].batch;
                self.mixes_batches |= *first_batch.get_or_insert(batch) != batch;
                self.order.push(input);
                lanes |= 1 << lane;
            }
        }
        let batch = first_batch.expect("no row is deeper than the deepest channel");
        Row { first_input, batch, lanes }
    }

    /// Adds as many blocks of 16 as `channels` fill, and gives those that are left.
    fn add_whole_blocks<'c>(&mut self, blocks: &mut Blocks, channels: &'c [u16]) -> &'c [u16] {
        let (whole, left) = channels.as_chunks::<BLOCK>();
        whole.iter().for_each(|block| self.add_block(blocks, block));
        left
    }

    fn add_block(&mut self, blocks: &mut Blocks, channels: &[u16]) {
        let depths = self.deepest(channels);
        let rows: Vec<Row> =
            rows_of(depths).map(|(mode, depth)| self.place_row(channels, mode, depth)).collect();
        blocks.push(channels, depths, &rows);
    }
}
