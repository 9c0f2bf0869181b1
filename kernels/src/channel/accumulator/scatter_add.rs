//! Adding a batch of numbers to one mode's buffer.
//!
//! A channel's two sums lie side by side in a cell, so that a scattered input costs one load and
//! one store:
//!
//! ```text
//! channel    0     1     2     3
//! buffer   |S W| |S W| |S W| |S W| …
//! ```
//!
//! Runs are added a vector of cells at a time. For scattered inputs the terms are still worked out
//! in vectors, and then applied cell by cell.

use core::mem::MaybeUninit;
use core::ops::Range;

use bytemuck::Zeroable;

use super::boundaries::{RunEnds, WINDOW, find_runs, for_each_run};
use crate::channel::batch::Batch;
use crate::rule::AnyMode;
use crate::rule::number::{self, Term, sum_count};
use crate::simd::{BLOCK, Float, Isa, Lanes, LanesOf, Scalar, Value, low_bits, prefetch};

/// From this mean length, a vector for each run beats single cells.
const SHORTEST_RUN: usize = 4;
/// How many inputs ahead the columns are prefetched.
const INPUTS_AHEAD: usize = 256;
/// How many inputs ahead the cells of runs are prefetched.
const CELLS_AHEAD: usize = 64;

type Pair<V> = <<V as Value>::Float as Float>::Pair;

/// A batch, and the buffer that it is added to.
pub(super) struct ScatterAdd<'a, V: Value, M> {
    mode: M,
    cells: *mut V::Float,
    channels: &'a [u16],
    batch: Batch<'a, V>,
}

impl<'a, V: Value, M: AnyMode> ScatterAdd<'a, V, M> {
    /// # Safety
    /// Unless `count` is zero, `cells` is valid for that many cells of `mode` and a block more, while
    /// the result lives.
    #[inline(always)]
    pub unsafe fn new(mode: M, cells: *mut V::Float, count: usize, batch: Batch<'a, V>) -> Self {
        Self { mode, cells, channels: batch.channels_below(count), batch }
    }

    /// Adds every input, by runs where they are long enough.
    #[inline(always)]
    pub fn add_all<I: Isa>(&self) {
        let count = self.channels.len();
        for start in (0..count).step_by(WINDOW) {
            let window = start..count.min(start + WINDOW);
            let mut ends = RunEnds::default();
            if !find_runs::<I>(&self.channels[window.clone()], SHORTEST_RUN, &mut ends) {
                // SAFETY: the window ends within the batch.
                unsafe { self.add_scattered::<I>(window) };
                continue;
            }
            let ahead = CELLS_AHEAD.min(count - window.end);
            for_each_run!(run in ends, start => {
                // SAFETY: `find_runs` found these inputs to be a run, and `ahead` more follow the
                // window.
                unsafe {
                    let later = self.cell_of(run.start + ahead);
                    prefetch(later);
                    prefetch(later.wrapping_byte_add(64));
                    self.add_run::<I>(run);
                }
            });
        }
    }

    /// Adds every input with no vectors.
    #[inline(always)]
    pub fn add_one_by_one(&self) {
        for input in 0..self.channels.len() {
            // SAFETY: the loop stays within the batch.
            unsafe { self.add_one::<Scalar>(input, self.cell_of(input)) };
        }
    }

    /// # Safety
    /// `inputs` are a run of the batch, and not empty.
    #[inline(always)]
    pub unsafe fn add_run<I: Isa>(&self, inputs: Range<usize>) {
        let (width, mut first) = (LanesOf::<V, I>::WIDTH, inputs.start);
        // SAFETY: a run's cells are consecutive, and `new` was given a spare block for its last
        // vector. That vector reads no further than the batch's end.
        unsafe {
            let size = sum_count(self.mode);
            let (mut cells, mut left) = (self.cell_of(first), inputs.end - first);
            while left >= width {
                let (value, weight) = self.read::<I>(first, width);
                self.add_vector(cells, value, weight);
                (first, cells, left) = (first + width, cells.add(width * size), left - width);
            }
            if left == 1 {
                self.add_one::<I>(first, cells);
            } else if left > 1 {
                let (value, weight) = self.read::<I>(first, width.min(self.channels.len() - first));
                // Lanes past the run get weight zero, so their cells keep their sums.
                self.add_vector(cells, value, weight.keep(LanesOf::<V, I>::mask(low_bits(left))));
            }
        }
    }

