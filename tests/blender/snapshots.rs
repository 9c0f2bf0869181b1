//! A clone is a snapshot, for undo and rollback.

use blendlane::Blender;
use blendlane::Mode::{Absolute, Additive};
use blendlane::Weights::Uniform;

use crate::common::allocations::allocations_in;
use crate::{assert_stale, results};

#[test]
fn handles_work_in_a_copy_which_is_independent() {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(1.0).unwrap();
    let input = blender.add(Additive, channel, 2.0, 1.0).unwrap();
    let mut copy = blender.clone();
    copy.set_value(input, 5.0).unwrap();
    blender.remove(input).unwrap();
    assert_eq!((results(&mut blender), results(&mut copy)), (vec![1.0], vec![6.0]));
}

#[test]
fn a_handle_made_after_the_snapshot_is_stale_until_its_own_state_returns() {
    type Restore = fn(&mut Blender<f32>, &Blender<f32>);
    let restorers: [Restore; 2] =
        [|blender, snapshot| blender.clone_from(snapshot), |blender, from| *blender = from.clone()];
    for restore in restorers {
        let mut blender = Blender::<f32>::new();
        let (undo, mut abandoned) = (blender.clone(), Vec::new());
        for round in 0..4 {
            // Each round makes the same calls from the same state, and so reuses the same slots.
            let channel = blender.allocate(0.0).unwrap();
            let input = blender.add(Absolute, channel, round as f32, 1.0).unwrap();
            for &(channel, input, _) in &abandoned {
                assert_stale(blender.initial(channel), "channel");
                assert_stale(blender.value(input), "input");
            }
            abandoned.push((channel, input, blender.clone()));
            restore(&mut blender, &undo);
            assert_stale(blender.value(input), "input");
        }
        restore(&mut blender, &abandoned[2].2);
        assert_eq!(blender.value(abandoned[2].1), Ok(2.0));
    }
}

#[test]
fn restoring_replaces_the_settings_and_handles_of_an_unrelated_blender() {
    let (mut source, mut target) = (Blender::<f32>::new(), Blender::new());
    let (kept, lost) = (source.allocate(3.0).unwrap(), target.allocate(4.0).unwrap());
    source.set_threshold(0.5).unwrap();
    target.clone_from(&source);
    assert_eq!((target.initial(kept), target.threshold()), (Ok(3.0), 0.5));
    assert_eq!(
        target.initial(lost),
        Err(blendlane::Error::ForeignHandle { argument: "channel", position: None })
    );
}

#[test]
fn a_host_that_skips_idle_frames_sees_an_undo() {
    let mut blender = Blender::<f32>::new();
    let channel = blender.allocate(1.0).unwrap();
    results(&mut blender);
    let idle = blender.clone();
    blender.set_initial(channel, 2.0).unwrap();
    results(&mut blender);
    blender.clone_from(&idle);
    assert!(blender.has_work() && idle.clone().has_work());
}

#[test]
fn taking_and_restoring_a_snapshot_reuse_its_memory() {
    let mut blender = Blender::<f32>::new();
    let channels = blender.allocate_many(&[0.0; 3000]).unwrap();
    let add = |some: &[_]| {
        blender.add_track(Absolute, some, &[1.0; 100][..some.len()], Uniform(0.5)).unwrap()
    };
    let tracks: Vec<_> = channels.chunks(100).chain(channels.chunks(10)).map(add).collect();
    blender.set_level(tracks[0], 1).unwrap();
    let (mut snapshot, before) = (blender.clone(), results(&mut blender));
    snapshot.clone_from(&blender);
    let allocations = allocations_in(|| {
        snapshot.clone_from(&blender);
        blender.write_tracks(&tracks, &[2.0; 6000]).unwrap();
        blender.clone_from(&snapshot);
    });
    assert_eq!((allocations, results(&mut blender)), (0, before.clone()));

    blender.remove_track(tracks[5]).unwrap();
    let undone = allocation_counter::measure(|| blender.clone_from(&snapshot));
    let whole = allocation_counter::measure(|| drop(snapshot.clone()));
    assert!(4 * undone.bytes_total < whole.bytes_total, "{undone:?} {whole:?}");
    assert_eq!(results(&mut blender), before);
}
