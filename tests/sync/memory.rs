//! Playing a sync group allocates nothing.

#[path = "common/allocations.rs"]
mod allocations;

use blendlane::sync::{Event, Group, Track};

#[test]
fn steps_weights_seeks_and_crossings_allocate_nothing() {
    let events = [Event::from_hashes(0.0, 0, 1), Event::from_hashes(0.4, 1, 0)];
    let tracks = [Track::new(1.0, events), Track::new(0.7, events), Track::new(2.0, [])];
    let mut group = Group::new();
    let clips = tracks.map(|track| group.join(&track.unwrap(), true, 1.0).unwrap());

    let mut crossed = 0;
    let allocations = allocations::allocations_in(|| {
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
