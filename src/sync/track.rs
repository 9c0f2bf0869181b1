//! One clip's events, and searches among them.

use alloc::vec::Vec;

use super::Shared;
use super::event::Event;
use super::position::Position;
use crate::Error;
use crate::error::check_positive;

/// Times that should be equal can be apart by this share of a clip's duration: an `f32` rounds each,
/// and frame times do not add up exactly.
const ROUNDING: f64 = 1e-6;
/// The most seconds that playing puts down to rounding, which must stay well under a frame.
const LONGEST_MARGIN: f64 = 1e-4;

/// Which way a search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// Towards later events.
    Forward,
    /// Towards earlier events.
    Backward,
}

/// The part of a looping clip from one event to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    events: [usize; 2],
    start: f64,
    length: f64,
}

impl Segment {
    /// The indices of the events that open and close it. A track's only event does both.
    pub const fn events(&self) -> [usize; 2] {
        self.events
    }

    /// The time of the event that opens it.
    pub const fn start(&self) -> f64 {
        self.start
    }

    /// How many seconds it lasts. The last segment runs past the clip's end to the first event.
    pub const fn length(&self) -> f64 {
        self.length
    }
}

/// A clip's duration and events. [`step`](Self::step) plays it as a loop, and
/// [`step_once`](Self::step_once) plays it once.
///
/// An event's index is its place in the list given to [`new`](Self::new), so you can use it to look
/// up your own data for that event.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    duration: f64,
    events: Shared<[Event]>,
    /// Event indices in order of time.
    pub(super) order: Shared<[usize]>,
}

impl Track {
    /// A clip of `duration` seconds. It may have no events, and they may come in any order. Events
    /// at the same time keep their order. In a loop, one at the end fires as the next loop starts.
    ///
    /// # Errors
    /// [`Error::NotPositive`] unless the duration is positive and finite, and
    /// [`Error::EventOutsideClip`] for a time that is outside `0..=duration` by more than rounding.
    pub fn new(duration: f64, events: impl IntoIterator<Item = Event>) -> Result<Self, Error> {
        check_positive("duration", duration)?;
        let mut events = Vec::from_iter(events);
        for (index, Event { time, .. }) in events.iter_mut().enumerate() {
            // `abs` keeps −0 from sorting before 0.
            let inside = time.clamp(0.0, duration).abs();
            if time.is_nan() || (*time - inside).abs() > ROUNDING * duration {
                return Err(Error::EventOutsideClip { index, time: *time, duration });
            }
            *time = inside;
        }
        let mut order = Vec::from_iter(0..events.len());
        order.sort_by(|&a, &b| events[a].time.total_cmp(&events[b].time));
        Ok(Self { duration, events: events.into(), order: order.into() })
    }

    /// The clip's length in seconds.
    pub const fn duration(&self) -> f64 {
        self.duration
    }

    /// The events, in the order given.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The segment that contains `time`, which may lie in any loop. A segment includes its start.
    /// `None` if there are no events or `time` is not finite.
    pub fn segment_at(&self, time: f64) -> Option<Segment> {
        if self.events.is_empty() || !time.is_finite() {
            return None;
        }
        let time = Position::default().plus(time, self.duration).time;
        let passed = self.count_early(|event| event <= time);
        Some(self.segment(passed.checked_sub(1).unwrap_or(self.events.len() - 1)))
    }

    /// The nearest segment whose two events have these `hashes`, searching once round the loop
    /// from the event with index `from`.
    ///
    /// A forward search begins with the segment that starts at that event. A backward search begins
    /// with the segment that ends there. `None` if no segment matches, or `from` is out of range.
    pub fn find_segment(
        &self,
        from: usize,
        hashes: [u64; 2],
        direction: Direction,
        mirrored: bool,
    ) -> Option<Segment> {
        let (start, count) =
            (self.order.iter().position(|&event| event == from)?, self.order.len());
        (0..count)
            .map(|tried| match direction {
                Direction::Forward => self.segment((start + tried) % count),
                Direction::Backward => self.segment((start + count - 1 - tried) % count),
            })
            .find(|segment| segment.events.map(|i| self.events[i].sync_hash(mirrored)) == hashes)
    }

    /// How near two times must be to count as one while the clip plays.
    pub(super) fn margin(&self) -> f64 {
        (ROUNDING * self.duration).min(LONGEST_MARGIN)
    }

    /// Each event's time and hash, from the start of a loop. One at the clip's end is at time 0.
    pub(super) fn in_loop(&self, mirrored: bool) -> impl Iterator<Item = (f64, u64)> {
        let is_inside = |event: &&Event| 0.0 < event.time && event.time < self.duration;
        let at_start = self.events.iter().filter(move |event| !is_inside(event));
        let inside = self.order.iter().map(|&index| &self.events[index]).filter(is_inside);
        (at_start.map(|event| (0.0, event)).chain(inside.map(|event| (event.time, event))))
            .map(move |(time, event)| (time, event.sync_hash(mirrored)))
    }

    /// How many events have a time that `is_early`.
    pub(super) fn count_early(&self, is_early: impl Fn(f64) -> bool) -> usize {
        self.order.partition_point(|&index| is_early(self.events[index].time))
    }

    fn segment(&self, rank: usize) -> Segment {
        let wraps = rank + 1 == self.order.len();
        let events = [self.order[rank], self.order[if wraps { 0 } else { rank + 1 }]];
        let [start, end] = events.map(|index| self.events[index].time);
        let length = if wraps { self.duration - (start - end) } else { end - start };
        Segment { events, start: if start < self.duration { start } else { 0.0 }, length }
    }
}
