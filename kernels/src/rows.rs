//! Cutting fixed wiring into rows: consecutive inputs that feed one block of channels in order.

use alloc::vec::Vec;
use core::ops::Range;

use crate::{BLOCK, Mode};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.end - self.start
    }
}

/// A block of channels and its rows of each mode.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub first_channel: u32,
    pub rows: [Span; 4],
}

impl Block {
    pub fn number(&self) -> usize {
        self.first_channel as usize / BLOCK
    }
}

/// Blocks with `counts` rows of each mode, and the number of rows. Blocks with equal counts stand
/// together, so that the driver's loops are predicted; rows are numbered in the order of use.
pub(crate) fn lay_out(counts: &[[u32; 4]]) -> (Vec<Block>, usize) {
    let mut order: Vec<usize> = (0..counts.len()).collect();
    order.sort_by_key(|&block| counts[block]);
    let mut next = 0u32;
    let mut take = |count: u32| {
        let start = next;
        next = next.checked_add(count).expect("rows are counted in 32 bits");
        Span { start, end: next }
    };
    let blocks = order
        .iter()
        .map(|&block| Block {
            first_channel: (block * BLOCK) as u32,
            rows: counts[block].map(&mut take),
        })
        .collect();
    (blocks, next as usize)
}

/// For each block by number, its spans.
pub(crate) fn spans_by_number(blocks: &[Block]) -> Vec<[Span; 4]> {
    let mut spans = alloc::vec![[Span::default(); 4]; blocks.len()];
    blocks.iter().for_each(|block| spans[block.number()] = block.rows);
    spans
}

/// Consecutive inputs of one mode.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    pub mode: Mode,
    pub inputs: Span,
}

/// The inputs from `first_input` feed the lanes in `lanes`, one each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub first_input: u32,
    pub lanes: u16,
    /// If the lanes have no gaps and a whole block of inputs lies round them: the first lane.
    pub lead: Option<u8>,
}

impl Row {
    fn new(first_input: u32, lanes: u16, inputs: usize) -> Self {
        let inside = |&lead: &u8| {
            first_input
                .checked_sub(lead.into())
                .is_some_and(|start| start as usize + BLOCK <= inputs)
        };
        Self { first_input, lanes, lead: gapless_lead(lanes).filter(inside) }
    }
}

/// The first of `lanes`, or 0 if there is none, unless they have a gap.
pub(crate) fn gapless_lead(lanes: u16) -> Option<u8> {
    let lead = lanes.trailing_zeros() % u16::BITS;
    (u32::from(lanes >> lead) + 1).is_power_of_two().then_some(lead as u8)
}

/// Calls `visit` with each row's block number and mode. No row spans two sections.
fn cut(channels: &[u16], sections: &[Section], mut visit: impl FnMut(usize, usize, Row)) {
    let block_of = |channel: u16| usize::from(channel) / BLOCK;
    for section in sections {
        let mut first_input = section.inputs.start;
        for row in
            channels[section.inputs.range()].chunk_by(|&a, &b| a < b && block_of(a) == block_of(b))
        {
            let lanes =
                row.iter().fold(0, |lanes, &channel| lanes | 1 << (usize::from(channel) % BLOCK));
            visit(
                block_of(row[0]),
                section.mode as usize,
                Row::new(first_input, lanes, channels.len()),
            );
            first_input += row.len() as u32;
        }
    }
}

/// The blocks and rows of a wiring. A channel meets its inputs in their order.
pub(crate) fn build(
    channel_count: usize,
    channels: &[u16],
    sections: &[Section],
) -> (Vec<Block>, Vec<Row>) {
    let mut counts = alloc::vec![[0; 4]; channel_count.div_ceil(BLOCK)];
    cut(channels, sections, |block, mode, _| counts[block][mode] += 1);
    let (blocks, row_count) = lay_out(&counts);
    let mut rows = alloc::vec![Row::default(); row_count];
    let mut unfilled = spans_by_number(&blocks);
    cut(channels, sections, |block, mode, row| {
        let next = &mut unfilled[block][mode].start;
        rows[*next as usize] = row;
        *next += 1;
    });
    (blocks, rows)
}

/// The order of inputs with the fewest rows, and its sections. Row `k` of a block holds the `k`th
/// input of each of its channels; inputs stand by mode, and then as the driver reads them.
pub(crate) fn fastest_order(
    channel_count: usize,
    channels: &[u16],
    sections: &[Section],
) -> (Vec<u32>, Vec<Section>) {
    let inputs = || {
        sections
            .iter()
            .flat_map(|section| section.inputs.range().map(|input| (section.mode as usize, input)))
    };
    let mut depths = alloc::vec![[0u32; 4]; channel_count];
    inputs().for_each(|(mode, input)| depths[usize::from(channels[input])][mode] += 1);
    let deepest = |block: &[[u32; 4]]| {
        [0, 1, 2, 3].map(|mode| block.iter().map(|depths| depths[mode]).max().unwrap_or(0))
    };
    let (blocks, row_count) = lay_out(&depths.chunks(BLOCK).map(deepest).collect::<Vec<_>>());

    let mut rows = alloc::vec![Row::default(); row_count];
    let mut packed = Vec::new();
    let mut next = 0;
    for mode in Mode::ALL {
        let start = next;
        for block in &blocks {
            let depths = depths[block.first_channel as usize..].iter().take(BLOCK);
            for (depth, row) in (0..).zip(&mut rows[block.rows[mode as usize].range()]) {
                let lanes = depths
                    .clone()
                    .rev()
                    .fold(0, |lanes, depths| lanes << 1 | u16::from(depths[mode as usize] > depth));
                *row = Row { first_input: next, lanes, lead: None };
                next += lanes.count_ones();
            }
        }
        packed.push(Section { mode, inputs: Span { start, end: next } });
    }

    let spans = spans_by_number(&blocks);
    let mut order = alloc::vec![0; channels.len()];
    depths.fill([0; 4]);
    for (mode, input) in inputs() {
        let channel = usize::from(channels[input]);
        let row = rows[(spans[channel / BLOCK][mode].start + depths[channel][mode]) as usize];
        depths[channel][mode] += 1;
        let earlier_lanes = u32::from(row.lanes) & crate::lanes::low_bits(channel % BLOCK);
        order[(row.first_input + earlier_lanes.count_ones()) as usize] = input as u32;
    }
    (order, packed)
}
