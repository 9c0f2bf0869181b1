//! What counts as travel in clips as games have them, and how layers' steps blend.

use std::f64::consts::TAU;

use blendlane::Mode;
use blendlane::pose::{
    Animator, Axis, Clip, CompactClip, Facing, Layer, Pose, RootMotion, RootSettings, RootStep,
    Skeleton, Target, Transform, Wrap,
};

use crate::common::quat::{Y, about, narrow};
use crate::support::*;

const RATE: f64 = 20.0;
const HIPS: RootSettings = RootSettings::new(0, Axis::Y);

/// Hips at a height of 1, with a head and a foot.
fn figure() -> Skeleton {
    let rest = [[0.0, 1.0, 0.0], [0.0, 0.7, 0.0], [0.0, -1.0, 0.0]].map(moved);
    skeleton(&[None, Some(0), Some(0)], &rest)
}

/// A clip in which the hips have a place and a heading in degrees at each time.
fn hips(seconds: f64, at: impl Fn(f64) -> ([f64; 3], f64)) -> Clip {
    let frame = |frame| {
        let (place, heading) = at(f64::from(frame) / RATE);
        let mut pose: Vec<_> = figure().rest().iter().collect();
        pose[0] = Transform { rotation: about(Y, heading), ..moved(narrow(place)) };
        pose
    };
    clip(RATE, &(0..=(seconds * RATE) as u32).map(frame).collect::<Vec<_>>())
}

/// Extracts, and checks that pose and motion together give the source.
#[track_caller]
fn extract(clip: &mut Clip, skeleton: &Skeleton, settings: RootSettings) -> RootMotion {
    let source = clip.clone();
    let motion = RootMotion::extract_with(clip, skeleton, &settings).unwrap();
    let mut restored = clip.clone();
    restored.restore_root_motion();
    for frame in 0..clip.frame_count() {
        let [found, expected] = [&restored, &source].map(|clip| joints_at(clip, frame));
        assert_near_joints(&found, &expected, 1e-5);
    }
    motion
}

fn joints_at(clip: &Clip, frame: usize) -> Vec<Transform> {
    clip.frame(frame).unwrap().iter().collect()
}

fn step(motion: &RootMotion, to: f64) -> ([f64; 3], f64) {
    let step = motion.step(0.0, to, Wrap::Loop).unwrap();
    (step.translation(), step.turn().to_degrees())
}

#[test]
fn an_idle_that_sways_moves_nobody_and_stays_as_it_was() {
    let mut idle = hips(2.0, |t| ([0.2 * (TAU * t / 2.0).sin(), 1.0, 0.0], 9.0 * (TAU * t).sin()));
    let before = joints_at(&idle, 7);
    let motion = extract(&mut idle, &figure(), HIPS);
    assert_eq!((step(&motion, 0.6), motion.velocity()), (([0.0; 3], 0.0), [0.0; 3]));
    assert_eq!(joints_at(&idle, 7), before);
}

#[test]
fn a_straight_jump_that_is_cancelled_has_not_turned() {
    let arc = |t: f64| 4.0 * t * (1.0 - t);
    let mut jump = hips(1.0, |t| ([0.0, 1.0 + 0.5 * arc(t), 2.0 * t * t], 12.0 * arc(t)));
    let ([x, y, z], turn) = step(&extract(&mut jump, &figure(), HIPS), 0.2);
    // It gathers speed, so it has not gone a fifth of its way.
    assert!((x, y, turn) == (0.0, 0.0, 0.0) && (0.05..0.15).contains(&z), "{x} {y} {z} {turn}");
}

#[test]
fn sway_surge_swing_and_a_slight_turn_stay_in_the_pose() {
    let wave = |t: f64| (TAU * t / 1.5).sin();
    let mut walk = hips(1.5, |t| ([0.05 * wave(t), 1.0, t + 0.04 * wave(t)], 8.0 * wave(t) + t));
    let motion = extract(&mut walk, &figure(), HIPS);
    for time in [0.2, 0.9, 60.0] {
        assert_near(step(&motion, time).0, [0.0, 0.0, time], 1e-5);
        assert_eq!(step(&motion, time).1, 0.0);
    }
    assert_near(motion.velocity(), [0.0, 0.0, 1.0], 1e-6);
}

