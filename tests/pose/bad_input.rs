//! Bad input gets a typed error that names it, and leaves the output untouched.

use blendlane::pose::{
    self, Animator, Axis, Clip, Layer, Matrix, Mirror, Pose, PoseMut, PoseRef, RootMotion,
    RootStep, Settings, Skeleton, Transform, Wrap,
};
use blendlane::{Backend, Error, LayerFault, Mode};

use crate::common::quat::{Z, about};
use crate::common::{assert_refused, assert_wrong_length};
use crate::support::*;

const IDENTITY: Transform = Transform::IDENTITY;

/// Calls `refusals` with a pose of three joints that it must not change.
#[track_caller]
fn untouched(refusals: impl FnOnce(&mut Pose)) {
    let mut out = Pose::from_transforms(&unwritten(3));
    refusals(&mut out);
    assert_eq!(out, Pose::from_transforms(&unwritten(3)));
}

fn chain(joints: usize) -> Skeleton {
    skeleton(
        &(0..joints).map(|joint| joint.checked_sub(1)).collect::<Vec<_>>(),
        &vec![IDENTITY; joints],
    )
}

#[track_caller]
fn assert_out_of_range<T: std::fmt::Debug>(result: Result<T, Error>, argument: &'static str) {
    let error = Error::OutOfRange { argument, index: 3, count: 3 };
    assert_refused(result, error, &format!("`{argument}` is 3, but must be below 3"));
}

#[track_caller]
fn assert_zero_scale<T: std::fmt::Debug>(
    result: Result<T, Error>,
    argument: &'static str,
    joint: usize,
) {
    let message =
        format!("joint {joint} of `{argument}` has a scale of zero, which cannot be undone");
    assert_refused(result, Error::ZeroScale { argument, joint }, &message);
}

#[test]
fn a_layer_of_the_wrong_size_is_named_even_if_it_has_no_weight() {
    let (three, four) = (Pose::new(3), Pose::new(4));
    for (&mode, weight) in Mode::ALL.iter().zip([1.0, 0.0, f32::NAN, -1.0]) {
        let good = Layer::new(mode, &three, weight);
        for (fault, bad) in [
            (LayerFault::ClipLength { expected: 3, actual: 4 }, Layer::new(mode, &four, weight)),
            (LayerFault::MaskLength { expected: 3, actual: 4 }, good.with_mask(&[1.0; 4])),
        ] {
            let error = Error::BadLayer { character: None, layer: 1, fault };
            let message = format!("layer 1: {fault}");
            untouched(|out| {
                assert_refused(pose::blend(&three, &[good, bad], &mut *out), error, &message);
                assert_refused(Settings::new().blend_in_place(&[good, bad], out), error, &message);
            });
        }
    }
}

#[test]
fn poses_of_different_sizes_are_refused() {
    let (three, four) = (Pose::new(3), Pose::new(4));
    let mirror = |joints| Mirror::new(&chain(joints), &[], Axis::X).unwrap();
    let mut clip = clip(1.0, &[[IDENTITY; 4]]);
    assert_wrong_length(RootMotion::extract(&mut clip, &chain(3), 0, Axis::Y), "clip", 3, 4);
    let motion = RootMotion::extract(&mut clip, &chain(4), 0, Axis::Y).unwrap();
    untouched(|out| {
        assert_wrong_length(pose::blend(&four, &[], &mut *out), "out", 4, 3);
        assert_wrong_length(pose::make_additive(&three, &four, &mut *out), "reference", 3, 4);
        assert_wrong_length(pose::make_additive(&four, &four, &mut *out), "out", 4, 3);
        assert_wrong_length(mirror(3).apply(&four, &mut *out), "pose", 3, 4);
        assert_wrong_length(mirror(4).apply(&four, &mut *out), "out", 4, 3);
        assert_wrong_length(clip.sample(0.0, Wrap::Loop, &mut *out), "out", 4, 3);
        assert_wrong_length(motion.place(RootStep::none(Axis::Y), &mut *out), "pose", 4, 3);
        assert_wrong_length(out.copy_from_transforms(&[IDENTITY; 4]), "transforms", 3, 4);
        assert_wrong_length(out.copy_to_transforms(&mut [IDENTITY; 2]), "transforms", 3, 2);
    });
}

