//! Motion files in and out.

pub mod text;