    /// # Safety
    /// The batch has `inputs`.
    #[inline(always)]
    unsafe fn add_scattered<I: Isa>(&self, inputs: Range<usize>) {
        let (mode, size, width) = (self.mode, sum_count(self.mode), LanesOf::<V, I>::WIDTH);
        let mut staged = [MaybeUninit::<[V::Float; 2 * BLOCK]>::uninit(); 2];
        let amounts = staged.as_mut_ptr().cast::<V::Float>();
        let mut first = inputs.start;
        // SAFETY: each turn reads a block of `inputs`. `staged` has room for a block of cells twice
        // over, and a term is written before it is read.
        unsafe {
            let remainders = amounts.add(2 * BLOCK);
            while inputs.end - first >= BLOCK {
                self.batch.prefetch(first + INPUTS_AHEAD);
                for part in 0..BLOCK / width {
                    let (value, weight) = self.read::<I>(first + part * width, width);
                    let terms = self.terms_by_cell(value, weight);
                    for half in 0..size {
                        let at = (part * size + half) * width;
                        terms[half].amount.store(amounts.add(at));
                        terms[half].remainder.store(remainders.add(at));
                    }
                }
                for lane in 0..BLOCK {
                    let cell = self.cell_of(first + lane);
                    let (amount, remainder) =
                        (amounts.add(lane * size), remainders.add(lane * size));
                    if size == 1 || Pair::<V>::WIDTH == 1 {
                        for sum in 0..size {
                            let (amount, remainder) = (*amount.add(sum), *remainder.add(sum));
                            let sum = cell.add(sum);
                            *sum = Term { amount, remainder }.applied_to::<true>(mode, *sum);
                        }
                    } else {
                        let amount = Pair::<V>::load_some(amount, 2);
                        let term = Term { amount, remainder: Lanes::load_some(remainder, 2) };
                        term.applied_to::<true>(mode, Lanes::load_some(cell, 2))
                            .store_some(cell, 2);
                    }
                }
                first += BLOCK;
            }
            for input in first..inputs.end {
                self.add_one::<I>(input, self.cell_of(input));
            }
        }
    }

    /// # Safety
    /// The batch has `input`, and `cell` is its cell.
    #[inline(always)]
    unsafe fn add_one<I: Isa>(&self, input: usize, cell: *mut V::Float) {
        // SAFETY: of the batch and the buffer, only that input and that cell are touched. Each
        // one-lane load and store of `floats` stays within it.
        unsafe {
            let (value, weight) = self.read::<Scalar>(input, 1);
            if LanesOf::<V, I>::WIDTH == 1 {
                return self.add_vector(cell, value, weight);
            }
            // One lane of a vector masks with no branch, and updates both sums at once.
            let (mut floats, size) = ([V::Float::zeroed(); 2], sum_count(self.mode));
            value.store(&raw mut floats[0]);
            weight.store(&raw mut floats[1]);
            let value = Pair::<V>::load_first(&floats[0], 1);
            let [term, _] = self.terms_by_cell(value, Lanes::load_first(&floats[1], 1));
            term.applied_to::<true>(self.mode, Lanes::load_some(cell, size)).store_some(cell, size);
        }
    }

    /// # Safety
    /// `WIDTH` cells lie at `cells`.
    #[inline(always)]
    unsafe fn add_vector<L: Lanes>(&self, cells: *mut L::Float, value: L, weight: L) {
        let terms = self.terms_by_cell(value, weight);
        for half in 0..sum_count(self.mode) {
            // SAFETY: `WIDTH` cells are `sum_count` vectors.
            unsafe {
                let sums = cells.add(half * L::WIDTH);
                terms[half].applied_to::<true>(self.mode, L::load(sums)).store(sums);
            }
        }
    }

    /// The terms of a vector of inputs, interleaved as their cells are.
    #[inline(always)]
    fn terms_by_cell<L: Lanes>(&self, value: L, weight: L) -> [Term<L>; 2] {
        let [first, second] = number::terms::<L, true>(self.mode, value, weight);
        if sum_count(self.mode) == 1 {
            return [first, first];
        }
        let amounts = L::zip(first.amount, second.amount);
        let remainders = L::zip(first.remainder, second.remainder);
        [
            Term { amount: amounts[0], remainder: remainders[0] },
            Term { amount: amounts[1], remainder: remainders[1] },
        ]
    }

    /// # Safety
    /// The batch has `input`.
    #[inline(always)]
    unsafe fn cell_of(&self, input: usize) -> *mut V::Float {
        // SAFETY: in `new`, `channels_below` found that every channel has a cell.
        unsafe {
            self.cells.add(usize::from(*self.channels.get_unchecked(input)) * sum_count(self.mode))
        }
    }

    /// The values and weights of `count` inputs from `first`.
    ///
    /// # Safety
    /// The batch has them, and `count <= WIDTH`.
    #[inline(always)]
    unsafe fn read<I: Isa>(&self, first: usize, count: usize) -> (LanesOf<V, I>, LanesOf<V, I>) {
        // SAFETY: `Batch::new` found a value and a weight for each input.
        unsafe {
            let mut value = V::read::<I>(self.batch.values().as_ptr().add(first), count);
            (value.as_mut()[0], self.batch.weights(first, count))
        }
    }
}
