//! The tables of the fused driver: blocks of channels, and the rows of inputs that feed them.
//!
//! A row's inputs lie side by side in the columns. In a **full** block each row has an input for
//! every channel, so plain loads read it. In a **ragged** block a row has inputs for only some
//! lanes, and an expanding load puts them in place.
//!
//! ```text
//!           full                ragged
//! channel   5  6  7  8          3  9 12 40
//! row 0     a  b  c  d          a  b  c  d
//! row 1     e  f  g  h          .  e  .  f      the columns hold a b c d e f, with no gaps
//! ```

use alloc::vec::Vec;
use core::ops::Range;

use super::wiring::{Counts, Input};
use crate::rule::Mode;
use crate::simd::{BLOCK, low_bits};

/// How many rows ahead the columns are prefetched.
pub(super) const ROWS_AHEAD: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub first_input: u32,
    /// The batch of the first input.
    pub batch: u32,
    /// A bit for each lane that has an input.
    pub lanes: u16,
}

/// All that the driver's loops depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    /// From 1 to 16 channels.
    pub length: u8,
    /// Whether the channels are not consecutive, so that the tables hold each and not just the first.
    pub is_listed: bool,
    pub is_ragged: bool,
    /// The number of rows of each mode.
    pub depths: [u32; 4],
}

impl Shape {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.depths.iter().sum::<u32>() as usize
    }

    /// How many entries a block has in the table of channels.
    #[inline(always)]
    pub fn entries(&self) -> usize {
        if self.is_listed { self.length.into() } else { 1 }
    }
}

/// Blocks of one shape that follow each other in the tables.
#[derive(Clone, Copy, Debug)]
pub(super) struct Series {
    pub shape: Shape,
    pub blocks: usize,
    /// Whether the blocks are 16 consecutive channels, and each row starts where the last one ends.
    pub is_packed: bool,
    pub first_entry: usize,
    pub first_row: usize,
}

/// Blocks in the order in which they run. Their channels, inputs and batches are within `counts`.
#[derive(Clone, Debug)]
pub(super) struct Blocks {
    counts: Counts,
    series: Vec<Series>,
    channels: Vec<u16>,
    /// Each block's rows in turn, by mode. Each field of a row has a table of its own, since most
    /// frames read only this one. It has `ROWS_AHEAD` more entries, which are only prefetched.
    first_inputs: Vec<u32>,
    batches: Vec<u32>,
    lanes: Vec<u16>,
    /// From the first channel with no inputs to the last. This whole range gets its initial values
    /// first, in one copy, and the driver then overwrites the channels that have inputs.
    pub idle: Range<usize>,
}

/// The tables of `Blocks`, to read.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub counts: Counts,
    pub series: &'a [Series],
    pub channels: &'a [u16],
    pub first_inputs: &'a [u32],
    pub batches: &'a [u32],
    pub lanes: &'a [u16],
}

impl Blocks {
    pub fn new(counts: Counts) -> Self {
        let (series, channels, batches, lanes) = Default::default();
        let first_inputs = alloc::vec![0; ROWS_AHEAD];
        Self { counts, series, channels, first_inputs, batches, lanes, idle: 0..0 }
    }

