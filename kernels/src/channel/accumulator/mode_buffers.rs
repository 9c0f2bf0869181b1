//! The one-shot driver for numbers: accumulate into a buffer for each mode, then combine.

use core::ops::Range;

use aligned_vec::avec;
use bytemuck::Zeroable;

use super::scatter_add::ScatterAdd;
use super::sums::cells;
use crate::channel::batch::{Batch, Channels, Weights};
use crate::channel::output::CheckedOutput;
use crate::rule::number::{empty, sum_count};
use crate::rule::{AnyMode, Known, Mode, Number, Rule, fixed, for_each_mode};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, LanesOf, Value};
use crate::{Aligned, Cpu, Threshold};

/// Below this many inputs, entering a vector back end costs more than it saves.
const FEW_INPUTS: usize = 16;
/// The same, for the channels of a `combine` or of a run.
const FEW_CHANNELS: usize = 4;

/// A cell of sums for each channel and mode. The cells of a mode that is not `used` are empty.
#[derive(Clone, Debug)]
pub(crate) struct ModeBuffers<V: Value> {
    /// The buffers end to end. Each has the `cells` of its channels.
    floats: Aligned<V::Float>,
    starts: [usize; 4],
    /// The channels of each buffer: the same for all, but zero for a mode that has none.
    channels: [usize; 4],
    used: [bool; 4],
}

/// Evaluates `$body` with `$add` ready to add `$batch` to the buffer of `$mode`. Each arm has a
/// fixed mode, and relative inputs share the code of absolute ones.
macro_rules! with_scatter_add {
    ($buffers:expr, $mode:expr, $batch:expr, |$add:ident| $body:expr) => {{
        $buffers.used[$mode as usize] = true;
        let cells = $buffers.floats.as_mut_ptr().wrapping_add($buffers.starts[$mode as usize]);
        let count = $buffers.channels[$mode as usize];
        macro_rules! arm {
            ($constant:ident) => {{
                // SAFETY: `ModeBuffers::new` gave each buffer a block more than its channels, unless
                // it has none.
                let $add = unsafe { ScatterAdd::new(fixed!($constant), cells, count, $batch) };
                $body
            }};
        }
        match $mode {
            Mode::Absolute | Mode::Relative => arm!(Absolute),
            Mode::Override => arm!(Override),
            Mode::Additive => arm!(Additive),
        }
    }};
}

impl<V: Value> ModeBuffers<V> {
    /// Empty buffers for up to `capacity` channels, for the `modes` that are set.
    pub fn new(capacity: usize, modes: [bool; 4]) -> Self {
        let (channels, mut end) = (modes.map(|has| if has { capacity } else { 0 }), 0);
        let starts = Mode::EACH.map(|mode| {
            let start = end;
            end += sum_count(mode) * cells(channels[mode as usize]);
            start
        });
        let floats = avec![[64]| V::Float::zeroed(); end];
        let mut buffers = Self { floats, starts, channels, used: modes };
        buffers.clear();
        buffers
    }

    pub fn clear(&mut self) {
        for mode in Mode::EACH {
            if core::mem::take(&mut self.used[mode as usize]) {
                let length = sum_count(mode) * cells(self.channels[mode as usize]);
                let buffer = &mut self.floats[self.starts[mode as usize]..][..length];
                buffer.as_chunks_mut().0.fill(empty::<V::Float>(mode));
            }
        }
    }

    #[inline(always)]
    pub fn add(&mut self, cpu: Cpu, mode: Mode, batch: &Batch<V>) {
        if batch.values().len() < FEW_INPUTS || cpu == Cpu::SCALAR {
            with_scatter_add!(self, mode, *batch, |add| add.add_one_by_one());
        } else if batch.has_weight_column() {
            cpu.run(Add::<V, true> { buffers: self, mode, batch });
        } else {
            cpu.run(Add::<V, false> { buffers: self, mode, batch });
        }
    }

    /// Adds unchecked columns if they are one short run, such as a track of a timeline. That is
    /// quicker to see than whether any channels are in range. Says whether it added them.
    #[inline(always)]
    pub fn add_short_run(
        &mut self,
        cpu: Cpu,
        mode: Mode,
        channels: &[u16],
        values: &[V],
        weights: &Weights,
    ) -> bool {
        (FEW_CHANNELS..=Channels::SHORT_RUN).contains(&channels.len())
            && cpu.run(AddShortRun { buffers: self, mode, channels, values, weights })
    }

    /// The modes that have had inputs. Their cells must now be combined, which empties them.
    #[inline(always)]
    pub fn end_frame(&mut self) -> [bool; 4] {
        core::mem::take(&mut self.used)
    }

    /// Finishes `channels`, which start on a block, and empties their cells of the `used` modes.
    #[inline(always)]
    pub fn combine(
        &mut self,
        cpu: Cpu,
        threshold: Threshold,
        used: [bool; 4],
        channels: Range<usize>,
        output: &CheckedOutput<V>,
    ) {
        let cpu = if channels.len() <= FEW_CHANNELS { Cpu::SCALAR } else { cpu };
        cpu.run(Combine { buffers: self, threshold, used, channels, output });
    }
}

/// Each form of weights has a kernel of its own, which then has no branch on them.
struct Add<'a, V: Value, const PER_INPUT: bool> {
    buffers: &'a mut ModeBuffers<V>,
    mode: Mode,
    batch: &'a Batch<'a, V>,
}

