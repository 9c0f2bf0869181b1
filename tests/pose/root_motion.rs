//! The root's travel: across loops, backward, about any up axis and under other joints.

use std::f64::consts::{PI, TAU};

use approx::assert_abs_diff_eq;
use blendlane::Error;
use blendlane::pose::{Axis, Clip, Pose, RootMotion, RootStep, Transform, Wrap};
use fastrand::Rng;
use proptest::prelude::any;
use proptest::sample;

use crate::common::check;
use crate::common::quat::{self, X, Y, about, narrow, product, widen};
use crate::mirroring::mirrored;
use crate::support::*;

const AXES: &[Axis] = &[Axis::X, Axis::Y, Axis::Z];

#[track_caller]
fn assert_same_step(actual: RootStep, expected: RootStep, tolerance: f64) {
    assert_near(actual.translation(), expected.translation(), tolerance);
    assert_abs_diff_eq!(actual.turn(), expected.turn(), epsilon = tolerance);
}

fn extract(roots: impl Iterator<Item = Transform>, rate: f64, up: Axis) -> (Clip, RootMotion) {
    let mut clip = clip(rate, &roots.map(|root| [root]).collect::<Vec<_>>());
    let motion = RootMotion::extract(&mut clip, &skeleton(&[None], &[sized(1.0)]), 0, up).unwrap();
    (clip, motion)
}

/// A leaning root that walks `degrees` round a circle of radius 2 in a second, facing ahead.
fn circling(degrees: f64) -> (Clip, RootMotion) {
    let root = |frame: u8| {
        let heading = about(Y, 50.0 + degrees * f64::from(frame) / 20.0);
        let [x, _, z] = narrow(quat::rotate(widen(heading), [-2.0, 0.0, 0.0]));
        let rotation = narrow(product(widen(heading), widen(about(X, 20.0))));
        Transform { rotation, ..moved([x + 7.0, 0.9, z - 3.0]) }
    };
    extract((0..=20).map(root), 20.0, Axis::Y)
}

#[test]
fn a_turning_clip_keeps_to_its_circle_over_any_loops_either_way() {
    for degrees in [30.0, -100.0, 180.0, 360.0, 500.0] {
        let (_, motion) = circling(degrees);
        for (from, to) in [(0.0, 0.5), (0.35, 1.0), (0.9, 7.25), (2.1, -4.55), (-0.05, -0.1)] {
            let turn = (degrees * (to - from)).to_radians();
            let expected =
                RootStep::new(Axis::Y, [2.0 - 2.0 * turn.cos(), 0.0, 2.0 * turn.sin()], turn);
            assert_same_step(motion.step(from, to, Wrap::Loop).unwrap(), expected, 2e-4);
        }
    }
}

#[test]
fn the_clip_then_plays_in_place_with_its_height_and_lean() {
    let (clip, motion) = circling(500.0);
    let expected = Transform { rotation: about(X, 20.0), ..moved([0.0, 0.9, 0.0]) };
    // The path has 16 bits for a circle 4 wide, and the pose keeps what that rounds off.
    for frame in 0..=20 {
        assert_near_joints(&[clip.frame(frame).unwrap().get(0).unwrap()], &[expected], 1e-4);
    }
    assert_abs_diff_eq!(motion.start().turn(), 50f64.to_radians(), epsilon = 1e-6);
}

#[test]
fn one_long_step_equals_many_short_ones_and_stepping_back_returns() {
    let times = (-5.0..5.0, -5.0..5.0);
    let wraps = sample::select(&[Wrap::Loop, Wrap::Clamp]);
    check(64, (1..9usize, times, wraps, sample::select(AXES), any::<u64>()), |case| {
        let (frames, (from, to), wrap, up, seed): (_, (f64, f64), _, _, _) = case;
        let roots = random_joints(&mut Rng::with_seed(seed), frames, 0.0);
        let (_, motion) = extract(roots.into_iter(), 7.0, up);
        let step = |from, to| motion.step(from, to, wrap).unwrap();
        let time = |part: u8| from + (to - from) * f64::from(part) / 100.0;
        let walked =
            (0..100).fold(RootStep::none(up), |at, i| at.then(step(time(i), time(i + 1))).unwrap());
        assert_same_step(walked, step(from, to), 1e-9);
        assert_same_step(walked.then(step(to, from)).unwrap(), RootStep::none(up), 1e-9);
    });
}

#[test]
fn a_clamped_clip_stops_and_a_looping_one_goes_on_for_years() {
    let (_, motion) = extract([0.0, 2.0].into_iter().map(|z| moved([0.0, 1.0, z])), 1.0, Axis::Y);
    let ahead = |from, to, wrap| motion.step(from, to, wrap).unwrap().translation();
    assert_eq!(ahead(-3.0, 9.0, Wrap::Clamp), [0.0, 0.0, 2.0]);
    assert_eq!(ahead(0.0, 1e9, Wrap::Loop), [0.0, 0.0, 2e9]);
    assert_eq!(ahead(1e9 - 0.125, 1e9 + 0.125, Wrap::Loop), [0.0, 0.0, 0.5]);
}

