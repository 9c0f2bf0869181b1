//! Chooses the marks: the times at which the clips of a group meet.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::position::Position;
use super::track::Track;

/// One clip's marks. Their numbers keep counting up from one loop to the next, so mark `len` is the
/// first of the next loop. Segment `n` runs from mark `n` to mark `n + 1`.
#[derive(Debug)]
pub(super) struct Marks {
    duration: f64,
    /// Never empty, ascending, and within the loop.
    times: Vec<f64>,
    /// A mark at which the group's pattern begins.
    pub pattern_start: i64,
    /// Whether they were copied from the model, because the clip has no events to sync by.
    pub from_model: bool,
}

impl Clone for Marks {
    fn clone(&self) -> Self {
        Self { times: self.times.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut times = core::mem::take(&mut self.times);
        times.clone_from(&source.times);
        *self = Self { times, ..*source };
    }
}

impl Marks {
    /// A single mark at time 0, for a group that plays cycle for cycle.
    pub fn whole_cycle(duration: f64) -> Self {
        Self { duration, times: vec![0.0], pattern_start: 0, from_model: false }
    }

    /// The same marks at the same fractions of another duration.
    fn stretched(&self, duration: f64) -> Self {
        let times = self.times.iter().map(|time| time / self.duration * duration).collect();
        Self { duration, times, pattern_start: self.pattern_start, from_model: true }
    }

    pub fn len(&self) -> i64 {
        self.times.len() as i64
    }

    pub fn mark(&self, number: i64) -> Position {
        let time = self.times[number.rem_euclid(self.len()) as usize];
        Position { loops: number.div_euclid(self.len()), time }
    }

    pub fn seconds_between(&self, from: i64, to: i64) -> f64 {
        self.mark(to).seconds_since(self.mark(from), self.duration)
    }

    /// The place that is `phase` of the way through `segment`.
    pub fn position(&self, segment: i64, phase: f64) -> Position {
        self.mark(segment).plus(phase * self.seconds_between(segment, segment + 1), self.duration)
    }

    /// The segment and phase of a time in loop 0.
    pub fn locate(&self, time: f64) -> (i64, f64) {
        let segment = self.times.partition_point(|&mark| mark <= time) as i64 - 1;
        let into = Position { loops: 0, time }.seconds_since(self.mark(segment), self.duration);
        (segment, as_phase(into / self.seconds_between(segment, segment + 1)))
    }
}

/// Clamps a ratio to `0..1`, which rounding can push it out of. NaN becomes 0.
pub(super) fn as_phase(ratio: f64) -> f64 {
    if ratio > 0.0 { ratio.min(1.0_f64.next_down()) } else { 0.0 }
}

/// The pattern of hashes that every clip with marks of its own repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    /// The marks in one repeat.
    pub len: i64,
    /// The first clip with the fewest marks. Clips with no marks of their own follow its cycle.
    pub model: usize,
}

/// The marks of each `(track, mirrored)`, or `None` if the clips can only go cycle for cycle.
pub(super) fn find(clips: &[(&Track, bool)]) -> Option<(Pattern, Vec<Marks>)> {
    let hash_sets = hashes_to_sync_by(clips);
    let shared = intersection(hash_sets.iter());
    let mut pattern: Option<Vec<u64>> = None;
    let mut found = Vec::with_capacity(clips.len());
    for (&(track, mirrored), hash_set) in clips.iter().zip(&hash_sets) {
        if hash_set.is_empty() {
            found.push(None);
            continue;
        }
        let (times, mut hashes): (Vec<f64>, Vec<u64>) =
            marked_events(track, mirrored, &shared).into_iter().unzip();
        hashes.truncate(shortest_repeat(&hashes)?);
        let start = least_rotation(&hashes);
        hashes.rotate_left(start);
        if *pattern.get_or_insert_with(|| hashes.clone()) != hashes {
            return None;
        }
        let (duration, pattern_start) = (track.duration(), start as i64);
        found.push(Some(Marks { duration, times, pattern_start, from_model: false }));
    }

    let (model, model_marks) = (found.iter().enumerate())
        .filter_map(|(clip, marks)| Some((clip, marks.as_ref()?)))
        .min_by_key(|(_, marks)| marks.len())?;
    let model_marks = model_marks.clone();
    let marks = (found.into_iter().zip(clips))
        .map(|(own, (track, _))| own.unwrap_or_else(|| model_marks.stretched(track.duration())))
        .collect();
    Some((Pattern { len: pattern?.len() as i64, model }, marks))
}

