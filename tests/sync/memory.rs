//! Playing, copying and restoring a sync group allocate nothing.

use blendlane::sync::{Event, Group, Track};

use crate::allocations::allocations_in;
use crate::support::{CASES, Scene};

#[test]
fn steps_weights_seeks_and_crossings_allocate_nothing() {
    let events = [Event::from_hashes(0.0, 0, 1), Event::from_hashes(0.4, 1, 0)];
    let tracks = [Track::new(1.0, events), Track::new(0.7, events), Track::new(2.0, [])];
    let mut group = Group::new();
    let clips = tracks.map(|track| group.join(&track.unwrap(), true, 1.0).unwrap());

    let mut crossed = 0;
    let allocations = allocations_in(|| {
        for (frame, seconds) in [0.016, -0.5, 3.0, 1e9].into_iter().cycle().take(100).enumerate() {
            group.set_weight(clips[frame % 3], frame as f32).unwrap();
            group.seek(clips[frame % 3], 0.3).unwrap();
            group.step(seconds).unwrap();
            crossed += group.last_step(clips[0]).unwrap().crossings().take(5).fold(0, |n, _| n + 1);
        }
    });
    assert!(crossed > 100);
    assert_eq!(allocations, 0);
}

#[test]
fn a_rollback_across_a_join_or_a_leave_allocates_nothing_and_is_exact() {
    for seed in 0..CASES {
        let mut scene = Scene::under_way(seed);
        let before = scene.group.clone();
        scene.wander();
        scene.join_or_leave();
        let after = scene.group.clone();
        for source in [&before, &after, &before] {
            assert_eq!(allocations_in(|| scene.group.clone_from(source)), 0, "seed {seed}");
            assert_eq!(format!("{:?}", scene.group), format!("{source:?}"), "seed {seed}");
        }
    }
}

#[test]
fn a_copy_takes_on_any_other_group() {
    let mut copy = Group::new();
    for seed in 0..CASES {
        let mut scene = Scene::under_way(seed);
        copy.clone_from(&scene.group);
        assert_eq!(format!("{copy:?}"), format!("{:?}", scene.group), "seed {seed}");
        scene.wander();
        let bytes = scene.group.to_bytes();
        assert_eq!(allocations_in(|| copy.restore(&bytes).unwrap()), 0, "seed {seed}");
        assert_eq!(allocations_in(|| copy.clone_from(&scene.group)), 0, "seed {seed}");
    }
}
