//! Loading the file that a game ships.

use std::ffi::{c_char, c_void};
use std::ptr;

use blendlane::pack::Pack;
use blendlane::pose::CompactClip;

use crate::args::{Args, entry, out_of_range};
use crate::clip::BlendlaneWrap;
use crate::compact_clip::BlendlaneCompactClip;
use crate::root_motion::BlendlaneRootMotion;
use crate::skeleton::{BlendlaneName, BlendlaneSkeleton};
use crate::status::{BlendlaneStatus, Outcome};
use crate::sync::{BlendlaneSyncEvent, BlendlaneSyncTrack};

/// A skeleton and named compact clips, as `blendlane pack` writes them.
#[derive(Debug)]
pub struct BlendlanePack(Pack);

/// One clip of a pack, with all that it takes to play it. Its pointers last as long as the pack.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlanePackedClip {
    /// Its name, which no other clip of the pack has.
    pub name: BlendlaneName,
    /// Its frames.
    pub clip: *const BlendlaneCompactClip,
    /// What was taken out of it if it plays in place, or else null.
    pub root_motion: *const BlendlaneRootMotion,
    /// A weight for each joint, such as 0 for those that it does not animate. Layers use it unasked.
    pub mask: *const f32,
    /// The number of joints.
    pub joint_count: usize,
    /// The value of each curve when no clip sets it.
    pub curve_rest: *const f32,
    /// The number of curves.
    pub curve_count: usize,
    /// The number of events.
    pub event_count: usize,
    /// The time from its first frame to its last.
    pub duration: f64,
    /// Whether it is meant to loop.
    pub wrap: BlendlaneWrap,
}

/// A part of a pack, as the object that has it for its only field. `_field` proves that it does.
fn lend<Part, Object>(part: &Part, _field: fn(Part) -> Object) -> *const Object {
    const { assert!(size_of::<Part>() == size_of::<Object>()) };
    const { assert!(align_of::<Part>() == align_of::<Object>()) };
    ptr::from_ref(part).cast()
}

impl<'call> Args<'call> {
    fn packed(&mut self, pack: *const BlendlanePack, clip: usize) -> Outcome<&'call CompactClip> {
        let clips = self.get("pack", pack)?.0.clips();
        clips.get(clip).ok_or_else(|| out_of_range("clip", clip, clips.len()))
    }
}

/// Loads a pack from a file's bytes, which may have any alignment and are not kept. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_load(
    bytes: *const c_void,
    byte_count: usize,
    out: *mut *mut BlendlanePack,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        Ok(BlendlanePack(Pack::from_bytes(args.read("bytes", bytes.cast(), byte_count)?)?))
    }))
}

/// Frees a pack, and all that it has lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_destroy(pack: *mut BlendlanePack) {
    entry!(|args| args.destroy(pack));
}

/// Lends the skeleton of all its clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_skeleton(
    pack: *const BlendlanePack,
    out: *mut *const BlendlaneSkeleton,
) -> BlendlaneStatus {
    entry!(|args| args
        .query("pack", pack, out, |pack| { Ok(lend(pack.0.skeleton(), BlendlaneSkeleton)) }))
}

/// The number of clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_clip_count(
    pack: *const BlendlanePack,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.query("pack", pack, out, |pack| Ok(pack.0.clips().len())))
}

/// The index of the clip with exactly this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_find(
    pack: *const BlendlanePack,
    name: *const c_char,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let (pack, name) = (&args.get("pack", pack)?.0, args.text("name", name)?);
        let found = pack.clip(name).ok_or_else(|| {
            BlendlaneStatus::NOT_FOUND.because(format_args!("no clip is named {name:?}"))
        })?;
        Ok((ptr::from_ref(found).addr() - pack.clips().as_ptr().addr()) / size_of_val(found))
    }))
}

/// Lends the clip at an index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_clip(
    pack: *const BlendlanePack,
    clip: usize,
    out: *mut BlendlanePackedClip,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let packed = args.packed(pack, clip)?;
        let root_motion = packed.root_motion().map(|motion| lend(motion, BlendlaneRootMotion));
        Ok(BlendlanePackedClip {
            name: BlendlaneName::of(packed.name()),
            clip: lend(packed, BlendlaneCompactClip),
            root_motion: root_motion.unwrap_or_default(),
            mask: packed.mask().as_ptr(),
            joint_count: packed.mask().len(),
            curve_rest: packed.curve_rest().as_ptr(),
            curve_count: packed.curve_rest().len(),
            event_count: packed.events().len(),
            duration: packed.duration(),
            wrap: BlendlaneWrap::of(packed.wrap()),
        })
    }))
}

/// Writes the name of each of a clip's curves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_curve_names(
    pack: *const BlendlanePack,
    clip: usize,
    out: *mut BlendlaneName,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args.list(out, curve_count, |args| {
        Ok(args.packed(pack, clip)?.curve_names().iter().map(|name| BlendlaneName::of(name)))
    }))
}

/// Writes a clip's events. Footfalls have the sync hash of `left` or `right`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_events(
    pack: *const BlendlanePack,
    clip: usize,
    out: *mut BlendlaneSyncEvent,
    event_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args.list(out, event_count, |args| {
        Ok(args.packed(pack, clip)?.events().iter().map(|event| BlendlaneSyncEvent {
            time: event.time(),
            hash: event.sync_hash(false),
            mirrored_hash: event.sync_hash(true),
        }))
    }))
}

/// Makes a track of a clip's events, which is yours to destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pack_create_track(
    pack: *const BlendlanePack,
    clip: usize,
    out: *mut *mut BlendlaneSyncTrack,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| Ok(BlendlaneSyncTrack(args.packed(pack, clip)?.track()?))))
}
