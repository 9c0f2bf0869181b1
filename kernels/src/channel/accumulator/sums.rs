//! The memory of the one-shot drivers, and blending a frame whose inputs are all at hand.

use core::mem::replace;
use core::ops::Range;

use super::deferred::States;
use super::mode_buffers::ModeBuffers;
use crate::channel::batch::Batch;
use crate::channel::output::{CheckedOutput, Output};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Rule};

/// The inputs of a frame, and where they land. Both lists can be gone through more than once.
pub struct Frame<'a, V> {
    /// Gives each batch of a mode to a function, in the order of blending.
    #[allow(clippy::type_complexity)]
    pub batches: &'a dyn Fn(Mode, &mut dyn FnMut(&Batch<V>)),
    /// Gives rising ranges that hold every channel with an input. Each starts on a block.
    #[allow(clippy::type_complexity)]
    pub fed: &'a dyn Fn(&mut dyn FnMut(Range<usize>)),
}

impl<V> core::fmt::Debug for Frame<'_, V> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Frame")
    }
}

/// Each channel's running sums. They hold nothing between frames.
#[derive(Clone, Debug)]
pub struct Sums<R: Rule> {
    /// For numbers. Other kinds give it no capacity.
    pub(super) buffers: ModeBuffers<R::Value>,
    /// For other kinds. Numbers give it no capacity.
    states: States<R>,
}

impl<R: Rule> Default for Sums<R> {
    fn default() -> Self {
        Self { buffers: ModeBuffers::new(0, [false; 4]), states: States::new(0) }
    }
}

impl<R: Rule> Sums<R> {
    /// Makes room for `channels` with inputs of the `modes` that are set.
    #[inline(always)]
    pub fn fit(&mut self, channels: usize, modes: [bool; 4]) {
        let fits = if R::IS_NUMBER {
            self.buffers.fits(channels, modes)
        } else {
            channels <= self.states.capacity()
        };
        if !fits {
            self.grow(channels, modes);
        }
    }

    #[cold]
    fn grow(&mut self, channels: usize, modes: [bool; 4]) {
        let capacity = self.buffers.capacity().max(self.states.capacity());
        // Growing by an eighth at least keeps the time linear when channels come one by one.
        let channels =
            if channels > capacity { channels.max(capacity + capacity / 8) } else { capacity };
        if R::IS_NUMBER {
            let modes = Mode::EACH.map(|mode| modes[mode as usize] || self.buffers.has(mode));
            self.buffers = ModeBuffers::new(channels, modes);
        } else {
            self.states = States::new(channels);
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
