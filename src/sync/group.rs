//! Any number of clips, kept in step with no leader.
//!
//! The group is at a `phase` of a `segment`, and each clip's time follows from those two alone.
//! A segment lasts the weighted mean of the clips' own lengths for it, `Σ w·length / Σ w`. The same
//! holds for many segments in a row, so timing a billion costs no more than timing one.

use alloc::vec::Vec;

use super::marks::{self, Marks, Pattern, as_phase};
use super::member::Member;
use super::members::Members;
use super::position::{MAX_COUNT, Position, check_count, divide};
use super::saved::{self, Playhead};
use super::step::Step;
use super::track::Track;
use crate::Error;
use crate::error::check_finite;
use crate::owner::Owner;

/// Names a clip in the [`Group`] that it joined, and in that group's clones. A group never gives
/// out the same one twice.
///
/// [`Group::restore`] changes no id. `clone_from` gives the copy the ids of its source, along with
/// its count of them: after a rollback, joins give out the ids that they gave the first time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId {
    serial: u64,
    owner: u64,
}

impl ClipId {
    /// The handle as plain numbers, for a script or another language. They mean something only to
    /// the group that issued it, so do not save them.
    #[must_use]
    pub const fn to_bits(self) -> [u64; 2] {
        [self.serial, self.owner]
    }

    /// The inverse of [`to_bits`](Self::to_bits). Any bits are safe: they are checked on use.
    #[must_use]
    pub const fn from_bits([serial, owner]: [u64; 2]) -> Self {
        Self { serial, owner }
    }
}

/// Keeps looping clips in step, so that they cross their shared events together.
///
/// Weights set only the speed, so no clip jumps or freezes when they change. Clips can join and
/// leave at any time. Playing allocates nothing, and neither does `clone_from` once the copy has
/// room.
///
/// A clip that has left gives [`Error::StaleHandle`]. A clip of another group gives
/// [`Error::ForeignHandle`].
///
/// ```
/// use blendlane::sync::{Group, Track};
///
/// let mut group = Group::new();
/// let slow = group.join(&Track::new(2.0, [])?, false, 0.5)?;
/// let fast = group.join(&Track::new(1.0, [])?, false, 0.5)?;
///
/// group.step(0.75)?; // half of a cycle of 1.5 s
/// assert_eq!((group.time(slow)?, group.time(fast)?), (1.0, 0.5));
///
/// group.set_weight(slow, 0.0)?;
/// group.step(0.75)?; // at the fast clip's own speed
/// assert_eq!((group.time(slow)?, group.time(fast)?), (0.5, 0.25));
/// assert_eq!(group.unwrapped_time(slow)?, 2.5);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Group {
    /// In order of joining, which is also the order of their ids.
    members: Members,
    last_id: u64,
    owner: Owner,
    /// `None` when the clips go cycle for cycle.
    pattern: Option<Pattern>,
    /// How many segments bring every clip back to where it was. `None` past [`MAX_COUNT`].
    period: Option<i64>,
    /// Counted from when the clips were last lined up.
    segment: i64,
    phase: f64,
    /// Whether the clips have been stepped or placed, and so must not jump.
    playing: bool,
}

impl Clone for Group {
    fn clone(&self) -> Self {
        Self { members: self.members.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut members = core::mem::take(&mut self.members);
        members.clone_from(&source.members);
        *self = Self { members, ..*source };
    }
}

impl Group {
    /// A group with no clips.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// How many clips it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether it has no clips.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Whether the clips cross from mark to mark together. If not, they share no pattern of events
    /// and go cycle for cycle.
    #[must_use]
    pub fn follows_marks(&self) -> bool {
        self.pattern.is_some()
    }

