//! Rotations, as `xyzw` quaternions.
//!
//! ```text
//! average:  S += ±w·q, on the side of S; last I, with max(0, T − W); x = S / |S|   (|S| = 0: x = I)
//! override: x = nlerp(x, ±q, w)                                      (no length: x stays)
//! additive: x = x · nlerp(identity, ±q, |w|), conjugated if w < 0    (no length: x stays)
//! ```

use super::mode::{AnyMode, Mode};
use super::planes::{scaled, select};
use super::steps::{Known, Rule};
use super::weight::Weight;
use crate::simd::{Isa, Lanes, rarely};

/// The kind of rotations, held as `xyzw` quaternions in `[f32; 4]`. Inputs are averaged the short
/// way and the result is normalised; `q` and `−q` act alike.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rotation;

pub(crate) type Quat<L> = [L; 4];

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn dot<L: Lanes>(a: Quat<L>, b: Quat<L>) -> L {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

#[inline(always)]
pub(crate) fn conjugate<L: Lanes>([x, y, z, w]: Quat<L>) -> Quat<L> {
    [x.negated(), y.negated(), z.negated(), w]
}

/// `a` after `b`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn product<L: Lanes>([ax, ay, az, aw]: Quat<L>, [bx, by, bz, bw]: Quat<L>) -> Quat<L> {
    [
        (aw * bx + ax * bw) + (ay * bz - az * by),
        (aw * by + ay * bw) + (az * bx - ax * bz),
        (aw * bz + az * bw) + (ax * by - ay * bx),
        (aw * bw - ax * bx) - (ay * by + az * bz),
    ]
}

#[inline(always)]
pub(crate) fn identity<L: Lanes>() -> Quat<L> {
    [L::zero(), L::zero(), L::zero(), L::one()]
}

/// `q` at unit length. Where it has no length, `fallback` keeps its bits, and nothing divides by zero.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn normalised<L: Lanes>(mut q: Quat<L>, fallback: Quat<L>) -> Quat<L> {
    let mut squared = dot(q, q);
    let empty = squared.equals(L::zero());
    if rarely(L::any(empty)) {
        (q, squared) = (select(empty, fallback, q), squared + L::one().keep(empty));
    }
    scaled(q, L::one() / squared.sqrt())
}

/// Whether the first of `w, x, y, z` that is not zero is negative: true for one of `q` and `−q`.
#[cfg_attr(not(unoptimised), inline(always))]
fn leads_negative<L: Lanes>([x, y, z, w]: Quat<L>) -> L::Mask {
    let zero = L::zero();
    let lead = L::select(y.equals(zero), z, y);
    let lead = L::select(x.equals(zero), lead, x);
    L::select(w.equals(zero), lead, w).less(zero)
}

/// Splits all quaternions in two, with `q` and `−q` always in different halves, to break ties. Any
/// such split would do; this one agrees with ozz-animation's tests.
#[cfg_attr(not(unoptimised), inline(always))]
fn tie_half<L: Lanes>([x, y, z, w]: Quat<L>) -> L::Mask {
    leads_negative([z.negated(), x, y, w])
}

/// The sign that brings `q` nearer to `guide`, as −0.0 or +0.0. Exactly 180° apart both signs are as
/// near, and `q` goes to the guide's `tie_half`. A guide whose `weight` is zero flips nothing.
#[cfg_attr(not(unoptimised), inline(always))]
fn side<L: Lanes>(q: Quat<L>, guide: Quat<L>, weight: L) -> L {
    let alignment = dot(q, guide);
    // Taking the sign bit is quicker than comparing, but says nothing for zero or NaN.
    let (mut signs, undecided) = (alignment.signs(), alignment.is_zero_or_nan());
    if rarely(L::any(undecided)) {
        signs = signs.keep(undecided ^ L::all());
        let tied = undecided & L::zero().less(weight);
        if rarely(L::any(tied)) {
            signs = signs.negate_where(tied & (tie_half(q) ^ tie_half(guide)));
        }
    }
    signs
}

