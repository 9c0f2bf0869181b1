//! Sampling clips, and closing their loops.

use approx::assert_abs_diff_eq;
use blendlane::pose::{Clip, Transform, Wrap};
use fastrand::Rng;
use proptest::prelude::any;

use crate::common::check;
use crate::common::quat::{self, X, Z, about, narrow, widen};
use crate::support::*;

fn sample(clip: &Clip, time: f64, wrap: Wrap) -> Vec<Transform> {
    written(clip.joint_count(), |out| clip.sample(time, wrap, out).unwrap())
}

fn frames(clip: &Clip) -> Vec<Vec<Transform>> {
    (0..clip.frame_count()).map(|frame| clip.frame(frame).unwrap().iter().collect()).collect()
}

/// One joint whose X, and one curve whose value, are each of `values` in turn.
fn track(rate: f64, values: &[f32]) -> Clip {
    let mut clip = Clip::new(1, 1, rate).unwrap();
    values.iter().for_each(|&x| clip.push_frame(&[moved([x, 0.0, 0.0])], &[x]).unwrap());
    clip
}

fn value_at(track: &Clip, time: f64, wrap: Wrap) -> f32 {
    let mut curve = [f32::NAN];
    track.sample_curves(time, wrap, &mut curve).unwrap();
    assert_abs_diff_eq!(sample(track, time, wrap)[0].translation[0], curve[0], epsilon = 1e-5);
    curve[0]
}

#[test]
fn a_frames_own_time_gives_it_exactly_even_beside_a_broken_frame() {
    let rng = &mut Rng::with_seed(1);
    let stored: Vec<_> = (0..60).map(|_| random_joints(rng, 3, 0.2)).collect();
    for rate in [30.0, 29.97, 120.0, 1.0 / 0.0083333, 0.7] {
        let clip = clip(rate, &stored);
        assert_eq!((clip.duration(), clip.frame(60).is_none()), (59.0 / rate, true));
        for (frame, joints) in stored.iter().enumerate() {
            let time = frame as f64 / rate;
            assert_same_floats(&sample(&clip, time, Wrap::Clamp), joints, "clamped");
            let looped = sample(&clip, time - 3.0 * clip.duration(), Wrap::Loop);
            assert_same_floats(&looped, &stored[frame % 59], "looped");
        }
    }
}

#[test]
fn between_frames_is_a_straight_blend_the_short_way() {
    check(48, (0..70usize, 0.0..1.0, any::<u64>()), |(joints, share, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let stored = [(); 4].map(|()| random_joints(rng, joints, 0.0));
        let lerp =
            |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|i| a[i] + share as f32 * (b[i] - a[i]));
        let between = |(a, b): (&Transform, &Transform)| {
            let (from, to) = (widen(a.rotation), widen(b.rotation));
            let sum = quat::mix(1.0 - share, from, share * quat::dot(from, to).signum(), to);
            Transform {
                translation: lerp(a.translation, b.translation),
                rotation: narrow(quat::unit(sum).unwrap()),
                scale: lerp(a.scale, b.scale),
            }
        };
        let expected: Vec<_> = stored[2].iter().zip(&stored[3]).map(between).collect();
        assert_near_joints(
            &sample(&clip(24.0, &stored), (2.0 + share) / 24.0, Wrap::Clamp),
            &expected,
            1e-6,
        );
    });
}

#[test]
fn times_outside_the_clip_hold_or_repeat() {
    let track = track(2.0, &[0.0, 4.0, 12.0]);
    let times = [-1e300, -1.25, -0.25, -0.0, 0.25, 1.0, 1.75, 1e9 + 0.125, f64::MAX];
    let clamped = times.map(|time| value_at(&track, time, Wrap::Clamp));
    assert_eq!(clamped, [0.0, 0.0, 0.0, 0.0, 2.0, 12.0, 12.0, 12.0, 12.0]);
    let looped = times.map(|time| value_at(&track, time, Wrap::Loop));
    assert_eq!(looped, [0.0, 8.0, 8.0, 0.0, 2.0, 0.0, 8.0, 1.0, 0.0]);
}

#[test]
fn a_clip_of_one_frame_holds_it() {
    let mut still = track(30.0, &[5.0]);
    still.close_loop();
    for wrap in [Wrap::Clamp, Wrap::Loop] {
        assert_eq!([-1.0, 0.0, 0.01, 7.0].map(|time| value_at(&still, time, wrap)), [5.0; 4]);
    }
    assert_eq!(still.duration(), 0.0);
}

#[test]
fn closing_a_loop_spreads_the_gap_evenly() {
    let mut track = track(1.0, &[0.0, 5.0, 2.0, 7.0, 4.0]);
    track.close_loop();
    let values = [0.0, 1.0, 2.0, 3.0, 4.0].map(|time| value_at(&track, time, Wrap::Clamp));
    assert_eq!(values, [0.0, 4.0, 0.0, 4.0, 0.0]);
}

#[test]
fn closing_a_loop_takes_out_a_steady_drift_whatever_the_signs() {
    let start = Transform { rotation: about(X, 70.0), ..sized(2.0) };
    let drifted = |frame: u8| {
        let drift = quat::product(widen(start.rotation), widen(about(Z, 15.0 * f64::from(frame))));
        let sign = if frame % 3 == 2 { -1.0 } else { 1.0 };
        let rotation = narrow(drift).map(|part| sign * part);
        [Transform { rotation, ..sized(2.0 + 0.1 * f32::from(frame)) }; 17]
    };
    let mut clip = clip(30.0, &(0..9).map(drifted).collect::<Vec<_>>());
    clip.close_loop();
    let closed = frames(&clip);
    closed.iter().for_each(|frame| assert_near_joints(frame, &[start; 17], 1e-6));
    assert_eq!(closed[8], closed[0]);
    clip.close_loop();
    assert_eq!(frames(&clip), closed);
}
