//! What root motion's settings take out of a clip, and what they leave in it.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use blendlane::Error;
use blendlane::pose::{Axis, Clip, Facing, Pose, RootMotion, RootSettings, Transform, Wrap};
use fastrand::Rng;

use crate::common::quat::{X, Y, about, narrow, product, widen};
use crate::support::*;

const RATE: f64 = 40.0;
const PLAIN: RootSettings = RootSettings::new(0, Axis::Y);

/// A root at `z` that has pitched forward, and then turned, by these degrees.
fn root(z: f64, turn: f64, pitch: f64) -> Transform {
    let rotation = narrow(product(widen(about(Y, turn)), widen(about(X, pitch))));
    Transform { rotation, ..moved([3.0, 1.0, z as f32]) }
}

/// `steps` frames after the first, each made from its time in seconds.
fn extract(
    steps: u32,
    root: impl Fn(f64) -> Transform,
    settings: RootSettings,
) -> (Clip, RootMotion) {
    let frames: Vec<_> = (0..=steps).map(|frame| [root(f64::from(frame) / RATE)]).collect();
    let (mut clip, skeleton) = (clip(RATE, &frames), skeleton(&[None], &[sized(1.0)]));
    let motion = RootMotion::extract_with(&mut clip, &skeleton, &settings).unwrap();
    (clip, motion)
}

/// Each frame's heading in degrees.
fn headings((clip, motion): &(Clip, RootMotion)) -> Vec<f64> {
    let turn = |frame| motion.step(0.0, frame as f64 / RATE, Wrap::Clamp).unwrap().turn();
    (0..clip.frame_count())
        .map(|frame| (motion.start().turn() + turn(frame)).to_degrees())
        .collect()
}

fn farthest(headings: &[f64], from: f64) -> f64 {
    headings.iter().map(|heading| (heading - from).abs()).fold(0.0, f64::max)
}

#[test]
fn placing_the_root_gives_the_clip_back_whatever_the_settings() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..200 {
        let roots = random_joints(&mut rng, 13, 0.0);
        let settings = RootSettings::new(0, [Axis::X, Axis::Y, Axis::Z][rng.usize(..3)])
            .with_travel(rng.bool())
            .with_turn(rng.bool())
            .with_wrap([Wrap::Clamp, Wrap::Loop][rng.usize(..2)])
            .with_straightening(rng.f64() * 4.0);
        let settings =
            if rng.bool() { settings.with_calm_heading(rng.f64() / 2.0) } else { settings };
        let steps = rng.u32(..13);
        let (clip, motion) = extract(steps, |time| roots[(time * RATE).round() as usize], settings);
        for (frame, &expected) in roots[..=steps as usize].iter().enumerate() {
            let (time, mut pose) = (frame as f64 / RATE, Pose::new(1));
            clip.sample(time, Wrap::Clamp, &mut pose).unwrap();
            let step = motion.step(0.0, time, Wrap::Clamp).unwrap();
            motion.place(motion.start().then(step).unwrap(), &mut pose).unwrap();
            assert_near_joints(&[pose.get(0).unwrap()], &[expected], 1e-4);
        }
    }
}

#[test]
fn travel_and_turn_can_each_stay_in_the_pose() {
    let turning = |time| root(2.0 * time, 40.0 * time, 0.0);
    let (clip, motion) = extract(40, turning, PLAIN.with_turn(false));
    let step = motion.step(0.0, 1.0, Wrap::Clamp).unwrap();
    assert_near(step.translation(), [0.0, 0.0, 2.0], 1e-7);
    assert_eq!(step.turn(), 0.0);
    assert_close(clip.frame(40).unwrap().get(0).unwrap().rotation, turning(1.0).rotation, 1e-7);

    let (_, motion) = extract(40, turning, PLAIN.with_travel(false));
    let step = motion.step(0.0, 1.0, Wrap::Clamp).unwrap();
    assert_near(step.translation(), [0.0; 3], 1e-9);
    assert_abs_diff_eq!(step.turn().to_degrees(), 40.0, epsilon = 1e-4);
}

#[test]
fn a_calm_heading_leaves_the_sway_in_the_pose_and_keeps_the_turn() {
    let swaying = |time: f64| root(time, 20.0 + 30.0 * time + 8.0 * (TAU * time).sin(), 5.0);
    let sway = |settings| {
        let headings = headings(&extract(120, swaying, settings));
        assert_abs_diff_eq!(headings[120] - headings[0], 90.0, epsilon = 1e-3);
        let steady = (0..).map(|frame| 30.0 * f64::from(frame) / RATE);
        farthest(
            &headings.iter().zip(steady).map(|(all, steady)| all - steady).collect::<Vec<_>>(),
            20.0,
        )
    };
    assert!(sway(PLAIN) < 0.01);
    for wrap in [Wrap::Clamp, Wrap::Loop] {
        assert!(sway(PLAIN.with_calm_heading(1.0).with_wrap(wrap)) < 0.01, "{wrap:?}");
    }
}

#[test]
fn a_roll_or_a_fall_is_no_turn() {
    let tumbles: [fn(f64) -> f64; 3] = [|t| 360.0 * t, |t| 178.0 * t, |t| 178.0 * (1.0 - t)];
    for pitch in tumbles {
        // The lean to one side is what sends a twist round.
        let leaning = |time| {
            let Transform { rotation, .. } = root(time, 30.0, pitch(time));
            turned(narrow(product(widen(rotation), widen(about([0.0, 0.0, 1.0], 2.0)))))
        };
        assert!(
            farthest(&headings(&extract(40, leaning, PLAIN.with_facing(Facing::Body))), 30.0) < 1.0
        );
    }
}

#[test]
fn a_figure_that_crawls_in_a_circle_still_turns() {
    let crawl = extract(40, |time| root(0.0, 270.0 * time, 100.0), PLAIN.with_calm_heading(0.5));
    assert_abs_diff_eq!(headings(&crawl)[40] - headings(&crawl)[0], 270.0, epsilon = 1e-3);
}

#[test]
fn a_straightened_loop_goes_the_way_that_its_source_went() {
    let settings = PLAIN.with_straightening(5f64.to_radians());
    let (_, motion) = extract(40, |time| root(2.0 * time, 10.0 - 4.0 * time, 0.0), settings);
    let end = motion.start().then(motion.step(0.0, 1000.0, Wrap::Loop).unwrap()).unwrap();
    assert_near(end.translation(), [3.0, 0.0, 2000.0], 1e-6);
    assert_abs_diff_eq!(motion.removed_turn().to_degrees(), -4.0, epsilon = 1e-4);

    let curved = extract(40, |time| root(2.0 * time, 6.0 * time, 0.0), settings);
    assert_abs_diff_eq!(headings(&curved)[40], 6.0, epsilon = 1e-4);
    assert_eq!(curved.1.removed_turn(), 0.0);
}

#[test]
fn a_setting_that_is_not_finite_changes_nothing() {
    let (mut clip, skeleton) =
        (clip(RATE, &[[root(1.0, 5.0, 0.0)]]), skeleton(&[None], &[sized(1.0)]));
    for settings in [PLAIN.with_calm_heading(f64::NAN), PLAIN.with_straightening(f64::INFINITY)] {
        let refusal = RootMotion::extract_with(&mut clip, &skeleton, &settings);
        assert!(matches!(refusal, Err(Error::NotFinite { .. })));
        assert_eq!(clip.frame(0).unwrap().get(0), Some(root(1.0, 5.0, 0.0)));
    }
}
