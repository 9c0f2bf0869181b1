//! The finer causes that some errors carry, and their messages.

use super::messages::causes;

causes! {
    /// What is wrong with the bytes that an [`Error::CannotRestore`](super::Error::CannotRestore)
    /// refuses.
    RestoreFault {
        /// They do not start as a saved group or player does, whichever was asked for.
        WrongKind => "the bytes are of something else";
        /// They are of a player with another pack, or with other slots, blend spaces or events.
        OtherRig
            => "the bytes were saved with another pack, or with other slots, blend spaces or events";
        /// A later release wrote them, in a format `version` that this one does not know.
        LaterVersion { version: u32 }
            => "the bytes are of the later version {version}; update blendlane";
        /// Their length or checksum is wrong, or a `part` holds what no group or player can.
        Damaged { part: &'static str } => "the bytes are damaged: {part} is wrong";
        /// They hold `actual` clips, but this group has `expected`.
        ClipCount { expected: usize, actual: usize }
            => "the bytes hold {actual} clips, but the group has {expected}";
        /// A clip was saved with another duration, other events or the other mirroring. `clip` is its
        /// place in the order of joining.
        OtherTrack { clip: usize }
            => "clip {clip} was saved with another track, or the other mirroring";
    }
}

causes! {
    /// What is wrong with the layer that an [`Error::BadLayer`](super::Error::BadLayer) names.
    LayerFault {
        /// Its clip or pose has `actual` joints, but the skeleton has `expected`.
        ClipLength { expected: usize, actual: usize }
            => "its clip or pose has {actual} joints, but the skeleton has {expected}";
        /// Its mask has the `actual` length, but the skeleton has `expected` joints.
        MaskLength { expected: usize, actual: usize }
            => "its mask has length {actual}, but the skeleton has {expected} joints";
        /// Its time is NaN or infinite.
        TimeNotFinite { time: f64 } => "its time is {time}, but must be finite";
        /// Its clip has no frames yet.
        EmptyClip => "its clip has no frames";
    }
}
