//! What the rule promises exactly.

use blendlane::Mode::{self, Absolute, Additive, Override, Relative};
use blendlane::{Angle, Discrete, Rotation};
use fastrand::Rng;

use crate::common::check;
use crate::common::kinds::{IGNORED_WEIGHTS, Tested, as_results, assert_same_bits, pick};
use crate::common::quat::{self, X, Z, about, assert_same_rotation};
use crate::common::rule::Term;
use crate::drivers::{blend_everywhere, blend_one};
use crate::scene::{Batch, Scene, Wiring, recipes};

fn some_values<K: Tested>() -> Vec<K::Value> {
    [K::AWKWARD, &K::values(&mut Rng::with_seed(1), 40, 0.0)].concat()
}

/// A batch with an input for each channel.
fn layer<V: bytemuck::Pod>(mode: Mode, values: &[V], weight: f32) -> Batch<V> {
    let channels: Vec<u16> = (0..values.len() as u16).collect();
    Batch::new(mode, &channels, values, &vec![weight; values.len()], 1)
}

fn ignored_layers<K: Tested>(rng: &mut Rng, count: usize) -> Vec<Batch<K::Value>> {
    let mut layers = Vec::new();
    for &mode in K::MODES {
        let negative: &[f32] = if mode == Additive { &[] } else { &[-0.5, f32::NEG_INFINITY] };
        for &weight in IGNORED_WEIGHTS.iter().chain(negative) {
            layers.push(layer(mode, &K::values(rng, count, 0.7), weight));
        }
    }
    layers
}

fn no_live_input_gives_the_initial_value_exactly<K: Tested>() {
    for threshold in [1.0, 0.1, 3.0, f32::MIN_POSITIVE, f32::MAX] {
        let initial = some_values::<K>();
        let batches = ignored_layers::<K>(&mut Rng::with_seed(2), initial.len());
        let scene = Scene::<K> { initial, batches, threshold, offset: 0 };
        assert_same_bits::<K>(
            &blend_everywhere(&scene),
            &as_results::<K>(&scene.initial),
            "ignored inputs",
        );
    }
}

fn ignored_inputs_change_no_bit<K: Tested>() {
    check(8, recipes(1..=40, Wiring::ALL, 0..=40), |recipe| {
        let (mut scene, rng) = (recipe.scene::<K>(), &mut Rng::with_seed(recipe.seed));
        let expected = blend_everywhere(&scene);
        for layer in ignored_layers::<K>(rng, recipe.channels) {
            scene.batches.insert(rng.usize(..=scene.batches.len()), layer);
        }
        assert_same_bits::<K>(&blend_everywhere(&scene), &expected, "with ignored inputs");
    });
}

fn bad_numbers_spoil_only_their_own_channel<K: Tested>() {
    check(12, recipes(2..=40, Wiring::ALL, 0..=60), |recipe| {
        let (mut scene, rng) = (recipe.scene::<K>(), &mut Rng::with_seed(recipe.seed));
        let (mut expected, victim) = (blend_everywhere(&scene), rng.usize(..recipe.channels));
        scene.initial[victim] = pick(rng, K::AWKWARD);
        for batch in &mut scene.batches {
            for input in (0..batch.values.len()).filter(|&i| batch.channels[i] == victim as u16) {
                batch.values[input] = pick(rng, K::AWKWARD);
                batch.weights[input] = pick(rng, &[f32::MAX, f32::MIN, f32::INFINITY, 1.0]);
            }
        }
        let results = blend_everywhere(&scene);
        expected[victim] = results[victim];
        assert_same_bits::<K>(&results, &expected, "beside a spoilt channel");
    });
}

