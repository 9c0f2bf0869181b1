//! Other ways to blend, each in its best honest form.

pub mod glam_loop;
pub mod numbers;
pub mod ozz;