#[test]
fn an_authored_strafe_keeps_its_axes_and_a_cut_faces_forward() {
    let cases = [
        (0.0, None, [1.0, 0.0, 0.0]),
        (5.0, None, [0.0, 0.0, 1.0]),
        (5.0, Some(Facing::Authored), [1.0, 0.0, 0.0]),
        (0.0, Some(Facing::Body), [0.0, 0.0, 1.0]),
    ];
    for (start, facing, velocity) in cases {
        let settings = facing.into_iter().fold(HIPS, RootSettings::with_facing);
        let mut clip = hips(1.0, |t| ([start + t, 1.0, 0.0], 90.0));
        assert_near(extract(&mut clip, &figure(), settings).velocity(), velocity, 1e-5);
    }
}

#[test]
fn stairs_climb_unless_that_axis_is_left_out_and_sitting_down_does_not_sink() {
    let stairs = || hips(1.0, |t| ([0.0, 1.0 + 0.25 * t, 0.5 * t], 0.0));
    let climbed = |settings| step(&extract(&mut stairs(), &figure(), settings), 4.0).0;
    assert_near(climbed(HIPS), [0.0, 1.0, 2.0], 1e-6);
    assert_near(climbed(HIPS.with_axes([true, false, true])), [0.0, 0.0, 2.0], 1e-6);

    let seated = [[0.0, 0.5, -0.4], [0.0, 0.7, 0.0], [0.0, -0.5, 0.4]].map(moved);
    let mut sit = clip(1.0, &[figure().rest().iter().collect(), seated.to_vec()]);
    assert_near(extract(&mut sit, &figure(), HIPS).velocity(), [0.0, 0.0, -0.4], 1e-6);
}

#[test]
fn a_root_bone_is_taken_exactly_and_its_held_keys_stay_held() {
    let at = |t: f64| ([0.0, t * (1.0 - t), t * t], 3.0 * t * t);
    let rig =
        skeleton(&[None, Some(0), Some(0)], &[[0.0; 3], [0.0, 1.0, 0.0], [0.0; 3]].map(moved));
    let mut leap = hips(1.0, at);
    leap.edit_poses(|pose| pose.set(2, Transform::IDENTITY)).unwrap();
    let mut jerky = leap.clone();
    let motion = extract(&mut leap, &rig, HIPS);
    for time in [0.25, 0.6] {
        assert_near(step(&motion, time).0, at(time).0, 1e-5);
        assert_close([step(&motion, time).1], [at(time).1], 1e-4);
    }
    jerky.set_held(Target::Translation(0), true).unwrap();
    assert_near(step(&extract(&mut jerky, &rig, HIPS), 0.29).0, at(0.25).0, 1e-5);
}

#[test]
fn joints_beside_the_hips_go_with_them() {
    let pose = |z| [[0.0; 3], [0.0, 1.0, z], [0.1, 0.0, z], [0.0, 2.0, -3.0]].map(moved);
    let rig = skeleton(&[None, Some(0), Some(0), Some(0)], &pose(0.0));
    let settings = RootSettings::new(1, Axis::Y);
    extract(&mut clip(1.0, &[pose(0.0), pose(2.0)]), &rig, settings);

    let mut walk = clip(1.0, &[pose(0.0), pose(2.0)]);
    let motion =
        RootMotion::extract_with(&mut walk, &rig, &settings.with_wrap(Wrap::Loop)).unwrap();
    assert_eq!(joints_at(&walk, 1), pose(0.0));
    let mut placed = Pose::from_transforms(&pose(0.0));
    motion.place(motion.step(0.0, 5.0, Wrap::Loop).unwrap(), &mut placed).unwrap();
    assert_eq!(
        placed.iter().map(|joint| joint.translation[2]).collect::<Vec<_>>(),
        [0., 10., 10., 7.]
    );
}

