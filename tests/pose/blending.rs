//! Random layers against the `f64` model, and what a pose blend promises.

use std::cell::Cell;
use std::ops::RangeInclusive;

use blendlane::Mode::{self, Absolute, Additive, Override, Relative};
use blendlane::pose::{Settings, SignRule, Transform};
use fastrand::Rng;
use proptest::prelude::any;
use proptest::{collection, sample};

use crate::common::check;
use crate::common::kinds::{self, close, map_terms, number_and_size, pick, rotation_agrees};
use crate::common::quat::{Z, about, assert_same_rotation};
use crate::common::rule::{self, Term};
use crate::support::*;

const RULES: &[SignRule] = &[SignRule::Shortest, SignRule::Rest];

/// Whole stretches are hidden, so that vectors of some widths are skipped and others are not.
fn random_mask(rng: &mut Rng, joints: usize, awkward: f32) -> Vec<f32> {
    let mut mask = Vec::new();
    while mask.len() < joints {
        let stretch = rng.usize(1..24);
        match rng.u8(..3) {
            0 => mask.extend((0..stretch).map(|_| kinds::weight(rng, awkward))),
            share => mask.extend((0..stretch).map(|_| f32::from(share - 1))),
        }
    }
    mask[..joints].to_vec()
}

/// Whether the model could judge the joint's rotation too.
fn assert_model_agrees(
    settings: Settings,
    result: Transform,
    rest: Transform,
    terms: &[Term<Transform>],
) -> bool {
    let threshold = f64::from(settings.threshold());
    let rounding = (terms.len() + 4) as f64 * f64::from(f32::EPSILON);
    let context = || format!("{result:?} from {rest:?} and {terms:?}");
    for axis in 0..3 {
        let moves = map_terms(terms, |joint| joint.translation[axis]);
        let (expected, size) = number_and_size(rest.translation[axis], &moves, threshold);
        assert!(close(result.translation[axis].into(), expected, rounding * size), "{}", context());
        let scales = map_terms(terms, |joint| f64::from(joint.scale[axis]));
        let expected = rule::scale(rest.scale[axis].into(), &scales, threshold);
        let tolerance = 4.0 * rounding * expected.abs().max(1.0);
        assert!(close(result.scale[axis].into(), expected, tolerance), "{}", context());
    }
    let turns = map_terms(terms, |joint| joint.rotation);
    let from_rest = settings.sign_rule() == SignRule::Rest;
    let verdict = rotation_agrees(result.rotation, rest.rotation, &turns, threshold, from_rest);
    assert!(verdict != Some(false), "{}", context());
    verdict.is_some()
}

/// Calls `test` with settings, a rest pose and layers. Leading absolute layers are the usual case.
fn check_layers(
    cases: u32,
    joints: RangeInclusive<usize>,
    most_layers: usize,
    awkward: f32,
    test: impl Fn(Settings, Vec<Transform>, Vec<OwnedLayer>),
) {
    let others = collection::vec((sample::select(Mode::ALL), any::<bool>()), 0..=most_layers / 2);
    let settings = (sample::select(&[1.0f32, 0.1, 2.5]), sample::select(RULES));
    let strategy = (joints, 0..=most_layers / 2, others, settings, any::<u64>());
    check(cases, strategy, |(joints, leading, others, (threshold, rule), seed)| {
        let rng = &mut Rng::with_seed(seed);
        let layer = |(mode, masked): (Mode, bool)| OwnedLayer {
            mode,
            joints: random_joints(rng, joints, awkward),
            weight: kinds::weight(rng, awkward)
                * if mode == Additive && rng.bool() { -1.0 } else { 1.0 },
            mask: masked.then(|| random_mask(rng, joints, awkward)),
        };
        let layers =
            vec![(Absolute, false); leading].into_iter().chain(others).map(layer).collect();
        let settings = Settings::new().with_threshold(threshold).unwrap().with_sign_rule(rule);
        test(settings, random_joints(rng, joints, awkward), layers);
    });
}

fn check_against_the_model(cases: u32, joints: RangeInclusive<usize>, most_layers: usize) {
    let (judged, all) = (Cell::new(0), Cell::new(0));
    check_layers(cases, joints, most_layers, 0.0, |settings, rest, layers| {
        for (joint, result) in blend_with(settings, &rest, &layers).into_iter().enumerate() {
            let term = |layer: &OwnedLayer| {
                let share = layer.mask.as_ref().map_or(1.0, |mask| mask[joint].max(0.0));
                (layer.mode, layer.joints[joint], layer.weight * share)
            };
            let terms: Vec<_> = layers.iter().map(term).collect();
            let whole = assert_model_agrees(settings, result, rest[joint], &terms);
            judged.update(|count| count + usize::from(whole));
            all.update(|count| count + 1);
        }
    });
    assert!(10 * judged.get() > 9 * all.get(), "{judged:?} of {all:?}");
}

#[test]
fn a_few_layers_match_the_model() {
    check_against_the_model(192, 0..=50, 4);
    check_against_the_model(96, 0..=50, 12);
}

#[test]
fn many_layers_match_the_model() {
    check_against_the_model(8, 1..=20, 140);
}

#[test]
fn many_joints_match_the_model() {
    check_against_the_model(12, 250..=600, 8);
}

