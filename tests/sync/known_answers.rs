//! Events, tracks and groups on small inputs with known answers.

use approx::assert_abs_diff_eq;
use blendlane::Error;
use blendlane::pose::{Axis, Clip, RootMotion, Skeleton, Transform, Wrap};
use blendlane::sync::{Direction, Event, Group, Syncable, Track, TwoStringEvent, hash};

use crate::support::{assert_times, group_of, track};

#[test]
fn hashes_are_fnv_1a() {
    assert_eq!(hash(""), 0xcbf2_9ce4_8422_2325);
    assert_eq!(hash("Left"), 0xa5c3_71b4_bb75_e590);
    assert_eq!(hash("Right"), 0x3669_91b9_c928_7765);
}

#[test]
fn the_default_hash_is_of_the_type_name_and_ignores_mirroring() {
    #[derive(PartialEq)]
    struct Beat(u8);
    impl Syncable for Beat {
        const TYPE_NAME: &str = "Beat";
    }
    impl std::fmt::Display for Beat {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "beat {}", self.0)
        }
    }
    assert_eq!([Beat(1).sync_hash(false), Beat(2).sync_hash(true)], [hash("Beat"); 2]);
    assert!(Beat(1).eq_ignoring_empty(&Beat(1)) && !Beat(1).eq_ignoring_empty(&Beat(2)));
}

#[test]
fn two_string_events_hash_compare_and_print() {
    let bare = TwoStringEvent::new("Left");
    let full = bare.clone().with_parameters("mud").with_mirror_subject("Right");
    assert_eq!([full.sync_hash(false), full.sync_hash(true)], [hash("Left"), hash("Right")]);
    assert_eq!(bare.sync_hash(true), hash("Left"));

    assert_ne!(bare, full);
    assert!(bare.eq_ignoring_empty(&full) && !full.eq_ignoring_empty(&bare));
    assert!(!TwoStringEvent::new("Right").eq_ignoring_empty(&full));
    assert!(!bare.clone().with_parameters("snow").eq_ignoring_empty(&full));
    assert!(!bare.clone().with_mirror_subject("Left").eq_ignoring_empty(&full));
    assert_eq!([bare.to_string(), full.to_string()], ["Left", "Left (mud), mirrored Right"]);
}

#[test]
fn indices_are_places_in_the_list_given() {
    let track = track(2.0, &[(1.5, 'L'), (2.0, 'X'), (0.5, 'R')]);
    assert_eq!(track.events()[1].time(), 2.0);
    let first = track.segment_at(0.25).unwrap();
    assert_eq!((first.events(), first.start(), first.length()), ([1, 2], 0.0, 0.5));
    let last = track.segment_at(-0.25).unwrap();
    assert_eq!((last.events(), last.start(), last.length()), ([0, 1], 1.5, 0.5));
    assert_eq!(track.step(0.0, 2.0).unwrap().crossings().collect::<Vec<_>>(), [1, 2, 0]);
    assert_eq!(track.segment_at(f64::NAN), None);

    let find = |from, mirrored| {
        let found =
            track.find_segment(from, ['L'.into(), 'R'.into()], Direction::Forward, mirrored);
        found.map(|segment| segment.events())
    };
    assert_eq!([find(0, false), find(0, true), find(3, true)], [None, Some([2, 0]), None]);
}

#[test]
fn events_are_not_lost_backward() {
    let track = track(1.0, &[(0.0, 'L'), (0.9, 'R')]);
    let step = track.step(0.1, -0.3).unwrap();
    assert_eq!(step.crossings().collect::<Vec<_>>(), [0, 1]);
    assert_abs_diff_eq!(step.end(), 0.8, epsilon = 1e-12);
    assert_eq!(step.loops(), -1);
}

#[test]
fn a_step_can_be_longer_than_the_clip() {
    let track = track(1.0, &[(0.5, 'L')]);
    let (mut group, [clip]) = group_of([track.clone()]);
    group.seek(clip, 0.1).unwrap();
    group.step(2.5).unwrap();
    for step in [track.step(0.1, 2.5).unwrap(), group.last_step(clip).unwrap()] {
        assert_abs_diff_eq!(step.end(), 0.6, epsilon = 1e-12);
        assert_abs_diff_eq!(step.seconds(), 2.5, epsilon = 1e-12);
        assert_eq!((step.loops(), step.crossings().collect()), (2, vec![0; 3]));
    }
    assert_abs_diff_eq!(group.unwrapped_time(clip).unwrap(), 2.6, epsilon = 1e-12);
}