#[test]
fn floats_must_be_whole_blocks() {
    assert_wrong_length(PoseRef::from_floats(&[0.0; 30], 3), "floats", 160, 30);
    assert_wrong_length(PoseMut::from_floats(&mut [0.0; 160], 17), "floats", 320, 160);
    // The floats for this many joints would wrap round to none.
    assert_wrong_length(PoseRef::from_floats(&[], usize::MAX / 2 + 1), "floats", usize::MAX, 0);
}

#[test]
fn model_space_refuses_wrong_sizes_before_it_writes() {
    let (skeleton, three, four) = (chain(3), Pose::new(3), Pose::new(4));
    let (matrices, mut transforms) = (&mut [Matrix::default(); 3], unwritten(3));
    assert_wrong_length(skeleton.model_matrices(&four, matrices), "pose", 3, 4);
    assert_wrong_length(skeleton.model_matrices(&three, &mut matrices[1..]), "matrices", 3, 2);
    assert_wrong_length(skeleton.skinning_matrices(&three, &[], matrices), "inverse_binds", 3, 0);
    assert_wrong_length(skeleton.model_transforms(&four, matrices, &mut transforms), "pose", 3, 4);
    assert_wrong_length(
        skeleton.model_transforms(&three, &mut [], &mut transforms),
        "matrices",
        3,
        0,
    );
    assert_wrong_length(skeleton.model_transforms(&three, matrices, &mut []), "transforms", 3, 0);
    assert_eq!((*matrices, transforms), ([Matrix::default(); 3], unwritten(3)));
}

#[test]
fn an_unknown_joint_is_refused() {
    let skeleton = chain(3);
    untouched(|out| assert_out_of_range(out.set(3, IDENTITY), "joint"));
    assert_out_of_range(skeleton.mask(3), "joint");
    assert_out_of_range(Mirror::new(&skeleton, &[(0, 3)], Axis::X), "pairs");
    assert_out_of_range(
        RootMotion::extract(&mut clip(1.0, &[[IDENTITY; 3]]), &skeleton, 3, Axis::Y),
        "joint",
    );
    assert_refused(
        Mirror::new(&skeleton, &[(0, 1), (2, 1)], Axis::X),
        Error::PairedTwice { joint: 1 },
        "joint 1 is in two different mirror pairs",
    );
}

#[test]
fn a_broken_hierarchy_is_refused() {
    let new = |parents: [_; 3]| Skeleton::new(["a", "b", "c"], &parents, &[IDENTITY; 3]);
    assert_refused(
        new([Some(2), None, Some(3)]),
        Error::ParentOutOfRange { joint: 2, parent: 3, count: 3 },
        "the parent of joint 2 is 3, but there are only 3 joints",
    );
    // Joint 0 only hangs from the second cycle.
    for parents in [[None, Some(1), None], [Some(1), Some(2), Some(1)]] {
        assert_refused(
            new(parents),
            Error::ParentCycle { joint: 1 },
            "joint 1 is its own ancestor",
        );
    }
    assert_wrong_length(Skeleton::new(["a"], &[None; 2], &[IDENTITY; 2]), "names", 2, 1);
    assert_wrong_length(Skeleton::new(["a"], &[None], &[IDENTITY; 2]), "rest", 1, 2);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let too_many = |what| Some(Error::TooMany { what, count: 65_536, limit: 65_535 });
    assert_eq!(
        Skeleton::new(std::iter::repeat("a"), &vec![None; 65_536], &[]).err(),
        too_many("joints")
    );
    assert_eq!(Clip::new(65_536, 0, 30.0).err(), too_many("joints"));
    assert_eq!(Clip::new(0, 65_536, 30.0).err(), too_many("curves"));
}

#[test]
fn a_rate_or_threshold_must_be_positive() {
    for value in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let settings = Settings::new().with_threshold(value as f32);
        for (argument, result) in
            [("rate", Clip::new(1, 0, value).map(drop)), ("threshold", settings.map(drop))]
        {
            let message = format!("`{argument}` is {value:?}, but must be positive and finite");
            assert_refused(result, Error::NotPositive { argument, value }, &message);
        }
    }
}

