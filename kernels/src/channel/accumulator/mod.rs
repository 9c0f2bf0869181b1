//! The one-shot tier: checks each call, and hands it to the driver of its kind.
#![allow(missing_docs)]

mod boundaries;
mod deferred;
mod mode_buffers;
mod scatter_add;
mod sums;

use alloc::{vec, vec::Vec};

use bytemuck::Zeroable;

pub use self::sums::{Frame, Sums};
use super::batch::{Batch, ChannelColumn, Channels, MAX_CHANNELS, Weights};
use super::output::Output;
use crate::error::{Error, check_length, check_limit};
use crate::rule::{Mode, Rule};
use crate::{Cpu, Threshold};

/// Inputs of one mode that wait for the initial values.
#[derive(Clone, Debug)]
struct Waiting<V> {
    channels: ChannelColumn,
    values: Vec<V>,
    weights: Vec<f32>,
}

/// Blends inputs whose wiring may change on every call.
#[derive(Clone, Debug)]
pub struct Accumulator<R: Rule> {
    pub cpu: Cpu,
    pub threshold: Threshold,
    channels: usize,
    sums: Sums<R>,
    waiting: [Waiting<R::Value>; 4],
    /// Every channel's result, for `combine_gather` to pick from.
    results: Vec<R::Value>,
}

impl<R: Rule> Accumulator<R> {
    /// An empty accumulator on the best back end.
    pub fn new(channels: usize) -> Result<Self, Error> {
        check_limit("channels", channels, MAX_CHANNELS)?;
        let mut sums = Sums::default();
        sums.fit(channels, [true; 4]);
        let none = Waiting { channels: ChannelColumn::default(), values: vec![], weights: vec![] };
        let waiting = Mode::EACH.map(|_| none.clone());
        let results = vec![Zeroable::zeroed(); channels];
        Ok(Self { cpu: Cpu::best(), threshold: Threshold::ONE, channels, sums, waiting, results })
    }

    #[inline]
    pub fn channel_count(&self) -> usize {
        self.channels
    }

    pub fn clear(&mut self) {
        self.sums.buffers.clear();
        for waiting in &mut self.waiting {
            waiting.channels.truncate(0);
            waiting.values.clear();
            waiting.weights.clear();
        }
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[R::Value],
        weights: &Weights,
    ) -> Result<(), Error> {
        if R::IS_NUMBER
            && self.sums.buffers.add_short_run(self.cpu, mode, channels, values, weights)
        {
            return Ok(());
        }
        if !R::allows(mode) {
            return Err(Error::UnsupportedMode { mode });
        }
        let channels = Channels::check(self.cpu, channels, self.channels)?;
        let batch = Batch::new(channels, values, weights)?;
        if R::IS_NUMBER {
            self.sums.buffers.add(self.cpu, mode, &batch);
        } else {
            let waiting = &mut self.waiting[mode as usize];
            waiting.channels.extend(channels);
            waiting.values.extend_from_slice(values);
            batch.append_weights(&mut waiting.weights);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn combine(&mut self, output: Output<R::Value>) -> Result<(), Error> {
        let output = output.check(self.channels)?;
        if const { R::IS_NUMBER } {
            let used = self.sums.buffers.end_frame();
            self.sums.buffers.combine(self.cpu, self.threshold, used, 0..self.channels, &output);
        } else {
            let frame = Frame {
                batches: &|mode, add| {
                    let Waiting { channels, values, weights } = &self.waiting[mode as usize];
                    add(&channels.batch(0..values.len(), values, &Weights::PerInput(weights)));
                },
                fed: &|take| take(0..self.channels),
            };
            self.sums.blend(self.cpu, self.threshold, &frame, &output);
            self.clear();
        }
        Ok(())
    }

    pub(super) fn combine_gather(
        &mut self,
        initial: &[R::Value],
        channels: &[u16],
        out: &mut [R::Value],
    ) -> Result<(), Error> {
        check_length("out", channels.len(), out.len())?;
        Channels::check(self.cpu, channels, self.channels)?;
        let mut results = core::mem::take(&mut self.results);
        let combined = self.combine(Output { initial: Some(initial), out: &mut results });
        self.results = results;
        combined?;
        for (out, &channel) in out.iter_mut().zip(channels) {
            *out = self.results[usize::from(channel)];
        }
        Ok(())
    }
}
