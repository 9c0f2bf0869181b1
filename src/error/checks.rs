//! Turns a bad argument, or a fault that the kernels found, into an error.

use blendlane_kernels::Fault;

use super::cause::Error;
use crate::mode::Mode;

// Not `From`, which would put an internal type in the public API.
#[inline]
pub(crate) fn refused(fault: Fault) -> Error {
    match fault {
        Fault::Length { argument, expected, actual } => {
            Error::LengthMismatch { argument, expected, actual }
        }
        Fault::BatchLength { batch, expected, actual } => {
            Error::BatchLength { batch, expected, actual }
        }
        Fault::LayerLength { layer, part, expected, actual } => {
            Error::LayerLength { layer, part, expected, actual }
        }
        Fault::Channel { batch, position, channel, count } => {
            Error::ChannelOutOfRange { batch, position, channel, count }
        }
        Fault::TooMany { what, count, limit } => Error::TooMany { what, count, limit },
        Fault::Mode(mode) => Error::UnsupportedMode { mode: Mode::ALL[mode as usize] },
        Fault::Reordered => Error::Reordered,
    }
}

#[inline]
pub(crate) fn check_length(
    argument: &'static str,
    expected: usize,
    actual: usize,
) -> Result<(), Error> {
    if expected == actual {
        Ok(())
    } else {
        Err(Error::LengthMismatch { argument, expected, actual })
    }
}

#[inline]
pub(crate) fn check_index(argument: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { argument, index, count }) }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, count, limit }) }
}

#[inline]
pub(crate) fn check_finite(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() { Ok(()) } else { Err(Error::NotFinite { argument, value }) }
}

pub(crate) fn check_positive(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() && value > 0.0 {
        Ok(())
    } else {
        Err(Error::NotPositive { argument, value })
    }
}
