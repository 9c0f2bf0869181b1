//! The checks that `unsafe` code relies on, kept in types that cannot be made without them.

use core::marker::PhantomData;

use bytemuck::Pod;

use crate::lanes::{Isa, Lanes, Link, low_bits, prefetch};
use crate::{Kind, Mode, Weights};

/// The most channels in one object. `u16::MAX` is never a channel.
pub const MAX_CHANNELS: usize = u16::MAX as usize;

/// Why a call was refused. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fault {
    Length {
        argument: &'static str,
        expected: usize,
        actual: usize,
    },
    BatchLength {
        batch: usize,
        expected: usize,
        actual: usize,
    },
    Channel {
        batch: Option<usize>,
        position: usize,
        channel: u16,
        count: usize,
    },
    LayerLength {
        layer: usize,
        part: &'static str,
        expected: usize,
        actual: usize,
    },
    TooMany {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    Mode(Mode),
    /// A reordered plan was given one slice per batch.
    Reordered,
}

#[inline(always)]
pub(crate) fn check_length(
    argument: &'static str,
    expected: usize,
    actual: usize,
) -> Result<(), Fault> {
    if expected == actual { Ok(()) } else { Err(Fault::Length { argument, expected, actual }) }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::TooMany { what, count, limit }) }
}

#[inline(always)]
pub(crate) fn check_mode(kind: Kind, mode: Mode) -> Result<(), Fault> {
    if kind.allows(mode) { Ok(()) } else { Err(Fault::Mode(mode)) }
}

/// `bytes` as exactly `count` values.
#[inline(always)]
pub(crate) fn typed<'a, V: Pod>(
    argument: &'static str,
    bytes: &'a [u8],
    count: usize,
) -> Result<&'a [V], Fault> {
    let values = bytemuck::cast_slice(bytes);
    check_length(argument, count, values.len()).map(|()| values)
}

/// The total weight below which the initial value fills in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold(f32);

impl Threshold {
    /// The default.
    pub const ONE: Self = Self(1.0);

    /// `None` unless `value` is positive and normal, so that its reciprocal is finite.
    #[inline]
    pub fn new(value: f32) -> Option<Self> {
        (value.is_normal() && value > 0.0).then_some(Self(value))
    }

    /// The threshold.
    #[inline]
    pub fn get(self) -> f32 {
        self.0
    }
}

/// Channels that are all below `limit`.
#[derive(Clone, Copy)]
pub(crate) struct Channels<'a> {
    channels: &'a [u16],
    limit: usize,
}

impl<'a> Channels<'a> {
    /// The most channels that `Isa::links` takes.
    pub const SHORT_RUN: usize = 33;

    /// Inlined into a back end, the maximum is a vector loop.
    #[inline(always)]
    pub fn check(channels: &'a [u16], limit: usize) -> Result<Self, Fault> {
        let mut highest = 0;
        for &channel in channels {
            highest = highest.max(channel);
        }
        if usize::from(highest) < limit || channels.is_empty() {
            Ok(Self { channels, limit })
        } else {
            Err(first_out_of_range(channels, limit))
        }
    }

    /// As `check`. Stopping early keeps this a plain loop, with no vector set-up.
    #[inline(always)]
    pub fn check_few(channels: &'a [u16], limit: usize) -> Result<Self, Fault> {
        if channels.iter().all(|&channel| usize::from(channel) < limit) {
            Ok(Self { channels, limit })
        } else {
            Err(first_out_of_range(channels, limit))
        }
    }

    /// `Some` if these are up to `SHORT_RUN` consecutive channels in range, which is quicker to see.
    #[inline(always)]
    pub fn short_run<I: Isa>(channels: &'a [u16], limit: usize) -> Option<Self> {
        let (&first, count) = (channels.first()?, channels.len());
        let is_run = count <= Self::SHORT_RUN
            && usize::from(first) + count <= limit
            && I::links(channels, Link::Consecutive) == low_bits(count - 1);
        is_run.then_some(Self { channels, limit })
    }

    /// # Safety
    /// `check` has passed these channels with this limit.
    #[inline(always)]
    pub unsafe fn checked_before(channels: &'a [u16], limit: usize) -> Self {
        Self { channels, limit }
    }

    #[inline(always)]
    pub fn get(self) -> &'a [u16] {
        self.channels
    }
}

#[cold]
fn first_out_of_range(channels: &[u16], count: usize) -> Fault {
    let position = channels.iter().take_while(|&&channel| usize::from(channel) < count).count();
    Fault::Channel { batch: None, position, channel: channels[position], count }
}

