//! The one-shot tier.

use blendlane_kernels::{self as kernels, Kind as _};
use bytemuck::{cast_slice, cast_slice_mut};

use super::kind::output;
use crate::{Error, Kind, Mode, Weights};

/// Blends inputs whose wiring may change on every frame: add batches, then combine. The
/// [crate's first page](crate) has an example.
///
/// Numbers never allocate after [`new`](Self::new). Other kinds keep a frame's inputs until it is
/// combined, and allocate only for a frame with more inputs of some mode than any before it.
#[derive(Clone)]
pub struct Accumulator<K: Kind> {
    inner: kernels::Accumulator<K::Rule>,
}

impl<K: Kind> Accumulator<K> {
    /// An empty accumulator with threshold 1, on the best back end.
    ///
    /// # Errors
    /// More than [`MAX_CHANNELS`](crate::MAX_CHANNELS).
    pub fn new(channel_count: usize) -> Result<Self, Error> {
        Ok(Self { inner: kernels::Accumulator::new(channel_count)? })
    }

    /// Adds a batch: `values[i]` feeds `channels[i]`. A channel may appear any number of times.
    ///
    /// # Errors
    /// A channel out of range, columns of different lengths, or a mode that the kind lacks.
    #[inline]
    pub fn add(
        &mut self,
        mode: Mode,
        channels: &[u16],
        values: &[K::Value],
        weights: Weights<'_>,
    ) -> Result<(), Error> {
        K::Rule::add(&mut self.inner, mode, channels, cast_slice(values), &weights)
    }

    /// Writes every channel's result, and is then ready for the next frame.
    ///
    /// # Errors
    /// A slice that does not hold one value per channel. The frame's inputs are kept.
    #[inline]
    pub fn combine(&mut self, initial: &[K::Value], out: &mut [K::Value]) -> Result<(), Error> {
        K::Rule::combine(&mut self.inner, output::<K>(Some(initial), out))
    }

    /// As [`combine`](Self::combine), replacing each initial value with its result.
    #[inline]
    pub fn combine_in_place(&mut self, in_out: &mut [K::Value]) -> Result<(), Error> {
        K::Rule::combine(&mut self.inner, output::<K>(None, in_out))
    }

    /// As [`combine`](Self::combine), but `out[i]` gets the result of `channels[i]`. `initial`
    /// still holds one value per channel.
    ///
    /// # Errors
    /// A channel out of range, or a slice of the wrong length. The frame's inputs are kept.
    pub fn combine_gather(
        &mut self,
        initial: &[K::Value],
        channels: &[u16],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        K::Rule::combine_gather(&mut self.inner, cast_slice(initial), channels, cast_slice_mut(out))
    }

    /// Abandons the frame's inputs.
    pub fn clear(&mut self) {
        self.inner.clear();
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.inner.channel_count()
    }

    threshold_methods!(inner.threshold);
    backend_methods!(inner.cpu);
}

debug_summary!(Accumulator<K: Kind>: channel_count, threshold, backend);
