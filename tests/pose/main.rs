//! Poses: blending, clips, model space, mirroring and root motion.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
mod blending;
mod clips;
mod interop;
mod memory;
mod mirroring;
mod model_space;
mod ozz;
mod pitfalls;
mod root_motion;
mod storage;
mod support;
mod traits;
