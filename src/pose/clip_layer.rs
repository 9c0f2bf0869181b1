//! The inputs of an [`Animator`](super::Animator).

use core::fmt;

use blendlane_kernels::pose::{self as kernels, Source};

use super::clip::{Clip, Moment, Wrap};
use super::compact::CompactClip;
use super::storage::{Pose, PoseMut, PoseRef};
use crate::Mode;

/// What a [`ClipLayer`] plays: a [`CompactClip`], a [`Clip`] or a ready pose, by reference.
#[derive(Clone, Copy)]
pub struct ClipRef<'a>(Source<'a>);

impl<'a> From<&'a CompactClip> for ClipRef<'a> {
    #[inline]
    fn from(clip: &'a CompactClip) -> Self {
        Self(Source::Compact(&clip.poses))
    }
}

impl<'a> From<&'a Clip> for ClipRef<'a> {
    #[inline]
    fn from(clip: &'a Clip) -> Self {
        Self(Source::Frames(&clip.poses))
    }
}

impl<'a> From<PoseRef<'a>> for ClipRef<'a> {
    #[inline]
    fn from(pose: PoseRef<'a>) -> Self {
        Self(Source::Pose(pose.0))
    }
}

impl<'a> From<&'a Pose> for ClipRef<'a> {
    #[inline]
    fn from(pose: &'a Pose) -> Self {
        PoseRef::from(pose).into()
    }
}

impl<'a> From<&'a PoseMut<'_>> for ClipRef<'a> {
    #[inline]
    fn from(pose: &'a PoseMut<'_>) -> Self {
        PoseRef::from(pose).into()
    }
}

impl fmt::Debug for ClipRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.0 {
            Source::Compact(_) => "CompactClip",
            Source::Frames(_) => "Clip",
            Source::Pose(_) => "Pose",
        };
        f.debug_struct(name).field("joint_count", &self.0.joints()).finish_non_exhaustive()
    }
}

/// One input of an [`Animator`](super::Animator): a mode, a clip at some time, a weight, and
/// perhaps a weight for each joint. It only borrows, so make it anew on each frame.
///
/// ```
/// use blendlane::Mode;
/// use blendlane::pose::{Clip, ClipLayer, Pose, Wrap};
///
/// let (punch, aim) = (Clip::new(3, 0, 30.0)?, Pose::new(3));
/// let upper_body = [0.0, 0.5, 1.0];
/// let layers = [
///     ClipLayer::new(Mode::Override, &punch, 1.0).at(0.4, Wrap::Clamp).with_mask(&upper_body),
///     ClipLayer::new(Mode::Additive, &aim, 0.5),
/// ];
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct ClipLayer<'a>(pub(super) kernels::ClipLayer<'a>);

impl<'a> ClipLayer<'a> {
    /// A layer at its clip's first frame, which acts on every joint. The clip of a relative or
    /// additive layer holds differences, as [`make_additive`](super::make_additive) makes them.
    #[inline]
    pub fn new(mode: Mode, clip: impl Into<ClipRef<'a>>, weight: f32) -> Self {
        let source = clip.into().0;
        Self(kernels::ClipLayer { source, mask: None, frame: 0, share: 0.0, weight, mode })
    }

    /// Plays the clip at `time` seconds. A ready pose is the same at every time. A time that is
    /// not finite is refused when the layer is used.
    #[inline]
    #[must_use]
    pub fn at(self, time: f64, wrap: Wrap) -> Self {
        let (rate, frames) = self.0.source.timing();
        // The animator refuses a clip with no frames itself.
        let (frame, share) = match Moment::locate("time", time, wrap, rate, frames.max(1)) {
            Ok(moment) => (moment.frame as u32, moment.share as f32),
            Err(_) => (0, time as f32),
        };
        Self(kernels::ClipLayer { frame, share, ..self.0 })
    }

    /// Multiplies the layer's weight by one value per joint. Below 0, or NaN, counts as 0.
    #[inline]
    #[must_use]
    pub fn with_mask(self, mask: &'a [f32]) -> Self {
        Self(kernels::ClipLayer { mask: Some(mask), ..self.0 })
    }
}

impl fmt::Debug for ClipLayer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels::ClipLayer { source, mask, frame, share, weight, mode } = self.0;
        f.debug_struct("ClipLayer")
            .field("mode", &mode)
            .field("clip", &ClipRef(source))
            .field("weight", &weight)
            .field("frame", &(f64::from(frame) + f64::from(share)))
            .field("mask", &mask)
            .finish()
    }
}
