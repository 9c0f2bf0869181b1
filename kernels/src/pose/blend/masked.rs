//! The part of an average that needs a total weight for each joint: masked and relative layers.

use core::slice::Iter;

use super::tile::{Step, Tile, each_part, each_step};
use crate::pose::layer::{Layer, joint_weights};
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::{Mode, Weight, joint, rotation, scaled, select};
use crate::simd::{Lanes, rarely};

impl<'a, const SIGNS_FROM_REST: bool> Tile<'a, SIGNS_FROM_REST> {
    /// Adds the `absolute` layers that follow the plain ones, and then the relative layers.
    #[inline(always)]
    pub unsafe fn sum_masked<L: Lanes<Float = f32>>(self, absolute: Iter<Layer<'a>>) {
        let relative = if self.job.survey.has(Mode::Relative) { self.job.layers } else { &[] };
        let (mut mode, mut layers) = (Mode::Absolute, absolute);
        // SAFETY: each layer is live and one of the tile's, so its pose and mask have every step.
        unsafe {
            let plain_total = L::splat(self.job.survey.plain_total.into());
            for first in (0..self.joints).step_by(L::WIDTH) {
                *self.totals(first) = plain_total;
            }
            loop {
                let is_relative = mode == Mode::Relative;
                let Some(layer) = layers.find(|layer| layer.mode == mode && layer.is_live()) else {
                    if is_relative {
                        return;
                    }
                    (mode, layers) = (Mode::Relative, relative.iter());
                    continue;
                };
                let (pose, weight) = (self.read(layer), layer.weight);
                match self.mask(layer) {
                    // The usual layer gets a loop with no tests of its mode or mask.
                    Some(mask) if !is_relative => each_step!(self, L, |step| {
                        let weight = joint_weights(Mode::Absolute, weight, mask, step.first);
                        self.add_masked::<L>(pose, false, weight, step);
                    }),
                    mask => each_step!(self, L, |step| {
                        let weight = match mask {
                            Some(mask) => joint_weights(Mode::Absolute, weight, mask, step.first),
                            None => Weight { value: L::splat(weight.into()), live: L::all() },
                        };
                        self.add_masked::<L>(pose, is_relative, weight, step);
                    }),
                }
            }
        }
    }

    /// Adds one vector of a pose to the sums, unless no lane has weight.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_masked<L: Lanes<Float = f32>>(
        self,
        pose: View,
        is_relative: bool,
        weight: Weight<L>,
        step: Step,
    ) {
        if !L::any(weight.live) {
            return;
        }
        // SAFETY: the pose has the joints of every step, and the sums and totals have been filled.
        unsafe {
            let (at, totals) = (step.at + ROTATIONS, self.totals::<L>(step.first));
            let (mut q, total) = (pose.planes(at), *totals);
            if is_relative {
                q = rotation::on_top_of(self.job.rest.planes(at), q);
            }
            self.set_sums(at, rotation::average(self.sums(at), total, q, weight, self.side(at)));
            *totals = weight.add_to(total);
            each_part!(step, |at, is_scale| {
                let mut value = pose.planes::<L, 3>(at);
                if is_relative {
                    value = joint::on_top_of(self.job.rest.planes(at), value, is_scale);
                }
                self.set_sums(at, add_share(self.sums(at), value, weight));
            });
        }
    }

    /// Turns the sums into means, with the rest pose filling in below the threshold. The rotations
    /// stay in the sums.
    #[inline(always)]
    pub unsafe fn divide<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        let (threshold, rest) = (L::splat(self.job.settings.threshold.get().into()), self.job.rest);
        // SAFETY: the sums and totals have been filled, and the poses have the joints of every step.
        unsafe {
            each_step!(self, L, |step| {
                let (at, total): (_, L) = (step.at + ROTATIONS, *self.totals(step.first));
                let (shortfall, factor) =
                    (Weight::shortfall(total, threshold), L::one() / total.at_least(threshold));
                // The rest pose is read only where it has a share.
                if L::any(shortfall.live) {
                    let (sum, side) = (self.sums(at), self.side(at));
                    let sum = rotation::average(sum, total, rest.planes(at), shortfall, side);
                    let unfed = total.equals(L::zero());
                    let has_unfed = rarely(L::any(unfed));
                    // `write_rotations` replaces a zero rotation with the rest pose's.
                    let sum = if has_unfed { select(unfed, [L::zero(); 4], sum) } else { sum };
                    self.set_sums(at, scaled(sum, factor));
                    each_part!(step, |at| {
                        let mut mean =
                            scaled(add_share(self.sums(at), rest.planes(at), shortfall), factor);
                        if has_unfed {
                            mean = select(unfed, rest.planes(at), mean);
                        }
                        out.store_planes(step.padded(), at, mean);
                    });
                } else {
                    self.set_sums(at, scaled::<L, 4>(self.sums(at), factor));
                    each_part!(step, |at| {
                        out.store_planes(step.padded(), at, scaled::<L, 3>(self.sums(at), factor));
                    });
                }
            });
        }
    }
}

/// `Weight::add` for weights that are dead unless positive, which can add straight from memory. A dead
/// lane adds `−0.0 · 0.0`, which changes no bit.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_share<L: Lanes>([a, b, c]: [L; 3], [x, y, z]: [L; 3], weight: Weight<L>) -> [L; 3] {
    let factor = L::negative_zero().at_least(weight.value);
    [factor * weight.keep(x) + a, factor * weight.keep(y) + b, factor * weight.keep(z) + c]
}