fn a_term_with_no_share_cannot_poison<K: Tested>() {
    let rng = &mut Rng::with_seed(3);
    let [clean, value] = [(); 2].map(|()| K::ordinary(rng));
    for &poison in K::AWKWARD {
        let full = [(Absolute, value, 0.5), (Absolute, value, 0.5)];
        let results = [poison, clean].map(|initial| blend_one::<K>(initial, &full, 1.0));
        assert_same_bits::<K>(&results[..1], &results[1..], "the initial value at full weight");

        let earlier = K::MODES.iter().filter(|&&mode| mode != Additive);
        let mut terms: Vec<_> = earlier.map(|&mode| (mode, poison, 0.25)).collect();
        terms.extend([(Absolute, value, f32::INFINITY), (Override, value, 1.0)]);
        let replaced = blend_one::<K>(poison, &terms, 1.0);
        let alone = blend_one::<K>(clean, &[(Override, value, 7.0)], 1.0);
        assert_same_bits::<K>(&[replaced], &[alone], "what an override replaces");
    }
}

fn the_order_of_modes_does_not_matter<K: Tested>() {
    check(8, recipes(1..=40, Wiring::ALL, 0..=40), |recipe| {
        let mut scene = recipe.scene::<K>();
        let expected = blend_everywhere(&scene);
        scene.batches.sort_by_key(|batch| Mode::ALL.iter().rev().position(|&m| m == batch.mode));
        assert_same_bits::<K>(&blend_everywhere(&scene), &expected, "with the modes reversed");
    });
}

for_every_kind!(
    no_live_input_gives_the_initial_value_exactly,
    ignored_inputs_change_no_bit,
    bad_numbers_spoil_only_their_own_channel,
    a_term_with_no_share_cannot_poison,
    the_order_of_modes_does_not_matter,
);

#[test]
fn a_lone_input_of_weight_one_is_exact() {
    fn exact<K: Tested>() {
        let values = some_values::<K>();
        for (mode, threshold) in [(Absolute, 1.0), (Absolute, 0.1), (Override, 5.0)] {
            let initial = K::values(&mut Rng::with_seed(4), values.len(), 0.5);
            let batches = vec![layer(mode, &values, 1.0)];
            let results = blend_everywhere(&Scene::<K> { initial, batches, threshold, offset: 0 });
            assert_same_bits::<K>(&results, &as_results::<K>(&values), "a lone input");
        }
    }
    exact::<f32>();
    exact::<f64>();
    exact::<i32>();
    exact::<Angle>();
    exact::<Discrete>();
}

/// The manual's formulas for numbers, operation for operation.
macro_rules! rounding {
    ($($test:ident: $float:ident),+) => {$(
        #[test]
        fn $test() {
            fn formula(initial: $float, terms: &[Term<$float>], threshold: $float) -> $float {
                let [mut sa, mut sr, mut b, mut d]: [$float; 4] = [0.0; 4];
                let [mut wa, mut wr, mut kept]: [$float; 3] = [0.0, 0.0, 1.0];
                for &(mode, v, w) in terms {
                    let w = $float::from(w);
                    match mode {
                        Absolute if w > 0.0 => (sa, wa) = (sa + w * v, wa + w),
                        Relative if w > 0.0 => (sr, wr) = (sr + w * v, wr + w),
                        Override if w >= 1.0 => (kept, b) = (0.0, v),
                        Override if w > 0.0 => (kept, b) = ((1.0 - w) * kept, (1.0 - w) * b + w * v),
                        Additive if w.abs() > 0.0 => d += w * v,
                        _ => {}
                    }
                }
                let total = wa + wr;
                let k = wr + (total.max(threshold) - total);
                let sum = if k > 0.0 { sa + sr + k * initial } else { sa + sr };
                let x = if total == 0.0 { initial } else { sum / total.max(threshold) };
                if kept == 0.0 { b + d } else { (kept * x + b) + d }
            }
            check(48, recipes(1..=60, Wiring::ALL, 0..=60), |recipe| {
                let scene = recipe.scene::<$float>();
                let expected: Vec<_> = (scene.initial.iter().zip(scene.terms_by_channel()))
                    .map(|(&initial, terms)| formula(initial, &terms, scene.threshold.into()))
                    .collect();
                assert_same_bits::<$float>(&blend_everywhere(&scene), &expected, "the formula");
            });
        }
    )+};
}

rounding!(f32_rounds_as_documented: f32, f64_rounds_as_documented: f64);

