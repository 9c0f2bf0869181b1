//! The memory of the one-shot drivers, and blending a frame whose inputs are all at hand.

use core::mem::replace;
use core::ops::Range;

use super::deferred::States;
use super::mode_buffers::ModeBuffers;
use crate::channel::batch::Batch;
use crate::channel::output::{CheckedOutput, Output};
use crate::rule::{Mode, Rule};
use crate::{BLOCK, Cpu, Threshold};

/// The inputs of a frame, and where they land. Both lists can be gone through more than once.
#[allow(clippy::type_complexity, missing_debug_implementations)]
pub struct Frame<'a, V> {
    /// Gives each batch of a mode to a function, in the order of blending.
    pub batches: &'a dyn Fn(Mode, &mut dyn FnMut(&Batch<V>)),
    /// Gives rising ranges that hold every channel with an input. Each starts on a block.
    pub fed: &'a dyn Fn(&mut dyn FnMut(Range<usize>)),
}

/// Whole blocks for `channels`, and one more for a run's last vector.
#[inline(always)]
pub(super) fn cells(channels: usize) -> usize {
    if channels == 0 { 0 } else { channels.next_multiple_of(BLOCK) + BLOCK }
}

/// Each channel's running sums. They hold nothing between frames.
#[derive(Clone, Debug)]
pub struct Sums<R: Rule> {
    /// For numbers. Other kinds give it no capacity.
    pub(super) buffers: ModeBuffers<R::Value>,
    /// For other kinds. Numbers give it no capacity.
    states: States<R>,
    /// What there is room for.
    capacity: usize,
    modes: [bool; 4],
}

impl<R: Rule> Default for Sums<R> {
    fn default() -> Self {
        let modes = [false; 4];
        Self { buffers: ModeBuffers::new(0, modes), states: States::new(0), capacity: 0, modes }
    }
}

impl<R: Rule> Sums<R> {
    /// Makes room for `channels` with inputs of the `modes` that are set.
    #[inline(always)]
    pub fn fit(&mut self, channels: usize, modes: [bool; 4]) {
        let lacks_a_mode = R::IS_NUMBER && (0..4).any(|mode| modes[mode] && !self.modes[mode]);
        if channels > 0 && (channels > self.capacity || lacks_a_mode) {
            self.grow(channels, modes);
        }
    }

    #[cold]
    fn grow(&mut self, channels: usize, modes: [bool; 4]) {
        if channels > self.capacity {
            // Growing by an eighth at least keeps the time linear when channels come one by one.
            self.capacity = channels.max(self.capacity + self.capacity / 8);
        }
        self.modes = core::array::from_fn(|mode| modes[mode] || self.modes[mode]);
        if R::IS_NUMBER {
            self.buffers = ModeBuffers::new(self.capacity, self.modes);
        } else {
            self.states = States::new(self.capacity);
        }
    }

    /// `blend`, which also gives the other channels their initial values.
    #[inline(always)]
    pub(crate) fn blend_level(
        &mut self,
        cpu: Cpu,
        threshold: Threshold,
        frame: &Frame<R::Value>,
        output: Output<R::Value>,
    ) {
        let (count, in_place, mut end) = (output.out.len(), output.initial.is_none(), 0);
        let output = output.check(count).expect("there is an initial value for each result");
        if !in_place {
            (frame.fed)(&mut |fed| output.leave_idle::<R>(replace(&mut end, fed.end)..fed.start));
            output.leave_idle::<R>(end..count);
        }
        self.blend(cpu, threshold, frame, &output);
    }

    /// Blends the channels that `frame` feeds. Panics unless they and its modes fit.
    #[inline(never)]
    pub(crate) fn blend(
        &mut self,
        cpu: Cpu,
        threshold: Threshold,
        frame: &Frame<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        if const { !R::IS_NUMBER } {
            return self.states.blend(cpu, threshold, frame, output);
        }
        let buffers = &mut self.buffers;
        for mode in Mode::EACH {
            (frame.batches)(mode, &mut |batch| buffers.add(cpu, mode, batch));
        }
        let used = buffers.end_frame();
        (frame.fed)(&mut |channels| buffers.combine(cpu, threshold, used, channels, output));
    }
}
