//! The one-shot driver for kinds that need the initial value before some of their inputs.
//!
//! All of a frame's inputs are at hand. Each channel's state lies in planes, and the inputs are
//! folded into it mode by mode: runs of consecutive channels as vectors, the rest one by one.

use super::for_modes;
use super::runs::{CHUNK, Runs};
use crate::buffer::Buffer;
use crate::checked::{Batch, Ends, Threshold};
use crate::lanes::{Isa, Lanes, Scalar, low_bits};
use crate::rule::{Rule, Vector};
use crate::value::Value;
use crate::{BLOCK, Mode};

/// A frame's inputs, as batches in the caller's order.
pub(crate) trait Frame<V> {
    fn batch_count(&self) -> usize;
    /// Batch `index`, if it has `mode`.
    fn batch(&self, index: usize, mode: Mode) -> Option<Batch<'_, V>>;
}

/// Room for the state of every channel.
#[derive(Clone, Debug)]
pub(crate) struct States {
    floats: Buffer,
    channels: usize,
}

type FloatOf<R> = <<R as Rule>::Value as Value>::Float;

/// Planes of floats, `stride` apart, each with a vector to spare after its last channel.
struct Store<R: Rule> {
    base: *mut FloatOf<R>,
    stride: usize,
}

impl<R: Rule> Store<R> {
    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn get<I: Isa>(&self, first: usize) -> R::State<I> {
        let mut state = R::start::<I>();
        for (plane, lanes) in state.as_mut().iter_mut().enumerate() {
            // SAFETY: the caller's promise, and the spare vector.
            *lanes = unsafe { Lanes::load(self.base.add(plane * self.stride + first)) };
        }
        state
    }

    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn set<I: Isa>(&self, first: usize, mut state: R::State<I>) {
        for (plane, lanes) in state.as_mut().iter().enumerate() {
            // SAFETY: the caller's promise, and the spare vector.
            unsafe { lanes.store(self.base.add(plane * self.stride + first)) };
        }
    }

    /// Folds `count` inputs from `input` into as many channels from `first`.
    /// # Safety
    /// Those inputs and channels exist, `count <= WIDTH`, and `initial` has a value per channel.
    #[inline(always)]
    unsafe fn fold<I: Isa>(
        &self,
        mode: Mode,
        batch: &Batch<R::Value>,
        input: usize,
        first: usize,
        count: usize,
        initial: *const R::Value,
    ) {
        // SAFETY: the caller's promise. Lanes past `count` have weight zero and keep their state.
        unsafe {
            let value = R::Value::read::<I>(batch.values().as_ptr().add(input), count);
            let weight = batch
                .weights::<Vector<R, I>>(input, count)
                .keep(Vector::<R, I>::mask(low_bits(count)));
            let initial = R::Value::read::<I>(initial.add(first), count);
            self.set::<I>(first, R::fold::<I>(mode, self.get::<I>(first), value, weight, initial));
        }
    }

    #[inline(always)]
    fn fold_frame<I: Isa>(
        &self,
        mode: Mode,
        frame: &dyn Frame<R::Value>,
        ends: &Ends<R::Value>,
        channel_count: usize,
    ) {
        let width = Vector::<R, I>::WIDTH;
        let (initial, _) = ends.pointers(channel_count);
        for index in 0..frame.batch_count() {
            let Some(batch) = frame.batch(index, mode) else { continue };
            for (number, chunk) in batch.channels_below(channel_count).chunks(CHUNK).enumerate() {
                let (start, runs) = (number * CHUNK, Runs::find::<I>(chunk));
                if width > 1 && runs.reach(3) {
                    for run in runs {
                        for at in (run.start..run.end).step_by(width) {
                            // SAFETY: the run's inputs have consecutive channels, all in range.
                            unsafe {
                                self.fold::<I>(
                                    mode,
                                    &batch,
                                    start + at,
                                    chunk[at].into(),
                                    width.min(run.end - at),
                                    initial,
                                )
                            };
                        }
                    }
                } else {
                    for (at, &channel) in chunk.iter().enumerate() {
                        // SAFETY: the input is the batch's, and its channel is in range.
                        unsafe {
                            self.fold::<Scalar>(
                                mode,
                                &batch,
                                start + at,
                                channel.into(),
                                1,
                                initial,
                            )
                        };
                    }
                }
            }
        }
    }
}

impl States {
    const fn stride(channels: usize) -> usize {
        channels.next_multiple_of(BLOCK) + BLOCK
    }

    const fn bytes<R: Rule>(channels: usize) -> usize {
        size_of::<R::State<Scalar>>() * Self::stride(channels)
    }

    pub fn new<R: Rule>(channels: usize) -> Self {
        Self { floats: Buffer::new(Self::bytes::<R>(channels)), channels }
    }

    #[inline(always)]
    pub fn run<R: Rule, I: Isa>(
        &mut self,
        frame: &dyn Frame<R::Value>,
        ends: &Ends<R::Value>,
        threshold: Threshold,
    ) {
        let (channels, width) = (self.channels, Vector::<R, I>::WIDTH);
        assert!(self.floats.view::<u8>().len() >= Self::bytes::<R>(channels));
        let store = Store::<R> {
            base: self.floats.view_mut().as_mut_ptr(),
            stride: Self::stride(channels),
        };
        let (initial, out) = ends.pointers(channels);
        let threshold = Lanes::splat(threshold.get().into());

        for first in (0..channels).step_by(width) {
            // SAFETY: `first` is a channel.
            unsafe { store.set::<I>(first, R::start::<I>()) };
        }
        for_modes!(MODE in [Absolute, Relative] { store.fold_frame::<I>(MODE, frame, ends, channels) });
        for first in (0..channels).step_by(width) {
            // SAFETY: `first` is a channel, and `ends` holds a value for each.
            unsafe {
                let initial = R::Value::read::<I>(initial.add(first), width.min(channels - first));
                store.set::<I>(first, R::settle::<I>(store.get::<I>(first), initial, threshold));
            }
        }
        for_modes!(MODE in [Override, Additive] { store.fold_frame::<I>(MODE, frame, ends, channels) });
        for first in (0..channels).step_by(width) {
            // SAFETY: as above.
            unsafe {
                R::Value::write::<I>(
                    R::finish::<I>(store.get::<I>(first)),
                    out.add(first),
                    width.min(channels - first),
                )
            };
        }
    }
}