#[test]
fn a_bad_number_gives_the_same_bits_everywhere_and_spoils_only_its_joint() {
    check_layers(96, 1..=50, 8, 0.04, |settings, rest, layers| {
        let whole = blend_with(settings, &rest, &layers);
        for joint in [0, rest.len() / 2, rest.len() - 1] {
            let own = |layer: &OwnedLayer| OwnedLayer {
                joints: vec![layer.joints[joint]],
                mask: layer.mask.as_ref().map(|mask| vec![mask[joint]]),
                ..*layer
            };
            let alone =
                blend_with(settings, &[rest[joint]], &layers.iter().map(own).collect::<Vec<_>>());
            assert_same_floats(&alone, &[whole[joint]], "a joint by itself");
        }
    });
}

#[test]
fn a_joint_that_no_layer_acts_on_is_exactly_at_rest() {
    check_layers(48, 1..=50, 8, 0.3, |settings, rest, mut layers| {
        let rng = &mut Rng::with_seed(1);
        for layer in &mut layers {
            if rng.bool() {
                layer.weight = pick(rng, &kinds::IGNORED_WEIGHTS);
            } else {
                let share =
                    |joint| if joint % 3 == 0 { pick(rng, &[0.0, -1.0, f32::NAN]) } else { 1.0 };
                layer.mask = Some((0..rest.len()).map(share).collect());
            }
        }
        for (result, rest) in blend_with(settings, &rest, &layers).iter().zip(&rest).step_by(3) {
            assert_same_floats(&[*result], &[*rest], "a hidden joint");
        }
    });
}

#[test]
fn a_pose_with_no_share_cannot_poison() {
    let [clean, pose] = [1, 2].map(|seed| random_joints(&mut Rng::with_seed(seed), 20, 0.0));
    let poison = vec![bytemuck::cast([f32::NAN; 10]); 20];
    let full = [
        vec![layer(Absolute, &pose, 1.0)],
        vec![
            layer(Absolute, &pose, 0.5),
            layer(Absolute, &poison, -1.0),
            layer(Absolute, &pose, 0.5),
        ],
        vec![layer(Absolute, &pose, 2.0).masked(&[0.5; 20]), layer(Additive, &poison, 0.0)],
        vec![
            layer(Relative, &poison, 0.5),
            layer(Override, &poison, 0.5),
            layer(Override, &pose, 1.0),
        ],
    ];
    for layers in full {
        for rest in [&poison, &clean] {
            let result = blend(rest, &layers);
            assert_near_joints(&result, &pose, 1e-6);
            let exact = |joint: &Transform| (joint.translation, joint.scale);
            assert!(result.iter().map(exact).eq(pose.iter().map(exact)));
        }
    }
}

#[test]
fn a_rotation_and_its_negative_act_alike() {
    let half_turns = [[1.0, 0.0, 0.0, 0.0], [0.0, 0.6, -0.8, 0.0], [0.0, 0.0, 0.0, 1.0]];
    check_layers(48, 1..=30, 6, 0.0, |settings, mut rest, mut layers| {
        let rng = &mut Rng::with_seed(1);
        let changes: [fn(&mut Rng, _, [f32; 4]) -> _; 2] =
            [|rng, edges, _| pick(rng, edges), |_, _, q| q.map(|part| -part)];
        let [before, after] = changes.map(|change| {
            for joint in layers.iter_mut().flat_map(|layer| &mut layer.joints).chain(&mut rest) {
                if rng.bool() {
                    joint.rotation = change(rng, &half_turns[..], joint.rotation);
                }
            }
            blend_with(settings, &rest, &layers)
        });
        assert_near_joints(&after, &before, 0.0);
    });
}

#[test]
fn signs_from_rest_ignore_the_order_of_layers() {
    let layers =
        [0.0, 130.0, -110.0].map(|degrees| layer(Absolute, &[turned(about(Z, degrees))], 0.5));
    let in_order = |rule, order: [usize; 3]| {
        let settings = Settings::new().with_sign_rule(rule);
        blend_with(settings, &[Transform::IDENTITY], &order.map(|i| layers[i].clone()))[0].rotation
    };
    let expected = in_order(SignRule::Rest, [0, 1, 2]);
    assert_same_rotation(in_order(SignRule::Rest, [1, 2, 0]), expected, 1e-6);
    assert_same_rotation(in_order(SignRule::Rest, [2, 0, 1]), expected, 1e-6);
    assert!((in_order(SignRule::Shortest, [1, 2, 0])[3] - expected[3]).abs() > 0.1);
}

#[test]
fn an_additive_pose_turns_its_reference_into_the_pose_and_back() {
    check(32, (0..70usize, any::<u64>()), |(joints, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let [pose, reference] = [(); 2].map(|()| random_joints(rng, joints, 0.0));
        let difference = additive(&pose, &reference);
        for mode in [Additive, Relative] {
            assert_near_joints(&blend(&reference, &[layer(mode, &difference, 1.0)]), &pose, 1e-6);
        }
        assert_near_joints(&blend(&pose, &[layer(Additive, &difference, -1.0)]), &reference, 1e-6);
    });
}

#[test]
fn layers_average_at_any_scale_of_weights() {
    let joints = [20.0, 60.0].map(|x| Transform { rotation: about(Z, x), ..moved([x as f32; 3]) });
    let expected = Transform { rotation: about(Z, 40.0), ..moved([40.0; 3]) };
    for weight in [1e-30, 1e30] {
        let settings = Settings::new().with_threshold(weight).unwrap();
        let plain = joints.map(|joint| layer(Absolute, &[joint], weight));
        for layers in [plain.clone().map(|layer| layer.masked(&[1.0])), plain] {
            assert_near_joints(&blend_with(settings, &[sized(3.0)], &layers), &[expected], 1e-6);
        }
    }
}
