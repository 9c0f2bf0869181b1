//! The planned tier.

use alloc::vec::Vec;

use blendlane_kernels::{self as kernels, Cpu, Kind as _, Output, Strategy, Values};
use bytemuck::cast_slice;

use super::kind::{KernelValue, output};
use crate::{Backend, Error, Kind, Mode, Order, Weights};

/// Blends inputs whose wiring is fixed, with the same bits as an
/// [`Accumulator`](crate::Accumulator) that is given the same batches. Running never allocates,
/// and refuses a slice of the wrong length. `docs/channels.md` has examples.
#[derive(Clone)]
pub struct Plan<K: Kind> {
    inner: kernels::Plan<K::Rule>,
    scratch: Scratch<K>,
}

impl<K: Kind> Plan<K> {
    /// Plans for batches of inputs, each a mode and the channels that it feeds. The plan has
    /// threshold 1, and runs on the best back end.
    ///
    /// # Errors
    /// More than [`MAX_CHANNELS`](crate::MAX_CHANNELS) or 2³¹ − 1 inputs, a channel out of range,
    /// or a mode that the kind lacks.
    pub fn new(channel_count: usize, batches: &[(Mode, &[u16])]) -> Result<Self, Error> {
        kernels::Plan::new(channel_count, batches).map(Self::of)
    }

    fn of(inner: kernels::Plan<K::Rule>) -> Self {
        Self { scratch: Scratch(inner.scratch()), inner }
    }

    /// Blends one frame. `values`, and weights per input, hold the batches end to end.
    #[inline]
    pub fn run(
        &mut self,
        values: &[K::Value],
        weights: Weights<'_>,
        initial: &[K::Value],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        let (values, output) = (Values::Flat(cast_slice(values)), output::<K>(Some(initial), out));
        K::Rule::run_plan(&self.inner, &mut self.scratch.0, values, &weights, output)
    }

    /// As [`run`](Self::run), replacing each initial value with its result.
    #[inline]
    pub fn run_in_place(
        &mut self,
        values: &[K::Value],
        weights: Weights<'_>,
        in_out: &mut [K::Value],
    ) -> Result<(), Error> {
        let (values, output) = (Values::Flat(cast_slice(values)), output::<K>(None, in_out));
        K::Rule::run_plan(&self.inner, &mut self.scratch.0, values, &weights, output)
    }

    /// As [`run`](Self::run), with each batch's values in a slice (or `Vec`) of their own.
    /// A [`reordered`](Self::reordered) or [`packed`](Self::packed) plan refuses it.
    pub fn run_batches(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        initial: &[K::Value],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.run_slices(batches, weights, output::<K>(Some(initial), out))
    }

    /// As [`run_batches`](Self::run_batches), replacing each initial value with its result.
    pub fn run_batches_in_place(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        in_out: &mut [K::Value],
    ) -> Result<(), Error> {
        self.run_slices(batches, weights, output::<K>(None, in_out))
    }

    fn run_slices(
        &mut self,
        batches: &[impl AsRef<[K::Value]>],
        weights: Weights<'_>,
        output: Output<'_, KernelValue<K>>,
    ) -> Result<(), Error> {
        let batch = |index: usize| cast_slice(batches[index].as_ref());
        let values = Values::Batches(batches.len(), &batch);
        K::Rule::run_plan(&self.inner, &mut self.scratch.0, values, &weights, output)
    }

    /// Working memory for [`run_shared`](Self::run_shared), already large enough for this plan.
    pub fn scratch(&self) -> Scratch<K> {
        Scratch(self.inner.scratch())
    }

    /// As [`run`](Self::run), with the caller's working memory. Threads can then share one plan.
    ///
    /// ```
    /// use blendlane::{Mode, Plan, Weights};
    ///
    /// let plan = Plan::<f32>::new(2, &[(Mode::Absolute, &[1, 0])])?;
    /// let mut results = [[0.0; 2]; 4];
    /// std::thread::scope(|threads| {
    ///     for out in &mut results {
    ///         threads.spawn(|| {
    ///             let mut scratch = plan.scratch();
    ///             plan.run_shared(&mut scratch, &[5.0, 7.0], Weights::Uniform(1.0), &[0.0; 2], out)
    ///         });
    ///     }
    /// });
    /// assert_eq!(results, [[7.0, 5.0]; 4]);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    #[inline]
    pub fn run_shared(
        &self,
        scratch: &mut Scratch<K>,
        values: &[K::Value],
        weights: Weights<'_>,
        initial: &[K::Value],
        out: &mut [K::Value],
    ) -> Result<(), Error> {
        let (values, output) = (Values::Flat(cast_slice(values)), output::<K>(Some(initial), out));
        K::Rule::run_plan(&self.inner, &mut scratch.0, values, &weights, output)
    }

    /// As [`run_shared`](Self::run_shared), replacing each initial value with its result.
    #[inline]
    pub fn run_shared_in_place(
        &self,
        scratch: &mut Scratch<K>,
        values: &[K::Value],
        weights: Weights<'_>,
        in_out: &mut [K::Value],
    ) -> Result<(), Error> {
        let (values, output) = (Values::Flat(cast_slice(values)), output::<K>(None, in_out));
        K::Rule::run_plan(&self.inner, &mut scratch.0, values, &weights, output)
    }

    /// A plan that takes its inputs in their fastest order, and that order: its input `i` is this
    /// plan's input `order[i]`. It gives the same bits, and keeps the threshold, the back end and
    /// the meaning of [`Weights::PerBatch`]. The order is the same on every CPU, but may differ
    /// between releases.
    #[must_use]
    pub fn reordered(&self) -> (Self, Vec<u32>) {
        let (inner, order) = self.inner.sorted(false);
        (Self::of(inner), order.inputs().into())
    }

    /// As [`reordered`](Self::reordered), with the channels renumbered too, which is faster still.
    /// The new plan's initial values and results are in the new order of channels.
    #[must_use]
    pub fn packed(&self) -> (Self, Order) {
        let (inner, order) = self.inner.sorted(true);
        (Self::of(inner), order)
    }

    /// The number of channels.
    pub fn channel_count(&self) -> usize {
        self.inner.counts().channels
    }

    /// The number of inputs in all batches.
    pub fn input_count(&self) -> usize {
        self.inner.counts().inputs
    }

    threshold_methods!(inner.threshold);

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        self.inner.cpu().backend()
    }

    /// Chooses a back end that this CPU has. Changing it plans again, so it is not for every frame.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        if backend != self.backend() {
            self.inner.set_cpu(Cpu::new(backend)?, Strategy::Fastest);
            self.scratch = self.scratch();
        }
        Ok(())
    }
}

debug_summary!(Plan<K: Kind>: channel_count, input_count, threshold, backend);

/// One thread's working memory for [`Plan::run_shared`]. It keeps nothing between frames, so it
/// serves any number of plans of its kind. It may allocate the first time that it runs a plan other
/// than the one that made it, and never again for that plan.
#[derive(Clone)]
pub struct Scratch<K: Kind>(kernels::Scratch<K::Rule>);

impl<K: Kind> Default for Scratch<K> {
    /// An empty scratch, which grows when it is first used.
    fn default() -> Self {
        Self(kernels::Scratch::default())
    }
}

debug_summary!(Scratch<K: Kind>);
