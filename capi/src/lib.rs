//! The C interface of blendlane. `include/blendlane.h` documents it, and a test checks that the
//! header declares exactly what is defined here.
#![allow(missing_docs, reason = "the header documents each item")]
#![allow(missing_debug_implementations, reason = "only C uses these types")]
#![allow(clippy::missing_safety_doc, reason = "the header's rules are every function's contract")]

#[macro_use]
mod by_kind;
#[macro_use]
pub mod export;

pub mod accumulator;
pub mod allocator;
pub mod animator;
mod args;
pub mod blender;
pub mod clip_source;
pub mod csv;
pub mod destroy;
pub mod ease;
pub mod enums;
pub mod ik;
pub mod library;
mod list_buffer;
pub mod mirror;
pub mod pack;
pub mod plan;
pub mod player;
pub mod pose;
pub mod rig;
pub mod root_step;
pub mod skeleton;
pub mod stage;
pub mod status;
pub mod sync;
#[cfg(test)]
mod tests;
