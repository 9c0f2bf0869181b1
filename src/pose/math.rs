//! Scalar geometry for set-up work and single joints, in `f64` so that chains do not drift.

use core::array::from_fn;

pub(crate) type Vector = [f64; 3];
pub(crate) type Quat = [f64; 4];

pub(crate) const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];
pub(crate) const IDENTITY_MATRIX: super::Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

pub(crate) fn wide<const N: usize>(values: [f32; N]) -> [f64; N] {
    values.map(f64::from)
}

pub(crate) fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

pub(crate) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (0..N).map(|i| a[i] * b[i]).sum()
}

pub(crate) fn sum<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|i| a[i] + b[i])
}

pub(crate) fn difference<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|i| a[i] - b[i])
}

pub(crate) fn length<const N: usize>(v: [f64; N]) -> f64 {
    libm::sqrt(dot(v, v))
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// `a` after `b`.
pub(crate) fn product([ax, ay, az, aw]: Quat, [bx, by, bz, bw]: Quat) -> Quat {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

pub(crate) fn conjugate([x, y, z, w]: Quat) -> Quat {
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
    let length = libm::sqrt(dot(q, q));
    if length == 0.0 { IDENTITY } else { q.map(|part| part / length) }
}

pub(super) fn rotate([x, y, z, w]: Quat, v: Vector) -> Vector {
    let twice = cross([x, y, z], v).map(|part| 2.0 * part);
    let again = cross([x, y, z], twice);
    from_fn(|i| v[i] + w * twice[i] + again[i])
}

/// Where `q` takes each axis.
pub(super) fn basis(q: Quat) -> [Vector; 3] {
    from_fn(|axis| rotate(q, from_fn(|i| if i == axis { 1.0 } else { 0.0 })))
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
    let sine = libm::sqrt(dot([x, y, z], [x, y, z]));
    if sine == 0.0 {
        return IDENTITY;
    }
    let (new_sine, cosine) = libm::sincos(share * libm::atan2(sine, w.abs()));
    let factor = new_sine / sine.copysign(w);
    [x * factor, y * factor, z * factor, cosine]
}

/// An affine map as the images of the three axes and of the origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Affine([Vector; 4]);

impl Affine {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    pub fn new(matrix: &super::Matrix) -> Self {
        Self(matrix.map(|[x, y, z, _]| wide([x, y, z])))
    }

    pub fn matrix(self) -> super::Matrix {
        from_fn(|column| {
            let [x, y, z] = narrow(self.0[column]);
            [x, y, z, if column == 3 { 1.0 } else { 0.0 }]
        })
    }

    pub fn apply(self, point: Vector) -> Vector {
        let [x, y, z, origin] = self.0;
        from_fn(|i| x[i] * point[0] + y[i] * point[1] + z[i] * point[2] + origin[i])
    }

    /// `None` if the map flattens space.
    pub fn inverse(self) -> Option<Self> {
        let [x, y, z, origin] = self.0;
        let determinant = dot(x, cross(y, z));
        let rows =
            [cross(y, z), cross(z, x), cross(x, y)].map(|row| row.map(|part| part / determinant));
        let column = |i: usize| rows.map(|row| row[i]);
        (determinant != 0.0)
            .then(|| Self([column(0), column(1), column(2), rows.map(|row| -dot(row, origin))]))
    }
}
