//! Folding a batch of numbers into one mode's buffer.
//!
//! A channel's two sums lie side by side in a cell, so that a scattered input costs one load and
//! one store. A chunk of inputs whose runs or rows are long enough is folded by those. Any other
//! is turned into cell-shaped terms by vector code, which are then merged cell by cell.

use core::ops::Range;

use super::cut::{CHUNK, Cuts, for_parts, read_row};
use crate::Mode;
use crate::checked::Batch;
use crate::lanes::{Isa, Lanes, Link, Scalar, low_bits, prefetch};
use crate::rule::number;
use crate::rule::weight::Weight;
use crate::value::{LanesOf, Value};

/// Floats in one stage: a chunk of cells.
pub(super) const STAGE: usize = 2 * CHUNK;
/// From this many inputs in the average run or row, a vector for each beats single cells.
const LONG_ENOUGH: usize = 5;

/// Floats in a cell of `mode`.
pub(super) const fn cell_size(mode: Mode) -> usize {
    if matches!(mode, Mode::Additive) { 1 } else { 2 }
}

/// Reads a vector of cells as planes.
/// # Safety
/// `WIDTH` cells of `mode` are readable.
#[inline(always)]
pub(super) unsafe fn get<L: Lanes>(mode: Mode, cells: *const L::Float) -> [L; 2] {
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
pub(super) unsafe fn put<L: Lanes>(mode: Mode, cells: *mut L::Float, first: L, second: L) {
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
/// `WIDTH` cells of `mode` are readable and writable.
#[inline(always)]
unsafe fn fold_cells<L: Lanes>(mode: Mode, cells: *mut L::Float, value: L, weight: L) {
    // SAFETY: the caller's promise.
    unsafe {
        if L::WIDTH > 1 && matches!(mode, Mode::Absolute) {
            // Shuffling the terms, not the cells, halves the shuffles.
            let weight = Weight::of(mode, weight);
            let [low, high] =
                L::zip(weight.negated_term(value), weight.keep(weight.value.negated()));
            (L::load(cells) - low).store(cells);
            (L::load(cells.add(L::WIDTH)) - high).store(cells.add(L::WIDTH));
        } else {
            let [first, second] = number::fold(mode, get(mode, cells), value, weight);
            put(mode, cells, first, second);
        }
    }
}

/// # Safety
/// `channels` are the batch's, and `cells` has a cell of `mode` for each.
#[inline(always)]
pub(super) unsafe fn one_by_one<V: Value>(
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
            fold_cells(mode, cell, value, batch.weights(input, 1));
        }
    }
}

/// Folds whole vectors with hardware gather and scatter. A channel that a vector holds twice is
/// served in rounds, earliest lane first.
/// # Safety
/// As `one_by_one`, and the lanes have `HAS_SCATTER`.
#[inline(always)]
pub(super) unsafe fn gather_and_scatter<V: Value, I: Isa>(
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
/// As `one_by_one`; `cells` holds whole blocks and one to spare, and `stage` is the first of two stages.
#[inline(always)]
pub(super) unsafe fn by_chunk<V: Value, I: Isa>(
    mode: Mode,
    cells: *mut V::Float,
    stage: *mut V::Float,
    channels: &[u16],
    batch: &Batch<V>,
) {
    let (width, size) = (LanesOf::<V, I>::WIDTH, cell_size(mode));
    // Rows need an expanding load, which 128-bit vectors lack.
    let has_rows = size_of::<LanesOf<V, I>>() > 16;
    for start in (0..channels.len()).step_by(CHUNK) {
        let chunk = &channels[start..channels.len().min(start + CHUNK)];
        let rows = if has_rows {
            Some(Cuts::find::<I>(chunk, Link::RisingWithin(width as u16)))
        } else {
            None
        };
        let row_count = rows.as_ref().map(Cuts::count);
        // SAFETY: the caller's promise. A stage holds a chunk, and a row lies within a block.
        unsafe {
            // Runs are not looked for where rows have shown that the inputs are scattered.
            if row_count.is_none_or(|rows| 2 * rows <= chunk.len()) {
                let runs = Cuts::find::<I>(chunk, Link::Consecutive);
                if runs.count() * LONG_ENOUGH <= chunk.len()
                    && row_count.is_none_or(|rows| runs.count() < rows)
                {
                    for_parts!(inputs in runs, start => {
                        // A run starts anywhere, so its vector of cells reaches into one more line.
                        for reach in (0..=size * width).step_by(64 / size_of::<V::Float>()) {
                            prefetch_cell(mode, cells.wrapping_add(reach), channels, inputs.start);
                        }
                        let channel = usize::from(*channels.get_unchecked(inputs.start));
                        fold_run::<V, I>(mode, cells.add(channel * size), batch, inputs);
                    });
                    continue;
                }
            }
            if let Some(rows) = rows
                && rows.count() * LONG_ENOUGH <= chunk.len()
            {
                for_parts!(inputs in rows, start => {
                    batch.prefetch(inputs.start + CHUNK);
                    prefetch_cell(mode, cells, channels, inputs.start);
                    let (channel, mut value, weight) = read_row::<V, I>(batch, channels, inputs);
                    fold_cells(mode, cells.add(channel * size), value.as_mut()[0], weight);
                });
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

/// Asks for the cell of an input some way after `input`.
#[inline(always)]
fn prefetch_cell<F>(mode: Mode, cells: *const F, channels: &[u16], input: usize) {
    if let Some(&later) = channels.get(input + CHUNK / 4) {
        prefetch(cells.wrapping_add(usize::from(later) * cell_size(mode)));
    }
}

/// Folds `inputs`, which feed consecutive channels.
/// # Safety
/// The batch has them, and `cells` has a cell of `mode` for each and a vector of cells to spare.
#[inline(always)]
pub(super) unsafe fn fold_run<V: Value, I: Isa>(
    mode: Mode,
    mut cells: *mut V::Float,
    batch: &Batch<V>,
    inputs: Range<usize>,
) {
    let (width, mut first) = (LanesOf::<V, I>::WIDTH, inputs.start);
    // SAFETY: the caller's promise. Lanes past the run have weight zero, and keep their sums.
    unsafe {
        while inputs.end - first >= width {
            batch.prefetch(first + CHUNK);
            let mut value = V::read::<I>(batch.values().as_ptr().add(first), width);
            fold_cells(mode, cells, value.as_mut()[0], batch.weights(first, width));
            (first, cells) = (first + width, cells.add(width * cell_size(mode)));
        }
        let count = inputs.end - first;
        if count > 0 {
            batch.prefetch(first + CHUNK);
            let mut value = V::read::<I>(batch.values().as_ptr().add(first), count);
            let weight = batch.weights::<LanesOf<V, I>>(first, count);
            fold_cells(
                mode,
                cells,
                value.as_mut()[0],
                weight.keep(LanesOf::<V, I>::mask(low_bits(count))),
            );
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
