//! A batch of inputs, and the checks that let a driver read it without bounds checks.

use alloc::vec::Vec;
use core::ops::Range;

use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::simd::{Isa, Lanes, low_bits, prefetch};

/// The most channels in one object. Larger scenes use several objects.
pub const MAX_CHANNELS: usize = u16::MAX as usize;

/// The weights of a column of inputs. An input whose weight is zero or NaN is ignored, and so is
/// one with a negative weight unless it is additive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights<'a> {
    /// One weight for every input.
    Uniform(f32),
    /// One weight for each batch of a `Plan`. Elsewhere a call is one batch.
    PerBatch(&'a [f32]),
    /// One weight for each input.
    PerInput(&'a [f32]),
}

// The kernels take it by reference, because a copy made just after its fields were written stalls
// on store forwarding.
impl Weights<'_> {
    #[inline(always)]
    pub(crate) fn check(&self, batches: usize, inputs: usize) -> Result<(), Error> {
        match *self {
            Self::Uniform(_) => Ok(()),
            Self::PerBatch(weights) => check_length("weights", batches, weights.len()),
            Self::PerInput(weights) => check_length("weights", inputs, weights.len()),
        }
    }
}

/// Channels that are all below `limit`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Channels<'a> {
    channels: &'a [u16],
    limit: usize,
}

impl<'a> Channels<'a> {
    /// The most channels that `Isa::consecutive` takes.
    pub const SHORT_RUN: usize = 33;

    #[inline(always)]
    pub fn check(cpu: Cpu, channels: &'a [u16], limit: usize) -> Result<Self, Error> {
        let in_range = if channels.len() < 16 {
            // Stopping early keeps this a plain loop, with no vector set-up.
            channels.iter().all(|&channel| usize::from(channel) < limit)
        } else {
            limit > 0 && none_above(cpu, channels, (limit - 1).try_into().unwrap_or(u16::MAX))
        };
        if in_range {
            Ok(Self { channels, limit })
        } else {
            Err(out_of_range(None, channels, limit))
        }
    }

    /// `Some` if these are one run of at most `SHORT_RUN` channels, all in range.
    #[inline(always)]
    pub fn short_run<I: Isa>(channels: &'a [u16], limit: usize) -> Option<Self> {
        let (&first, count) = (channels.first()?, channels.len());
        let is_run = count <= Self::SHORT_RUN
            && usize::from(first) + count <= limit
            && I::consecutive(channels) == low_bits(count - 1);
        is_run.then_some(Self { channels, limit })
    }
}

#[inline(never)]
fn none_above(cpu: Cpu, channels: &[u16], highest: u16) -> bool {
    // The compiler vectorises this. Every back end can subtract with saturation, but SSE2 has no
    // unsigned maximum.
    run_kernel!(cpu, for<I> |channels: &'a [u16], highest: u16| -> bool {
        let mut excess = 0;
        for &channel in channels {
            excess |= channel.saturating_sub(highest);
        }
        excess == 0
    })
}

#[cold]
pub(super) fn out_of_range(batch: Option<usize>, channels: &[u16], count: usize) -> Error {
    let position = channels.iter().take_while(|&&channel| usize::from(channel) < count).count();
    Error::ChannelOutOfRange { batch, position, channel: channels[position], count }
}

/// An owned column of channels, which knows a limit that they are all below.
#[derive(Debug, Default)]
pub struct ChannelColumn {
    channels: Vec<u16>,
    limit: usize,
}

clone_in_place!(ChannelColumn { channels, limit });

impl ChannelColumn {
    pub(crate) fn extend(&mut self, checked: Channels) {
        self.limit = self.limit.max(checked.limit);
        self.channels.extend_from_slice(checked.channels);
    }

