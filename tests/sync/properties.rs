//! What a sync group promises, on seeded random clips.

use blendlane::sync::{ClipId, Event, Group, Track};
use fastrand::Rng;

const CASES: u64 = 400;

struct Playing {
    id: ClipId,
    track: Track,
    mirrored: bool,
}

/// A group and its clips. Most clips of a scene repeat one pattern, from any place in it.
struct Scene {
    rng: Rng,
    pattern: Vec<u64>,
    /// Whether clips may also have no events, or any events at all.
    unruly: bool,
    group: Group,
    clips: Vec<Playing>,
}

impl Scene {
    fn new(seed: u64, unruly: bool) -> Self {
        let mut rng = Rng::with_seed(seed);
        let patterns: [&[u64]; 6] =
            [&[0], &[0, 1], &[0, 2, 1, 3], &[0, 1, 0, 2], &[2, 0, 1, 0, 1], &[1, 0, 2, 0, 1, 2, 0]];
        let pattern = rng.choice(patterns).unwrap().to_vec();
        let mut scene = Self { rng, pattern, unruly, group: Group::new(), clips: Vec::new() };
        for _ in 0..scene.rng.usize(1..5) {
            scene.join();
        }
        scene
    }

    /// A scene part-way through play, in which clips may still be catching up.
    fn under_way(seed: u64) -> Self {
        let mut scene = Self::new(seed, true);
        for _ in 0..scene.rng.usize(0..4) {
            scene.wander();
            scene.join_or_leave();
        }
        scene
    }

    fn weight(&mut self) -> f32 {
        if self.rng.bool() { 0.0 } else { self.rng.f32() }
    }

    fn join(&mut self) {
        let (rng, mut hashes) = (&mut self.rng, self.pattern.clone());
        hashes.rotate_left(rng.usize(..self.pattern.len()));
        hashes = hashes.repeat(rng.usize(1..4));
        let duration = 0.5 + 2.0 * rng.f64();
        let slot = duration / hashes.len() as f64;
        let mut events: Vec<(f64, u64)> = (hashes.into_iter().enumerate())
            .map(|(index, hash)| ((index as f64 + 0.6 * rng.f64()) * slot, hash))
            .collect();
        if self.unruly && rng.u8(..3) == 0 {
            // On a coarse grid, events coincide and fall on the clip's ends.
            let event = |rng: &mut Rng| (f64::from(rng.u8(..=8)) / 8.0 * duration, rng.u64(..3));
            events = (0..rng.choice([0, 0, 1, 3, 8]).unwrap()).map(|_| event(rng)).collect();
        }
        let mirrored = rng.bool();
        let events = events.into_iter().map(|(time, hash)| {
            let plain = hash ^ u64::from(mirrored);
            Event::from_hashes(time, plain, plain ^ 1)
        });
        let (track, weight) = (Track::new(duration, events).unwrap(), self.weight());
        let id = self.group.join(&track, mirrored, weight).unwrap();
        self.clips.push(Playing { id, track, mirrored });
    }

    fn join_or_leave(&mut self) {
        if self.clips.len() > 1 && self.rng.bool() {
            let clip = self.clips.remove(self.rng.usize(..self.clips.len()));
            self.group.leave(clip.id).unwrap();
        } else {
            self.join();
        }
    }

    fn reweigh(&mut self) {
        for index in 0..self.clips.len() {
            let weight = self.weight();
            self.group.set_weight(self.clips[index].id, weight).unwrap();
        }
    }

    fn wander(&mut self) {
        self.group.step(self.rng.f64() * 6.0 - 3.0).unwrap();
    }

    fn times(&self) -> Vec<f64> {
        self.clips.iter().map(|clip| self.group.unwrapped_time(clip.id).unwrap()).collect()
    }

