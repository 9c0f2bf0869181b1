//! The driver: each block folds its rows in registers, and finishes at once.
//!
//! It works in place, from the lowest level to the highest, so each level's result is the next
//! one's initial value. A channel that a level does not feed keeps its bits.

use core::marker::PhantomData;

use bytemuck::{Zeroable, cast_slice};

use super::pages::{Heights, Page, Pages};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{AnyMode, Mode, Rule, Vector, for_each_mode};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Value, prefetch};

/// Blocks run in the order of their shapes, so no hardware prefetcher can find their channels.
const BLOCKS_AHEAD: usize = 4;

/// How far ahead of the row in hand its page is prefetched.
const ROWS_AHEAD: usize = 16;

/// The most vectors of a block that are folded side by side.
const MOST_TOGETHER: usize = 4;

/// Applies every level to `in_out`. Every block must start within it.
pub(super) fn blend<R: Rule>(
    cpu: Cpu,
    pages: &Pages,
    threshold: Threshold,
    in_out: &mut [R::Value],
) {
    let (whole, rest) = in_out.as_chunks_mut();
    // A padded copy of the last block spares the driver any partial load or store.
    let mut last = [R::Value::zeroed(); BLOCK];
    last[..rest.len()].copy_from_slice(rest);
    cpu.run(Fold::<R> { pages, threshold, whole, last: &mut last, rule: PhantomData });
    rest.copy_from_slice(&last[..rest.len()]);
}

struct Fold<'a, R: Rule> {
    pages: &'a Pages,
    threshold: Threshold,
    whole: &'a mut [[R::Value; BLOCK]],
    last: &'a mut [R::Value; BLOCK],
    rule: PhantomData<R>,
}

/// The rows of one block, one mode after another.
struct Stacks<'a, V> {
    values: &'a [[V; BLOCK]],
    weights: &'a [[f32; BLOCK]],
    heights: Heights,
}

impl<R: Rule> Kernel for Fold<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { pages, whole, last, .. } = self;
        let threshold = Lanes::splat(self.threshold.get().into());
        let mut following = pages.first;
        while let Some(page) = following {
            let page = page as usize;
            let Page { shape, blocks, next } = &pages.pages[page];
            following = *next;
            if let Some(next) = following {
                pages.prefetch_start(next as usize);
            }
            let (heights, rows) = (shape.heights, shape.rows());
            let mut values = cast_slice::<_, R::Value>(&pages.values[page]).as_chunks().0;
            let mut weights = cast_slice::<_, f32>(&pages.weights[page]).as_chunks().0;
            for (place, &number) in blocks.iter().enumerate() {
                if let Some(&later) = blocks.get(place + BLOCKS_AHEAD) {
                    let channels = whole.as_ptr().wrapping_add(later.into());
                    prefetch(channels);
                    prefetch(channels.wrapping_add(1).wrapping_byte_sub(1));
                }
                let stacks = Stacks { values: &values[..rows], weights: &weights[..rows], heights };
                (values, weights) = (&values[rows..], &weights[rows..]);
                let channels = whole.get_mut(usize::from(number)).unwrap_or(last);
                fold_block::<R, I>(stacks, channels, threshold);
            }
        }
    }
}

#[inline(always)]
fn fold_block<R: Rule, I: Isa>(
    Stacks { values, weights, heights }: Stacks<R::Value>,
    channels: &mut [R::Value; BLOCK],
    threshold: Vector<R, I>,
) {
    let width = Vector::<R, I>::WIDTH;
    // Numbers leave registers to spare, so several vectors share each turn of a loop over rows.
    let together = if R::IS_NUMBER { MOST_TOGETHER.min(BLOCK / width) } else { 1 };
    for group in 0..BLOCK / (together * width) {
        let first = group * together * width;
        let mut initials = [R::Value::splat::<I>(Lanes::zero()); MOST_TOGETHER];
        let mut states = [R::start::<I>(); MOST_TOGETHER];
        for vector in 0..together {
            let from = channels[first + vector * width..][..width].as_ptr();
            // SAFETY: slicing to `width` checked that `from` has that many values.
            initials[vector] = unsafe { R::Value::read::<I>(from, width) };
        }
        let mut row = 0;
        for_each_mode!(mode => {
            if matches!(mode.get(), Mode::Override) {
                for vector in 0..together {
                    states[vector] = R::settle::<I>(states[vector], initials[vector], threshold);
                }
            }
            if matches!(mode.get(), Mode::Additive) && heights[Mode::Override as usize] > 0 {
                for vector in 0..together {
                    states[vector] = R::apply_overrides::<I>(states[vector]);
                }
            }
            let top = values.len().min(row + heights[mode.get() as usize] as usize);
            while row < top {
                if group == 0 {
                    let later = values.as_ptr().wrapping_add(row + ROWS_AHEAD);
                    for line in 0..size_of::<R::Value>() / 4 {
                        prefetch(later.wrapping_byte_add(64 * line));
                    }
                    prefetch(weights.as_ptr().wrapping_add(row + ROWS_AHEAD));
                }
                for vector in 0..together {
                    let lane = first + vector * width;
                    let values = values[row][lane..][..width].as_ptr();
                    let weights = weights[row][lane..][..width].as_ptr();
                    // SAFETY: slicing to `width` checked that both have that many elements.
                    let (value, weight) = unsafe {
                        (R::Value::read::<I>(values, width), Lanes::load_weights(weights, width))
                    };
                    states[vector] = R::fold::<I>(mode, states[vector], value, weight, initials[vector]);
                }
                row += 1;
            }
        });
        for vector in 0..together {
            let to = channels[first + vector * width..][..width].as_mut_ptr();
            // SAFETY: slicing to `width` checked that `to` has room for that many values.
            unsafe { R::Value::write::<I>(R::finish::<I>(states[vector]), to, width) };
        }
    }
}
