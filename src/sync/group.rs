//! Any number of clips, kept in step with no leader.

use alloc::vec::Vec;

use super::playhead::Playhead;
use super::position::{Position, check_count};
use super::roster::{Member, Roster};
use super::step::Step;
use super::track::Track;
use super::{Shared, saved};
use crate::Error;
use crate::error::check_finite;
use crate::owner::Owner;

/// Names a clip in the [`Group`] that it joined, and in the clones that hold that clip. No two
/// joins give the same one, even if a rollback comes between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId {
    /// Rises in the order of joining.
    serial: u64,
    /// A number that no rollback takes back.
    stamp: u32,
    owner: u32,
}

/// Keeps looping clips in step, so that they cross their shared events together.
///
/// Clips that share events form a set, and their weights give its pace. A clip that shares none,
/// such as an idle, keeps its own clock. If no clip has any events, all go cycle for cycle.
///
/// A set meets at its **marks**, the events whose hashes all its clips have. Only the first counts
/// of several at one time, or of one that repeats (`L L R`), unless all have one hash (`L L`). Clips
/// whose events come in different orders meet only at the first event that mirroring changes and its
/// mirror image, or else at the first event. A clip that still differs, such as a jump that lands
/// on both feet, stays out of the set.
///
/// Playing allocates nothing, and neither does `clone_from` once the copy has room.
///
/// A clip that has left gives [`Error::StaleHandle`], and another group's [`Error::ForeignHandle`].
/// A weight or a time that is NaN or infinite gives [`Error::NotFinite`], and a time of over 2⁵²
/// loops or segments [`Error::TooLarge`].
#[derive(Debug, Default)]
pub struct Group {
    roster: Shared<Roster>,
    playheads: Vec<Playhead>,
    owner: Owner,
    /// Whether the clips have been stepped or placed, and so must not jump.
    playing: bool,
}

impl Clone for Group {
    fn clone(&self) -> Self {
        Self { roster: self.roster.clone(), playheads: self.playheads.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        // Threads that roll back clones of one group would contend for the count of references.
        if !Shared::ptr_eq(&self.roster, &source.roster) {
            self.roster = source.roster.clone();
        }
        self.playheads.clone_from(&source.playheads);
        (self.owner, self.playing) = (source.owner, source.playing);
    }
}

impl Group {
    /// A group with no clips.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many clips it has.
    pub fn len(&self) -> usize {
        self.playheads.len()
    }

    /// Whether it has no clips.
    pub fn is_empty(&self) -> bool {
        self.playheads.is_empty()
    }

    /// Whether any two clips meet at events that they share.
    pub fn follows_marks(&self) -> bool {
        self.roster.follows_marks
    }

    /// Adds a clip. It starts in phase with those that share its events, or else at time 0. It
    /// allocates, also when a rollback replays it.
    ///
    /// Clips that are playing do not jump. If the newcomer changes the marks, the heaviest clip sets
    /// the phase. Any other then plays a quarter faster or slower, and is in phase within two loops.
    /// Before the first step or seek nothing is playing, so all clips start in phase.
    pub fn join(&mut self, track: &Track, mirrored: bool, weight: f32) -> Result<ClipId, Error> {
        let (weight, mut members) = (checked_weight(weight)?, self.roster.members.clone());
        let serial = members.last().map_or(1, |last| last.id.serial + 1);
        let id = ClipId { serial, stamp: Owner::default().0, owner: self.owner.0 };
        members.push(Member { id, track: track.clone(), mirrored });
        self.playheads.push(Playhead { weight, ..Playhead::default() });
        self.enrol(members, self.len() - 1);
        Ok(id)
    }

    /// Removes a clip. The others catch up as after a [`join`](Self::join), and it allocates too.
    pub fn leave(&mut self, clip: ClipId) -> Result<(), Error> {
        let (index, mut members) = (self.index(clip)?, self.roster.members.clone());
        members.remove(index);
        self.playheads.remove(index);
        self.playing &= !self.is_empty();
        self.enrol(members, self.len());
        Ok(())
    }

    /// Sets a clip's share in the pace of its set. Only the ratios matter. A negative weight counts
    /// as zero, and weights that are all zero count as equal.
    pub fn set_weight(&mut self, clip: ClipId, weight: f32) -> Result<(), Error> {
        let index = self.index(clip)?;
        self.playheads[index].weight = checked_weight(weight)?;
        Ok(())
    }

    /// Makes `clip` jump to `time`, which may lie in any loop, and the rest of its set jump into
    /// phase with it. No event is crossed.
    pub fn seek(&mut self, clip: ClipId, time: f64) -> Result<(), Error> {
        let (index, roster) = (self.index(clip)?, &*self.roster);
        let position = Position::checked("time", time, roster.marks[index].duration)?;
        self.playheads[index].jump_to(position);
        for set in roster.sets.iter().filter(|set| set.contains(&index)) {
            roster.line_up(set, &mut self.playheads, index, 0);
        }
        self.playing = true;
        Ok(())
    }

