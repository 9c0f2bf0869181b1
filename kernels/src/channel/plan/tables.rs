//! What the fused drivers run: segments, ragged blocks, and channels with no inputs.

use core::ops::Range;

use super::columns::Columns;
use super::ragged::Ragged;
use super::segments::Segments;
use super::wiring::{Counts, Input};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::Rule;

/// Each channel is in one segment, or in one ragged block, or is idle.
#[derive(Clone, Debug)]
pub(super) struct Tables {
    pub segments: Segments,
    pub ragged: Ragged,
    /// From the first channel with no inputs to the last. This whole range gets its initial values
    /// first, in one copy, and the drivers then overwrite the channels that have inputs.
    idle: Range<usize>,
}

impl Tables {
    pub fn new(counts: Counts) -> Self {
        Self { segments: Segments::new(counts), ragged: Ragged::new(counts), idle: 0..0 }
    }

    /// Adds rising `channels` that have no inputs.
    pub fn push_idle(&mut self, channels: &[u16]) {
        let new = usize::from(channels[0])..usize::from(channels[channels.len() - 1]) + 1;
        let old = if self.idle.is_empty() { &new } else { &self.idle };
        self.idle = old.start.min(new.start)..old.end.max(new.end);
    }

    pub fn shrink_to_fit(&mut self) {
        self.segments.shrink_to_fit();
        self.ragged.shrink_to_fit();
    }

    /// Writes what each input is to its place in `inputs`.
    pub fn describe(&self, inputs: &mut [Input]) {
        self.segments.describe(inputs);
        self.ragged.describe(inputs);
    }

    /// # Safety
    /// The values are flat, or each row lies within its batch.
    #[inline(always)]
    pub unsafe fn run<R: Rule>(
        &self,
        cpu: Cpu,
        threshold: Threshold,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        output.copy_initial(self.idle.clone());
        // SAFETY: both need only that the values are flat or each row lies within its batch.
        unsafe {
            self.segments.run::<R>(cpu, threshold, columns, output);
            self.ragged.run::<R>(cpu, threshold, columns, output);
        }
    }
}
