//! A rotation as the first two columns of its matrix, and back. The arithmetic is `f64`, so that
//! the only error is the rounding of the six numbers.

use crate::pose::math::{cross, dot, narrow, normalised, wide};

/// Axes whose angle has a smaller sine than this are parallel as far as `f32` can tell.
const MIN_SINE: f64 = 1e-6;

/// Where a quaternion of any length but zero takes X, and then Y.
pub(super) fn from_rotation(rotation: [f32; 4]) -> [f32; 6] {
    let [x, y, z, w] = wide(rotation);
    let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
    let scale = 1.0 / (xx + yy + zz + ww);
    let x_axis = [(ww + xx) - (yy + zz), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)];
    let y_axis = [2.0 * (x * y - z * w), (ww + yy) - (xx + zz), 2.0 * (y * z + x * w)];
    // Adding zero turns −0 into 0.
    core::array::from_fn(|i| ([x_axis, y_axis][i / 3][i % 3] * scale) as f32 + 0.0)
}

/// The unit quaternion, with `w ≥ 0`, that takes X along the first axis and Y towards the second.
pub(super) fn to_rotation(axes: [f32; 6]) -> Option<[f32; 4]> {
    let [a, b, c, d, e, f] = wide(axes);
    let (x, towards) = ([a, b, c], [d, e, f]);
    let z = cross(x, towards);
    if dot(z, z) <= MIN_SINE * MIN_SINE * dot(x, x) * dot(towards, towards) {
        return None;
    }
    let [x, z] = [x, z].map(|axis| axis.map(|part| part / libm::sqrt(dot(axis, axis))));
    let y = cross(z, x);

    // Row i is the quaternion times four times its own component i. The row with the largest
    // diagonal entry is far from zero, even for a half turn.
    let rows = [
        [1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
        [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
    ];
    let best = (0..4).max_by(|&i, &j| rows[i][i].total_cmp(&rows[j][j]))?;
    let sign = if rows[best][3] < 0.0 { -1.0 } else { 1.0 };
    Some(narrow(normalised(rows[best])).map(|part| sign * part + 0.0))
}
