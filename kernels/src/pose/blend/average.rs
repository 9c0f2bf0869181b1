//! The average of absolute and relative layers, for one tile of joints.
//!
//! A rotation's sign waits for the sum before it, so folding all layers into one vector of joints
//! is one long chain that leaves the CPU idle. Instead the tile's sums stay in the first-level
//! cache, and layers sweep them, two at a time where they can. The steps of a sweep are independent.
//!
//! Each step finishes with the rotations before it reads the translations and scales. Together
//! they would not fit in 16 registers.

use core::slice::Iter;

use super::tile::{Step, Tile, add_weighted, each_part, scaled, sweep, unmasked};
use crate::pose::clip::Length;
use crate::pose::layer::{Layer, joint_weights};
use crate::pose::view::{ROTATIONS, View, ViewMut};
use crate::rule::Mode;
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{Lanes, rarely};

/// A pose with one weight for all of its joints.
#[derive(Clone, Copy)]
struct Term<'a, L: Lanes> {
    pose: View<'a>,
    weight: Weight<L, true>,
}

impl<'a, const SIGNS_FROM_REST: bool> Tile<'a, SIGNS_FROM_REST> {
    /// Writes the mean of the absolute and relative layers, and of the rest pose where they fall
    /// short of the threshold. It leaves the rest rotations in the sums if signs come from them.
    #[inline(always)]
    pub unsafe fn average<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        let (survey, mut layers) = (self.survey, self.layers.iter());
        let is_uniform =
            survey.plain > 0 && !survey.has(Mode::Absolute) && !survey.has(Mode::Relative);
        // SAFETY: `sum_plain` fills the sums before anything reads them.
        unsafe {
            // If all joints have one total, the weights are divided by it up front. That saves a
            // multiplication a float, and the last sweep can write the output itself.
            let (terms, divisor, last) = if is_uniform {
                let terms = survey.plain + usize::from(survey.shortfall > 0.0);
                (terms, survey.plain_total + survey.shortfall, out.reborrow())
            } else {
                (survey.plain, 1.0, self.sums())
            };
            self.sum_plain::<L>(&mut layers, terms, divisor, last);
            if !is_uniform {
                self.sum_others::<L>(layers);
                self.divide::<L>(out);
            }
            self.write_rotations::<L>(out);
        }
    }

    /// The next plain layer, or after those the rest pose, with its weight divided by `divisor`.
    #[inline(always)]
    unsafe fn next_term<L: Lanes>(
        self,
        layers: &mut Iter<Layer<'a>>,
        divisor: f32,
        buffer: usize,
    ) -> Term<'a, L> {
        for layer in layers {
            if layer.acts_as(Mode::Absolute) {
                // SAFETY: the layer is live, and one of the tile's.
                let pose = unsafe { self.read(layer, buffer, Length::Rough) };
                return Term { pose, weight: unmasked(layer.weight / divisor) };
            }
        }
        Term { pose: self.rest, weight: unmasked(self.survey.shortfall / divisor) }
    }

    /// Fills the sums with those of the next `terms`. The last sweep writes its translations and
    /// scales to `last` instead.
    #[inline(always)]
    unsafe fn sum_plain<L: Lanes<Float = f32>>(
        self,
        layers: &mut Iter<Layer<'a>>,
        mut terms: usize,
        divisor: f32,
        mut last: ViewMut,
    ) {
        // SAFETY: each term has the tile's joints, and the first sweep fills the sums.
        unsafe {
            let (mut sums, mut partial) = (self.sums(), self.sums());
            if terms == 0 {
                return sweep!(self, L, |step| {
                    sums.overwrite(step.at + ROTATIONS, [L::negative_zero(); 4]);
                    each_part!(step, |at| { sums.overwrite(at, [L::negative_zero(); 3]) });
                });
            }
            let a = self.next_term::<L>(layers, divisor, 0);
            let mut to = if terms <= 2 { last.reborrow() } else { partial.reborrow() };
            if terms % 2 == 1 {
                terms -= 1;
                sweep!(self, L, |step| {
                    sums.overwrite(step.at + ROTATIONS, self.first_rotation(a, step));
                    each_part!(step, |at| {
                        to.store_planes(step.first, at, scaled(a.pose.planes(at), a.weight.value));
                    });
                });
            } else {
                terms -= 2;
                let b = self.next_term::<L>(layers, divisor, 1);
                sweep!(self, L, |step| {
                    let sum = self.add_rotation(self.first_rotation(a, step), b, step);
                    sums.overwrite(step.at + ROTATIONS, sum);
                    each_part!(step, |at| {
                        let sum = scaled(a.pose.planes(at), a.weight.value);
                        let sum = add_weighted(sum, b.pose.planes(at), b.weight);
                        to.store_planes(step.first, at, sum);
                    });
                });
            }
            while terms > 0 {
                terms -= 2;
                let a = self.next_term::<L>(layers, divisor, 0);
                let b = self.next_term::<L>(layers, divisor, 1);
                let mut to = if terms == 0 { last.reborrow() } else { partial.reborrow() };
                sweep!(self, L, |step| {
                    let sum = self.add_rotation(sums.view().planes(step.at + ROTATIONS), a, step);
                    sums.overwrite(step.at + ROTATIONS, self.add_rotation(sum, b, step));
                    each_part!(step, |at| {
                        let sum = sums.view().planes::<L, 3>(at);
                        let sum = add_weighted(sum, a.pose.planes(at), a.weight);
                        let sum = add_weighted(sum, b.pose.planes(at), b.weight);
                        to.store_planes(step.first, at, sum);
                    });
                });
            }
        }
    }

    /// What `add_rotation` gives on an empty sum, with less work.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn first_rotation<L: Lanes<Float = f32>>(self, term: Term<L>, step: Step) -> Quat<L> {
        // SAFETY: the term has the joints of every step.
        unsafe {
            if SIGNS_FROM_REST {
                self.add_rotation([L::negative_zero(); 4], term, step)
            } else {
                rotation::scaled(term.pose.planes(step.at + ROTATIONS), term.weight.value)
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_rotation<L: Lanes<Float = f32>>(
        self,
        sum: Quat<L>,
        term: Term<L>,
        step: Step,
    ) -> Quat<L> {
        // SAFETY: the term and the rest pose have the joints of every step.
        let (q, side) = unsafe { (term.pose.planes(step.at + ROTATIONS), self.side(step)) };
        rotation::average(sum, L::one(), q, term.weight, side)
    }

    /// Adds the `absolute` layers that follow the plain ones, and then the relative layers, and keeps
    /// a total weight for each joint.
    #[inline(always)]
    unsafe fn sum_others<L: Lanes<Float = f32>>(self, absolute: Iter<Layer<'a>>) {
        let relative = if self.survey.has(Mode::Relative) { self.layers } else { &[] };
        // SAFETY: each layer is live and one of the tile's, so its pose and mask have every step.
        unsafe {
            let plain_total = L::splat(self.survey.plain_total.into());
            sweep!(self, L, |step| plain_total.store(self.totals(step)));
            for (mode, layers) in
                [(Mode::Absolute, absolute.as_slice()), (Mode::Relative, relative)]
            {
                for layer in layers {
                    if !layer.acts_as(mode) {
                        continue;
                    }
                    let is_relative = mode == Mode::Relative;
                    let length = if is_relative { Length::Unit } else { Length::Rough };
                    let (pose, weight) = (self.read(layer, 0, length), layer.weight);
                    match self.mask(layer) {
                        // The usual layer gets a loop with no tests of its mode or mask.
                        Some(mask) if !is_relative => sweep!(self, L, |step| {
                            let weight = joint_weights(Mode::Absolute, weight, mask, step.first);
                            self.add_masked::<L>(pose, false, weight, step);
                        }),
                        mask => sweep!(self, L, |step| {
                            let weight = match mask {
                                Some(mask) => {
                                    joint_weights(Mode::Absolute, weight, mask, step.first)
                                }
                                None => Weight { value: L::splat(weight.into()), live: L::all() },
                            };
                            self.add_masked::<L>(pose, is_relative, weight, step);
                        }),
                    }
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
            let (mut sums, at) = (self.sums(), step.at + ROTATIONS);
            let (mut q, total) = (pose.planes(at), L::load(self.totals(step)));
            if is_relative {
                q = rotation::on_top_of(self.rest.planes(at), q);
            }
            sums.overwrite(at, self.add_on_side(sums.view().planes(at), total, q, weight, step));
            (total + weight.keep(weight.value)).store(self.totals(step));
            each_part!(step, |at, is_scale| {
                let mut value = pose.planes::<L, 3>(at);
                if is_relative {
                    let rest = self.rest.planes::<L, 3>(at);
                    for axis in 0..3 {
                        value[axis] = if is_scale {
                            rest[axis] * value[axis]
                        } else {
                            rest[axis] + value[axis]
                        };
                    }
                }
                sums.overwrite(at, add_weighted(sums.view().planes(at), value, weight));
            });
        }
    }

    /// `rotation::average`, for a sum that is still empty wherever its `total` is zero. Such a lane
    /// would look like a tie to the rule, and send it down its slow path.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn add_on_side<L: Lanes<Float = f32>>(
        self,
        sum: Quat<L>,
        total: L,
        q: Quat<L>,
        weight: Weight<L>,
        step: Step,
    ) -> Quat<L> {
        // SAFETY: the rest pose has the joints of every step.
        let (guide, is_guided) = match unsafe { self.side(step) } {
            Some(rest) => (rest, L::all()),
            None => (sum, L::zero().less(total)),
        };
        let signs = rotation::side_where(is_guided, q, guide);
        add_weighted(sum, q, weight.flip(signs))
    }

    /// Turns the sums into means, with the rest pose filling in below the threshold. The rotations
    /// stay in the sums.
    #[inline(always)]
    unsafe fn divide<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        let threshold = L::splat(self.settings.threshold.get().into());
        // SAFETY: the sums and totals have been filled, and the poses have the joints of every step.
        unsafe {
            let mut sums = self.sums();
            sweep!(self, L, |step| {
                let (at, total) = (step.at + ROTATIONS, L::load(self.totals(step)));
                let (shortfall, factor) =
                    (Weight::shortfall(total, threshold), L::one() / total.at_least(threshold));
                // The rest pose is read only where it has a share.
                let (is_short, unfed) = (L::any(shortfall.live), total.equals(L::zero()));
                let mut sum = sums.view().planes(at);
                if is_short {
                    sum = self.add_on_side(sum, total, self.rest.planes(at), shortfall, step);
                }
                sum = rotation::scaled(sum, factor);
                let has_unfed = rarely(L::any(unfed));
                if has_unfed {
                    // `write_rotations` replaces a zero rotation with the rest pose's.
                    sum = rotation::select(unfed, [L::zero(); 4], sum);
                }
                sums.overwrite(at, sum);
                each_part!(step, |at| {
                    let mut sum = sums.view().planes(at);
                    if is_short {
                        sum = add_weighted(sum, self.rest.planes(at), shortfall);
                    }
                    sum = scaled(sum, factor);
                    if has_unfed {
                        sum = rotation::select(unfed, self.rest.planes(at), sum);
                    }
                    out.store_planes(step.first, at, sum);
                });
            });
        }
    }

    /// Normalises the rotations in the sums, and writes them. A rotation of no length takes the rest
    /// pose's. This is a separate sweep so that its square roots overlap.
    #[inline(always)]
    unsafe fn write_rotations<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        // SAFETY: the sums have been filled, and the poses have the joints of every step.
        unsafe {
            let mut sums = self.sums();
            sweep!(self, L, |step| {
                let at = step.at + ROTATIONS;
                let (mut mean, empty) = rotation::normalised::<L>(sums.view().planes(at));
                if rarely(L::any(empty)) {
                    mean = rotation::select(empty, self.rest.planes(at), mean);
                }
                if let Some(side) = self.side::<L>(step) {
                    // Overrides need it, and in place the rest pose is about to be overwritten.
                    sums.overwrite(at, side);
                }
                out.store_planes(step.first, at, mean);
            });
        }
    }
}
