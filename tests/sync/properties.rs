//! What a sync group promises, on seeded random clips.

use blendlane::sync::{Event, Track};

use crate::support::{CASES, Playing, Scene};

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
        // It has only two of the pattern's events, so the others stop being marks.
        let misfit =
            Track::new(1.0, [0, 1].map(|i| Event::from_hashes(i as f64 / 2.0, i, i))).unwrap();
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

        // An event within rounding of where the clip starts or ends counts as there.
        let (duration, end) = (track.duration(), scene.group.time(id).unwrap());
        let [from, to] = [start, loops as f64 * duration + end].map(|t| sign * t - 1e-6 * duration);
        let events = track.events().iter().enumerate();
        let mut every: Vec<_> = (loops.min(0) - 1..=loops.max(0) + 1)
            .flat_map(|n| events.clone().map(move |(i, e)| ((n, e.time()), i)))
            .filter(|&((n, time), _)| (from..to).contains(&(sign * (n as f64 * duration + time))))
            .collect();
        every.sort_by(|a, b| a.partial_cmp(b).unwrap());
        if sign < 0.0 {
            every.reverse();
        }
        assert_eq!(crossed, every.iter().map(|&(_, i)| i).collect::<Vec<_>>(), "seed {seed}");
    }
}