/// Each clip's distinct hashes, sorted. A stray gets none, as if it had no events.
fn hashes_to_sync_by(clips: &[(&Track, bool)]) -> Vec<Vec<u64>> {
    let mut sets = Vec::with_capacity(clips.len());
    // For each hash, the clips that have it.
    let mut holders = BTreeMap::<u64, Vec<usize>>::new();
    for (clip, &(track, mirrored)) in clips.iter().enumerate() {
        let mut set: Vec<u64> = track.events().iter().map(|e| e.sync_hash(mirrored)).collect();
        set.sort_unstable();
        set.dedup();
        set.iter().for_each(|&hash| holders.entry(hash).or_default().push(clip));
        sets.push(set);
    }
    if let Some(chosen) = clips_to_sync(&sets, holders.into_values()) {
        for (clip, set) in sets.iter_mut().enumerate() {
            if chosen.binary_search(&clip).is_err() {
                set.clear();
            }
        }
    }
    sets
}

/// Chooses among `candidates`, each of which is all the clips that have some hash. The other clips
/// are strays. `None` if no two clips share a hash.
///
/// Clips that share the most hashes are the most alike, however many others share a lone one. The
/// choice then widens to any candidate that contains it, so if all clips share a hash, none strays.
fn clips_to_sync(
    sets: &[Vec<u64>],
    candidates: impl Iterator<Item = Vec<usize>>,
) -> Option<Vec<usize>> {
    let distinct: BTreeSet<_> = candidates.filter(|clips| clips.len() > 1).collect();
    let mut ranked: Vec<_> = distinct.into_iter().collect();
    // The sort is stable, so on a tie the clips that joined first keep their marks.
    ranked.sort_by_cached_key(|clips| {
        Reverse((intersection(clips.iter().map(|&clip| &sets[clip])).len(), clips.len()))
    });
    ranked.into_iter().reduce(|chosen, next| {
        if chosen.iter().all(|clip| next.binary_search(clip).is_ok()) { next } else { chosen }
    })
}

/// The hashes that are in all of the sorted `sets`, leaving out empty sets.
fn intersection<'a>(sets: impl Iterator<Item = &'a Vec<u64>>) -> Vec<u64> {
    let mut sets = sets.filter(|set| !set.is_empty());
    let mut shared = sets.next().cloned().unwrap_or_default();
    for set in sets {
        shared.retain(|hash| set.binary_search(hash).is_ok());
    }
    shared
}

/// The time and hash of each event that is a mark.
fn marked_events(track: &Track, mirrored: bool, shared: &[u64]) -> Vec<(f64, u64)> {
    let mut events: Vec<(f64, u64)> = (track.in_time_order())
        .map(|event| (event.time(), event.sync_hash(mirrored)))
        .filter(|(_, hash)| shared.binary_search(hash).is_ok())
        .collect();
    events.dedup_by_key(|&mut (time, _)| time);
    if events.iter().any(|&(_, hash)| hash != events[0].1) {
        events.dedup_by_key(|&mut (_, hash)| hash);
        // If the last hash repeats across the loop's end, the first event is one of the repeats.
        if events[0].1 == events[events.len() - 1].1 {
            events.remove(0);
        }
    }
    events
}

/// The length of the shortest sequence that gives `hashes` when repeated: 2 for `L R L R`. `None`
/// if there are no hashes.
fn shortest_repeat(hashes: &[u64]) -> Option<usize> {
    let count = hashes.len();
    (1..=count).find(|&len| count.is_multiple_of(len) && hashes[len..] == hashes[..count - len])
}

/// The start of the lexicographically least rotation. Clips that begin at different places in one
/// pattern all agree on it.
///
/// Two candidate starts are compared until they differ. That rules out the greater one, and every
/// start within the part of it that matched, so the search takes linear time.
fn least_rotation(hashes: &[u64]) -> usize {
    let count = hashes.len();
    let (mut best, mut rival, mut matched) = (0, 1, 0);
    while rival < count && matched < count {
        let [ours, theirs] = [best, rival].map(|start| hashes[(start + matched) % count]);
        if ours == theirs {
            matched += 1;
            continue;
        }
        if ours < theirs {
            rival += matched + 1;
        } else {
            best = rival.max(best + matched + 1);
            rival = best + 1;
        }
        matched = 0;
    }
    best
}