impl<V: Value, const PER_INPUT: bool> Kernel for Add<'_, V, PER_INPUT> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { buffers, mode, batch: &batch } = self;
        if const { LanesOf::<V, I>::WIDTH == 1 } {
            with_scatter_add!(buffers, mode, batch, |add| add.add_one_by_one());
        } else if batch.has_weight_column() != PER_INPUT {
            unreachable!("`ModeBuffers::add` chose the kernel by the weights");
        } else {
            with_scatter_add!(buffers, mode, batch, |add| add.add_all::<I>());
        }
    }
}

struct AddShortRun<'a, V: Value> {
    buffers: &'a mut ModeBuffers<V>,
    mode: Mode,
    channels: &'a [u16],
    values: &'a [V],
    weights: &'a Weights<'a>,
}

impl<V: Value> Kernel<bool> for AddShortRun<'_, V> {
    #[inline(always)]
    fn run<I: Isa>(self) -> bool {
        let Self { buffers, mode, channels, values, weights } = self;
        let Some(run) = Channels::short_run::<I>(channels, buffers.channels[mode as usize]) else {
            return false;
        };
        let Ok(batch) = Batch::new(run, values, weights) else { return false };
        // SAFETY: `short_run` found that the whole batch is one run.
        with_scatter_add!(buffers, mode, batch, |add| unsafe { add.add_run::<I>(0..values.len()) });
        true
    }
}

struct Combine<'a, V: Value> {
    buffers: &'a mut ModeBuffers<V>,
    threshold: Threshold,
    used: [bool; 4],
    channels: Range<usize>,
    output: &'a CheckedOutput<'a, V>,
}

impl<V: Value> Kernel for Combine<'_, V> {
    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let (Range { start, end }, used, width) =
            (self.channels.clone(), self.used, LanesOf::<V, I>::WIDTH);
        assert!(start.is_multiple_of(BLOCK) && end <= self.output.channel_count());
        for mode in 0..used.len() {
            assert!(!used[mode] || end <= self.buffers.channels[mode]);
        }
        let whole = end - end % width;
        // The usual sets of modes get loops of their own, with no branches inside.
        macro_rules! usual {
            ($($used:expr),+) => {
                if width == 1 || !self.threshold.is_one() {
                    start
                } $(else if used == $used {
                    // SAFETY: `whole` is whole vectors within the asserted bounds.
                    unsafe { self.combine::<I>($used, true, start..whole) };
                    whole
                })+ else {
                    start
                }
            };
        }
        let done = usual!(
            [true, false, false, false],
            [true, false, false, true],
            [true, true, false, true]
        );
        // SAFETY: `done` is whole vectors, and the bounds were asserted.
        unsafe { self.combine::<I>(used, false, done..end) };
    }
}

impl<V: Value> Combine<'_, V> {
    /// Finishes `channels`. If `is_usual`, the threshold is one.
    ///
    /// # Safety
    /// They start on a vector, and lie within the output and each used buffer. If `is_usual`, they are
    /// whole vectors.
    #[inline(always)]
    unsafe fn combine<I: Isa>(&mut self, used: [bool; 4], is_usual: bool, channels: Range<usize>) {
        let width = LanesOf::<V, I>::WIDTH;
        let (initial, out) = self.output.pointers();
        let (floats, starts) = (self.buffers.floats.as_mut_ptr(), self.buffers.starts);
        let known = Known {
            no_relative_inputs: !used[Mode::Relative as usize],
            threshold_is_one: is_usual,
            nan_is_redone: false,
        };
        let threshold = Lanes::splat(self.threshold.get().into());
        let mut first = channels.start;
        while first < channels.end {
            let count = if is_usual { width } else { width.min(channels.end - first) };
            let mut state = Number::<V>::start::<I>();
            for_each_mode!(mode => {
                if used[mode.get() as usize] {
                    let (plane, size) = (2 * mode.get() as usize, sum_count(mode));
                    // SAFETY: `first` is within this buffer, which has whole blocks.
                    let sums = unsafe { take(mode, floats.add(starts[plane / 2] + first * size)) };
                    state[plane..plane + size].copy_from_slice(&sums[..size]);
                }
            });
            // SAFETY: the channels lie within the output, and `count` of them are left.
            unsafe {
                let initial = V::read::<I>(initial.add(first), count);
                state = Number::<V>::settle::<I>(known, state, initial, threshold);
                if used[Mode::Override as usize] {
                    state = Number::<V>::apply_overrides::<I>(state);
                }
                V::write::<I>(Number::<V>::finish::<I>(state), out.add(first), count);
            }
            first += width;
        }
    }
}

/// Empties a vector of cells, and gives what they held as a vector for each sum.
///
/// # Safety
/// `WIDTH` cells of `mode` lie at `cells`.
#[inline(always)]
unsafe fn take<L: Lanes>(mode: impl AnyMode, cells: *mut L::Float) -> [L; 2] {
    let [first, second] = empty::<L>(mode);
    let emptied = L::zip(first, second);
    let mut sums = emptied;
    for half in 0..sum_count(mode) {
        // SAFETY: `WIDTH` cells are `sum_count` vectors.
        unsafe {
            sums[half] = L::load(cells.add(half * L::WIDTH));
            emptied[half].store(cells.add(half * L::WIDTH));
        }
    }
    if sum_count(mode) == 1 { sums } else { L::unzip(sums[0], sums[1]) }
}
