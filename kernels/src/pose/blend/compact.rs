//! Adding a compact clip to a tile's sums, straight from its rows.

use super::tile::Tile;
use crate::pose::clip::CompactReader;
use crate::pose::clip::summary::Part;
use crate::pose::view::{ROTATIONS, ViewMut, load_planes, offset};
use crate::rule::{Weight, rotation, scaled};
use crate::simd::{Isa, Lanes, rarely};

/// Down to this squared length, one step of Newton's method brings a rotation within 0.2% of unit
/// length. Only a joint that turns by 60° in a frame is shorter.
const NEARLY_UNIT: f64 = 0.93;

impl<const SIGNS_FROM_REST: bool> Tile<'_, SIGNS_FROM_REST> {
    /// `sweep` for a compact clip, with signs from the sums.
    /// # Safety
    /// As `sweep`, with a reader of this tile.
    #[inline(always)]
    pub unsafe fn sweep_compact<I: Isa, const IS_FIRST: bool>(
        self,
        reader: CompactReader,
        weight: f32,
        mut to: ViewMut,
    ) {
        let (splat, unit) = (I::F32::splat(weight.into()), -f64::from(CompactReader::UNIT));
        // SAFETY: every vector starts at a joint of the tile, and so does every track. The part of a
        // track has a signature that says it moves, so it is among those that the first loop fills.
        unsafe {
            // A vector is slow to load while single floats are on their way to it, so these are first.
            for part in Part::each(self.moved) {
                let constants = reader.constants(part);
                for lane in part.lanes::<I::F32>(self.joints) {
                    let (at, [x, y, z]) = (part.offset() + lane, load_planes(constants.add(lane)));
                    let mut sum = [splat * x, splat * y, splat * z];
                    if !IS_FIRST {
                        let earlier = self.sums::<I::F32, 3>(at);
                        sum = [sum[0] + earlier[0], sum[1] + earlier[1], sum[2] + earlier[2]];
                    }
                    to.store_planes(Some(part.first_joint() + lane), at, sum);
                }
            }
            for track in reader.vectors {
                let (at, [x, y, z, _]) = reader.numbers::<I>(track);
                to.overwrite(at, Weight::unmasked(weight).add(to.view().planes(at), [x, y, z]));
            }

            // The first term keeps its own sign. Later ones take the side of the sum, whatever theirs.
            let signed = if IS_FIRST { splat.negated() } else { splat };
            let whole = signed * I::F32::splat(1.5 / unit);
            let slope = signed * I::F32::splat(0.5 / (unit * unit * unit));
            let mut first = 0;
            while first < self.joints {
                let (q, at) = (reader.mixed_keys::<I>(first), offset(first) + ROTATIONS);
                let squared = rotation::dot(q, q);
                let mut factor = whole - slope * squared;
                let is_short = squared.less(I::F32::splat(NEARLY_UNIT * unit * unit));
                if rarely(I::F32::any(is_short)) {
                    factor = I::F32::select(is_short, signed / squared.sqrt(), factor);
                }
                let weight = Weight::unmasked(factor);
                let sum = match IS_FIRST {
                    true => scaled(q, factor),
                    false => rotation::average(self.sums(at), I::F32::one(), q, weight, None),
                };
                self.set_sums(at, sum);
                first += I::F32::WIDTH;
            }
        }
    }
}
