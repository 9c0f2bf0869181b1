//! Random clips stay within their bounds, by a model of the hierarchy in `f64`.

use std::array::from_fn;

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::pose::{self, Clip, CompactClip, Layer, Pose, Skeleton, Target, Transform, Wrap};
use fastrand::Rng;

use crate::common::quat;

const SEEDS: u64 = 4;

/// How a random figure is built, and how it moves. Its bones are 0.1 long.
#[derive(Clone, Copy, Debug)]
struct Case {
    joints: usize,
    frames: usize,
    is_chain: bool,
    /// Radians a frame, at most.
    pace: f64,
    /// How far the joint `traveller` goes.
    travel: f32,
    traveller: usize,
    has_scales: bool,
    has_held_tracks: bool,
}

const USUAL: Case = Case {
    joints: 21,
    frames: 24,
    is_chain: false,
    pace: 0.15,
    travel: 2.0,
    traveller: 0,
    has_scales: false,
    has_held_tracks: false,
};

fn direction(rng: &mut Rng) -> [f64; 3] {
    let vector = [(); 3].map(|()| rng.f64() - 0.5);
    vector.map(|part| part / vector.iter().map(|part| part * part).sum::<f64>().sqrt())
}

fn figure(rng: &mut Rng, case: Case) -> (Skeleton, Clip) {
    let parent = |joint: usize| {
        joint.checked_sub(if case.is_chain || joint < 3 { 1 } else { rng.usize(1..3) })
    };
    let parents: Vec<_> = (0..case.joints).map(parent).collect();
    let mut frames = vec![Vec::new(); case.frames];
    let mut rest = Vec::new();
    for joint in 0..case.joints {
        let (bone, axis, start) = (direction(rng), direction(rng), 6.0 * rng.f64());
        let [wobble, period] = [rng.f64(), 2.0 + 9.0 * rng.f64()];
        let pace =
            if joint < case.traveller || rng.u8(..5) == 0 { 0.0 } else { case.pace * rng.f64() };
        let (spins, is_scaled) = (rng.bool(), case.has_scales && rng.u8(..3) == 0);
        let at = |time: f64| {
            let swing = if spins { time } else { period * (time / period).sin() };
            let tilt = wobble * pace * period * (time / period).cos();
            let axis = [
                axis[0] * tilt.cos() - axis[1] * tilt.sin(),
                axis[0] * tilt.sin() + axis[1] * tilt.cos(),
                axis[2],
            ];
            Transform {
                translation: bone.map(|part| 0.1 * part as f32),
                rotation: quat::about(axis, start + pace * swing),
                scale: [1.0; 3],
            }
        };
        rest.push(at(0.0));
        for (frame, transforms) in frames.iter_mut().enumerate() {
            let (mut own, progress) = (at(frame as f64), frame as f32 / case.frames as f32);
            if joint == case.traveller {
                own.translation[0] += case.travel * progress;
                own.translation[1] += (case.pace * 0.2 * (frame as f64).sin()) as f32;
            }
            if is_scaled {
                own.scale = [
                    1.0 - 2.0 * progress,
                    -1.0,
                    if frame % 5 == 0 { 0.0 } else { 0.5 + rng.f32() },
                ];
            }
            // Either sign is the same rotation.
            own.rotation = if rng.bool() { own.rotation } else { own.rotation.map(|part| -part) };
            transforms.push(own);
        }
    }
    let mut clip = Clip::new(case.joints, 0, 1.0).unwrap();
    frames.iter().for_each(|frame| clip.push_frame(frame, &[]).unwrap());
    for joint in (0..case.joints).filter(|_| case.has_held_tracks) {
        for kind in [Target::Translation, Target::Rotation, Target::Scale] {
            clip.set_held(kind(joint), rng.bool()).unwrap();
        }
    }
    let names = (0..case.joints).map(|joint| joint.to_string());
    (Skeleton::new(names, &parents, &rest).unwrap(), clip)
}

