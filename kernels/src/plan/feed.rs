//! A checked frame of a plan, in the form that each driver reads.

use super::{Stretch, Wiring};
use crate::checked::{Batch, Channels, Ends};
use crate::dispatch::Kernel;
use crate::driver::planes::Frame;
use crate::driver::planned::{self, Feed, ROWS_AHEAD};
use crate::driver::sums::Sums;
use crate::lanes::{Isa, Lanes, low_bits, prefetch};
use crate::rows::{Block, Row, Section};
use crate::rule::Rule;
use crate::value::{LanesOf, Value};
use crate::{BLOCK, Mode, Threshold, Weights};

/// Rows over the caller's columns. Only `Plan::run_as` makes one, after matching every length:
/// `batches` is filled unless the values are flat and the weights are not per batch.
#[derive(Clone, Copy)]
pub(super) struct Packed<'a, V> {
    pub rows: &'a [Row],
    pub batches: &'a [u32],
    pub origins: &'a [usize],
    /// Whether each mode's rows read the columns from front to back.
    pub in_order: bool,
    pub flat: Option<&'a [V]>,
    pub weights: &'a Weights<'a>,
}

impl<V> Packed<'_, V> {
    /// The weight of all of a row's inputs, unless they have one each.
    /// # Safety
    /// `row` exists.
    #[inline(always)]
    unsafe fn shared_weight(&self, row: usize) -> f32 {
        match *self.weights {
            // SAFETY: the caller's promise, and there is a weight for each batch.
            Weights::PerBatch(weights) => unsafe {
                *weights.get_unchecked(*self.batches.get_unchecked(row) as usize)
            },
            Weights::Uniform(weight) => weight,
            Weights::PerInput(_) => 0.0,
        }
    }

    #[inline(always)]
    fn prefetch_input(&self, input: usize) {
        if let Some(values) = self.flat {
            prefetch(values.as_ptr().wrapping_add(input));
        }
        if let Weights::PerInput(weights) = self.weights {
            prefetch(weights.as_ptr().wrapping_add(input));
        }
    }
}

impl<V: Value> Feed<V> for Packed<'_, V> {
    #[inline(always)]
    unsafe fn prefetch(&self, row: usize) {
        if self.in_order {
            // SAFETY: the caller's promise.
            let first = unsafe { self.rows.get_unchecked(row) }.first_input as usize;
            self.prefetch_input(first + ROWS_AHEAD * BLOCK / 2);
        } else if let Some(row) = self.rows.get(row + ROWS_AHEAD / 3) {
            // A masked load waits for every line under its vector, whatever its mask.
            self.prefetch_input(row.first_input as usize);
            self.prefetch_input(row.first_input as usize + BLOCK - 1);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn read<I: Isa>(&self, row: usize, lane: usize) -> (V::Planes<I>, LanesOf<V, I>) {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: the row exists, and was cut from the wiring that the columns were matched to.
        // With a `lead`, flat columns hold a whole block from that far before its first input.
        unsafe {
            let Row { first_input, lanes, lead } = *self.rows.get_unchecked(row);
            let (first_input, lanes) = (first_input as usize, u32::from(lanes));
            let bits = if width == BLOCK { lanes } else { lanes >> lane & low_bits(width) };
            let (value, weight) = if let (Some(values), Some(lead)) = (self.flat, lead)
                && width < BLOCK
            {
                // Narrow back ends have no expanding load, and this row needs none.
                let input = first_input - usize::from(lead) + lane;
                let weight = match *self.weights {
                    Weights::PerInput(weights) => {
                        Lanes::load_weights(weights.as_ptr().add(input), width)
                    }
                    _ => LanesOf::<V, I>::splat(self.shared_weight(row).into()),
                };
                (V::read::<I>(values.as_ptr().add(input), width), weight)
            } else {
                let input = first_input + (lanes & low_bits(lane)).count_ones() as usize;
                let origin = match self.flat {
                    Some(values) => values.as_ptr(),
                    None => core::ptr::with_exposed_provenance(
                        *self.origins.get_unchecked(*self.batches.get_unchecked(row) as usize),
                    ),
                };
                let value = V::read_spread::<I>(origin.wrapping_add(input), bits);
                if let Weights::PerInput(weights) = self.weights {
                    return (value, Lanes::widen(Lanes::expand(weights.as_ptr().add(input), bits)));
                }
                (value, LanesOf::<V, I>::splat(self.shared_weight(row).into()))
            };
            (value, weight.keep(LanesOf::<V, I>::mask(bits)))
        }
    }
}

pub(super) struct RunRows<'a, R: Rule> {
    pub blocks: &'a [Block],
    pub channels: usize,
    pub feed: Packed<'a, R::Value>,
    pub ends: Ends<'a, R::Value>,
    pub threshold: Threshold,
}

