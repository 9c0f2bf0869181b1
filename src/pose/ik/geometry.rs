//! Directions, and the turns between them. None of it needs trigonometry.

use crate::Error;
use crate::error::{check_finite, check_positive};
use crate::pose::Matrix;
use crate::pose::math::{self, cross, dot, length, plus_scaled, product, scaled, square, sum, xyz};

pub(super) type Vector = math::Vector<f32>;
/// A quaternion of any length, since a root to normalise each one would be most of the work.
pub(super) type Turn = math::Quat<f32>;

pub(super) const X: Vector = [1.0, 0.0, 0.0];
pub(super) const Y: Vector = [0.0, 1.0, 0.0];
pub(super) const NO_TURN: Turn = [0.0, 0.0, 0.0, 1.0];
/// The squared sine of 14.5°. Directions closer than that to one line give no steady plane.
pub(super) const NEARLY_IN_LINE: f32 = 1.0 / 16.0;
/// Longer vectors are shortened to this, so that their squares do not overflow.
const FAR: f32 = 1e12;

/// A caller's point, which must be finite.
#[inline]
pub(super) fn point(argument: &'static str, v: Vector) -> Result<Vector, Error> {
    if square(v) < FAR * FAR { Ok(v) } else { Ok(scaled(direction(argument, v)?, FAR)) }
}

/// A caller's direction at unit length. It must be finite, and not zero.
#[inline]
pub(super) fn direction(argument: &'static str, v: Vector) -> Result<Vector, Error> {
    if square(v).is_normal() { Ok(unit(v)) } else { extreme_direction(argument, math::wide(v)) }
}

#[cold]
fn extreme_direction(argument: &'static str, v: math::Vector) -> Result<Vector, Error> {
    v.iter().try_for_each(|&part| check_finite(argument, part))?;
    check_positive(argument, length(v))?;
    Ok(math::narrow(scaled(v, 1.0 / length(v))))
}

/// The part of `v` at right angles to the unit vector `axis`.
pub(super) fn across(v: Vector, axis: Vector) -> Vector {
    plus_scaled(v, axis, -dot(v, axis))
}

/// Refuses what is left of a unit vector across an axis, if that is only rounding.
pub(super) fn check_across(argument: &'static str, across: Vector) -> Result<(), Error> {
    if length(across) > 1e-4 { Ok(()) } else { Err(Error::NotPositive { argument, value: 0.0 }) }
}

/// The reverse of [`math::through`], times the square of the matrix's uniform scale.
pub(super) fn back_through([x, y, z, _]: &Matrix, v: Vector) -> Vector {
    [dot(v, xyz(*x)), dot(v, xyz(*y)), dot(v, xyz(*z))]
}

/// Not finite, if `v` has no length.
pub(super) fn unit<const N: usize>(v: [f32; N]) -> [f32; N] {
    scaled(v, 1.0 / length(v))
}

/// The direction and the length. A vector with no length points along `fallback`.
pub(super) fn split(v: Vector, fallback: Vector) -> (Vector, f32) {
    let length = length(v);
    (if length > 1e-15 { scaled(v, 1.0 / length) } else { fallback }, length)
}

/// The direction of an offset to a target. Within `near`, it eases to the unit vector `ahead`, by
/// way of `aside`, so that a target which goes straight through zero does not reverse it.
#[inline(always)]
pub(super) fn heading(offset: Vector, near: f32, ahead: Vector, aside: Vector) -> Vector {
    let distance = length(offset);
    if distance < near {
        let push = plus_scaled(ahead, aside, 2.0 * distance / near);
        split(plus_scaled(offset, push, near - distance), ahead).0
    } else {
        scaled(offset, 1.0 / distance)
    }
}

pub(super) fn turn([x, y, z]: Vector, w: f32) -> Turn {
    [x, y, z, w]
}

/// The shortest turn between unit vectors. Its length is twice the cosine of half its angle.
/// Between opposite vectors it is a half turn about the axis nearest to `hint`.
#[inline(always)]
pub(super) fn between(from: Vector, to: Vector, hint: Vector) -> Turn {
    // This keeps its precision near a half turn, where `1 + from · to` would cancel.
    let halfway = sum(from, to);
    let w = 0.5 * square(halfway);
    if w < 1e-10 { half_turn(from, hint) } else { turn(cross(from, halfway), w) }
}

#[cold]
fn half_turn(from: Vector, hint: Vector) -> Turn {
    let mut axes = [hint, X, Y].into_iter().map(|axis| across(axis, from));
    turn(scaled(axes.find(|&axis| square(axis) > 0.1).unwrap_or(hint), 1e-5), 0.0)
}

/// `first`, and then a roll about `axis` that brings the turned `side` round to `pole`. `axis` and
/// `side` are unit vectors. The roll fades out as the pole comes in line with the axis, where it
/// would flip.
#[inline(always)]
pub(super) fn rolled(first: Turn, axis: Vector, side: Vector, pole: Vector) -> Turn {
    let (side, across) = (math::rotate(unit(first), side), across(pole, axis));
    let (mut cosine, mut sine) = (dot(side, across), dot(side, cross(across, axis)));
    let (size, steady) = (square([cosine, sine]), NEARLY_IN_LINE * square(pole));
    if size < 1e-30 {
        return first;
    } else if size < steady {
        let rest = 1.0 - size / steady;
        [cosine, sine] = scaled(unit([cosine, sine]), size / steady);
        // From a pole that is straight behind, go round by the side and not through zero.
        (cosine, sine) = (cosine + rest, sine + rest * (cosine.abs() - cosine));
    }
    let [cosine, sine] = unit([cosine, sine]);
    // Both are the half angle's sine and cosine, times a factor. Each cancels at one end.
    let (sine, w) = if cosine < 0.0 { (1.0 - cosine, sine) } else { (sine, 1.0 + cosine) };
    product(turn(scaled(axis, sine), w), first)
}

/// About `weight` of a turn. A part of a half turn could go either way round, so it fades out from
/// 151° on.
#[inline(always)]
pub(super) fn share(whole: Turn, weight: f32) -> Turn {
    if weight >= 1.0 {
        return whole;
    }
    let whole = unit(whole);
    plus_scaled([0.0, 0.0, 0.0, 1.0 - weight], whole, weight * (4.0 * whole[3]).clamp(-1.0, 1.0))
}
