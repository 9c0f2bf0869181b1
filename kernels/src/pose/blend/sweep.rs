//! Adding one or two weighted terms to a tile's sums.
//!
//! A rotation's sign waits for the sum before it, so folding all layers into one vector of joints
//! is one long chain that leaves the CPU idle. Instead the sums stay in the first-level cache, and
//! terms sweep them, two at a time where they can. The steps of a sweep are independent.
//!
//! Each step finishes with the rotations before it reads the translations and scales. Together
//! they would not fit in 16 registers. In loops of their own they are slower, since rotations are
//! bound by arithmetic and the others by loads and stores.

use super::tile::{Step, Tile, each_part, each_step};
use crate::pose::clip::PoseReader;
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{Isa, Lanes};

/// A pose with one weight for all of its joints. Each `unsafe fn` needs it to have the step's.
pub(super) trait Term<I: Isa>: Copy {
    /// The step's rotations, and what to multiply them by.
    unsafe fn rotations(self, step: Step) -> (Quat<I::F32>, I::F32);
    /// The same for its translations or scales, which lie at `at`.
    unsafe fn part(self, at: usize) -> ([I::F32; 3], I::F32);
}

/// A tile's joints as floats.
#[derive(Clone, Copy)]
pub(super) struct Ready<'a, L>(pub View<'a>, pub L);

impl<I: Isa> Term<I> for Ready<'_, I::F32> {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations(self, step: Step) -> (Quat<I::F32>, I::F32) {
        // SAFETY: the caller found that the pose has the step's joints.
        (unsafe { self.0.planes(step.at + ROTATIONS) }, self.1)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part(self, at: usize) -> ([I::F32; 3], I::F32) {
        // SAFETY: the caller found that the pose has the step's joints.
        (unsafe { self.0.planes(at) }, self.1)
    }
}

/// Two frames of a clip that are mixed straight into the sums.
#[derive(Clone, Copy)]
pub(super) struct Decoding<'a, L> {
    reader: PoseReader<'a>,
    weight: L,
    /// Whether mixed rotations are near enough to unit length to be used as they are.
    is_nearly_unit: bool,
}

impl<'a, L: Lanes> Decoding<'a, L> {
    #[inline(always)]
    pub fn new(reader: PoseReader<'a>, weight: f32) -> Self {
        Self { reader, weight: L::splat(weight.into()), is_nearly_unit: reader.is_nearly_unit() }
    }
}

impl<I: Isa> Term<I> for Decoding<'_, I::F32> {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations(self, step: Step) -> (Quat<I::F32>, I::F32) {
        let (reader, at) = (self.reader, step.at + ROTATIONS);
        // SAFETY: the caller found that the clip has the step's joints.
        (
            unsafe { if self.is_nearly_unit { reader.mixed(at) } else { reader.rotations(at) } },
            self.weight,
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part(self, at: usize) -> ([I::F32; 3], I::F32) {
        // SAFETY: the caller found that the clip has the step's joints.
        (unsafe { self.reader.part(at) }, self.weight)
    }
}

/// One weight for every joint.
#[inline(always)]
pub(super) fn unmasked<L: Lanes>(value: L) -> Weight<L, true> {
    Weight { value, live: L::all() }
}

impl<const SIGNS_FROM_REST: bool> Tile<'_, SIGNS_FROM_REST> {
    /// Adds `terms` to the sums, or starts them if `is_first`. The new sums of translations and
    /// scales go to `to`.
    /// # Safety
    /// The terms and `to` have the tile's joints. Unless `is_first`, the sums have been filled.
    #[inline(always)]
    pub unsafe fn sweep<I: Isa, const N: usize>(
        self,
        terms: [impl Term<I>; N],
        is_first: bool,
        to: ViewMut,
    ) {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match is_first {
                true => self.sweep_as::<I, N, true>(terms, to),
                false => self.sweep_as::<I, N, false>(terms, to),
            }
        }
    }

    #[inline(always)]
    unsafe fn sweep_as<I: Isa, const N: usize, const IS_FIRST: bool>(
        self,
        terms: [impl Term<I>; N],
        mut to: ViewMut,
    ) {
        let zero = I::F32::zero();
        // SAFETY: `each_step` stays within the tile's joints.
        unsafe {
            each_step!(self, I::F32, |step| {
                let at = step.at + ROTATIONS;
                let mut sum = if IS_FIRST { [zero; 4] } else { self.sums(at) };
                for term in 0..N {
                    let (q, weight) = terms[term].rotations(step);
                    sum = if IS_FIRST && term == 0 && !SIGNS_FROM_REST {
                        rotation::scaled(q, weight)
                    } else {
                        rotation::average(sum, I::F32::one(), q, unmasked(weight), self.side(at))
                    };
                }
                self.set_sums(at, sum);
                each_part!(step, |at| {
                    let mut sum = if IS_FIRST { [zero; 3] } else { self.sums(at) };
                    for term in 0..N {
                        let (value, weight) = terms[term].part(at);
                        for axis in 0..3 {
                            let product = weight * value[axis];
                            sum[axis] =
                                if IS_FIRST && term == 0 { product } else { product + sum[axis] };
                        }
                    }
                    step.store(&mut to, at, sum);
                });
            });
        }
    }
}