    /// Adds a clip with a copy of `track`. The first clip starts at time 0, and later ones in phase
    /// with the rest.
    ///
    /// Clips that are playing do not jump. The newcomer may change the marks, which can put a clip
    /// out of phase. That clip then plays a quarter faster or slower, and is back within two loops.
    /// Before the first step or seek nothing is playing, so all clips start in phase.
    ///
    /// It allocates, also when a rollback replays it.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if the weight is NaN or infinite.
    pub fn join(&mut self, track: &Track, mirrored: bool, weight: f32) -> Result<ClipId, Error> {
        let weight = checked_weight(weight)?;
        let (anchor, newcomer) = (self.anchor(), self.members.len());
        self.last_id += 1;
        self.members.push(Member::new(self.last_id, track.clone(), mirrored, weight));
        self.choose_marks();
        self.line_up(anchor, if self.playing { newcomer } else { 0 });
        Ok(ClipId { serial: self.last_id, owner: self.owner.0.into() })
    }

    /// Removes a clip. The others do not jump, and catch up as after a [`join`](Self::join). It
    /// allocates, as that does.
    pub fn leave(&mut self, clip: ClipId) -> Result<(), Error> {
        let index = self.index(clip)?;
        self.members.remove(index);
        self.choose_marks();
        if self.members.is_empty() {
            self.playing = false;
        } else {
            self.line_up(self.anchor(), if self.playing { self.members.len() } else { 0 });
        }
        Ok(())
    }

    /// Sets a clip's share in the group's speed. Only the ratios matter. A negative weight counts
    /// as zero, and weights that are all zero count as equal.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if the weight is NaN or infinite.
    pub fn set_weight(&mut self, clip: ClipId, weight: f32) -> Result<(), Error> {
        let index = self.index(clip)?;
        self.members[index].state.weight = checked_weight(weight)?;
        Ok(())
    }

    /// Makes `clip` jump to `time`, which may lie in any loop, and all the others jump into phase
    /// with it. No event is crossed.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if the time is NaN or infinite, and [`Error::TooLarge`] past 2⁵² loops.
    pub fn seek(&mut self, clip: ClipId, time: f64) -> Result<(), Error> {
        let index = self.index(clip)?;
        let member = &mut self.members[index];
        member.jump_to(Position::checked("time", time, member.track.duration())?);
        self.line_up(index, 0);
        self.playing = true;
        Ok(())
    }

    /// Plays the group for `seconds`, which may be negative or span many loops.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] if `seconds` is NaN or infinite, and [`Error::TooLarge`] if the group
    /// would end over 2⁵² segments from its last join, leave or seek.
    pub fn step(&mut self, seconds: f64) -> Result<(), Error> {
        check_finite("seconds", seconds)?;
        if self.members.is_empty() {
            return Ok(());
        }
        (self.segment, self.phase) = self.place_after(seconds)?;
        self.playing = true;
        for member in self.members.iter_mut() {
            let (old, new) = (member.state.position, member.position_at(self.segment, self.phase));
            // Rounding must not take a clip the wrong way, over an event that it has just crossed.
            let moved = (seconds > 0.0 && new > old) || (seconds < 0.0 && new < old);
            member.state.previous = old;
            member.state.position = if moved { new } else { old };
        }
        Ok(())
    }

    /// The time at which to sample a clip, in `0..duration`.
    pub fn time(&self, clip: ClipId) -> Result<f64, Error> {
        Ok(self.member(clip)?.state.position.time)
    }

    /// A clip's [`time`](Self::time), plus the loops that it has played since it joined or jumped.
    pub fn unwrapped_time(&self, clip: ClipId) -> Result<f64, Error> {
        let member = self.member(clip)?;
        Ok(member.state.position.seconds_since(Position::default(), member.track.duration()))
    }

    /// How a clip moved in the last [`step`](Self::step): the seconds for its root motion, and all
    /// the events that it crossed. The step is empty if the clip has joined or jumped since.
    pub fn last_step(&self, clip: ClipId) -> Result<Step<'_>, Error> {
        let member = self.member(clip)?;
        Ok(Step::looping(&member.track, member.state.previous, member.state.position))
    }

