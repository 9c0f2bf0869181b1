//! The one-shot driver for numbers: accumulate into a buffer per mode, then combine.
//!
//! A channel's two sums lie side by side in a cell, so that a scattered input costs one load and
//! one store. Each chunk of inputs is first turned into cell-shaped terms by vector code. The terms
//! are then merged into the cells run by run in aligned vectors, or else cell by cell.

use core::ops::Range;

use super::for_modes;
use super::runs::{CHUNK, Runs};
use crate::buffer::Buffer;
use crate::checked::{Batch, Ends, Threshold};
use crate::lanes::{Isa, Lanes, Scalar, low_bits};
use crate::rule::weight::Weight;
use crate::rule::{Number, Rule, number};
use crate::value::{LanesOf, Value};
use crate::{BLOCK, Mode};

/// Floats in one stage: a chunk of cells, with a block of margin on either side for masked lanes.
const STAGE: usize = BLOCK + 2 * CHUNK + 2 * BLOCK;
/// Below this many inputs, staging costs more than it saves.
const FEW_INPUTS: usize = 8;

/// Runs this long are mostly whole vectors, which need no staging.
const LONG_RUN: usize = 32;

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

/// Floats in a cell of `mode`.
const fn cell_size(mode: Mode) -> usize {
    if matches!(mode, Mode::Additive) { 1 } else { 2 }
}

/// The buffers of every mode, then two stages. Cells of an unused mode are empty.
#[derive(Clone, Debug)]
pub(crate) struct Sums {
    floats: Buffer,
    float_size: usize,
    channels: usize,
    /// Cells in each buffer: whole blocks, and two more for a run's last, masked vectors.
    cells: usize,
    used: [bool; 4],
}

