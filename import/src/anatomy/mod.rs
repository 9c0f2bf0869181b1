//! What is guessed about a figure: its sides, feet, root and up axis.

pub mod footfalls;
pub mod geometry;
pub mod root;
pub mod sides;
pub mod symmetry;
pub mod up;
