//! One looping clip's events.

use alloc::vec;
use alloc::vec::Vec;

use super::event::Event;
use super::position::{Position, check_count};
use super::step::Step;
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

/// The stretch of a looping clip from one event to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    events: [usize; 2],
    start: f64,
    length: f64,
}

impl Segment {
    /// The indices of the events that open and close it. They are the same in a track of one.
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

/// The events of a looping clip.
///
/// An event's index is its place in the list that made the track, so it also finds the caller's
/// own record of that event.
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
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    duration: f64,
    events: Vec<Event>,
    /// Event indices in order of time.
    order: Vec<usize>,
    /// Each event's place in `order`.
    ranks: Vec<usize>,
}

impl Track {
    /// A clip of `duration` seconds with these events, which may be none and may come in any
    /// order. Events at one time keep their order. The end of a loop is its start, so an event at
    /// `duration` moves to 0.
    ///
    /// # Errors
    ///
    /// [`Error::NotPositive`] for such a duration, and [`Error::EventOutsideClip`] for a time that
    /// is not in `0..=duration`.
    pub fn new(duration: f64, events: impl IntoIterator<Item = Event>) -> Result<Self, Error> {
        check_positive("duration", duration)?;
        let mut events: Vec<Event> = events.into_iter().collect();
        for (index, event) in events.iter_mut().enumerate() {
            if !(0.0..=duration).contains(&event.time) {
                return Err(Error::EventOutsideClip { index, time: event.time, duration });
            }
            // `abs` keeps −0 from sorting before 0.
            event.time = if event.time == duration { 0.0 } else { event.time.abs() };
        }
        let mut order: Vec<usize> = (0..events.len()).collect();
        order.sort_by(|&a, &b| events[a].time.total_cmp(&events[b].time));
        let mut ranks = vec![0; events.len()];
        for (rank, &index) in order.iter().enumerate() {
            ranks[index] = rank;
        }
        Ok(Self { duration, events, order, ranks })
    }

    /// The length of one loop in seconds.
    #[must_use]
    pub const fn duration(&self) -> f64 {
        self.duration
    }

    /// The events, in the order given.
    #[must_use]
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The segment that starts at the last event at or before `time`, which may lie in any loop.
    /// `None` if there are no events or `time` is not finite.
    #[must_use]
    pub fn segment_at(&self, time: f64) -> Option<Segment> {
        if self.events.is_empty() || !time.is_finite() {
            return None;
        }
        let time = Position::default().plus(time, self.duration).time;
        let passed = self.count_leading(|event| event <= time);
        Some(self.segment(passed.checked_sub(1).unwrap_or(self.events.len() - 1)))
    }

    /// The nearest segment whose two events have these `hashes`, searching once round the loop
    /// from the event `from`. A forward search first tries the segment that this event opens, and
    /// a backward one the segment that it closes. `None` if there is no such segment or event.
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

    /// Plays the clip by itself from `time` for `seconds`, which may be negative or span many
    /// loops. Pass the step's [`end`](Step::end) as the next `time`.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] for either number, and [`Error::TooLarge`] past 2⁵² loops.
    pub fn step(&self, time: f64, seconds: f64) -> Result<Step<'_>, Error> {
        let start = Position::checked("time", time, self.duration)?;
        check_count("seconds", seconds, self.duration)?;
        Ok(Step::new(self, start, start.plus(seconds, self.duration)))
    }

    /// The index of the event at `rank` in order of time.
    pub(super) fn index_at(&self, rank: usize) -> usize {
        self.order[rank]
    }

    pub(super) fn in_time_order(&self) -> impl Iterator<Item = &Event> {
        self.order.iter().map(|&index| &self.events[index])
    }

    /// How many of the earliest events have a time that `is_early`.
    pub(super) fn count_leading(&self, is_early: impl Fn(f64) -> bool) -> usize {
        self.order.partition_point(|&index| is_early(self.events[index].time))
    }

    fn segment(&self, rank: usize) -> Segment {
        let wraps = rank + 1 == self.order.len();
        let events = [self.order[rank], self.order[if wraps { 0 } else { rank + 1 }]];
        let [start, end] = events.map(|index| self.events[index].time);
        let length = if wraps { self.duration - (start - end) } else { end - start };
        Segment { events, start, length }
    }
}
