//! Chooses the marks: the times at which the clips of a group meet.

use alloc::vec;
use alloc::vec::Vec;

use super::position::Position;
use super::track::Track;

/// One clip's marks. A mark's number counts on through the loops, so that mark `len` is mark 0 of
/// the next loop. Segment `n` runs from mark `n` to mark `n + 1`.
#[derive(Clone, Debug)]
pub(super) struct Marks {
    duration: f64,
    /// Never empty, ascending, and within the loop.
    times: Vec<f64>,
    /// A mark at which the group's pattern begins.
    pub pattern_start: i64,
}

impl Marks {
    /// The one mark of a clip that follows cycle for cycle.
    pub fn whole_cycle(duration: f64) -> Self {
        Self { duration, times: vec![0.0], pattern_start: 0 }
    }

    /// The same marks at the same fractions of another duration.
    fn stretched(&self, duration: f64) -> Self {
        let times = self.times.iter().map(|time| time / self.duration * duration).collect();
        Self { duration, times, pattern_start: self.pattern_start }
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

/// Brings a ratio that rounding has pushed out of `0..1`, or made NaN, back into it.
pub(super) fn as_phase(ratio: f64) -> f64 {
    if ratio > 0.0 { ratio.min(1.0_f64.next_down()) } else { 0.0 }
}

/// The pattern of hashes that every clip with events repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pattern {
    /// The marks in one repeat.
    pub len: i64,
    /// The clip whose cycle the clips with no events follow: the first with the fewest marks.
    pub model: usize,
}

/// The marks of each `(track, mirrored)`, or `None` if the clips can only go cycle for cycle.
pub(super) fn find(clips: &[(&Track, bool)]) -> Option<(Pattern, Vec<Marks>)> {
    let shared = shared_hashes(clips);
    let mut pattern: Option<Vec<u64>> = None;
    let mut found = Vec::with_capacity(clips.len());
    for &(track, mirrored) in clips {
        if track.events().is_empty() {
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
        found.push(Some(Marks { duration: track.duration(), times, pattern_start: start as i64 }));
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

/// The hashes that every clip with events has, sorted.
fn shared_hashes(clips: &[(&Track, bool)]) -> Vec<u64> {
    (clips.iter().filter(|(track, _)| !track.events().is_empty()))
        .map(|&(track, mirrored)| {
            let mut own: Vec<u64> = track.events().iter().map(|e| e.sync_hash(mirrored)).collect();
            own.sort_unstable();
            own.dedup();
            own
        })
        .reduce(|mut shared, own| {
            shared.retain(|hash| own.binary_search(hash).is_ok());
            shared
        })
        .unwrap_or_default()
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
        // A run that wraps past the end began there.
        if events[0].1 == events[events.len() - 1].1 {
            events.remove(0);
        }
    }
    events
}

/// The length of the shortest sequence that `hashes` is whole repeats of. `None` if it is empty.
fn shortest_repeat(hashes: &[u64]) -> Option<usize> {
    let count = hashes.len();
    (1..=count).find(|&len| count.is_multiple_of(len) && hashes[len..] == hashes[..count - len])
}

/// Where the rotation that sorts first begins, which is the same place in every rotation of one
/// pattern. Of two candidates, the one that compares greater is out, with all that it matched.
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
