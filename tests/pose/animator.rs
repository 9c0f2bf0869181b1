//! The animator against sampling, blending and placing in separate calls.

use blendlane::pose::{
    Animator, Axis, Clip, CompactClip, Layer, Matrix, Pose, RootMotion, Settings, SignRule,
    Skeleton, Transform, Wrap,
};
use blendlane::{Backend, Error, LayerFault, Mode};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::{assert_wrong_length, quat};
use crate::motion::{degrees_apart, random_frames};
use crate::support::*;

const UNWRITTEN: Matrix = [[7.0; 4]; 4];

/// One layer, with its clip in each form.
struct Input {
    mode: Mode,
    weight: f32,
    mask: Option<Vec<f32>>,
    time: f64,
    wrap: Wrap,
    clip: Clip,
    compact: Option<CompactClip>,
    sampled: Floats,
    /// The animator gets the compact clip (0), the clip (1) or the sampled pose (2).
    form: u8,
}

impl Input {
    /// Two rotations of one joint stay less than 170° apart.
    fn new(rng: &mut Rng, skeleton: &Skeleton, is_plain: bool, form: u8) -> Self {
        let mode = if is_plain { Mode::Absolute } else { *rng.choice(Mode::ALL).unwrap() };
        let is_difference = matches!(mode, Mode::Relative | Mode::Additive);
        let base = if is_difference { &Pose::new(skeleton.len()) } else { skeleton.rest() };
        let clip = clip(7.0, &random_frames(rng, &base.iter().collect::<Vec<_>>(), 84.0));
        let weight = |rng: &mut Rng| {
            [0.0, -0.5, 1.0, 1.5, f32::NAN]
                .get(rng.usize(..16))
                .copied()
                .unwrap_or_else(|| rng.f32())
        };
        let hidden = rng.usize(..=skeleton.len());
        let share = |joint| if joint < hidden { 0.0 } else { weight(rng) };
        let mask: Vec<f32> = (0..skeleton.len()).map(share).collect();
        let time = if rng.u8(..5) == 0 { 2.0 / 7.0 } else { 2.0 * rng.f64() - 0.5 };
        let wrap = rng.choice([Wrap::Loop, Wrap::Clamp]).unwrap();
        let mut sampled = Pose::new(skeleton.len());
        let compact = (form == 0).then(|| CompactClip::new(&clip, skeleton).unwrap());
        match &compact {
            Some(compact) => compact.sample(time, wrap, &mut sampled).unwrap(),
            None => clip.sample(time, wrap, &mut sampled).unwrap(),
        }
        Self {
            mode,
            weight: weight(rng),
            mask: (!is_plain && rng.bool()).then_some(mask),
            time,
            wrap,
            compact,
            clip,
            sampled: Floats::new(&sampled.iter().collect::<Vec<_>>(), f32::NAN),
            form,
        }
    }

    fn fused(&self) -> Layer<'_> {
        let layer = match &self.compact {
            Some(compact) => Layer::new(self.mode, compact, self.weight),
            None if self.form == 1 => Layer::new(self.mode, &self.clip, self.weight),
            None => Layer::new(self.mode, self.sampled.view(), self.weight),
        };
        self.mask.as_ref().map_or(layer, |mask| layer.with_mask(mask)).at(self.time, self.wrap)
    }

    fn separate(&self) -> Layer<'_> {
        let layer = Layer::new(self.mode, self.sampled.view(), self.weight);
        self.mask.as_ref().map_or(layer, |mask| layer.with_mask(mask))
    }
}

fn random_skeleton(rng: &mut Rng, joints: usize) -> Skeleton {
    skeleton(&random_parents(rng, joints), &random_joints(rng, joints, 0.0))
}

fn random_inputs(rng: &mut Rng, skeleton: &Skeleton) -> Vec<Input> {
    let (count, plain, forms) = (rng.usize(..7), rng.usize(..6), rng.u8(1..=3));
    let input = |number| {
        let form = rng.u8(..forms);
        Input::new(rng, skeleton, number < plain, form)
    };
    (0..count).map(input).collect()
}

/// The local pose, which has the same bits on every back end.
fn local_pose(animator: &mut Animator, layers: &[Layer]) -> Vec<Transform> {
    on_every_backend(&unwritten(animator.joint_count()), |backend, out| {
        animator.set_backend(backend).unwrap();
        animator.local_pose(layers, out).unwrap();
    })
}

