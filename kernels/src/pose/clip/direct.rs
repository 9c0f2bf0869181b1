//! Which layers a blend can decode straight into its sums.

use super::reader::{CompactReader, PoseReader};
use crate::pose::layer::{Keys, Layer};

/// The reader of such a layer.
pub(crate) enum Direct<'a> {
    Compact(CompactReader<'a>),
    Frames(PoseReader<'a>),
}

impl<'a> Direct<'a> {
    /// `None` for a ready pose, and for a clip that holds any joint.
    #[inline(always)]
    pub fn of(&Layer { source, frame, share, .. }: &Layer<'a>) -> Option<Self> {
        match source.0 {
            Keys::Compact(clip, _) if !clip.held.has_joints() => {
                Some(Self::Compact(CompactReader::new(clip, frame, share)))
            }
            Keys::Frames(clip, _) if !clip.held.has_joints() => {
                Some(Self::Frames(PoseReader::new(clip, frame as usize, share)))
            }
            _ => None,
        }
    }
}
