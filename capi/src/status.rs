//! Statuses, and the message of the last failure.

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::fmt::{self, Display, Write};

use blendlane::{Error, LayerFault, csv, pack};

/// What a call returns: zero for success. Later releases may add values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneStatus(u32);

impl BlendlaneStatus {
    /// The call did its work.
    pub const OK: Self = Self(0);
    /// A pointer is null or misaligned.
    pub const BAD_POINTER: Self = Self(1);
    /// An output overlaps another argument.
    pub const OVERLAP: Self = Self(2);
    /// An enum value or a flag is unknown.
    pub const UNKNOWN_ENUM: Self = Self(3);
    /// A count does not fit the object or the other arguments.
    pub const WRONG_LENGTH: Self = Self(4);
    /// A channel, joint or other index does not exist.
    pub const OUT_OF_RANGE: Self = Self(5);
    /// A number, name or hierarchy cannot be used.
    pub const BAD_VALUE: Self = Self(6);
    /// A stated limit was passed.
    pub const TOO_MANY: Self = Self(7);
    /// A handle is stale, or comes from another blender.
    pub const BAD_HANDLE: Self = Self(8);
    /// This CPU, kind or plan cannot do what was asked.
    pub const UNSUPPORTED: Self = Self(9);
    /// No value of the input gives the target.
    pub const NO_SOLUTION: Self = Self(10);
    /// The CSV writer's callback failed.
    pub const IO: Self = Self(11);
    /// A bug in the library. Destroy the call's objects, and do not trust its outputs.
    pub const INTERNAL: Self = Self(12);
    /// Bytes to load are damaged, meant for something else, or from a later release.
    pub const BAD_DATA: Self = Self(13);
    /// No joint or clip has that name.
    pub const NOT_FOUND: Self = Self(14);

    /// Makes `message` this thread's last error.
    #[cold]
    pub(crate) fn because(self, message: impl Display) -> Failure {
        let mut text = Message { bytes: [0; MESSAGE_BYTES], len: 0 };
        // It fails only when full, and the start of a message is still worth having.
        let _ = write!(text, "{message}");
        LAST_ERROR.set(text.bytes);
        Failure(self)
    }
}

/// A status whose message has been recorded.
#[derive(Debug)]
pub(crate) struct Failure(pub BlendlaneStatus);

impl Failure {
    /// Says in the message which `place` the argument at fault belongs to.
    #[cold]
    pub fn within(self, place: impl Display) -> Self {
        let bytes = LAST_ERROR.get();
        let message = CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy();
        self.0.because(format_args!("in {place}, {message}"))
    }
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

/// Room for the longest error, a CSV fault that quotes 100 escaped characters of a name.
const MESSAGE_BYTES: usize = 1024;

thread_local! {
    // A fixed buffer: failing allocates nothing, and no destructor outlives an unloaded library.
    static LAST_ERROR: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

/// Whole characters, followed by at least one NUL.
struct Message {
    bytes: [u8; MESSAGE_BYTES],
    len: usize,
}

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars() {
            let room = &mut self.bytes[self.len..MESSAGE_BYTES - 1];
            self.len +=
                letter.encode_utf8(room.get_mut(..letter.len_utf8()).ok_or(fmt::Error)?).len();
        }
        Ok(())
    }
}

/// Why this thread's last failed call failed, or an empty string. It is never null, and lasts until
/// the thread's next failure or its end. The wording may change between releases.
#[unsafe(no_mangle)]
pub extern "C" fn blendlane_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

fn status_of(error: &Error) -> BlendlaneStatus {
    match error {
        Error::LengthMismatch { .. }
        | Error::BatchLength { .. }
        | Error::BadLayer {
            fault: LayerFault::ClipLength { .. } | LayerFault::MaskLength { .. },
            ..
        } => BlendlaneStatus::WRONG_LENGTH,
        Error::ChannelOutOfRange { .. }
        | Error::OutOfRange { .. }
        | Error::ParentOutOfRange { .. } => BlendlaneStatus::OUT_OF_RANGE,
        Error::TooMany { .. } | Error::NoRoom { .. } | Error::OutOfMemory { .. } => {
            BlendlaneStatus::TOO_MANY
        }
        Error::StaleHandle { .. } | Error::ForeignHandle { .. } => BlendlaneStatus::BAD_HANDLE,
        Error::BackendUnavailable { .. } | Error::UnsupportedMode { .. } | Error::Reordered => {
            BlendlaneStatus::UNSUPPORTED
        }
        Error::NoShare | Error::Unreachable { .. } => BlendlaneStatus::NO_SOLUTION,
        Error::CannotRestore { .. } => BlendlaneStatus::BAD_DATA,
        _ => BlendlaneStatus::BAD_VALUE,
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
            csv::Error::Io(_) => BlendlaneStatus::IO,
            csv::Error::Argument(error) => status_of(error),
            _ => BlendlaneStatus::BAD_VALUE,
        };
        status.because(error)
    }
}

impl From<pack::Error> for Failure {
    fn from(error: pack::Error) -> Self {
        BlendlaneStatus::BAD_DATA.because(error)
    }
}

#[cfg(test)]
pub(crate) fn last_error() -> String {
    let bytes = LAST_ERROR.get();
    CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_is_cut_between_characters() {
        BlendlaneStatus::BAD_VALUE.because("é".repeat(MESSAGE_BYTES));
        assert_eq!(last_error(), "é".repeat(MESSAGE_BYTES / 2 - 1));
    }

    #[test]
    fn each_thread_has_its_own_message() {
        BlendlaneStatus::BAD_VALUE.because("here");
        assert_eq!(std::thread::spawn(last_error).join().unwrap(), "");
        assert_eq!(last_error(), "here");
    }
}
