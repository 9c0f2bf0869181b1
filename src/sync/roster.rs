//! A group's clips, sorted into sets that each keep in step.
//!
//! A set is at one phase of a segment, and each clip's time follows from that alone. A segment
//! lasts the weighted mean of the clips' own lengths for it, `Σ w·length / Σ w`. The same holds for
//! many segments in a row, so timing a billion costs no more than timing one. A clip that keeps its
//! own clock is a set of one.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::group::ClipId;
use super::marks::{Marks, as_phase};
use super::playhead::Playhead;
use super::position::{MAX_COUNT, Position, divide};
use super::track::Track;

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub id: ClipId,
    pub track: Track,
    pub mirrored: bool,
}

/// What only a join or a leave changes.
#[derive(Debug, Default)]
pub(super) struct Roster {
    /// In order of joining, as are their marks and the group's playheads.
    pub members: Vec<Member>,
    pub marks: Vec<Marks>,
    /// The indices of each set's members, ascending.
    pub sets: Vec<Vec<usize>>,
    /// The least of the clips' mean seconds from one mark to the next.
    pub shortest_segment: f64,
    /// Whether some set meets at events.
    pub follows_marks: bool,
}

impl Roster {
    /// Sets form in rounds, so that what a walk has in common with an idle cannot part it from a
    /// run: by two events that have a side, then by any two events, and then by one.
    pub fn new(members: Vec<Member>) -> Self {
        let played = |member: &Member| member.track.in_loop(member.mirrored).map(|e| e.1).collect();
        let mut free: Vec<Option<BTreeSet<u64>>> = members.iter().map(played).map(Some).collect();
        let events = members.iter().flat_map(|member| member.track.events());
        let pairs = events.map(|event| [false, true].map(|mirrored| event.sync_hash(mirrored)));
        let sided = BTreeSet::from_iter(pairs.filter(|[own, other]| own != other).flatten());
        let marks = members.iter().map(|m| Marks::whole_loop(m.track.duration())).collect();
        let mut roster = Self { members, marks, ..Self::default() };
        for (least, sideless_count) in [(2, false), (2, true), (1, true)] {
            let is_enough = |hashes: &BTreeSet<u64>| {
                hashes.iter().filter(|hash| sideless_count || sided.contains(hash)).count() >= least
            };
            for first in 0..free.len() {
                let Some(mut shared) = free[first].clone().filter(is_enough) else {
                    continue;
                };
                let mut set = Vec::from_iter(first..free.len());
                set.retain(|&clip| {
                    let both = free[clip].as_ref().map(|own| own & &shared);
                    both.filter(is_enough).map(|both| shared = both).is_some()
                });
                roster.form_set(&set, shared).iter().for_each(|&clip| free[clip] = None);
            }
        }
        roster.follows_marks = !roster.sets.is_empty();
        let left_over = Vec::from_iter((0..free.len()).filter(|&clip| free[clip].is_some()));
        // In a group with no events at all, only the cycles can be what is to keep in step.
        let no_events = roster.members.iter().all(|member| member.track.events().is_empty());
        let size = if no_events { left_over.len().max(1) } else { 1 };
        roster.sets.extend(left_over.chunks(size).map(Vec::from));
        let segments = roster.marks.iter().map(|marks| marks.duration / marks.len() as f64);
        roster.shortest_segment = segments.fold(f64::INFINITY, f64::min);
        roster
    }

