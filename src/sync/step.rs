//! How far a clip moved, and the events that it crossed.

use core::iter::FusedIterator;
use core::ops::Range;

use super::position::Position;
use super::track::Track;

/// One move of a looping clip, from [`Track::step`] or [`Group::last_step`](super::Group::last_step).
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    track: &'a Track,
    start: Position,
    end: Position,
}

impl<'a> Step<'a> {
    pub(super) const fn new(track: &'a Track, start: Position, end: Position) -> Self {
        Self { track, start, end }
    }

    /// The clip's time before the step, in `0..duration`.
    #[must_use]
    pub const fn start(&self) -> f64 {
        self.start.time
    }

    /// The clip's time after the step, in `0..duration`.
    #[must_use]
    pub const fn end(&self) -> f64 {
        self.end.time
    }

    /// How often the clip wrapped: negative when it played backward.
    #[must_use]
    pub const fn loops(&self) -> i64 {
        self.end.loops.saturating_sub(self.start.loops)
    }

    /// The seconds of the clip that were played, whole loops included: negative when it played
    /// backward. Root motion runs from `start()` to `start() + seconds()`.
    #[must_use]
    pub fn seconds(&self) -> f64 {
        self.end.seconds_since(self.start, self.track.duration())
    }

    /// The indices of the events crossed, in the order met and once for each crossing. An event at
    /// the step's start counts, and one at its end is left to the next step.
    pub fn crossings(&self) -> Crossings<'a> {
        let backward = self.end < self.start;
        let events_behind = |at: Position| {
            let in_loop =
                self.track.count_leading(|time| time < at.time || (backward && time == at.time));
            i128::from(at.loops) * self.track.events().len() as i128 + in_loop as i128
        };
        let (start, end) = (events_behind(self.start), events_behind(self.end));
        Crossings { track: self.track, ranks: start.min(end)..start.max(end), backward }
    }
}

/// The events that a [`Step`] crossed, as indices into [`Track::events`].
///
/// It is lazy. `count`, `nth` and `last` take the same time for a step of any length.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Crossings<'a> {
    track: &'a Track,
    /// Ranks in order of time, counted on through the loops.
    ranks: Range<i128>,
    backward: bool,
}

impl Crossings<'_> {
    fn index(&self, rank: i128) -> usize {
        self.track.index_at(rank.rem_euclid(self.track.events().len() as i128) as usize)
    }
}

impl Iterator for Crossings<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.nth(0)
    }

    fn nth(&mut self, n: usize) -> Option<usize> {
        let rank = if self.backward { self.ranks.nth_back(n) } else { self.ranks.nth(n) }?;
        Some(self.index(rank))
    }

    fn last(mut self) -> Option<usize> {
        let rank = if self.backward { self.ranks.next() } else { self.ranks.next_back() }?;
        Some(self.index(rank))
    }

    /// Saturates at `usize::MAX`.
    fn count(self) -> usize {
        self.size_hint().0
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ranks.size_hint()
    }
}

impl FusedIterator for Crossings<'_> {}
