//! Turns a bad argument into an error.
#![allow(missing_docs)]

use super::cause::Error;

#[inline(always)]
pub fn check_length(argument: &'static str, expected: usize, actual: usize) -> Result<(), Error> {
    if expected == actual {
        Ok(())
    } else {
        Err(Error::LengthMismatch { argument, expected, actual })
    }
}

#[inline]
pub fn check_index(argument: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { argument, index, count }) }
}

pub fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, count, limit }) }
}

#[inline]
pub fn check_finite(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() { Ok(()) } else { Err(Error::NotFinite { argument, value }) }
}

pub fn check_positive(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() && value > 0.0 {
        Ok(())
    } else {
        Err(Error::NotPositive { argument, value })
    }
}

#[inline]
pub fn check_not_negative(argument: &'static str, value: f64) -> Result<(), Error> {
    check_finite(argument, value)?;
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}