    /// Adds a block of 1 to 16 `channels`. Panics if anything lies outside the plan.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], rows: &[Row]) {
        assert!((1..=BLOCK).contains(&channels.len()));
        assert!(channels.iter().all(|&channel| usize::from(channel) < self.counts.channels));
        assert!(depths.iter().map(|&depth| u64::from(depth)).sum::<u64>() == rows.len() as u64);
        assert!(rows.len() <= self.counts.inputs);
        assert!(rows.iter().all(|row| {
            row.first_input as usize + row.lanes.count_ones() as usize <= self.counts.inputs
                && (row.batch as usize) < self.counts.batches
        }));
        let shape = Shape {
            length: channels.len() as u8,
            is_listed: channels.windows(2).any(|pair| pair[0] + 1 != pair[1]),
            is_ragged: rows.iter().any(|row| u32::from(row.lanes) != low_bits(channels.len())),
            depths,
        };
        let (first_entry, first_row) = (self.channels.len(), self.lanes.len());
        let is_whole = channels.len() == BLOCK && !shape.is_listed && !shape.is_ragged;
        let follows = |before: u32, row: &Row| before as usize + BLOCK == row.first_input as usize;
        let is_packed =
            is_whole && rows.windows(2).all(|pair| follows(pair[0].first_input, &pair[1]));
        match self.series.last_mut() {
            Some(last) if last.shape == shape => {
                last.blocks += 1;
                let goes_on = |row| follows(self.first_inputs[first_row - 1], row);
                last.is_packed &= is_packed && rows.first().is_none_or(goes_on);
            }
            _ => self.series.push(Series { shape, blocks: 1, is_packed, first_entry, first_row }),
        }
        self.channels.extend_from_slice(&channels[..shape.entries()]);
        self.first_inputs.truncate(first_row);
        for row in rows {
            self.first_inputs.push(row.first_input);
            self.batches.push(row.batch);
            self.lanes.push(row.lanes);
        }
        self.first_inputs.resize(self.lanes.len() + ROWS_AHEAD, 0);
    }

    /// Adds rising `channels` that have no inputs.
    pub fn push_idle(&mut self, channels: &[u16]) {
        let new = usize::from(channels[0])..usize::from(channels[channels.len() - 1]) + 1;
        let old = if self.idle.is_empty() { &new } else { &self.idle };
        self.idle = old.start.min(new.start)..old.end.max(new.end);
    }

    pub fn shrink_to_fit(&mut self) {
        self.series.shrink_to_fit();
        self.channels.shrink_to_fit();
        self.first_inputs.shrink_to_fit();
        self.batches.shrink_to_fit();
        self.lanes.shrink_to_fit();
    }

    #[inline(always)]
    pub fn tables(&self) -> Tables<'_> {
        let Self { counts, series, channels, first_inputs, batches, lanes, .. } = self;
        Tables { counts: *counts, series, channels, first_inputs, batches, lanes }
    }

    /// Every input, in the order of the columns. Each has the batch of its row's first.
    pub fn inputs(&self) -> Vec<Input> {
        let blank = Input { channel: u16::MAX, mode: Mode::Absolute, batch: 0 };
        let (mut inputs, mut rows) = (alloc::vec![blank; self.counts.inputs], 0..);
        for Series { shape, blocks, first_entry, .. } in &self.series {
            for entries in self.channels[*first_entry..].chunks(shape.entries()).take(*blocks) {
                for ((mode, _), row) in rows_of(shape.depths).zip(&mut rows) {
                    let lanes = (0..BLOCK).filter(|lane| self.lanes[row] >> lane & 1 == 1);
                    for (input, lane) in (self.first_inputs[row] as usize..).zip(lanes) {
                        let channel =
                            if shape.is_listed { entries[lane] } else { entries[0] + lane as u16 };
                        inputs[input] = Input { channel, mode, batch: self.batches[row] };
                    }
                }
            }
        }
        inputs
    }
}

/// Where the items of each mode start, if all that `depths` count lie end to end.
pub(super) fn starts_of(depths: &[[u32; 4]]) -> Vec<[u32; 4]> {
    let mut next = 0;
    let mut start = |depth: u32| {
        next += depth;
        next - depth
    };
    depths.iter().map(|depths| depths.map(&mut start)).collect()
}

/// The mode of each row of a block, and its depth within that mode.
pub(super) fn rows_of(depths: [u32; 4]) -> impl Iterator<Item = (Mode, u32)> {
    let rows = |(mode, count)| (0..count).map(move |depth| (mode, depth));
    Mode::EACH.into_iter().zip(depths).flat_map(rows)
}