/// Each joint in model space, and the points `skin` along its axes. Parents come first.
fn points(skeleton: &Skeleton, pose: &Pose, skin: f64) -> Vec<[f64; 3]> {
    let mut spaces: Vec<[[f64; 3]; 4]> = Vec::new();
    for (own, parent) in pose.iter().zip(skeleton.parents()) {
        let q = own.rotation.map(f64::from);
        let [x, y, z, w] =
            q.map(|part| part / q.iter().map(|part| part * part).sum::<f64>().sqrt());
        let axes = [
            [0.5 - y * y - z * z, x * y + w * z, x * z - w * y],
            [x * y - w * z, 0.5 - x * x - z * z, y * z + w * x],
            [x * z + w * y, y * z - w * x, 0.5 - x * x - y * y],
        ];
        let local = from_fn(|column| match axes.get(column) {
            Some(axis) => axis.map(|part| 2.0 * part * f64::from(own.scale[column])),
            None => own.translation.map(f64::from),
        });
        spaces.push(parent.map_or(local, |parent| {
            let above = spaces[parent];
            let turned = |column: usize, i: usize| {
                (0..3).map(|k| above[k][i] * local[column][k]).sum::<f64>()
            };
            from_fn(|column| {
                from_fn(|i| turned(column, i) + if column == 3 { above[3][i] } else { 0.0 })
            })
        }));
    }
    let around = |space: &[[f64; 3]; 4]| {
        [skin, -skin]
            .map(|skin| [0, 1, 2].map(|axis| from_fn(|i| space[3][i] + skin * space[axis][i])))
    };
    spaces.iter().flat_map(around).flatten().collect()
}

/// The worst distance between two clips' points, at every frame and at random times. Each pose is
/// first put through `finish`.
fn worst_error(
    skeleton: &Skeleton,
    clip: &Clip,
    compact: &CompactClip,
    skin: f64,
    finish: impl Fn(&Pose) -> Pose,
) -> f64 {
    let (mut rng, mut pose, mut worst) = (Rng::with_seed(9), Pose::new(skeleton.len()), 0.0f64);
    for at in 0..5 * clip.frame_count() {
        let time = (at / 5) as f64 + if at % 5 == 0 { 0.0 } else { rng.f64() };
        clip.sample(time, Wrap::Clamp, &mut pose).unwrap();
        let exact = points(skeleton, &finish(&pose), skin);
        compact.sample(time, Wrap::Clamp, &mut pose).unwrap();
        for (exact, own) in exact.iter().zip(points(skeleton, &finish(&pose), skin)) {
            let error = (0..3).map(|i| (exact[i] - own[i]).powi(2)).sum::<f64>().sqrt();
            assert!(error.is_finite());
            worst = worst.max(error);
        }
    }
    worst
}

/// Compacts the clip, passes it through a pack, and checks its bound and its reported error.
#[track_caller]
fn check(case: Case, tolerance: f32) -> Vec<CompactClip> {
    let one = |seed| {
        let (skeleton, clip) = figure(&mut Rng::with_seed(seed), case);
        let mut pack = Pack::new(skeleton.clone()).unwrap();
        pack.push(CompactClip::with_tolerance(&clip, &skeleton, tolerance).unwrap()).unwrap();
        let compact = Pack::from_bytes(&pack.to_bytes()).unwrap().clips()[0].clone();
        let worst = worst_error(&skeleton, &clip, &compact, 0.0, Pose::clone);
        // Any two samplers in `f32` differ by this much.
        let rounding =
            1e-7 * (case.joints as f64).max(4.0) + 3e-7 * f64::from(case.travel.min(2.0));
        let reported = compact.max_error();
        assert!(reported <= tolerance, "seed {seed}: {reported} is over {tolerance}");
        assert!(worst <= f64::from(reported) + rounding, "seed {seed}: {worst} is over {reported}");
        compact
    };
    (23..23 + SEEDS).map(one).collect()
}

#[test]
fn a_larger_tolerance_takes_less_memory() {
    let case = Case { frames: 60, joints: 9, ..USUAL };
    let sizes =
        [0.0, 1e-6, 1e-4, 1e-3, 1e-2].map(|tolerance| check(case, tolerance)[0].size_in_bytes());
    assert!(sizes.is_sorted_by(|finer, coarser| finer > coarser), "{sizes:?}");
    check(USUAL, f32::MAX);
}

#[test]
fn one_frame_and_one_joint() {
    for tolerance in [1e-6, 2e-4] {
        check(Case { frames: 1, ..USUAL }, tolerance);
        check(Case { joints: 1, ..USUAL }, tolerance);
        check(Case { frames: 1, joints: 1, ..USUAL }, tolerance);
    }
}

#[test]
fn chains_of_200() {
    for (frames, pace, tolerance) in [(1, 0.0, 5e-5), (5, 0.02, 2e-4), (4, 0.1, 2e-3)] {
        check(Case { joints: 200, is_chain: true, frames, pace, ..USUAL }, tolerance);
    }
}

#[test]
fn spins_past_a_whole_turn() {
    for (pace, tolerance) in [(0.6, 2e-4), (3.0, 2e-4), (3.0, 1e-2)] {
        check(Case { joints: 8, pace, ..USUAL }, tolerance);
    }
}

#[test]
fn held_keys() {
    check(Case { has_held_tracks: true, has_scales: true, joints: 10, pace: 1.0, ..USUAL }, 2e-4);
}

