//! What a compact clip stores, as plain lists: how a clip is quantised, and what makes them valid.

use alloc::vec::Vec;

use blendlane_kernels::pose::{KEY_ONE, Tracks, on_the_side_of};

use super::editable::Clip;
use crate::error::{check_length, check_limit, check_positive};
use crate::pose::{MAX_JOINTS, Skeleton, Transform, math};
use crate::{Error, MAX_CHANNELS};

/// A compact clip with no padding and no SIMD layout.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CompactParts {
    pub rate: f64,
    /// At least one.
    pub frames: u32,
    pub max_error: f32,
    /// `round(32767·q)` of a unit `xyzw`, each on the side of the one in the frame before.
    pub rotations: Tracks<[i16; 4]>,
    pub translations: Tracks<[f32; 3]>,
    pub scales: Tracks<[f32; 3]>,
    pub curves: Tracks<f32>,
}

impl CompactParts {
    /// Quantises `clip`. The error is left at zero.
    pub(super) fn new(clip: &Clip, skeleton: &Skeleton) -> Result<Self, Error> {
        let (joints, frames) = (skeleton.len(), clip.frame_count());
        check_length("clip", joints, clip.joint_count())?;
        if frames == 0 {
            return Err(Error::EmptyClip);
        }
        let keys = rotation_keys(clip)?;
        let vectors = |part: fn(Transform) -> [f32; 3]| {
            let value = |frame, joint| part(clip.pose_at(frame).at(joint));
            let mut tracks = Tracks::collect(joints, frames, value, differs_by_rounding);
            // A blend skips what is exactly at rest.
            let still = skeleton.rest().iter().zip(&tracks.moving).filter(|(_, moves)| !**moves);
            for (constant, (rest, _)) in tracks.constants.iter_mut().zip(still) {
                if differs_by_rounding(*constant, part(rest)) {
                    *constant = part(rest);
                }
            }
            tracks
        };
        let curve = |frame, curve| clip.curves_at(frame)[curve];
        Ok(Self {
            rate: clip.rate(),
            frames: frames as u32,
            max_error: 0.0,
            rotations: Tracks::collect(
                joints,
                frames,
                |f, joint| keys[f * joints + joint],
                |a, b| a == b,
            ),
            translations: vectors(|joint| joint.translation),
            scales: vectors(|joint| joint.scale),
            curves: Tracks::collect(clip.curve_count(), frames, curve, |a, b| a == b),
        })
    }

    /// Refuses parts that `new` could not have made.
    pub(super) fn check(&self) -> Result<(), Error> {
        let (joints, frames) = (self.rotations.moving.len(), self.frames as usize);
        check_limit("joints", joints, MAX_JOINTS)?;
        check_limit("curves", self.curves.moving.len(), MAX_CHANNELS)?;
        check_positive("rate", self.rate)?;
        if frames == 0 {
            return Err(Error::EmptyClip);
        }
        if self.max_error != 0.0 && self.max_error != f32::INFINITY {
            check_positive("max_error", self.max_error.into())?;
        }
        for (part, tracks) in [("translation", &self.translations), ("scale", &self.scales)] {
            check_length(part, joints, tracks.moving.len())?;
            check_tracks(part, tracks, frames, is_finite)?;
        }
        check_tracks("curve", &self.curves, frames, f32::is_finite)?;

        // Rounding four components moves a product of two unit keys by at most 2·32767.
        const SLACK: f32 = 4.0 * KEY_ONE;
        let is_unit = |key| (dot(key, key) - KEY_ONE * KEY_ONE).abs() <= SLACK;
        check_tracks("rotation", &self.rotations, frames, is_unit)?;
        let (keys, stride) = (&self.rotations.keys, self.rotations.moving_count());
        let flip = first_fault(keys.iter().zip(&keys[stride..]).map(|(&a, &b)| dot(a, b) < -SLACK));
        flip.map_or(Ok(()), |at| Err(bad_key("rotation", &self.rotations, stride + at)))
    }
}

fn is_finite<const N: usize>(values: [f32; N]) -> bool {
    values.iter().all(|value| value.is_finite())
}

fn dot(a: [i16; 4], b: [i16; 4]) -> f32 {
    let [x, y, z, w] = core::array::from_fn(|i| f32::from(a[i]) * f32::from(b[i]));
    (x + y) + (z + w)
}

/// Where the first `true` is. Looking through all with no early exit lets the usual case vectorise.
fn first_fault(mut faults: impl Iterator<Item = bool> + Clone) -> Option<usize> {
    let any = faults.clone().fold(false, |any, fault| any | fault);
    if any { faults.position(|fault| fault) } else { None }
}

/// Whether `b` is `a` but for the last few bits, as after resampling a track that holds still.
fn differs_by_rounding(a: [f32; 3], b: [f32; 3]) -> bool {
    let tolerance =
        4.0 * f32::EPSILON * a.iter().fold(0.0, |largest, part| part.abs().max(largest));
    (0..3).all(|axis| (a[axis] - b[axis]).abs() <= tolerance)
}