    /// Makes a set of those `clips` that repeat the first one's pattern, if there are two.
    fn form_set(&mut self, clips: &[usize], mut shared: BTreeSet<u64>) -> &[usize] {
        let agreeing = |hashes: &BTreeSet<u64>| -> (Vec<usize>, Vec<Marks>) {
            let of = |clip: usize| {
                Marks::of(&self.members[clip].track, self.members[clip].mirrored, hashes)
            };
            let (_, wanted) = of(clips[0]);
            let all = clips.iter().map(|&clip| (clip, of(clip)));
            all.filter_map(|(clip, (marks, own))| (own == wanted).then_some((clip, marks))).unzip()
        };
        let (mut set, mut marks) = agreeing(&shared);
        if set.len() < clips.len() {
            // Two events can come in only one order. One that has a side is likely a footfall.
            let Member { track, mirrored, .. } = &self.members[clips[0]];
            let pairs = track.in_loop(*mirrored).zip(track.in_loop(!mirrored));
            let pairs = pairs.map(|(own, other)| [own.1, other.1]);
            let pair = pairs.filter(|[own, _]| shared.contains(own)).min_by_key(|[a, b]| a == b);
            shared.retain(|hash| pair.is_some_and(|pair| pair.contains(hash)));
            (set, marks) = agreeing(&shared);
        }
        if set.len() < 2 {
            return &[];
        }
        set.iter().zip(marks).for_each(|(&clip, marks)| self.marks[clip] = marks);
        self.sets.push(set);
        &self.sets[self.sets.len() - 1]
    }

    /// Ties each set to its heaviest clip. Those with an index of `first_new` or more are not yet
    /// playing, so they jump into phase. The others catch up later.
    pub fn line_up_all(&self, playheads: &mut [Playhead], first_new: usize) {
        for set in &self.sets {
            let weight = |clip: usize| playheads[clip].weight;
            let heavier = |best, clip| if weight(clip) > weight(best) { clip } else { best };
            let anchor = set.iter().copied().filter(|&clip| clip < first_new).fold(set[0], heavier);
            self.line_up(set, playheads, anchor, first_new);
        }
    }

    /// Takes a set's phase from `anchor`, which stays where it is.
    pub fn line_up(
        &self,
        set: &[usize],
        playheads: &mut [Playhead],
        anchor: usize,
        first_new: usize,
    ) {
        let (marks, time) = (&self.marks[anchor], playheads[anchor].now.time);
        let (segment, phase) = marks.locate(time);
        let (into_pattern, into_loop) = (segment - marks.pattern_start, time / marks.duration);
        for &clip in set {
            let (playhead, marks) = (&mut playheads[clip], &self.marks[clip]);
            let jumps = clip != anchor && clip >= first_new;
            if jumps {
                // If the clip repeats the pattern, `tie` will pick the repeat nearest to here.
                playhead.jump_to(Position { loops: 0, time: into_loop * marks.duration });
            }
            playhead.tie(marks, into_pattern, phase);
            if jumps {
                playhead.drop_lead();
            }
        }
    }

    /// How many marks a set passes in `seconds`, and the phase that it ends at.
    pub fn place_after(&self, set: &[usize], playheads: &[Playhead], seconds: f64) -> (i64, f64) {
        let total: f64 = set.iter().map(|&clip| f64::from(playheads[clip].weight)).sum();
        let share =
            |weight| if total > 0.0 { f64::from(weight) / total } else { 1.0 / set.len() as f64 };
        let seconds_for = |count| -> f64 {
            let clips = set.iter().map(|&clip| (&playheads[clip], &self.marks[clip]));
            clips.map(|(at, marks)| share(at.weight) * marks.seconds_for(at.segment, count)).sum()
        };
        let mut length = 0.0;
        for &clip in set {
            length +=
                share(playheads[clip].weight) * self.marks[clip].length(playheads[clip].segment);
        }
        let phase = playheads[set[0]].phase;
        let within = phase + seconds / length;
        if (0.0..1.0).contains(&within) {
            return (0, within);
        }

        // Whole periods, which bring every clip back, come off first: a long step stays precise.
        let period =
            set.iter().map(|&clip| self.marks[clip].len()).try_fold(1, least_common_multiple);
        let (periods, rest) = period.map_or((0, seconds), |all| divide(seconds, seconds_for(all)));
        let target = phase * length + rest;
        let count = last_count_where(|count| seconds_for(count) <= target);
        let (start, end) = (seconds_for(count), seconds_for(count + 1));
        (count + periods * period.unwrap_or(0), as_phase((target - start) / (end - start)))
    }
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
