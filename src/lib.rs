//! Blends many animation inputs into few outputs.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "csv")]
pub mod csv;
mod error;
pub mod sync;

pub use error::Error;
