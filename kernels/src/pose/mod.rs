//! Kernels for skeletal poses, where every layer feeds every joint and no indices are needed.
#![allow(missing_docs)]

mod blend;
mod clip;
mod difference;
mod hierarchy;
mod inertia;
mod layer;
mod matrices;
mod mirror;
mod transpose;
mod view;

pub use crate::simd::prefetch_all;
pub use blend::{Blend, WorkingPose, blend};
pub use clip::*;
pub use difference::difference;
pub use hierarchy::Hierarchy;
pub use inertia::{Fade, Motion, Switch, add_offset, record_offset};
pub use layer::{Layer, Owner, Playing, Source, check_layers, prefetch_frames, weight_at};
pub use matrices::{Matrix, multiply_each};
pub use mirror::mirror;
pub use transpose::{from_structs, to_structs};
pub use view::{PLANES, View, ViewMut, float_count, offset, push_identity};
