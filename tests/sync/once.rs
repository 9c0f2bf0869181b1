//! Events of a clip that plays once.

use blendlane::Error;
use blendlane::sync::{Event, Track};
use fastrand::Rng;

use crate::support::{CASES, track};

fn crossed(track: &Track, time: f64, seconds: f64) -> Vec<usize> {
    track.step_once(time, seconds).unwrap().crossings().collect()
}

#[test]
fn an_event_at_the_end_fires_there_and_again_only_if_crossed_again() {
    let track = track(1.0, &[(1.0, 'E'), (0.0, 'S'), (0.5, 'M')]);
    assert_eq!(crossed(&track, 0.0, 0.0), [0; 0]);
    assert_eq!(crossed(&track, 0.0, 0.5), [1]);
    assert_eq!(crossed(&track, 0.5, 0.5), [2, 0]);
    assert_eq!(crossed(&track, 1.0, 0.5), [0; 0]);
    assert_eq!(crossed(&track, 1.0, 0.0), [0; 0]);
    assert_eq!(crossed(&track, 1.0, -9.0), [0, 2, 1]);
    assert_eq!(crossed(&track, 0.0, -9.0), [0; 0]);
    assert_eq!(crossed(&track, 0.0, f64::MAX), [1, 2, 0]);
    // As a loop, the same track still has that event at its start.
    assert_eq!(track.step(0.0, 0.25).unwrap().crossings().collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn an_event_that_rounding_puts_beside_the_end_fires_at_the_end_in_a_copy_too() {
    for frames in 1..200_u8 {
        let track = track(f64::from(frames) / 30.0, &[((f32::from(frames) / 30.0).into(), 'E')]);
        let copy = Track::new(track.duration(), track.events().iter().copied()).unwrap();
        for frame in 0..=frames {
            let fired = crossed(&copy, f64::from(frame) / 30.0, 1.0 / 30.0).len();
            assert_eq!(fired, usize::from(frame + 1 == frames), "{frame} of {frames}");
        }
    }
}

#[test]
fn a_step_covers_only_the_part_inside_the_clip() {
    let track = track(2.0, &[]);
    for (time, seconds, start, end) in
        [(1.5, 1.0, 1.5, 2.0), (-1.0, 1.5, 0.0, 0.5), (3.0, -0.5, 2.0, 2.0), (0.5, -1.0, 0.5, 0.0)]
    {
        let step = track.step_once(time, seconds).unwrap();
        assert_eq!((step.start(), step.end(), step.loops()), (start, end, 0));
        assert_eq!((step.seconds(), step.crossings().count()), (end - start, 0));
    }
    for (time, seconds) in [(f64::NAN, 0.0), (0.0, f64::INFINITY)] {
        assert!(matches!(track.step_once(time, seconds), Err(Error::NotFinite { .. })));
    }
}

#[test]
fn a_whole_play_fires_each_event_once_in_order_whatever_the_steps() {
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        // On a coarse grid, events coincide with each other, with steps and with the clip's ends.
        let times: Vec<f64> = (0..rng.usize(..9)).map(|_| f64::from(rng.u8(..=4)) / 4.0).collect();
        let events = times.iter().map(|&time| Event::from_hashes(time, 0, 0));
        let track = Track::new(1.0, events).unwrap();
        let mut expected: Vec<usize> = (0..times.len()).collect();
        expected.sort_by(|&a, &b| times[a].total_cmp(&times[b]));

        // A caller's own clock, which runs past the ends, must work as well as `end()`.
        let (mut time, own_clock) = (0.0, rng.bool());
        for (sign, end) in [(1.0, 1.0), (-1.0, 0.0), (1.0, 1.0)] {
            let mut fired = Vec::new();
            for _ in 0..60 {
                let seconds = sign * rng.choice([0.0, 1e-20, 0.125, 0.25, 0.3]).unwrap();
                let step = track.step_once(time, seconds).unwrap();
                fired.extend(step.crossings());
                time = if own_clock { (time + seconds).clamp(-1.0, 2.0) } else { step.end() };
            }
            assert_eq!((time.clamp(0.0, 1.0), &fired), (end, &expected), "seed {seed}");
            expected.reverse();
        }
    }
}

#[test]
fn rounding_in_the_frame_times_does_not_delay_the_end() {
    let frames = [1.0 / 60.0, f64::from(1.0f32 / 50.0), 1.0 / 144.0];
    for (rate, frame) in [60.0, 50.0, 144.0].into_iter().zip(frames) {
        for count in 1..=150 {
            let duration = f64::from(count) / rate;
            let track = track(duration, &[(0.0, 'S'), (duration, 'E')]);
            for own_clock in [false, true] {
                for (mut time, seconds, last) in [(0.0, frame, 1), (duration, -frame, 0)] {
                    let mut fired = Vec::new();
                    for number in 1..count + 3 {
                        let step = track.step_once(time, seconds).unwrap();
                        fired.extend(step.crossings().map(|event| (number, event)));
                        time = if own_clock { time + seconds } else { step.end() };
                    }
                    assert_eq!(fired, [(1, 1 - last), (count, last)], "{count} at {rate}");
                }
            }
        }
    }
    // A step smaller than the tolerance still leaves an end.
    assert_eq!(track(1.0, &[]).step_once(0.0, 1e-9).unwrap().end(), 1e-9);
}
