//! Kernels for skeletal poses, where every layer feeds every joint and no indices are needed.

mod blend;
mod clip_layer;
mod compact;
mod decode;
mod difference;
mod fill;
mod frames;
mod hierarchy;
mod inertia;
mod layer;
mod matrices;
mod mirror;
mod mixer;
mod reader;
mod sample;
mod summary;
mod tracks;
mod transpose;
mod view;

pub use blend::{Blend, blend};
pub use clip_layer::{ClipLayer, ClipLayerFault, Source, check_layers, prefetch_frames};
pub use compact::{Compact, KEY_ONE};
pub use decode::decode;
pub use difference::difference;
pub use frames::Frames;
pub use hierarchy::Hierarchy;
pub use inertia::{Fade, Motion, Switch, add_offset, record_offset};
pub use layer::{Layer, peel};
pub use matrices::{Matrix, multiply_each};
pub use mirror::mirror;
pub use mixer::Mixer;
pub use sample::interpolate;
pub use tracks::Tracks;
pub use transpose::{pack, unpack};
pub use view::{PLANES, View, ViewMut, float_count, offset};
