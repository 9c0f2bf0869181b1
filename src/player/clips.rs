//! What a player needs to know about each clip of its pack, worked out once.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::events::{Edge, Marker};
use super::handles::Playback;
use crate::pose::{CompactClip, RootMotion};
use crate::sync::{Event, Track};

/// Markers, and a track with an event at the time of each.
#[derive(Debug)]
pub(super) struct Timeline {
    pub track: Track,
    pub markers: Vec<Marker>,
    /// The markers' times, ascending.
    times: Vec<f64>,
}

impl Timeline {
    /// `None` for a clip with no duration.
    fn new(duration: f64, markers: &[(f64, Marker)]) -> Option<Self> {
        let events =
            markers.iter().map(|&(time, Marker { hash, .. })| Event::from_hashes(time, hash, hash));
        let track = Track::new(duration, events).ok()?;
        let (mut times, markers): (Vec<_>, _) = markers.iter().copied().unzip();
        times.sort_by(f64::total_cmp);
        Some(Self { track, markers, times })
    }

    /// Whether a step stays well clear of every marker and of both ends, as most do.
    #[inline]
    pub fn is_quiet(&self, from: f64, seconds: f64) -> bool {
        /// More than a track allows for rounding.
        const CLEARANCE: f64 = 1e-3;
        let (low, high) =
            (from + seconds.min(0.0) - CLEARANCE, from + seconds.max(0.0) + CLEARANCE);
        let next = self.times.get(self.times.partition_point(|&time| time < low));
        (0.0 < low) & (high < *next.unwrap_or(&self.track.duration()))
    }
}

#[derive(Debug, Default)]
pub(super) struct ClipFacts {
    pub duration: f64,
    /// Its weight at the joint that carries the figure.
    pub at_root: f32,
    /// Its velocity, if the game has given one.
    pub velocity: Option<[f32; 3]>,
    /// The velocity of its root motion, if that never changes.
    pub steady: Option<[f64; 3]>,
    /// The pack's own events, which keep it in step, unless it has no duration.
    pub sync: Option<Track>,
    markers: Vec<(f64, Marker)>,
    /// Those of its markers.
    pub hashes: BTreeSet<u64>,
    forward: Option<Timeline>,
    /// A ping-pong is a loop of twice the duration, whose second half is the first reversed.
    there_and_back: Option<Timeline>,
}

impl ClipFacts {
    pub fn new(clip: &CompactClip) -> Self {
        let steady = clip.root_motion().map_or(Some([0.0; 3]), RootMotion::steady_velocity);
        let (duration, sync) = (clip.duration(), clip.track().ok());
        let mut facts = Self { duration, steady, sync, ..Self::default() };
        let marker = |event: &Event| Marker { hash: event.sync_hash(false), edge: Edge::Instant };
        facts.add_markers(clip.events().iter().map(|event| (event.time(), marker(event))));
        facts
    }

    pub fn add_markers(&mut self, markers: impl IntoIterator<Item = (f64, Marker)>) {
        let duration = self.duration;
        self.markers.extend(markers);
        self.hashes = self.markers().map(|marker| marker.hash).collect();
        self.forward = Timeline::new(duration, &self.markers);
        // An instant at a turning point is passed once, but a span there closes and opens again.
        let comes_twice = |&&(time, marker): &&(f64, Marker)| {
            marker.edge != Edge::Instant || (0.0 < time && time < duration)
        };
        let back = self.markers.iter().rev().filter(comes_twice);
        let back = back.map(|&(time, marker)| (2.0 * duration - time, marker.reversed()));
        let both: Vec<_> = self.markers.iter().copied().chain(back).collect();
        self.there_and_back = Timeline::new(2.0 * duration, &both);
    }

    #[inline]
    pub fn timeline(&self, playback: Playback) -> Option<&Timeline> {
        if playback == Playback::PingPong { &self.there_and_back } else { &self.forward }.as_ref()
    }

    /// The time in the clip at a voice's `time`.
    #[inline]
    pub fn folded(&self, time: f64) -> f64 {
        if time > self.duration { 2.0 * self.duration - time } else { time }
    }

    /// The hash and the number of each span that holds a voice's `time`, away from its ends.
    pub fn spans_at(&self, time: f64) -> impl Iterator<Item = (u64, u32)> {
        let time = self.folded(time);
        self.markers.windows(2).filter_map(move |pair| match (pair[0], pair[1].0) {
            ((start, Marker { hash, edge: Edge::First(span) }), end)
                if start < time && time < end =>
            {
                Some((hash, span))
            }
            _ => None,
        })
    }

    pub fn markers(&self) -> impl ExactSizeIterator<Item = Marker> {
        self.markers.iter().map(|&(_, marker)| marker)
    }
}
