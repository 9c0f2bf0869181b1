//! Random clips that resemble real ones: most translations and scales hold still.

use std::array::from_fn;

use blendlane::pose::Transform;
use fastrand::Rng;

use crate::common::quat;

pub fn random_axis(rng: &mut Rng) -> [f64; 3] {
    let [x, y, z, _] =
        quat::unit([rng.f64() - 0.5, rng.f64() - 0.5, rng.f64() - 0.5, 0.0]).unwrap();
    [x, y, z]
}

/// The angle between two rotations.
pub fn degrees_apart(a: [f32; 4], b: [f32; 4]) -> f64 {
    4.0 * (quat::distance(quat::widen(a), quat::widen(b)) / 2.0).asin().to_degrees()
}

/// Frames in which each rotation stays within `reach` degrees of its joint's in `base`. Each kind
/// of track has, for the whole clip, a random chance to keep its base value, to hold another, or to
/// move. Rotations turn slowly, near the limit of the animator's short cut, or fast.
pub fn random_frames(rng: &mut Rng, base: &[Transform], reach: f64) -> Vec<Vec<Transform>> {
    let mut frames = vec![base.to_vec(); rng.usize(1..7)];
    let chances: [f32; 3] = from_fn(|_| rng.choice([0.0, 0.03, 0.5, 1.0]).unwrap());
    let (step, flips) = (rng.choice([1.0, 14.0, 25.0, 70.0]).unwrap(), rng.u8(..4) == 0);
    for (joint, base) in base.iter().enumerate() {
        let (axis, mut angle) = (random_axis(rng), reach * (2.0 * rng.f64() - 1.0));
        let [moves, turns, grows] = chances.map(|chance| rng.f32() < chance);
        let mut own = *base;
        for (number, frame) in frames.iter_mut().enumerate() {
            if moves && (number == 0 || joint % 3 < 2) {
                own.translation = from_fn(|_| 4.0 * rng.f32() - 2.0);
            }
            if grows && (number == 0 || joint % 4 > 0) {
                own.scale = from_fn(|_| 0.75 + rng.f32() / 2.0);
            }
            if turns {
                angle = (angle + if rng.bool() { step } else { -step }).clamp(-reach, reach);
            }
            let turn = quat::widen(quat::about(axis, angle));
            let sign = if flips && rng.bool() { -1.0 } else { 1.0 };
            own.rotation = quat::narrow(
                quat::product(quat::widen(base.rotation), turn).map(|part| sign * part),
            );
            frame[joint] = own;
        }
    }
    frames
}
