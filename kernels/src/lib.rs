//! The arithmetic and SIMD code behind `blendlane`.
//!
//! **This crate is internal.** Any release may change any item; depend on `blendlane` instead.
//!
//! Three independent parts are each written once: a back end (`lanes`) says how a vector is
//! loaded, masked and added, a rule (`rule`) how one kind of value folds and finishes, and a
//! driver (`driver`) how inputs reach channels. The public types own every check that the
//! `unsafe` code relies on. Their methods take values as bytes, so that they are not generic and
//! are compiled once, here.
#![no_std]
// Iterator adaptors take closures, which can lose the entry wrapper's target features.
#![allow(clippy::needless_range_loop)]

extern crate alloc;

mod accumulator;
mod buffer;
mod checked;
mod dispatch;
mod driver;
mod lanes;
mod plan;
pub mod pose;
mod rows;
mod rule;
mod shortcut;
mod tiles;
mod value;

pub use accumulator::Accumulator;
pub use checked::{Fault, MAX_CHANNELS, Output, Threshold};
pub use dispatch::{Backend, Cpu};
pub use plan::{Plan, Strategy, Values};
pub use rule::{Kind, Mode};
pub use shortcut::{Shortcut, prefetch_at};
pub use tiles::{Piece, Tiles};

/// Channels, or joints, in one block on every back end.
pub const BLOCK: usize = 16;

/// The weights of a column of inputs. Calls take it by reference: copying it just after its fields
/// were written stalls on store forwarding, which doubled the time of a small call.
#[derive(Clone, Copy, Debug)]
pub enum Weights<'a> {
    /// One weight for all.
    Uniform(f32),
    /// One weight for each batch.
    PerBatch(&'a [f32]),
    /// One weight for each input.
    PerInput(&'a [f32]),
}
