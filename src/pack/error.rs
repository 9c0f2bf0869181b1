//! Why a pack could not be made or loaded.

use core::fmt;

/// The damaged part, when there are more bytes than the header says.
pub(super) const TRAILING_BYTES: &str = "the end";

/// Why a pack could not be made or loaded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as a pack does.
    NotAPack,
    /// The bytes end before the pack does.
    #[non_exhaustive]
    CutShort {
        /// How many bytes the pack needs, as far as they show.
        expected: u64,
        /// How many there are.
        actual: usize,
    },
    /// A later release wrote it, in a format that this one does not know.
    #[non_exhaustive]
    LaterVersion {
        /// The pack's format version.
        version: u32,
    },
    /// The checksum is wrong, or the bytes hold what no pack can.
    #[non_exhaustive]
    Damaged {
        /// The part that is wrong.
        part: &'static str,
        /// How many bytes had been read when that showed.
        offset: usize,
    },
    /// The pack already has a clip of that name.
    #[non_exhaustive]
    DuplicateName {
        /// The index of that clip.
        clip: usize,
    },
    /// A part does not fit its clip or skeleton, or is not finite.
    Argument(crate::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAPack => f.write_str("it is not a blendlane pack"),
            Self::CutShort { expected, actual } => {
                write!(f, "the pack is cut short: it has {actual} bytes, and needs {expected}")
            }
            Self::LaterVersion { version } => {
                write!(f, "the pack is of the later version {version}; update blendlane to read it")
            }
            Self::Damaged { part: TRAILING_BYTES, offset } => {
                write!(
                    f,
                    "the pack is damaged: it should end after {offset} bytes, but more follow"
                )
            }
            Self::Damaged { part, offset } => {
                write!(f, "the pack is damaged: {part} is wrong, before byte {offset}")
            }
            Self::DuplicateName { clip } => write!(f, "clip {clip} already has that name"),
            Self::Argument(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Argument(error)
    }
}
