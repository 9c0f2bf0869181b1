//! A blender's inputs, one at a time or by track, and solving for one.

use std::ffi::c_void;

use blendlane::Blender;
use blendlane::blender::{Input, Solvable, Track};

use crate::args::{Args, entry};
use crate::blender::{BlendlaneBlender, BlendlaneChannel};
use crate::by_kind::{ByKind, by_kind};
use crate::inputs::{BlendlaneMode, BlendlaneWeighting};
use crate::list_buffer::fill;
use crate::status::{BlendlaneStatus, Outcome};

/// The handle of one input of a blender, alone or in a track.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneInput {
    /// Opaque.
    pub bits: [u64; 2],
}

impl BlendlaneInput {
    fn get(self) -> Input {
        Input::from_bits(self.bits)
    }
}

/// The handle of inputs that were added to a blender together, and are written together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneTrack {
    /// Opaque.
    pub bits: [u64; 2],
}

impl BlendlaneTrack {
    fn get(self) -> Track {
        Track::from_bits(self.bits)
    }
}

/// Adds an input, after the channel's other inputs of its mode. It may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_add(
    blender: *mut BlendlaneBlender,
    mode: BlendlaneMode,
    channel: BlendlaneChannel,
    value: *const c_void,
    weight: f32,
    out: *mut BlendlaneInput,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let input = by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
            let value = *args.get("value", value.cast())?;
            blender.add(mode.get("mode")?, channel.get(), value, weight)?
        });
        Ok(BlendlaneInput { bits: input.to_bits() })
    }))
}

/// Removes an input, also from a track. It may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_remove(
    blender: *mut BlendlaneBlender,
    input: BlendlaneInput,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.remove(input.get())?)
    }))
}

/// Reads an input's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_value(
    blender: *const BlendlaneBlender,
    input: BlendlaneInput,
    out: *mut c_void,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&args.get_before_outputs("blender", blender)?.0, |blender| {
        args.answer(out.cast(), |_| Ok(blender.value(input.get())?))
    }))
}

/// Changes an input's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_value(
    blender: *mut BlendlaneBlender,
    input: BlendlaneInput,
    value: *const c_void,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_value(input.get(), *args.get("value", value.cast())?)?)
    }))
}

/// Reads an input's weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_weight(
    blender: *const BlendlaneBlender,
    input: BlendlaneInput,
    out: *mut f32,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        by_kind!(&args.get("blender", blender)?.0, |blender| Ok(blender.weight(input.get())?))
    }))
}

/// Changes an input's weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_weight(
    blender: *mut BlendlaneBlender,
    input: BlendlaneInput,
    weight: f32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_weight(input.get(), weight)?)
    }))
}

/// Reads an input's level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_level(
    blender: *const BlendlaneBlender,
    input: BlendlaneInput,
    out: *mut i32,
) -> BlendlaneStatus {
    entry!(|args| args.query("blender", blender, out, |blender| {
        by_kind!(&blender.0, |blender| Ok(blender.level(input.get())?))
    }))
}

/// Moves an input to a level, which is 0 at first. A channel's levels apply from the lowest to the
/// highest, and each one's result is the next one's initial value. It may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_level(
    blender: *mut BlendlaneBlender,
    input: BlendlaneInput,
    level: i32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_level(input.get(), level)?)
    }))
}

/// Adds an input for each channel, as a track that lives until it is removed or loses its last
/// input. Tracks of consecutive channels are the fastest. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_add_track(
    blender: *mut BlendlaneBlender,
    mode: BlendlaneMode,
    channels: *const BlendlaneChannel,
    values: *const c_void,
    input_count: usize,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
    out: *mut BlendlaneTrack,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let blender = &mut args.get_mut("blender", blender)?.0;
        let mode = mode.get("mode")?;
        let weights = weighting.read(args, weights, weight_count)?;
        let channels = args.read("channels", channels, input_count)?;
        let channels: Vec<_> = channels.iter().map(|channel| channel.get()).collect();
        let track = by_kind!(blender, |blender| {
            let values = args.read("values", values.cast(), input_count)?;
            blender.add_track(mode, &channels, values, weights)?
        });
        Ok(BlendlaneTrack { bits: track.to_bits() })
    }))
}

