//! The one-shot driver for kinds that need the initial value before some of their inputs.
//!
//! It runs once a frame's inputs are all at hand. Each channel's state lies in planes, and the
//! inputs are folded into it mode by mode: a vector at a time along runs, and otherwise one by one.

use core::ops::Range;

use bytemuck::Zeroable;

use super::boundaries::{WINDOW, find_runs, for_each_run};
use crate::aligned::{Aligned, filled};
use crate::channel::batch::Batch;
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{FloatOf, Mode, Rule, Vector};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Scalar, Value, low_bits};

/// From this mean length, a vector for each run beats single inputs.
const SHORTEST_RUN: usize = 2;

/// Room for the state of every channel.
#[derive(Clone, Debug)]
pub(crate) struct States<R: Rule> {
    /// A plane for each float of a state.
    floats: Aligned<FloatOf<R>>,
    /// Floats in each plane: whole blocks for `capacity`, and one more for a run's last vector.
    stride: usize,
    capacity: usize,
}

/// Takes the batches of one mode, in the caller's order.
pub(crate) type Sink<'a, V> = &'a mut dyn FnMut(&Batch<V>);

impl<R: Rule> States<R> {
    const PLANES: usize = size_of::<R::State<Scalar>>() / size_of::<FloatOf<R>>();

    pub fn new(capacity: usize) -> Self {
        let stride = if capacity == 0 { 0 } else { capacity.next_multiple_of(BLOCK) + BLOCK };
        Self { floats: filled(Zeroable::zeroed(), Self::PLANES * stride), stride, capacity }
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Blends a frame. `batches` gives each batch of a mode to a sink.
    pub fn blend(
        &mut self,
        cpu: Cpu,
        threshold: Threshold,
        output: &CheckedOutput<R::Value>,
        batches: &dyn Fn(Mode, Sink<R::Value>),
    ) {
        let channels = output.channel_count();
        assert!(channels <= self.capacity);
        for (plane, &start) in R::start::<Scalar>().as_mut().iter().enumerate() {
            let mut float = Zeroable::zeroed();
            // SAFETY: a scalar vector is one float.
            unsafe { start.store(&raw mut float) };
            self.floats[plane * self.stride..][..channels].fill(float);
        }
        let frame = &Frame::<R> { planes: self.floats.as_mut_ptr(), stride: self.stride, output };
        for mode in Mode::EACH {
            if mode == Mode::Override {
                cpu.run(Sweep { frame, step: Step::Settle(threshold) });
            }
            batches(mode, &mut |batch| cpu.run(Fold { frame, mode, batch }));
        }
        cpu.run(Sweep { frame, step: Step::Finish });
    }
}

/// Planes with a block more than the channels of `output`. Only `States::blend` makes one.
struct Frame<'a, R: Rule> {
    planes: *mut FloatOf<R>,
    stride: usize,
    output: &'a CheckedOutput<'a, R::Value>,
}

impl<R: Rule> Frame<'_, R> {
    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn load<I: Isa>(&self, first: usize) -> R::State<I> {
        let mut state = R::start::<I>();
        for plane in 0..States::<R>::PLANES {
            // SAFETY: `States::new` made this many planes, each with a block after the last channel.
            state.as_mut()[plane] =
                unsafe { Lanes::load(self.planes.add(plane * self.stride + first)) };
        }
        state
    }

    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn store<I: Isa>(&self, first: usize, mut state: R::State<I>) {
        for plane in 0..States::<R>::PLANES {
            // SAFETY: `States::new` made this many planes, each with a block after the last channel.
            unsafe { state.as_mut()[plane].store(self.planes.add(plane * self.stride + first)) };
        }
    }

    /// # Safety
    /// `inputs` are a run of the batch, of 1 to `WIDTH` inputs.
    #[inline(always)]
    unsafe fn fold<I: Isa>(&self, mode: Mode, batch: &Batch<R::Value>, inputs: Range<usize>) {
        let (channels, count) = (self.output.channel_count(), inputs.end - inputs.start);
        let first = usize::from(batch.channels_below(channels)[inputs.start]);
        // SAFETY: the run feeds `count` channels from `first`, which `channels_below` found to be
        // in the output. Lanes past it get weight zero, so they keep their states.
        unsafe {
            let value = R::Value::read::<I>(batch.values().as_ptr().add(inputs.start), count);
            let weight = batch.weights::<Vector<R, I>>(inputs.start, count);
            let weight = weight.keep(Vector::<R, I>::mask(low_bits(count)));
            let initial = match mode {
                Mode::Relative => {
                    R::Value::read::<I>(self.output.pointers(channels).0.add(first), count)
                }
                _ => value,
            };
            self.store::<I>(
                first,
                R::fold::<I>(mode, self.load::<I>(first), value, weight, initial),
            );
        }
    }

    /// All back ends share this one copy.
    #[inline(never)]
    fn fold_one_by_one(&self, mode: Mode, batch: &Batch<R::Value>, inputs: Range<usize>) {
        assert!(inputs.end <= batch.values().len());
        for input in inputs {
            // SAFETY: the assertion found this input, and one input is a run.
            unsafe { self.fold::<Scalar>(mode, batch, input..input + 1) };
        }
    }
}

struct Fold<'a, R: Rule> {
    frame: &'a Frame<'a, R>,
    mode: Mode,
    batch: &'a Batch<'a, R::Value>,
}

impl<R: Rule> Kernel for Fold<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { frame, mode, batch } = self;
        let (channels, width) =
            (batch.channels_below(frame.output.channel_count()), Vector::<R, I>::WIDTH);
        if const { Vector::<R, I>::WIDTH == 1 } {
            return frame.fold_one_by_one(mode, batch, 0..channels.len());
        }
        for start in (0..channels.len()).step_by(WINDOW) {
            let window = start..channels.len().min(start + WINDOW);
            let Some(ends) = find_runs::<I>(&channels[window.clone()], SHORTEST_RUN) else {
                frame.fold_one_by_one(mode, batch, window);
                continue;
            };
            for_each_run!(run in ends, start => {
                for first in run.clone().step_by(width) {
                    // SAFETY: this is at most a vector of a run that `find_runs` found.
                    unsafe { frame.fold::<I>(mode, batch, first..run.end.min(first + width)) };
                }
            });
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Settle(Threshold),
    Finish,
}

/// Takes every channel through one step.
struct Sweep<'a, R: Rule> {
    frame: &'a Frame<'a, R>,
    step: Step,
}

impl<R: Rule> Kernel for Sweep<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { frame, step } = self;
        let (channels, width) = (frame.output.channel_count(), Vector::<R, I>::WIDTH);
        let (initial, out) = frame.output.pointers(channels);
        for first in (0..channels).step_by(width) {
            let count = width.min(channels - first);
            // SAFETY: `pointers` found a value for each channel, and `count` are left.
            unsafe {
                let state = frame.load::<I>(first);
                match step {
                    Step::Settle(threshold) => {
                        let initial = R::Value::read::<I>(initial.add(first), count);
                        let threshold = Lanes::splat(threshold.get().into());
                        frame.store::<I>(first, R::settle::<I>(state, initial, threshold));
                    }
                    Step::Finish => {
                        let result = R::finish::<I>(R::apply_overrides::<I>(state));
                        R::Value::write::<I>(result, out.add(first), count);
                    }
                }
            }
        }
    }
}
