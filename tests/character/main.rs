//! Driving a character: blend spaces, transitions and rollback.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/character.rs"]
#[allow(dead_code)] // Its `main` is not called here.
mod example;

mod blend_space;
mod rollback;
mod transition;
