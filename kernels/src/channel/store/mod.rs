//! The storage of a blender, which owns its inputs.

mod planned;
mod rows;
mod shortcut;
mod tiles;

pub use shortcut::{Shortcut, prefetch_at};
pub use tiles::{Piece, Tiles};