#[test]
fn it_gives_what_the_three_calls_give() {
    for joints in (0..=200).chain([513, 1100]) {
        let rng = &mut Rng::with_seed(joints as u64);
        let skeleton = random_skeleton(rng, joints);
        let (mut animator, binds) =
            (Animator::new(&skeleton), vec![[[0.5, -1.0, 2.0, 0.25]; 4]; joints]);
        // Later rounds find what earlier ones left in the animator.
        for round in 0..3 {
            let rule = if rng.u8(..4) == 0 { SignRule::Rest } else { SignRule::Shortest };
            let threshold = rng.choice([1.0, 0.1, 2.5]).unwrap();
            let settings = Settings::new().with_sign_rule(rule).with_threshold(threshold).unwrap();
            animator.set_sign_rule(rule);
            animator.set_threshold(threshold).unwrap();
            let inputs = random_inputs(rng, &skeleton);
            let layers: Vec<_> = inputs.iter().map(Input::fused).collect();

            let (separate, mut expected) = (inputs.iter().map(Input::separate), Pose::new(joints));
            settings.blend(skeleton.rest(), &separate.collect::<Vec<_>>(), &mut expected).unwrap();
            let pose = local_pose(&mut animator, &layers);
            for (actual, expected) in pose.iter().zip(expected.iter()) {
                assert_near(actual.translation, quat::widen(expected.translation), 1e-5);
                assert_near(actual.scale, quat::widen(expected.scale), 1e-5);
                let degrees = degrees_apart(actual.rotation, expected.rotation);
                assert!(degrees < 0.2, "{degrees}°, {joints} joints, round {round}");
            }
            let blended =
                written(joints, |out| settings.blend(skeleton.rest(), &layers, out).unwrap());
            assert_same_floats(&blended, &pose, "`blend` of the same layers");
            let rest: Vec<_> = skeleton.rest().iter().collect();
            let in_place =
                on_every_backend(&rest, |_, out| settings.blend_in_place(&layers, out).unwrap());
            assert_same_floats(&in_place, &pose, "`blend_in_place` of the same layers");
            let mut fresh = Animator::new(&skeleton);
            fresh.set_sign_rule(rule);
            fresh.set_threshold(threshold).unwrap();
            assert_same_floats(&local_pose(&mut fresh, &layers), &pose, "a fresh animator");

            let ([mut model, mut skin], pose) =
                ([(); 2].map(|()| vec![UNWRITTEN; joints]), Pose::from_transforms(&pose));
            skeleton.model_matrices(&pose, &mut model).unwrap();
            skeleton.skinning_matrices(&pose, &binds, &mut skin).unwrap();
            for backend in Backend::available() {
                let mut actual = vec![UNWRITTEN; joints];
                animator.set_backend(backend).unwrap();
                animator.model_matrices(&layers, &mut actual).unwrap();
                assert_same_floats(&actual, &model, backend.name());
                animator.skinning_matrices(&layers, &binds, &mut actual).unwrap();
                assert_same_floats(&actual, &skin, backend.name());
            }
        }
    }
}

/// One layer is halfway through a turn, and the other stands still nearly opposite it.
#[test]
fn leaving_a_sample_unnormalised_costs_under_a_fifth_of_a_degree() {
    let skeleton = skeleton(&[None], &[Transform::IDENTITY]);
    let about_x = |degrees| [turned(quat::about(quat::X, degrees))];
    let (mut animator, still) = (Animator::new(&skeleton), Pose::from_transforms(&about_x(179.0)));
    let mut worst = 0.0f64;
    for turn in (1..170).map(f64::from) {
        let turning = clip(1.0, &[about_x(-turn / 2.0), about_x(turn / 2.0)]);
        let compact = CompactClip::new(&turning, &skeleton).unwrap();
        for first in
            [Layer::new(Mode::Absolute, &turning, 1.0), Layer::new(Mode::Absolute, &compact, 1.0)]
        {
            let layers = [first.at(0.5, Wrap::Clamp), Layer::new(Mode::Absolute, &still, 1.0)];
            let actual = local_pose(&mut animator, &layers)[0].rotation;
            worst = worst.max(degrees_apart(actual, about_x(89.5)[0].rotation));
        }
    }
    assert!((0.05..0.12).contains(&worst), "{worst}");
}

/// Errors in these layers would add up, so the animator may not leave their samples short.
#[test]
fn overrides_and_additive_layers_are_exact_however_fast_a_clip_turns() {
    let skeleton = skeleton(&[None], &[Transform::IDENTITY]);
    let about_x = |degrees| [turned(quat::about(quat::X, degrees))];
    let mut animator = Animator::new(&skeleton);
    for turn in (1..170).map(f64::from) {
        let turning = clip(1.0, &[about_x(170.0 - turn / 2.0), about_x(170.0 + turn / 2.0)]);
        let compact = CompactClip::new(&turning, &skeleton).unwrap();
        for mode in [Mode::Override, Mode::Additive] {
            for layer in [Layer::new(mode, &turning, 0.5), Layer::new(mode, &compact, 0.5)] {
                let actual = local_pose(&mut animator, &[layer.at(0.5, Wrap::Clamp)])[0].rotation;
                let degrees = degrees_apart(actual, about_x(85.0)[0].rotation);
                assert!(degrees < 0.005, "{degrees}° off, {mode:?}, turning {turn}°");
            }
        }
    }
}

