//! Clips in about a fifth of the memory.

use alloc::boxed::Box;
use alloc::vec;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{self as kernels, Moment, Target, Tracks};

use super::editable::{Clip, between, checked_mask};
use super::metadata::Metadata;
use super::parts::CompactParts;
use crate::Error;
use crate::error::check_length;
use crate::pose::{Matrix, Pose, Skeleton, math};

/// A [`Clip`] to ship: rotations take 16 bits a component, and what never changes is stored once.
///
/// It carries the name, mask, curves, root motion and events of its clip, and cannot be edited. An
/// [`Animator`](crate::pose::Animator) plays it fastest.
///
/// ```
/// use blendlane::pose::{Clip, CompactClip, Pose, Skeleton, Transform, Wrap};
///
/// let at = |x| Transform { translation: [x, 0.0, 0.0], ..Transform::IDENTITY };
/// let skeleton = Skeleton::new(["hips", "head"], &[None, Some(0)], &[at(0.0), at(1.0)])?;
/// let mut clip = Clip::new(2, 0, 30.0)?;
/// for frame in 0..=30 {
///     clip.push_frame(&[at(frame as f32), at(1.0)], &[])?;
/// }
/// let compact = CompactClip::new(&clip, &skeleton)?;
/// assert!(compact.size_in_bytes() < clip.size_in_bytes() / 5 && compact.max_error() < 1e-4);
///
/// let mut pose = Pose::new(2);
/// compact.sample(0.25, Wrap::Loop, &mut pose)?;
/// assert_eq!(pose.get(0), Some(at(7.5)));
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone)]
pub struct CompactClip {
    poses: kernels::Compact,
    curves: Box<Tracks<f32>>,
    max_error: f32,
    pub(crate) metadata: Box<Metadata>,
}

readable_clip!(CompactClip);

impl CompactClip {
    /// Compacts `clip`, and measures the error on `skeleton`. Rotations are normalised.
    ///
    /// # Errors
    /// A clip with no frames or with another number of joints than the skeleton, or a key that
    /// cannot be stored: a number that is not finite, or a rotation of no length. Root motion for
    /// another number of frames is refused too.
    pub fn new(clip: &Clip, skeleton: &Skeleton) -> Result<Self, Error> {
        let parts = CompactParts::new(clip, skeleton)?;
        let mut compact = Self::from_parts(&parts, clip.mask(), clip.metadata.clone())?;
        compact.poses.held = clip.held().clone();
        compact.max_error = compact.distance_from(clip, skeleton)?;
        Ok(compact)
    }

    /// The clip that has these parts. Its memory is at most nine times theirs, plus a little for
    /// each joint.
    pub(crate) fn from_parts(
        parts: &CompactParts,
        mask: &[f32],
        metadata: Metadata,
    ) -> Result<Self, Error> {
        parts.check()?;
        let CompactParts { rate, max_error, rotations, translations, scales, curves, .. } = parts;
        let frames = parts.frames as usize;
        metadata.check(rotations.moving.len(), frames, *rate)?;
        check_length("curves", curves.moving.len(), metadata.curves.names().len())?;
        let mut poses = kernels::Compact::new(frames, *rate, rotations, [translations, scales]);
        poses.set_mask(checked_mask(mask)?)?;
        let (curves, metadata) = (Box::new(curves.clone()), Box::new(metadata));
        Ok(Self { poses, curves, max_error: *max_error, metadata })
    }

    /// All that the clip stores.
    pub(crate) fn to_parts(&self) -> CompactParts {
        let [translations, scales] = self.poses.translations_and_scales();
        CompactParts {
            rate: self.rate(),
            frames: self.frame_count() as u32,
            max_error: self.max_error,
            rotations: self.poses.rotations(),
            translations,
            scales,
            curves: Tracks::clone(&self.curves),
        }
    }

    /// The farthest that any joint is from its place in `source`, at each frame and half frame.
    fn distance_from(&self, source: &Clip, skeleton: &Skeleton) -> Result<f32, Error> {
        let mut pose = Pose::new(skeleton.len());
        let [mut exact, mut own] = [(); 2].map(|()| vec![Matrix::default(); skeleton.len()]);
        let mut worst = 0.0;
        for (frame, share) in (0..self.frame_count()).flat_map(|frame| [(frame, 0.0), (frame, 0.5)])
        {
            let share = if frame + 1 < self.frame_count() { share } else { 0.0 };
            source.sample_between(frame, share, (&mut pose).into())?;
            skeleton.model_matrices(&pose, &mut exact)?;
            self.sample_between(frame, share, (&mut pose).into())?;
            skeleton.model_matrices(&pose, &mut own)?;
            for (exact, own) in exact.iter().zip(&own) {
                let gap = math::wide([0, 1, 2].map(|axis| exact[3][axis] - own[3][axis]));
                worst = math::dot(gap, gap).max(worst);
            }
        }
        Ok(libm::sqrt(worst) as f32)
    }

    /// All of the memory that the clip takes.
    pub fn size_in_bytes(&self) -> usize {
        let Tracks { moving, constants, keys } = &*self.curves;
        let curves = size_of_val(&**moving) + size_of_val(&**constants) + size_of_val(&**keys);
        let boxed = size_of::<Tracks<f32>>() + size_of::<Metadata>();
        size_of::<Self>() + boxed + self.poses.heap_bytes() + self.metadata.heap_bytes() + curves
    }

    /// The farthest that any joint lies from its place in the source clip, in model space and the
    /// skeleton's units. It was measured at every frame and halfway between frames.
    pub fn max_error(&self) -> f32 {
        self.max_error
    }

    /// The curves at `share` of the way from `frame` to the next.
    pub(crate) fn curves_between(&self, frame: usize, share: f32) -> impl Iterator<Item = f32> {
        let Tracks { moving, constants, keys } = &*self.curves;
        let stride = moving.len() - constants.len();
        let next = if share > 0.0 { stride } else { 0 };
        let (mut constant, mut key) = (0, frame * stride);
        moving.iter().enumerate().map(move |(curve, &moves)| {
            let share = if self.is_held(Target::Curve(curve)) { 0.0 } else { share };
            let value = match moves {
                true => between(keys[key], keys[key + next], share),
                false => constants[constant],
            };
            (constant, key) = (constant + usize::from(!moves), key + usize::from(moves));
            value
        })
    }
}