    #[track_caller]
    fn assert_same_times(&self, other: &Group, seed: u64) {
        for Playing { id, track, .. } in &self.clips {
            let apart = (self.group.time(*id).unwrap() - other.time(*id).unwrap()).abs();
            assert!(apart.min(track.duration() - apart) < 1e-6, "seed {seed}: {apart} s apart");
            let unwrapped = [&self.group, other].map(|group| group.unwrapped_time(*id).unwrap());
            assert!((unwrapped[0] - unwrapped[1]).abs() < 1e-3, "seed {seed}: loops differ");
        }
    }

    /// For clips whose events are all marks: each is as far between the same pair of hashes.
    #[track_caller]
    fn assert_in_phase(&self, seed: u64) {
        let place = |Playing { id, track, mirrored }: &Playing| {
            let time = self.group.time(*id).unwrap();
            let segment = track.segment_at(time).unwrap();
            let hashes = segment.events().map(|index| track.events()[index].sync_hash(*mirrored));
            (hashes, (time - segment.start()).rem_euclid(track.duration()) / segment.length())
        };
        assert!(self.group.follows_marks(), "seed {seed}");
        let first = place(&self.clips[0]);
        for other in self.clips.iter().map(place) {
            assert_eq!(other.0, first.0, "seed {seed}");
            assert!((other.1 - first.1).abs() < 1e-9, "seed {seed}: {other:?} and {first:?}");
        }
    }
}

#[test]
fn clips_join_in_phase_and_stay_in_phase() {
    for seed in 0..CASES {
        let mut scene = Scene::new(seed, false);
        for _ in 0..6 {
            scene.assert_in_phase(seed);
            scene.reweigh();
            scene.wander();
            scene.assert_in_phase(seed);
            scene.join_or_leave();
        }
        scene.group.step(1e9).unwrap();
        scene.assert_in_phase(seed);
    }
}

#[test]
fn clips_are_back_in_phase_two_loops_after_a_misfit_leaves() {
    for seed in 0..CASES {
        let mut scene = Scene::new(seed, false);
        let misfit = Track::new(1.0, [Event::from_hashes(0.0, 9, 9)]).unwrap();
        let misfit = scene.group.join(&misfit, false, 1.0).unwrap();
        scene.wander();
        scene.group.leave(misfit).unwrap();
        let start = scene.times();
        while (scene.times().iter().zip(&start).zip(&scene.clips))
            .any(|((now, start), clip)| now - start < 2.5 * clip.track.duration())
        {
            scene.group.step(0.25).unwrap();
        }
        scene.assert_in_phase(seed);
    }
}

#[test]
fn a_clip_with_no_events_keeps_the_cycle_of_the_clip_with_the_fewest() {
    for seed in 0..CASES {
        let mut scene = Scene::new(seed, false);
        scene.wander();
        let follower = scene.group.join(&Track::new(3.0, []).unwrap(), false, 1.0).unwrap();
        for _ in 0..4 {
            scene.assert_in_phase(seed);
            let model = scene.clips.iter().min_by_key(|clip| clip.track.events().len()).unwrap();
            let expected = scene.group.time(model.id).unwrap() / model.track.duration() * 3.0;
            assert!((scene.group.time(follower).unwrap() - expected).abs() < 1e-9, "seed {seed}");
            scene.wander();
        }
    }
}

#[test]
fn no_clip_jumps_or_freezes_when_weights_or_clips_change() {
    // A clip's speed is the ratio of two segments, which last from 1/105 s to 2.5 s, give or take
    // a quarter to catch up.
    const SPEEDS: std::ops::Range<f64> = 0.002..400.0;
    for seed in 0..CASES {
        let mut scene = Scene::under_way(seed);
        for _ in 0..12 {
            scene.wander();
            let before = scene.group.clone();
            scene.reweigh();
            scene.join_or_leave();
            let times = scene.times();
            for (clip, &time) in scene.clips.iter().zip(&times) {
                assert_eq!(before.unwrapped_time(clip.id).unwrap_or(time), time, "seed {seed}");
            }
            let seconds = if scene.rng.bool() { 1e-8 } else { -1e-8 };
            scene.group.step(seconds).unwrap();
            for (after, before) in scene.times().into_iter().zip(times) {
                let speed = (after - before) / seconds;
                assert!(SPEEDS.contains(&speed), "seed {seed}: speed {speed}");
            }
        }
    }
}

