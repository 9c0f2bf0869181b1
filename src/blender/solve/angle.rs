//! Solving for an angle. The result rises with the unknown as a number's would, but jumps wherever
//! some input changes the way round that it goes.

use core::f64::consts::TAU;

use super::number;
use super::stack::Stack;
use crate::Mode;
use crate::channels::kind::Angle;

/// The values around the circle from which the search starts.
const STARTS: u8 = 32;

pub fn solve(stack: &Stack<Angle>, target: f32) -> Option<f32> {
    let miss = |value: f32| f64::from(target) - f64::from(stack.result(value));
    let wrapped = |angle: f64| libm::remainder(angle, TAU);
    let tolerance = 1e-5 + 1e-6 * f64::from(target.abs());

    // The answer for plain numbers comes first, since it also gives the target's whole turns.
    let plain = number::solve(&stack.map::<f32>(|angle| angle), target);
    if let Some(value) = plain.filter(|&value| miss(value).abs() <= tolerance) {
        return Some(value);
    }
    let (unknown, share) = (stack.unknown(), stack.share::<f32>());
    let period = if unknown.mode == Mode::Additive { TAU / f64::from(unknown.weight) } else { TAU };
    let around = (0..STARTS).map(|start| share_of_a_turn(start) * period);
    let step = |value: f32| (f64::from(value) + wrapped(miss(value)) / share) as f32;
    let starts = core::iter::once(unknown.value).chain(around.map(|start| start as f32));
    // The second step removes what rounding left of the first.
    starts.map(step).map(step).find(|&value| wrapped(miss(value)).abs() <= tolerance)
}

/// Where a start lies, from −½ to ½. The starts nearest zero come first.
fn share_of_a_turn(start: u8) -> f64 {
    let size = f64::from(start.div_ceil(2)) / f64::from(STARTS);
    if start.is_multiple_of(2) { size } else { -size }
}
