//! Statuses, and the message of the last failure.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::fmt::Display;
use std::io::Write;

use blendlane::player::RigError;
use blendlane::{Error, LayerFault, csv, pack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(u32);

impl Status {
    pub const OK: Self = Self(0);
    pub const BAD_POINTER: Self = Self(1);
    pub const OVERLAP: Self = Self(2);
    pub const UNKNOWN_ENUM: Self = Self(3);
    pub const WRONG_LENGTH: Self = Self(4);
    pub const OUT_OF_RANGE: Self = Self(5);
    pub const BAD_VALUE: Self = Self(6);
    pub const TOO_MANY: Self = Self(7);
    pub const BAD_HANDLE: Self = Self(8);
    pub const UNSUPPORTED: Self = Self(9);
    pub const NO_SOLUTION: Self = Self(10);
    pub const IO: Self = Self(11);
    pub const INTERNAL: Self = Self(12);
    pub const BAD_DATA: Self = Self(13);
    pub const NOT_FOUND: Self = Self(14);

    /// Makes `message` this thread's last error.
    #[cold]
    pub(crate) fn because(self, message: impl Display) -> Failure {
        let mut bytes = [0; MESSAGE_BYTES];
        // It fails only when full, and the start of a message is still worth having.
        let _ = write!(&mut bytes[..MESSAGE_BYTES - 1], "{message}");
        if let Err(cut_character) = str::from_utf8(&bytes) {
            bytes[cut_character.valid_up_to()..].fill(0);
        }
        LAST_ERROR.set(bytes);
        Failure(self)
    }
}

/// A status whose message has been recorded.
pub struct Failure(pub Status);

impl Failure {
    /// Says in the message which `place` the argument at fault belongs to.
    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        let bytes = LAST_ERROR.get();
        let message = CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy();
        self.0.because(format_args!("in {place}, {message}"))
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// Room for the longest error, a CSV fault that quotes 100 escaped characters of a name.
pub(crate) const MESSAGE_BYTES: usize = 1024;

thread_local! {
    // A fixed buffer: failing allocates nothing, and no destructor outlives an unloaded library.
    static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

#[unsafe(no_mangle)]
pub extern "C" fn blendlane_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

fn status_of(error: &Error) -> Status {
    match error {
        Error::LengthMismatch { .. }
        | Error::BatchLength { .. }
        | Error::TooShort { .. }
        | Error::BadLayer {
            fault: LayerFault::ClipLength { .. } | LayerFault::MaskLength { .. },
            ..
        } => Status::WRONG_LENGTH,
        Error::ChannelOutOfRange { .. }
        | Error::OutOfRange { .. }
        | Error::ParentOutOfRange { .. } => Status::OUT_OF_RANGE,
        Error::TooMany { .. } | Error::NoRoom { .. } | Error::OutOfMemory { .. } => {
            Status::TOO_MANY
        }
        Error::StaleHandle { .. } | Error::ForeignHandle { .. } => Status::BAD_HANDLE,
        Error::BackendUnavailable { .. } | Error::UnsupportedMode { .. } | Error::Reordered => {
            Status::UNSUPPORTED
        }
        Error::NoShare | Error::Unreachable { .. } => Status::NO_SOLUTION,
        Error::CannotRestore { .. } => Status::BAD_DATA,
        _ => Status::BAD_VALUE,
    }
}

impl From<Error> for Failure {
    fn from(mut error: Error) -> Self {
        // C has no separate functions for working in place.
        if let Error::LengthMismatch { argument, .. } = &mut error
            && *argument == "in_out"
        {
            *argument = "out";
        }
        status_of(&error).because(error)
    }
}

impl From<csv::Error> for Failure {
    fn from(error: csv::Error) -> Self {
        let status = match &error {
            csv::Error::Io(_) => Status::IO,
            csv::Error::Argument(error) => status_of(error),
            _ => Status::BAD_VALUE,
        };
        status.because(error)
    }
}

impl From<pack::Error> for Failure {
    fn from(error: pack::Error) -> Self {
        Status::BAD_VALUE.because(error)
    }
}

impl From<RigError> for Failure {
    fn from(error: RigError) -> Self {
        match error {
            RigError::Argument(error) => error.into(),
            RigError::UnknownName { .. } => Status::NOT_FOUND.because(error),
            _ => Status::BAD_VALUE.because(error),
        }
    }
}
