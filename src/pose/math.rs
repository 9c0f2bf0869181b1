//! Scalar geometry. Set-up work is in `f64`, so that chains do not drift. Work that is done for every
//! frame, such as IK, is in `f32`.

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::{Add, Mul, Neg, Sub};

use super::Matrix;

pub(crate) trait Float:
    Copy + From<f32> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
    const SQRT: fn(Self) -> Self;
}

impl Float for f32 {
    const SQRT: fn(f32) -> f32 = libm::sqrtf;
}

impl Float for f64 {
    const SQRT: fn(f64) -> f64 = libm::sqrt;
}

pub(crate) type Vector<T = f64> = [T; 3];
pub(crate) type Quat<T = f64> = [T; 4];
/// An affine map, as the images of the three axes and of the origin.
pub(crate) type Affine = [Vector; 4];

pub(crate) const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];
pub(crate) const IDENTITY_MATRIX: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

pub(crate) fn wide<const N: usize>(values: [f32; N]) -> [f64; N] {
    values.map(f64::from)
}

pub(crate) fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

/// The first three parts of a matrix's column or of a quaternion.
pub(crate) fn xyz<T>([x, y, z, _]: [T; 4]) -> Vector<T> {
    [x, y, z]
}

pub(crate) fn dot<T: Float, const N: usize>(a: [T; N], b: [T; N]) -> T {
    (1..N).fold(a[0] * b[0], |sum, i| sum + a[i] * b[i])
}

pub(crate) fn sum<T: Float, const N: usize>(a: [T; N], b: [T; N]) -> [T; N] {
    from_fn(|i| a[i] + b[i])
}

pub(crate) fn difference<T: Float, const N: usize>(a: [T; N], b: [T; N]) -> [T; N] {
    from_fn(|i| a[i] - b[i])
}

pub(crate) fn scaled<T: Float, const N: usize>(v: [T; N], factor: T) -> [T; N] {
    from_fn(|i| v[i] * factor)
}

/// `a + b·factor`.
pub(crate) fn plus_scaled<T: Float, const N: usize>(a: [T; N], b: [T; N], factor: T) -> [T; N] {
    from_fn(|i| a[i] + b[i] * factor)
}

pub(crate) fn square<T: Float, const N: usize>(v: [T; N]) -> T {
    dot(v, v)
}

pub(crate) fn length<T: Float, const N: usize>(v: [T; N]) -> T {
    T::SQRT(square(v))
}