    /// The group's state, for a saved game or another machine: each clip's weight, time and last
    /// step. The bytes are the same on every platform, and later releases will read them. They hold
    /// only a fingerprint of each track.
    #[must_use]
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { segment, phase, playing, .. } = *self;
        saved::write(Playhead { segment, phase, playing }, &self.members)
    }

    /// Takes on the state that [`to_bytes`](Self::to_bytes) saved, and plays on with the same bits.
    /// It allocates nothing.
    ///
    /// First join the tracks that the saved group had, in the same order and with the same
    /// mirroring. This group's own [`ClipId`]s stay valid, and each names the saved clip at its
    /// place in that order.
    ///
    /// ```
    /// use blendlane::sync::{Group, Track};
    ///
    /// let walk = Track::new(2.0, [])?;
    /// let (mut host, mut guest) = (Group::new(), Group::new());
    /// host.join(&walk, false, 1.0)?;
    /// host.step(0.5)?;
    ///
    /// let clip = guest.join(&walk, false, 0.0)?;
    /// guest.restore(&host.to_bytes())?;
    /// assert_eq!(guest.time(clip)?, 0.5);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// Each clip must be where the group's phase puts it, so the next step is an ordinary one. The
    /// saved last step can be of any length, as a real one can. With bytes that you do not trust,
    /// step before you go through [`last_step`](Self::last_step)'s crossings.
    ///
    /// # Errors
    ///
    /// [`Error::CannotRestore`] if the bytes are damaged, of a later version or for other tracks.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let playhead = saved::restore(bytes, &mut self.members)
            .map_err(|fault| Error::CannotRestore { fault })?;
        Playhead { segment: self.segment, phase: self.phase, playing: self.playing } = playhead;
        Ok(())
    }

    fn index(&self, clip: ClipId) -> Result<usize, Error> {
        if clip.owner != u64::from(self.owner.0) {
            return Err(Error::ForeignHandle { argument: "clip", position: None });
        }
        (self.members.binary_search_by_key(&clip.serial, |member| member.id))
            .map_err(|_| Error::StaleHandle { argument: "clip", position: None })
    }

    fn member(&self, clip: ClipId) -> Result<&Member, Error> {
        Ok(&self.members[self.index(clip)?])
    }

    /// The clip to line the others up with: the heaviest while playing, and otherwise the first.
    fn anchor(&self) -> usize {
        let weight = |index: usize| self.members[index].state.weight;
        let rivals = if self.playing { self.members.len() } else { 0 };
        (0..rivals).fold(0, |best, index| if weight(index) > weight(best) { index } else { best })
    }

    fn choose_marks(&mut self) {
        let clips: Vec<_> = self.members.iter().map(|m| (&m.track, m.mirrored)).collect();
        let (pattern, marks) = marks::find(&clips).unzip();
        let marks = marks.unwrap_or_else(|| {
            clips.iter().map(|(track, _)| Marks::whole_cycle(track.duration())).collect()
        });
        self.pattern = pattern;
        self.period = marks.iter().map(Marks::len).try_fold(1, least_common_multiple);
        for (member, marks) in self.members.iter_mut().zip(marks) {
            // Keeps the old capacity, so that a rollback to the old marks need not allocate.
            member.marks.clone_from(&marks);
        }
    }

    /// Takes the group's phase from `anchor`, which stays where it is, and ties every clip to it.
    /// Clips with an index of `first_to_jump` or more jump into phase. The others catch up later.
    fn line_up(&mut self, anchor: usize, first_to_jump: usize) {
        let Pattern { len, model } = self.pattern.unwrap_or(Pattern { len: 1, model: anchor });
        let Member { marks, track, state, .. } = &self.members[anchor];
        let (anchor_segment, phase) = marks.locate(state.position.time);
        let into_pattern = anchor_segment - marks.pattern_start;
        let into_cycle = state.position.time / track.duration();
        (self.segment, self.phase) = (0, phase);

        // Clips that copy the model's marks must be in the same segment of its cycle, not just at
        // the same place in the pattern. The first one to be tied chooses that segment.
        let mut cycle_segment = None;
        let others = (0..self.members.len()).filter(|&index| index != anchor && index != model);
        for index in [anchor].into_iter().chain((model != anchor).then_some(model)).chain(others) {
            let member = &mut self.members[index];
            let jumps = index != anchor && index >= first_to_jump;
            if jumps {
                // If the clip repeats the pattern, `tie` will pick the repeat nearest to here.
                member.jump_to(Position { loops: 0, time: into_cycle * member.track.duration() });
            }
            let shares_cycle = index == model || member.marks.from_model;
            match cycle_segment.filter(|_| shares_cycle) {
                Some(segment) => member.tie(segment, member.marks.len(), phase),
                None => member.tie(member.marks.pattern_start + into_pattern, len, phase),
            }
            if shares_cycle {
                cycle_segment = Some(member.state.first_segment);
            }
            if jumps {
                member.snap();
            }
        }
    }

    /// How long `count` segments last, from the start of the current one.
    fn seconds_for(&self, count: i64) -> f64 {
        let total: f64 = self.members.iter().map(|member| f64::from(member.state.weight)).sum();
        let equal_share = 1.0 / self.members.len() as f64;
        (self.members.iter())
            .map(|member| {
                let share =
                    if total > 0.0 { f64::from(member.state.weight) / total } else { equal_share };
                share * member.seconds_between(self.segment, self.segment + count)
            })
            .sum()
    }

    /// The segment and phase that a step leads to.
    fn place_after(&self, seconds: f64) -> Result<(i64, f64), Error> {
        let length = self.seconds_for(1);
        let phase = self.phase + seconds / length;
        if (0.0..1.0).contains(&phase) {
            return Ok((self.segment, phase));
        }

        let (mut skipped, mut rest) = (0, seconds);
        if let Some(period) = self.period {
            let period_seconds = self.seconds_for(period);
            check_count("seconds", seconds, period_seconds / period as f64)?;
            let (periods, remainder) = divide(seconds, period_seconds);
            (skipped, rest) = (periods.saturating_mul(period), remainder);
        }
        let target = self.phase * length + rest;
        let count = last_count_where(|count| self.seconds_for(count) <= target);
        let segment = (self.segment + count).saturating_add(skipped);
        if segment.saturating_abs() > MAX_COUNT {
            let limit = self.seconds_for(segment.signum() * MAX_COUNT - self.segment).abs();
            return Err(Error::TooLarge { argument: "seconds", value: seconds, limit });
        }
        let (start, end) = (self.seconds_for(count), self.seconds_for(count + 1));
        Ok((segment, as_phase((target - start) / (end - start))))
    }
}

fn checked_weight(weight: f32) -> Result<f32, Error> {
    check_finite("weight", weight.into())?;
    Ok(if weight > 0.0 { weight } else { 0.0 })
}

/// The greatest count that `fits`, given that all lesser counts fit too. The search doubles outward
/// from 0 and then bisects, so a short step is quick. It gives up well past [`MAX_COUNT`].
fn last_count_where(fits: impl Fn(i64) -> bool) -> i64 {
    const END: i64 = 4 * MAX_COUNT;
    let (mut low, mut high) = (0, 1);
    while low > -END && !fits(low) {
        (low, high) = (2 * low - 1, low);
    }
    while high < END && fits(high) {
        (low, high) = (high, 2 * high);
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        if fits(middle) { low = middle } else { high = middle }
    }
    low
}

/// `None` past [`MAX_COUNT`].
fn least_common_multiple(a: i64, b: i64) -> Option<i64> {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (a / divisor).checked_mul(b).filter(|&multiple| multiple <= MAX_COUNT)
}
