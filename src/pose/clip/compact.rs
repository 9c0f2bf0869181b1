//! Clips in a few bytes a joint a frame.

use alloc::boxed::Box;

use blendlane_kernels::pose as kernels;

use super::editable::{Clip, checked_mask};
use super::encode::encode;
use super::metadata::Metadata;
use crate::Error;
use crate::error::{check_length, check_not_negative, check_positive};
use crate::pose::Skeleton;

/// A [`Clip`] to ship. Each value takes only the bits that keep the clip within an error bound, and
/// what never changes is stored once.
///
/// It carries the name, mask, curves, root motion and events of its clip, and cannot be edited. An
/// [`Animator`](crate::pose::Animator) decodes it as it blends.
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
/// let hips = pose.get(0).unwrap();
/// assert!((hips.translation[0] - 7.5).abs() <= compact.max_error());
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone)]
pub struct CompactClip {
    pub(crate) poses: kernels::Compact,
    max_error: f32,
    pub(crate) metadata: Box<Metadata>,
}

impl CompactClip {
    /// Compacts `clip` so that no joint of `skeleton`, or the skin around it, strays by more than
    /// 1/10,000 of the figure's size. That is about 0.2 mm on a person. Rotations are normalised.
    ///
    /// # Errors
    /// A clip with no frames or with another number of joints than the skeleton, or a key that
    /// cannot be stored: a number that is not finite, or a rotation of no length. Root motion for
    /// another number of frames is refused too.
    pub fn new(clip: &Clip, skeleton: &Skeleton) -> Result<Self, Error> {
        Self::within(clip, skeleton, None)
    }

    /// [`new`](Self::new) with your own bound, as a distance in model space. The bounds of curves
    /// and scales follow it. With a tolerance of 0, every value is kept as a float.
    ///
    /// # Errors
    /// Those of `new`, and a tolerance that is negative or not finite.
    pub fn with_tolerance(clip: &Clip, skeleton: &Skeleton, tolerance: f32) -> Result<Self, Error> {
        check_not_negative("tolerance", tolerance.into())?;
        Self::within(clip, skeleton, Some(tolerance))
    }

    fn within(clip: &Clip, skeleton: &Skeleton, tolerance: Option<f32>) -> Result<Self, Error> {
        Self::from_parts(encode(clip, skeleton, tolerance)?, clip.mask(), clip.metadata.clone())
    }

    pub(crate) fn from_parts(
        (mut poses, max_error): (kernels::Compact, f32),
        mask: &[f32],
        metadata: Metadata,
    ) -> Result<Self, Error> {
        check_positive("rate", poses.rate)?;
        if max_error != 0.0 && max_error != f32::INFINITY {
            check_positive("max_error", max_error.into())?;
        }
        metadata.check(poses.joints(), poses.count(), poses.rate)?;
        check_length("curves", poses.curve_count(), metadata.curves.names.len())?;
        poses.mask = checked_mask(mask, poses.joints())?;
        Ok(Self { poses, max_error, metadata: Box::new(metadata) })
    }

    /// All of the memory that the clip takes.
    pub fn size_in_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Metadata>()
            + self.poses.heap_bytes()
            + self.metadata.heap_bytes()
    }

    /// The farthest that any joint, or the skin around it, lies from its place in the source clip, in
    /// model space and the skeleton's units. It is never above the bound.
    ///
    /// It was measured at every frame and up to 16 times between two, with an allowance of 1 to 16%
    /// for the other times. It leaves out the rounding of `f32`.
    pub fn max_error(&self) -> f32 {
        self.max_error
    }

    /// The curves at `share` of the way from `frame` to the next.
    pub(crate) fn curves_between(&self, frame: usize, share: f32) -> impl Iterator<Item = f32> {
        self.poses.curves(frame, share)
    }
}
