#![doc = include_str!("rules.md")]
#![allow(clippy::missing_safety_doc, reason = "the rules above are every function's contract")]

// The header lists items in this order, so the blank lines keep rustfmt from sorting them.
pub mod status;

pub mod library;

pub mod allocator;

pub mod inputs;

pub mod accumulator;
pub mod plan;

pub mod blender;
pub mod blender_inputs;
pub mod ease;

pub mod pose;
pub mod skeleton;

pub mod clip;
pub mod compact_clip;

pub mod animator;
pub mod blend_space;
pub mod mirror;
pub mod root_motion;
pub mod sync;
pub mod transition;

pub mod csv;
pub mod pack;

mod args;
mod by_kind;
mod list_buffer;
