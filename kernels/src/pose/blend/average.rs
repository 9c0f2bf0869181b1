//! The average of absolute and relative layers, for one tile of joints.
//!
//! A rotation's sign waits for the sum before it, so folding all layers into one vector of joints
//! is one long chain that leaves the CPU idle. Instead the tile's sums stay in the first-level
//! cache, and layers sweep them, two at a time where they can. The steps of a sweep are independent.
//!
//! Each step finishes with the rotations before it reads the translations and scales. Together
//! they would not fit in 16 registers.

use super::sweep::{Slot, Step, sweep};
use super::term::{Term, add_masked, load_linear, store_linear};
use crate::pose::layer::{Layer, joint_weights};
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::Mode;
use crate::rule::joint::Joint;
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{Lanes, rarely};

/// At most `TILE` joints from the start of a block, and room for their sums.
///
/// Each `unsafe fn` needs every pose and mask to have those joints, which `blend` checks, and any
/// `step` to come from `sweep`.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, L, const SIGNS_FROM_REST: bool> {
    pub start: usize,
    pub end: usize,
    pub slots: *mut Slot<L>,
    pub rest: View<'a>,
}

impl<'a, L: Lanes<Float = f32>, const SIGNS_FROM_REST: bool> Tile<'a, L, SIGNS_FROM_REST> {
    /// Writes the mean of `layers`, which are absolute, live and unmasked, and of the rest pose if
    /// it has a weight. There are two or more in all. Their weights are divided up front, which
    /// saves a multiplication a float, and the last sweep writes the output itself.
    #[inline(always)]
    pub unsafe fn uniform_mean(
        self,
        layers: &[Layer<'a>],
        rest_weight: Option<f32>,
        divisor: f32,
        out: &mut ViewMut,
    ) {
        let (earlier, a, (b_pose, b_weight)) = match (layers, rest_weight) {
            ([earlier @ .., a], Some(weight)) => (earlier, a, (self.rest, weight)),
            ([earlier @ .., a, b], None) => (earlier, a, (b.pose, b.weight)),
            _ => unreachable!("there are two or more terms"),
        };
        let (a, b) = (Term::new(a.pose, a.weight / divisor), Term::new(b_pose, b_weight / divisor));
        // SAFETY: `blend` matched the poses, and `sum_plain` fills the slots before they are read.
        unsafe {
            if earlier.is_empty() {
                sweep!(self, |step| {
                    (*step.slot).rotation =
                        self.add_rotation(self.first_rotation(a, step), a.weight.value, b, step);
                    store_linear(out, step, b.add_to(a.scaled(step), step));
                });
            } else {
                let total = self.sum_plain(earlier, divisor, None);
                sweep!(self, |step| {
                    let sum = self.add_rotation((*step.slot).rotation, total, a, step);
                    (*step.slot).rotation = self.add_rotation(sum, total + a.weight.value, b, step);
                    store_linear(out, step, b.add_to(a.add_to((*step.slot).linear, step), step));
                });
            }
        }
    }

    /// Writes the mean of `plain` layers, and of the `others` that act as one of `modes`, with a
    /// total for each joint.
    #[inline(always)]
    pub unsafe fn mean(
        self,
        (plain, plain_total): (&[Layer], f32),
        others: &[Layer],
        modes: &[Mode],
        threshold: f32,
        out: &mut ViewMut,
    ) {
        let threshold = L::splat(threshold.into());
        // SAFETY: `blend` matched the poses and masks. The slots are filled before they are read.
        unsafe {
            self.sum_plain(plain, 1.0, Some(plain_total));
            for &mode in modes {
                for &layer in others {
                    match layer.mask {
                        _ if !layer.acts_as(mode) => {}
                        // The usual layer gets a loop with no tests of its mode or mask.
                        Some(mask) if mode == Mode::Absolute => sweep!(self, |step| {
                            let weight = joint_weights(mode, layer.weight, mask, step.first);
                            self.add_weighted(layer.pose, false, weight, step);
                        }),
                        mask => sweep!(self, |step| {
                            let weight = match mask {
                                Some(mask) => {
                                    joint_weights(Mode::Absolute, layer.weight, mask, step.first)
                                }
                                None => {
                                    Weight { value: L::splat(layer.weight.into()), live: L::all() }
                                }
                            };
                            self.add_weighted(layer.pose, mode == Mode::Relative, weight, step);
                        }),
                    }
                }
            }
            sweep!(self, |step| {
                let (mut sum, total) = ((*step.slot).rotation, (*step.slot).total);
                let (shortfall, factor) =
                    (Weight::shortfall(total, threshold), L::one() / total.at_least(threshold));
                // The rest pose is read only where it has a share.
                let is_short = L::any(shortfall.live);
                if is_short {
                    let rest = self.rest.planes(step.at + ROTATIONS);
                    sum = rotation::average(sum, total, rest, shortfall, self.side(step));
                }
                (*step.slot).rotation = rotation::scaled(sum, factor);
                let mut linear = (*step.slot).linear;
                if is_short {
                    linear = add_masked(linear, load_linear(self.rest, step), shortfall);
                }
                for plane in &mut linear {
                    *plane = factor * *plane;
                }
                let unfed = total.equals(L::zero());
                if rarely(L::any(unfed)) {
                    // `write_rotations` replaces a zero rotation with the rest pose's.
                    (*step.slot).rotation =
                        rotation::select(unfed, [L::zero(); 4], (*step.slot).rotation);
                    linear = rotation::select(unfed, load_linear(self.rest, step), linear);
                }
                store_linear(out, step, linear);
            });
        }
    }

    /// Fills the slots with the sums of plain `layers`, each weight divided by `divisor`, and gives
    /// the total of those weights. Each slot's own total is set to `slot_total`, if that is given.
    #[inline(always)]
    unsafe fn sum_plain(self, layers: &[Layer], divisor: f32, slot_total: Option<f32>) -> L {
        // SAFETY: `blend` matched the poses, and the first sweep writes each slot.
        unsafe {
            let (mut total, paired) = match layers {
                [a, b, paired @ ..] if paired.len() % 2 == 0 => {
                    let (a, b) = (
                        Term::new(a.pose, a.weight / divisor),
                        Term::new(b.pose, b.weight / divisor),
                    );
                    sweep!(self, |step| {
                        (*step.slot).rotation = self.add_rotation(
                            self.first_rotation(a, step),
                            a.weight.value,
                            b,
                            step,
                        );
                        (*step.slot).linear = b.add_to(a.scaled(step), step);
                        step.set_total(slot_total);
                    });
                    (a.weight.value + b.weight.value, paired)
                }
                [a, paired @ ..] => {
                    let a = Term::new(a.pose, a.weight / divisor);
                    sweep!(self, |step| {
                        (*step.slot).rotation = self.first_rotation(a, step);
                        (*step.slot).linear = a.scaled(step);
                        step.set_total(slot_total);
                    });
                    (a.weight.value, paired)
                }
                [] => {
                    let empty = L::negative_zero();
                    sweep!(self, |step| step.slot.write(Slot {
                        rotation: [empty; 4],
                        linear: [empty; 6],
                        total: L::zero()
                    }));
                    (L::zero(), layers)
                }
            };
            for [a, b] in paired.as_chunks().0 {
                let (a, b) =
                    (Term::new(a.pose, a.weight / divisor), Term::new(b.pose, b.weight / divisor));
                sweep!(self, |step| {
                    let sum = self.add_rotation((*step.slot).rotation, total, a, step);
                    (*step.slot).rotation = self.add_rotation(sum, total + a.weight.value, b, step);
                    (*step.slot).linear = b.add_to(a.add_to((*step.slot).linear, step), step);
                });
                total = total + a.weight.value + b.weight.value;
            }
            total
        }
    }

    /// Adds one vector of a pose to its slot, unless no lane has weight.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_weighted(self, pose: View, is_relative: bool, weight: Weight<L>, step: Step<L>) {
        if !L::any(weight.live) {
            return;
        }
        // SAFETY: `blend` matched the poses, and `mean` has filled the slot.
        unsafe {
            let slot = &mut *step.slot;
            let relative = if is_relative {
                Some(pose.load(step.first).on_top_of(self.rest.load(step.first)))
            } else {
                None
            };
            let q = match relative {
                Some(joint) => joint.rotation,
                None => pose.planes(step.at + ROTATIONS),
            };
            slot.rotation =
                rotation::average(slot.rotation, slot.total, q, weight, self.side(step));
            slot.total = weight.add_to(slot.total);
            let linear = match relative {
                Some(Joint { translation: [tx, ty, tz], scale: [sx, sy, sz], .. }) => {
                    [tx, ty, tz, sx, sy, sz]
                }
                None => load_linear(pose, step),
            };
            slot.linear = add_masked(slot.linear, linear, weight);
        }
    }