/// Removes a track and its inputs. It may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_remove_track(
    blender: *mut BlendlaneBlender,
    track: BlendlaneTrack,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.remove_track(track.get())?)
    }))
}

/// The input that stands at `index` in a track's arrays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_track_input(
    blender: *const BlendlaneBlender,
    track: BlendlaneTrack,
    index: usize,
    out: *mut BlendlaneInput,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| by_kind!(&args.get("blender", blender)?.0, |blender| {
        Ok(BlendlaneInput { bits: blender.track_input(track.get(), index)?.to_bits() })
    })))
}

/// Changes all of a track's values. `input_count` stays what it was added with; the values of
/// inputs that have since gone are skipped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_track_values(
    blender: *mut BlendlaneBlender,
    track: BlendlaneTrack,
    values: *const c_void,
    input_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        let values = args.read("values", values.cast(), input_count)?;
        Ok(blender.set_track_values(track.get(), values)?)
    }))
}

/// Changes the values of many tracks, which lie end to end, faster than a call for each. It
/// allocates only when the blender has not been given as many tracks before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_write_tracks(
    blender: *mut BlendlaneBlender,
    tracks: *const BlendlaneTrack,
    track_count: usize,
    values: *const c_void,
    input_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let BlendlaneBlender(blender, buffer) = args.get_mut("blender", blender)?;
        let tracks = args.read("tracks", tracks, track_count)?;
        let tracks = fill(buffer.take(track_count)?, tracks, |_, track| Ok(track.get()))?;
        by_kind!(blender, |blender| {
            Ok(blender.write_tracks(tracks, args.read("values", values.cast(), input_count)?)?)
        })
    })
}

/// Moves all of a track's inputs to a level. It may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_track_level(
    blender: *mut BlendlaneBlender,
    track: BlendlaneTrack,
    level: i32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_level(track.get(), level)?)
    }))
}

/// Changes all of a track's weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_track_weights(
    blender: *mut BlendlaneBlender,
    track: BlendlaneTrack,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_track_weights(track.get(), weighting.read(args, weights, weight_count)?)?)
    }))
}

/// The value that `input` must hold for its channel to give `target`, with all else as it is: how a
/// tool keys a layer so that the result lands where the user dragged it. It serves every kind but
/// `DISCRETE`, changes nothing, and allocates. An angle may reach its target give or take whole
/// turns, and a rotation as `q` or `-q`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_solve(
    blender: *const BlendlaneBlender,
    input: BlendlaneInput,
    target: *const c_void,
    out: *mut c_void,
) -> BlendlaneStatus {
    entry!(|args| match &args.get_before_outputs("blender", blender)?.0 {
        ByKind::F32(blender) => solve(args, blender, input.get(), target, out),
        ByKind::F64(blender) => solve(args, blender, input.get(), target, out),
        ByKind::I32(blender) => solve(args, blender, input.get(), target, out),
        ByKind::Rotation(blender) => solve(args, blender, input.get(), target, out),
        ByKind::Angle(blender) => solve(args, blender, input.get(), target, out),
        ByKind::Transform(blender) => solve(args, blender, input.get(), target, out),
        ByKind::Discrete(_) => {
            Err(BlendlaneStatus::UNSUPPORTED.because("`blender` is DISCRETE, so it cannot solve"))
        }
    })
}

fn solve<K: Solvable>(
    args: &mut Args<'_>,
    blender: &Blender<K>,
    input: Input,
    target: *const c_void,
    out: *mut c_void,
) -> Outcome {
    args.answer(out.cast(), |args| Ok(blender.solve(input, *args.get("target", target.cast())?)?))
}
