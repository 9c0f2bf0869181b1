//! The steps that a driver takes a channel through, whatever its kind of value.

use core::fmt::Debug;

use super::mode::{AnyMode, Mode};
use crate::simd::{Isa, LanesOf, Value};

/// The float that a rule computes in.
pub type FloatOf<R> = <<R as Rule>::Value as Value>::Float;
/// The vector that a rule computes in.
pub type Vector<R, I> = LanesOf<<R as Rule>::Value, I>;
/// A value of a rule in each lane.
pub type Planes<R, I> = <<R as Rule>::Value as Value>::Planes<I>;

/// What a driver knows about every lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    pub no_relative_inputs: bool,
    pub threshold_is_one: bool,
    /// The driver blends a NaN result again, so nothing needs a mask to keep NaN out.
    pub nan_is_redone: bool,
}

/// One kind's blend, for a channel in each lane. A driver takes these steps in order:
///
/// ```text
/// start, fold each absolute and then each relative input, settle,
/// fold each override, apply_overrides, fold each additive input, finish
/// ```
///
/// Folding an input of weight zero leaves the state as it was, whatever its value.
pub trait Rule: Copy + Debug + Send + Sync + 'static {
    /// What the caller's slices hold.
    type Value: Value;
    /// What a channel keeps between steps.
    type State<I: Isa>: Copy + AsMut<[Vector<Self, I>]>;
    /// Whether this is the rule of numbers, whose inputs fold without the initial value.
    const IS_NUMBER: bool = false;

    /// Whether inputs of this kind may have `mode`.
    #[inline(always)]
    fn allows(_mode: Mode) -> bool {
        true
    }

    /// The state before any input.
    fn start<I: Isa>() -> Self::State<I>;

    /// Accumulates one input into the state. Only a relative input may read `initial`. Unless
    /// `MASKED`, a NaN or an infinity that it would ignore may make the result NaN.
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        state: Self::State<I>,
        value: Planes<Self, I>,
        weight: Vector<Self, I>,
        initial: Planes<Self, I>,
    ) -> Self::State<I>;

    /// Turns the sums into an average, with the initial value filling in below the threshold. It may
    /// leave out steps that `known` makes needless, but the bits are the same.
    fn settle<I: Isa>(
        known: Known,
        state: Self::State<I>,
        initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I>;

    /// Applies the overrides, if `fold` only collected them. It may be skipped if there were none.
    #[inline(always)]
    fn apply_overrides<I: Isa>(state: Self::State<I>) -> Self::State<I> {
        state
    }

    /// The result.
    fn finish<I: Isa>(state: Self::State<I>) -> Planes<Self, I>;
}