#[test]
fn a_step_drives_root_motion_across_loops() {
    let skeleton = Skeleton::new(["Root"], &[None], &[Transform::IDENTITY]).unwrap();
    let mut motion = Clip::new(1, 0, 1.0).unwrap();
    for z in [0.0, 2.0] {
        motion
            .push_frame(&[Transform { translation: [0.0, 0.0, z], ..Transform::IDENTITY }], &[])
            .unwrap();
    }
    let root = RootMotion::extract(&mut motion, &skeleton, 0, Axis::Y).unwrap();

    let (mut group, [clip]) = group_of([track(1.0, &[(0.5, 'L')])]);
    group.seek(clip, 0.1).unwrap();
    for (seconds, distance) in [(2.5, 5.0), (-0.75, -1.5)] {
        group.step(seconds).unwrap();
        let step = group.last_step(clip).unwrap();
        let moved = root.step(step.start(), step.start() + step.seconds(), Wrap::Loop).unwrap();
        assert_abs_diff_eq!(&moved.translation()[..], &[0.0, 0.0, distance][..], epsilon = 1e-9);
    }
}

#[test]
fn the_crossings_of_a_huge_step_are_lazy() {
    let track = track(1.0, &[(0.25, 'L'), (0.75, 'R')]);
    for (seconds, first, last) in [(1e9, 1, 0), (-1e9, 0, 1)] {
        let crossings = track.step(0.5, seconds).unwrap().crossings();
        assert_eq!(crossings.clone().count(), 2_000_000_000);
        assert_eq!(crossings.clone().nth(1_999_999_998), Some(first));
        assert_eq!(crossings.last(), Some(last));
    }
}

#[test]
fn cycles_do_not_drift_apart() {
    let (mut group, clips) = group_of([track(1.0, &[]), track(0.8, &[])]);
    group.step(0.45).unwrap();
    assert_times(&group, clips, [0.5, 0.4]);
    assert!(!group.follows_marks());
}

#[test]
fn the_same_foot_is_down() {
    let first = track(1.0, &[(0.0, 'L'), (0.5, 'R')]);
    let second = track(2.0, &[(0.2, 'R'), (1.0, 'L')]);
    let (mut group, clips) = group_of([first, second.clone()]);
    group.seek(clips[0], 0.25).unwrap();
    assert_times(&group, clips, [0.25, 1.6]);
    assert!(group.follows_marks());

    let mirrored = group.join(&second, true, 0.0).unwrap();
    assert_times(&group, [mirrored], [0.6]);
}

#[test]
fn a_segment_lasts_the_weighted_mean_and_zero_weights_are_equal() {
    for (weights, seconds) in
        [([1.0, 1.0], 1.5), ([0.0, 0.0], 1.5), ([3.0, 1.0], 1.25), ([-1.0, 1e-30], 2.0)]
    {
        let (mut group, clips) = group_of([
            track(4.0, &[(0.0, 'L'), (1.0, 'R')]),
            track(3.0, &[(0.0, 'L'), (2.0, 'R')]),
        ]);
        for (clip, weight) in clips.into_iter().zip(weights) {
            group.set_weight(clip, weight).unwrap();
        }
        group.step(seconds).unwrap();
        assert_times(&group, clips, [1.0, 2.0]);
    }
}

#[test]
fn marks_skip_unshared_coincident_and_repeated_events() {
    let plain = track(1.0, &[(0.0, 'L'), (0.5, 'R')]);
    // The marks are R at 1 and L at 3, where the run of L that wraps past the end begins.
    let busy =
        track(4.0, &[(0.5, 'L'), (1.0, 'X'), (1.0, 'R'), (1.0, 'L'), (2.0, 'R'), (3.0, 'L')]);
    let (mut group, clips) = group_of([plain, busy]);
    assert_times(&group, clips, [0.0, 3.0]);
    group.seek(clips[0], 0.75).unwrap();
    assert_times(&group, clips, [0.75, 2.0]);
}

