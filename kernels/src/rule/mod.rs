//! Rules: how one kind of value folds its inputs and finishes.

mod angle;
mod discrete;
pub(crate) mod joint;
pub(crate) mod number;
pub(crate) mod rotation;
pub(crate) mod weight;

pub(crate) use {angle::Angle, discrete::Discrete, number::Number, rotation::Rotation};

use crate::lanes::Isa;
use crate::value::{LanesOf, Value};

/// How an input acts. A channel applies its modes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Averaged.
    Absolute,
    /// Averaged, standing for the initial value plus itself.
    Relative,
    /// Faded to, in order.
    Override,
    /// Added.
    Additive,
}

impl Mode {
    /// Every mode, in the order of application.
    pub const ALL: [Self; 4] = [Self::Absolute, Self::Relative, Self::Override, Self::Additive];
}

/// A kind of value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `f32`.
    F32,
    /// `f64`.
    F64,
    /// `i32`.
    I32,
    /// `[f32; 4]`, a quaternion.
    Rotation,
    /// `f32` radians.
    Angle,
    /// `u32` ids.
    Discrete,
}

/// Evaluates `$body` with `$rule` naming the rule of `$kind`.
macro_rules! with_rule {
    ($kind:expr, $rule:ident => $body:expr) => {
        match $kind {
            $crate::Kind::F32 => {
                type $rule = $crate::rule::Number<f32>;
                $body
            }
            $crate::Kind::F64 => {
                type $rule = $crate::rule::Number<f64>;
                $body
            }
            $crate::Kind::I32 => {
                type $rule = $crate::rule::Number<i32>;
                $body
            }
            $crate::Kind::Rotation => {
                type $rule = $crate::rule::Rotation;
                $body
            }
            $crate::Kind::Angle => {
                type $rule = $crate::rule::Angle;
                $body
            }
            $crate::Kind::Discrete => {
                type $rule = $crate::rule::Discrete;
                $body
            }
        }
    };
}
pub(crate) use with_rule;

impl Kind {
    /// Whether inputs of this kind may have `mode`.
    #[inline]
    pub fn allows(self, mode: Mode) -> bool {
        self != Self::Discrete || matches!(mode, Mode::Absolute | Mode::Override)
    }

    /// Bytes in one value.
    #[inline]
    pub(crate) fn value_size(self) -> usize {
        with_rule!(self, R => size_of::<<R as Rule>::Value>())
    }
}

/// The vector that a rule computes in.
pub(crate) type Vector<R, I> = LanesOf<<R as Rule>::Value, I>;
/// A value of a rule in each lane.
pub(crate) type Planes<R, I> = <<R as Rule>::Value as Value>::Planes<I>;

/// One kind's blend, for a channel per lane. A driver calls `start`, folds the absolute and then
/// the relative inputs, calls `settle`, folds the overrides and then the additives, and calls
/// `finish`. Folding an input of weight zero leaves the state as it was, whatever its value.
pub(crate) trait Rule {
    type Value: Value;
    type State<I: Isa>: Copy + AsMut<[Vector<Self, I>]>;
    /// Whether inputs fold without the initial value, so that `driver::sums` serves this rule.
    const FOLDS_EARLY: bool = false;

    fn start<I: Isa>() -> Self::State<I>;
    fn fold<I: Isa>(
        mode: Mode,
        state: Self::State<I>,
        value: Planes<Self, I>,
        weight: Vector<Self, I>,
        initial: Planes<Self, I>,
    ) -> Self::State<I>;
    fn settle<I: Isa>(
        state: Self::State<I>,
        initial: Planes<Self, I>,
        threshold: Vector<Self, I>,
    ) -> Self::State<I>;
    fn finish<I: Isa>(state: Self::State<I>) -> Planes<Self, I>;
}
