//! Which way a root faces in each frame, as an angle about the up axis that counts whole turns.

use alloc::vec::Vec;

use crate::pose::Wrap;
use crate::pose::math::{self, Quat};

/// The squared cosine of half of 45°. Within that tilt, a twist says where the root faces.
const UPRIGHT: f64 = 0.853_553;

/// Each rotation's twist about `up`. It swings by half a turn as the root passes upside down.
pub(super) fn twists(rotations: &[Quat], up: usize) -> Vec<f64> {
    let mut heading = 0.0;
    let next = |&rotation: &Quat| {
        heading += or_zero(math::within_half_a_turn(math::twist(rotation, up) - heading));
        heading
    };
    rotations.iter().map(next).collect()
}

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

/// Replaces each heading with the mean of `window` frames around it. The total turn is kept.
pub(super) fn average(headings: &mut [f64], window: f64, wrap: Wrap) {
    let last = headings.len().saturating_sub(1);
    let width = (libm::round(window) as usize).min(last);
    if width < 2 {
        return;
    }
    // Only the sway about a steady turn is averaged. It is zero at both ends, so it goes on past
    // them without a jump: repeated for a loop, and otherwise reflected and negated.
    let (start, turn) = (headings[0], headings[last] - headings[0]);
    let steady = |frame: usize| start + turn * (frame as f64 / last as f64);
    let sway: Vec<f64> = (0..=last).map(|frame| headings[frame] - steady(frame)).collect();
    // `at` counts from one clip's length before the start.
    let extended = |at: usize| match at.checked_sub(last) {
        _ if wrap == Wrap::Loop => sway[at % last],
        None => -sway[last - at],
        Some(frame) if frame > last => -sway[2 * last - frame],
        Some(frame) => sway[frame],
    };
    // An even width has no middle frame, so it takes one more and counts both ends as a half.
    let (reach, end_share) = (width / 2, if width.is_multiple_of(2) { 0.5 } else { 1.0 });
    let mut inner: f64 = (last + 1 - reach..last + reach).map(extended).sum();
    for (frame, heading) in headings.iter_mut().enumerate() {
        let (low, high) = (last + frame - reach, last + frame + reach);
        let sum = inner + end_share * (extended(low) + extended(high));
        *heading = steady(frame) + sum / width as f64;
        inner += extended(high) - extended(low + 1);
    }
    headings[last] = headings[0] + turn;
}

/// Takes the total turn out evenly if it is less than `limit`, and gives what was taken.
pub(super) fn straighten(headings: &mut [f64], limit: f64) -> f64 {
    let [first, .., last] = *headings else { return 0.0 };
    let (turn, steps) = (last - first, headings.len() - 1);
    if turn.abs() >= limit {
        return 0.0;
    }
    for (frame, heading) in headings.iter_mut().enumerate() {
        *heading -= turn * (frame as f64 / steps as f64);
    }
    headings[steps] = first;
    turn
}

/// Headings add up, so one broken frame would otherwise spoil all that follow.
fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}
