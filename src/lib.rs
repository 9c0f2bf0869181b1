//! Blends many animation inputs into few outputs.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod accumulator;
mod backend;
pub mod blender;
#[cfg(feature = "csv")]
pub mod csv;
mod error;
mod input;
mod kind;
mod plan;
pub mod pose;
pub mod sync;

pub use accumulator::Accumulator;
pub use backend::Backend;
pub use blender::Blender;
pub use error::Error;
pub use input::{MAX_CHANNELS, Mode, Weights};
pub use kind::{Angle, Discrete, Kind, Number, Rotation};
pub use plan::Plan;
