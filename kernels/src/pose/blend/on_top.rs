//! Overrides and then additive layers, on top of the average of one tile.

use super::tile::{Step, Tile, each_part, each_step};
use crate::pose::layer::{joint_weights, role};
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::joint::add_scale;
use crate::rule::{Mode, Weight, rotation};
use crate::simd::Lanes;

/// Evaluates `$body` for each layer that acts as `$mode`, and each vector that its mask does not
/// hide. An unmasked layer gets a copy of `$body` with no masking.
macro_rules! each_layer {
    ($tile:expr, $mode:expr, |$layer:pat_param, $pose:ident, $weight:ident, $step:ident| $body:expr) => {
        for layer in if $tile.job.survey.has($mode) { $tile.job.layers } else { &[] } {
            if layer.role != role($mode) {
                continue;
            }
            let ($layer, weight) = (*layer, layer.weight);
            let $pose = $tile.read(layer);
            if let Some(mask) = $tile.mask(layer) {
                each_step!($tile, L, |$step| {
                    let $weight = joint_weights::<L>($mode, weight, mask, $step.first);
                    if L::any($weight.live) {
                        $body;
                    }
                });
            } else {
                let $weight = Weight::unmasked(L::splat(weight.into()));
                each_step!($tile, L, |$step| $body);
            }
        }
    };
}

impl<const SIGNS_FROM_REST: bool> Tile<'_, SIGNS_FROM_REST> {
    /// Applies the overrides and additive layers to what `average` has written.
    #[inline(always)]
    pub unsafe fn on_top<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        // SAFETY: each layer is live and one of the tile's, so its pose and mask have every step.
        unsafe {
            each_layer!(self, Mode::Override, |_, pose, weight, step| {
                self.fade(pose, weight, step, out)
            });
            each_layer!(self, Mode::Additive, |layer, pose, weight, step| {
                add(pose, weight, layer.weight < 0.0, step, out)
            });
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn fade<L: Lanes<Float = f32>, const ALL: bool>(
        self,
        pose: View,
        weight: Weight<L, ALL>,
        step: Step,
        out: &mut ViewMut,
    ) {
        // SAFETY: both poses have the step's joints, and `average` left the rest rotations in the
        // sums if signs come from them.
        unsafe {
            let at = step.at + ROTATIONS;
            let side = if SIGNS_FROM_REST { Some(self.sums(at)) } else { None };
            let faded = rotation::fade(out.view().planes(at), pose.planes(at), weight, side);
            out.store_planes(step.padded(), at, faded);
            each_part!(step, |at| {
                let faded = weight.fade::<3>(out.view().planes(at), pose.planes(at));
                out.store_planes(step.padded(), at, faded);
            });
        }
    }
}

/// # Safety
/// Both poses have the step's joints.
#[cfg_attr(not(unoptimised), inline(always))]
unsafe fn add<L: Lanes<Float = f32>, const ALL: bool>(
    pose: View,
    weight: Weight<L, ALL>,
    is_negative: bool,
    step: Step,
    out: &mut ViewMut,
) {
    // SAFETY: the caller found that both poses have the step's joints.
    unsafe {
        let at = step.at + ROTATIONS;
        let turned = rotation::turn(out.view().planes(at), pose.planes(at), weight);
        out.store_planes(step.padded(), at, turned);
        each_part!(step, |at, is_scale| {
            let (below, change) = (out.view().planes(at), pose.planes(at));
            let sum = match is_scale {
                true if is_negative => {
                    add_scale(below, pose.divisors(step.first, change), weight, true)
                }
                true => add_scale(below, change, weight, false),
                false => weight.add(below, change),
            };
            out.store_planes(step.padded(), at, sum);
        });
    }
}
