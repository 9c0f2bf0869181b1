//! Driving a character: blend spaces, transitions and rollback.

#[path = "../common/mod.rs"]
mod common;

mod blend_space;
mod transition;
