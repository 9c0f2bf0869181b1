//! Sharing each bound out among the joints that can spend it, in the fewest bits.
//!
//! A joint's rounding moves every point below it, by more the farther away the point is. Give each
//! point a price. A rotation's *importance* is then `Σ price·distance²` over the points below it, and
//! the best step is `1 / √importance`. The prices start at 1, and each is multiplied again and again
//! by the error that its point is then expected to have.
//!
//! Sums of squared distances are carried along the bones as moments, so that a round takes time in
//! proportion to the joints. Lengths are in units of a joint's bound.

use alloc::vec;
use alloc::vec::Vec;

use blendlane_kernels::pose::KEY_ONE;

use super::bounds::{Bounds, JointBound};
use super::columns::{Columns, JointColumns};
use super::keys::Turning;
use crate::pose::math::{self, Vector};

const ROUNDS: usize = 15;
/// How much more a step in a quaternion moves a point a unit away than the same step in a
/// translation does, squared: the angle is twice the step, and one axis in three does nothing.
const TURN_OVER_SHIFT: f64 = 8.0 / 3.0;
/// Keeps a price from vanishing, so that no step is infinite.
const LEAST_PRICE: f64 = 1e-4;

/// Weights at some points: their total, and their first and second moments about one joint.
#[derive(Clone, Copy, Default)]
struct Moments {
    total: f64,
    first: Vector,
    second: f64,
}

impl Moments {
    /// Adds `other`, which is about a point that lies `sign·bone` from this joint.
    #[inline]
    fn add(&mut self, other: Self, bone: Vector, sign: f64) {
        self.total += other.total;
        self.first =
            math::plus_scaled(math::sum(self.first, other.first), bone, sign * other.total);
        self.second += other.second
            + 2.0 * sign * math::dot(bone, other.first)
            + other.total * math::dot(bone, bone);
    }
}

/// The step of each joint's translation and of its rotation. They are right in proportion, and
/// roughly in size. `poses` has the bones of a few frames.
pub(super) fn steps(
    clip: &Columns,
    turnings: &[Turning],
    bounds: &Bounds,
    poses: &[Vec<Vector>],
) -> Vec<[f32; 2]> {
    let (skeleton, count) = (bounds.skeleton, clip.joints.len());
    let reach =
        |joint: usize| square(f64::from(bounds.joints[joint].reach / bounds.joints[joint].error));
    let mut prices = vec![1.0; count];
    let mut steps = vec![[0.0; 2]; count];
    for _ in 0..ROUNDS {
        let own =
            |(joint, &total)| Moments { total, first: [0.0; 3], second: total * reach(joint) };
        let own: Vec<Moments> = prices.iter().enumerate().map(own).collect();
        let mut importance = vec![[0.0; 2]; count];
        for bones in poses {
            let mut below = own.clone();
            for (joint, parent) in skeleton.links().rev() {
                let child = below[joint];
                below[parent].add(child, bones[joint], 1.0);
            }
            for (sums, below) in importance.iter_mut().zip(below) {
                *sums =
                    [below.total / TURN_OVER_SHIFT, sums[1] + below.second / poses.len() as f64];
            }
        }
        steps = importance.iter().map(|both| both.map(|own| 1.0 / libm::sqrt(own))).collect();

        let spread = |joint: usize| {
            spread(&clip.joints[joint], &turnings[joint], &bounds.joints[joint], steps[joint])
        };
        let (spreads, mut errors): (Vec<_>, _) =
            ((0..count).map(spread).collect(), vec![0.0; count]);
        for bones in poses {
            let mut above = spreads.clone();
            for (joint, parent) in skeleton.links() {
                let parent = above[parent];
                above[joint].add(parent, bones[joint], -1.0);
            }
            for (joint, above) in above.iter().enumerate() {
                errors[joint] += (above.second + above.total * reach(joint)) / poses.len() as f64;
            }
        }
        for (price, error) in prices.iter_mut().zip(errors) {
            *price = (*price * error).max(LEAST_PRICE);
        }
    }
    // A joint that the clip shrinks away still counts when it is blended with other clips.
    let in_own_units = |(both, bound): (&[f64; 2], &JointBound)| {
        let [shift, turn] = both.map(|step| if step > 0.0 { step as f32 } else { 0.0 });
        let scale = bound.scale_above.max(bound.rest_scale_above);
        [shift.min(2.0) * bound.error / scale, turn.min(bound.error / bound.reach)]
    };
    steps.iter().zip(&bounds.joints).map(in_own_units).collect()
}

/// The squared error that one joint adds at these steps. What moves less than a step adds less.
fn spread(
    own: &JointColumns,
    turning: &Turning,
    bound: &JointBound,
    [shift, turn]: [f64; 2],
) -> Moments {
    let per_bound = f64::from(bound.scale_above / bound.error);
    let shifts =
        own.translation.iter().map(|axis| square(shift.min(f64::from(axis.range()) * per_bound)));
    // An error in the largest component changes little but the length.
    let size = |component: &usize| own.rotation[*component].magnitude().to_bits();
    let largest = (0..4).max_by_key(size);
    let ranges = (0..4)
        .filter(|&c| Some(c) != largest)
        .map(|c| own.rotation[c].range() + turning.grain / KEY_ONE);
    let turns = ranges.map(|range| square(turn.min(range.into())));
    Moments { total: turns.sum(), first: [0.0; 3], second: shifts.sum::<f64>() / TURN_OVER_SHIFT }
}

fn square(value: f64) -> f64 {
    value * value
}
