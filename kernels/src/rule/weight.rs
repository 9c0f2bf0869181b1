//! Weights, and which of them count. A lane is live if its input acts, and dead if it is ignored.
//!
//! Rules other than that of numbers add `w·v` by subtracting `−w·v`, which has the same bits. One AND then clears a dead
//! lane's term to +0.0, and subtracting +0.0 changes nothing. Adding it would turn −0.0 into +0.0.

use super::mode::{AnyMode, Mode};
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

impl<L: Lanes, const ALL: bool> Weight<L, ALL> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn keep(self, x: L) -> L {
        if ALL { x } else { x.keep(self.live) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select(self, live: L, dead: L) -> L {
        if ALL { live } else { L::select(self.live, live, dead) }
    }

    /// What to subtract in order to add `w·v`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn negated_term(self, value: L) -> L {
        self.keep(self.value.negated() * value)
    }

    /// `sum + w·v`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add(self, sum: L, value: L) -> L {
        if ALL { sum + self.value * value } else { sum - self.negated_term(value) }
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

    /// The share that an override leaves, `1 − min(w, 1)`; zero only where it replaces.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn remainder(self) -> L {
        (L::one() - self.keep(self.value)).keep(!self.replaces())
    }

    /// `(1 − w)·x + w·v`, or `v` alone from `w ≥ 1`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fade(self, x: L, value: L) -> L {
        L::select(self.replaces(), value, self.add(self.remainder() * x, value))
    }
}