impl<R: Rule> Kernel for RunRows<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { blocks, channels, feed, ends, threshold } = self;

        // SAFETY: `rows::build` made these blocks and rows together.
        unsafe {
            // The common shapes each get a loop with no `match` left in it.
            match (feed.flat, *feed.weights) {
                (Some(values), Weights::PerInput(weights)) => {
                    let feed =
                        Packed { flat: Some(values), weights: &Weights::PerInput(weights), ..feed };
                    planned::run::<R, I>(blocks, channels, &feed, &ends, threshold);
                }
                (Some(values), Weights::PerBatch(weights)) if R::FOLDS_EARLY => {
                    let feed =
                        Packed { flat: Some(values), weights: &Weights::PerBatch(weights), ..feed };
                    planned::run::<R, I>(blocks, channels, &feed, &ends, threshold);
                }
                _ => planned::run::<R, I>(blocks, channels, &feed, &ends, threshold),
            }
        }
    }
}

/// Flat columns that match the wiring.
pub(super) struct Columns<'a, V> {
    pub wiring: &'a Wiring,
    pub values: &'a [V],
    pub weights: &'a Weights<'a>,
}

impl<V: Value> Columns<'_, V> {
    /// The longest parts that have one mode and, if it is not per input, one weight.
    #[inline(always)]
    fn part(&self, index: usize) -> (Mode, Batch<'_, V>) {
        let Wiring { channels, channel_count, sections, stretches, .. } = self.wiring;
        let (Section { mode, inputs }, weights) = match *self.weights {
            Weights::PerBatch(weights) => {
                let Stretch { batch, mode, inputs } = stretches[index];
                (Section { mode, inputs }, Weights::Uniform(weights[batch as usize]))
            }
            Weights::PerInput(weights) => {
                (sections[index], Weights::PerInput(&weights[sections[index].inputs.range()]))
            }
            uniform => (sections[index], uniform),
        };
        // SAFETY: `Plan::new` checked every channel of the wiring against its count.
        let channels =
            unsafe { Channels::checked_before(&channels[inputs.range()], *channel_count) };
        (
            mode,
            Batch::new(channels, &self.values[inputs.range()], &weights)
                .expect("the columns were cut alike"),
        )
    }
}

impl<V: Value> Frame<V> for Columns<'_, V> {
    #[inline(always)]
    fn batch_count(&self) -> usize {
        if matches!(self.weights, Weights::PerBatch(_)) {
            self.wiring.stretches.len()
        } else {
            self.wiring.sections.len()
        }
    }

    fn batch(&self, index: usize, mode: Mode) -> Option<Batch<'_, V>> {
        Some(self.part(index)).filter(|part| part.0 == mode).map(|part| part.1)
    }
}

pub(super) struct RunSums<'a, V> {
    pub sums: &'a mut Sums,
    pub frame: Columns<'a, V>,
    pub ends: Ends<'a, V>,
    pub threshold: Threshold,
}

impl<V: Value> Kernel for RunSums<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        for index in 0..self.frame.batch_count() {
            let (mode, batch) = self.frame.part(index);
            self.sums.warm(mode, batch.values().len());
            self.sums.add::<V, I>(mode, &batch, false);
        }
        self.sums.combine::<V, I>(&self.ends, self.threshold);
    }
}

/// Gives each input its batch's weight. `column` has a block to spare.
pub(super) struct Spread<'a> {
    pub stretches: &'a [Stretch],
    pub batch_weights: &'a [f32],
    pub column: &'a mut [f32],
}

impl Kernel for Spread<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        // Whole vectors spare a branch on each length; the next stretch overwrites the excess.
        for stretch in self.stretches {
            let weight = I::F32::splat(self.batch_weights[stretch.batch as usize].into());
            let mut input = stretch.inputs.start as usize;
            loop {
                // SAFETY: the slice has just been cut to the width.
                unsafe { weight.store(self.column[input..input + I::F32::WIDTH].as_mut_ptr()) };
                input += I::F32::WIDTH;
                if input >= stretch.inputs.end as usize {
                    break;
                }
            }
        }
    }
}
