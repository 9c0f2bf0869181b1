//! Driving a character: the player, and the blend spaces and transitions that it is made of.

#[path = "../common/mod.rs"]
mod common;

mod blend_space;
mod figure;
mod player;
mod replay;
mod saved;
mod transition;