    /// Plays the group for `seconds`, which may be negative or span many loops. At constant
    /// weights, one long step lands within 1e-6 s of many short ones.
    pub fn step(&mut self, seconds: f64) -> Result<(), Error> {
        let Roster { marks, sets, shortest_segment, .. } = &*self.roster;
        let segment = if self.is_empty() { f64::INFINITY } else { *shortest_segment };
        check_count("seconds", seconds, segment)?;
        for set in sets {
            let (count, phase) = self.roster.place_after(set, &self.playheads, seconds);
            for &clip in set {
                self.playheads[clip].advance(&marks[clip], count, phase, seconds);
            }
        }
        self.playing = !self.is_empty();
        Ok(())
    }

    /// The time at which to sample a clip, in `0..duration`.
    pub fn time(&self, clip: ClipId) -> Result<f64, Error> {
        Ok(self.last_step(clip)?.end())
    }

    /// A clip's [`time`](Self::time), plus the loops that it has played since it joined or jumped.
    pub fn unwrapped_time(&self, clip: ClipId) -> Result<f64, Error> {
        Ok(Step { start: Position::default(), ..self.last_step(clip)? }.seconds())
    }

    /// How a clip moved in the last [`step`](Self::step): the seconds for its root motion, and all
    /// the events that it crossed. The step is empty if the clip has joined or jumped since.
    pub fn last_step(&self, clip: ClipId) -> Result<Step<'_>, Error> {
        Ok(self.last_step_at(self.index(clip)?))
    }

    /// The last step of the clip at `index` in the order of joining.
    #[inline]
    pub(crate) fn last_step_at(&self, index: usize) -> Step<'_> {
        let (track, playhead) = (&self.roster.members[index].track, &self.playheads[index]);
        Step { track, start: playhead.before, end: playhead.now, once: false }
    }

    /// The group's state, for a saved game or another machine: each clip's weight, time and last
    /// step. The bytes are the same on every platform, and later releases will read them. They hold
    /// only a fingerprint of each track.
    pub fn to_bytes(&self) -> Vec<u8> {
        saved::write(&self.roster, &self.playheads, self.playing)
    }

    /// Takes on the state that [`to_bytes`](Self::to_bytes) saved, and plays on with the same bits.
    /// It allocates nothing.
    ///
    /// First join the tracks that the saved group had, in the same order and with the same
    /// mirroring. This group's own [`ClipId`]s stay valid, and each names the saved clip at its
    /// place in that order.
    ///
    /// The saved last step can be of any length, as a real one can. With bytes that you do not
    /// trust, step before you go through [`last_step`](Self::last_step)'s crossings.
    ///
    /// # Errors
    /// [`Error::CannotRestore`] if the bytes are damaged, of a later version or for other tracks.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.playing = saved::restore(bytes, &self.roster, &mut self.playheads)
            .map_err(|fault| Error::CannotRestore { fault })?;
        Ok(())
    }

    /// A clip's set, and its mean seconds from one mark to the next.
    pub(crate) fn stride(&self, clip: ClipId) -> Result<(usize, f64), Error> {
        let (index, Roster { marks, sets, .. }) = (self.index(clip)?, &*self.roster);
        let set = sets.iter().position(|set| set.contains(&index)).unwrap_or(sets.len() + index);
        Ok((set, marks[index].duration / marks[index].len() as f64))
    }

    /// Makes room to `clone_from` a group of this many clips.
    pub(crate) fn reserve(&mut self, clips: usize) {
        self.playheads.reserve_exact(clips.saturating_sub(self.len()));
    }

    fn index(&self, clip: ClipId) -> Result<usize, Error> {
        if clip.owner != self.owner.0 {
            return Err(Error::ForeignHandle { argument: "clip", position: None });
        }
        let order =
            |Member { id, .. }: &Member| (id.serial, id.stamp).cmp(&(clip.serial, clip.stamp));
        (self.roster.members.binary_search_by(order))
            .map_err(|_| Error::StaleHandle { argument: "clip", position: None })
    }

    /// Takes on `members`, of which the first `earlier` were in the group before.
    fn enrol(&mut self, members: Vec<Member>, earlier: usize) {
        self.roster = Shared::new(Roster::new(members));
        self.roster.line_up_all(&mut self.playheads, if self.playing { earlier } else { 0 });
    }
}

fn checked_weight(weight: f32) -> Result<f32, Error> {
    check_finite("weight", weight.into())?;
    Ok(if weight > 0.0 { weight } else { 0.0 })
}
