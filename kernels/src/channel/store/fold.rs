//! The driver: each block folds its rows in registers, and finishes at once.
//!
//! It works in place, from the lowest level to the highest, so each level's result is the next
//! one's initial value. A channel that a level does not feed keeps its bits.

use core::marker::PhantomData;

use bytemuck::{Zeroable, cast_slice};

use super::pages::{Heights, Page, Pages};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Rule, Vector, for_each_mode};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Value, prefetch};

/// Blocks run in the order of their shapes, so no hardware prefetcher can find their channels.
const BLOCKS_AHEAD: usize = 6;

/// The most vectors of a block that are folded side by side.
const MOST_TOGETHER: usize = 4;

/// Applies every level to `in_out`. Panics if a block starts past its end.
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

/// The rows of one block.
struct Stacks<'a, V> {
    values: &'a [[V; BLOCK]],
    weights: &'a [[f32; BLOCK]],
    /// Each mode's first row.
    bottoms: [usize; 4],
    heights: Heights,
    /// The values and weights of a later block, to prefetch row by row.
    later: (*const [V; BLOCK], *const [f32; BLOCK]),
}

impl<R: Rule> Kernel for Fold<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { pages, whole, last, .. } = self;
        let threshold = Lanes::splat(self.threshold.get().into());
        let mut order = pages.in_order().peekable();
        while let Some(page) = order.next() {
            let next_page = order.peek().copied().unwrap_or(page);
            let Page { shape, blocks } = &pages.pages[page];
            let values = cast_slice::<_, R::Value>(&pages.values[page]).as_chunks().0;
            let weights = cast_slice::<_, f32>(&pages.weights[page]).as_chunks().0;
            let (rows, ahead) = (shape.rows(), BLOCKS_AHEAD.min(blocks.len()));
            let bottoms = Mode::ALL.map(|mode| shape.bottom(mode) as usize);
            for (place, block) in blocks.iter().enumerate() {
                let (later_page, later) = match (place + ahead).checked_sub(blocks.len()) {
                    None => (page, place + ahead),
                    Some(past_the_end) => (next_page, past_the_end),
                };
                if let Some(later) = pages.pages[later_page].blocks.get(later) {
                    let channels = whole.as_ptr().wrapping_add(later.number.into());
                    prefetch(channels);
                    prefetch(channels.wrapping_add(1).wrapping_byte_sub(1));
                }
                let later_values = pages.values[later_page].as_ptr().cast::<[R::Value; BLOCK]>();
                let later_weights = pages.weights[later_page].as_ptr().cast::<[f32; BLOCK]>();
                let stacks = Stacks {
                    values: &values[place * rows..][..rows],
                    weights: &weights[place * rows..][..rows],
                    bottoms,
                    heights: block.heights,
                    later: (
                        later_values.wrapping_add(later * rows),
                        later_weights.wrapping_add(later * rows),
                    ),
                };
                let number = usize::from(block.number);
                let channels = if number == whole.len() { &mut *last } else { &mut whole[number] };
                fold_block::<R, I>(&stacks, channels, threshold);
            }
        }
    }
}

#[inline(always)]
fn fold_block<R: Rule, I: Isa>(
    stacks: &Stacks<R::Value>,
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
            // SAFETY: the slice holds a vector of values.
            initials[vector] = unsafe { R::Value::read::<I>(from, width) };
        }
        for_each_mode!(MODE => {
            if matches!(MODE, Mode::Override) {
                for vector in 0..together {
                    states[vector] = R::settle::<I>(states[vector], initials[vector], threshold);
                }
            }
            if matches!(MODE, Mode::Additive) && stacks.heights[Mode::Override as usize] > 0 {
                for vector in 0..together {
                    states[vector] = R::apply_overrides::<I>(states[vector]);
                }
            }
            let bottom = stacks.bottoms[MODE as usize];
            let top = stacks.values.len().min(bottom + stacks.heights[MODE as usize] as usize);
            for row in bottom..top {
                if group == 0 {
                    for line in 0..size_of::<R::Value>() / 4 {
                        prefetch(stacks.later.0.wrapping_add(row).wrapping_byte_add(64 * line));
                    }
                    prefetch(stacks.later.1.wrapping_add(row));
                }
                for vector in 0..together {
                    let lane = first + vector * width;
                    let values = stacks.values[row][lane..][..width].as_ptr();
                    let weights = stacks.weights[row][lane..][..width].as_ptr();
                    // SAFETY: each slice holds a vector.
                    let (value, weight) = unsafe {
                        (R::Value::read::<I>(values, width), Lanes::load_weights(weights, width))
                    };
                    states[vector] = R::fold::<I>(MODE, states[vector], value, weight, initials[vector]);
                }
            }
        });
        for vector in 0..together {
            let to = channels[first + vector * width..][..width].as_mut_ptr();
            // SAFETY: the slice holds a vector of values.
            unsafe { R::Value::write::<I>(R::finish::<I>(states[vector]), to, width) };
        }
    }
}
