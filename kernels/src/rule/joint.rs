//! Joints: translation as numbers, rotation by its own rule, and scale, which adds by multiplying.
//!
//! ```text
//! relative: stands for t + I, I · q, s · I
//! additive: t += w·v, s ·= 1 + w·(v − 1)      (w < 0: s /= 1 + |w|·(v − 1))
//! ```
//!
//! Unlike a number channel, the average multiplies by one reciprocal: six divisions a joint would
//! be most of the time on narrow back ends.

use super::rotation::{self, Quat};
use super::weight::Weight;
use crate::simd::Lanes;

/// A transform per lane.
#[derive(Clone, Copy)]
pub(crate) struct Joint<L> {
    pub translation: [L; 3],
    pub rotation: Quat<L>,
    pub scale: [L; 3],
}

impl<L: Lanes> Joint<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn from_planes([tx, ty, tz, x, y, z, w, sx, sy, sz]: [L; 10]) -> Self {
        Self { translation: [tx, ty, tz], rotation: [x, y, z, w], scale: [sx, sy, sz] }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn planes(self) -> [L; 10] {
        let Self { translation: [tx, ty, tz], rotation: [x, y, z, w], scale: [sx, sy, sz] } = self;
        [tx, ty, tz, x, y, z, w, sx, sy, sz]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select(mask: L::Mask, set: Self, clear: Self) -> Self {
        Self::from_planes(rotation::select(mask, set.planes(), clear.planes()))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn scaled(self, factor: L) -> Self {
        let mut planes = self.planes();
        for plane in &mut planes {
            *plane = factor * *plane;
        }
        Self::from_planes(planes)
    }

    /// What this stands for as a relative input.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn on_top_of(mut self, rest: Self) -> Self {
        for axis in 0..3 {
            self.translation[axis] = rest.translation[axis] + self.translation[axis];
            self.scale[axis] = rest.scale[axis] * self.scale[axis];
        }
        self.rotation = rotation::on_top_of(rest.rotation, self.rotation);
        self
    }

    /// What must be added to `reference` to give this.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn against(mut self, reference: Self) -> Self {
        for axis in 0..3 {
            self.translation[axis] = self.translation[axis] - reference.translation[axis];
            self.scale[axis] = self.scale[axis] / reference.scale[axis];
        }
        let [x, y, z, w] = reference.rotation;
        self.rotation =
            rotation::product([x.negated(), y.negated(), z.negated(), w], self.rotation);
        self
    }

    /// Applies an override. `side` is the rest rotation, if signs come from it.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fade<const ALL: bool>(
        mut self,
        to: Self,
        weight: Weight<L, ALL>,
        side: Option<Quat<L>>,
    ) -> Self {
        let remainder = L::one() - weight.keep(weight.value);
        for axis in 0..3 {
            self.translation[axis] =
                weight.add(remainder * self.translation[axis], to.translation[axis]);
            self.scale[axis] = weight.add(remainder * self.scale[axis], to.scale[axis]);
        }
        if L::any(weight.replaces()) {
            self.translation =
                rotation::select(weight.replaces(), to.translation, self.translation);
            self.scale = rotation::select(weight.replaces(), to.scale, self.scale);
        }
        self.rotation = rotation::fade(self.rotation, to.rotation, weight, side);
        self
    }

    /// Applies an additive input whose live weights are all negative, or all positive.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add<const ALL: bool>(
        mut self,
        delta: Self,
        weight: Weight<L, ALL>,
        negative: bool,
    ) -> Self {
        for axis in 0..3 {
            self.translation[axis] = weight.add(self.translation[axis], delta.translation[axis]);
        }
        self.scale = add_scale(self.scale, delta.scale, weight, negative);
        self.rotation = rotation::turn(self.rotation, delta.rotation, weight);
        self
    }
}

/// Applies an additive scale whose live weights are all negative, or all positive.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn add_scale<L: Lanes, const ALL: bool>(
    [x, y, z]: [L; 3],
    mut factors: [L; 3],
    weight: Weight<L, ALL>,
    negative: bool,
) -> [L; 3] {
    let size = weight.value.abs();
    for axis in 0..3 {
        // `1 + w·(v − 1)`, arranged to be exactly `v` at weight 1.
        factors[axis] = weight.select((L::one() - size) + size * factors[axis], L::one());
    }
    let [a, b, c] = factors;
    if negative { [x / a, y / b, z / c] } else { [x * a, y * b, z * c] }
}

/// The running average of absolute and relative inputs.
#[derive(Clone, Copy)]
pub(crate) struct Average<L> {
    pub sum: Joint<L>,
    pub total: L,
}

impl<L: Lanes> Average<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn empty() -> Self {
        Self { sum: Joint::from_planes([L::negative_zero(); 10]), total: L::zero() }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn fold<const ALL: bool>(
        self,
        joint: Joint<L>,
        weight: Weight<L, ALL>,
        side: Option<Quat<L>>,
    ) -> Self {
        let mut sum = self.sum;
        sum.rotation = rotation::average(sum.rotation, self.total, joint.rotation, weight, side);
        for axis in 0..3 {
            sum.translation[axis] = weight.add(sum.translation[axis], joint.translation[axis]);
            sum.scale[axis] = weight.add(sum.scale[axis], joint.scale[axis]);
        }
        Self { sum, total: weight.add_to(self.total) }
    }
}
