//! The finer causes that some errors carry, and their messages.
#![allow(missing_docs, reason = "each variant's text covers its fields")]

use core::fmt;

/// What is wrong with the bytes that an [`Error::CannotRestore`](super::Error::CannotRestore)
/// refuses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RestoreFault {
    /// They do not start as a saved group or player does, whichever was asked for.
    WrongKind,
    /// They are of a player with another pack, or with other slots, blend spaces or events.
    OtherRig,
    /// A later release wrote them, in a format `version` that this one does not know.
    LaterVersion { version: u32 },
    /// Their length or checksum is wrong, or a `part` holds what no group or player can.
    Damaged { part: &'static str },
    /// They hold `actual` clips, but this group has `expected`.
    ClipCount { expected: usize, actual: usize },
    /// A clip was saved with another duration, other events or the other mirroring. `clip` is its
    /// place in the order of joining.
    OtherTrack { clip: usize },
}

impl fmt::Display for RestoreFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::WrongKind => f.write_str("the bytes are of something else"),
            Self::OtherRig => f.write_str("the bytes were saved with another pack, or with other slots, blend spaces or events"),
            Self::LaterVersion { version } => {
                write!(f, "the bytes are of the later version {version}; update blendlane")
            }
            Self::Damaged { part } => write!(f, "the bytes are damaged: {part} is wrong"),
            Self::ClipCount { expected, actual } => {
                write!(f, "the bytes hold {actual} clips, but the group has {expected}")
            }
            Self::OtherTrack { clip } => {
                write!(f, "clip {clip} was saved with another track, or the other mirroring")
            }
        }
    }
}

/// What is wrong with the layer that an [`Error::BadLayer`](super::Error::BadLayer) names.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayerFault {
    /// Its clip or pose has `actual` joints, but the skeleton has `expected`.
    ClipLength { expected: usize, actual: usize },
    /// Its mask has the `actual` length, but the skeleton has `expected` joints.
    MaskLength { expected: usize, actual: usize },
    /// Its time is NaN or infinite.
    TimeNotFinite { time: f64 },
    /// Its clip has no frames yet.
    EmptyClip,
}

impl fmt::Display for LayerFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ClipLength { expected, actual } => {
                write!(f, "its clip or pose has {actual} joints, but the skeleton has {expected}")
            }
            Self::MaskLength { expected, actual } => {
                write!(f, "its mask has length {actual}, but the skeleton has {expected} joints")
            }
            Self::TimeNotFinite { time } => write!(f, "its time is {time}, but must be finite"),
            Self::EmptyClip => f.write_str("its clip has no frames"),
        }
    }
}