#[test]
fn a_clip_of_two_strides_loops_half_as_often() {
    let (mut group, clips) = group_of([
        track(1.0, &[(0.0, 'L'), (0.5, 'R')]),
        track(2.0, &[(0.0, 'L'), (0.5, 'R'), (1.0, 'L'), (1.5, 'R')]),
    ]);
    group.step(1.25).unwrap();
    assert_times(&group, clips, [0.25, 1.25]);
}

#[test]
fn clips_put_out_of_phase_by_a_newcomer_catch_up_gently() {
    let (mut group, [first, second]) = group_of([
        track(1.0, &[(0.0, 'L'), (0.5, 'X'), (0.9, 'R')]),
        track(1.0, &[(0.0, 'L'), (0.7, 'X'), (0.9, 'R')]),
    ]);
    group.seek(first, 0.5).unwrap();
    let third = group.join(&track(1.0, &[(0.0, 'L'), (0.9, 'R')]), false, 0.5).unwrap();
    assert_times(&group, [first, second, third], [0.5, 0.7, 0.5]);
    group.step(0.2).unwrap();
    assert_times(&group, [first, second, third], [0.7, 0.85, 0.7]);
    group.step(0.7).unwrap();
    assert_times(&group, [first, second, third], [0.4, 0.4, 0.4]);
}

#[test]
fn clips_whose_common_period_is_too_long_to_count_still_take_long_steps() {
    let primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];
    let (mut group, clips) = group_of(primes.map(|count| {
        track(count.into(), &(0..count).map(|i| (i.into(), 'X')).collect::<Vec<_>>())
    }));
    group.step(1e9 + 0.5).unwrap();
    assert_times(&group, clips, primes.map(|count| f64::from(1_000_000_000 % count) + 0.5));
    assert!(matches!(group.step(-1e300), Err(Error::TooLarge { .. })));
}

#[test]
fn bad_tracks_are_refused() {
    for duration in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(Track::new(duration, []), Err(Error::NotPositive { .. })));
    }
    for time in [-0.1, 1.1, f64::NAN] {
        let events = [0.5, time].map(|time| Event::from_hashes(time, 0, 0));
        assert!(matches!(Track::new(1.0, events), Err(Error::EventOutsideClip { index: 1, .. })));
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    let track = track(1.0, &[(0.5, 'L')]);
    let (mut group, [clip, gone]) = group_of([track.clone(), track.clone()]);
    group.step(0.25).unwrap();
    group.leave(gone).unwrap();
    let before = format!("{group:?}");

    let not_finite = |result| matches!(result, Err(Error::NotFinite { .. }));
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert!(not_finite(group.step(bad)) && not_finite(group.seek(clip, bad)));
        assert!(not_finite(group.set_weight(clip, bad as f32)));
        assert!(not_finite(group.join(&track, false, bad as f32).map(drop)));
        assert!(not_finite(track.step(0.0, bad).map(drop)));
        assert!(not_finite(track.step(bad, 0.0).map(drop)));
    }
    for result in [group.step(1e300), group.seek(clip, -1e300), track.step(0.0, 1e300).map(drop)] {
        assert!(matches!(result, Err(Error::TooLarge { .. })));
    }
    let stale = [
        group.leave(gone),
        group.set_weight(gone, 1.0),
        group.seek(gone, 0.0),
        group.time(gone).map(drop),
        group.last_step(gone).map(drop),
    ];
    assert_eq!(stale, [Err(Error::StaleHandle { argument: "clip", position: None }); 5]);
    assert_eq!(format!("{group:?}"), before);
}

#[test]
fn an_emptied_group_starts_afresh() {
    let track = track(1.0, &[(0.5, 'L')]);
    let (mut group, [old]) = group_of([track.clone()]);
    group.step(0.25).unwrap();
    group.leave(old).unwrap();
    group.step(0.25).unwrap();
    assert!(group.is_empty());

    let new = group.join(&track, false, 1.0).unwrap();
    assert_ne!(new, old);
    assert_times(&group, [new], [0.0]);
}

