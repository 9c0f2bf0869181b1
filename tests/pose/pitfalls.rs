//! Faults that users report against other engines, each as a small input with its right result.

use blendlane::Mode::{self, Absolute, Additive, Override};
use blendlane::pose::{Axis, RootMotion, RootStep, Settings, SignRule, Transform, Wrap};

use crate::common::quat::{X, Y, Z, about};
use crate::mirroring::mirrored;
use crate::support::*;

const IDENTITY: Transform = Transform::IDENTITY;

#[track_caller]
fn assert_blend(rest: Transform, terms: &[(Mode, Transform, f32)], expected: Transform) {
    let layers: Vec<_> = terms.iter().map(|&(mode, joint, w)| layer(mode, &[joint], w)).collect();
    assert_near_joints(&blend(&[rest], &layers), &[expected], 1e-4);
}

fn at(x: f32) -> Transform {
    moved([x, 0.0, 0.0])
}

#[test]
fn two_full_layers_do_not_double_a_bone() {
    assert_blend(sized(3.0), &[(Absolute, sized(1.0), 1.0); 2], sized(1.0));
}

#[test]
fn an_additive_weight_is_not_normalised() {
    assert_blend(IDENTITY, &[(Absolute, at(10.0), 1.0), (Additive, at(2.0), 1.0)], at(12.0));
}

#[test]
fn a_lone_layer_fades_in() {
    assert_blend(at(2.0), &[(Absolute, at(10.0), 0.3)], at(4.4));
}

#[test]
fn zero_total_weight_does_not_collapse_the_model() {
    assert_blend(sized(1.0), &[(Absolute, sized(0.5), 0.0)], sized(1.0));
}

#[test]
fn a_zero_rotation_spreads_no_nan() {
    let rest = turned(about(Y, 40.0));
    for &mode in Mode::ALL {
        assert_blend(rest, &[(mode, turned([0.0; 4]), 1.0)], rest);
        assert_blend(rest, &[(mode, turned([0.0; 4]), 0.5); 2], rest);
    }
}

#[test]
fn a_missing_track_does_not_count_as_zero() {
    let missing = layer(Absolute, &[sized(0.0)], 0.5).masked(&[0.0]);
    assert_eq!(blend(&[sized(1.0)], &[layer(Absolute, &[sized(2.0)], 0.5), missing]), [sized(1.5)]);
}

#[test]
fn three_rotations_blend_alike_in_any_order() {
    let terms = [(X, 0.4), (Y, 0.5), (Z, 0.1)].map(|(a, w)| (Absolute, turned(about(a, 90.0)), w));
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let expected = turned([0.33567, 0.41959, 0.08392, 0.83918]);
        assert_blend(IDENTITY, &order.map(|layer| terms[layer]), expected);
    }
}

#[test]
fn rotations_go_the_short_way() {
    let rotations = [[-0.062, 0.997, -0.003, 0.052], [0.046, -0.742, -0.042, 0.668]];
    let expected = turned([-0.0584, 0.9408, 0.0211, -0.3332]);
    assert_blend(IDENTITY, &rotations.map(|q| (Absolute, turned(q), 0.5)), expected);
}

#[test]
fn signs_from_rest_do_not_jump_at_half_a_turn_apart() {
    let settings = Settings::new().with_sign_rule(SignRule::Rest);
    for (other, expected) in [(-9.0, 80.5), (-11.0, 79.5)] {
        let joint = |degrees| [turned(about(Z, degrees))];
        for (first_weight, second_mode) in [(0.5, Absolute), (1.0, Override)] {
            let layers = [
                layer(Absolute, &joint(170.0), first_weight),
                layer(second_mode, &joint(other), 0.5),
            ];
            assert_near_joints(&blend_with(settings, &[IDENTITY], &layers), &joint(expected), 1e-6);
        }
    }
}

#[test]
fn an_additive_rotation_acts_on_the_right() {
    let terms = [(Absolute, turned(about(X, 90.0)), 1.0), (Additive, turned(about(Y, 90.0)), 1.0)];
    assert_blend(IDENTITY, &terms, turned([0.5; 4]));
}

#[test]
fn an_additive_scale_multiplies() {
    let difference = additive(&[sized(1.5)], &[sized(1.0)])[0];
    assert_blend(IDENTITY, &[(Absolute, sized(2.0), 1.0), (Additive, difference, 0.5)], sized(2.5));
}

#[test]
fn a_difference_is_not_rotated() {
    let reference = turned(about(Z, 90.0));
    let pose = Transform { translation: [1.0, 0.0, 0.0], ..reference };
    assert_near_joints(&additive(&[pose], &[reference]), &[at(1.0)], 1e-6);
}

#[test]
fn the_first_layer_is_not_special() {
    assert_blend(IDENTITY, &[(Additive, at(10.0), 0.25)], at(2.5));
}

#[test]
fn a_masked_override_replaces_rather_than_averages() {
    for (weight, expected) in [(1.0, 10.0), (0.5, 5.0)] {
        let top = layer(Override, &[at(9.0), at(10.0)], weight).masked(&[0.0, 1.0]);
        let result = blend(&[IDENTITY; 2], &[layer(Absolute, &[at(4.0), at(0.0)], 1.0), top]);
        assert_eq!(result, [at(4.0), at(expected)]);
    }
}

fn root_motion(from: Transform, to: Transform) -> RootMotion {
    let skeleton = skeleton(&[None], &[IDENTITY]);
    RootMotion::extract(&mut clip(1.0, &[[from], [to]]), &skeleton, 0, Axis::Y).unwrap()
}

#[test]
fn a_step_can_be_longer_than_the_clip() {
    let step = root_motion(at(0.0), at(2.0)).step(0.1, 2.6, Wrap::Loop).unwrap();
    assert_near(step.translation(), [5.0, 0.0, 0.0], 1e-12);
}

#[test]
fn a_crossfade_does_not_veer() {
    let walks =
        [(-90.0, [-0.1, 0.0, 0.0]), (0.0, [0.0, 0.0, 0.1])].map(|(heading, translation)| {
            // Cuts from captures, which start away from the origin.
            let at = |[x, y, z]: [f32; 3]| Transform {
                rotation: about(Y, heading),
                ..moved([x - 0.1, y, z - 0.1])
            };
            (at([0.0; 3]), at(translation))
        });
    let from_clips =
        walks.map(|(from, to)| root_motion(from, to).step(0.0, 1.0, Wrap::Clamp).unwrap());
    for steps in [from_clips, walks.map(|(from, to)| RootStep::between(Axis::Y, from, to))] {
        let step = RootStep::blend(Axis::Y, steps.map(|step| (step, 0.5))).unwrap();
        assert_near(step.translation(), [0.0, 0.0, 0.1], 1e-7);
        assert_eq!(step.turn(), 0.0);
    }
}

#[test]
fn mirroring_flips_one_axis() {
    let pose = Transform { rotation: [0.5; 4], ..moved([1.0, 2.0, 3.0]) };
    let expected = Transform { rotation: [0.5, -0.5, -0.5, 0.5], ..moved([-1.0, 2.0, 3.0]) };
    assert_eq!(mirrored(&skeleton(&[None], &[IDENTITY]), &[], Axis::X, &[pose]), [expected]);
}

#[test]
fn mirroring_respects_bone_roll() {
    let rest = [IDENTITY, at(1.0), Transform { rotation: about(X, 180.0), ..at(-1.0) }];
    let skeleton = skeleton(&[None, Some(0), Some(0)], &rest);
    assert_near_joints(&mirrored(&skeleton, &[(1, 2)], Axis::X, &rest), &rest, 1e-6);
}
