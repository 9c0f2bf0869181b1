//! Keeping looping clips in step by their events.

use blendlane::sync::{self, ClipId, Event, Group, Track};

use crate::args::{List, check_length, out_of_range};
use crate::export::{Values, ValuesMut};

/// A group, and its clips in the order that the caller listed them.
pub struct SyncGroup {
    own: Group,
    clips: Vec<ClipId>,
}

#[repr(C)]
pub struct SyncEvent {
    pub time: f64,
    pub hash: u64,
    pub mirrored_hash: u64,
}

impl SyncEvent {
    pub(crate) fn of(event: &Event) -> Self {
        Self {
            time: event.time(),
            hash: event.sync_hash(false),
            mirrored_hash: event.sync_hash(true),
        }
    }

    pub(crate) fn get(&self) -> Event {
        Event::from_hashes(self.time, self.hash, self.mirrored_hash)
    }
}

#[repr(C)]
pub struct SyncTrack {
    pub duration: f64,
    pub events: *const SyncEvent,
    pub event_count: usize,
    pub mirrored: bool,
}

exports!(
    fn sync_hash(text: &str) -> u64 {
        Ok(sync::hash(text))
    }

    fn sync_group_create(tracks @ clip_count: List<SyncTrack>) -> Box<SyncGroup> {
        let mut own = Group::new();
        let clips = tracks.map(|given| {
            let events = tracks.args.read("events", given.events, given.event_count)?;
            let track = Track::new(given.duration, events.iter().map(SyncEvent::get))?;
            Ok(own.join(&track, given.mirrored, 1.0)?)
        })?;
        Ok(SyncGroup { own, clips }.into())
    }

    fn sync_group_copy_from(group: &mut SyncGroup, source: &SyncGroup) {
        group.own.clone_from(&source.own);
        group.clips.clone_from(&source.clips);
        Ok(())
    }

    fn sync_group_set_weight(group: &mut SyncGroup, clip: usize, weight: f32) {
        let id =
            group.clips.get(clip).ok_or_else(|| out_of_range("clip", clip, group.clips.len()))?;
        Ok(group.own.set_weight(*id, weight)?)
    }

    fn sync_group_step(
        group: &mut SyncGroup,
        seconds: f64,
        times @ &clip_count: &mut [f64],
        played @ clip_count: &mut [f64],
    ) {
        check_length("times", group.clips.len(), clip_count)?;
        group.own.step(seconds)?;
        for (index, &clip) in group.clips.iter().enumerate() {
            let step = group.own.last_step(clip)?;
            (times[index], played[index]) = (step.end(), step.seconds());
        }
        Ok(())
    }

    fn sync_group_to_bytes(group: &SyncGroup, bytes @ capacity: ValuesMut) -> usize {
        bytes.save(&group.own.to_bytes())
    }

    fn sync_group_restore(group: &mut SyncGroup, bytes @ byte_count: Values) {
        Ok(group.own.restore(bytes.get()?)?)
    }
);
