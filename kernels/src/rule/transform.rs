//! Whole transforms as channels, by the rule that a pose's joints follow.

use super::joint::{Average, Joint, add_scale};
use super::mode::{AnyMode, Mode};
use super::rotation;
use super::steps::Rule;
use super::weight::Weight;
use crate::simd::{Isa, Lanes, rarely};

/// The rule of transforms: a translation, an `xyzw` quaternion and a scale.
#[derive(Clone, Copy, Debug)]
pub struct Transform;

/// The ten sums, which settle into the transform, and the total weight.
type State<L> = [L; 11];

#[cfg_attr(not(unoptimised), inline(always))]
fn average_of<L: Lanes>([planes @ .., total]: State<L>) -> Average<L> {
    Average { sum: Joint::from_planes(planes), total }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn state_of<L: Lanes>(Average { sum, total }: Average<L>) -> State<L> {
    let [tx, ty, tz, x, y, z, w, sx, sy, sz] = sum.planes();
    [tx, ty, tz, x, y, z, w, sx, sy, sz, total]
}

/// Applies an additive input. Unlike those of a pose's layer, its weights may differ in sign.
#[cfg_attr(not(unoptimised), inline(always))]
fn add<L: Lanes>(joint: Joint<L>, delta: Joint<L>, weight: Weight<L>) -> Joint<L> {
    let mut added = joint.add(delta, weight, false);
    let negative = weight.value.less(L::zero());
    if rarely(L::any(negative)) {
        let divided = add_scale(joint.scale, delta.scale, weight, true);
        added.scale = rotation::select(negative, divided, added.scale);
    }
    added
}

impl Rule for Transform {
    type Value = [f32; 10];
    type State<I: Isa> = State<I::F32>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn start<I: Isa>() -> Self::State<I> {
        state_of(Average::empty())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn fold<I: Isa>(
        mode: impl AnyMode,
        state: Self::State<I>,
        value: [I::F32; 10],
        weight: I::F32,
        initial: [I::F32; 10],
    ) -> Self::State<I> {
        let (so_far, weight) = (average_of(state), Weight::of(mode, weight));
        let mut joint = Joint::from_planes(value);
        // Lanes without an input would otherwise look like ties, and take the slow path.
        joint.rotation = rotation::select(weight.live, joint.rotation, [I::F32::one(); 4]);
        state_of(match mode.get() {
            Mode::Absolute => so_far.fold(joint, weight, None),
            Mode::Relative => {
                so_far.fold(joint.on_top_of(Joint::from_planes(initial)), weight, None)
            }
            Mode::Override => Average { sum: so_far.sum.fade(joint, weight, None), ..so_far },
            Mode::Additive => Average { sum: add(so_far.sum, joint, weight), ..so_far },
        })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle<I: Isa>(
        state: Self::State<I>,
        initial: [I::F32; 10],
        threshold: I::F32,
    ) -> Self::State<I> {
        let (sums, initial) = (average_of(state), Joint::from_planes(initial));
        let total = sums.total;
        let filled = sums.fold(initial, Weight::shortfall(total, threshold), None);
        let mut mean = filled.sum.scaled(I::F32::one() / total.at_least(threshold));
        mean.rotation = rotation::normalised(mean.rotation, initial.rotation);
        state_of(Average { sum: Joint::select(total.equals(I::F32::zero()), initial, mean), total })
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish<I: Isa>([planes @ .., _]: Self::State<I>) -> [I::F32; 10] {
        planes
    }
}
