//! Compact clips against the clips that they were made from.

use blendlane::Error;
use blendlane::pose::{Clip, CompactClip, Pose, Skeleton, Target, Transform, Wrap};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::{assert_wrong_length, quat};
use crate::motion::{degrees_apart, random_frames};
use crate::support::*;

fn chain(rest: &[Transform]) -> Skeleton {
    skeleton(&(0..rest.len()).map(|joint| joint.checked_sub(1)).collect::<Vec<_>>(), rest)
}

fn sampled(clip: &CompactClip, time: f64, wrap: Wrap) -> Vec<Transform> {
    written(clip.joint_count(), |out| clip.sample(time, wrap, out).unwrap())
}

#[test]
fn with_no_tolerance_a_sample_is_the_source_clips() {
    for joints in (0..=70).chain([129, 200, 530]) {
        let rng = &mut Rng::with_seed(joints as u64);
        let rest = random_joints(rng, joints, 0.0);
        let mut frames = random_frames(rng, &rest, 400.0);
        frames
            .iter_mut()
            .flat_map(|frame| frame.iter_mut().step_by(5))
            .for_each(|joint| joint.scale[1] *= -1.0);
        let source = clip(7.0, &frames);
        let compact = CompactClip::with_tolerance(
            &source,
            &skeleton(&random_parents(rng, joints), &rest),
            0.0,
        )
        .unwrap();
        assert_eq!(
            (compact.joint_count(), compact.frame_count(), compact.rate(), compact.duration()),
            (joints, frames.len(), 7.0, source.duration())
        );
        for time in [0.0, 1.0 / 7.0, source.duration(), rng.f64() / 2.0, 9.0 * rng.f64() - 4.0] {
            let (wrap, mut expected) =
                (rng.choice([Wrap::Loop, Wrap::Clamp]).unwrap(), Pose::new(joints));
            source.sample(time, wrap, &mut expected).unwrap();
            for (actual, expected) in sampled(&compact, time, wrap).iter().zip(expected.iter()) {
                assert_near(actual.translation, quat::widen(expected.translation), 1e-6);
                assert_near(actual.scale, quat::widen(expected.scale), 1e-6);
                assert!(
                    degrees_apart(actual.rotation, expected.rotation) < 1e-4,
                    "{joints} joints"
                );
            }
        }
    }
}

#[test]
fn a_curve_is_bounded_by_its_own_range_and_a_held_one_is_exact() {
    let mut source = Clip::new(0, 6, 2.0).unwrap();
    for frame in (0..50u8).map(f32::from) {
        let wave = frame.sin();
        source
            .push_frame(&[], &[0.3, wave, 1e-6 * wave, 5e3 + wave, frame % 7.0, frame % 2.0])
            .unwrap();
    }
    source.set_held(Target::Curve(4), true).unwrap();
    let compact = CompactClip::new(&source, &chain(&[])).unwrap();
    assert_eq!(compact.curve_count(), 6);
    for time in (-20..200).map(|step| f64::from(step) / 8.0) {
        let [mut actual, mut expected] = [[9.0; 6]; 2];
        compact.sample_curves(time, Wrap::Loop, &mut actual).unwrap();
        source.sample_curves(time, Wrap::Loop, &mut expected).unwrap();
        // At 5,000 a float is only good to 5e-4.
        for (curve, bound) in [0.0, 2e-4, 2e-10, 5e-4, 0.0, 0.0].into_iter().enumerate() {
            assert!((actual[curve] - expected[curve]).abs() <= bound, "curve {curve} at {time}");
        }
    }
    assert_wrong_length(compact.sample_curves(0.0, Wrap::Loop, &mut [0.0; 3]), "out", 6, 3);
}

#[test]
fn only_what_moves_grows_with_the_frames() {
    let rest = random_joints(&mut Rng::with_seed(2), 64, 0.0);
    let bytes_a_frame = |change: fn(&mut [Transform], f32)| {
        let size = |frames: usize| {
            let (mut source, mut joints) = (Clip::new(64, 1, 30.0).unwrap(), rest.clone());
            for frame in 0..frames {
                change(&mut joints, frame as f32);
                source.push_frame(&joints, &[0.5]).unwrap();
            }
            let (skeleton, mut compact) = (skeleton(&[None; 64], &rest), None);
            let held =
                allocation_counter::measure(|| compact = CompactClip::new(&source, &skeleton).ok());
            let size = compact.unwrap().size_in_bytes();
            assert_eq!(size, size_of::<CompactClip>() + held.bytes_current as usize);
            size
        };
        (size(110) - size(10)) / 100
    };
    assert_eq!(bytes_a_frame(|_, _| ()), 0);
    // Resampling leaves such noise on a track that holds still.
    assert_eq!(bytes_a_frame(|joints, at| joints[3].scale = [1.0 + at % 2.0 * f32::EPSILON; 3]), 0);
    assert_eq!(bytes_a_frame(|joints, at| joints[20].translation[1] = at % 2.0), 1);
    // A turn about one axis needs two keys at most, whatever the joints beside it do.
    let one =
        bytes_a_frame(|joints, at| joints[40].rotation = quat::about(quat::X, (at / 9.0).into()));
    assert!((2..=5).contains(&one), "{one}");
}

