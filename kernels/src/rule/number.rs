//! Numbers. The order of operations is fixed, so that every driver rounds alike.
//!
//! ```text
//! absolute: Sa += w·v, Wa += w      relative: Sr += w·v, Wr += w      additive: D += w·v
//! override: from K = 1, B = 0:      K = (1 − w)·K, B = (1 − w)·B + w·v      (w ≥ 1: K = 0, B = v)
//! settle:   W = Wa + Wr, M = max(W, T), k = Wr + (M − W)
//!           x = (Sa + Sr + k·I) / M              (k = 0: leave k·I out; W = 0: x = I)
//! finish:   out = (K·x + B) + D                  (K = 0: B + D)
//! ```
//!
//! A sum that starts at +0.0 is never −0.0, so adding either zero to it changes nothing. An ignored
//! input can therefore take weight zero, and its term needs a mask only if its value is NaN or
//! infinite. Without the mask the term is then NaN, which shows in any result that it changes.
//! Adding `D` last makes every zero result +0.0.

use core::marker::PhantomData;

use super::mode::{AnyMode, Mode, fixed};
use super::steps::{Known, Planes, Rule, Vector};
use crate::simd::{Isa, Lanes, Value};

/// The rule of numbers.
#[derive(Clone, Copy, Debug)]
pub struct Number<V>(PhantomData<V>);

/// How many sums `mode` keeps: `Sa Wa`, `Sr Wr`, `K B`, or `D` alone.
#[inline(always)]
pub(crate) fn sum_count(mode: impl AnyMode) -> usize {
    if matches!(mode.get(), Mode::Additive) { 1 } else { 2 }
}

/// The sums of `mode` before any input.
#[inline(always)]
pub(crate) fn empty<L: Lanes>(mode: impl AnyMode) -> [L; 2] {
    [if matches!(mode.get(), Mode::Override) { L::one() } else { L::zero() }, L::zero()]
}

/// `share · value`. If `MASKED`, a share that is not positive gives zero whatever the value.
#[inline(always)]
fn part<L: Lanes, const MASKED: bool>(share: L, value: L) -> L {
    if MASKED { (share * value).keep(L::zero().less(share)) } else { share * value }
}

/// What an input does to one sum. It does not depend on the sum, so a driver can work out the
/// terms of many inputs in one vector, and then apply each wherever its sum lies.
#[derive(Clone, Copy)]
pub(crate) struct Term<L> {
    pub amount: L,
    /// The share of the sum that an override leaves. Other modes do not read it.
    pub remainder: L,
}

/// An input's term for each sum of `mode`.
#[inline(always)]
pub(crate) fn terms<L: Lanes, const MASKED: bool>(
    mode: impl AnyMode,
    value: L,
    weight: L,
) -> [Term<L>; 2] {
    // This order of operands turns a NaN weight into zero.
    let positive = L::zero().at_least(weight);
    let (amounts, remainder) = match mode.get() {
        Mode::Absolute | Mode::Relative => ([part::<L, MASKED>(positive, value), positive], weight),
        Mode::Override => {
            let capped = L::select(positive.less(L::one()), positive, L::one());
            ([L::zero(), part::<L, MASKED>(capped, value)], L::one() - capped)
        }
        Mode::Additive if MASKED => ([(weight * value).keep(weight.is_nonzero()); 2], weight),
        Mode::Additive => ([weight * value; 2], weight),
    };
    [Term { amount: amounts[0], remainder }, Term { amount: amounts[1], remainder }]
}

impl<L: Lanes> Term<L> {
    /// `sum` after this term. Every driver accumulates numbers through here.
    #[inline(always)]
    pub fn applied_to<const MASKED: bool>(self, mode: impl AnyMode, sum: L) -> L {
        if matches!(mode.get(), Mode::Override) {
            part::<L, MASKED>(self.remainder, sum) + self.amount
        } else {
            sum + self.amount
        }
    }
}

impl<V: Value> Rule for Number<V> {
    type Value = V;
    /// `Sa Wa Sr Wr K B D`, so each mode's sums start at `2 * mode`. `x` replaces `Sa`.
    type State<I: Isa> = [Vector<Self, I>; 7];
    const IS_NUMBER: bool = true;

    #[inline(always)]
    fn start<I: Isa>() -> Self::State<I> {
        let ([kept, faded], zero) = (empty(fixed!(Override)), Lanes::zero());
        [zero, zero, zero, zero, kept, faded, zero]
    }

    #[inline(always)]
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        mut state: Self::State<I>,
        mut value: Planes<Self, I>,
        weight: Vector<Self, I>,
        _initial: Planes<Self, I>,
    ) -> Self::State<I> {
        let terms = terms::<_, MASKED>(mode, value.as_mut()[0], weight);
        let first = 2 * mode.get() as usize;
        for sum in 0..sum_count(mode) {
            state[first + sum] = terms[sum].applied_to::<MASKED>(mode, state[first + sum]);
        }
        state
    }

    #[inline(always)]
    fn settle<I: Isa>(
        known: Known,
        mut state: Self::State<I>,
        mut initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I> {
        let [mut sum, mut total, relative, relative_total, ..] = state;
        let initial = initial.as_mut()[0];
        if !known.no_relative_inputs {
            (sum, total) = (sum + relative, total + relative_total);
        }
        // A total is never NaN, and in this order SSE2 need not copy it.
        let divisor = threshold.at_least(total);
        let mut share = divisor - total;
        if !known.no_relative_inputs {
            share = relative_total + share;
        }
        let filling =
            if known.nan_is_redone { share * initial } else { part::<_, true>(share, initial) };
        state[0] = (sum + filling) / divisor;
        // With no weight that is `T·I / T`, which is exact if `T` is one.
        if !known.threshold_is_one {
            state[0] = Lanes::select(total.equals(Lanes::zero()), initial, state[0]);
        }
        state
    }

    #[inline(always)]
    fn apply_overrides<I: Isa>(mut state: Self::State<I>) -> Self::State<I> {
        let [mean, _, _, _, kept, faded, _] = state;
        state[0] = part::<_, true>(kept, mean) + faded;
        state
    }

    #[inline(always)]
    fn finish<I: Isa>([result, .., added]: Self::State<I>) -> Planes<Self, I> {
        V::splat::<I>(result + added)
    }
}
