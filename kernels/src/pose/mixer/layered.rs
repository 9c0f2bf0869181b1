//! The average in general: masks, relative layers and signs from the rest pose, with a total weight
//! for each joint.

use super::sweep::{Sweep, each_part, each_rotation, with_reader};
use crate::pose::clip_layer::ClipLayer;
use crate::pose::layer::joint_weights;
use crate::pose::reader::{Reader, Vector};
use crate::rule::Mode;
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// Layers whose sources and masks `Mixer::blend` has found to have the sweep's joints.
#[derive(Clone, Copy)]
pub(super) struct Layered<'a> {
    pub sweep: Sweep<'a>,
    pub layers: &'a [ClipLayer<'a>],
    pub signs_from_rest: bool,
}

/// Writes the mean of the absolute and relative layers, with this threshold.
pub(super) struct Average<'a>(pub &'a Layered<'a>, pub f32);

impl Kernel for Average<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(&layered, threshold) = self;
        layered.clear::<I>();
        for mode in [Mode::Absolute, Mode::Relative] {
            for layer in layered.layers {
                if layer.mode == mode && layer.is_live() {
                    // SAFETY: `Mixer::blend` checked this layer.
                    unsafe { with_reader!(layer, |reader| layered.average::<I>(reader, *layer)) };
                }
            }
        }
        layered.settle::<I>(threshold);
    }
}

/// A layer's weights for one vector of joints.
/// # Safety
/// The layer's mask has the vector's first joint.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) unsafe fn weights<L: Lanes<Float = f32>>(
    layer: ClipLayer,
    mode: Mode,
    vector: Vector,
) -> Weight<L> {
    match layer.mask {
        // SAFETY: `Mixer::blend` found that the mask has a weight for every joint.
        Some(mask) => unsafe { joint_weights(mode, layer.weight, mask, vector.first) },
        None => Weight { value: L::splat(layer.weight.into()), live: L::all() },
    }
}

/// Each `unsafe fn` with a layer needs its reader and its mask to have the sweep's joints.
impl Layered<'_> {
    /// The rest rotations, if signs come from them.
    /// # Safety
    /// `vector` is one of `each_rotation`'s.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn side<L: Lanes<Float = f32>>(self, vector: Vector) -> Option<Quat<L>> {
        // SAFETY: `each_rotation` gives only vectors within the rest pose, each with four planes.
        if self.signs_from_rest { Some(unsafe { self.sweep.load_rest(vector) }) } else { None }
    }

    /// Empties the sums and the totals.
    #[inline(always)]
    fn clear<I: Isa>(self) {
        let empty = I::F32::negative_zero();
        let sweep = self.sweep;
        // SAFETY: the loops give only vectors that start at a joint, and `Mixer::new` sized the
        // poses and the totals in whole blocks.
        unsafe {
            each_rotation!(sweep, |vector| {
                sweep.store(vector, [empty; 4]);
                I::F32::zero().store(sweep.totals.add(vector.first));
            });
            each_part!(sweep, |_, vector| {
                sweep.store(vector, [empty; 3]);
            });
        }
    }

    /// Adds an absolute or relative layer to the sums and the totals.
    #[inline(always)]
    unsafe fn average<I: Isa>(self, reader: impl Reader, layer: ClipLayer) {
        let is_relative = layer.mode == Mode::Relative;
        let sweep = self.sweep;
        // SAFETY: the loops give only vectors of the sweep's joints, which the reader, the mask and
        // the totals have too.
        unsafe {
            each_rotation!(sweep, |vector| {
                let weight = weights::<I::F32>(layer, Mode::Absolute, vector);
                if I::F32::any(weight.live) {
                    let (mut q, total) = (
                        reader.quick_rotations::<I>(vector),
                        I::F32::load(sweep.totals.add(vector.first)),
                    );
                    if is_relative {
                        q = rotation::on_top_of(sweep.load_rest(vector), q);
                    }
                    sweep.store(
                        vector,
                        rotation::average(sweep.load(vector), total, q, weight, self.side(vector)),
                    );
                    weight.add_to(total).store(sweep.totals.add(vector.first));
                }
            });
            each_part!(sweep, |part, vector| {
                let weight = weights::<I::F32>(layer, Mode::Absolute, vector);
                let (mut sum, rest) =
                    (sweep.load::<_, 3>(vector), sweep.load_rest::<I::F32, 3>(vector));
                let value = reader.part::<I>(part, vector);
                for axis in 0..3 {
                    let value = match (is_relative, part.is_scale()) {
                        (false, _) => value[axis],
                        (true, false) => rest[axis] + value[axis],
                        (true, true) => rest[axis] * value[axis],
                    };
                    sum[axis] = weight.add(sum[axis], value);
                }
                sweep.store(vector, sum);
            });
        }
    }

    /// Turns the sums into means, with the rest pose filling in below the threshold.
    #[inline(always)]
    fn settle<I: Isa>(self, threshold: f32) {
        let threshold = I::F32::splat(threshold.into());
        let sweep = self.sweep;
        // SAFETY: the loops give only vectors that start at a joint, and `Mixer::new` sized the
        // poses and the totals in whole blocks.
        unsafe {
            each_rotation!(sweep, |vector| {
                let (mut sum, total) =
                    (sweep.load(vector), I::F32::load(sweep.totals.add(vector.first)));
                let shortfall = Weight::shortfall(total, threshold);
                if I::F32::any(shortfall.live) {
                    sum = rotation::average(
                        sum,
                        total,
                        sweep.load_rest(vector),
                        shortfall,
                        self.side(vector),
                    );
                }
                let mean = rotation::scaled(sum, I::F32::one() / total.at_least(threshold));
                sweep.store_mean(vector, mean, total.equals(I::F32::zero()));
            });
            each_part!(sweep, |_, vector| {
                let total = I::F32::load(sweep.totals.add(vector.first));
                let (mut mean, rest) =
                    (sweep.load::<_, 3>(vector), sweep.load_rest::<_, 3>(vector));
                let factor = I::F32::one() / total.at_least(threshold);
                for axis in 0..3 {
                    mean[axis] =
                        factor * Weight::shortfall(total, threshold).add(mean[axis], rest[axis]);
                }
                sweep.store(vector, rotation::select(total.equals(I::F32::zero()), rest, mean));
            });
        }
    }
}
