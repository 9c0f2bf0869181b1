//! Why a file or a clip was refused.

use std::collections::TryReserveError;
use std::fmt::{self, Display};
use std::io;

use blendlane::csv;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. Its message names the file, the place in it and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What sort of refusal an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io(io::ErrorKind),
    /// The file is damaged or breaks its format's rules, or a rate is not a number.
    Invalid,
    /// The file may be sound, but its format, version or encoding is not read.
    Unsupported,
    /// The file could be read in two ways.
    Ambiguous,
    /// The input is outside a stated limit, or there is no memory for it.
    TooLarge,
    /// A take, joint or frame that was asked for does not exist.
    NotFound,
    /// The clips do not fit each other, or what was asked of them.
    Incompatible,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// What sort of refusal it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::new(ErrorKind::TooLarge, "there is not enough memory")
    }
}

impl From<blendlane::Error> for Error {
    fn from(error: blendlane::Error) -> Self {
        Self::new(ErrorKind::Incompatible, error)
    }
}

impl From<blendlane::pack::Error> for Error {
    fn from(error: blendlane::pack::Error) -> Self {
        Self::new(ErrorKind::Incompatible, error)
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        let too_large = matches!(error, csv::Error::Table { fault: csv::Fault::RowTooLarge, .. });
        Self::new(if too_large { ErrorKind::TooLarge } else { ErrorKind::Invalid }, error)
    }
}

/// Puts the place of an error before its message.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(Into::into)
            .map_err(|Error { kind, message }| Error::new(kind, format_args!("{place}: {message}")))
    }
}

/// An error with a formatted message. Its kind comes first, or is `Invalid`.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+))
    };
    ($($message:tt)+) => { $crate::error::error!(Invalid, $($message)+) };
}

macro_rules! bail {
    ($($error:tt)+) => { return Err($crate::error::error!($($error)+)) };
}

macro_rules! ensure {
    ($holds:expr, $($error:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            $crate::error::bail!($($error)+);
        }
    };
}

pub(crate) use {bail, ensure, error};