#[test]
fn a_time_must_be_finite() {
    let mut clip = clip(1.0, &[[IDENTITY; 3]; 2]);
    let motion = RootMotion::extract(&mut clip, &chain(3), 0, Axis::Y).unwrap();
    for (value, wrap) in
        [(f64::NAN, Wrap::Clamp), (f64::INFINITY, Wrap::Clamp), (f64::NEG_INFINITY, Wrap::Loop)]
    {
        let refused = |result: Result<(), Error>, argument| {
            let message = format!("`{argument}` is {value}, but must be finite");
            assert_refused(result, Error::NotFinite { argument, value }, &message);
        };
        untouched(|out| refused(clip.sample(value, wrap, out), "time"));
        refused(clip.sample_curves(value, wrap, &mut []), "time");
        refused(motion.step(value, 0.0, wrap).map(drop), "from");
        refused(motion.step(0.0, value, wrap).map(drop), "to");
    }
}

#[test]
fn a_refused_frame_leaves_the_clip_empty_and_usable() {
    let (mut clip, mut curves) = (Clip::new(3, 1, 30.0).unwrap(), [9.0; 2]);
    assert_wrong_length(clip.push_frame(&[IDENTITY; 2], &[1.0]), "transforms", 3, 2);
    assert_wrong_length(clip.push_frame(&[IDENTITY; 3], &[]), "curves", 1, 0);
    clip.close_loop();
    untouched(|out| {
        assert_refused(
            clip.sample(0.0, Wrap::Loop, out),
            Error::EmptyClip,
            "the clip has no frames",
        );
    });
    assert_eq!(RootMotion::extract(&mut clip, &chain(3), 0, Axis::Y).err(), Some(Error::EmptyClip));

    clip.push_frame(&[sized(2.0); 3], &[5.0]).unwrap();
    assert_wrong_length(clip.sample_curves(0.0, Wrap::Loop, &mut curves), "out", 1, 2);
    assert_eq!((curves, clip.frame_curves(0)), ([9.0; 2], Some(&[5.0][..])));
    assert!(clip.frame(0).unwrap().iter().eq([sized(2.0); 3]));
}

#[test]
fn a_reference_scale_of_zero_is_refused() {
    for scale in [[0.0, 1.0, 1.0], [1.0, 1.0, -0.0]] {
        let reference =
            Pose::from_transforms(&[IDENTITY, IDENTITY, Transform { scale, ..IDENTITY }]);
        untouched(|out| {
            assert_zero_scale(pose::make_additive(&Pose::new(3), &reference, out), "reference", 2)
        });
    }
}

#[test]
fn a_rest_scale_of_zero_is_blamed_on_its_own_joint() {
    let flat =
        Transform { scale: [0.0, 1.0, 1.0], rotation: about([0.6, 0.0, 0.8], 40.0), ..IDENTITY };
    let rest = [moved([1.0; 3]), turned(about(Z, 25.0)), flat];
    let skeleton = skeleton(&[Some(1), Some(2), None], &rest);
    assert_zero_scale(skeleton.inverse_rest_matrices(), "rest", 2);
    let mut clip = clip(1.0, &[rest]);
    assert_zero_scale(RootMotion::extract(&mut clip, &skeleton, 0, Axis::Y), "clip", 2);
    assert!(clip.frame(0).unwrap().iter().eq(rest));
}

/// The refusals need a CPU that lacks a back end, such as an ARM one or an emulated older x86.
#[test]
fn a_back_end_is_taken_only_if_the_cpu_has_it() {
    let (mut animator, mut transition) = (Animator::new(&chain(1)), pose::Transition::new(1));
    let mut accumulator = blendlane::Accumulator::<f32>::new(1).unwrap();
    let mut plan = blendlane::Plan::<f32>::new(1, &[]).unwrap();
    let mut blender = blendlane::Blender::<f32>::new();
    for &backend in Backend::ALL {
        let (expected, in_use) = if backend.is_available() {
            (Ok(()), backend)
        } else {
            (Err(Error::BackendUnavailable { backend }), Backend::best())
        };
        let outcomes = [
            (animator.set_backend(backend), animator.backend()),
            (transition.set_backend(backend), transition.backend()),
            (accumulator.set_backend(backend), accumulator.backend()),
            (plan.set_backend(backend), plan.backend()),
            (blender.set_backend(backend), blender.backend()),
        ];
        assert_eq!(outcomes, [(expected, in_use); 5]);
        if expected.is_err() {
            // The checks look for this, to be sure that their emulated CPU got here.
            println!("refused {backend}");
        }
        assert_eq!(
            Settings::new().with_backend(backend).map(Settings::backend),
            expected.map(|()| backend)
        );
    }
}
