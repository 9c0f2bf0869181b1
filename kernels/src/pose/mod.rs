//! Kernels for skeletal poses, where every layer feeds every joint and no indices are needed.

mod blend;
mod difference;
mod fill;
mod layer;
mod matrices;
mod mirror;
mod sample;
mod transpose;
mod view;

pub use blend::{Blend, blend};
pub use difference::difference;
pub use layer::Layer;
pub use matrices::{Matrix, local_matrices, multiply_by_parents, multiply_each};
pub use mirror::mirror;
pub use sample::interpolate;
pub use transpose::{pack, unpack};
pub use view::{PLANES, View, ViewMut, float_count, offset};
