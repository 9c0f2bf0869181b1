//! Poses: blending, clips, model space, mirroring and root motion.

#[path = "../common/mod.rs"]
mod common;

mod animator;
mod bad_input;
mod blending;
mod bounds;
mod clips;
mod compact;
mod held;
mod ik;
mod interop;
mod keys;
mod layers;
mod memory;
mod mirroring;
mod model_space;
mod motion;
mod ozz;
mod pitfalls;
mod root_motion;
mod root_settings;
mod storage;
mod support;
mod traits;
mod travel;
