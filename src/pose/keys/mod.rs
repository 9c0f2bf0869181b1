//! Timed keys, as files and editors hold them, and how they become a clip's even frames.

mod resampler;
mod track;

pub use resampler::Resampler;
pub use track::{Interpolation, KeyTrack};
