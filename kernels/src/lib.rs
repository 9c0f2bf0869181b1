//! The arithmetic and SIMD code behind `blendlane`.
//!
//! **This crate is internal.** Any release may change any item; depend on `blendlane` instead.
//! Every check that the `unsafe` code relies on is made in this crate.
#![no_std]
// Iterator adaptors take closures, which can lose the entry wrapper's target features.
#![allow(clippy::needless_range_loop)]

extern crate alloc;

#[macro_use]
mod macros;

mod axis;
mod channel;
mod checked;
mod dispatch;
pub mod error;
pub mod pose;
mod rule;
mod simd;

pub use axis::Axis;
pub use channel::accumulator::{Accumulator, Frame, Sums};
pub use channel::batch::{Batch, ChannelColumn, MAX_CHANNELS, Weights};
pub use channel::kind::Kind;
pub use channel::output::Output;
pub use channel::plan::{Order, Plan, Scratch, Strategy, Values};
pub use checked::Threshold;
pub use dispatch::{Backend, Cpu};
pub use rule::{Angle, Discrete, Mode, Number, Rotation, Rule, Transform};
pub use simd::{BLOCK, Value};

/// Storage that starts on a cache line.
type Aligned<T> = aligned_vec::AVec<T, aligned_vec::ConstAlign<64>>;