#[test]
fn negative_and_zero_scales() {
    check(Case { has_scales: true, ..USUAL }, 2e-4);
}

#[test]
fn travel_of_10_km_costs_only_its_own_floats() {
    let near = check(USUAL, 2e-4);
    for (near, far) in near.iter().zip(check(Case { travel: 10_000.0, ..USUAL }, 2e-4)) {
        assert!(far.size_in_bytes() <= near.size_in_bytes() + 8 * USUAL.frames);
    }
    check(Case { travel: 100.0, traveller: 1, ..USUAL }, 2e-4);
}

#[test]
fn tiny_motions() {
    for (pace, tolerance) in [(1e-7, 2e-4), (1e-4, 2e-4), (1e-5, 2e-5)] {
        check(Case { pace, travel: 1e-5, ..USUAL }, tolerance);
    }
}

#[test]
fn the_default_bound_follows_the_figures_size_and_covers_its_skin() {
    let (skeleton, clip) = figure(&mut Rng::with_seed(1), Case { is_chain: true, ..USUAL });
    let sizes = [0.001, 1.0, 100.0].map(|unit: f32| {
        let resized = |joint: Transform| Transform {
            translation: joint.translation.map(|part| part * unit),
            ..joint
        };
        let rest: Vec<_> = skeleton.rest().iter().map(resized).collect();
        let (skeleton, mut clip) =
            (Skeleton::new(skeleton.names(), skeleton.parents(), &rest).unwrap(), clip.clone());
        clip.edit_poses(|pose| {
            *pose = Pose::from_transforms(&pose.iter().map(resized).collect::<Vec<_>>());
            Ok(())
        })
        .unwrap();
        // Twenty bones make a size of 2.
        let (compact, size) = (CompactClip::new(&clip, &skeleton).unwrap(), 2.0 * f64::from(unit));
        let (worst, reported) = (
            worst_error(&skeleton, &clip, &compact, size / 70.0, Pose::clone),
            f64::from(compact.max_error()),
        );
        assert!(
            size / 20_000.0 < worst && worst <= reported && reported <= size / 9_999.0,
            "{worst} {reported}"
        );
        compact.size_in_bytes()
    });
    assert!(sizes.iter().all(|size| size.abs_diff(sizes[1]) < sizes[1] / 25), "{sizes:?}");
}

#[test]
fn differences_are_bounded_on_top_of_a_pose() {
    let (skeleton, clip) = figure(&mut Rng::with_seed(2), USUAL);
    let (mut declared, mut by_hand) = (clip.clone(), clip);
    declared.make_additive(skeleton.rest(), &[]).unwrap();
    by_hand.edit_poses(|pose| pose::make_additive(&pose.clone(), skeleton.rest(), pose)).unwrap();
    let on_rest = |difference: &Pose| {
        let mut out = difference.clone();
        pose::blend(skeleton.rest(), &[Layer::new(Mode::Additive, difference, 1.0)], &mut out)
            .unwrap();
        out
    };
    for clip in [declared, by_hand] {
        let compact = CompactClip::with_tolerance(&clip, &skeleton, 2e-4).unwrap();
        assert!(worst_error(&skeleton, &clip, &compact, 0.0, on_rest) <= 2e-4);
    }
}

#[test]
fn a_camera_keeps_its_aim_and_its_place_however_far_it_goes() {
    // It goes 0.3 in each frame, far from the origin, alone or in a scene with a figure.
    for parents in [&[None][..], &[None, Some(0), Some(1), Some(0)]] {
        let bone = Transform { translation: [0.0, 0.5, 0.0], ..Transform::IDENTITY };
        let (mut joints, camera) = (vec![bone; parents.len()], parents.len() - 1);
        let skeleton = Skeleton::new(vec![""; parents.len()], parents, &joints).unwrap();
        let mut clip = Clip::new(joints.len(), 0, 1.0).unwrap();
        for frame in 0..1000 {
            joints[camera].translation[2] = 0.3 * frame as f32 + (frame as f32).sin() / 50.0;
            joints[camera].rotation = quat::about(quat::Y, (f64::from(frame) / 40.0).sin());
            clip.push_frame(&joints, &[]).unwrap();
        }
        let (compact, mut pose) =
            (CompactClip::new(&clip, &skeleton).unwrap(), Pose::new(joints.len()));
        for frame in 0..1000 {
            compact.sample(frame as f64, Wrap::Clamp, &mut pose).unwrap();
            let [own, exact] =
                [pose.get(camera), clip.frame(frame).unwrap().get(camera)].map(Option::unwrap);
            assert!((own.translation[2] - exact.translation[2]).abs() <= 2.5e-4);
            assert!(crate::motion::degrees_apart(own.rotation, exact.rotation) < 0.015);
        }
    }
}
