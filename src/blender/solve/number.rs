//! Solving for a number. A level gives `others + share · x`, where `x` is any one of its inputs or
//! its initial value.

use super::stack::Stack;
use crate::Kind;

/// `f32`, `f64` or `i32`.
pub trait Number: Kind {
    fn widen(value: Self::Value) -> f64;
    /// The nearest value, if `value` is within the type's finite range.
    fn narrow(value: f64) -> Option<Self::Value>;
}

macro_rules! numbers {
    ($($number:ident by $round:expr),+) => {$(
        impl Number for $number {
            fn widen(value: Self) -> f64 {
                value.into()
            }

            fn narrow(value: f64) -> Option<Self> {
                let value = $round(value);
                (f64::from(Self::MIN)..=f64::from(Self::MAX)).contains(&value).then_some(value as Self)
            }
        }
    )+};
}

numbers!(f32 by core::convert::identity, f64 by core::convert::identity, i32 by libm::round);

pub fn solve<K: Number>(stack: &Stack<K>, target: K::Value) -> Option<K::Value> {
    let (estimate, target) = (estimate(stack, target), K::widen(target));
    let miss = |value| K::widen(stack.result(value)) - target;
    let is_whole = K::narrow(0.5).map(K::widen) != Some(0.5);
    if is_whole {
        let value = nearest_whole(|x| Some(miss(K::narrow(x)?)), estimate, stack.share::<K>());
        return K::narrow(value?);
    }
    K::narrow(estimate).filter(|&value| miss(value).abs() <= tolerance(stack, target))
}

/// Undoes the levels from the highest down to the unknown's.
fn estimate<K: Number>(stack: &Stack<K>, target: K::Value) -> f64 {
    let (wide, own) = (stack.map::<f64>(K::widen), stack.own_level());
    let below = stack.blend(&stack.terms[..own.start], stack.initial, target);
    let undo = |target, (level, passed): (_, f64)| {
        (target - wide.blend(&wide.terms[level], 0.0, 0.0)) / passed
    };
    let above = stack.levels_above::<K>().into_iter().rev();
    let target = above.fold(K::widen(target), undo);
    (target - wide.blend(&wide.terms[own], K::widen(below), 0.0)) / stack.own_share()
}

/// How far rounding can take a result from `target`, given the numbers that go into it.
fn tolerance<K: Number>(stack: &Stack<K>, target: f64) -> f64 {
    let known = stack.terms.iter().filter(|term| !term.is_unknown);
    let sizes = known.map(|term| K::widen(term.value) * f64::from(term.weight.abs().max(1.0)));
    let sizes = sizes.chain([K::widen(stack.initial), target, f32::MIN_POSITIVE.into()]);
    let size: f64 = sizes.filter(|size| size.is_finite()).map(f64::abs).sum();
    size * f64::from(f32::EPSILON) * (64 + stack.terms.len()) as f64
}

/// The `i32` that misses by least, and of those the nearest to `estimate`. Each level rounds, so the
/// estimate may be off. But the result moves only one way with the unknown, so bisection finds it.
fn nearest_whole(miss: impl Fn(f64) -> Option<f64>, estimate: f64, share: f64) -> Option<f64> {
    let (least, most, rounded) = (f64::from(i32::MIN), f64::from(i32::MAX), libm::round(estimate));
    let start = rounded.clamp(least, most);
    let first_miss = miss(start)?;
    if first_miss == 0.0 {
        return Some(start);
    }
    let is_short = |x| Some(miss(x)? * first_miss > 0.0);
    let (mut short, mut past) = (start, if first_miss * share < 0.0 { most } else { least });
    if is_short(past)? {
        return (start == rounded && first_miss.abs() <= share.abs()).then_some(start);
    }
    while (past - short).abs() > 1.0 {
        let middle = libm::floor(0.5 * (short + past));
        if is_short(middle)? { short = middle } else { past = middle }
    }
    let size = |x| miss(x).map_or(f64::INFINITY, f64::abs);
    [start, short, past].into_iter().min_by(|&a, &b| size(a).total_cmp(&size(b)))
}
