//! Whole transforms as channels, by the rule that a pose's joints follow.

use super::joint::{Joint, add_scale, on_top_of};
use super::mode::{AnyMode, Mode};
use super::planes::{scaled, select};
use super::rotation;
use super::steps::{Known, Rule};
use super::weight::Weight;
use crate::simd::{Isa, Lanes, rarely};

/// The rule of transforms: a translation, an `xyzw` quaternion and a scale.
#[derive(Clone, Copy, Debug)]
pub struct Transform;

/// The ten sums, which settle into the transform, and the total weight.
type State<L> = [L; 11];

#[cfg_attr(not(unoptimised), inline(always))]
fn state_of<L: Lanes>(sum: Joint<L>, total: L) -> State<L> {
    let [tx, ty, tz, x, y, z, w, sx, sy, sz] = sum.planes();
    [tx, ty, tz, x, y, z, w, sx, sy, sz, total]
}

#[cfg_attr(not(unoptimised), inline(always))]
fn average<L: Lanes>(sum: Joint<L>, total: L, joint: Joint<L>, weight: Weight<L>) -> Joint<L> {
    Joint {
        rotation: rotation::average(sum.rotation, total, joint.rotation, weight, None),
        translation: weight.add(sum.translation, joint.translation),
        scale: weight.add(sum.scale, joint.scale),
    }
}

/// Applies an additive input. Unlike those of a pose's layer, its weights may differ in sign.
#[cfg_attr(not(unoptimised), inline(always))]
fn add<L: Lanes>(below: Joint<L>, change: Joint<L>, weight: Weight<L>) -> Joint<L> {
    let translation = weight.add(below.translation, change.translation);
    let mut scale = add_scale(below.scale, change.scale, weight, false);
    let rotation = rotation::turn(below.rotation, change.rotation, weight);
    let negative = weight.value.less(L::zero());
    if rarely(L::any(negative)) {
        scale = select(negative, add_scale(below.scale, change.scale, weight, true), scale);
    }
    Joint { translation, rotation, scale }
}

impl Rule for Transform {
    type Value = [f32; 10];
    type State<I: Isa> = State<I::F32>;

    #[cfg_attr(not(unoptimised), inline(always))]
    fn start<I: Isa>() -> Self::State<I> {
        state_of(Joint::from_planes([I::F32::negative_zero(); 10]), I::F32::zero())
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        [sum @ .., total]: Self::State<I>,
        value: [I::F32; 10],
        weight: I::F32,
        initial: [I::F32; 10],
    ) -> Self::State<I> {
        let (sum, weight) = (Joint::from_planes(sum), Weight::of(mode, weight));
        let (mut joint, initial) = (Joint::from_planes(value), Joint::from_planes(initial));
        // Lanes without an input would otherwise look like ties, and take the slow path.
        joint.rotation = select(weight.live, joint.rotation, [I::F32::one(); 4]);
        match mode.get() {
            Mode::Absolute => state_of(average(sum, total, joint, weight), weight.add_to(total)),
            Mode::Relative => {
                joint.translation = on_top_of(initial.translation, joint.translation, false);
                joint.scale = on_top_of(initial.scale, joint.scale, true);
                joint.rotation = rotation::on_top_of(initial.rotation, joint.rotation);
                state_of(average(sum, total, joint, weight), weight.add_to(total))
            }
            Mode::Override => {
                joint.translation = weight.fade(sum.translation, joint.translation);
                joint.scale = weight.fade(sum.scale, joint.scale);
                joint.rotation = rotation::fade(sum.rotation, joint.rotation, weight, None);
                state_of(joint, total)
            }
            Mode::Additive => state_of(add(sum, joint, weight), total),
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle<I: Isa>(
        _: Known,
        [sum @ .., total]: Self::State<I>,
        initial: [I::F32; 10],
        threshold: I::F32,
    ) -> Self::State<I> {
        let (sum, filling) = (Joint::from_planes(sum), Joint::from_planes(initial));
        let sum = average(sum, total, filling, Weight::shortfall(total, threshold)).planes();
        let mut mean = Joint::from_planes(scaled(sum, I::F32::one() / total.at_least(threshold)));
        mean.rotation = rotation::normalised(mean.rotation, filling.rotation);
        let unfed = total.equals(I::F32::zero());
        state_of(Joint::from_planes(select(unfed, initial, mean.planes())), total)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish<I: Isa>([planes @ .., _]: Self::State<I>) -> [I::F32; 10] {
        planes
    }
}