#[test]
fn q_and_its_negative_are_stored_alike() {
    let skeleton = chain(&[Transform::IDENTITY; 3]);
    for first in [[0.6, 0.0, 0.0, 0.8], [0.0, 0.6, 0.8, 0.0]] {
        let [plain, negated] = [1.0, -1.0].map(|sign| {
            let keys = [first, [0.5; 4]].map(|q| [turned(q.map(|part| sign * part)); 3]);
            sampled(&CompactClip::new(&clip(30.0, &keys), &skeleton).unwrap(), 0.01, Wrap::Clamp)
        });
        assert_eq!(plain, negated);
    }
}

#[test]
fn what_cannot_be_stored_is_named() {
    let skeleton = chain(&[Transform::IDENTITY; 3]);
    let refusal = |bad: Transform, curve: f32| {
        let mut source = Clip::new(3, 2, 30.0).unwrap();
        source.push_frame(&[Transform::IDENTITY; 3], &[0.0; 2]).unwrap();
        source.push_frame(&[Transform::IDENTITY, Transform::IDENTITY, bad], &[0.0, curve]).unwrap();
        let error = CompactClip::new(&source, &skeleton).unwrap_err();
        assert!(matches!(error, Error::UnstorableKey { frame: 1, .. }));
        error.to_string()
    };
    let message =
        |part, cause| format!("the {part} of joint 2 in frame 1 cannot be stored: it is {cause}");
    assert_eq!(refusal(moved([0.0, f32::NAN, 0.0]), 0.0), message("translation", "not finite"));
    assert_eq!(refusal(sized(f32::INFINITY), 0.0), message("scale", "not finite"));
    for rotation in [[0.0; 4], [0.0, f32::NAN, 0.0, 1.0]] {
        assert_eq!(refusal(turned(rotation), 0.0), message("rotation", "not a valid rotation"));
    }
    assert_eq!(
        refusal(sized(1.0), f32::NAN),
        "curve 1 in frame 1 cannot be stored: it is not finite"
    );

    let still = clip(30.0, &[[Transform::IDENTITY; 3]]);
    for tolerance in [-1.0, f32::NAN, f32::INFINITY] {
        let error = CompactClip::with_tolerance(&still, &skeleton, tolerance).unwrap_err();
        assert!(error.to_string().starts_with("`tolerance` is"), "{error}");
    }

    let empty = |joints| CompactClip::new(&Clip::new(joints, 0, 30.0).unwrap(), &skeleton);
    assert_eq!(empty(3).unwrap_err(), Error::EmptyClip);
    assert_wrong_length(empty(4), "clip", 3, 4);

    let compact =
        CompactClip::new(&clip(30.0, &[[turned([0.0, 0.0, 3.0, 0.0]); 3]]), &skeleton).unwrap();
    assert_eq!(sampled(&compact, 5.0, Wrap::Loop), [turned([0.0, 0.0, 1.0, 0.0]); 3]);
    assert_wrong_length(compact.sample(0.0, Wrap::Loop, &mut Pose::new(2)), "out", 3, 2);
    let time = compact.sample(f64::NAN, Wrap::Loop, &mut Pose::new(3));
    assert!(matches!(time, Err(Error::NotFinite { argument: "time", .. })));
}

#[test]
fn a_clip_can_reserve_and_shrink() {
    let (joints, exact) = ([Transform::IDENTITY; 32], 100 * (32 * 40 + 2 * 4));
    let fill =
        |clip: &mut Clip| (0..100).for_each(|_| clip.push_frame(&joints, &[1.0, 2.0]).unwrap());
    let [mut reserved, mut grown] = [(); 2].map(|()| Clip::new(32, 2, 30.0).unwrap());
    reserved.reserve(100).unwrap();
    assert_eq!(allocations_in(|| fill(&mut reserved)), 0);
    fill(&mut grown);
    assert!(grown.size_in_bytes() > exact * 5 / 4);
    grown.shrink_to_fit();
    for clip in [&reserved, &grown] {
        assert!((exact..exact + 1500).contains(&clip.size_in_bytes()));
    }
    for frames in [usize::MAX, usize::MAX / 1000] {
        let error = grown.reserve(frames).unwrap_err();
        assert_eq!(error.to_string(), format!("there is no memory for {frames} more frames"));
    }
    assert_eq!(grown.frame(99).and_then(|pose| pose.get(31)), Some(Transform::IDENTITY));
}