#[test]
fn one_long_step_lands_where_many_short_ones_do() {
    for seed in 0..CASES {
        for total in [0.7, -3.0, 40.0, 1e9, -1e9] {
            let mut scene = Scene::under_way(seed);
            let mut at_once = scene.group.clone();
            at_once.step(total).unwrap();
            for _ in 0..64 {
                scene.group.step(total / 64.0).unwrap();
            }
            scene.assert_same_times(&at_once, seed);
        }
    }
}

#[test]
fn an_hour_of_frames_does_not_drift() {
    let mut scene = Scene::under_way(1);
    let mut at_once = scene.group.clone();
    at_once.step(3600.0).unwrap();
    for _ in 0..3600 * 60 {
        scene.group.step(1.0 / 60.0).unwrap();
    }
    scene.assert_same_times(&at_once, 1);
}

#[test]
fn stepping_back_returns_to_the_start() {
    for seed in 0..CASES {
        for seconds in [0.01, -0.4, 7.0, 1e9, -1e9] {
            let mut scene = Scene::under_way(seed);
            let start = scene.group.clone();
            scene.group.step(seconds).unwrap();
            scene.group.step(-seconds).unwrap();
            scene.assert_same_times(&start, seed);
        }
    }
}

#[test]
fn the_weighted_mean_of_the_clips_steps_is_the_step() {
    for seed in 0..CASES {
        let mut scene = Scene::new(seed, true);
        let weights: Vec<f32> = (0..scene.clips.len()).map(|_| 0.1 + scene.rng.f32()).collect();
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        for (clip, &weight) in scene.clips.iter().zip(&weights) {
            scene.group.set_weight(clip.id, weight).unwrap();
        }
        for seconds in [0.02, 5.0, -0.3, 1e9] {
            scene.group.step(seconds).unwrap();
            let played = |clip: &Playing| scene.group.last_step(clip.id).unwrap().seconds();
            let sum: f64 =
                scene.clips.iter().zip(&weights).map(|(c, &w)| played(c) * f64::from(w)).sum();
            assert!((sum / total - seconds).abs() < 1e-6, "seed {seed}");
        }
    }
}

#[test]
fn each_crossing_is_reported_once_and_in_order() {
    for seed in 0..CASES {
        let mut scene = Scene::under_way(seed);
        let (id, track) = (scene.clips[0].id, scene.clips[0].track.clone());
        let start = scene.group.time(id).unwrap();
        let sign = if scene.rng.bool() { 1.0 } else { -1.0 };
        let (mut crossed, mut loops) = (Vec::new(), 0);
        for _ in 0..40 {
            let seconds = scene.rng.choice([0.0, 1e-17, 0.125, 0.3, 2.0]).unwrap();
            scene.reweigh();
            scene.group.step(sign * seconds).unwrap();
            let step = scene.group.last_step(id).unwrap();
            crossed.extend(step.crossings());
            loops += step.loops();
        }

        let (from, to) = ((0, start), (loops, scene.group.time(id).unwrap()));
        let mut every: Vec<_> = (loops.min(0)..=loops.max(0))
            .flat_map(|n| track.events().iter().enumerate().map(move |(i, e)| ((n, e.time()), i)))
            .filter(|&(at, _)| (from <= at && at < to) || (to < at && at <= from))
            .collect();
        every.sort_by(|a, b| a.partial_cmp(b).unwrap());
        if sign < 0.0 {
            every.reverse();
        }
        assert_eq!(crossed, every.iter().map(|&(_, i)| i).collect::<Vec<_>>(), "seed {seed}");
    }
}
