//! The average of absolute and relative layers, for one tile of joints.

use core::slice::Iter;

use super::tile::{Tile, each_part, each_step};
use crate::pose::clip::{CompactReader, PoseReader};
use crate::pose::layer::{Keys, Layer, PLAIN};
use crate::pose::view::{ROTATIONS, ViewMut};
use crate::rule::{Mode, rotation};
use crate::simd::{Isa, Lanes};

impl<'a, const SIGNS_FROM_REST: bool> Tile<'a, SIGNS_FROM_REST> {
    /// Writes the mean of the absolute and relative layers, and of the rest pose where they fall
    /// short of the threshold. It leaves the rest rotations in the sums if signs come from them.
    #[inline(always)]
    pub unsafe fn average<I: Isa>(self, out: &mut ViewMut) {
        let (survey, mut layers) = (self.job.survey, self.job.layers.iter());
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
                (survey.plain, 1.0, self.sums_as_pose())
            };
            self.sum_plain::<I>(&mut layers, terms, divisor, last);
            if !is_uniform {
                self.sum_masked::<I::F32>(layers);
                self.divide::<I::F32>(out);
            }
            self.write_rotations::<I::F32>(out);
        }
    }

    /// Fills the sums with those of the next `terms`, which are the plain layers and then the rest
    /// pose. The last sweep writes its translations and scales to `last` instead.
    #[inline(always)]
    unsafe fn sum_plain<I: Isa>(
        self,
        layers: &mut Iter<Layer<'a>>,
        mut terms: usize,
        divisor: f32,
        mut last: ViewMut,
    ) {
        let (start, shortfall, mut is_first) = (self.job.start, self.job.survey.shortfall, true);
        // SAFETY: each term has the tile's joints, and the first sweep fills the sums.
        unsafe {
            if terms == 0 {
                return each_step!(self, I::F32, |step| {
                    self.set_sums(step.at + ROTATIONS, [I::F32::negative_zero(); 4]);
                    each_part!(step, |at| { self.set_sums(at, [I::F32::negative_zero(); 3]) });
                });
            }
            // A term of floats waits here for the next, if that is of floats too.
            let mut waiting = None;
            while terms > 0 {
                terms -= 1;
                let layer = layers.find(|layer| layer.role == PLAIN);
                let weight = layer.map_or(shortfall, |layer| layer.weight) / divisor;
                let to = if terms == 0 { last.reborrow() } else { self.sums_as_pose() };
                // A clip is decoded straight into the sums, where it can be.
                let clip = layer.filter(|_| !SIGNS_FROM_REST);
                match clip.map(|layer| (layer.source.0, layer.frame, layer.share)) {
                    Some((Keys::Compact(clip, _), frame, share)) if clip.is_direct() => {
                        let reader = CompactReader::new(clip, frame, share, start, self.joints);
                        match is_first {
                            true => self.sweep_compact::<I, true>(reader, weight, to),
                            false => self.sweep_compact::<I, false>(reader, weight, to),
                        }
                    }
                    Some((Keys::Frames(clip, _), frame, share)) if !clip.held.has_joints() => {
                        let reader = PoseReader::new(clip, frame, share, start);
                        self.sweep::<I, 1>([(reader, I::F32::splat(weight.into()))], is_first, to);
                    }
                    _ => {
                        let pose = match layer {
                            Some(layer) => self.read(layer),
                            None => self.job.rest,
                        };
                        let term = (pose, I::F32::splat(weight.into()));
                        if let Some(earlier) = waiting.take() {
                            self.sweep::<I, 2>([earlier, term], is_first, to);
                        } else if terms > 0 && next_is_a_pose(layers.clone()) {
                            waiting = Some(term);
                            continue;
                        } else {
                            self.sweep::<I, 1>([term], is_first, to);
                        }
                    }
                }
                is_first = false;
            }
        }
    }

    /// Normalises the rotations in the sums, and writes them. A rotation of no length takes the rest
    /// pose's. This is a separate sweep so that its square roots overlap.
    #[inline(always)]
    unsafe fn write_rotations<L: Lanes<Float = f32>>(self, out: &mut ViewMut) {
        // SAFETY: the sums have been filled, and the poses have the joints of every step.
        unsafe {
            each_step!(self, L, |step| {
                let at = step.at + ROTATIONS;
                let mean = rotation::normalised::<L>(self.sums(at), self.job.rest.planes(at));
                if let Some(side) = self.side::<L>(at) {
                    // Overrides need it, and in place the rest pose is about to be overwritten.
                    self.set_sums(at, side);
                }
                out.store_planes(step.padded(), at, mean);
            });
        }
    }
}

/// Whether the next plain layer is a ready pose, or there is none and the rest pose comes next.
#[inline(always)]
fn next_is_a_pose(mut layers: Iter<Layer>) -> bool {
    let next = layers.find(|layer| layer.role == PLAIN);
    next.is_none_or(|layer| matches!(layer.source.0, Keys::Pose(_)))
}
