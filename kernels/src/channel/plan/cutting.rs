//! Cutting a wiring into rows, with its inputs left in the caller's order.
//!
//! The channels are first cut into groups. A row is then the inputs that follow each other in one
//! batch and rise within one group. There are two ways to choose the groups:
//!
//! - Cut wherever a run starts or ends. Every row is then full, so the groups are segments.
//! - Cut every 16 channels. Rows may have gaps, so the groups are ragged blocks.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::ragged::Rows;
use super::segments::{Row, lengths};
use super::tables::Tables;
use super::wiring::{BatchRange, Wiring};
use crate::simd::BLOCK;

/// A wiring's channels, cut into groups.
pub(super) struct Cut<'a> {
    wiring: &'a Wiring,
    is_ragged: bool,
    /// Group `g` has the channels `starts[g]..starts[g + 1]`.
    starts: Vec<usize>,
    /// Each channel's group.
    groups: Vec<u16>,
    /// Each group's number of rows in each mode.
    depths: Vec<[u32; 4]>,
}

impl<'a> Cut<'a> {
    pub fn segments(wiring: &'a Wiring) -> Self {
        let mut is_cut = alloc::vec![false; wiring.counts.channels + 1];
        for batch in &wiring.batches {
            for run in wiring.channels.as_slice()[batch.inputs()].chunk_by(|&a, &b| a + 1 == b) {
                let first = usize::from(run[0]);
                (is_cut[first], is_cut[first + run.len()]) = (true, true);
            }
        }
        let between_cuts = is_cut[..wiring.counts.channels].chunk_by(|_, &cut| !cut);
        Self::new(wiring, false, &mut between_cuts.flat_map(|channels| lengths(channels.len())))
    }

    pub fn blocks(wiring: &'a Wiring) -> Self {
        let count = wiring.counts.channels;
        Self::new(
            wiring,
            true,
            &mut (0..count).step_by(BLOCK).map(|first| BLOCK.min(count - first)),
        )
    }

    fn new(wiring: &'a Wiring, is_ragged: bool, lengths: &mut dyn Iterator<Item = usize>) -> Self {
        let (mut starts, mut groups) = (alloc::vec![0], Vec::with_capacity(wiring.counts.channels));
        for length in lengths {
            groups.resize(groups.len() + length, (starts.len() - 1) as u16);
            starts.push(groups.len());
        }
        let mut depths = alloc::vec![[0; 4]; starts.len() - 1];
        let cut = Self { wiring, is_ragged, starts, groups, depths: Vec::new() };
        cut.for_each_row(&mut |group, batch, _| depths[group][batch.mode as usize] += 1);
        Self { depths, ..cut }
    }

    /// Calls `visit` with each row's group, batch and inputs, in the caller's order.
    fn for_each_row(&self, visit: &mut dyn FnMut(usize, BatchRange, Range<usize>)) {
        let group_of = |channel: u16| usize::from(self.groups[usize::from(channel)]);
        for &batch in &self.wiring.batches {
            let (channels, mut first) = (self.wiring.channels.as_slice(), batch.inputs().start);
            for row in
                channels[batch.inputs()].chunk_by(|&a, &b| a < b && group_of(a) == group_of(b))
            {
                visit(group_of(row[0]), batch, first..first + row.len());
                first += row.len();
            }
        }
    }

    /// The length and the number of rows of each group that has inputs.
    pub fn shapes(&self) -> impl Iterator<Item = (usize, u32)> {
        let lengths = self.starts.windows(2).map(|ends| ends[1] - ends[0]);
        lengths
            .zip(self.depths.iter().map(|depths| depths.iter().sum()))
            .filter(|shape| shape.1 > 0)
    }

    /// The tables that run these groups. Each row lies within its batch.
    pub fn tables(&self) -> Tables {
        let mut row_count = 0;
        let mut take = |depth: u32| {
            row_count += depth as usize;
            row_count - depth as usize
        };
        let mut next_row: Vec<_> = self.depths.iter().map(|depths| depths.map(&mut take)).collect();
        let mut rows = alloc::vec![Rows::default(); row_count];
        self.for_each_row(&mut |group, BatchRange { batch, mode, .. }, inputs| {
            let channels = &self.wiring.channels.as_slice()[inputs.clone()];
            assert!(self.is_ragged || channels.len() == self.channels_of(group).len());
            let lanes =
                channels.iter().fold(0, |lanes, channel| lanes | 1 << (channel % BLOCK as u16));
            let next = &mut next_row[group][mode as usize];
            rows[*next] = Rows { first_input: inputs.start as u32, batch, lanes, count: 1 };
            *next += 1;
        });

        // Wide groups go first, as the segment driver needs. Groups of equal depths stand together,
        // so that the drivers' loops are predicted.
        let key = |(group, &depths): (usize, &[u32; 4])| {
            (Reverse(self.channels_of(group).len().min(BLOCK).ilog2()), depths, group)
        };
        let mut order: Vec<_> = self.depths.iter().enumerate().map(key).collect();
        order.sort_unstable();
        let numbers: Vec<u16> = (0..self.groups.len() as u16).collect();
        let (mut tables, mut full_rows) = (Tables::new(self.wiring.counts), Vec::new());
        for (_, depths, group) in order {
            let (channels, end) = (&numbers[self.channels_of(group)], next_row[group][3]);
            let rows = &rows[end - depths.iter().sum::<u32>() as usize..end];
            if rows.is_empty() {
                tables.push_idle(channels);
            } else if self.is_ragged {
                tables.ragged.push(channels, depths, rows);
            } else {
                full_rows.clear();
                full_rows.extend(
                    rows.iter().map(|&Rows { first_input, batch, .. }| Row { first_input, batch }),
                );
                tables.segments.push(channels, depths, &full_rows);
            }
        }
        tables.shrink_to_fit();
        tables
    }

    fn channels_of(&self, group: usize) -> Range<usize> {
        self.starts[group]..self.starts[group + 1]
    }
}
