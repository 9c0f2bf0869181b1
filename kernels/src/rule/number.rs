//! Numbers. The rounding is fixed so that a buffer per mode gives the bits of a fused pass.
//!
//! ```text
//! absolute: Sa += w·v, Wa += w      relative: Sr += w·v, Wr += w      additive: D += w·v
//! override: from K = 1, B = −0.0:   K = (1 − w)·K, B = (1 − w)·B + w·v      (w ≥ 1: K = 0, B = v)
//! settle:   W = Wa + Wr, k = Wr + max(0, T − W)
//!           x = (Sa + Sr + k·I) / max(W, T)      (k = 0: leave k·I out; W = 0: x = I)
//! finish:   out = (K·x + B) + D                  (K = 0: B + D)
//! ```

use core::marker::PhantomData;

use super::weight::Weight;
use super::{Mode, Planes, Rule, Vector};
use crate::lanes::{Isa, Lanes};
use crate::value::Value;

pub(crate) struct Number<V>(PhantomData<V>);

/// Each mode owns two planes of the state, from `2 * mode`: `Sa Wa`, `Sr Wr`, `K B`, and `D` alone.
/// Settling puts `x` in place of `Sa`.
pub(crate) type Sums<L> = [L; 7];

/// The two planes of `mode` before any input.
#[inline(always)]
pub(crate) fn empty<L: Lanes>(mode: Mode) -> [L; 2] {
    match mode {
        Mode::Absolute | Mode::Relative => [L::splat(-0.0), L::zero()],
        Mode::Override => [L::one(), L::splat(-0.0)],
        Mode::Additive => [L::splat(-0.0); 2],
    }
}

/// Folds an input into the two planes of `mode`.
#[inline(always)]
pub(crate) fn fold<L: Lanes>(mode: Mode, [first, second]: [L; 2], value: L, weight: L) -> [L; 2] {
    let weight = Weight::of(mode, weight);
    match mode {
        Mode::Absolute | Mode::Relative => [weight.add(first, value), weight.add_to(second)],
        Mode::Override => [weight.remainder() * first, weight.fade(second, value)],
        Mode::Additive => [weight.add(first, value), second],
    }
}

impl<V: Value> Rule for Number<V> {
    type Value = V;
    type State<I: Isa> = Sums<Vector<Self, I>>;
    const FOLDS_EARLY: bool = true;

    #[inline(always)]
    fn start<I: Isa>() -> Self::State<I> {
        let ([sum, total], [kept, faded]) = (empty(Mode::Absolute), empty(Mode::Override));
        [sum, total, sum, total, kept, faded, empty(Mode::Additive)[0]]
    }

    #[inline(always)]
    fn fold<I: Isa>(
        mode: Mode,
        mut state: Self::State<I>,
        mut value: Planes<Self, I>,
        weight: Vector<Self, I>,
        _initial: Planes<Self, I>,
    ) -> Self::State<I> {
        let (first, second) = (2 * mode as usize, (2 * mode as usize + 1).min(6));
        let folded = fold(mode, [state[first], state[second]], value.as_mut()[0], weight);
        state[second] = folded[1];
        state[first] = folded[0];
        state
    }

    #[inline(always)]
    fn settle<I: Isa>(
        mut state: Self::State<I>,
        mut initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I> {
        let [absolute, absolute_total, relative, relative_total, ..] = state;
        let initial = initial.as_mut()[0];
        let total = absolute_total + relative_total;
        let share =
            Weight::of(Mode::Absolute, Weight::shortfall(total, threshold).add_to(relative_total));
        let mean = share.add(absolute + relative, initial) / total.at_least(threshold);
        state[0] = Lanes::select(total.equals(Lanes::zero()), initial, mean);
        state
    }

    #[inline(always)]
    fn finish<I: Isa>([mean, _, _, _, kept, faded, added]: Self::State<I>) -> Planes<Self, I> {
        V::splat::<I>(Weight::of(Mode::Absolute, kept).add(faded, mean) + added)
    }
}