#[test]
fn a_long_path_is_small_and_as_precise_at_its_end_as_at_its_start() {
    let at = |t: f64| [30.0 * (t / 9.0).sin(), 0.0, 8.0 * t + (2.0 * t).sin()];
    let frames: Vec<_> = (0..=12_000).map(|k| [moved(narrow(at(f64::from(k) / RATE)))]).collect();
    let (mut run, rig) = (clip(RATE, &frames), skeleton(&[None], &[Transform::IDENTITY]));
    let before = run.size_in_bytes();
    let motion = extract(&mut run, &rig, HIPS);
    assert!(run.size_in_bytes() - before < 6 * 12_000, "{}", run.size_in_bytes() - before);
    for (frame, [root]) in frames.iter().enumerate() {
        let found = motion.step(0.0, frame as f64 / RATE, Wrap::Clamp).unwrap().translation();
        assert_near(found, root.translation.map(f64::from), 3e-5);
    }
}

#[test]
fn closing_a_loop_keeps_its_travel() {
    let mut walk = hips(1.0, |t| ([0.0, 1.0, 2.0 * t], 0.0));
    walk.close_loop();
    assert_eq!([10, 20].map(|frame| joints_at(&walk, frame)[0].translation[2]), [1.0, 2.0]);
}

#[test]
fn layers_move_the_figure_as_far_as_they_would_move_its_hips() {
    let skeleton = figure();
    let sources = [1.0, 3.0].map(|speed| hips(1.0, |t| ([0.0, 1.0, speed * t], 0.0)));
    let [walk, run] = sources.clone().map(|mut clip| {
        extract(&mut clip, &skeleton, HIPS);
        CompactClip::new(&clip, &skeleton).unwrap()
    });
    let (mut animator, mut pose) = (Animator::new(&skeleton), Pose::new(3));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        animator.set_threshold(0.1 + rng.f32()).unwrap();
        let masks = [(); 4].map(|()| [[0.0, 0.5, 1.0][rng.usize(..3)], 1.0, 1.0]);
        let (mut in_place, mut travelling) = (Vec::new(), Vec::new());
        for mask in &masks[..rng.usize(..=4)] {
            let mode =
                [Mode::Absolute, Mode::Relative, Mode::Override, Mode::Additive][rng.usize(..4)];
            let (weight, pick) = (1.3 * rng.f32() - 0.3, rng.usize(..3));
            let standing = Layer::new(mode, skeleton.rest(), weight);
            let layer = [&walk, &run].get(pick).map(|&clip| Layer::new(mode, clip, weight));
            in_place.push(layer.unwrap_or(standing).with_mask(mask));
            let layer = sources.get(pick).map(|clip| Layer::new(mode, clip, weight));
            travelling.push(layer.unwrap_or(standing).at(0.5, Wrap::Clamp).with_mask(mask));
        }
        animator.local_pose(&travelling, &mut pose).unwrap();
        let spans = vec![(0.0, 0.5, Wrap::Loop); in_place.len()];
        let mut step = RootStep::none(Axis::Y);
        let allocations = allocation_counter::measure(|| {
            step = animator.root_step(Axis::Y, &in_place, &spans).unwrap();
        });
        assert_eq!(allocations.count_total, 0);
        assert_close([step.translation()[2]], [pose.get(0).unwrap().translation[2] as f64], 1e-5);
    }

    let mut arms = sources[0].clone();
    extract(&mut arms, &skeleton, HIPS);
    arms.set_mask(&[0.0, 1.0, 0.0]).unwrap();
    let (layers, span) = ([Layer::new(Mode::Override, &arms, 1.0)], (0.0, 1.0, Wrap::Loop));
    assert_eq!(animator.root_step(Axis::Y, &layers, &[span]), Ok(RootStep::none(Axis::Y)));
    assert!(animator.root_step(Axis::Y, &layers, &[span; 2]).is_err());
    let whole = RootStep::new(Axis::Y, [0.0, 0.0, 8.0], 0.0);
    assert_eq!(RootStep::blend(Axis::Y, [(whole, 0.125)]).unwrap().translation()[2], 1.0);
}