impl Sums {
    pub fn new<V: Value>(channels: usize) -> Self {
        let cells = channels.next_multiple_of(BLOCK) + 2 * BLOCK;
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
                (base.add(2 * mode as usize * self.cells), base.add(7 * self.cells + BLOCK));
            with_shape!(mode, MODE => if LanesOf::<V, I>::HAS_SCATTER && hardware_scatter {
                gather_and_scatter::<V, I>(MODE, cells, channels, batch);
            } else if LanesOf::<V, I>::WIDTH == 1 || channels.len() < FEW_INPUTS {
                one_by_one(MODE, cells, channels, batch);
            } else {
                staged::<V, I>(MODE, cells, stage, channels, batch);
            })
        }
    }

    /// As `add`, without staging, which a short batch does not repay.
    #[inline(always)]
    pub fn add_short<V: Value, I: Isa>(&mut self, mode: Mode, batch: &Batch<V>) {
        let channels = batch.channels_below(self.channels);
        self.used[mode as usize] |= !channels.is_empty();
        // SAFETY: as in `add`.
        unsafe {
            let cells = self.base::<V>().add(2 * mode as usize * self.cells);
            with_shape!(mode, MODE => if batch.is_run() {
                fold_run::<V, I>(MODE, cells, channels[0].into(), batch, 0..channels.len());
            } else {
                one_by_one(MODE, cells, channels, batch);
            })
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

/// Reads a vector of cells as planes.
/// # Safety
/// `WIDTH` cells of `mode` are readable.
#[inline(always)]
unsafe fn get<L: Lanes>(mode: Mode, cells: *const L::Float) -> [L; 2] {
    // SAFETY: the caller's promise.
    unsafe {
        if cell_size(mode) == 1 {
            [L::load(cells); 2]
        } else {
            L::unzip(L::load(cells), L::load(cells.add(L::WIDTH)))
        }
    }
}

/// Writes planes as a vector of cells.
/// # Safety
/// `WIDTH` cells of `mode` are writable.
#[inline(always)]
unsafe fn put<L: Lanes>(mode: Mode, cells: *mut L::Float, first: L, second: L) {
    // SAFETY: the caller's promise.
    unsafe {
        if cell_size(mode) == 1 {
            first.store(cells);
        } else {
            let [low, high] = L::zip(first, second);
            low.store(cells);
            high.store(cells.add(L::WIDTH));
        }
    }
}

/// # Safety
/// `channels` are the batch's, and `cells` has a cell of `mode` for each.
#[inline(always)]
unsafe fn one_by_one<V: Value>(
    mode: Mode,
    cells: *mut V::Float,
    channels: &[u16],
    batch: &Batch<V>,
) {
    for (input, &channel) in channels.iter().enumerate() {
        // SAFETY: the caller's promise; a batch's columns have one length.
        unsafe {
            let cell = cells.add(usize::from(channel) * cell_size(mode));
            let value = V::read::<Scalar>(batch.values().as_ptr().add(input), 1).as_mut()[0];
            let before = get(mode, cell);
            let [first, second] = number::fold(mode, before, value, batch.weights(input, 1));
            put(mode, cell, first, second);
        }
    }
}

/// Folds `inputs`, whose channels are consecutive from `channel`, straight into their cells.
/// # Safety
/// The inputs are the batch's, and `cells` is padded as in `Sums` and has a cell for each.
#[inline(always)]
unsafe fn fold_run<V: Value, I: Isa>(
    mode: Mode,
    cells: *mut V::Float,
    channel: usize,
    batch: &Batch<V>,
    inputs: Range<usize>,
) {
    #[inline(always)]
    unsafe fn fold<V: Value, I: Isa>(
        mode: Mode,
        cells: *mut V::Float,
        batch: &Batch<V>,
        input: usize,
        count: usize,
    ) {
        // SAFETY: the caller's promise. Lanes past `count` have weight zero and keep their sums.
        unsafe {
            let value = V::read::<I>(batch.values().as_ptr().add(input), count).as_mut()[0];
            let weight = batch
                .weights::<LanesOf<V, I>>(input, count)
                .keep(LanesOf::<V, I>::mask(low_bits(count)));
            let [first, second] = number::fold(mode, get(mode, cells), value, weight);
            put(mode, cells, first, second);
        }
    }
    let (width, size) = (LanesOf::<V, I>::WIDTH, cell_size(mode));
    // SAFETY: the caller's promise.
    unsafe {
        let (mut input, mut cells) = (inputs.start, cells.add(channel * size));
        while input + width <= inputs.end {
            batch.prefetch(input + CHUNK);
            fold::<V, I>(mode, cells, batch, input, width);
            (input, cells) = (input + width, cells.add(width * size));
        }
        if input < inputs.end {
            fold::<V, I>(mode, cells, batch, input, inputs.end - input);
        }
    }
}

/// Folds whole vectors with hardware gather and scatter. A channel that a vector holds twice is
/// served in rounds, earliest lane first.
/// # Safety
/// As `one_by_one`, and the lanes have `HAS_SCATTER`.
#[inline(always)]
unsafe fn gather_and_scatter<V: Value, I: Isa>(
    mode: Mode,
    cells: *mut V::Float,
    channels: &[u16],
    batch: &Batch<V>,
) {
    let (width, size) = (LanesOf::<V, I>::WIDTH, cell_size(mode));
    for first in (0..channels.len()).step_by(width) {
        let count = width.min(channels.len() - first);
        // SAFETY: the caller's promise; only the `count` lanes that hold an input are touched.
        unsafe {
            let channels = channels.as_ptr().add(first);
            let value = V::read::<I>(batch.values().as_ptr().add(first), count).as_mut()[0];
            let weight = batch.weights(first, count);
            let mut waiting = low_bits(count);
            while waiting != 0 {
                let round = LanesOf::<V, I>::unrepeated(channels, waiting);
                let mut planes = [value; 2];
                for plane in 0..size {
                    planes[plane] = Lanes::gather(cells.add(plane), channels, size, round);
                }
                planes = number::fold(mode, planes, value, weight);
                for plane in 0..size {
                    planes[plane].scatter(cells.add(plane), channels, size, round);
                }
                waiting &= !round;
            }
        }
    }
}

/// # Safety
/// As `one_by_one`; `cells` is aligned and padded as in `Sums`, and `stage` is its first stage.
#[inline(always)]
unsafe fn staged<V: Value, I: Isa>(
    mode: Mode,
    cells: *mut V::Float,
    stage: *mut V::Float,
    channels: &[u16],
    batch: &Batch<V>,
) {
    let (width, size) = (LanesOf::<V, I>::WIDTH, cell_size(mode));
    // Where a run's vectors start to beat its cells, as measured.
    let short_run = if width >= 16 {
        4
    } else if width >= 8 {
        6
    } else {
        16
    };
    for start in (0..channels.len()).step_by(CHUNK) {
        let chunk = &channels[start..channels.len().min(start + CHUNK)];
        let runs = Runs::find::<I>(chunk);
        // SAFETY: the caller's promise. A stage holds a chunk, and a run's channels are in range.
        unsafe {
            if runs.reach(LONG_RUN) {
                for run in runs {
                    fold_run::<V, I>(
                        mode,
                        cells,
                        chunk[run.start].into(),
                        batch,
                        start + run.start..start + run.end,
                    );
                }
                continue;
            }
            let whole = chunk.len() - chunk.len() % width;
            for at in (0..whole).step_by(width) {
                batch.prefetch(start + at + CHUNK);
                stage_terms::<V, I>(mode, batch, start + at, width, stage.add(at * size));
            }
            if whole < chunk.len() {
                stage_terms::<V, I>(
                    mode,
                    batch,
                    start + whole,
                    chunk.len() - whole,
                    stage.add(whole * size),
                );
            }
            if runs.reach(short_run) {
                for run in runs {
                    let first = usize::from(*chunk.get_unchecked(run.start)) * size;
                    merge_run::<LanesOf<V, I>>(
                        mode,
                        cells,
                        first,
                        (run.end - run.start) * size,
                        stage.add(run.start * size),
                    );
                }
            } else {
                for (at, &channel) in chunk.iter().enumerate() {
                    merge_cell::<V::Float>(
                        mode,
                        cells.add(usize::from(channel) * size),
                        stage.add(at * size),
                    );
                }
            }
        }
    }
}

/// Writes the terms that `merged` takes for `count` inputs from `first`.
/// # Safety
/// Those inputs exist, `count <= WIDTH`, and `stage` has room for `WIDTH` cells in both stages.
#[inline(always)]
unsafe fn stage_terms<V: Value, I: Isa>(
    mode: Mode,
    batch: &Batch<V>,
    first: usize,
    count: usize,
    stage: *mut V::Float,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let value = V::read::<I>(batch.values().as_ptr().add(first), count).as_mut()[0];
        let weight = Weight::of(mode, batch.weights(first, count));
        if matches!(mode, Mode::Override) {
            put(mode, stage, Lanes::zero(), weight.fade(Lanes::splat(-0.0), value));
            put(mode, stage.add(STAGE), weight.remainder(), weight.remainder());
        } else {
            put(mode, stage, weight.negated_term(value), weight.keep(weight.value.negated()));
        }
    }
}

/// `cells` after the staged terms, with the bits of `number::fold`.
/// # Safety
/// `WIDTH` floats are readable at `terms` in both stages.
#[inline(always)]
unsafe fn merged<L: Lanes>(mode: Mode, cells: L, terms: *const L::Float) -> L {
    // SAFETY: the caller's promise.
    unsafe {
        let term = L::load(terms);
        if !matches!(mode, Mode::Override) {
            return cells - term;
        }
        let remainder = L::load(terms.add(STAGE));
        L::select(remainder.equals(L::zero()), term, remainder * cells + term)
    }
}

/// # Safety
/// `cell` and `terms` are each one cell of `mode`, and `terms` is in a stage.
#[inline(always)]
unsafe fn merge_cell<F: Lanes<Float = F>>(mode: Mode, cell: *mut F, terms: *const F) {
    // SAFETY: the caller's promise.
    unsafe {
        let last = cell_size(mode) - 1;
        // Both are read before either is written, so that they become one vector operation.
        let (first, second) =
            (merged(mode, *cell, terms), merged(mode, *cell.add(last), terms.add(last)));
        put(mode, cell, first, second);
    }
}

/// Merges `length` floats of terms into the cells from float `first`. The vectors are aligned to
/// the cells, so none splits a cache line and a repeated run is forwarded from its last store.
/// Their number depends on the length alone, which a branch predictor can follow.
/// # Safety
/// `cells` is an aligned buffer that holds the run and two vectors more; `terms` is in a stage.
#[inline(always)]
unsafe fn merge_run<L: Lanes>(
    mode: Mode,
    cells: *mut L::Float,
    first: usize,
    length: usize,
    terms: *const L::Float,
) {
    let skipped = first % L::WIDTH;
    let end = skipped + length;
    // SAFETY: the caller's promise; a stage's margins cover the lanes outside the run.
    unsafe {
        let (cells, terms) = (cells.add(first - skipped), terms.sub(skipped));
        if length <= L::WIDTH + cell_size(mode) {
            let bits = low_bits(length) << skipped;
            merge_lanes::<L>(mode, cells, terms, bits);
            merge_lanes::<L>(mode, cells.add(L::WIDTH), terms.add(L::WIDTH), bits >> L::WIDTH);
            return;
        }
        merge_lanes::<L>(mode, cells, terms, u32::MAX << skipped);
        let mut at = L::WIDTH;
        while at + L::WIDTH <= length {
            merged(mode, L::load(cells.add(at)), terms.add(at)).store(cells.add(at));
            at += L::WIDTH;
        }
        let bits = low_bits(end - at);
        merge_lanes::<L>(mode, cells.add(at), terms.add(at), bits);
        merge_lanes::<L>(
            mode,
            cells.add(at + L::WIDTH),
            terms.add(at + L::WIDTH),
            bits >> L::WIDTH,
        );
    }
}

/// # Safety
/// `WIDTH` floats are readable and writable at `cells`, and readable at `terms` in both stages.
#[inline(always)]
unsafe fn merge_lanes<L: Lanes>(
    mode: Mode,
    cells: *mut L::Float,
    terms: *const L::Float,
    bits: u32,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let before = L::load(cells);
        L::select(L::mask(bits), merged(mode, before, terms), before).store(cells);
    }
}