    /// What `add_rotation` gives on an empty sum, with less work.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn first_rotation(self, term: Term<L>, step: Step<L>) -> Quat<L> {
        // SAFETY: `blend` found that the pose has the step's joints.
        unsafe {
            if SIGNS_FROM_REST {
                self.add_rotation([L::negative_zero(); 4], L::zero(), term, step)
            } else {
                rotation::scaled(term.pose.planes(step.at + ROTATIONS), term.weight.value)
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_rotation(self, sum: Quat<L>, total: L, term: Term<L>, step: Step<L>) -> Quat<L> {
        // SAFETY: `blend` found that both poses have the step's joints.
        let (q, side) = unsafe { (term.pose.planes(step.at + ROTATIONS), self.side(step)) };
        rotation::average(sum, total, q, term.weight, side)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn side(self, step: Step<L>) -> Option<Quat<L>> {
        // SAFETY: `blend` found that the rest pose has the step's joints.
        if SIGNS_FROM_REST { Some(unsafe { self.rest.planes(step.at + ROTATIONS) }) } else { None }
    }

    /// Normalises the rotations that a mean has left in the slots, and writes them. A rotation of no
    /// length takes the rest pose's. This is a separate sweep so that its square roots overlap.
    #[inline(always)]
    pub unsafe fn write_rotations(self, out: &mut ViewMut) {
        // SAFETY: `blend` found that `out` and the rest pose have the tile's joints.
        unsafe {
            sweep!(self, |step| {
                let (mut mean, empty) = rotation::normalised((*step.slot).rotation);
                if rarely(L::any(empty)) {
                    mean = rotation::select(empty, self.rest.planes(step.at + ROTATIONS), mean);
                }
                if let Some(side) = self.side(step) {
                    // Overrides need it, and in place the rest pose is about to be overwritten.
                    (*step.slot).rotation = side;
                }
                out.store_planes(step.first, step.at + ROTATIONS, mean);
            });
        }
    }
}