#[test]
fn a_small_threshold_normalises_the_weights() {
    let terms = [(Absolute, 8.0, 0.125), (Absolute, 16.0, 0.125)];
    assert_eq!(blend_one::<f32>(4.0, &terms, 1.0), 6.0);
    assert_eq!(blend_one::<f32>(4.0, &terms, 0.5), 8.0);
    assert_eq!(blend_one::<f32>(4.0, &terms, 0.1), 12.0);
}

#[test]
fn integers_round_to_nearest_and_saturate() {
    let half = |value| blend_one::<i32>(0, &[(Absolute, value, 0.5)], 1.0);
    assert_eq!([1, 3, 5, -1, -3, -5].map(half), [1, 2, 3, -1, -2, -3]);
    assert_eq!(blend_one::<i32>(0, &[(Additive, 1, 0.5f32.next_down())], 1.0), 0);
    assert_eq!(blend_one::<i32>(i32::MAX, &[(Additive, 1, 1.0)], 1.0), i32::MAX);
    assert_eq!(blend_one::<i32>(i32::MIN, &[(Additive, i32::MAX, -9.0)], 1.0), i32::MIN);
    let cancelling = [(Additive, i32::MAX, 1.0), (Additive, i32::MAX, -1.0)];
    assert_eq!(blend_one::<i32>(i32::MAX - 1, &cancelling, 1.0), i32::MAX - 1);
    assert_eq!(blend_one::<i32>(7, &[(Additive, 0, f32::INFINITY)], 1.0), 0);
}

#[test]
fn discrete_ties_go_to_the_later() {
    let winner = |terms: &[Term<u32>]| blend_one::<Discrete>(9, terms, 1.0);
    assert_eq!(winner(&[(Absolute, 1, 0.5), (Absolute, 2, 0.5)]), 2);
    assert_eq!(winner(&[(Absolute, 1, 0.5)]), 1);
    assert_eq!(winner(&[(Absolute, 1, 0.49)]), 9);
    assert_eq!(winner(&[(Absolute, 1, 5.0), (Override, 2, 0.5), (Override, 3, 0.49)]), 2);
}

#[test]
fn a_rotation_and_its_negative_act_alike() {
    // Half turns about the axes are exactly 180° apart, where neither side is nearer.
    let edges = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.6, -0.8, 0.0], about(X, 0.0)];
    let rng = &mut Rng::with_seed(5);
    let column = |rng: &mut Rng| -> Vec<[f32; 4]> {
        (0..100)
            .map(|_| if rng.u8(..4) > 0 { pick(rng, &edges) } else { quat::random(rng) })
            .collect()
    };
    for _ in 0..16 {
        let batches = (0..rng.usize(1..5))
            .map(|_| layer(pick(rng, Mode::ALL), &column(rng), pick(rng, &[0.25, 0.5, 1.0, -0.5])))
            .collect();
        let mut scene =
            Scene::<Rotation> { initial: column(rng), batches, threshold: 1.0, offset: 0 };
        let expected = blend_everywhere(&scene);
        let values = scene.batches.iter_mut().flat_map(|batch| batch.values.iter_mut());
        for q in values.chain(&mut scene.initial).filter(|_| rng.bool()) {
            *q = q.map(|part| -part);
        }
        for (actual, expected) in blend_everywhere(&scene).into_iter().zip(expected) {
            assert_same_rotation(actual, expected, 0.0);
        }
    }
}

#[test]
fn a_negative_additive_rotation_undoes_a_positive_one() {
    let (base, turn) = (about(X, 50.0), about(Z, 100.0));
    let result = blend_one::<Rotation>(base, &[(Additive, turn, 0.3), (Additive, turn, -0.3)], 1.0);
    assert_same_rotation(result, base, 1e-6);
}

#[test]
fn rotations_average_at_any_scale_of_weights() {
    for weight in [1e-30, 1e-10, 1e10, 1e30] {
        let terms = [20.0, 60.0].map(|degrees| (Absolute, about(Z, degrees), weight));
        let result = blend_one::<Rotation>(about(X, 90.0), &terms, weight);
        assert_same_rotation(result, about(Z, 40.0), 1e-6);
    }
}
