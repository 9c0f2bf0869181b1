//! The one-shot tier: checks each call, and hands it to the driver of its kind.
//!
//! Numbers go straight into `mode_buffers`. Inputs of other kinds are copied, and wait for
//! `deferred` to blend them once the initial values are known.

mod boundaries;
pub(super) mod deferred;
pub(super) mod mode_buffers;
mod scatter_add;

use alloc::vec::Vec;

use bytemuck::Zeroable;

use self::deferred::States;
use self::mode_buffers::ModeBuffers;
use super::batch::{Batch, ChannelColumn, Channels, MAX_CHANNELS, Weights};
use super::output::Output;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::{Error, check_length, check_limit};
use crate::rule::{Mode, Rule};

/// Inputs of one mode that wait for the initial values.
#[derive(Clone, Debug)]
struct Waiting<V> {
    channels: ChannelColumn,
    values: Vec<V>,
    weights: Vec<f32>,
}

impl<V> Waiting<V> {
    fn new(channels: usize) -> Self {
        Self { channels: ChannelColumn::new(channels, 0), values: Vec::new(), weights: Vec::new() }
    }

    fn batch(&self) -> Batch<'_, V> {
        let channels = self.channels.part(0..self.values.len());
        Batch::new(channels, &self.values, &Weights::PerInput(&self.weights))
            .expect("`add` extends the three columns together")
    }
}

/// Blends inputs whose wiring may change on every call.
#[derive(Clone, Debug)]
pub struct Accumulator<R: Rule> {
    /// The back end.
    pub cpu: Cpu,
    /// The threshold.
    pub threshold: Threshold,
    channels: usize,
    /// For numbers. Other kinds give it no capacity.
    buffers: ModeBuffers<R::Value>,
    /// For other kinds. Numbers give it no capacity.
    states: States<R>,
    waiting: [Waiting<R::Value>; 4],
    /// Every channel's result, for `combine_gather` to pick from.
    results: Vec<R::Value>,
}

impl<R: Rule> Accumulator<R> {
    /// An empty accumulator on the best back end.
    pub fn new(channels: usize) -> Result<Self, Error> {
        check_limit("channels", channels, MAX_CHANNELS)?;
        Ok(Self {
            cpu: Cpu::best(),
            threshold: Threshold::ONE,
            channels,
            buffers: ModeBuffers::new(if R::IS_NUMBER { channels } else { 0 }),
            states: States::new(if R::IS_NUMBER { 0 } else { channels }),
            waiting: Mode::EACH.map(|_| Waiting::new(channels)),
            results: alloc::vec![R::Value::zeroed(); channels],
        })
    }

    /// The number of channels.
    #[inline]
    pub fn channel_count(&self) -> usize {
        self.channels
    }

    /// Forgets the inputs.
    pub fn clear(&mut self) {
        self.buffers.clear();
        for waiting in &mut self.waiting {
            waiting.channels.clear();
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
        if R::IS_NUMBER && self.buffers.add_short_run(self.cpu, mode, channels, values, weights) {
            return Ok(());
        }
        if !R::allows(mode) {
            return Err(Error::UnsupportedMode { mode });
        }
        let channels = Channels::check(self.cpu, channels, self.channels)?;
        let batch = Batch::new(channels, values, weights)?;
        if R::IS_NUMBER {
            self.buffers.add(self.cpu, mode, &batch);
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
        if R::IS_NUMBER {
            self.buffers.combine(self.cpu, self.threshold, &output);
        } else {
            self.states.blend(self.cpu, self.threshold, &output, &|mode, sink| {
                sink(&self.waiting[mode as usize].batch());
            });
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
