//! Numbers. The order of operations is fixed, so that every driver rounds alike.
//!
//! ```text
//! absolute: Sa += w·v, Wa += w      relative: Sr += w·v, Wr += w      additive: D += w·v
//! override: from K = 1, B = −0.0:   K = (1 − w)·K, B = (1 − w)·B + w·v      (w ≥ 1: K = 0, B = v)
//! settle:   W = Wa + Wr, k = Wr + max(0, T − W)
//!           x = (Sa + Sr + k·I) / max(W, T)      (k = 0: leave k·I out; W = 0: x = I)
//! finish:   out = (K·x + B) + D                  (K = 0: B + D)
//! ```

use core::marker::PhantomData;

use super::mode::{AnyMode, Mode, fixed};
use super::steps::{Known, Planes, Rule, Vector};
use super::weight::Weight;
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
    match mode.get() {
        Mode::Absolute | Mode::Relative => [L::negative_zero(), L::zero()],
        Mode::Override => [L::one(), L::negative_zero()],
        Mode::Additive => [L::negative_zero(), L::negative_zero()],
    }
}

/// What an input does to one sum. It does not depend on the sum, so a driver can work out the
/// terms of many inputs in one vector, and then apply each wherever its sum lies.
#[derive(Clone, Copy)]
pub(crate) struct Term<L> {
    pub amount: L,
    /// The share of the sum that an override leaves. Other modes do not read it.
    pub remainder: L,
}

/// An input's term for each sum of `mode`. Terms that add are negated, and then subtracted;
/// `weight.rs` says why.
#[inline(always)]
pub(crate) fn terms<L: Lanes>(mode: impl AnyMode, value: L, weight: L) -> [Term<L>; 2] {
    let weight = Weight::of(mode, weight);
    let (amounts, remainder) = if matches!(mode.get(), Mode::Override) {
        ([L::zero(), weight.fade(L::negative_zero(), value)], weight.remainder())
    } else {
        ([weight.negated_term(value), weight.keep(weight.value.negated())], L::one())
    };
    [Term { amount: amounts[0], remainder }, Term { amount: amounts[1], remainder }]
}

impl<L: Lanes> Term<L> {
    /// `sum` after this term. Every driver accumulates numbers through here.
    #[inline(always)]
    pub fn applied_to(self, mode: impl AnyMode, sum: L) -> L {
        let Self { amount, remainder } = self;
        if matches!(mode.get(), Mode::Override) {
            L::select(remainder.equals(L::zero()), amount, remainder * sum + amount)
        } else {
            sum - amount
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
        let ([sum, total], [kept, faded]) = (empty(fixed!(Absolute)), empty(fixed!(Override)));
        [sum, total, sum, total, kept, faded, empty(fixed!(Additive))[0]]
    }

    #[inline(always)]
    fn fold<I: Isa>(
        mode: impl AnyMode,
        mut state: Self::State<I>,
        mut value: Planes<Self, I>,
        weight: Vector<Self, I>,
        _initial: Planes<Self, I>,
    ) -> Self::State<I> {
        let (terms, first) = (terms(mode, value.as_mut()[0], weight), 2 * mode.get() as usize);
        for sum in 0..sum_count(mode) {
            state[first + sum] = terms[sum].applied_to(mode, state[first + sum]);
        }
        state
    }

    #[inline(always)]
    fn settle<I: Isa>(
        state: Self::State<I>,
        initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I> {
        Self::settle_knowing::<I>(Known::default(), state, initial, threshold)
    }

    #[inline(always)]
    fn settle_knowing<I: Isa>(
        known: Known,
        mut state: Self::State<I>,
        mut initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I> {
        let [mut sum, mut total, relative, relative_total, ..] = state;
        let initial = initial.as_mut()[0];
        let share = if known.no_relative_inputs {
            threshold - total
        } else {
            (sum, total) = (sum + relative, total + relative_total);
            relative_total + (threshold - total).at_least(Lanes::zero())
        };
        state[0] = Weight::of(Mode::Absolute, share).add(sum, initial) / total.at_least(threshold);
        // With no weight that is `T·I / T`, which is exact if `T` is one.
        if !known.threshold_is_one {
            state[0] = Lanes::select(total.equals(Lanes::zero()), initial, state[0]);
        }
        state
    }

    #[inline(always)]
    fn apply_overrides<I: Isa>(mut state: Self::State<I>) -> Self::State<I> {
        let [mean, _, _, _, kept, faded, _] = state;
        state[0] = Weight::of(Mode::Absolute, kept).add(faded, mean);
        state
    }

    #[inline(always)]
    fn finish<I: Isa>([result, .., added]: Self::State<I>) -> Planes<Self, I> {
        V::splat::<I>(result + added)
    }
}
