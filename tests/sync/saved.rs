//! A group written to bytes and restored.

use blendlane::sync::{ClipId, Group, Track};
use blendlane::{Error, RestoreFault};

use crate::support::{CASES, Scene, assert_times, group_of, track};

// Never write these again: every later release must read them.
/// Clips of `L R`, `L R` and `L`, of which the second is 0.15 s ahead of the first.
const VERSION_1: &[u8] = include_bytes!("group-1.bin");
/// `catching_up().to_bytes()`.
const VERSION_2: &[u8] = include_bytes!("group-2.bin");

fn tracks() -> [Track; 3] {
    [&[(0.5, 'X')][..], &[(0.7, 'X')], &[]]
        .map(|extra| track(1.0, &[&[(0.0, 'L'), (0.9, 'R')], extra].concat()))
}

/// The second clip is 0.15 s ahead of the others.
fn catching_up() -> Group {
    let [first, second, third] = tracks();
    let (mut group, [first, _]) = group_of([first, second]);
    group.seek(first, 2.5).unwrap();
    group.join(&third, false, 0.25).unwrap();
    group.step(0.2).unwrap();
    group
}

/// Restores a fresh group, and checks that a refusal changes nothing.
fn restored<const N: usize>(
    tracks: [Track; N],
    bytes: &[u8],
) -> Result<(Group, [ClipId; N]), RestoreFault> {
    let (mut group, clips) = group_of(tracks);
    let before = format!("{group:?}");
    match group.restore(bytes) {
        Ok(()) => Ok((group, clips)),
        Err(Error::CannotRestore { fault, .. }) => {
            assert_eq!(format!("{group:?}"), before);
            Err(fault)
        }
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn version_1_gives_each_clips_time_weight_and_last_step_and_plays_on_from_there() {
    let tracks = [&[(0.0, 'L'), (0.5, 'R')][..], &[(0.0, 'L'), (0.7, 'R')], &[(0.0, 'L')]];
    let (mut group, clips) = restored(tracks.map(|events| track(1.0, events)), VERSION_1).unwrap();
    assert_times(&group, clips, [0.7, 0.85, 0.7]);
    assert!((group.unwrapped_time(clips[0]).unwrap() - 2.7).abs() < 1e-12);
    assert_eq!(group.last_step(clips[0]).unwrap().crossings().collect::<Vec<_>>(), [1]);
    assert_eq!(group.to_bytes()[17 + 2 * 88 + 4..][..4], 0.25_f32.to_le_bytes());
    // The second clip is 0.03 s ahead of where the first puts it, and is back in phase by the mark.
    group.step(0.24).unwrap();
    assert_times(&group, clips, [0.0, 0.0, 0.94]);
}

#[test]
fn version_2_is_read_and_written_as_it_was() {
    let (mut group, clips) = restored(tracks(), VERSION_2).unwrap();
    assert_times(&group, clips, [0.7, 0.85, 0.7]);
    assert!((group.unwrapped_time(clips[0]).unwrap() - 2.7).abs() < 1e-12);
    assert_eq!(group.last_step(clips[0]).unwrap().crossings().collect::<Vec<_>>(), [2]);
    group.step(0.7).unwrap();
    assert_times(&group, clips, [0.4; 3]);
    assert_eq!(catching_up().to_bytes(), VERSION_2);
}

#[test]
fn a_late_joiner_plays_on_with_the_same_bits_under_its_own_ids() {
    for seed in 0..CASES {
        let (mut host, mut guest) = (Scene::under_way(seed), Scene::under_way(seed));
        guest.group = Group::new();
        for clip in &mut guest.clips {
            clip.id = guest.group.join(&clip.track, clip.mirrored, 0.0).unwrap();
        }
        guest.group.restore(&host.group.to_bytes()).unwrap();
        assert!(matches!(guest.group.time(host.clips[0].id), Err(Error::ForeignHandle { .. })));
        for _ in 0..4 {
            let [ours, theirs] = [&mut host, &mut guest].map(|scene| {
                let last = scene.group.last_step(scene.clips[0].id).unwrap().seconds();
                scene.join_or_leave();
                scene.wander();
                (last, scene.times(), scene.group.to_bytes())
            });
            assert_eq!(ours, theirs, "seed {seed}");
        }
    }
    Group::new().restore(&Group::new().to_bytes()).unwrap();
}

#[test]
fn bytes_for_other_tracks_are_refused() {
    let message = |result: Result<(), RestoreFault>| result.unwrap_err().to_string();
    let [first, second, third] = tracks();
    let fewer = restored([first.clone(), second.clone()], VERSION_2).map(drop);
    assert_eq!(message(fewer), "the bytes hold 3 clips, but the group has 2");
    for other in [track(1.5, &[(0.0, 'L')]), track(1.0, &[(0.1, 'L')]), track(1.0, &[(0.0, 'R')])] {
        let changed = restored([first.clone(), second.clone(), other], VERSION_2).map(drop);
        assert_eq!(message(changed), "clip 2 was saved with another track, or the other mirroring");
    }
    let (mut group, _) = group_of([first, second]);
    group.join(&third, true, 1.0).unwrap();
    assert!(group.restore(VERSION_2).unwrap_err().to_string().contains("clip 2 was saved"));
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    let damaged =
        |bytes: &[u8]| matches!(restored(tracks(), bytes), Err(RestoreFault::Damaged { .. }));
    assert!((0..VERSION_2.len()).all(|length| damaged(&VERSION_2[..length])));
    assert!(damaged(&[VERSION_2, &[0]].concat()));
    for bit in 0..8 * VERSION_2.len() {
        let mut bytes = VERSION_2.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let fault = restored(tracks(), &bytes).unwrap_err();
        match bit {
            0..64 => assert_eq!(fault, RestoreFault::WrongKind),
            65 => assert_eq!(fault.to_string(), "the bytes are damaged: the version is wrong"),
            64..96 => assert!(matches!(fault, RestoreFault::LaterVersion { .. })),
            _ => assert!(matches!(fault, RestoreFault::Damaged { .. }), "bit {bit}"),
        }
    }
}

#[test]
fn wrong_values_under_a_right_checksum_are_refused_or_play_at_their_usual_speed() {
    let extremes = [f64::NAN, f64::INFINITY, -1.0, 1e300].map(f64::to_bits);
    let (end, mut refused) = (VERSION_2.len() - 4, 0);
    for offset in 16..=end - 8 {
        for value in extremes.into_iter().chain([0, i64::MAX as u64, 1 << 63, 1 << 52, 1 << 40]) {
            let mut bytes = VERSION_2[..end].to_vec();
            bytes[offset..offset + 8].copy_from_slice(&value.to_le_bytes());
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            let Ok((mut group, clips)) = restored(tracks(), &bytes) else {
                refused += 1;
                continue;
            };
            for seconds in [0.3, -7.0] {
                group.step(seconds).unwrap();
                for clip in clips {
                    let step = group.last_step(clip).unwrap();
                    assert!((0.0..1.0).contains(&step.end()));
                    assert!((0.5..2.0).contains(&(step.seconds() / seconds)), "at {offset}");
                    assert!(step.crossings().last().is_none_or(|index| index < 3));
                }
            }
            group.leave(clips[0]).unwrap();
        }
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn loops_that_agree_but_leave_no_room_to_play_are_refused() {
    let mut bytes = VERSION_2[..VERSION_2.len() - 4].to_vec();
    // The first clip's loops, and those of its origin and of both ends of its last step.
    for offset in [25, 57, 73, 89] {
        bytes[offset..offset + 8].copy_from_slice(&i64::MAX.to_le_bytes());
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    assert!(matches!(restored(tracks(), &bytes), Err(RestoreFault::Damaged { .. })));
}

#[test]
fn whatever_a_group_reaches_can_be_restored() {
    for seed in 0..CASES {
        let mut scene = Scene::under_way(seed);
        for _ in 0..12 {
            let seconds = scene.rng.choice([0.0, 1e-18, 0.01, -0.3, 1e13, -1e13]).unwrap();
            match scene.rng.u8(..5) {
                0 => scene.join_or_leave(),
                1 => scene.reweigh(),
                2 => scene.group.seek(scene.clips[0].id, seconds).unwrap(),
                _ => scene.group.step(seconds).unwrap(),
            }
            assert_eq!(scene.group.restore(&scene.group.to_bytes()), Ok(()), "seed {seed}");
        }
    }
}
