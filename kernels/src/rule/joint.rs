//! Joints: translation as numbers, rotation by its own rule, and scale, which adds by multiplying.
//!
//! ```text
//! relative: stands for t + I, I · q, s · I
//! additive: t += w·v, s ·= 1 + w·(v − 1)      (w < 0: s /= 1 + |w|·(v − 1))
//! ```
//!
//! Unlike a number channel, the average multiplies by one reciprocal: six divisions a joint would
//! be most of the time on narrow back ends.

use super::planes::select;
use super::rotation::Quat;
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
}

/// What a relative translation or scale stands for.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn on_top_of<L: Lanes>([a, b, c]: [L; 3], [x, y, z]: [L; 3], is_scale: bool) -> [L; 3] {
    if is_scale { [a * x, b * y, c * z] } else { [a + x, b + y, c + z] }
}

/// Applies an additive scale whose live weights are all negative, or all positive.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn add_scale<L: Lanes, const ALL: bool>(
    [x, y, z]: [L; 3],
    change: [L; 3],
    weight: Weight<L, ALL>,
    negative: bool,
) -> [L; 3] {
    // `1 + w·(v − 1)`, arranged to be exactly `v` at weight 1.
    let size = Weight::unmasked(weight.value.abs());
    let factors = size.add([L::one() - size.value; 3], change);
    let [a, b, c] = if ALL { factors } else { select(weight.live, factors, [L::one(); 3]) };
    if negative { [x.over(a), y.over(b), z.over(c)] } else { [x * a, y * b, z * c] }
}
