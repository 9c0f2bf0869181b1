//! The working memory of a running plan.

use alloc::vec::Vec;

use super::columns::Origin;
use super::wiring::BatchRange;
use crate::channel::accumulator::Sums;
use crate::dispatch::Cpu;
use crate::rule::Rule;
use crate::simd::{BLOCK, Lanes};

/// How much working memory a plan needs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    /// The channels and modes of a one-shot driver.
    pub channels: usize,
    pub modes: [bool; 4],
    /// Batches that may come in slices of their own.
    pub batches: usize,
    /// Inputs that must each be given their batch's weight.
    pub spread_inputs: usize,
}

/// Working memory that grows to fit each plan that uses it. It keeps nothing between frames.
#[derive(Clone, Debug)]
pub struct Scratch<R: Rule> {
    pub(super) sums: Sums<R>,
    pub(super) origins: Vec<Origin<R::Value>>,
    pub(super) weights: Vec<f32>,
}

impl<R: Rule> Default for Scratch<R> {
    fn default() -> Self {
        Self { sums: Sums::default(), origins: Vec::new(), weights: Vec::new() }
    }
}

impl<R: Rule> Scratch<R> {
    #[inline(always)]
    pub(super) fn fit(&mut self, needs: Needs) {
        self.sums.fit(needs.channels, needs.modes);
        if self.origins.len() < needs.batches
            || self.weights.len().saturating_sub(BLOCK) < needs.spread_inputs
        {
            self.grow(needs);
        }
    }

    #[cold]
    fn grow(&mut self, needs: Needs) {
        self.origins.resize(self.origins.len().max(needs.batches), Origin(core::ptr::null()));
        if needs.spread_inputs > 0 {
            self.weights.resize(self.weights.len().max(needs.spread_inputs + BLOCK), 0.0);
        }
    }
}

/// Gives each input of `ranges`, which lie in order, its batch's weight. `column` has a block to
/// spare.
#[inline(never)]
pub(super) fn spread_weights(cpu: Cpu, ranges: &[BatchRange], weights: &[f32], column: &mut [f32]) {
    run_kernel!(cpu, for<I> |ranges: &'a [BatchRange],
                             weights: &'a [f32],
                             column: &'a mut [f32]| {
        // Whole vectors spare a branch on each length. The next range overwrites the excess.
        for range in ranges {
            let weight = I::F32::splat(weights[range.batch as usize].into());
            let mut input = range.start as usize;
            loop {
                // SAFETY: the slice has just been cut to the width.
                unsafe { weight.store(column[input..input + I::F32::WIDTH].as_mut_ptr()) };
                input += I::F32::WIDTH;
                if input >= range.end as usize {
                    break;
                }
            }
        }
    });
}