#[test]
fn placing_the_root_again_restores_the_clip_under_any_parents() {
    check(48, (sample::select(AXES), any::<u64>()), |(up, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let (parents, rest) = ([Some(3), Some(0), None, Some(2)], random_joints(rng, 4, 0.0));
        let frame = |_| [random_joints(rng, 2, 0.0), rest[2..].to_vec()].concat();
        let original: Vec<_> = (0..5).map(frame).collect();
        let mut clip = clip(4.0, &original);
        let motion = RootMotion::extract(&mut clip, &skeleton(&parents, &rest), 0, up).unwrap();
        for (frame, original) in original.iter().enumerate() {
            let in_place: Vec<_> = clip.frame(frame).unwrap().iter().collect();
            let travelled = motion.step(0.0, frame as f64 / 4.0, Wrap::Clamp).unwrap();
            let mut pose = Pose::from_transforms(&in_place);
            motion.place(motion.start().then(travelled).unwrap(), &mut pose).unwrap();
            assert_near_joints(&pose.iter().collect::<Vec<_>>(), original, 1e-5);
        }
    });
}

#[test]
fn a_broken_frame_spoils_no_other() {
    let rotations = [about(Y, 0.0), [f32::NAN; 4], about(Y, 20.0), about(Y, 30.0)];
    let (clip, motion) = extract(rotations.into_iter().map(turned), 1.0, Axis::Y);
    assert_near_joints(&[clip.frame(3).unwrap().get(0).unwrap()], &[Transform::IDENTITY], 1e-6);
    let turn = motion.step(0.0, 3.0, Wrap::Clamp).unwrap().turn();
    assert_abs_diff_eq!(turn, 30f64.to_radians(), epsilon = 1e-6);
}

#[test]
fn steps_blend_by_their_share_of_the_weights_that_count() {
    let ahead = |z, turn| RootStep::new(Axis::Y, [0.0, 9.0, z], turn);
    let broken = ahead(f64::NAN, f64::NAN);
    let ignored = [(broken, 0.0), (broken, -1.0), (broken, f32::NAN)];
    let steps = [(ahead(1.0, 0.0), 1.5), (ahead(5.0, 2.0), 0.5)];
    assert_eq!(RootStep::blend(Axis::Y, ignored.into_iter().chain(steps)), Ok(ahead(2.0, 0.5)));
    assert_eq!(RootStep::blend(Axis::Y, ignored), Ok(RootStep::none(Axis::Y)));
    let infinite = RootStep::blend(Axis::Y, [(ahead(1.0, 0.0), f32::INFINITY)]);
    assert_eq!(infinite.unwrap_err().to_string(), "`weight` is inf, but must be finite");
}

#[test]
fn a_step_between_transforms_turns_the_short_way() {
    let step = RootStep::between(Axis::Y, turned(about(Y, 170.0)), turned(about(Y, -170.0)));
    assert_abs_diff_eq!(step.turn(), TAU / 18.0, epsilon = 1e-6);
    let placed = RootStep::new(Axis::Y, [1.0, 0.0, 2.0], PI / 2.0).to_transform();
    assert_near_joints(
        &[placed],
        &[Transform { rotation: about(Y, 90.0), ..moved([1.0, 0.0, 2.0]) }],
        1e-6,
    );
}

#[test]
fn a_mirrored_step_is_the_step_of_the_mirrored_clip() {
    let roots = random_joints(&mut Rng::with_seed(1), 5, 0.0);
    let step = |roots: &[Transform]| {
        extract(roots.iter().copied(), 4.0, Axis::Y).1.step(0.1, 2.6, Wrap::Loop).unwrap()
    };
    for &across in AXES {
        let mirror = |&root| mirrored(&skeleton(&[None], &[sized(1.0)]), &[], across, &[root])[0];
        let images: Vec<_> = roots.iter().map(mirror).collect();
        assert_same_step(step(&roots).mirrored(across), step(&images), 1e-5);
    }
}

#[test]
fn a_turn_is_seen_through_a_negative_scale_above_the_root() {
    let flip = Transform { scale: [-1.0, 1.0, 1.0], ..sized(1.0) };
    let end = Transform { rotation: about(Y, 90.0), ..moved([1.0; 3]) };
    let mut clip = clip(1.0, &[[flip, sized(1.0)], [flip, end]]);
    let skeleton = skeleton(&[None, Some(0)], &[flip, sized(1.0)]);
    let motion = RootMotion::extract(&mut clip, &skeleton, 1, Axis::Y).unwrap();
    let step = motion.step(0.0, 1.0, Wrap::Clamp).unwrap();
    assert_same_step(step, RootStep::new(Axis::Y, [-1.0, 1.0, 1.0], -PI / 2.0), 1e-6);
    let mut pose = Pose::new(2);
    clip.sample(1.0, Wrap::Clamp, &mut pose).unwrap();
    assert_near_joints(&[pose.get(1).unwrap()], &[sized(1.0)], 1e-6);
    motion.place(step, &mut pose).unwrap();
    assert_near_joints(&[pose.get(1).unwrap()], &[end], 1e-6);
}

#[test]
fn steps_about_different_axes_do_not_mix() {
    let (y_up, z_up) = (RootStep::none(Axis::Y), RootStep::none(Axis::Z));
    let mismatch =
        |argument| Some(Error::UpAxisMismatch { argument, expected: Axis::Y, actual: Axis::Z });
    assert_eq!(y_up.then(z_up).err(), mismatch("next"));
    assert_eq!(RootStep::blend(Axis::Y, [(z_up, 1.0)]).err(), mismatch("steps"));
    assert_eq!(circling(30.0).1.place(z_up, &mut Pose::new(1)).err(), mismatch("placement"));
}
