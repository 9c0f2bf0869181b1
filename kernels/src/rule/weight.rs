//! Weights, and which of them count. A lane is live if its input acts, and dead if it is ignored.
//!
//! Rules other than that of numbers add `w·v` by subtracting `−w·v`, which has the same bits. One AND
//! then clears a dead lane's term to +0.0, and subtracting +0.0 changes nothing. Adding it would turn
//! −0.0 into +0.0. So it does not matter that back ends of different widths skip different lanes.

use super::mode::{AnyMode, Mode};
use super::planes::{scaled, select};
use crate::simd::Lanes;

/// A weight per lane. `ALL` promises that every lane is live, which drops the masking.
#[derive(Clone, Copy)]
pub(crate) struct Weight<L: Lanes, const ALL: bool = false> {
    pub value: L,
    pub live: L::Mask,
}

impl<L: Lanes> Weight<L> {
    /// Zero and NaN are dead, and so is a negative weight unless it is additive.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn of(mode: impl AnyMode, value: L) -> Self {
        let additive = matches!(mode.get(), Mode::Additive);
        Self { value, live: if additive { value.is_nonzero() } else { L::zero().less(value) } }
    }

    /// The share of the initial value, `max(0, T − W)`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn shortfall(total: L, threshold: L) -> Self {
        Self { value: threshold - total, live: total.less(threshold) }
    }
}

impl<L: Lanes> Weight<L, true> {
    #[inline(always)]
    pub fn unmasked(value: L) -> Self {
        Self { value, live: L::all() }
    }
}

impl<L: Lanes, const ALL: bool> Weight<L, ALL> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn keep(self, x: L) -> L {
        if ALL { x } else { x.keep(self.live) }
    }

    /// `sums + w·values`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add<const N: usize>(self, mut sums: [L; N], values: [L; N]) -> [L; N] {
        for plane in 0..N {
            sums[plane] = match ALL {
                true => sums[plane] + self.value * values[plane],
                false => sums[plane] - (self.value.negated() * values[plane]).keep(self.live),
            };
        }
        sums
    }

    /// `total + w`, for a total that is not −0.0.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add_to(self, total: L) -> L {
        total + self.keep(self.value)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn flip(self, signs: L) -> Self {
        Self { value: self.value.flip(signs), live: self.live }
    }

    /// The lanes where an override replaces what was there.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn replaces(self) -> L::Mask {
        L::one().at_most(self.value)
    }

    /// `(1 − w)·below + w·values`, or `values` alone from `w ≥ 1`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fade<const N: usize>(self, below: [L; N], values: [L; N]) -> [L; N] {
        let faded = self.add(scaled(below, L::one() - self.keep(self.value)), values);
        if L::any(self.replaces()) { select(self.replaces(), values, faded) } else { faded }
    }
}
