//! Solving for a rotation, by Newton's method on unit quaternions.
//!
//! The result is smooth in the unknown, except where some input changes sides. So the search starts
//! from the present value, which keeps a dragged key near where it was, and then from all around.

use core::array::from_fn;

use super::stack::Stack;
use crate::Rotation;
use crate::pose::math::{Quat, Vector, cross, dot, length, narrow, product, wide};

const MOST_STEPS: usize = 24;
const MOST_HALVINGS: u8 = 4;
/// A step must leave at most this much of the miss, so that a hopeless search ends soon.
const MOST_LEFT: f64 = 0.97;
/// The turn that measures a derivative. A smaller one would drown in the blend's `f32` rounding.
const PROBE: f64 = 1.0 / 256.0;
/// Misses are in quarters of a radian. Rounding alone leaves about this much.
const EXACT: f64 = 5e-8;
const ACCEPTED: f64 = 2.5e-6;

/// A quaternion of no length gives NaN, so no search ever reaches it.
fn unit(q: Quat) -> Quat {
    let length = length(q);
    q.map(|part| part / length)
}

fn turned(q: Quat, [x, y, z]: Vector) -> Quat {
    unit(product(q, [x, y, z, 1.0]))
}

/// Follows `miss` from `q` towards zero, and gives where it ends if that is near enough.
fn descend(miss: impl Fn(Quat) -> Vector, mut q: Quat) -> Option<Quat> {
    let (mut here, mut probe) = (miss(q), PROBE);
    for _ in 0..MOST_STEPS {
        if length(here) < EXACT {
            break;
        }
        // A probe that crosses a jump gives a huge slope, so the gentler side is the true one.
        let slopes: [Vector; 3] = from_fn(|axis| {
            let [ahead, behind]: [Vector; 2] = [probe, -probe].map(|probe| {
                let there = miss(turned(q, from_fn(|i| if i == axis { probe } else { 0.0 })));
                from_fn(|i| (there[i] - here[i]) / probe)
            });
            if length(ahead) <= length(behind) { ahead } else { behind }
        });
        // Cramer's rule.
        let minors: [Vector; 3] = from_fn(|i| cross(slopes[(i + 1) % 3], slopes[(i + 2) % 3]));
        let step = minors.map(|minor| -dot(minor, here) / dot(minors[0], slopes[0]));
        // The slopes hold only nearby, so a step is at most about 50°. It is halved until it gains,
        // which keeps it from crossing a jump that lies just past the answer.
        let longest = 1.0 / (2.0 * length(step)).max(1.0);
        let steps = (0..MOST_HALVINGS)
            .map(|halvings| turned(q, step.map(|part| part * longest / f64::from(1 << halvings))));
        let gains = |&(_, there): &(Quat, Vector)| length(there) < MOST_LEFT * length(here);
        match steps.map(|q| (q, miss(q))).find(gains) {
            Some(nearer) => (q, here) = nearer,
            // Where the unknown has a tiny share, rounding may have drowned the slopes.
            None if probe == PROBE && (ACCEPTED..PROBE).contains(&length(here)) => probe *= 16.0,
            None => break,
        }
    }
    (length(here) < ACCEPTED).then_some(q)
}

/// One of `q` and `−q`, for each quaternion of whole parts whose largest has this `size`.
fn grid(size: i32) -> impl Iterator<Item = Quat> {
    let base = 2 * size + 1;
    let codes = base.pow(4) / 2 + 1..base.pow(4);
    let all = codes.map(move |code| [0, 1, 2, 3].map(|place| code / base.pow(place) % base - size));
    all.filter(move |q| q.iter().any(|part| part.abs() == size)).map(|q| q.map(f64::from))
}

pub fn solve(stack: &Stack<Rotation>, target: [f32; 4]) -> Option<[f32; 4]> {
    let [x, y, z, w] = wide(target);
    // The axis from the target to the result, times the tangent of a quarter of the angle. Unlike
    // the sine of half, that keeps rising up to 180°.
    let miss = |q: Quat| {
        let [axis @ .., w] = unit(product([-x, -y, -z, w], wide(stack.result(narrow(q)))));
        axis.map(|part| part / (w + 1f64.copysign(w)))
    };
    let starts =
        [wide(stack.unknown().value), wide(target)].into_iter().chain(grid(1)).chain(grid(2));
    starts.map(unit).find_map(|start| descend(miss, start)).map(narrow)
}
