//! The fused blend: clips are decoded straight into the sums, and no sampled pose is written.
//!
//! Each layer sweeps one working pose, since the steps of a sweep do not wait for each other.
//! Rotations are always blended. A part (a block's translations, or its scales) is blended only if
//! some layer can move it from rest, and otherwise stays in the working pose from call to call.

mod sweep;

use alloc::vec::Vec;

use self::sweep::{Average, Pass};
use super::blend::Blend;
use super::clip_layer::{ClipLayer, ClipLayerFault};
use super::summary::{self, IDENTITY, Part, PartSet};
use super::view::{View, ViewMut};
use crate::aligned::{Aligned, filled};
use crate::rule::Mode;
use crate::simd::BLOCK;

/// A total this near to the threshold counts as reaching it. Weights that were scaled to add up to
/// 1 often fall short by a rounding, which is not worth a sweep of the rest pose.
const NEARLY: f32 = 1.0 - 4.0 * f32::EPSILON;

/// A rest pose, and the working memory of blends over it.
#[derive(Clone, Debug)]
pub struct Mixer {
    joints: usize,
    rest: Aligned<f32>,
    rest_signatures: Vec<u64>,
    pose: Aligned<f32>,
    /// The parts of `pose` that may not be at rest.
    moved: PartSet,
    /// A total weight for each lane of each block.
    totals: Aligned<f32>,
}

impl Mixer {
    /// Copies `rest`.
    pub fn new(rest: View) -> Self {
        let (joints, floats) = (rest.joints(), Aligned::from_slice(64, rest.floats()));
        Self {
            joints,
            rest_signatures: summary::signatures(&floats, joints).collect(),
            pose: floats.clone(),
            rest: floats,
            moved: PartSet::NONE,
            totals: filled(0.0, joints.next_multiple_of(BLOCK)),
        }
    }

    /// Blends `layers` over the rest pose. The result's padding is rubbish. An error has the
    /// number of the layer at fault.
    pub fn blend(
        &mut self,
        settings: Blend,
        layers: &[ClipLayer],
    ) -> Result<View<'_>, (usize, ClipLayerFault)> {
        let (mut moved, mut modes, mut total) = (PartSet::NONE, 0, 0.0);
        let mut is_uniform = !settings.signs_from_rest;
        for (number, layer) in layers.iter().enumerate() {
            layer.check(self.joints).map_err(|fault| (number, fault))?;
            if !layer.is_live() {
                continue;
            }
            moved = moved | self.parts_moved_by(layer);
            modes |= 1 << layer.mode as u8;
            if layer.mode == Mode::Absolute {
                total += layer.weight;
                is_uniform &= layer.mask.is_none();
            }
        }
        let threshold = settings.threshold.get();
        let average = if !is_uniform || total == 0.0 || modes & 1 << Mode::Relative as u8 != 0 {
            Average::PerJoint { threshold }
        } else if total < NEARLY * threshold {
            Average::Uniform { divisor: threshold, rest_weight: threshold - total }
        } else {
            Average::Uniform { divisor: total, rest_weight: 0.0 }
        };

        for part in self.moved.without(moved).iter(self.joints) {
            let planes = part.offset()..part.offset() + Part::FLOATS;
            self.pose[planes.clone()].copy_from_slice(&self.rest[planes]);
        }
        self.moved = moved;
        let whole = "`new` copied whole blocks";
        settings.cpu.run(&mut Pass {
            layers,
            modes,
            average,
            signs_from_rest: settings.signs_from_rest,
            moved,
            rest: View::new(&self.rest, self.joints).expect(whole),
            pose: ViewMut::new(&mut self.pose, self.joints).expect(whole),
            totals: &mut self.totals,
        });
        Ok(View::new(&self.pose, self.joints).expect(whole))
    }

    #[inline(always)]
    fn parts_moved_by(&self, layer: &ClipLayer) -> PartSet {
        let Some(signatures) = layer.signatures() else { return PartSet::ALL };
        let is_difference = matches!(layer.mode, Mode::Relative | Mode::Additive);
        let mut moved = PartSet::NONE;
        for (part, (&own, &rest)) in signatures.iter().zip(&self.rest_signatures).enumerate() {
            if own != if is_difference { IDENTITY } else { rest } {
                moved = moved | PartSet::of(Part(part));
            }
        }
        moved
    }
}
