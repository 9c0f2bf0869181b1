//! The usual average: absolute layers with no masks, whose weights are divided up front.

use super::sweep::{Sweep, each_part, each_rotation, with_reader};
use crate::pose::clip_layer::ClipLayer;
use crate::pose::reader::{Reader, Vector};
use crate::rule::Mode;
use crate::rule::rotation::{self, Quat};
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// Writes the mean of the absolute layers. At least one is live. `Mixer::blend` has checked that
/// all have the sweep's joints.
pub(super) struct Uniform<'a> {
    pub sweep: Sweep<'a>,
    pub layers: &'a [ClipLayer<'a>],
    /// The rest pose as one more layer, if it has a share.
    pub rest: &'a [ClipLayer<'a>],
    pub divisor: f32,
}

impl Kernel for &Uniform<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let (sweep, mut is_first) = (self.sweep, true);
        let (mut layers, mut later) = (self.layers, self.rest);
        // SAFETY: `Mixer::blend` found that each layer has the sweep's joints.
        unsafe {
            while !layers.is_empty() {
                for layer in layers {
                    if layer.mode == Mode::Absolute && layer.is_live() {
                        let weight = layer.weight / self.divisor;
                        with_reader!(layer, |reader| match is_first {
                            true => add_layer::<I, _, true>(sweep, reader, weight),
                            false => add_layer::<I, _, false>(sweep, reader, weight),
                        });
                        is_first = false;
                    }
                }
                (layers, later) = (later, &[]);
            }
            each_rotation!(sweep, |vector| {
                sweep.store_mean::<I::F32>(vector, sweep.load(vector), !I::F32::all());
            });
        }
    }
}

/// # Safety
/// `reader` has the sweep's joints.
#[inline(always)]
unsafe fn add_layer<I: Isa, R: Reader, const IS_FIRST: bool>(sweep: Sweep, reader: R, weight: f32) {
    let scaled = I::F32::splat((weight * (1.0 / R::UNIT)).into());
    let weight = I::F32::splat(weight.into());
    // SAFETY: the loops give only vectors of the sweep's joints, which the reader has too.
    unsafe {
        if reader.is_nearly_unit() {
            each_rotation!(sweep, |vector| {
                add_rotations::<_, IS_FIRST>(
                    sweep,
                    vector,
                    reader.mixed_rotations::<I>(vector),
                    scaled,
                );
            });
        } else {
            each_rotation!(sweep, |vector| {
                add_rotations::<_, IS_FIRST>(sweep, vector, reader.rotations::<I>(vector), weight);
            });
        }
        each_part!(sweep, |part, vector| {
            let value = reader.part::<I>(part, vector);
            sweep.store(vector, accumulate::<_, 3, IS_FIRST>(sweep.load(vector), value, weight));
        });
    }
}

/// Adds `±weight·q`, on the side of the sum. At exactly 180° the dot product is zero, and the sign
/// of that zero decides. This is quicker than the rule's test for ties, and just as repeatable.
/// # Safety
/// `vector` is one of `each_rotation`'s.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn add_rotations<L: Lanes<Float = f32>, const IS_FIRST: bool>(
    sweep: Sweep,
    vector: Vector,
    q: Quat<L>,
    weight: L,
) {
    // SAFETY: `each_rotation` gives only vectors within the pose, each with four planes.
    unsafe {
        let sum = sweep.load(vector);
        let weight = if IS_FIRST { weight } else { weight.flip(rotation::dot(q, sum).signs()) };
        sweep.store(vector, accumulate::<_, 4, IS_FIRST>(sum, q, weight));
    }
}

/// `sum + weight·value`, or that term alone if `IS_FIRST`.
#[cfg_attr(not(unoptimised), inline(always))]
fn accumulate<L: Lanes, const N: usize, const IS_FIRST: bool>(
    mut sum: [L; N],
    value: [L; N],
    weight: L,
) -> [L; N] {
    for plane in 0..N {
        sum[plane] =
            if IS_FIRST { weight * value[plane] } else { sum[plane] + weight * value[plane] };
    }
    sum
}