/// Every joint's rotation in every frame, once all of the clip's keys are found to be storable.
fn rotation_keys(clip: &Clip) -> Result<Vec<[i16; 4]>, Error> {
    let mut keys = Vec::with_capacity(clip.frame_count() * clip.joint_count());
    let mut previous = alloc::vec![[0.0; 4]; clip.joint_count()];
    for frame in 0..clip.frame_count() {
        let refuse = |part, index| Err(Error::UnstorableKey { part, index, frame });
        for (joint, (own, previous)) in clip.pose_at(frame).iter().zip(&mut previous).enumerate() {
            if !is_finite(own.translation) {
                return refuse("translation", joint);
            } else if !is_finite(own.rotation) || own.rotation == [0.0; 4] {
                return refuse("rotation", joint);
            } else if !is_finite(own.scale) {
                return refuse("scale", joint);
            }
            let q = math::narrow(math::normalised(math::wide(own.rotation)));
            *previous = if frame == 0 { q } else { on_the_side_of(*previous, q) };
            keys.push(previous.map(|part| libm::roundf(KEY_ONE * part) as i16));
        }
        if let Some(curve) = clip.curves_at(frame).iter().position(|value| !value.is_finite()) {
            return refuse("curve", curve);
        }
    }
    Ok(keys)
}

fn check_tracks<T: Copy>(
    part: &'static str,
    tracks: &Tracks<T>,
    frames: usize,
    is_valid: impl Fn(T) -> bool,
) -> Result<(), Error> {
    let moving = tracks.moving_count();
    check_length(part, tracks.moving.len() - moving, tracks.constants.len())?;
    check_length(part, frames.saturating_mul(moving), tracks.keys.len())?;
    let mut constants = tracks.numbers(false).zip(&tracks.constants);
    if let Some((index, _)) = constants.find(|&(_, &value)| !is_valid(value)) {
        return Err(Error::UnstorableKey { part, index, frame: 0 });
    }
    let bad = first_fault(tracks.keys.iter().map(|&key| !is_valid(key)));
    bad.map_or(Ok(()), |at| Err(bad_key(part, tracks, at)))
}

/// The error for `tracks.keys[at]`.
fn bad_key<T: Copy>(part: &'static str, tracks: &Tracks<T>, at: usize) -> Error {
    let moving: Vec<usize> = tracks.numbers(true).collect();
    Error::UnstorableKey { part, index: moving[at % moving.len()], frame: at / moving.len() }
}

#[cfg(test)]
mod tests {
    use alloc::string::ToString;
    use alloc::vec;

    use super::*;

    fn parts() -> CompactParts {
        let moving = vec![false, true];
        let keys = vec![[0, 0, 0, 32767], [19660, 0, 0, 26214], [32767, 0, 0, 0]];
        let vectors = Tracks {
            moving: moving.clone(),
            constants: vec![[1.0; 3]],
            keys: vec![[1.0; 3], [2.0; 3], [3.0; 3]],
        };
        CompactParts {
            rate: 30.0,
            frames: 3,
            max_error: 0.25,
            rotations: Tracks { moving, constants: vec![[0, -32767, 0, 0]], keys },
            translations: vectors.clone(),
            scales: vectors,
            curves: Tracks { moving: vec![true], constants: vec![], keys: vec![0.0, 0.5, 1.0] },
        }
    }

    #[test]
    fn parts_come_back_as_they_went_in() {
        let metadata = Clip::new(2, 1, 30.0).unwrap().metadata;
        let clip = crate::pose::CompactClip::from_parts(&parts(), &[1.0; 2], metadata).unwrap();
        assert_eq!(clip.to_parts(), parts());
    }

    #[test]
    fn damaged_parts_are_refused() {
        let refusal = |damage: fn(&mut CompactParts)| {
            let mut parts = parts();
            damage(&mut parts);
            parts.check().unwrap_err().to_string()
        };
        assert!(refusal(|parts| parts.frames = u32::MAX).contains("`translation` has length 3"));
        assert!(refusal(|parts| parts.frames = 0).contains("no frames"));
        assert!(refusal(|parts| parts.rate = f64::NAN).contains("`rate`"));
        assert!(refusal(|parts| parts.max_error = -1.0).contains("`max_error`"));
        assert!(refusal(|parts| parts.scales.moving.push(true)).contains("`scale` has length 3"));
        assert!(refusal(|parts| parts.curves.keys[2] = f32::NAN).contains("curve 0 in frame 2"));
        assert!(
            refusal(|parts| parts.rotations.constants[0] = [0; 4]).contains("joint 0 in frame 0")
        );
        assert!(
            refusal(|parts| parts.rotations.keys[1] = [i16::MIN; 4]).contains("joint 1 in frame 1")
        );
        assert!(
            refusal(|parts| parts.rotations.keys[2][0] = -32767).contains("joint 1 in frame 2")
        );
    }
}
