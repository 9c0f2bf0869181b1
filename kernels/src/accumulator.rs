//! The one-shot tier: checks a call, and hands it to the driver of its kind.

use alloc::vec::Vec;

use crate::buffer::Buffer;
use crate::checked::{Batch, Channels, Ends, check_length, check_limit, check_mode};
use crate::dispatch::Kernel;
use crate::driver::planes::{Frame, States};
use crate::driver::sums::Sums;
use crate::lanes::{Isa, Scalar};
use crate::rule::{Rule, with_rule};
use crate::value::Value;
use crate::{Cpu, Fault, Kind, MAX_CHANNELS, Mode, Output, Threshold, Weights};

/// Up to this many channels, entering a vector back end costs more than it saves.
const FEW_CHANNELS: usize = 4;
/// And so it does below this many inputs, even to consecutive channels.
const SHORTEST_RUN: usize = 4;

/// Inputs of one mode that wait for the initial values. Every channel is in range.
#[derive(Clone, Debug, Default)]
struct Waiting {
    channels: Vec<u16>,
    /// Values as 32-bit words.
    words: Vec<u32>,
    weights: Vec<f32>,
}

#[derive(Clone, Debug)]
struct Deferred {
    channels: usize,
    modes: [Waiting; 4],
}

impl<V: Value> Frame<V> for Deferred {
    fn batch_count(&self) -> usize {
        1
    }

    fn batch(&self, _index: usize, mode: Mode) -> Option<Batch<'_, V>> {
        let waiting = &self.modes[mode as usize];
        // SAFETY: only `Accumulator::defer` adds channels, after checking them against this count.
        let channels = unsafe { Channels::checked_before(&waiting.channels, self.channels) };
        Batch::new(
            channels,
            bytemuck::cast_slice(&waiting.words),
            &Weights::PerInput(&waiting.weights),
        )
        .ok()
    }
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant)] // A box would put a pointer between every call and its data.
enum Storage {
    Sums(Sums),
    Deferred(Deferred, States),
}

/// Blends inputs whose wiring may change on every call.
#[derive(Clone, Debug)]
pub struct Accumulator {
    /// The back end.
    pub cpu: Cpu,
    /// The threshold.
    pub threshold: Threshold,
    /// Whether to use gather and scatter instructions where the back end has them.
    pub hardware_scatter: bool,
    kind: Kind,
    channels: usize,
    storage: Storage,
    /// Every channel's result, for `combine_gather` to pick from.
    results: Buffer,
}

impl Accumulator {
    /// An empty accumulator on the best back end.
    pub fn new(kind: Kind, channels: usize) -> Result<Self, Fault> {
        check_limit("channels", channels, MAX_CHANNELS)?;
        let storage = with_rule!(kind, R => if R::FOLDS_EARLY {
            Storage::Sums(Sums::new::<<R as Rule>::Value>(channels))
        } else {
            Storage::Deferred(Deferred { channels, modes: Default::default() }, States::new::<R>(channels))
        });
        let results = Buffer::new(channels * kind.value_size());
        Ok(Self {
            cpu: Cpu::best(),
            threshold: Threshold::ONE,
            hardware_scatter: false,
            kind,
            channels,
            storage,
            results,
        })
    }

    /// The number of channels.
    #[inline]
    pub fn channel_count(&self) -> usize {
        self.channels
    }

    /// Adds one batch.
    pub fn add(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[u8],
        weights: &Weights,
    ) -> Result<(), Fault> {
        with_rule!(self.kind, R => if !R::FOLDS_EARLY {
            self.defer::<<R as Rule>::Value>(mode, channels, values, weights)
        } else if channels.len() < SHORTEST_RUN {
            self.accumulate_few::<<R as Rule>::Value>(mode, channels, values, weights)
        } else {
            self.accumulate::<<R as Rule>::Value>(mode, channels, values, weights)
        })
    }

    #[inline(always)]
    fn accumulate_few<V: Value>(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[u8],
        weights: &Weights,
    ) -> Result<(), Fault> {
        let Storage::Sums(sums) = &mut self.storage else { unreachable!("numbers are summed") };
        let batch = Batch::new(
            Channels::check_few(channels, self.channels)?,
            bytemuck::cast_slice(values),
            weights,
        )?;
        sums.add::<V, Scalar>(mode, &batch, false);
        Ok(())
    }

    #[inline(never)]
    fn accumulate<V: Value>(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[u8],
        weights: &Weights,
    ) -> Result<(), Fault> {
        let Storage::Sums(sums) = &mut self.storage else { unreachable!("numbers are summed") };
        let values: &[V] = bytemuck::cast_slice(values);
        let (limit, hardware_scatter) = (self.channels, self.hardware_scatter);
        let mut add = Add { sums, limit, hardware_scatter, mode, channels, values, weights };
        if channels.len() <= Channels::SHORT_RUN
            && !hardware_scatter
            && self.cpu.run(AddRun(&mut add))
        {
            return Ok(());
        }
        self.cpu.run(add)
    }

