//! Solving for an angle. The result rises with the unknown as a number's would, but jumps wherever
//! some input changes the way round that it goes.

use alloc::collections::VecDeque;
use core::f64::consts::TAU;

use super::number;
use super::stack::Stack;
use crate::pose::math::within_half_a_turn as wrapped;
use crate::{Angle, Mode};

/// The circle is first cut into this many arcs.
const ARCS: u8 = 32;
/// Enough to find about 200 jumps, each to the last bit.
const MOST_CUTS: usize = 4096;

pub fn solve(stack: &Stack<Angle>, target: f32) -> Option<f32> {
    let miss = |value: f32| f64::from(target) - f64::from(stack.result(value));
    let tolerance = 1e-5 + 1e-6 * f64::from(target.abs());

    // The answer for plain numbers comes first, since it also gives the target's whole turns.
    let plain = number::solve(&stack.map::<f32>(|angle| angle), target);
    if let Some(value) = plain.filter(|&value| miss(value).abs() <= tolerance) {
        return Some(value);
    }
    let (unknown, share) = (stack.unknown(), stack.share::<f32>());
    let period = if unknown.mode == Mode::Additive { TAU / f64::from(unknown.weight) } else { TAU };
    let step = |value: f32| (f64::from(value) + wrapped(miss(value)) / share) as f32;
    let reaches = |&value: &f32| wrapped(miss(value)).abs() <= tolerance;
    // The second step removes what rounding left of the first. Next to a jump, it may go too far.
    let from = |start: f32| [step(step(start)), start].into_iter().find(reaches);

    // Between two jumps, one step from any value gives the answer if it lies there. So arcs are cut
    // in half for as long as they hold a jump, and a step is tried from each cut.
    let mut arcs: VecDeque<[f32; 2]> =
        (0..ARCS).map(|arc| share_of_a_turn(arc).map(|end| (end * period) as f32)).collect();
    let ends = arcs.iter().flatten().copied();
    if let Some(value) = [unknown.value].into_iter().chain(ends).find_map(from) {
        return Some(value);
    }
    for _ in 0..MOST_CUTS {
        let [a, b] = arcs.pop_front()?;
        let (middle, jump) =
            (a.midpoint(b), miss(a) - miss(b) - share * (f64::from(b) - f64::from(a)));
        if jump.abs() > tolerance && middle != a && middle != b {
            if let Some(value) = from(middle) {
                return Some(value);
            }
            arcs.extend([[a, middle], [middle, b]]);
        }
    }
    None
}

/// The ends of an arc, from −½ to ½. The arcs nearest zero come first.
fn share_of_a_turn(arc: u8) -> [f64; 2] {
    let sign = if arc.is_multiple_of(2) { 1.0 } else { -1.0 };
    [arc / 2, arc / 2 + 1].map(|end| sign * f64::from(end) / f64::from(ARCS))
}
