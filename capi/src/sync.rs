//! Keeping looping clips in step by their events.

use std::ffi::{c_char, c_void};

use blendlane::sync::{self, ClipId, Event, Group, Step, Track};

use crate::args::{Args, check_length, entry};
use crate::status::{BlendlaneStatus, Outcome};

/// The events of a clip. An event's index is its place in the array that made the track.
#[derive(Debug)]
pub struct BlendlaneSyncTrack(pub(crate) Track);

/// Keeps looping clips in step with no leader, so that they cross their shared events together.
/// Clips that share events form a set, whose pace their weights give. Any other keeps its own clock.
#[derive(Debug)]
pub struct BlendlaneSyncGroup(Group);

/// Something that happens in a clip. Events with the same hash stand for the same moment.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneSyncEvent {
    /// From 0 to the clip's duration, which stands for 0 in a loop.
    pub time: f64,
    /// Its hash when the clip plays as made: any number, such as one from `blendlane_sync_hash`.
    pub hash: u64,
    /// Its hash when the clip is mirrored.
    pub mirrored_hash: u64,
}

/// One move of a clip. Its root motion runs from `start` to `start + seconds`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneSyncStep {
    /// The clip's time before the step, within the clip.
    pub start: f64,
    /// The clip's time after the step, within the clip.
    pub end: f64,
    /// How much of the clip was played, whole loops included: negative when it played backward.
    pub seconds: f64,
    /// How often it wrapped: negative when it played backward.
    pub loops: i64,
    /// How many events it crossed, whether or not they all fit the caller's array. An event at the
    /// start counts, and one at the end is left to the next step.
    pub crossing_count: usize,
}

/// The handle of a clip in the group that it joined. A group never gives out zeros, or one handle
/// twice, and refuses another group's handles.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneSyncClipId {
    /// Opaque.
    pub bits: [u64; 2],
}

impl BlendlaneSyncClipId {
    fn get(self) -> ClipId {
        ClipId::from_bits(self.bits)
    }
}

/// Writes the step that `find` gives, and as many of its crossings as fit.
fn report<'call>(
    args: &mut Args<'call>,
    crossings: *mut usize,
    capacity: usize,
    out: *mut BlendlaneSyncStep,
    find: impl FnOnce(&mut Args<'call>) -> Outcome<Step<'call>>,
) -> Outcome {
    args.answer(out, |args| {
        let crossings = args.write("crossings", crossings, capacity)?;
        let step = find(args)?;
        for (place, event) in crossings.iter_mut().zip(step.crossings()) {
            *place = event;
        }
        Ok(BlendlaneSyncStep {
            start: step.start(),
            end: step.end(),
            seconds: step.seconds(),
            loops: step.loops(),
            crossing_count: step.crossings().count(),
        })
    })
}

/// The sync hash of a text: 64-bit FNV-1a, the same on every platform and release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_hash(
    text: *const c_char,
    out: *mut u64,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| Ok(sync::hash(args.text("text", text)?))))
}

/// Makes the track of a clip that lasts `duration`. Its events may be none, and come in any order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_track_create(
    duration: f64,
    events: *const BlendlaneSyncEvent,
    event_count: usize,
    out: *mut *mut BlendlaneSyncTrack,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let events = args.read("events", events, event_count)?.iter();
        let events = events.map(|e| Event::from_hashes(e.time, e.hash, e.mirrored_hash));
        Ok(BlendlaneSyncTrack(Track::new(duration, events)?))
    }))
}

/// Frees a track. Groups keep their own copies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_track_destroy(track: *mut BlendlaneSyncTrack) {
    entry!(|args| args.destroy(track));
}

/// Plays a clip by itself from `time` for `seconds`, which may be negative or span many loops.
/// `crossings` gets the indices of the events crossed, in the order met, as far as they fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_track_step(
    track: *const BlendlaneSyncTrack,
    time: f64,
    seconds: f64,
    crossings: *mut usize,
    capacity: usize,
    out: *mut BlendlaneSyncStep,
) -> BlendlaneStatus {
    entry!(|args| report(args, crossings, capacity, out, |args| {
        Ok(args.get("track", track)?.0.step(time, seconds)?)
    }))
}

/// As `blendlane_sync_track_step`, for a clip that plays once and stops at either end. The step that
/// reaches an end crosses the events there, and steps that stay at that end cross nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_track_step_once(
    track: *const BlendlaneSyncTrack,
    time: f64,
    seconds: f64,
    crossings: *mut usize,
    capacity: usize,
    out: *mut BlendlaneSyncStep,
) -> BlendlaneStatus {
    entry!(|args| report(args, crossings, capacity, out, |args| {
        Ok(args.get("track", track)?.0.step_once(time, seconds)?)
    }))
}

