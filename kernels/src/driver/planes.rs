//! The one-shot driver for kinds that need the initial value before some of their inputs.
//!
//! All of a frame's inputs are at hand. Each channel's state lies in planes, and the inputs are
//! folded into it mode by mode: row by row where rows are full enough, and else one by one.

use core::ops::Range;

use super::cut::{CHUNK, Cuts, for_parts, read_row};
use super::for_modes;
use crate::buffer::Buffer;
use crate::checked::{Batch, Ends, Threshold};
use crate::lanes::{Isa, Lanes, Link, Scalar};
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

/// Planes of floats, `stride` apart, each of whole blocks.
struct Store<R: Rule> {
    base: *mut FloatOf<R>,
    stride: usize,
}

impl<R: Rule> Store<R> {
    /// # Safety
    /// `first` is a channel, and a multiple of the width.
    #[inline(always)]
    unsafe fn get<I: Isa>(&self, first: usize) -> R::State<I> {
        let mut state = R::start::<I>();
        for (plane, lanes) in state.as_mut().iter_mut().enumerate() {
            // SAFETY: the caller's promise, and the whole blocks.
            *lanes = unsafe { Lanes::load(self.base.add(plane * self.stride + first)) };
        }
        state
    }

    /// # Safety
    /// `first` is a channel, and a multiple of the width.
    #[inline(always)]
    unsafe fn set<I: Isa>(&self, first: usize, mut state: R::State<I>) {
        for (plane, lanes) in state.as_mut().iter().enumerate() {
            // SAFETY: the caller's promise, and the whole blocks.
            unsafe { lanes.store(self.base.add(plane * self.stride + first)) };
        }
    }

    /// Folds one row.
    /// # Safety
    /// `inputs` are a row of the batch, whose channels `ends` and the planes both hold.
    #[inline(always)]
    unsafe fn fold<I: Isa>(
        &self,
        mode: Mode,
        batch: &Batch<R::Value>,
        inputs: Range<usize>,
        ends: &Ends<R::Value>,
        channel_count: usize,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            let (first, value, weight) =
                read_row::<_, I>(batch, batch.channels_below(channel_count), inputs);
            let count = Vector::<R, I>::WIDTH.min(channel_count - first);
            let initial = R::Value::read::<I>(ends.pointers(channel_count).0.add(first), count);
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
        for index in 0..frame.batch_count() {
            let Some(batch) = frame.batch(index, mode) else { continue };
            for (number, chunk) in batch.channels_below(channel_count).chunks(CHUNK).enumerate() {
                let (start, rows) =
                    (number * CHUNK, Cuts::find::<I>(chunk, Link::RisingWithin(width as u16)));
                if 2 * rows.count() <= chunk.len() {
                    for_parts!(inputs in rows, start => {
                        // SAFETY: these inputs were just found to be a row.
                        unsafe { self.fold::<I>(mode, &batch, inputs, ends, channel_count) };
                    });
                } else {
                    for input in start..start + chunk.len() {
                        // SAFETY: at a width of one, each input is a row.
                        unsafe {
                            self.fold::<Scalar>(mode, &batch, input..input + 1, ends, channel_count)
                        };
                    }
                }
            }
        }
    }
}

impl States {
    const fn stride(channels: usize) -> usize {
        channels.next_multiple_of(BLOCK)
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
