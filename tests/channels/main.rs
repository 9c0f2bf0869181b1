//! The blend rule, through every driver of `Accumulator`, `Plan` and `Blender`.

#[macro_use]
#[path = "../common/mod.rs"]
mod common;

mod agreement;
mod bad_input;
mod drivers;
mod memory;
mod packed;
mod pitfalls;
mod promises;
mod scene;
mod unmasked;
