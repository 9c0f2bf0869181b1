//! Adding one or two weighted terms to a tile's sums.
//!
//! A rotation's sign waits for the sum before it, so folding all layers into one vector of joints
//! is one long chain that leaves the CPU idle. Instead the sums stay in the first-level cache, and
//! terms sweep them, two at a time where they can. The steps of a sweep are independent.
//!
//! Each step finishes with the rotations before it reads the translations and scales. Together
//! they would not fit in 16 registers. In loops of their own they are slower, since rotations are
//! bound by arithmetic and the others by loads and stores.

use super::tile::{Tile, each_part, each_step};
use crate::pose::clip::Term;
use crate::pose::view::{ROTATIONS, ViewMut};
use crate::rule::{Weight, rotation, scaled};
use crate::simd::{Isa, Lanes};

impl<const SIGNS_FROM_REST: bool> Tile<'_, SIGNS_FROM_REST> {
    /// Adds weighted `terms` to the sums, or starts them if `is_first`. The new sums of translations and
    /// scales go to `to`.
    /// # Safety
    /// The terms and `to` have the tile's joints. Unless `is_first`, the sums have been filled.
    #[inline(always)]
    pub unsafe fn sweep<I: Isa, const N: usize>(
        self,
        terms: [(impl Term, I::F32); N],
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
        terms: [(impl Term, I::F32); N],
        mut to: ViewMut,
    ) {
        let zero = I::F32::zero();
        // SAFETY: `each_step` stays within the tile's joints.
        unsafe {
            each_step!(self, I::F32, |step| {
                let at = step.at + ROTATIONS;
                let mut sum = if IS_FIRST { [zero; 4] } else { self.sums(at) };
                for term in 0..N {
                    let (q, weight) = (terms[term].0.rotations(at), terms[term].1);
                    sum = if IS_FIRST && term == 0 && !SIGNS_FROM_REST {
                        scaled(q, weight)
                    } else {
                        let weight = Weight::unmasked(weight);
                        rotation::average(sum, I::F32::one(), q, weight, self.side(at))
                    };
                }
                self.set_sums(at, sum);
                each_part!(step, |at| {
                    let mut sum = if IS_FIRST { [zero; 3] } else { self.sums(at) };
                    for term in 0..N {
                        let (value, weight) = (terms[term].0.part(at), terms[term].1);
                        for axis in 0..3 {
                            let product = weight * value[axis];
                            sum[axis] =
                                if IS_FIRST && term == 0 { product } else { product + sum[axis] };
                        }
                    }
                    to.store_planes(step.padded(), at, sum);
                });
            });
        }
    }
}
