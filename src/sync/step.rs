//! Playing a track: how far its clip moved, and the events that it crossed.

use core::iter::FusedIterator;
use core::ops::Range;

use super::position::{Position, check_count};
use super::track::Track;
use crate::Error;
use crate::error::check_finite;

/// How near to an end a clip that plays once counts as there: a share of its duration, and at most
/// so many seconds. Frame times that should add up to the duration can fall short by rounding.
const END_SHARE: f64 = 1e-6;
const END_SECONDS: f64 = 1e-4;

impl Track {
    /// Plays the clip as a loop from `time` for `seconds`, which may be negative or span many
    /// loops. Pass the step's [`end`](Step::end) as the next `time`.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if either number is NaN or infinite, and [`Error::TooLarge`] past 2⁵²
    /// loops.
    pub fn step(&self, time: f64, seconds: f64) -> Result<Step<'_>, Error> {
        let start = Position::checked("time", time, self.duration())?;
        check_count("seconds", seconds, self.duration())?;
        Ok(Step::looping(self, start, start.plus(seconds, self.duration())))
    }

    /// Plays the clip once, from `time` for `seconds`, which may be negative. The clip stops at
    /// either end. Pass the step's [`end`](Step::end) as the next `time`.
    ///
    /// The step that reaches an end of the clip crosses the events there. Steps that stay at that
    /// end cross nothing. A time within a millionth of the duration (at most 0.1 ms) of the end that
    /// the clip is heading for counts as that end, so rounding does not cost an extra frame.
    ///
    /// ```
    /// use blendlane::sync::{Event, Track, TwoStringEvent};
    ///
    /// let punch = Track::new(1.0, [Event::new(1.0, &TwoStringEvent::new("Done"))])?;
    /// let (mut time, mut fired) = (0.0, Vec::new());
    /// for _ in 0..4 {
    ///     let step = punch.step_once(time, 0.4)?;
    ///     fired.push(step.crossings().count());
    ///     time = step.end();
    /// }
    /// assert_eq!((time, fired), (1.0, vec![0, 0, 1, 0]));
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if either number is NaN or infinite.
    pub fn step_once(&self, time: f64, seconds: f64) -> Result<Step<'_>, Error> {
        check_finite("time", time)?;
        check_finite("seconds", seconds)?;
        let goal = if seconds < 0.0 { 0.0 } else { self.duration() };
        let tolerance = (END_SHARE * self.duration()).min(END_SECONDS);
        // The start snaps too, or a caller who keeps their own clock would reach the end twice.
        let [start, end] = [time, time + seconds].map(|time| {
            let arrived = seconds != 0.0 && (time - goal).abs() <= tolerance;
            Position {
                loops: 0,
                time: if arrived { goal } else { time.clamp(0.0, self.duration()) },
            }
        });
        Ok(Step { track: self, start, end, once: true })
    }
}

/// One move of a clip, from [`Track::step`], [`Track::step_once`] or
/// [`Group::last_step`](super::Group::last_step).
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    track: &'a Track,
    start: Position,
    end: Position,
    once: bool,
}

impl<'a> Step<'a> {
    pub(super) const fn looping(track: &'a Track, start: Position, end: Position) -> Self {
        Self { track, start, end, once: false }
    }

    /// The clip's time before the step, in `0..duration`. Played once, it can also be `duration`.
    #[must_use]
    pub const fn start(&self) -> f64 {
        self.start.time
    }

    /// The clip's time after the step, in `0..duration`. Played once, it can also be `duration`.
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

    /// The indices of the events crossed, in the order met and once for each crossing.
    ///
    /// An event at the step's start counts. One at its end is left to the next step, unless a clip
    /// that plays once stops there.
    pub fn crossings(&self) -> Crossings<'a> {
        let (track, backward) = (self.track, self.end < self.start);
        let order = if self.once { track.once_order() } else { track.loop_order() };
        // The events before `at`, and those at it too if `inclusive`.
        let rank = |at: Position, inclusive: bool| {
            let is_early = |time| time < at.time || (inclusive && time == at.time);
            let count = if self.once { Track::count_in_one_play } else { Track::count_in_loop };
            i128::from(at.loops) * order.len() as i128 + count(track, is_early) as i128
        };
        let last_time = if backward { 0.0 } else { track.duration() };
        let stops = self.once && self.end != self.start && self.end.time == last_time;
        let (start, end) = (rank(self.start, backward), rank(self.end, backward != stops));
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
