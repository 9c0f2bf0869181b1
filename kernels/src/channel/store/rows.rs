//! The order in which blocks and their rows are stored.

use alloc::vec::Vec;
use core::ops::Range;

use crate::simd::BLOCK;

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

/// The first of `lanes`, or 0 if there is none, unless they have a gap.
pub(crate) fn gapless_lead(lanes: u16) -> Option<u8> {
    let lead = lanes.trailing_zeros() % u16::BITS;
    (u32::from(lanes >> lead) + 1).is_power_of_two().then_some(lead as u8)
}
