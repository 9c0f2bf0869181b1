//! A rotation as the first two columns of its matrix, and back. The arithmetic is `f64`, so that
//! the only error is the rounding of the six numbers.

type Vector = [f64; 3];

/// Axes whose angle has a smaller sine than this are parallel as far as `f32` can tell.
const MIN_SINE: f64 = 1e-6;

/// Where a quaternion of any length but zero takes X, and then Y.
pub(super) fn from_rotation(rotation: [f32; 4]) -> [f32; 6] {
    let [x, y, z, w] = rotation.map(f64::from);
    let (xx, yy, zz, ww) = (x * x, y * y, z * z, w * w);
    let scale = 1.0 / (xx + yy + zz + ww);
    let x_axis = [(ww + xx) - (yy + zz), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)];
    let y_axis = [2.0 * (x * y - z * w), (ww + yy) - (xx + zz), 2.0 * (y * z + x * w)];
    // Adding zero turns −0 into 0.
    core::array::from_fn(|i| ([x_axis, y_axis][i / 3][i % 3] * scale) as f32 + 0.0)
}

/// The unit quaternion, with `w ≥ 0`, that takes X along the first axis and Y towards the second.
pub(super) fn to_rotation(axes: [f32; 6]) -> Option<[f32; 4]> {
    let [a, b, c, d, e, f] = axes.map(f64::from);
    let x = unit([a, b, c], 0.0)?;
    let z = unit(cross(x, unit([d, e, f], 0.0)?), MIN_SINE)?;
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
    let rotation = unit(rows[best], 0.0)?;
    let sign = if rotation[3] < 0.0 { -1.0 } else { 1.0 };
    Some(rotation.map(|component| (sign * component) as f32 + 0.0))
}

fn unit<const N: usize>(vector: [f64; N], min_length: f64) -> Option<[f64; N]> {
    let length = libm::sqrt(vector.iter().map(|v| v * v).sum());
    (length > min_length).then(|| vector.map(|v| v / length))
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