/// Makes a group with no clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_create(
    out: *mut *mut BlendlaneSyncGroup,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |_| Ok(BlendlaneSyncGroup(Group::new()))))
}

/// Frees a group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_destroy(group: *mut BlendlaneSyncGroup) {
    entry!(|args| args.destroy(group));
}

/// Makes `group` a copy of `source`, to take a snapshot or to restore one. The source's handles
/// work in the copy, and those of clips that the source lacks are stale. It allocates only until the
/// copy has held as many clips.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_copy_from(
    group: *mut BlendlaneSyncGroup,
    source: *const BlendlaneSyncGroup,
) -> BlendlaneStatus {
    entry!(|args| {
        args.get_mut("group", group)?.0.clone_from(&args.get("source", source)?.0);
        Ok(())
    })
}

/// Writes the group's state, for a saved game or another machine, and how many bytes that is. With a
/// `capacity` of 0 it only counts them. Later releases will read them. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_to_bytes(
    group: *const BlendlaneSyncGroup,
    bytes: *mut c_void,
    capacity: usize,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let bytes = args.write("bytes", bytes.cast::<u8>(), capacity)?;
        let saved = args.get("group", group)?.0.to_bytes();
        if capacity > 0 {
            check_length("bytes", saved.len(), capacity.min(saved.len()))?;
            bytes[..saved.len()].copy_from_slice(&saved);
        }
        Ok(saved.len())
    }))
}

/// Takes on a saved state, and plays on with the same bits. First join the tracks that the saved
/// group had, in the same order and with the same mirroring. This group's own handles stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_restore(
    group: *mut BlendlaneSyncGroup,
    bytes: *const c_void,
    byte_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let group = &mut args.get_mut("group", group)?.0;
        Ok(group.restore(args.read("bytes", bytes.cast(), byte_count)?)?)
    })
}

/// Adds a clip. It starts in phase with those that share its events, or else at 0. Clips that are
/// playing do not jump: one that is left out of phase catches up within two loops. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_join(
    group: *mut BlendlaneSyncGroup,
    track: *const BlendlaneSyncTrack,
    mirrored: bool,
    weight: f32,
    out: *mut BlendlaneSyncClipId,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let group = &mut args.get_mut("group", group)?.0;
        let clip = group.join(&args.get("track", track)?.0, mirrored, weight)?;
        Ok(BlendlaneSyncClipId { bits: clip.to_bits() })
    }))
}

/// Removes a clip. The others do not jump. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_leave(
    group: *mut BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("group", group)?.0.leave(clip.get())?))
}

/// Sets a clip's share in its set's pace. Only the ratios matter. A negative weight counts as
/// zero, and weights that are all zero count as equal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_set_weight(
    group: *mut BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
    weight: f32,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("group", group)?.0.set_weight(clip.get(), weight)?))
}

/// Makes `clip` jump to `time`, and the rest of its set into phase with it. No event is crossed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_seek(
    group: *mut BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
    time: f64,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("group", group)?.0.seek(clip.get(), time)?))
}

/// Plays the group for `seconds`, which may be negative or span many loops.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_step(
    group: *mut BlendlaneSyncGroup,
    seconds: f64,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("group", group)?.0.step(seconds)?))
}

/// The time at which to sample a clip, within one loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_time(
    group: *const BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
    out: *mut f64,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| Ok(args.get("group", group)?.0.time(clip.get())?)))
}

/// A clip's time, plus the loops that it has played since it joined or jumped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_unwrapped_time(
    group: *const BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
    out: *mut f64,
) -> BlendlaneStatus {
    entry!(|args| args
        .answer(out, |args| Ok(args.get("group", group)?.0.unwrapped_time(clip.get())?)))
}

/// How a clip moved in the group's last step, with `crossings` as in `blendlane_sync_track_step`.
/// The step is empty for a clip that has since joined or jumped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_last_step(
    group: *const BlendlaneSyncGroup,
    clip: BlendlaneSyncClipId,
    crossings: *mut usize,
    capacity: usize,
    out: *mut BlendlaneSyncStep,
) -> BlendlaneStatus {
    entry!(|args| report(args, crossings, capacity, out, |args| {
        Ok(args.get("group", group)?.0.last_step(clip.get())?)
    }))
}

/// Whether any two clips meet at events that they share.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_sync_group_follows_marks(
    group: *const BlendlaneSyncGroup,
    out: *mut bool,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| Ok(args.get("group", group)?.0.follows_marks())))
}
