//! The arithmetic and SIMD code behind `blendlane`.
//!
//! **This crate is internal.** Any release may change any item; depend on `blendlane` instead.
//!
//! `channel` and `pose` hold the drivers, which bring inputs to their channels or joints. Both
//! stand on `rule`, which says how each kind of value blends, and on `simd`, which says how a
//! vector is loaded, masked and added. Every check that the `unsafe` code relies on is made in this
//! crate.
#![no_std]
// Iterator adaptors take closures, which can lose the entry wrapper's target features.
#![allow(clippy::needless_range_loop)]

extern crate alloc;

mod aligned;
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
