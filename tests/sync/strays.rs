//! A clip whose events do not match the others' leaves their marks alone.

use blendlane::sync::{Event, Group, Track};

use crate::support::{CASES, Scene, assert_times, group_of, track};

fn walk_and_run() -> [Track; 2] {
    [track(1.0, &[(0.0, 'L'), (0.5, 'R')]), track(2.0, &[(0.2, 'R'), (1.0, 'L')])]
}

#[test]
fn the_feet_stay_in_step_wherever_the_stray_joins() {
    let [walk, run] = walk_and_run();
    for place in 0..3 {
        let mut tracks = [track(10.0, &[(3.0, 'X')]), walk.clone(), run.clone()];
        let mut times = [2.5, 0.25, 1.6];
        tracks.swap(0, place);
        times.swap(0, place);
        let (mut group, clips) = group_of(tracks);
        group.seek(clips[place], 2.5).unwrap();
        assert!(group.follows_marks());
        if place == 2 {
            // The run now joins first, so the stray follows its cycle.
            times = [0.5, 0.6875, 2.5];
        }
        assert_times(&group, clips, times);
    }
}

#[test]
fn idles_that_share_an_event_leave_the_feet_in_step_in_any_number_and_order() {
    let ([plain_walk, run], idle) = (walk_and_run(), track(10.0, &[(3.0, 'B')]));
    let breathing_walk = track(1.0, &[(0.0, 'L'), (0.1, 'B'), (0.5, 'R')]);
    for walk in [plain_walk, breathing_walk] {
        for (before, after, walks) in [(1, 0, 1), (2, 0, 1), (0, 3, 1), (4, 4, 1), (2, 1, 2)] {
            let mut group = Group::new();
            let [_, walk, run, _] = [(&idle, before), (&walk, walks), (&run, 1), (&idle, after)]
                .map(|(track, count)| {
                    (0..count).fold(None, |_, _| Some(group.join(track, false, 0.0).unwrap()))
                });
            let clips = [walk.unwrap(), run.unwrap()];
            group.seek(clips[0], 0.25).unwrap();
            assert_times(&group, clips, [0.25, 1.6]);
        }
    }
}

#[test]
fn among_clips_that_share_as_many_hashes_the_most_win_and_then_the_earliest() {
    for [own, other] in [['A', 'Z'], ['Z', 'A']] {
        let [early, late] = [0.0, 0.5].map(|time| track(1.0, &[(time, own)]));
        let rival = track(1.0, &[(0.3, other)]);
        let (mut group, [early, late, ..]) = group_of([early, late, rival.clone(), rival.clone()]);
        group.seek(early, 0.25).unwrap();
        assert_times(&group, [late], [0.75]);
        group.join(&rival, false, 0.0).unwrap();
        group.seek(early, 0.25).unwrap();
        assert_times(&group, [late], [0.25]);
    }
}

#[test]
fn a_clip_with_only_one_of_the_feet_is_no_stray() {
    let ([walk, run], idle) = (walk_and_run(), track(10.0, &[(3.0, 'B')]));
    let hop = track(1.0, &[(0.4, 'L')]);
    let (mut group, [_, _, _, _, clips @ ..]) =
        group_of([idle.clone(), idle.clone(), idle.clone(), idle, walk, run, hop]);
    group.seek(clips[0], 0.25).unwrap();
    assert_times(&group, clips, [0.25, 1.5, 0.65]);
}

#[test]
fn a_stray_plays_with_the_bits_of_a_clip_with_no_events_and_still_fires_its_own() {
    for seed in 0..CASES {
        let [with_stray, with_silent] = [1, 0].map(|events| {
            let mut scene = Scene::new(seed, false);
            scene.join();
            scene.wander();
            let extra = Track::new(1.3, vec![Event::from_hashes(0.4, 9, 9); events]).unwrap();
            let extra = scene.group.join(&extra, false, scene.rng.f32().round()).unwrap();
            let mut times = Vec::new();
            scene.wander();
            scene.assert_in_phase(seed);
            for _ in 0..5 {
                scene.wander();
                times.extend(scene.times());
                times.push(scene.group.unwrapped_time(extra).unwrap());
                scene.join();
            }
            scene.group.step(100.0).unwrap();
            let fired = scene.group.last_step(extra).unwrap().crossings().count();
            assert_eq!(fired > 0, events > 0, "seed {seed}");
            times
        });
        assert_eq!(with_stray, with_silent, "seed {seed}");
    }
}
