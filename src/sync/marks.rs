//! Marks: the times at which clips meet.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use super::position::Position;
use super::track::Track;

/// One clip's marks. Their numbers keep counting up from one loop to the next, so mark `len` is the
/// first of the next loop. Segment `n` runs from mark `n` to mark `n + 1`.
#[derive(Clone, Debug)]
pub(super) struct Marks {
    pub duration: f64,
    /// Never empty, ascending, and within the loop.
    times: Vec<f64>,
    /// The seconds of the segment that starts at each.
    lengths: Vec<f64>,
    /// A mark at which the pattern begins, and the marks in one repeat of it.
    pub pattern_start: i64,
    pub pattern_len: i64,
}

impl Marks {
    /// A single mark at time 0, for a clip that shares no events.
    pub fn whole_loop(duration: f64) -> Self {
        Self::new(duration, vec![0.0], 0, 1)
    }

    fn new(duration: f64, times: Vec<f64>, pattern_start: i64, pattern_len: i64) -> Self {
        let mut marks = Self { duration, times, lengths: Vec::new(), pattern_start, pattern_len };
        marks.lengths = (0..marks.len()).map(|segment| marks.seconds_for(segment, 1)).collect();
        marks
    }

    /// The events that have one of `hashes`, which must be at least one, and the pattern that they
    /// repeat. Clips that begin at different places in one pattern all give the same.
    pub fn of(track: &Track, mirrored: bool, hashes: &BTreeSet<u64>) -> (Self, Vec<u64>) {
        let mut events = Vec::from_iter(track.in_loop(mirrored).filter(|e| hashes.contains(&e.1)));
        events.dedup_by_key(|&mut (time, _)| time);
        if events.iter().any(|&(_, hash)| hash != events[0].1) {
            events.dedup_by_key(|&mut (_, hash)| hash);
            // If the last hash repeats across the loop's end, the first event is one of the repeats.
            if events[0].1 == events[events.len() - 1].1 {
                events.remove(0);
            }
        }
        let (times, mut pattern): (Vec<f64>, Vec<u64>) = events.into_iter().unzip();
        let all = pattern.len();
        let repeats =
            |&len: &usize| all.is_multiple_of(len) && pattern[len..] == pattern[..all - len];
        pattern.truncate((1..all).find(repeats).unwrap_or(all));
        let start = least_rotation(&pattern);
        pattern.rotate_left(start);
        (Self::new(track.duration(), times, start as i64, pattern.len() as i64), pattern)
    }

    pub fn len(&self) -> i64 {
        self.times.len() as i64
    }

    /// A mark's loop, and its number within that loop.
    #[inline]
    pub fn split(&self, mark: i64) -> (i64, i64) {
        let len = self.len();
        if (0..len).contains(&mark) {
            (0, mark)
        } else {
            (mark.div_euclid(len), mark.rem_euclid(len))
        }
    }

    fn mark(&self, number: i64) -> Position {
        let (loops, number) = self.split(number);
        Position { loops, time: self.times[number as usize] }
    }

    /// How long `count` segments last, from the start of `segment`.
    pub fn seconds_for(&self, segment: i64, count: i64) -> f64 {
        self.mark(segment + count).seconds_since(self.mark(segment), self.duration)
    }

    /// How long one segment lasts.
    #[inline]
    pub fn length(&self, segment: i64) -> f64 {
        self.lengths[self.split(segment).1 as usize]
    }

    /// The place that is `phase` of the way through `segment`.
    #[inline]
    pub fn position(&self, segment: i64, phase: f64) -> Position {
        self.mark(segment).plus(phase * self.length(segment), self.duration)
    }

    /// The segment and phase of a time in loop 0.
    pub fn locate(&self, time: f64) -> (i64, f64) {
        let segment = self.times.partition_point(|&mark| mark <= time) as i64 - 1;
        let into = Position { loops: 0, time }.seconds_since(self.mark(segment), self.duration);
        (segment, as_phase(into / self.length(segment)))
    }
}

/// Clamps a ratio to `0..1`, which rounding can push it out of. NaN becomes 0.
pub(super) fn as_phase(ratio: f64) -> f64 {
    if ratio > 0.0 { ratio.min(1.0_f64.next_down()) } else { 0.0 }
}

/// The start of the lexicographically least rotation.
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