#[test]
fn the_sign_rules_part_where_inputs_are_far_from_rest() {
    let skeleton = skeleton(&[None], &[Transform::IDENTITY]);
    let clips = [150.0, -150.0].map(|degrees| {
        CompactClip::new(&clip(1.0, &[[turned(quat::about(quat::Y, degrees))]]), &skeleton).unwrap()
    });
    let layers = clips.each_ref().map(|clip| Layer::new(Mode::Absolute, clip, 0.5));
    let mut animator = Animator::new(&skeleton);
    for (rule, degrees) in [(SignRule::Shortest, 180.0), (SignRule::Rest, 0.0)] {
        animator.set_sign_rule(rule);
        assert_eq!(animator.sign_rule(), rule);
        let actual = local_pose(&mut animator, &layers)[0].rotation;
        quat::assert_same_rotation(actual, quat::about(quat::Y, degrees), 1e-4);
    }
}

#[test]
fn a_clip_keeps_its_own_constants_on_a_skeleton_with_another_rest_pose() {
    let [short, tall] = [1.0, 2.0].map(|y| skeleton(&[None, Some(0)], &[moved([0.0, y, 0.0]); 2]));
    let source = clip(1.0, &[[moved([0.0, 1.0, 0.0]); 2]; 2]);
    let compact = CompactClip::new(&source, &short).unwrap();
    for layer in
        [Layer::new(Mode::Absolute, &compact, 0.5), Layer::new(Mode::Absolute, &source, 0.5)]
    {
        assert_eq!(local_pose(&mut Animator::new(&tall), &[layer]), [moved([0.0, 1.5, 0.0]); 2]);
    }
}

#[test]
fn a_clip_is_played_as_it_is_after_each_edit() {
    let skeleton = skeleton(&[None], &[moved([0.0, 1.0, 0.0])]);
    let (mut animator, mut source) =
        (Animator::new(&skeleton), clip(1.0, &[[moved([0.0, 1.0, 3.0])]; 2]));
    let mut check = |source: &Clip, time, expected| {
        let layer = Layer::new(Mode::Absolute, source, 1.0).at(time, Wrap::Clamp);
        assert_eq!(local_pose(&mut animator, &[layer]), [moved(expected)]);
    };
    check(&source, 0.5, [0.0, 1.0, 3.0]);
    RootMotion::extract(&mut source, &skeleton, 0, Axis::Y).unwrap();
    check(&source, 0.5, [0.0, 1.0, 0.0]);
    source.push_frame(&[moved([0.0, 5.0, 0.0])], &[]).unwrap();
    check(&source, 1.5, [0.0, 3.0, 0.0]);
    source.close_loop();
    check(&source, 1.5, [0.0, 0.0, 0.0]);
}

#[test]
fn a_crowd_gives_the_bits_of_single_calls_and_nothing_allocates() {
    for joints in [0, 1, 31, 60, 150] {
        let rng = &mut Rng::with_seed(joints as u64);
        let skeleton = random_skeleton(rng, joints);
        let inputs = [(); 9].map(|()| random_inputs(rng, &skeleton));
        let mut crowd: Vec<Vec<_>> =
            inputs.iter().map(|all| all.iter().map(Input::fused).collect()).collect();
        crowd.push(crowd.concat().repeat(5));
        let (mut animator, binds) =
            (Animator::new(&skeleton), vec![[[0.5, -1.0, 2.0, 0.25]; 4]; joints]);
        let mut pose = Pose::new(joints);
        for backend in Backend::available() {
            animator.set_backend(backend).unwrap();
            let [mut models, mut skins, mut model, mut skin] =
                [(); 4].map(|()| vec![UNWRITTEN; 10 * joints]);
            let allocations = allocations_in(|| {
                animator.crowd_matrices(&crowd, &mut models).unwrap();
                animator.crowd_skinning_matrices(&crowd, &binds, &mut skins).unwrap();
                for (character, layers) in crowd.iter().enumerate().rev() {
                    let own = character * joints..(character + 1) * joints;
                    animator.model_matrices(layers, &mut model[own.clone()]).unwrap();
                    animator.skinning_matrices(layers, &binds, &mut skin[own]).unwrap();
                    animator.local_pose(layers, &mut pose).unwrap();
                }
            });
            assert_eq!(allocations, 0);
            assert_same_floats(&models, &model, backend.name());
            assert_same_floats(&skins, &skin, backend.name());
        }
    }
}

