//! The one-shot tier.

use std::ffi::c_void;

use blendlane::{Accumulator, Kind};

use crate::args::entry;
use crate::by_kind::{ByKind, Tier, by_kind, new_by_kind};
use crate::inputs::{BlendlaneKind, BlendlaneMode, BlendlaneWeighting};
use crate::library::BlendlaneBackend;
use crate::status::BlendlaneStatus;

/// Blends inputs whose wiring may change on every frame: add batches, then combine.
#[derive(Debug)]
pub struct BlendlaneAccumulator(ByKind<Self>);

impl Tier for BlendlaneAccumulator {
    type Of<K: Kind> = Accumulator<K>;
}

/// Makes an accumulator with no inputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_create(
    kind: BlendlaneKind,
    channel_count: usize,
    out: *mut *mut BlendlaneAccumulator,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |_| {
        Ok(BlendlaneAccumulator(new_by_kind!(kind, Accumulator::new(channel_count)?)))
    }))
}

/// Frees an accumulator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_destroy(accumulator: *mut BlendlaneAccumulator) {
    entry!(|args| args.destroy(accumulator));
}

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_set_threshold(
    accumulator: *mut BlendlaneAccumulator,
    threshold: f32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("accumulator", accumulator)?.0, |accumulator| {
        Ok(accumulator.set_threshold(threshold)?)
    }))
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_set_backend(
    accumulator: *mut BlendlaneAccumulator,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("accumulator", accumulator)?.0, |accumulator| {
        Ok(accumulator.set_backend(backend.get()?)?)
    }))
}

/// Adds a batch: `values[i]` feeds `channels[i]`, and a channel may appear any number of times.
/// Rotations, angles and discrete values allocate in a frame that has more inputs of some mode than
/// any before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_add(
    accumulator: *mut BlendlaneAccumulator,
    mode: BlendlaneMode,
    channels: *const u16,
    values: *const c_void,
    input_count: usize,
    weighting: BlendlaneWeighting,
    weights: *const f32,
    weight_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let accumulator = &mut args.get_mut("accumulator", accumulator)?.0;
        let mode = mode.get("mode")?;
        let channels = args.read("channels", channels, input_count)?;
        let weights = weighting.read(args, weights, weight_count)?;
        by_kind!(accumulator, |accumulator| {
            let values = args.read("values", values.cast(), input_count)?;
            Ok(accumulator.add(mode, channels, values, weights)?)
        })
    })
}

/// Writes every channel's result, and is then ready for the next frame. `out` may be `initial`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_combine(
    accumulator: *mut BlendlaneAccumulator,
    initial: *const c_void,
    out: *mut c_void,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("accumulator", accumulator)?.0, |accumulator| {
        match args.initial_and_out(initial.cast(), out.cast(), channel_count)? {
            (Some(initial), out) => Ok(accumulator.combine(initial, out)?),
            (None, out) => Ok(accumulator.combine_in_place(out)?),
        }
    }))
}

/// As `blendlane_accumulator_combine`, but `out[i]` gets the result of `channels[i]`, and `out` may
/// not be `initial`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_combine_gather(
    accumulator: *mut BlendlaneAccumulator,
    initial: *const c_void,
    channel_count: usize,
    channels: *const u16,
    out: *mut c_void,
    out_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("accumulator", accumulator)?.0, |accumulator| {
        let out = args.write("out", out.cast(), out_count)?;
        let initial = args.read("initial", initial.cast(), channel_count)?;
        let channels = args.read("channels", channels, out_count)?;
        Ok(accumulator.combine_gather(initial, channels, out)?)
    }))
}

/// Abandons the frame's inputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_accumulator_clear(
    accumulator: *mut BlendlaneAccumulator,
) -> BlendlaneStatus {
    entry!(|args| {
        let accumulator = &mut args.get_mut("accumulator", accumulator)?.0;
        by_kind!(accumulator, |accumulator| accumulator.clear());
        Ok(())
    })
}
