//! Motion files in and out.

pub mod table;
pub mod text;
