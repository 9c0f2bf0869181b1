//! Why a pack could not be made or loaded.

use alloc::format;

/// The damaged part, when there are more bytes than the header says.
pub(super) const TRAILING_BYTES: &str = "the end";

errors! {
    /// Why a pack could not be made or loaded.
    #[derive(Clone, Copy, Debug, PartialEq)]
    Error {
        /// The bytes do not start as a pack does.
        NotAPack => "it is not a blendlane pack";
        /// There are only `actual` bytes. As far as they show, the pack needs `expected`.
        #[non_exhaustive]
        CutShort { expected: u64, actual: usize }
            => "the pack is cut short: it has {actual} bytes, and needs {expected}";
        /// A later release wrote it, in a format `version` that this one does not know.
        #[non_exhaustive]
        LaterVersion { version: u32 }
            => "the pack is of the later version {version}; update blendlane to read it";
        /// The checksum is wrong, or a `part` holds what no pack can. That showed once `offset`
        /// bytes had been read.
        #[non_exhaustive]
        Damaged { part: &'static str, offset: usize } => "the pack is damaged: {}", match *part {
            TRAILING_BYTES => format!("it should end after {offset} bytes, but more follow"),
            _ => format!("{part} is wrong, before byte {offset}"),
        };
        /// The pack already has a clip of that name, at the index `clip`.
        #[non_exhaustive]
        DuplicateName { clip: usize } => "clip {clip} already has that name";
    } wraps {
        /// A part does not fit its clip or skeleton, or is not finite.
        Argument(crate::Error),
    }
}

impl core::error::Error for Error {}
