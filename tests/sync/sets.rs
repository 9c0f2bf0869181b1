//! Which clips keep in step, and which keep their own clock.

use blendlane::sync::{Event, Group, Track};
use fastrand::Rng;

use crate::support::{CASES, Scene, assert_times, group_of, track};

/// A walk and a run, which may have more events than their feet.
fn gaits(extra: [&[(f64, char)]; 2]) -> [Track; 2] {
    let feet = [(1.0, [(0.0, 'L'), (0.5, 'R')]), (2.0, [(0.2, 'R'), (1.0, 'L')])];
    [0, 1].map(|gait| track(feet[gait].0, &[&feet[gait].1, extra[gait]].concat()))
}

#[test]
fn the_feet_stay_in_step_at_their_own_pace_whatever_else_is_in_the_group() {
    let others = [
        track(10.0, &[]),
        track(10.0, &[(3.0, 'B')]),
        track(4.0, &[(1.0, 'X'), (2.0, 'Y'), (3.0, 'Z')]),
        track(7.0, &[(1.0, 'X'), (2.0, 'Y'), (3.0, 'Z'), (4.0, 'B')]),
        // A shuffle of one foot, and a jump that lands on both.
        track(5.0, &[(0.4, 'L')]),
        track(3.0, &[(0.4, 'L'), (0.4, 'R')]),
    ];
    // Where both gaits have an event, it is at the same place in the stride.
    let extras: [[&[_]; 2]; 5] = [
        [&[], &[]],
        [&[(0.1, 'B')], &[]],
        [&[(0.1, 'X'), (0.2, 'Y'), (0.3, 'Z')], &[]],
        [&[(0.25, 'B')], &[(1.6, 'B')]],
        [&[(0.25, 'X'), (0.75, 'Y')], &[(1.6, 'X'), (0.6, 'Y')]],
    ];
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        let gaits = gaits(rng.choice(extras).unwrap());
        let mut tracks = Vec::from_iter(gaits.iter().zip([Some(0), Some(1)]));
        tracks.extend((0..rng.usize(..7)).map(|_| (rng.choice(&others).unwrap(), None)));
        rng.shuffle(&mut tracks);
        let (mut group, mut clips) = (Group::new(), [None; 2]);
        for (track, gait) in tracks {
            let clip = group.join(track, false, gait.map_or(rng.f32().round(), |_| 0.5)).unwrap();
            gait.inspect(|&gait| clips[gait] = Some(clip));
        }
        let clips = clips.map(Option::unwrap);
        group.seek(clips[0], 0.25).unwrap();
        assert_times(&group, clips, [0.25, 1.6]);
        group.step(1.5 + 0.425).unwrap();
        assert_times(&group, clips, [0.5, 0.2]);
    }
}

#[test]
fn with_no_sides_two_shared_events_come_before_one() {
    let walk = track(1.0, &[(0.0, 'X'), (0.1, 'B'), (0.5, 'Y')]);
    let run = track(2.0, &[(0.2, 'Y'), (1.0, 'X')]);
    let (mut group, clips) = group_of([track(10.0, &[(3.0, 'B')]), walk, run]);
    group.seek(clips[1], 0.25).unwrap();
    assert_times(&group, clips, [0.0, 0.25, 1.6]);
}

#[test]
fn each_set_has_its_own_pace_and_a_seek_moves_only_one() {
    let [walk, run] = gaits([&[], &[]]);
    let [calm, tired] = [6.0, 2.0].map(|seconds| track(seconds, &[(0.0, 'B')]));
    let (mut group, clips) = group_of([calm, walk, tired, run, track(9.0, &[])]);
    group.step(3.0).unwrap();
    group.seek(clips[1], 0.25).unwrap();
    assert_times(&group, clips, [4.5, 0.25, 1.5, 1.6, 3.0]);
}

#[test]
fn clips_whose_events_come_in_different_orders_meet_at_the_feet() {
    let (mut group, clips) = group_of(gaits([&[(0.1, 'B')], &[(0.3, 'B')]]).map(|gait| {
        // Neither clip starts with a foot.
        let early = Event::from_hashes(0.0, 'A'.into(), 'A'.into());
        Track::new(gait.duration(), [&[early], gait.events()].concat()).unwrap()
    }));
    group.seek(clips[0], 0.25).unwrap();
    assert_times(&group, clips, [0.25, 1.6]);

    let (mut group, clips) = group_of([
        track(1.0, &[(0.1, 'A'), (0.2, 'B'), (0.3, 'C')]),
        track(3.0, &[(0.1, 'C'), (0.2, 'B'), (0.9, 'A')]),
    ]);
    group.seek(clips[0], 0.6).unwrap();
    assert_times(&group, clips, [0.6, 2.4]);
}

#[test]
fn a_clip_that_shares_nothing_keeps_its_own_clock_and_fires_its_own_events() {
    for seed in 0..CASES {
        let [mut plain, mut scene] = [(); 2].map(|()| Scene::new(seed, false));
        let events = vec![Event::from_hashes(0.4, 9, 9); seed as usize % 2];
        let idle = scene.group.join(&Track::new(1.25, events).unwrap(), false, 1.0).unwrap();
        for scene in [&mut plain, &mut scene] {
            scene.group.step(0.3).unwrap();
            scene.join();
            scene.group.step(99.7).unwrap();
        }
        assert!(scene.times().iter().zip(plain.times()).all(|(a, b)| (a - b).abs() < 1e-9));
        assert!((scene.group.unwrapped_time(idle).unwrap() - 100.0).abs() < 1e-9, "seed {seed}");
        let fired = scene.group.last_step(idle).unwrap().crossings().count();
        assert_eq!(fired, 80 * (seed as usize % 2), "seed {seed}");
    }
}
