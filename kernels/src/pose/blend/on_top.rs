//! Overrides and then additive layers, on top of the average of one tile.

use super::tile::{Step, Tile, add_weighted, each_part, scaled, sweep, unmasked};
use crate::pose::clip::Length;
use crate::pose::layer::joint_weights;
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::joint::add_scale;
use crate::rule::weight::Weight;
use crate::rule::{Mode, rotation};
use crate::simd::Lanes;

/// Sweeps `$tile` with each layer that acts as `$mode`, skipping vectors that its mask hides. An
/// unmasked layer gets a copy of `$body` with no masking.
macro_rules! sweep_layers {
    ($tile:expr, $mode:expr, |$layer:pat_param, $pose:ident, $weight:ident, $step:ident| $body:expr) => {
        if $tile.survey.has($mode) {
            for layer in $tile.layers {
                if !layer.acts_as($mode) {
                    continue;
                }
                let ($layer, weight) = (*layer, layer.weight);
                let $pose = $tile.read(layer, 0, Length::Unit);
                if let Some(mask) = $tile.mask(layer) {
                    sweep!($tile, L, |$step| {
                        let $weight = joint_weights::<L>($mode, weight, mask, $step.first);
                        if L::any($weight.live) {
                            $body;
                        }
                    });
                } else {
                    let $weight = unmasked::<L>(weight);
                    sweep!($tile, L, |$step| $body);
                }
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
            sweep_layers!(self, Mode::Override, |_, pose, weight, step| {
                self.fade(pose, weight, step, out)
            });
            sweep_layers!(self, Mode::Additive, |layer, pose, weight, step| {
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
        // SAFETY: both poses have the joints of every step, and `average` left the rest rotations in
        // the sums if signs come from them.
        unsafe {
            let at = step.at + ROTATIONS;
            let side = if SIGNS_FROM_REST { Some(self.sums().view().planes(at)) } else { None };
            let faded = rotation::fade(out.view().planes(at), pose.planes(at), weight, side);
            out.store_planes(step.first, at, faded);
            let remainder = L::one() - weight.keep(weight.value);
            each_part!(step, |at| {
                let (below, value) = (out.view().planes(at), pose.planes(at));
                let mut faded = add_weighted(scaled(below, remainder), value, weight);
                if L::any(weight.replaces()) {
                    faded = rotation::select(weight.replaces(), value, faded);
                }
                out.store_planes(step.first, at, faded);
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
        out.store_planes(step.first, at, turned);
        each_part!(step, |at, is_scale| {
            let (below, change) = (out.view().planes(at), pose.planes(at));
            let sum = match is_scale {
                true => add_scale(below, change, weight, is_negative),
                false => add_weighted(below, change, weight),
            };
            out.store_planes(step.first, at, sum);
        });
    }
}
