//! Why a call is refused.

use crate::rule::Mode;

/// Why a call was refused. It has changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Fault {
    Length {
        argument: &'static str,
        expected: usize,
        actual: usize,
    },
    BatchLength {
        batch: usize,
        expected: usize,
        actual: usize,
    },
    Channel {
        batch: Option<usize>,
        position: usize,
        channel: u16,
        count: usize,
    },
    LayerLength {
        layer: usize,
        part: &'static str,
        expected: usize,
        actual: usize,
    },
    TooMany {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    Mode(Mode),
    /// A reordered plan was given one slice per batch.
    Reordered,
}

#[inline(always)]
pub(crate) fn check_length(
    argument: &'static str,
    expected: usize,
    actual: usize,
) -> Result<(), Fault> {
    if expected == actual { Ok(()) } else { Err(Fault::Length { argument, expected, actual }) }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Fault> {
    if count <= limit { Ok(()) } else { Err(Fault::TooMany { what, count, limit }) }
}
