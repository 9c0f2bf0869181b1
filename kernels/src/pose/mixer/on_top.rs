//! Overrides and additive layers, on top of the average.

use super::layered::{Layered, weights};
use super::sweep::{each_part, each_rotation, with_reader};
use crate::pose::clip_layer::ClipLayer;
use crate::pose::reader::Reader;
use crate::rule::joint::add_scale;
use crate::rule::{Mode, rotation};
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// Applies the overrides, and then the additive layers.
pub(super) struct OnTop<'a>(pub &'a Layered<'a>);

impl Kernel for OnTop<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(&layered) = self;
        for layer in layered.layers {
            if layer.mode == Mode::Override && layer.is_live() {
                // SAFETY: `Mixer::blend` checked this layer.
                unsafe { with_reader!(layer, |reader| layered.fade::<I>(reader, *layer)) };
            }
        }
        for layer in layered.layers {
            if layer.mode == Mode::Additive && layer.is_live() {
                // SAFETY: `Mixer::blend` checked this layer.
                unsafe { with_reader!(layer, |reader| layered.add::<I>(reader, *layer)) };
            }
        }
    }
}

/// Each `unsafe fn` needs the layer's reader and mask to have the sweep's joints.
impl Layered<'_> {
    /// Applies an override.
    #[inline(always)]
    unsafe fn fade<I: Isa>(self, reader: impl Reader, layer: ClipLayer) {
        let sweep = self.sweep;
        // SAFETY: the loops give only vectors of the sweep's joints, which the reader and the mask
        // have too.
        unsafe {
            each_rotation!(sweep, |vector| {
                let weight = weights::<I::F32>(layer, Mode::Override, vector);
                if I::F32::any(weight.live) {
                    let q = reader.quick_rotations::<I>(vector);
                    sweep.store(
                        vector,
                        rotation::fade(sweep.load(vector), q, weight, self.side(vector)),
                    );
                }
            });
            each_part!(sweep, |part, vector| {
                let weight = weights::<I::F32>(layer, Mode::Override, vector);
                if I::F32::any(weight.live) {
                    let (mut faded, value) =
                        (sweep.load::<_, 3>(vector), reader.part::<I>(part, vector));
                    for axis in 0..3 {
                        faded[axis] = weight.fade(faded[axis], value[axis]);
                    }
                    sweep.store(vector, faded);
                }
            });
        }
    }

    /// Applies an additive layer.
    #[inline(always)]
    unsafe fn add<I: Isa>(self, reader: impl Reader, layer: ClipLayer) {
        let sweep = self.sweep;
        // SAFETY: the loops give only vectors of the sweep's joints, which the reader and the mask
        // have too.
        unsafe {
            each_rotation!(sweep, |vector| {
                let weight = weights::<I::F32>(layer, Mode::Additive, vector);
                if I::F32::any(weight.live) {
                    sweep.store(
                        vector,
                        rotation::turn(
                            sweep.load(vector),
                            reader.quick_rotations::<I>(vector),
                            weight,
                        ),
                    );
                }
            });
            each_part!(sweep, |part, vector| {
                let weight = weights::<I::F32>(layer, Mode::Additive, vector);
                let (mut sum, delta) = (sweep.load::<_, 3>(vector), reader.part::<I>(part, vector));
                if part.is_scale() {
                    sum = add_scale(sum, delta, weight, layer.weight < 0.0);
                } else {
                    for axis in 0..3 {
                        sum[axis] = weight.add(sum[axis], delta[axis]);
                    }
                }
                sweep.store(vector, sum);
            });
        }
    }
}