/// One mode's inputs: columns of one length, whose channels are in range.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a, V> {
    channels: Channels<'a>,
    values: &'a [V],
    /// `Err` holds a weight for all.
    weights: Result<&'a [f32], f32>,
}

impl<'a, V: Pod> Batch<'a, V> {
    #[inline(always)]
    pub fn new(
        channels: Channels<'a>,
        values: &'a [V],
        weights: &Weights<'a>,
    ) -> Result<Self, Fault> {
        let count = channels.get().len();
        check_length("values", count, values.len())?;
        let weights = match *weights {
            Weights::Uniform(weight) => Err(weight),
            Weights::PerBatch(weights) => {
                check_length("weights", 1, weights.len()).map(|()| Err(weights[0]))?
            }
            Weights::PerInput(weights) => {
                check_length("weights", count, weights.len()).map(|()| Ok(weights))?
            }
        };
        Ok(Self { channels, values, weights })
    }

    /// The channels, which are all below `count`.
    #[inline(always)]
    pub fn channels_below(&self, count: usize) -> &'a [u16] {
        assert!(self.channels.limit <= count);
        self.channels.get()
    }

    #[inline(always)]
    pub fn values(&self) -> &'a [V] {
        self.values
    }

    /// The weights of `count` inputs from `first`; other lanes may hold anything.
    /// # Safety
    /// Those inputs exist, and `count <= WIDTH`.
    #[inline(always)]
    pub unsafe fn weights<L: Lanes>(&self, first: usize, count: usize) -> L {
        match self.weights {
            // SAFETY: `new` matched the weights to the inputs.
            Ok(weights) => unsafe { L::load_weights(weights.as_ptr().add(first), count) },
            Err(weight) => L::splat(weight.into()),
        }
    }

    /// The weights from `first` in the lanes of `bits`, and zero in the others.
    /// # Safety
    /// `bits < 1 << WIDTH`, and an input exists for each set bit.
    #[inline(always)]
    pub unsafe fn spread_weights<L: Lanes>(&self, first: usize, bits: u32) -> L {
        match self.weights {
            // SAFETY: `new` matched the weights to the inputs.
            Ok(weights) => unsafe {
                L::widen(L::Single::expand(weights.as_ptr().add(first), bits))
            },
            Err(weight) => L::splat(weight.into()).keep(L::mask(bits)),
        }
    }

    /// Asks for the value and weight of an input, which need not exist.
    #[inline(always)]
    pub fn prefetch(&self, input: usize) {
        prefetch(self.values.as_ptr().wrapping_add(input));
        if let Ok(weights) = self.weights {
            prefetch(weights.as_ptr().wrapping_add(input));
        }
    }

    pub fn append_weights(&self, to: &mut alloc::vec::Vec<f32>) {
        match self.weights {
            Ok(weights) => to.extend_from_slice(weights),
            Err(weight) => to.resize(to.len() + self.values.len(), weight),
        }
    }
}

/// Where a pass reads its initial values and writes its results.
#[derive(Debug)]
pub struct Output<'a, T = u8> {
    /// `None` reads them from `out`.
    pub initial: Option<&'a [T]>,
    /// The results.
    pub out: &'a mut [T],
}

/// An `Output` whose two sides hold `count` values each. They may be the same memory, so a driver
/// reads a channel's initial value before it writes its result.
pub(crate) struct Ends<'a, V> {
    initial: *const V,
    out: *mut V,
    count: usize,
    borrow: PhantomData<&'a mut [V]>,
}

impl<'a, V: Pod> Ends<'a, V> {
    #[inline(always)]
    pub fn new<T: Pod>(output: Output<'a, T>, count: usize) -> Result<Self, Fault> {
        let initial = output
            .initial
            .map(|initial| typed::<V>("initial", bytemuck::cast_slice(initial), count))
            .transpose()?;
        let out: &mut [V] = bytemuck::cast_slice_mut(output.out);
        check_length(if initial.is_some() { "out" } else { "in_out" }, count, out.len())?;
        let out = out.as_mut_ptr();
        Ok(Self {
            initial: initial.map_or(out.cast_const(), <[V]>::as_ptr),
            out,
            count,
            borrow: PhantomData,
        })
    }

    /// The initial values and the results, each valid for `count` values.
    #[inline(always)]
    pub fn pointers(&self, count: usize) -> (*const V, *mut V) {
        assert!(count == self.count);
        (self.initial, self.out)
    }
}