/// `sum ± w·q`, with the sign that brings `q` nearer to `rest` if given, and else to the sum.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn average<L: Lanes, const ALL: bool>(
    sum: Quat<L>,
    total: L,
    q: Quat<L>,
    weight: Weight<L, ALL>,
    rest: Option<Quat<L>>,
) -> Quat<L> {
    let (guide, total) = match rest {
        Some(rest) => (rest, L::one()),
        None => (sum, total),
    };
    weight.flip(side(q, guide, total)).add(sum, q)
}

/// Fades `x` towards `q`, the short way or with both on the side of `rest`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn fade<L: Lanes, const ALL: bool>(
    x: Quat<L>,
    q: Quat<L>,
    weight: Weight<L, ALL>,
    rest: Option<Quat<L>>,
) -> Quat<L> {
    let mut signs = side(q, rest.unwrap_or(x), L::one());
    if let Some(rest) = rest {
        signs = signs.flip(side(x, rest, L::one()));
    }
    let signed = Weight::unmasked(weight.value.flip(signs));
    let mut mixed = signed.add(scaled(x, L::one() - weight.value), q);
    if L::any(weight.replaces()) {
        mixed = select(weight.replaces(), q, mixed);
    }
    let faded = normalised(mixed, x);
    if ALL { faded } else { select(weight.live, faded, x) }
}

/// `x` turned by the share `w` of `q`.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn turn<L: Lanes, const ALL: bool>(
    x: Quat<L>,
    q: Quat<L>,
    weight: Weight<L, ALL>,
) -> Quat<L> {
    let mut signs = q[3].signs();
    if rarely(L::any(q[3].equals(L::zero()))) {
        signs = L::negative_zero().keep(leads_negative(q));
    }
    let (axis, size) = (weight.value.flip(signs), weight.value.abs());
    let share = [q[0] * axis, q[1] * axis, q[2] * axis, q[3].abs() * size + (L::one() - size)];
    let turned = product(x, normalised(share, identity()));
    if ALL { turned } else { select(weight.live, turned, x) }
}

/// What a relative input stands for.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn on_top_of<L: Lanes>(initial: Quat<L>, q: Quat<L>) -> Quat<L> {
    turn(initial, q, Weight::unmasked(L::one()))
}

impl Rule for Rotation {
    type Value = [f32; 4];
    /// The sum, which settles into the rotation, and the total weight.
    type State<I: Isa> = [I::F32; 5];

    #[cfg_attr(not(unoptimised), inline(always))]
    fn start<I: Isa>() -> Self::State<I> {
        let empty = I::F32::negative_zero();
        [empty, empty, empty, empty, I::F32::zero()]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        [q @ .., total]: Self::State<I>,
        value: Quat<I::F32>,
        weight: I::F32,
        initial: Quat<I::F32>,
    ) -> Self::State<I> {
        let weight = Weight::of(mode, weight);
        // Lanes without an input would otherwise look like ties, and take the slow path.
        let filled = select(weight.live, value, [I::F32::one(); 4]);
        let ([x, y, z, w], total) = match mode.get() {
            Mode::Absolute => (average(q, total, filled, weight, None), weight.add_to(total)),
            Mode::Relative => {
                (average(q, total, on_top_of(initial, filled), weight, None), weight.add_to(total))
            }
            Mode::Override => (fade(q, filled, weight, None), total),
            Mode::Additive => (turn(q, filled, weight), total),
        };
        [x, y, z, w, total]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle<I: Isa>(
        _: Known,
        [sum @ .., total]: Self::State<I>,
        initial: Quat<I::F32>,
        threshold: I::F32,
    ) -> Self::State<I> {
        let sum = average(sum, total, initial, Weight::shortfall(total, threshold), None);
        // Dividing first keeps the squared length in range for any scale of weights.
        let mean = normalised(scaled(sum, I::F32::one() / total.at_least(threshold)), initial);
        let [x, y, z, w] = select(total.equals(I::F32::zero()), initial, mean);
        [x, y, z, w, total]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish<I: Isa>([q @ .., _]: Self::State<I>) -> Quat<I::F32> {
        q
    }
}
