//! Which way a root faces in each frame, as an angle about the up axis that counts whole turns.

use alloc::vec::Vec;

use crate::pose::math::{self, Quat};

/// The squared cosine of half of 45°. Within that tilt, a twist says where the root faces.
const UPRIGHT: f64 = 0.853_553;

/// Headings that a roll or a fall does not disturb. There must be at least one rotation.
///
/// Adding up each frame's small turn about `up` works at any tilt, but drifts. So the sum is
/// corrected to the twist wherever the root is about as upright as it ever gets, and the correction
/// is interpolated in between.
pub(super) fn through_tumbles(rotations: &[Quat], up: usize) -> Vec<f64> {
    let uprightness = |q: Quat| or_zero((q[up] * q[up] + q[3] * q[3]) / math::dot(q, q));
    let from = |start: Quat, end: Quat| math::product(end, math::conjugate(start));
    let most_upright =
        rotations.iter().max_by(|&&a, &&b| uprightness(a).total_cmp(&uprightness(b)));
    let reference = *most_upright.unwrap_or(&math::IDENTITY);
    let reference_heading = or_zero(math::twist(reference, up));

    let mut headings: Vec<f64> = Vec::with_capacity(rotations.len());
    let mut last_upright = None;
    for (frame, &rotation) in rotations.iter().enumerate() {
        headings.push(frame.checked_sub(1).map_or(0.0, |before| {
            headings[before] + or_zero(math::twist(from(rotations[before], rotation), up))
        }));
        let change = from(reference, rotation);
        if uprightness(change) < UPRIGHT {
            continue;
        }
        let drift =
            math::within_half_a_turn(reference_heading + math::twist(change, up) - headings[frame]);
        let first = last_upright.map_or(0, |last| last + 1);
        let count = (frame + 1 - first) as f64;
        for (heading, steps) in headings[first..].iter_mut().zip(1u32..) {
            *heading += drift * last_upright.map_or(1.0, |_| f64::from(steps) / count);
        }
        last_upright = Some(frame);
    }
    headings
}

/// Headings add up, so one broken frame would otherwise spoil all that follow.
fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}
