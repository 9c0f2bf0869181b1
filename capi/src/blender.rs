//! The managed tier: a blender and its channels.

use std::ffi::c_void;

use blendlane::blender::Channel;
use blendlane::{Blender, Kind};

use crate::args::entry;
use crate::by_kind::{ByKind, Tier, by_kind, by_same_kind, new_by_kind};
use crate::inputs::BlendlaneKind;
use crate::library::BlendlaneBackend;
use crate::list_buffer::ListBuffer;
use crate::status::BlendlaneStatus;

/// Owns channels, their initial values and their inputs, for hosts that add and remove tracks while
/// they run. Its handles are plain values that are checked on every use, and one of all zeros is
/// never valid. They mean something only to it and its copies, so do not save them.
#[derive(Debug)]
pub struct BlendlaneBlender(pub(crate) ByKind<Self>, pub(crate) ListBuffer);

impl Tier for BlendlaneBlender {
    type Of<K: Kind> = Blender<K>;
}

/// The handle of one channel of a blender.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneChannel {
    /// Opaque.
    pub bits: [u64; 2],
}

impl BlendlaneChannel {
    pub(crate) fn get(self) -> Channel {
        Channel::from_bits(self.bits)
    }
}

/// Makes a blender with no channels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_create(
    kind: BlendlaneKind,
    out: *mut *mut BlendlaneBlender,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |_| {
        Ok(BlendlaneBlender(new_by_kind!(kind, Blender::new()), ListBuffer::default()))
    }))
}

/// Frees a blender, with its channels and inputs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_destroy(blender: *mut BlendlaneBlender) {
    entry!(|args| args.destroy(blender));
}

/// Makes `blender` a copy of `source`, which is of the same kind, to take a snapshot or to restore
/// one. The source's handles work in the copy, and those made after a snapshot are stale once it is
/// restored. It allocates only until the copy has room, or if other channels have been released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_copy_from(
    blender: *mut BlendlaneBlender,
    source: *const BlendlaneBlender,
) -> BlendlaneStatus {
    entry!(|args| {
        let both = (&mut args.get_mut("blender", blender)?.0, &args.get("source", source)?.0);
        by_same_kind!(both, |blender, source| blender.clone_from(source));
        Ok(())
    })
}

/// Sets the total weight below which the initial value fills in: positive, finite and normal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_threshold(
    blender: *mut BlendlaneBlender,
    threshold: f32,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_threshold(threshold)?)
    }))
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_backend(
    blender: *mut BlendlaneBlender,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_backend(backend.get()?)?)
    }))
}

/// Allocates a channel for each initial value, at consecutive indices, so that a position or a
/// colour comes out in one piece. It allocates memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_allocate(
    blender: *mut BlendlaneBlender,
    initial: *const c_void,
    out: *mut BlendlaneChannel,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        let out = args.write("out", out, channel_count)?;
        let initial = args.read("initial", initial.cast(), channel_count)?;
        for (out, channel) in out.iter_mut().zip(blender.allocate_many(initial)?) {
            out.bits = channel.to_bits();
        }
        Ok(())
    }))
}

/// Releases a channel and removes its inputs. Its index evaluates to zero until it is reused. It
/// may allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_release(
    blender: *mut BlendlaneBlender,
    channel: BlendlaneChannel,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.release(channel.get())?)
    }))
}

/// A channel's place in what `blendlane_blender_evaluate` writes. It holds while the channel lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_channel_index(
    blender: *const BlendlaneBlender,
    channel: BlendlaneChannel,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| by_kind!(&args.get("blender", blender)?.0, |blender| {
        // Reading the initial value checks the handle.
        blender.initial(channel.get())?;
        Ok(channel.get().index())
    })))
}

/// Reads a channel's initial value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_initial(
    blender: *const BlendlaneBlender,
    channel: BlendlaneChannel,
    out: *mut c_void,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&args.get_before_outputs("blender", blender)?.0, |blender| {
        args.answer(out.cast(), |_| Ok(blender.initial(channel.get())?))
    }))
}

/// Changes a channel's initial value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_set_initial(
    blender: *mut BlendlaneBlender,
    channel: BlendlaneChannel,
    initial: *const c_void,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.set_initial(channel.get(), *args.get("initial", initial.cast())?)?)
    }))
}

/// How many values `blendlane_blender_evaluate` writes, released indices included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_channel_count(
    blender: *const BlendlaneBlender,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.query("blender", blender, out, |blender| {
        Ok(by_kind!(&blender.0, |blender| blender.channel_count()))
    }))
}

/// False when there are no inputs and the last evaluation already wrote every initial value, so
/// that a host that keeps its results can skip this blender.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_has_work(
    blender: *const BlendlaneBlender,
    out: *mut bool,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        Ok(by_kind!(&args.get("blender", blender)?.0, |blender| blender.has_work()))
    }))
}

/// Writes every channel's result at its index. It may allocate after inputs were added or removed,
/// or their levels changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_evaluate(
    blender: *mut BlendlaneBlender,
    out: *mut c_void,
    channel_count: usize,
) -> BlendlaneStatus {
    entry!(|args| by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| {
        Ok(blender.evaluate(args.write("out", out.cast(), channel_count)?)?)
    }))
}

/// Closes the holes that removed tracks left, and drops the released channels after the last live
/// one. Live handles, indices and results hold; the channel count may shrink. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_blender_compact(
    blender: *mut BlendlaneBlender,
) -> BlendlaneStatus {
    entry!(|args| {
        by_kind!(&mut args.get_mut("blender", blender)?.0, |blender| blender.compact());
        Ok(())
    })
}