#[test]
fn extreme_durations_keep_times_inside_their_clips() {
    let durations = [5e-324, 1e-300, 1e-9, 1.0, 1e300, f64::MAX];
    for (a, b) in durations.into_iter().flat_map(|a| durations.map(|b| (a, b))) {
        let tracks = [a, b].map(|end| track(end, &[(0.0, 'L'), (end * 0.75, 'R')]));
        let (mut group, clips) = group_of(tracks);
        for seconds in [0.0, 1e-320, 0.3, -7.0, 1e9, 1e308, -f64::MAX] {
            assert!(matches!(group.step(seconds), Ok(()) | Err(Error::TooLarge { .. })));
            for (clip, duration) in clips.into_iter().zip([a, b]) {
                let time = group.time(clip).unwrap();
                assert!((0.0..duration).contains(&time), "{time:e} of {a:e}, {b:e}: {seconds:e}");
            }
        }
    }
}

#[test]
fn a_step_that_is_too_long_says_how_long_one_may_be() {
    let (track, limit) = (track(2.0, &[]), 2f64.powi(53));
    let too_large = |value, limit| Err(Error::TooLarge { argument: "seconds", value, limit });
    assert_eq!(track.step(0.0, -1e300).map(drop), too_large(-1e300, limit));

    let (mut group, _) = group_of([track]);
    assert_eq!(group.step(1e300), too_large(1e300, limit));
    assert_eq!(group.step(limit), Ok(()));
}

#[test]
fn a_group_refuses_the_clips_of_another_but_not_of_its_original() {
    let track = Track::new(1.0, []).unwrap();
    let (mut ours, mut theirs) = (Group::new(), Group::new());
    let [own, foreign] =
        [&mut ours, &mut theirs].map(|group| group.join(&track, false, 1.0).unwrap());
    assert_eq!(ours.leave(foreign), Err(Error::ForeignHandle { argument: "clip", position: None }));
    assert_eq!(ours.clone().time(own), Ok(0.0));
}

#[test]
fn an_id_from_after_a_snapshot_is_stale_after_the_rollback_and_another_join() {
    let track = track(1.0, &[]);
    let (mut group, [kept]) = group_of([track.clone()]);
    let snapshot = group.clone();
    let dropped = group.join(&track, false, 1.0).unwrap();
    for mut rolled_back in [snapshot.clone(), group] {
        rolled_back.clone_from(&snapshot);
        let new = rolled_back.join(&track, false, 1.0).unwrap();
        assert_eq!(
            rolled_back.time(dropped),
            Err(Error::StaleHandle { argument: "clip", position: None })
        );
        assert_times(&rolled_back, [kept, new], [0.0; 2]);
    }
}

#[test]
fn an_event_on_each_frame_fires_on_its_own_frame() {
    let single = |time: f64| f64::from(time as f32);
    for (rate, frames) in [(60.0, 60), (30.0, 22), (24.0, 100), (144.0, 7)] {
        for rounded in [|time| time, single] {
            let events = Vec::from_iter((0..frames).map(|i| (rounded(i as f64 / rate), 'X')));
            let track = track(frames as f64 / rate, &events);
            for (sign, seconds) in [(1, 1.0 / rate), (-1, -1.0 / rate), (1, single(1.0 / rate))] {
                let (mut group, [clip, _]) = group_of([track.clone(), track.clone()]);
                let mut time = 0.0;
                for frame in 0..5 * frames {
                    group.step(seconds).unwrap();
                    let (expected, alone) = (sign * frame, track.step(time, seconds).unwrap());
                    let once = track.step_once(time, seconds).unwrap();
                    let steps = [alone, group.last_step(clip).unwrap(), once];
                    for step in
                        &steps[..if (0..frames).contains(&expected) && sign > 0 { 3 } else { 2 }]
                    {
                        let fired = Vec::from_iter(step.crossings().map(|index| index as i64));
                        assert_eq!(fired, [i64::rem_euclid(expected, frames)], "{frame} at {rate}");
                    }
                    time = alone.end();
                }
            }
        }
    }
}
