//! Faults that users report against other blenders, each as a small input with its right result.

use approx::assert_abs_diff_eq;
use blendlane::Mode::{Absolute, Additive, Override};
use blendlane::{Angle, Discrete, Rotation};

use crate::common::quat::{X, Y, Z, about, assert_same_rotation};
use crate::common::rule::Term;
use crate::drivers::blend_one;

const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn number(initial: f32, terms: &[Term<f32>]) -> f32 {
    blend_one::<f32>(initial, terms, 1.0)
}

fn rotation(initial: [f32; 4], terms: &[Term<[f32; 4]>]) -> [f32; 4] {
    blend_one::<Rotation>(initial, terms, 1.0)
}

#[test]
fn two_full_inputs_do_not_double() {
    assert_eq!(number(0.0, &[(Absolute, 1.0, 1.0), (Absolute, 1.0, 1.0)]), 1.0);
}

#[test]
fn an_additive_weight_is_not_normalised() {
    assert_eq!(number(0.0, &[(Absolute, 10.0, 1.0), (Additive, 2.0, 1.0)]), 12.0);
}

#[test]
fn a_lone_input_fades_in() {
    assert_abs_diff_eq!(number(2.0, &[(Absolute, 10.0, 0.3)]), 4.4, epsilon = 1e-6);
}

#[test]
fn zero_total_weight_gives_the_initial_value() {
    assert_eq!(number(1.0, &[(Absolute, 0.5, 0.0)]), 1.0);
}

#[test]
fn a_missing_track_does_not_count_as_zero() {
    assert_eq!(number(1.0, &[(Absolute, 2.0, 0.5)]), 1.5);
}

#[test]
fn the_first_input_is_not_special() {
    assert_eq!(number(0.0, &[(Additive, 10.0, 0.25)]), 2.5);
}

#[test]
fn an_override_replaces_rather_than_averages() {
    assert_eq!(number(0.0, &[(Absolute, 4.0, 1.0), (Override, 9.0, 0.0)]), 4.0);
    assert_eq!(number(0.0, &[(Absolute, 0.0, 1.0), (Override, 10.0, 1.0)]), 10.0);
    assert_eq!(number(0.0, &[(Absolute, 0.0, 1.0), (Override, 10.0, 0.5)]), 5.0);
}

#[test]
fn a_zero_rotation_spreads_no_nan() {
    let rest = about(Y, 40.0);
    for &mode in blendlane::Mode::ALL {
        assert_same_rotation(rotation(rest, &[(mode, [0.0; 4], 1.0)]), rest, 1e-6);
    }
}

#[test]
fn three_rotations_blend_alike_in_any_order() {
    let terms = [(X, 0.4), (Y, 0.5), (Z, 0.1)].map(|(axis, w)| (Absolute, about(axis, 90.0), w));
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let result = rotation(IDENTITY, &order.map(|input| terms[input]));
        assert_same_rotation(result, [0.33567, 0.41959, 0.08392, 0.83918], 2e-5);
    }
}

#[test]
fn rotations_go_the_short_way() {
    let terms = [[-0.062, 0.997, -0.003, 0.052], [0.046, -0.742, -0.042, 0.668]];
    let result = rotation(IDENTITY, &terms.map(|q| (Absolute, q, 0.5)));
    assert_same_rotation(result, [-0.0584, 0.9408, 0.0211, -0.3332], 2e-4);
}

#[test]
fn an_additive_rotation_acts_on_the_right() {
    let terms = [(Absolute, about(X, 90.0), 1.0), (Additive, about(Y, 90.0), 1.0)];
    assert_same_rotation(rotation(IDENTITY, &terms), [0.5; 4], 1e-6);
}

#[test]
fn an_angle_does_not_unwind() {
    for (pair, expected) in [([408.0f32, 11.0], 29.5), ([350.0, 10.0], 0.0)] {
        let terms = pair.map(|degrees| (Absolute, degrees.to_radians(), 0.5));
        let result = blend_one::<Angle>(0.0, &terms, 1.0).to_degrees();
        assert_abs_diff_eq!((result + 180.0).rem_euclid(360.0) - 180.0, expected, epsilon = 1e-3);
    }
}

#[test]
fn ids_are_not_averaged() {
    let terms = [(Absolute, 1, 0.3), (Absolute, 2, 0.3), (Absolute, 3, 0.4)];
    assert_eq!(blend_one::<Discrete>(0, &terms, 1.0), 3);
}