pub(crate) fn cross<T: Float>(a: Vector<T>, b: Vector<T>) -> Vector<T> {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `a` after `b`.
pub(crate) fn product<T: Float>([ax, ay, az, aw]: Quat<T>, [bx, by, bz, bw]: Quat<T>) -> Quat<T> {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

pub(crate) fn conjugate<T: Float>([x, y, z, w]: Quat<T>) -> Quat<T> {
    [-x, -y, -z, w]
}

/// The half turn, or none, that the signs of `scale` amount to. An odd number of negative signs
/// also turns space inside out, which commutes with every rotation.
pub(super) fn turn_of_signs(scale: [f32; 3]) -> Quat {
    let [x, y, z] = scale.map(|scale| scale < 0.0);
    [y == z && x != y, x == z && x != y, x == y && x != z, x == y && y == z].map(f64::from)
}

/// `q` at unit length, or no rotation if it has no length.
pub(crate) fn normalised(q: Quat) -> Quat {
    let length = length(q);
    if length == 0.0 { IDENTITY } else { q.map(|part| part / length) }
}

pub(super) fn rotate<T: Float>([x, y, z, w]: Quat<T>, v: Vector<T>) -> Vector<T> {
    let twice = cross([x + x, y + y, z + z], v);
    sum(plus_scaled(v, twice, w), cross([x, y, z], twice))
}

/// Where a rotation takes each axis.
pub(super) fn basis<T: Float>([x, y, z, w]: Quat<T>) -> [Vector<T>; 3] {
    let (one, x2, y2, z2) = (T::from(1.0), x + x, y + y, z + z);
    [
        [one - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2],
        [x * y2 - w * z2, one - (x * x2 + z * z2), y * z2 + w * x2],
        [x * z2 + w * y2, y * z2 - w * x2, one - (x * x2 + y * y2)],
    ]
}

/// The rotation by `angle` about the axis with index `axis`.
pub(super) fn about(axis: usize, angle: f64) -> Quat {
    let mut q = [0.0; 4];
    (q[axis], q[3]) = libm::sincos(angle / 2.0);
    q
}

/// `v`, turned by `angle` about the axis with index `axis`.
#[inline]
pub(super) fn turned(mut v: Vector, axis: usize, angle: f64) -> Vector {
    // Most clips never turn.
    if angle != 0.0 {
        let ((sine, cosine), a, b) = (libm::sincos(angle), (axis + 1) % 3, (axis + 2) % 3);
        (v[a], v[b]) = (cosine * v[a] - sine * v[b], sine * v[a] + cosine * v[b]);
    }
    v
}

/// How far `q` turns about the axis with index `axis`, leaving out its tilt, within ±π.
pub(super) fn twist(q: Quat, axis: usize) -> f64 {
    within_half_a_turn(2.0 * libm::atan2(q[axis], q[3]))
}

pub(crate) fn within_half_a_turn(angle: f64) -> f64 {
    libm::remainder(angle, core::f64::consts::TAU)
}

/// The share `share` of the rotation `q`, the short way.
pub(super) fn share_of([x, y, z, w]: Quat, share: f64) -> Quat {
    let sine = length([x, y, z]);
    if sine == 0.0 {
        return IDENTITY;
    }
    let (new_sine, cosine) = libm::sincos(share * libm::atan2(sine, w.abs()));
    let factor = new_sine / sine.copysign(w);
    [x * factor, y * factor, z * factor, cosine]
}

/// A direction, taken through the axes of a matrix or an affine map.
pub(super) fn through<T: Float, const N: usize>(map: &[[T; N]; 4], [x, y, z]: Vector<T>) -> [T; N] {
    from_fn(|i| map[0][i] * x + map[1][i] * y + map[2][i] * z)
}

/// Where a matrix or an affine map takes a point.
pub(super) fn apply<T: Float, const N: usize>(map: &[[T; N]; 4], point: Vector<T>) -> [T; N] {
    sum(through(map, point), map[3])
}

pub(super) fn affine(matrix: &Matrix) -> Affine {
    matrix.map(|column| wide(xyz(column)))
}

pub(super) fn matrix([x, y, z, origin]: [Vector<f32>; 4]) -> Matrix {
    let column = |[x, y, z]: Vector<f32>, w| [x, y, z, w];
    [column(x, 0.0), column(y, 0.0), column(z, 0.0), column(origin, 1.0)]
}

/// `None` if the map flattens space.
pub(super) fn inverse([x, y, z, origin]: Affine) -> Option<Affine> {
    let determinant = dot(x, cross(y, z));
    let rows =
        [cross(y, z), cross(z, x), cross(x, y)].map(|row| row.map(|part| part / determinant));
    let column = |i: usize| rows.map(|row| row[i]);
    (determinant != 0.0)
        .then(|| [column(0), column(1), column(2), rows.map(|row| -dot(row, origin))])
}

/// The lowest and highest corners of `points`.
pub(super) fn corners(points: &[Vector]) -> [Vector; 2] {
    points.iter().fold([[f64::MAX; 3], [f64::MIN; 3]], |[low, high], at| {
        [from_fn(|axis| low[axis].min(at[axis])), from_fn(|axis| high[axis].max(at[axis]))]
    })
}

/// Each type that is sorted costs kilobytes of code, so callers pack what they sort into these keys.
/// The bits of floats that are not negative are in the floats' order.
pub(super) fn sorted(keys: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut keys: Vec<u64> = keys.collect();
    keys.sort_unstable();
    keys
}
