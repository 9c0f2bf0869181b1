//! One input of a fused blend: a clip at some moment, or a ready pose.

use super::compact::Compact;
use super::frames::Frames;
use super::reader::{CompactReader, PoseReader};
use super::summary::MOVING;
use super::view::View;
use crate::rule::Mode;
use crate::rule::weight::Weight;

/// What a layer plays.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A compact clip.
    Compact(&'a Compact),
    /// An ordinary clip.
    Frames(&'a Frames),
    /// A ready pose.
    Pose(View<'a>),
}

impl Source<'_> {
    /// The number of joints.
    #[inline(always)]
    pub fn joints(self) -> usize {
        match self {
            Self::Compact(clip) => clip.joints(),
            Self::Frames(clip) => clip.joints(),
            Self::Pose(pose) => pose.joints(),
        }
    }

    /// Frames a second, and the number of frames. A pose is a clip of one frame.
    #[inline(always)]
    pub fn timing(self) -> (f64, usize) {
        match self {
            Self::Compact(clip) => (clip.rate(), clip.count()),
            Self::Frames(clip) => (clip.rate(), clip.count()),
            Self::Pose(_) => (1.0, 1),
        }
    }
}

/// A source at some moment, and how it acts.
#[derive(Clone, Copy, Debug)]
pub struct ClipLayer<'a> {
    /// What it plays.
    pub source: Source<'a>,
    /// A weight per joint.
    pub mask: Option<&'a [f32]>,
    /// The frame. A blend panics unless it exists, and the next too if `share` is above zero.
    pub frame: u32,
    /// The next frame's share, from 0 to 1. A time that is not finite is kept here, to be refused.
    pub share: f32,
    /// The weight.
    pub weight: f32,
    /// The mode.
    pub mode: Mode,
}

/// Why a layer was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClipLayerFault {
    /// Its source has this many joints.
    Joints(usize),
    /// Its mask has this length.
    Mask(usize),
    /// Its time is this.
    Time(f32),
    /// Its clip has no frames.
    Empty,
}

/// A layer's reader.
pub(super) enum AnyReader<'a> {
    Compact(CompactReader<'a>),
    Poses(PoseReader<'a>),
}

impl<'a> ClipLayer<'a> {
    /// Whether its weight counts.
    #[inline(always)]
    pub(super) fn is_live(&self) -> bool {
        Weight::of(self.mode, self.weight).live
    }

    /// Checks its sizes, and its time and frames if it has weight.
    #[inline(always)]
    pub(super) fn check(&self, joints: usize) -> Result<(), ClipLayerFault> {
        let fits =
            self.source.joints() == joints && self.mask.is_none_or(|mask| mask.len() == joints);
        // Comparing the bits refuses NaN, infinities and negative shares at once.
        let is_playable = self.share.to_bits() <= 1f32.to_bits() && self.source.timing().1 > 0;
        if fits && is_playable { Ok(()) } else { self.diagnose(joints) }
    }

    #[cold]
    fn diagnose(&self, joints: usize) -> Result<(), ClipLayerFault> {
        match self.mask {
            _ if self.source.joints() != joints => {
                Err(ClipLayerFault::Joints(self.source.joints()))
            }
            Some(mask) if mask.len() != joints => Err(ClipLayerFault::Mask(mask.len())),
            _ if !self.share.is_finite() && self.is_live() => Err(ClipLayerFault::Time(self.share)),
            _ if self.source.timing().1 == 0 && self.is_live() => Err(ClipLayerFault::Empty),
            _ => Ok(()),
        }
    }

    /// The signature of each part, or `None` if nothing is known about them.
    #[inline(always)]
    pub(super) fn signatures(&self) -> Option<&'a [u64]> {
        match self.source {
            Source::Compact(clip) => Some(&clip.signatures),
            Source::Frames(clip) => Some(clip.signatures()),
            Source::Pose(_) => None,
        }
    }

    #[inline(always)]
    pub(super) fn reader(&self) -> AnyReader<'a> {
        let Self { frame, share, .. } = *self;
        match self.source {
            Source::Compact(clip) => AnyReader::Compact(CompactReader::new(clip, frame, share)),
            Source::Frames(clip) => AnyReader::Poses(PoseReader::new(clip, frame as usize, share)),
            Source::Pose(pose) => AnyReader::Poses(PoseReader::of(pose)),
        }
    }
}

/// Checks `layers` as a blend of `joints` will. An error has the number of the layer at fault.
#[inline]
pub fn check_layers(layers: &[ClipLayer], joints: usize) -> Result<(), (usize, ClipLayerFault)> {
    let mut numbered = layers.iter().enumerate();
    numbered.try_for_each(|(number, layer)| layer.check(joints).map_err(|fault| (number, fault)))
}

/// Prefetches the frames that a blend of checked `layers` will read.
pub fn prefetch_frames(layers: &[ClipLayer]) {
    for layer in layers.iter().filter(|layer| layer.is_live()) {
        let frame = layer.frame as usize;
        match layer.source {
            Source::Compact(clip) => clip.prefetch(frame),
            Source::Frames(clip) => PoseReader::new(clip, frame, layer.share)
                .prefetch(|part| clip.signatures()[part.0] == MOVING),
            Source::Pose(pose) => PoseReader::of(pose).prefetch(|_| true),
        }
    }
}
