//! The one error type of channels, poses and sync.

use core::fmt;

/// Why a call was refused. A refused call changes nothing, and its object stays usable.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice, pose or mask has the wrong length.
    LengthMismatch {
        /// The argument's name.
        argument: &'static str,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// An index names something that does not exist.
    OutOfRange {
        /// The argument's name.
        argument: &'static str,
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A number is NaN or infinite.
    NotFinite {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A number that must be positive and finite is not.
    NotPositive {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A stated limit was passed.
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many were asked for.
        count: usize,
        /// The most allowed.
        limit: usize,
    },
    /// An event lies outside its clip.
    EventOutsideClip {
        /// The event's place in the list given.
        index: usize,
        /// Its time in seconds.
        time: f64,
        /// The clip's duration in seconds.
        duration: f64,
    },
    /// What a handle named has been removed or released.
    StaleHandle {
        /// The argument's name.
        argument: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LengthMismatch { argument, expected, actual } => {
                write!(f, "`{argument}` has length {actual}, but must have length {expected}")
            }
            Self::OutOfRange { argument, index, count } => {
                write!(f, "`{argument}` is {index}, but must be below {count}")
            }
            Self::NotFinite { argument, value } => {
                write!(f, "`{argument}` is {value}, but must be finite")
            }
            Self::NotPositive { argument, value } => {
                write!(f, "`{argument}` is {value:?}, but must be positive and finite")
            }
            Self::TooMany { what, count, limit } => {
                write!(f, "{count} {what} are too many: the limit is {limit}")
            }
            Self::EventOutsideClip { index, time, duration } => {
                write!(f, "event {index} is at {time} s, outside its clip of {duration} s")
            }
            Self::StaleHandle { argument } => {
                write!(f, "`{argument}` names something that has been removed or released")
            }
        }
    }
}

impl core::error::Error for Error {}
