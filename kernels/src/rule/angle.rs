//! Angles in radians: numbers, each first moved by whole turns to be nearest the running mean.

use core::f64::consts::TAU;

use super::mode::{AnyMode, Mode};
use super::steps::{Known, Rule};
use super::weight::Weight;
use crate::simd::{Isa, Lanes};

/// The kind of angles, held as `f32` radians. Inputs are averaged the short way round, so 350° and
/// 10° give 0°, give or take whole turns.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Angle;

#[cfg_attr(not(unoptimised), inline(always))]
fn nearest<L: Lanes<Float = f32>>(angle: L, target: L) -> L {
    // Adding 1.5·2²³ leaves no bits for a fraction, which rounds the same way everywhere.
    let rounder = L::splat(12_582_912.0);
    let turns = ((angle - target) * L::splat(1.0 / TAU) + rounder) - rounder;
    angle - turns * L::splat(TAU)
}

#[cfg_attr(not(unoptimised), inline(always))]
fn average<L: Lanes<Float = f32>>([sum, total]: [L; 2], angle: L, weight: Weight<L>) -> [L; 2] {
    let mean = sum / L::splat(f32::MIN_POSITIVE.into()).at_least(total);
    let unwrapped = L::select(total.equals(L::zero()), angle, nearest(angle, mean));
    [weight.add([sum], [unwrapped])[0], weight.add_to(total)]
}

impl Rule for Angle {
    type Value = f32;
    /// The sum, which settles into the angle, and the total weight.
    type State<I: Isa> = [I::F32; 2];

    #[cfg_attr(not(unoptimised), inline(always))]
    fn start<I: Isa>() -> Self::State<I> {
        [I::F32::negative_zero(), I::F32::zero()]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        state: Self::State<I>,
        [value]: [I::F32; 1],
        weight: I::F32,
        [initial]: [I::F32; 1],
    ) -> Self::State<I> {
        let weight = Weight::of(mode, weight);
        let [angle, total] = state;
        match mode.get() {
            Mode::Absolute => average(state, value, weight),
            Mode::Relative => average(state, initial + value, weight),
            Mode::Override => {
                let kept = (I::F32::one() - weight.keep(weight.value)) * angle;
                let [faded] = weight.add([kept], [nearest(value, angle)]);
                [I::F32::select(weight.replaces(), value, faded), total]
            }
            Mode::Additive => [weight.add([angle], [value])[0], total],
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn settle<I: Isa>(
        _: Known,
        state: Self::State<I>,
        [initial]: [I::F32; 1],
        threshold: I::F32,
    ) -> Self::State<I> {
        let total = state[1];
        let [sum, _] = average(state, initial, Weight::shortfall(total, threshold));
        [
            I::F32::select(total.equals(I::F32::zero()), initial, sum / total.at_least(threshold)),
            total,
        ]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn finish<I: Isa>([angle, _]: Self::State<I>) -> [I::F32; 1] {
        [angle]
    }
}