    /// How many it has room for.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.channels.capacity()
    }

    /// Makes room for exactly `count` more.
    pub fn reserve_exact(&mut self, count: usize) {
        self.channels.reserve_exact(count);
    }

    /// Adds a channel, and raises the limit if it must.
    #[inline]
    pub fn push(&mut self, channel: u16) {
        self.limit = self.limit.max(usize::from(channel) + 1);
        self.channels.push(channel);
    }

    /// Copies the channels of `inputs` to the places from `to`.
    #[inline]
    pub fn copy_within(&mut self, inputs: Range<usize>, to: usize) {
        self.channels.copy_within(inputs, to);
    }

    /// Keeps the first `count`, and the limit.
    pub fn truncate(&mut self, count: usize) {
        self.channels.truncate(count);
    }

    /// A number that every channel is below.
    #[inline]
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The channels.
    #[inline]
    pub fn as_slice(&self) -> &[u16] {
        &self.channels
    }

    /// The batch of `inputs`, with their values and weights. Panics unless the lengths agree.
    #[inline(always)]
    pub fn batch<'a, V>(
        &'a self,
        inputs: Range<usize>,
        values: &'a [V],
        weights: &Weights<'a>,
    ) -> Batch<'a, V> {
        let channels = Channels { channels: &self.channels[inputs], limit: self.limit };
        Batch::new(channels, values, weights).expect("the three columns were cut alike")
    }
}

#[derive(Clone, Copy, Debug)]
enum BatchWeights<'a> {
    Shared(f32),
    PerInput(&'a [f32]),
}

/// Inputs of one mode: columns of one length, whose channels are in range.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a, V> {
    channels: Channels<'a>,
    values: &'a [V],
    weights: BatchWeights<'a>,
}

impl<'a, V> Batch<'a, V> {
    #[inline(always)]
    pub(crate) fn new(
        channels: Channels<'a>,
        values: &'a [V],
        weights: &Weights<'a>,
    ) -> Result<Self, Error> {
        check_length("values", channels.channels.len(), values.len())?;
        weights.check(1, values.len())?;
        let weights = match *weights {
            Weights::Uniform(weight) => BatchWeights::Shared(weight),
            Weights::PerBatch(weights) => BatchWeights::Shared(weights[0]),
            Weights::PerInput(weights) => BatchWeights::PerInput(weights),
        };
        Ok(Self { channels, values, weights })
    }

    /// Whether there is a weight for each input.
    #[inline(always)]
    pub(crate) fn has_weight_column(&self) -> bool {
        matches!(self.weights, BatchWeights::PerInput(_))
    }

    /// The channels. Panics unless their check proves that each is below `count`.
    #[inline(always)]
    pub(crate) fn channels_below(&self, count: usize) -> &'a [u16] {
        assert!(self.channels.limit <= count);
        self.channels.channels
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> &'a [V] {
        self.values
    }

    /// The weights of `count` inputs from `first`; other lanes may hold anything.
    ///
    /// # Safety
    /// Those inputs exist, and `count <= WIDTH`.
    #[inline(always)]
    pub(crate) unsafe fn weights<L: Lanes>(&self, first: usize, count: usize) -> L {
        match self.weights {
            // SAFETY: `new` found a weight for each input.
            BatchWeights::PerInput(weights) => unsafe {
                L::load_weights(weights.as_ptr().add(first), count)
            },
            BatchWeights::Shared(weight) => L::splat(weight.into()),
        }
    }

    /// Prefetches the channel, value and weight of an input, which need not exist.
    #[inline(always)]
    pub(crate) fn prefetch(&self, input: usize) {
        prefetch(self.channels.channels.as_ptr().wrapping_add(input));
        prefetch(self.values.as_ptr().wrapping_add(input));
        if let BatchWeights::PerInput(weights) = self.weights {
            prefetch(weights.as_ptr().wrapping_add(input));
        }
    }

    pub(crate) fn append_weights(&self, to: &mut Vec<f32>) {
        match self.weights {
            BatchWeights::PerInput(weights) => to.extend_from_slice(weights),
            BatchWeights::Shared(weight) => to.resize(to.len() + self.values.len(), weight),
        }
    }
}
