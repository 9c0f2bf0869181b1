//! Playing a track: how far its clip moved, and the events that it crossed.

use core::iter::FusedIterator;
use core::ops::Range;

use super::position::{Position, check_count};
use super::track::Track;
use crate::Error;
use crate::error::check_finite;

impl Track {
    /// Plays the clip as a loop from `time` for `seconds`, which may be negative or span many
    /// loops. Pass the step's [`end`](Step::end) as the next `time`.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if either number is NaN or infinite, and [`Error::TooLarge`] past 2⁵²
    /// loops.
    pub fn step(&self, time: f64, seconds: f64) -> Result<Step<'_>, Error> {
        let start = Position::checked("time", time, self.duration())?;
        check_count("seconds", seconds, self.duration())?;
        Ok(Step { track: self, start, end: start.plus(seconds, self.duration()), once: false })
    }

    /// Plays the clip once, from `time` for `seconds`, which may be negative. The clip stops at
    /// either end. Pass the step's [`end`](Step::end) as the next `time`.
    ///
    /// The step that reaches an end of the clip crosses the events there. Steps that stay at that
    /// end cross nothing. A time that only [rounding](Step::crossings) keeps from the end that the
    /// clip is heading for counts as that end, so it does not cost an extra frame.
    ///
    /// # Errors
    /// [`Error::NotFinite`] if either number is NaN or infinite.
    pub fn step_once(&self, time: f64, seconds: f64) -> Result<Step<'_>, Error> {
        check_finite("time", time)?;
        check_finite("seconds", seconds)?;
        let goal = if seconds < 0.0 { 0.0 } else { self.duration() };
        // The start snaps too, or a caller who keeps their own clock would reach the end twice.
        let [start, end] = [time, time + seconds].map(|time| {
            let arrived = seconds != 0.0 && (time - goal).abs() <= self.margin();
            let time = if arrived { goal } else { time.clamp(0.0, self.duration()) };
            Position { loops: 0, time }
        });
        Ok(Step { track: self, start, end, once: true })
    }
}

/// One move of a clip, from [`Track::step`], [`Track::step_once`] or
/// [`Group::last_step`](super::Group::last_step).
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub(super) track: &'a Track,
    pub(super) start: Position,
    pub(super) end: Position,
    pub(super) once: bool,
}

impl<'a> Step<'a> {
    /// The same move over another track of the same duration.
    pub(crate) fn along(self, track: &'a Track) -> Self {
        Self { track, ..self }
    }

    /// The clip's time before the step, in `0..duration`. Played once, it can also be `duration`.
    pub const fn start(&self) -> f64 {
        self.start.time
    }

    /// The clip's time after the step, in `0..duration`. Played once, it can also be `duration`.
    pub const fn end(&self) -> f64 {
        self.end.time
    }

    /// How often the clip wrapped: negative when it played backward.
    pub const fn loops(&self) -> i64 {
        self.end.loops.saturating_sub(self.start.loops)
    }

    /// The seconds of the clip that were played, whole loops included: negative when it played
    /// backward. Root motion runs from `start()` to `start() + seconds()`.
    pub fn seconds(&self) -> f64 {
        self.end.seconds_since(self.start, self.track.duration())
    }

    /// The indices of the events crossed, in the order met and once for each crossing.
    ///
    /// An event at the step's start counts. One at its end is left to the next step, unless a clip
    /// that plays once stops there. Two times count as one within a millionth of the duration (at
    /// most 0.1 ms), so an event on a frame fires in the step that starts on that frame.
    pub fn crossings(&self) -> Crossings<'a> {
        let (track, order, backward) = (self.track, &*self.track.order, self.end < self.start);
        // The events up to a place just behind the clip, so that those at the clip lie ahead.
        let behind = if backward { track.margin() } else { -track.margin() };
        let rank = |at: Position| {
            let unwrapped = Position { time: at.time + behind, ..at };
            let at = if self.once { unwrapped } else { at.plus(behind, track.duration()) };
            let early = track.count_early(|time| time < at.time);
            i128::from(at.loops) * order.len() as i128 + early as i128
        };
        let (last_time, last_rank) =
            if backward { (0.0, 0) } else { (track.duration(), order.len()) };
        let stops = self.once && self.end != self.start && self.end.time == last_time;
        let (start, end) =
            (rank(self.start), if stops { last_rank as i128 } else { rank(self.end) });
        Crossings { order, ranks: start.min(end)..start.max(end), backward }
    }
}

/// The events that a [`Step`] crossed, as indices into [`Track::events`].
///
/// It is lazy. `count`, `nth` and `last` take the same time for a step of any length.
#[derive(Clone, Debug)]
#[must_use = "iterators are lazy"]
pub struct Crossings<'a> {
    /// Event indices in order of time.
    order: &'a [usize],
    /// The places in `order` still to report. They keep counting up from one loop to the next.
    ranks: Range<i128>,
    backward: bool,
}

impl Crossings<'_> {
    fn index(&self, rank: i128) -> usize {
        self.order[rank.rem_euclid(self.order.len() as i128) as usize]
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
