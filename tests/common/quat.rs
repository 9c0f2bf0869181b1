//! Plain `f64` quaternions, `xyzw`, that share no code with the library.

pub type Quat = [f64; 4];

pub const IDENTITY: Quat = [0.0, 0.0, 0.0, 1.0];
pub const X: [f64; 3] = [1.0, 0.0, 0.0];
pub const Y: [f64; 3] = [0.0, 1.0, 0.0];
pub const Z: [f64; 3] = [0.0, 0.0, 1.0];

pub fn widen<const N: usize>(values: [f32; N]) -> [f64; N] {
    values.map(f64::from)
}

pub fn narrow<const N: usize>(values: [f64; N]) -> [f32; N] {
    values.map(|value| value as f32)
}

pub fn about(axis: [f64; 3], degrees: f64) -> [f32; 4] {
    let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
    narrow([axis[0] * sin, axis[1] * sin, axis[2] * sin, cos])
}

pub fn random(rng: &mut fastrand::Rng) -> [f32; 4] {
    narrow(unit([(); 4].map(|()| rng.f64() - 0.5)).unwrap_or(IDENTITY))
}

pub fn dot(a: Quat, b: Quat) -> f64 {
    (0..4).map(|i| a[i] * b[i]).sum()
}

pub fn length(q: Quat) -> f64 {
    dot(q, q).sqrt()
}

/// `None` if it has no length.
pub fn unit(q: Quat) -> Option<Quat> {
    (length(q) != 0.0).then(|| q.map(|part| part / length(q)))
}

/// `s·a + t·b`.
pub fn mix(s: f64, a: Quat, t: f64, b: Quat) -> Quat {
    std::array::from_fn(|i| s * a[i] + t * b[i])
}

pub fn conjugate([x, y, z, w]: Quat) -> Quat {
    [-x, -y, -z, w]
}

pub fn product(a: Quat, b: Quat) -> Quat {
    let axis = |i: usize| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        a[3] * b[i] + b[3] * a[i] + a[j] * b[k] - a[k] * b[j]
    };
    [axis(0), axis(1), axis(2), a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]]
}

pub fn rotate(q: Quat, [x, y, z]: [f64; 3]) -> [f64; 3] {
    let [x, y, z, _] = product(product(q, [x, y, z, 0.0]), conjugate(q));
    [x, y, z]
}

/// The distance between two quaternions, up to sign.
pub fn distance(a: Quat, b: Quat) -> f64 {
    length(mix(1.0, a, -dot(a, b).signum(), b))
}

#[track_caller]
pub fn assert_same_rotation(actual: [f32; 4], expected: [f32; 4], tolerance: f64) {
    let distance = distance(widen(actual), widen(expected));
    assert!(distance <= tolerance, "{actual:?} is not {expected:?}");
}
