//! The one-shot driver for kinds that need the initial value before some of their inputs.
//!
//! It runs once a frame's inputs are all at hand. Each channel's state lies in planes, and the
//! inputs are folded into it mode by mode: a vector at a time along runs, and otherwise one by one.

use core::ops::Range;

use aligned_vec::avec;
use bytemuck::Zeroable;

use super::boundaries::{RunEnds, WINDOW, find_runs, for_each_run};
use super::sums::{Frame, cells};
use crate::channel::batch::Batch;
use crate::channel::output::CheckedOutput;
use crate::rule::{FloatOf, Known, Mode, Rule, Vector};
use crate::simd::{Isa, Lanes, Scalar, Value, low_bits};
use crate::{Aligned, Cpu, Threshold};

/// From this mean length, a vector for each run beats single inputs.
const SHORTEST_RUN: usize = 2;

/// Room for the state of every channel.
#[derive(Clone, Debug)]
pub(crate) struct States<R: Rule> {
    /// A plane for each float of a state, with the `cells` of `capacity`.
    floats: Aligned<FloatOf<R>>,
    capacity: usize,
}

impl<R: Rule> States<R> {
    const PLANES: usize = size_of::<R::State<Scalar>>() / size_of::<FloatOf<R>>();

    pub fn new(capacity: usize) -> Self {
        Self { floats: avec![[64]| Zeroable::zeroed(); Self::PLANES * cells(capacity)], capacity }
    }

    /// Blends the channels that `frame` feeds.
    pub fn blend(
        &mut self,
        cpu: Cpu,
        threshold: Threshold,
        frame: &Frame<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        let channels = output.channel_count().min(self.capacity);
        let (floats, stride) = (self.floats.as_mut_ptr(), cells(self.capacity));
        let planes = &Planes::<R> { floats, stride, channels, output };
        let sweep = |step| (frame.fed)(&mut |channels| sweep(cpu, planes, step, channels));
        sweep(Step::Start);
        for mode in Mode::EACH {
            if mode == Mode::Override {
                sweep(Step::Settle(threshold));
            }
            (frame.batches)(mode, &mut |batch| fold(cpu, planes, mode, batch));
        }
        sweep(Step::Finish);
    }
}

/// Planes with a block more than `channels`, which `output` has. Only `States::blend` makes one.
struct Planes<'a, R: Rule> {
    floats: *mut FloatOf<R>,
    stride: usize,
    channels: usize,
    output: &'a CheckedOutput<'a, R::Value>,
}

impl<R: Rule> Planes<'_, R> {
    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn load<I: Isa>(&self, first: usize) -> R::State<I> {
        let mut state = R::start::<I>();
        for plane in 0..States::<R>::PLANES {
            // SAFETY: `States::new` made this many planes, each with a block after the last channel.
            state.as_mut()[plane] =
                unsafe { Lanes::load(self.floats.add(plane * self.stride + first)) };
        }
        state
    }

    /// # Safety
    /// `first` is a channel.
    #[inline(always)]
    unsafe fn store<I: Isa>(&self, first: usize, mut state: R::State<I>) {
        for plane in 0..States::<R>::PLANES {
            // SAFETY: `States::new` made this many planes, each with a block after the last channel.
            unsafe { state.as_mut()[plane].store(self.floats.add(plane * self.stride + first)) };
        }
    }

    /// # Safety
    /// `inputs` are a run of the batch, of 1 to `WIDTH` inputs.
    #[inline(always)]
    unsafe fn fold<I: Isa>(&self, mode: Mode, batch: &Batch<R::Value>, inputs: Range<usize>) {
        let (initial, count) = (self.output.pointers().0, inputs.end - inputs.start);
        let first = usize::from(batch.channels_below(self.channels)[inputs.start]);
        // SAFETY: the run feeds `count` channels from `first`, which `channels_below` found to be
        // in the output. Lanes past it get weight zero, so they keep their states.
        unsafe {
            let value = R::Value::read::<I>(batch.values().as_ptr().add(inputs.start), count);
            let weight = batch.weights::<Vector<R, I>>(inputs.start, count);
            let weight = weight.keep(Vector::<R, I>::mask(low_bits(count)));
            let initial = match mode {
                Mode::Relative => R::Value::read::<I>(initial.add(first), count),
                _ => value,
            };
            let state = R::fold::<I, true>(mode, self.load::<I>(first), value, weight, initial);
            self.store::<I>(first, state);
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

#[inline(always)]
fn fold<R: Rule>(cpu: Cpu, planes: &Planes<R>, mode: Mode, batch: &Batch<R::Value>) {
    run_kernel!(cpu, for<I, R: Rule> |planes: &'a Planes<'a, R>,
                                      mode: Mode,
                                      batch: &'a Batch<'a, R::Value>| {
        let (channels, width) = (batch.channels_below(planes.channels), Vector::<R, I>::WIDTH);
        if const { Vector::<R, I>::WIDTH == 1 } {
            return planes.fold_one_by_one(mode, batch, 0..channels.len());
        }
        for start in (0..channels.len()).step_by(WINDOW) {
            let window = start..channels.len().min(start + WINDOW);
            let mut ends = RunEnds::default();
            if !find_runs::<I>(&channels[window.clone()], SHORTEST_RUN, &mut ends) {
                planes.fold_one_by_one(mode, batch, window);
                continue;
            }
            for_each_run!(run in ends, start => {
                for first in run.clone().step_by(width) {
                    // SAFETY: this is at most a vector of a run that `find_runs` found.
                    unsafe { planes.fold::<I>(mode, batch, first..run.end.min(first + width)) };
                }
            });
        }
    });
}

#[derive(Clone, Copy)]
enum Step {
    Start,
    Settle(Threshold),
    Finish,
}

/// Takes some channels through one step.
#[inline(always)]
fn sweep<R: Rule>(cpu: Cpu, planes: &Planes<R>, step: Step, channels: Range<usize>) {
    run_kernel!(cpu, for<I, R: Rule> |planes: &'a Planes<'a, R>,
                                      step: Step,
                                      channels: Range<usize>| {
        let width = Vector::<R, I>::WIDTH;
        assert!(channels.end <= planes.channels);
        let (initial, out) = planes.output.pointers();
        for first in channels.clone().step_by(width) {
            let count = width.min(channels.end - first);
            // SAFETY: the assertion found these channels in the planes and the output.
            unsafe {
                let state = planes.load::<I>(first);
                match step {
                    Step::Start => planes.store::<I>(first, R::start::<I>()),
                    Step::Settle(threshold) => {
                        let initial = R::Value::read::<I>(initial.add(first), count);
                        let threshold = Lanes::splat(threshold.get().into());
                        let settled = R::settle::<I>(Known::default(), state, initial, threshold);
                        planes.store::<I>(first, settled);
                    }
                    Step::Finish => {
                        let result = R::finish::<I>(R::apply_overrides::<I>(state));
                        R::Value::write::<I>(result, out.add(first), count);
                    }
                }
            }
        }
    });
}
