//! The back ends, and the traits that let the rest of the crate be written once for all of them.
//!
//! A vector back end's type is private to this module. The only way to run a kernel on it is its
//! entry wrapper, which `Cpu::run` calls after detection.

#[macro_use]
mod macros;

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
#[cfg_attr(all(target_arch = "x86_64", not(target_feature = "sse2")), allow(dead_code))]
mod bits;
pub(crate) mod entry;
mod fields;
mod hints;
mod lanes;
#[cfg_attr(all(target_arch = "x86_64", not(target_feature = "sse2")), path = "without_sse.rs")]
pub(crate) mod portable;
mod scalar;
#[cfg(test)]
mod tests;
pub(crate) mod transpose;
mod value;

pub(crate) use bits::low_bits;
pub(crate) use fields::{KeyTable, KeyWindows, NumberTable, WINDOW};
pub use hints::prefetch_all;
pub(crate) use hints::{prefetch, rarely};
pub(crate) use lanes::{Float, Isa, Kernel, Lanes, MatrixColumns};
pub(crate) use scalar::Scalar;
pub(crate) use value::LanesOf;
pub use value::Value;

/// Channels, or joints, in one block on every back end.
pub const BLOCK: usize = 16;