    #[inline(never)]
    fn defer<V: Value>(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[u8],
        weights: &Weights,
    ) -> Result<(), Fault> {
        let Storage::Deferred(deferred, _) = &mut self.storage else {
            unreachable!("other kinds wait")
        };
        check_mode(self.kind, mode)?;
        let batch = Batch::<V>::new(
            Channels::check(channels, deferred.channels)?,
            bytemuck::cast_slice(values),
            weights,
        )?;
        let waiting = &mut deferred.modes[mode as usize];
        waiting.channels.extend_from_slice(channels);
        waiting.words.extend_from_slice(bytemuck::cast_slice(values));
        batch.append_weights(&mut waiting.weights);
        Ok(())
    }

    /// Writes every channel's result, and forgets the inputs.
    pub fn combine(&mut self, output: Output) -> Result<(), Fault> {
        with_rule!(self.kind, R => self.combine_as::<R>(output))
    }

    #[inline(never)]
    fn combine_as<R: Rule>(&mut self, output: Output) -> Result<(), Fault> {
        let (ends, threshold) = (Ends::new(output, self.channels)?, self.threshold);
        match &mut self.storage {
            Storage::Sums(sums) if R::FOLDS_EARLY => {
                let combine = Combine::<R::Value> { sums, ends, threshold };
                if self.channels <= FEW_CHANNELS {
                    combine.run::<Scalar>()
                } else {
                    self.cpu.run(combine)
                }
            }
            Storage::Deferred(frame, states) if !R::FOLDS_EARLY => {
                self.cpu.run(Fold::<R> { states, frame, ends, threshold });
                self.clear();
            }
            _ => unreachable!("`new` chose the storage by the same rule"),
        }
        Ok(())
    }

    /// Writes the result of `channels[i]` to `out[i]`, and forgets the inputs.
    pub fn combine_gather(
        &mut self,
        initial: &[u8],
        channels: &[u16],
        out: &mut [u8],
    ) -> Result<(), Fault> {
        let size = self.kind.value_size();
        check_length("out", channels.len(), out.len() / size)?;
        Channels::check(channels, self.channels)?;
        let mut results = core::mem::take(&mut self.results);
        let combined = self.combine(Output {
            initial: Some(initial),
            out: &mut results.view_mut()[..self.channels * size],
        });
        self.results = results;
        combined?;
        with_rule!(self.kind, R => {
            let results: &[<R as Rule>::Value] = self.results.view();
            for (out, &channel) in bytemuck::cast_slice_mut(out).iter_mut().zip(channels) {
                *out = results[usize::from(channel)];
            }
        });
        Ok(())
    }

    /// Forgets the inputs.
    pub fn clear(&mut self) {
        match &mut self.storage {
            Storage::Sums(sums) => with_rule!(self.kind, R => sums.clear::<<R as Rule>::Value>()),
            Storage::Deferred(deferred, _) => {
                for waiting in &mut deferred.modes {
                    waiting.channels.clear();
                    waiting.words.clear();
                    waiting.weights.clear();
                }
            }
        }
    }
}

struct Add<'a, V> {
    sums: &'a mut Sums,
    limit: usize,
    hardware_scatter: bool,
    mode: Mode,
    channels: &'a [u16],
    values: &'a [V],
    weights: &'a Weights<'a>,
}

impl<V: Value> Kernel for Add<'_, V> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run<I: Isa>(self) -> Self::Output {
        let batch =
            Batch::new(Channels::check(self.channels, self.limit)?, self.values, self.weights)?;
        self.sums.add::<V, I>(self.mode, &batch, self.hardware_scatter);
        Ok(())
    }
}

/// Adds a short track, or says that the batch is something else. Apart from `Add`, it is spared
/// that kernel's set-up.
struct AddRun<'a, 'b, V>(&'a mut Add<'b, V>);

impl<V: Value> Kernel for AddRun<'_, '_, V> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self) -> bool {
        let Self(add) = self;
        let Some(channels) = Channels::short_run::<I>(add.channels, add.limit) else {
            return false;
        };
        let Ok(batch) = Batch::new(channels, add.values, add.weights) else { return false };
        add.sums.add_run::<V, I>(add.mode, &batch);
        true
    }
}

struct Combine<'a, V> {
    sums: &'a mut Sums,
    ends: Ends<'a, V>,
    threshold: Threshold,
}

impl<V: Value> Kernel for Combine<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        self.sums.combine::<V, I>(&self.ends, self.threshold);
    }
}

pub(crate) struct Fold<'a, R: Rule> {
    pub states: &'a mut States,
    pub frame: &'a dyn Frame<R::Value>,
    pub ends: Ends<'a, R::Value>,
    pub threshold: Threshold,
}

impl<R: Rule> Kernel for Fold<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        self.states.run::<R, I>(self.frame, &self.ends, self.threshold);
    }
}
