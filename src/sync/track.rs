//! One clip's events, and searches among them.

use alloc::vec;
use alloc::vec::Vec;

use super::event::Event;
use super::position::Position;
use crate::Error;
use crate::error::check_positive;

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
    #[must_use]
    pub const fn events(&self) -> [usize; 2] {
        self.events
    }

    /// The time of the event that opens it.
    #[must_use]
    pub const fn start(&self) -> f64 {
        self.start
    }

    /// How many seconds it lasts. The last segment runs past the clip's end to the first event.
    #[must_use]
    pub const fn length(&self) -> f64 {
        self.length
    }
}

/// A clip's duration and events. [`step`](Self::step) plays it as a loop, and
/// [`step_once`](Self::step_once) plays it once.
///
/// An event's index is its place in the list given to [`new`](Self::new), so you can use it to look
/// up your own data for that event.
///
/// ```
/// use blendlane::sync::{Event, Track, TwoStringEvent};
///
/// let sounds = [(0.9, TwoStringEvent::new("Scuff")), (0.0, TwoStringEvent::new("Thud"))];
/// let track = Track::new(1.0, sounds.iter().map(|(time, sound)| Event::new(*time, sound)))?;
///
/// let step = track.step(0.1, -0.3)?;
/// let heard: Vec<_> = step.crossings().map(|index| sounds[index].1.subject()).collect();
/// assert_eq!(heard, ["Thud", "Scuff"]);
/// assert!((step.end() - 0.8).abs() < 1e-12);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Track {
    duration: f64,
    events: Vec<Event>,
    /// Event indices in order of time.
    order: Vec<usize>,
    /// Each event's place in `order`.
    ranks: Vec<usize>,
    /// Like `order`, but the events given at the clip's end come last, not at time 0.
    once_order: Vec<usize>,
    /// How many events were given before the clip's end.
    before_end: usize,
}

impl Clone for Track {
    fn clone(&self) -> Self {
        Self {
            events: self.events.clone(),
            order: self.order.clone(),
            ranks: self.ranks.clone(),
            once_order: self.once_order.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { duration, events, order, ranks, once_order, before_end } = source;
        (self.duration, self.before_end) = (*duration, *before_end);
        self.events.clone_from(events);
        self.order.clone_from(order);
        self.ranks.clone_from(ranks);
        self.once_order.clone_from(once_order);
    }
}

impl Track {
    /// A clip of `duration` seconds. It may have no events, and they may come in any order. Events
    /// at the same time keep their order.
    ///
    /// The end of a loop is its start, so an event at `duration` moves to 0. Only
    /// [`step_once`](Self::step_once) still crosses it at the end.
    ///
    /// # Errors
    ///
    /// [`Error::NotPositive`] unless the duration is positive and finite, and
    /// [`Error::EventOutsideClip`] for a time that is not in `0..=duration`.
    pub fn new(duration: f64, events: impl IntoIterator<Item = Event>) -> Result<Self, Error> {
        check_positive("duration", duration)?;
        let mut events: Vec<Event> = events.into_iter().collect();
        for (index, event) in events.iter_mut().enumerate() {
            if !(0.0..=duration).contains(&event.time) {
                return Err(Error::EventOutsideClip { index, time: event.time, duration });
            }
            // `abs` keeps −0 from sorting before 0.
            event.time = event.time.abs();
        }
        let once_order = order_by_time(&events);
        let before_end = once_order.partition_point(|&index| events[index].time < duration);
        for &index in &once_order[before_end..] {
            events[index].time = 0.0;
        }
        let order = order_by_time(&events);
        let mut ranks = vec![0; events.len()];
        for (rank, &index) in order.iter().enumerate() {
            ranks[index] = rank;
        }
        Ok(Self { duration, events, order, ranks, once_order, before_end })
    }

    /// The clip's length in seconds.
    #[must_use]
    pub const fn duration(&self) -> f64 {
        self.duration
    }

    /// The events, in the order given, at their times in a loop. One given at the clip's end has
    /// time 0 here, and a track built from this list would fire it at the start even when played
    /// once. Clone the track instead, or build from your own list.
    #[must_use]
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The segment that contains `time`, which may lie in any loop. A segment includes its start.
    /// `None` if there are no events or `time` is not finite.
    #[must_use]
    pub fn segment_at(&self, time: f64) -> Option<Segment> {
        if self.events.is_empty() || !time.is_finite() {
            return None;
        }
        let time = Position::default().plus(time, self.duration).time;
        let passed = self.count_in_loop(|event| event <= time);
        Some(self.segment(passed.checked_sub(1).unwrap_or(self.events.len() - 1)))
    }

    /// The nearest segment whose two events have these `hashes`, searching once round the loop
    /// from the event with index `from`.
    ///
    /// A forward search begins with the segment that starts at that event. A backward search begins
    /// with the segment that ends there. `None` if no segment matches, or `from` is out of range.
    #[must_use]
    pub fn find_segment(
        &self,
        from: usize,
        hashes: [u64; 2],
        direction: Direction,
        mirrored: bool,
    ) -> Option<Segment> {
        let (&start, count) = (self.ranks.get(from)?, self.events.len());
        (0..count)
            .map(|tried| match direction {
                Direction::Forward => self.segment((start + tried) % count),
                Direction::Backward => self.segment((start + count - 1 - tried) % count),
            })
            .find(|segment| segment.events.map(|i| self.events[i].sync_hash(mirrored)) == hashes)
    }

    /// Event indices in the order in which a loop meets them.
    pub(super) fn loop_order(&self) -> &[usize] {
        &self.order
    }

    /// Event indices in the order in which a single play meets them.
    pub(super) fn once_order(&self) -> &[usize] {
        &self.once_order
    }

    pub(super) fn in_time_order(&self) -> impl Iterator<Item = &Event> {
        self.order.iter().map(|&index| &self.events[index])
    }

    /// How many events of a loop have a time that `is_early`.
    pub(super) fn count_in_loop(&self, is_early: impl Fn(f64) -> bool) -> usize {
        self.order.partition_point(|&index| is_early(self.events[index].time))
    }

    /// How many events of a single play have a time that `is_early`.
    pub(super) fn count_in_one_play(&self, is_early: impl Fn(f64) -> bool) -> usize {
        if is_early(self.duration) {
            return self.events.len();
        }
        self.once_order[..self.before_end]
            .partition_point(|&index| is_early(self.events[index].time))
    }

    fn segment(&self, rank: usize) -> Segment {
        let wraps = rank + 1 == self.order.len();
        let events = [self.order[rank], self.order[if wraps { 0 } else { rank + 1 }]];
        let [start, end] = events.map(|index| self.events[index].time);
        let length = if wraps { self.duration - (start - end) } else { end - start };
        Segment { events, start, length }
    }
}

fn order_by_time(events: &[Event]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..events.len()).collect();
    order.sort_by(|&a, &b| events[a].time.total_cmp(&events[b].time));
    order
}
