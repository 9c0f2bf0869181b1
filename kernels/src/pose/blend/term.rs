//! The terms of an average: weighted poses, and arithmetic on their translations and scales.

use super::sweep::Step;
use crate::pose::view::{SCALES, View, ViewMut};
use crate::rule::weight::Weight;
use crate::simd::Lanes;

/// Translations, and then scales.
type Linear<L> = [L; 6];

/// A pose with one weight for all of its joints.
#[derive(Clone, Copy)]
pub(super) struct Term<'a, L: Lanes> {
    pub pose: View<'a>,
    pub weight: Weight<L, true>,
}

/// Each `unsafe fn` needs the pose to have the step's joints.
impl<'a, L: Lanes<Float = f32>> Term<'a, L> {
    #[inline(always)]
    pub fn new(pose: View<'a>, weight: f32) -> Self {
        Self { pose, weight: unmasked(weight) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn scaled(self, step: Step<L>) -> Linear<L> {
        // SAFETY: `blend` found that the pose has the joints of every step.
        let mut linear = unsafe { load_linear(self.pose, step) };
        for plane in &mut linear {
            *plane = self.weight.value * *plane;
        }
        linear
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn add_to(self, mut sums: Linear<L>, step: Step<L>) -> Linear<L> {
        // SAFETY: `blend` found that the pose has the joints of every step.
        let terms = unsafe { self.scaled(step) };
        for plane in 0..6 {
            sums[plane] = sums[plane] + terms[plane];
        }
        sums
    }
}

#[inline(always)]
pub(super) fn unmasked<L: Lanes>(weight: f32) -> Weight<L, true> {
    Weight { value: L::splat(weight.into()), live: L::all() }
}

/// # Safety
/// The pose has the step's joints.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) unsafe fn load_linear<L: Lanes<Float = f32>>(pose: View, step: Step<L>) -> Linear<L> {
    // SAFETY: `blend` matched the pose to the tile, so the step's block has these six planes.
    let ([tx, ty, tz], [sx, sy, sz]) =
        unsafe { (pose.planes(step.at), pose.planes(step.at + SCALES)) };
    [tx, ty, tz, sx, sy, sz]
}

/// # Safety
/// `out` has the step's joints.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) unsafe fn store_linear<L: Lanes<Float = f32>>(
    out: &mut ViewMut,
    step: Step<L>,
    [tx, ty, tz, sx, sy, sz]: Linear<L>,
) {
    // SAFETY: `blend` matched the pose to the tile, so the step's block has these six planes.
    unsafe {
        out.store_planes(step.first, step.at, [tx, ty, tz]);
        out.store_planes(step.first, step.at + SCALES, [sx, sy, sz]);
    }
}

/// `sums + weight·values` in the live lanes. A dead lane adds `−0.0 · 0.0`, which changes nothing.
/// That has the bits of `Weight::add`, but an addition can take the sum straight from memory.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn add_masked<L: Lanes>(
    mut sums: Linear<L>,
    values: Linear<L>,
    weight: Weight<L>,
) -> Linear<L> {
    let factor = weight.keep(weight.value.negated()).negated();
    for plane in 0..6 {
        sums[plane] = sums[plane] + factor * weight.keep(values[plane]);
    }
    sums
}
