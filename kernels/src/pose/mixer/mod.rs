//! The fused blend: clips are decoded straight into the sums, and no sampled pose is written.
//!
//! Each layer sweeps one working pose, since the steps of a sweep do not wait for each other.
//! Rotations are always blended. A part (a block's translations, or its scales) is blended only if
//! some layer can move it from rest, and otherwise stays in the working pose from call to call.

mod layered;
mod on_top;
mod sweep;
mod uniform;

use alloc::boxed::Box;
use alloc::vec;

use self::layered::{Average, Layered};
use self::on_top::OnTop;
use self::sweep::{MovedPart, Sweep};
use self::uniform::Uniform;
use super::blend::Blend;
use super::clip_layer::{ClipLayer, ClipLayerFault, Source};
use super::summary::{self, IDENTITY, Part};
use super::view::View;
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
    pose: Aligned<f32>,
    /// A total weight for each lane of each block.
    totals: Aligned<f32>,
    /// For each part, the signature of a layer that leaves it at rest. The first list is for
    /// absolute layers and overrides, and the second for layers that hold differences.
    neutral: [Box<[u64]>; 2],
    /// The parts of `pose` that may not be at rest. Part `p` has bit `p % 64`, so past 512 joints
    /// some parts are blended without need.
    moved_bits: u64,
    /// The same parts, in the first `moved_count` places of a list with room for all.
    moved: Box<[MovedPart]>,
    moved_count: usize,
}

impl Mixer {
    /// Copies `rest`.
    pub fn new(rest: View) -> Self {
        let (joints, floats) = (rest.joints(), Aligned::from_slice(64, rest.floats()));
        let parts = Part::count(joints);
        Self {
            joints,
            neutral: [summary::signatures(&floats, joints).collect(), vec![IDENTITY; parts].into()],
            pose: floats.clone(),
            rest: floats,
            totals: filled(0.0, joints.next_multiple_of(BLOCK)),
            moved_bits: 0,
            moved: vec![MovedPart { part: Part(0), offset: 0, lanes: 0 }; parts].into(),
            moved_count: 0,
        }
    }

    /// Blends `layers` over the rest pose, and keeps the result for `pose`. An error has the number
    /// of the layer at fault.
    pub fn blend(
        &mut self,
        settings: &Blend,
        layers: &[ClipLayer],
    ) -> Result<(), (usize, ClipLayerFault)> {
        let (mut moved_bits, mut total) = (0, 0.0);
        let (mut is_uniform, mut has_layers_on_top) = (!settings.signs_from_rest, false);
        for (number, layer) in layers.iter().enumerate() {
            layer.check(self.joints).map_err(|fault| (number, fault))?;
            if !layer.is_live() {
                continue;
            }
            moved_bits |= self.parts_moved_by(layer);
            match layer.mode {
                Mode::Absolute if layer.mask.is_none() => total += layer.weight,
                Mode::Absolute | Mode::Relative => is_uniform = false,
                Mode::Override | Mode::Additive => has_layers_on_top = true,
            }
        }
        if moved_bits != self.moved_bits {
            self.list_moved(moved_bits);
        }

        let sweep = Sweep {
            joints: self.joints,
            moved: &self.moved[..self.moved_count],
            rest: self.rest.as_ptr(),
            pose: self.pose.as_mut_ptr(),
            totals: self.totals.as_mut_ptr(),
        };
        let layered = || Layered { sweep, layers, signs_from_rest: settings.signs_from_rest };
        let threshold = settings.threshold.get();
        if !is_uniform || total == 0.0 {
            settings.cpu.run(Average(&layered(), threshold));
        } else if total < NEARLY * threshold {
            let source =
                Source::Pose(View::new(&self.rest, self.joints).expect("`new` copied a pose"));
            let (weight, mode) = (threshold - total, Mode::Absolute);
            let rest = &[ClipLayer { source, mask: None, frame: 0, share: 0.0, weight, mode }];
            settings.cpu.run(&Uniform { sweep, layers, rest, divisor: threshold });
        } else {
            settings.cpu.run(&Uniform { sweep, layers, rest: &[], divisor: total });
        }
        if has_layers_on_top {
            settings.cpu.run(OnTop(&layered()));
        }
        Ok(())
    }

    /// The last blend's result. Its padding lanes hold arbitrary values.
    #[inline]
    pub fn pose(&self) -> View<'_> {
        View::new(&self.pose, self.joints).expect("`new` copied a pose")
    }

    #[inline(always)]
    fn parts_moved_by(&self, layer: &ClipLayer) -> u64 {
        let Some(signatures) = layer.signatures() else { return u64::MAX };
        let neutral =
            &self.neutral[usize::from(matches!(layer.mode, Mode::Relative | Mode::Additive))];
        let blocks = signatures.as_chunks::<2>().0.iter().zip(neutral.as_chunks::<2>().0);
        blocks.rev().fold(0, |bits: u64, (own, neutral)| {
            bits.rotate_left(2)
                | u64::from(own[1] != neutral[1]) << 1
                | u64::from(own[0] != neutral[0])
        })
    }

    /// Lists the parts with these `bits`, and puts those that no longer move back at rest.
    #[cold]
    fn list_moved(&mut self, bits: u64) {
        self.moved_count = 0;
        for part in (0..self.moved.len()).map(Part) {
            let (bit, offset) = (1 << (part.0 % 64), part.offset());
            if bits & bit != 0 {
                let lanes = BLOCK.min(self.joints - part.first_joint());
                self.moved[self.moved_count] = MovedPart { part, offset, lanes };
                self.moved_count += 1;
            } else if self.moved_bits & bit != 0 {
                let planes = offset..offset + Part::FLOATS;
                self.pose[planes.clone()].copy_from_slice(&self.rest[planes]);
            }
        }
        self.moved_bits = bits;
    }
}