#[test]
fn a_layer_or_joint_with_no_weight_is_not_read() {
    let rest = random_joints(&mut Rng::with_seed(1), 20, 0.0);
    let mut animator = Animator::new(&skeleton(&[None; 20], &rest));
    let (poison, empty) =
        (clip(1.0, &[[bytemuck::cast([f32::NAN; 10]); 20]; 2]), Clip::new(20, 0, 1.0).unwrap());
    for &mode in Mode::ALL.iter() {
        let layers = [
            Layer::new(mode, &poison, 0.0).at(f64::NAN, Wrap::Loop),
            Layer::new(mode, &empty, f32::NAN).at(0.5, Wrap::Loop),
            Layer::new(mode, &poison, 1.0).at(0.5, Wrap::Loop).with_mask(&[0.0; 20]),
        ];
        assert_eq!(local_pose(&mut animator, &layers), rest);
        animator.crowd_matrices(&[layers; 2], &mut [UNWRITTEN; 40]).unwrap();
    }
}

#[test]
fn bad_input_names_the_character_and_layer_and_writes_nothing() {
    let [skeleton, larger] = [3, 4].map(|joints| random_skeleton(&mut Rng::with_seed(1), joints));
    let (source, empty) = (clip(1.0, &[unwritten(4)]), Clip::new(3, 0, 1.0).unwrap());
    let compact = CompactClip::new(&source, &larger).unwrap();
    let good = Layer::new(Mode::Absolute, skeleton.rest(), 1.0);
    let too_large = "its clip or pose has 4 joints, but the skeleton has 3";
    let cases = [
        (Layer::new(Mode::Absolute, &compact, 1.0), too_large),
        (Layer::new(Mode::Additive, &source, 0.0), too_large),
        (Layer::new(Mode::Override, larger.rest(), 1.0), too_large),
        (good.with_mask(&[1.0; 2]), "its mask has length 2, but the skeleton has 3 joints"),
        (good.at(f64::NAN, Wrap::Loop), "its time is NaN, but must be finite"),
        (good.at(f64::NEG_INFINITY, Wrap::Clamp), "its time is -inf, but must be finite"),
        (Layer::new(Mode::Absolute, &empty, 1.0).at(1.0, Wrap::Loop), "its clip has no frames"),
    ];
    let (mut animator, binds) = (Animator::new(&skeleton), [UNWRITTEN; 3]);
    let (mut matrices, mut pose) = ([UNWRITTEN; 9], Pose::from_transforms(&unwritten(3)));
    for (bad, message) in cases {
        for result in [
            animator.model_matrices(&[good, bad], &mut matrices[..3]),
            animator.skinning_matrices(&[good, bad], &binds, &mut matrices[..3]),
            animator.local_pose(&[good, bad], &mut pose),
        ] {
            assert_eq!(result.unwrap_err().to_string(), format!("layer 1: {message}"));
        }
        let error =
            animator.crowd_matrices(&[&[good][..], &[], &[good, bad]], &mut matrices).unwrap_err();
        assert_eq!(error.to_string(), format!("layer 1 of character 2: {message}"));
        assert!(matches!(error, Error::BadLayer { character: Some(2), layer: 1, .. }));
    }
    assert!(matches!(
        animator.local_pose(&[cases[3].0], &mut pose),
        Err(Error::BadLayer { fault: LayerFault::MaskLength { expected: 3, actual: 2, .. }, .. })
    ));
    assert_wrong_length(animator.model_matrices(&[good], &mut matrices), "matrices", 3, 9);
    assert_wrong_length(
        animator.skinning_matrices(&[good], &binds, &mut matrices),
        "matrices",
        3,
        9,
    );
    assert_wrong_length(
        animator.skinning_matrices(&[good], &[], &mut matrices[..3]),
        "inverse_binds",
        3,
        0,
    );
    assert_wrong_length(animator.crowd_matrices(&[[good]; 2], &mut matrices), "matrices", 6, 9);
    assert_wrong_length(
        animator.crowd_skinning_matrices(&[[good]; 3], &[], &mut matrices),
        "inverse_binds",
        3,
        0,
    );
    assert_wrong_length(animator.local_pose(&[good], &mut Pose::new(4)), "out", 3, 4);
    assert!(animator.set_threshold(0.0).is_err() && animator.threshold() == 1.0);
    assert_eq!((matrices, pose), ([UNWRITTEN; 9], Pose::from_transforms(&unwritten(3))));
}
