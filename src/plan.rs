//! The planned tier.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use blendlane_kernels::{self as kernels, Output, Values};
use bytemuck::cast_slice;

use crate::error::refused;
use crate::input::{output, threshold};
use crate::kind::kernel_kind;
use crate::{Backend, Error, Kind, Mode, Weights};

/// Blends inputs whose wiring is fixed, in one fused pass, with the same bits as an
/// [`Accumulator`](crate::Accumulator) that is given the same batches. Running never allocates.
///
/// ```
/// use blendlane::{Mode, Plan, Weights};
///
/// let mut plan = Plan::<f32>::new(2, &[(Mode::Absolute, &[0, 1]), (Mode::Additive, &[1])])?;
/// let mut out = [0.0; 2];
/// plan.run(&[100.0, 200.0, 50.0], Weights::PerBatch(&[1.0, 1.0]), &[0.0, 0.0], &mut out)?;
/// assert_eq!(out, [100.0, 250.0]);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan<K: Kind> {
    inner: kernels::Plan,
    kind: PhantomData<K>,
}

impl<K: Kind> Plan<K> {
    /// Plans for batches of inputs, each a mode and the channels that it feeds. The plan has
    /// threshold 1, and runs on the best back end.
    ///
    /// # Errors
    /// More than [`MAX_CHANNELS`](crate::MAX_CHANNELS) or 2³¹ − 1 inputs, a channel out of range,
    /// or a mode that the kind lacks.
    pub fn new(channel_count: usize, batches: &[(Mode, &[u16])]) -> Result<Self, Error> {
        let batches: Vec<_> =
            batches.iter().map(|&(mode, channels)| (mode.kernel(), channels)).collect();
        let inner =
            kernels::Plan::new(kernel_kind::<K>(), channel_count, &batches).map_err(refused)?;
        Ok(Self { inner, kind: PhantomData })
    }

    /// Blends one frame. `values`, and weights per input, hold the batches end to end.
    ///
    /// # Errors
    /// A slice of the wrong length.
    #[inline]
    pub fn run(
        &mut self,
        values: &[K::Value],
        weights: Weights<'_>,
        initial: &[K::Value],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.inner
            .run(Values::Flat(cast_slice(values)), &weights.kernel(), output(Some(initial), out))
            .map_err(refused)
    }

    /// As [`run`](Self::run), replacing each initial value with its result.
    #[inline]
    pub fn run_in_place(
        &mut self,
        values: &[K::Value],
        weights: Weights<'_>,
        in_out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.inner
            .run(Values::Flat(cast_slice(values)), &weights.kernel(), output(None, in_out))
            .map_err(refused)
    }

    /// As [`run`](Self::run), with each batch's values in a slice (or `Vec`) of their own.
    ///
    /// # Errors
    /// A slice of the wrong length, or a plan that came from [`reordered`](Self::reordered).
    pub fn run_batches(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        initial: &[K::Value],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.run_slices(batches, weights, output(Some(initial), out))
    }

    /// As [`run_batches`](Self::run_batches), replacing each initial value with its result.
    pub fn run_batches_in_place(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        in_out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.run_slices(batches, weights, output(None, in_out))
    }

    fn run_slices(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        output: Output<'_>,
    ) -> Result<(), Error> {
        let batch = |index: usize| cast_slice(batches[index].as_ref());
        self.inner
            .run(Values::Batches(batches.len(), &batch), &weights.kernel(), output)
            .map_err(refused)
    }

    /// The fastest plan for this wiring, and its order of inputs: its input `i` is this plan's
    /// input `order[i]`. It gives the same bits, and keeps the threshold, the back end and the
    /// meaning of [`Weights::PerBatch`]. The order may differ between releases.
    ///
    /// ```
    /// use blendlane::{Mode, Plan, Weights};
    ///
    /// let plan = Plan::<f32>::new(3, &[(Mode::Absolute, &[2, 0, 1])])?;
    /// let (mut fast, order) = plan.reordered();
    /// let values = [30.0, 10.0, 20.0];
    /// let moved: Vec<f32> = order.iter().map(|&input| values[input as usize]).collect();
    /// let mut out = [0.0; 3];
    /// fast.run_in_place(&moved, Weights::Uniform(1.0), &mut out)?;
    /// assert_eq!(out, [10.0, 20.0, 30.0]);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    #[must_use]
    pub fn reordered(&self) -> (Self, Vec<u32>) {
        let (inner, order) = self.inner.reordered();
        (Self { inner, kind: PhantomData }, order)
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.inner.counts()[0]
    }

    /// The number of inputs in all batches.
    pub fn input_count(&self) -> usize {
        self.inner.counts()[1]
    }

    /// The number of batches.
    pub fn batch_count(&self) -> usize {
        self.inner.counts()[2]
    }

    /// The total weight below which the initial value fills in.
    pub fn threshold(&self) -> f32 {
        self.inner.threshold.get()
    }

    /// Sets the threshold.
    ///
    /// # Errors
    /// A value that is not positive, finite and normal.
    pub fn set_threshold(&mut self, value: f32) -> Result<(), Error> {
        self.inner.threshold = threshold(value)?;
        Ok(())
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        Backend::of(self.inner.cpu())
    }

    /// Chooses the back end. Changing it plans again, so it is not for every frame.
    ///
    /// # Errors
    /// A back end that this CPU lacks.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        if backend != self.backend() {
            self.inner.set_cpu(backend.cpu()?, None);
        }
        Ok(())
    }
}

impl<K: Kind> fmt::Debug for Plan<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("channel_count", &self.channel_count())
            .field("input_count", &self.input_count())
            .field("batch_count", &self.batch_count())
            .field("threshold", &self.threshold())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}
