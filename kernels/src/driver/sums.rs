//! The one-shot driver for numbers: accumulate into a buffer per mode, then combine.

use super::cells::{
    STAGE, by_chunk, cell_size, fold_run, gather_and_scatter, get, one_by_one, put,
};
use super::for_modes;
use crate::buffer::Buffer;
use crate::checked::{Batch, Ends, Threshold};
use crate::lanes::{Isa, Lanes, prefetch_all};
use crate::rule::{Number, Rule, number};
use crate::value::{LanesOf, Value};
use crate::{BLOCK, Mode};

/// Below this many inputs, setting up vectors costs more than it saves.
const FEW_INPUTS: usize = 16;

/// Evaluates `$body` with `$mode` a constant that folds as `$value` does: relative inputs differ
/// from absolute ones only in their buffer.
macro_rules! with_shape {
    ($value:expr, $mode:ident => $body:expr) => {
        match $value {
            Mode::Absolute | Mode::Relative => {
                const $mode: Mode = Mode::Absolute;
                $body
            }
            Mode::Override => {
                const $mode: Mode = Mode::Override;
                $body
            }
            Mode::Additive => {
                const $mode: Mode = Mode::Additive;
                $body
            }
        }
    };
}

/// The buffers of every mode, then two stages. Cells of an unused mode are empty.
#[derive(Clone, Debug)]
pub(crate) struct Sums {
    floats: Buffer,
    float_size: usize,
    channels: usize,
    /// Cells in each buffer: whole blocks, and one more for a run's last vector.
    cells: usize,
    used: [bool; 4],
}

impl Sums {
    pub fn new<V: Value>(channels: usize) -> Self {
        let cells = channels.next_multiple_of(BLOCK) + BLOCK;
        let float_size = size_of::<V::Float>();
        let floats = Buffer::new((7 * cells + 2 * STAGE) * float_size);
        let mut sums = Self { floats, float_size, channels, cells, used: [true; 4] };
        sums.clear::<V>();
        sums
    }

    pub fn clear<V: Value>(&mut self) {
        for mode in Mode::ALL {
            if core::mem::take(&mut self.used[mode as usize]) {
                let (size, empty) = (cell_size(mode), number::empty::<V::Float>(mode));
                let buffer = &mut self.floats.view_mut()[2 * mode as usize * self.cells..]
                    [..size * self.cells];
                buffer.chunks_exact_mut(2).for_each(|pair| pair.copy_from_slice(&empty));
            }
        }
    }

    #[inline(always)]
    fn base<V: Value>(&mut self) -> *mut V::Float {
        assert!(self.float_size == size_of::<V::Float>());
        self.floats.view_mut().as_mut_ptr()
    }

    #[inline(always)]
    pub fn add<V: Value, I: Isa>(&mut self, mode: Mode, batch: &Batch<V>, hardware_scatter: bool) {
        let channels = batch.channels_below(self.channels);
        self.used[mode as usize] |= !channels.is_empty();
        let base = self.base::<V>();
        // SAFETY: `new` laid out these buffers and stages, with a cell for each of these channels.
        unsafe {
            let (cells, stage) =
                (base.add(2 * mode as usize * self.cells), base.add(7 * self.cells));
            with_shape!(mode, MODE => if LanesOf::<V, I>::HAS_SCATTER && hardware_scatter {
                gather_and_scatter::<V, I>(MODE, cells, channels, batch);
            } else if LanesOf::<V, I>::WIDTH == 1 || channels.len() < FEW_INPUTS {
                one_by_one(MODE, cells, channels, batch);
            } else {
                by_chunk::<V, I>(MODE, cells, stage, channels, batch);
            })
        }
    }

    /// Folds the inputs into consecutive channels from the batch's first.
    #[inline(always)]
    pub fn add_run<V: Value, I: Isa>(&mut self, mode: Mode, batch: &Batch<V>) {
        let channels = batch.channels_below(self.channels);
        let first = usize::from(channels[0]);
        assert!(first + channels.len() <= self.channels);
        self.used[mode as usize] = true;
        // SAFETY: `new` laid out a cell for each of these channels, and a block to spare.
        unsafe {
            let cells = self.base::<V>().add(2 * mode as usize * self.cells);
            with_shape!(mode, MODE => {
                fold_run::<V, I>(MODE, cells.add(first * cell_size(MODE)), batch, 0..channels.len())
            })
        }
    }

    /// Asks for the cells of `mode` in order, if so many inputs are about to reach most of them.
    #[inline(always)]
    pub fn warm(&self, mode: Mode, inputs: usize) {
        if !self.used[mode as usize] && 4 * inputs >= self.cells {
            let plane = self.cells * self.float_size;
            let bytes =
                &self.floats.view::<u8>()[2 * mode as usize * plane..][..cell_size(mode) * plane];
            prefetch_all(bytes);
        }
    }

    /// Finishes every channel and empties its cells.
    #[inline(always)]
    pub fn combine<V: Value, I: Isa>(&mut self, ends: &Ends<V>, threshold: Threshold) {
        let (channels, cells, width) = (self.channels, self.cells, LanesOf::<V, I>::WIDTH);
        let (initial, out) = ends.pointers(channels);
        let base = self.base::<V>();
        let used = core::mem::take(&mut self.used);
        let threshold = Lanes::splat(threshold.get().into());
        let mut first = 0;
        while first < channels {
            let count = width.min(channels - first);
            let mut state = Number::<V>::start::<I>();
            for_modes!(MODE in [Absolute, Relative, Override, Additive] {
                if used[MODE as usize] {
                    let plane = 2 * MODE as usize;
                    // SAFETY: each buffer has cells for whole blocks of channels.
                    let taken = unsafe {
                        let cells = base.add(plane * cells + first * cell_size(MODE));
                        let (taken, [first, second]) = (get(MODE, cells), number::empty::<LanesOf<V, I>>(MODE));
                        put(MODE, cells, first, second);
                        taken
                    };
                    state[plane..plane + cell_size(MODE)].copy_from_slice(&taken[..cell_size(MODE)]);
                }
            });
            // SAFETY: `ends` holds a value for each channel, and `first + count` is within them.
            unsafe {
                let state = Number::<V>::settle::<I>(
                    state,
                    V::read::<I>(initial.add(first), count),
                    threshold,
                );
                V::write::<I>(Number::<V>::finish::<I>(state), out.add(first), count);
            }
            first += width;
        }
    }
}
