//! Which channel, mode and batch each input of a plan has.

use alloc::vec::Vec;
use core::ops::Range;

use crate::channel::batch::{ChannelColumn, Channels, MAX_CHANNELS, out_of_range};
use crate::dispatch::Cpu;
use crate::error::{Error, check_limit};
use crate::rule::Mode;

/// The most inputs, and the most batches, in a plan.
const MAX_INPUTS: usize = i32::MAX as usize;

/// The sizes that a frame's slices must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts {
    pub channels: usize,
    /// In all batches together.
    pub inputs: usize,
    pub batches: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Input {
    pub channel: u16,
    pub mode: Mode,
    pub batch: u32,
}

/// Where a batch, or a part of one, lies in the columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct BatchRange {
    pub batch: u32,
    pub mode: Mode,
    pub start: u32,
    pub end: u32,
}

impl BatchRange {
    #[inline(always)]
    pub fn inputs(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The caller's batches, end to end.
#[derive(Clone, Debug)]
pub(super) struct Wiring {
    pub counts: Counts,
    pub channels: ChannelColumn,
    pub batches: Vec<BatchRange>,
}

impl Wiring {
    pub fn new(
        channel_count: usize,
        batches: &[(Mode, &[u16])],
        allows: fn(Mode) -> bool,
    ) -> Result<Self, Error> {
        check_limit("channels", channel_count, MAX_CHANNELS)?;
        check_limit("batches", batches.len(), MAX_INPUTS)?;
        let inputs = batches.iter().fold(0usize, |sum, batch| sum.saturating_add(batch.1.len()));
        check_limit("inputs", inputs, MAX_INPUTS)?;
        let counts = Counts { channels: channel_count, inputs, batches: batches.len() };
        let (mut channels, mut ranges) =
            (ChannelColumn::default(), Vec::with_capacity(batches.len()));
        channels.reserve_exact(inputs);
        for (batch, &(mode, column)) in batches.iter().enumerate() {
            if !allows(mode) {
                return Err(Error::UnsupportedMode { mode });
            }
            let checked = Channels::check(Cpu::best(), column, channel_count);
            let start = channels.as_slice().len() as u32;
            channels.extend(checked.map_err(|_| out_of_range(Some(batch), column, channel_count))?);
            let end = start + column.len() as u32;
            ranges.push(BatchRange { batch: batch as u32, mode, start, end });
        }
        Ok(Self { counts, channels, batches: ranges })
    }
}

/// Joins each range to the one before it, where `belong_together` says so.
pub(super) fn joined(
    ranges: impl Iterator<Item = BatchRange>,
    belong_together: fn(&BatchRange, &BatchRange) -> bool,
) -> Vec<BatchRange> {
    let mut joined: Vec<BatchRange> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if belong_together(last, &range) => last.end = range.end,
            _ => joined.push(range),
        }
    }
    joined.shrink_to_fit();
    joined
}
