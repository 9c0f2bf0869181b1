//! Weights from a position, such as a speed or a velocity.

use blendlane::BlendSpace;

use crate::args::{check_length, entry};
use crate::status::BlendlaneStatus;

/// Turns a position into a weight for each of its samples. Weights are never negative, sum to 1,
/// are exact at a sample, and change continuously, outside the samples too.
#[derive(Debug)]
pub struct BlendlaneBlendSpace(BlendSpace);

/// Makes a space of up to 1,024 samples, from their coordinates end to end. With one dimension, it
/// interpolates between neighbours.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blend_space_create(
    dimensions: usize,
    samples: *const f32,
    coordinate_count: usize,
    out: *mut *mut BlendlaneBlendSpace,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let samples = args.read("samples", samples, coordinate_count)?;
        Ok(BlendlaneBlendSpace(BlendSpace::from_flat(dimensions, samples)?))
    }))
}

/// Makes a space of velocities on the ground, with two coordinates each. It measures speed and
/// direction separately, so a position between two directions keeps its speed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blend_space_create_polar(
    samples: *const f32,
    coordinate_count: usize,
    out: *mut *mut BlendlaneBlendSpace,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let samples = args.read("samples", samples, coordinate_count)?;
        check_length("samples", coordinate_count.next_multiple_of(2), coordinate_count)?;
        Ok(BlendlaneBlendSpace(BlendSpace::polar(samples.as_chunks().0)?))
    }))
}

/// Frees a blend space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blend_space_destroy(space: *mut BlendlaneBlendSpace) {
    entry!(|args| args.destroy(space));
}

/// Writes each sample's weight at `position`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blend_space_weights(
    space: *const BlendlaneBlendSpace,
    position: *const f32,
    dimensions: usize,
    weights: *mut f32,
    sample_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let weights = args.write("weights", weights, sample_count)?;
        let position = args.read("position", position, dimensions)?;
        Ok(args.get("space", space)?.0.weights(position, weights)?)
    })
}
