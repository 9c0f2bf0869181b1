//! Solving through levels, and for angles, rotations and transforms.

use std::f32::consts::TAU;

use blendlane::Mode::{self, Absolute, Additive, Override};
use blendlane::blender::{Input, Solvable};
use blendlane::pose::Transform;
use blendlane::{Angle, Blender, Error, Kind, Rotation};
use fastrand::Rng;

use crate::common::kinds::{Tested, pick};
use crate::common::quat::{self, X, Z, about, assert_same_rotation};
use crate::results;

/// One channel, with `(level, mode, value, weight)` inputs.
fn stacked<K: Kind>(
    initial: K::Value,
    inputs: &[(i32, Mode, K::Value, f32)],
) -> (Blender<K>, Vec<Input>) {
    let mut blender = Blender::new();
    let channel = blender.allocate(initial).unwrap();
    let add = |&(level, mode, value, weight): &(i32, Mode, K::Value, f32)| {
        let input = blender.add(mode, channel, value, weight).unwrap();
        blender.set_level(input, level).unwrap();
        input
    };
    let inputs = inputs.iter().map(add).collect();
    (blender, inputs)
}

/// Makes targets that some value is known to reach, and expects the answer to reach them too.
fn reaches_what_can_be_reached<K: Tested + Solvable>(distance: fn(K::Value, K::Value) -> f64) {
    let mut solved = 0;
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let weights = [-0.5, 0.0, 0.2, 0.3, 0.5, 0.75, 1.0];
        let input =
            |_| (rng.i32(-1..2), pick(rng, Mode::ALL), K::ordinary(rng), pick(rng, &weights));
        let inputs: Vec<_> = (0..1 + seed % 5).map(input).collect();
        let (mut blender, inputs) = stacked::<K>(K::ordinary(rng), &inputs);
        blender.set_level_weight(seed as i32 % 7 - 1, 0.625).unwrap();
        let (input, target) = (pick(rng, &inputs), results(&mut blender)[0]);
        blender.set_value(input, K::ordinary(rng)).unwrap();
        match blender.solve(input, target) {
            Ok(answer) => {
                blender.set_value(input, answer).unwrap();
                solved += 1;
            }
            Err(error) => assert_eq!(error, Error::NoShare, "seed {seed}"),
        }
        let result = results(&mut blender)[0];
        assert!(distance(result, target) < 1e-4, "seed {seed}: {result:?} is not {target:?}");
    }
    assert!(solved > 250, "{solved}");
}

fn between_rotations(a: [f32; 4], b: [f32; 4]) -> f64 {
    quat::distance(quat::widen(a), quat::widen(b))
}

#[test]
fn numbers_reach_their_targets() {
    reaches_what_can_be_reached::<f32>(|a, b| f64::from(a - b).abs());
    reaches_what_can_be_reached::<f64>(|a, b| 1e6 * (a - b).abs());
    reaches_what_can_be_reached::<i32>(|a, b| f64::from(a - b).abs());
}

#[test]
fn angles_reach_their_targets() {
    reaches_what_can_be_reached::<Angle>(|a, b| 2.0 * (f64::from(a - b) / 2.0).sin().abs());
}

#[test]
fn rotations_reach_their_targets() {
    reaches_what_can_be_reached::<Rotation>(between_rotations);
}

#[test]
fn transforms_reach_their_targets() {
    reaches_what_can_be_reached::<Transform>(|a, b| {
        let apart = |i: usize| (a.translation[i] - b.translation[i]).hypot(a.scale[i] - b.scale[i]);
        (0..3)
            .map(|i| f64::from(apart(i)))
            .fold(between_rotations(a.rotation, b.rotation), f64::max)
    });
}

#[test]
fn a_key_below_a_fading_shot_makes_up_for_the_shot() {
    let (mut blender, inputs) =
        stacked::<f32>(0.0, &[(0, Absolute, 2.0, 1.0), (100, Absolute, 10.0, 0.5)]);
    assert_eq!([blender.solve(inputs[0], 8.0), blender.solve(inputs[1], 8.0)], [Ok(6.0), Ok(14.0)]);
    blender.set_weight(inputs[1], 1.0).unwrap();
    assert_eq!(blender.solve(inputs[0], 8.0), Err(Error::NoShare));
}

#[test]
fn an_angle_keeps_its_turns_where_it_can_and_is_refused_beyond_its_reach() {
    let (blender, inputs) = stacked::<Angle>(0.0, &[(0, Additive, 0.0, 0.5)]);
    assert_eq!(blender.solve(inputs[0], 2.0 * TAU), Ok(4.0 * TAU));
    // At a quarter of the weight, an override moves the angle by at most 45°.
    let (blender, inputs) = stacked::<Angle>(0.0, &[(0, Override, 0.0, 0.25)]);
    assert_eq!(blender.solve(inputs[0], 0.75), Ok(3.0));
    assert_eq!(blender.solve(inputs[0], 1.0), Err(Error::Unreachable { part: None }));
}

#[test]
fn an_additive_rotation_at_half_weight_reaches_up_to_90_degrees() {
    let (blender, inputs) =
        stacked::<Rotation>(about(Z, 10.0), &[(0, Additive, about(X, 5.0), 0.5)]);
    assert_same_rotation(blender.solve(inputs[0], about(Z, 95.0)).unwrap(), about(Z, 170.0), 1e-5);
    for target in [about(Z, 101.0), [0.0; 4]] {
        assert_eq!(
            blender.solve(inputs[0], target).unwrap_err().to_string(),
            "with the channel's other inputs as they are, no value of `input` gives the target's rotation"
        );
    }
    let refusal = blender.solve(inputs[0], [0.0, f32::INFINITY, 0.0, 1.0]);
    assert_eq!(refusal, Err(Error::NotFinite { argument: "target", value: f64::INFINITY }));
}

#[test]
fn the_part_of_a_transform_that_is_out_of_reach_is_named() {
    let flat = Transform { scale: [1.0, 0.0, 1.0], ..Transform::IDENTITY };
    let (blender, inputs) = stacked::<Transform>(flat, &[(0, Additive, flat, 0.1)]);
    let part = |target| match blender.solve(inputs[0], target) {
        Err(Error::Unreachable { part: Some(part) }) => part,
        other => other.map(|_| "none").unwrap(),
    };
    assert_eq!(part(flat), "none");
    assert_eq!(part(Transform::IDENTITY), "scale");
    assert_eq!(part(Transform { rotation: about(Z, 90.0), ..flat }), "rotation");
    assert_eq!(part(Transform { translation: [f32::MAX; 3], ..flat }), "translation");
}

#[test]
fn a_crossfade_hides_the_levels_below_it_however_its_weights_round() {
    fn hides<K: Tested + Solvable>() {
        let rng = &mut Rng::with_seed(0);
        let fade = |step: u8| blendlane::ease::Ease::Smoothstep.at(f32::from(step) / 24.0);
        for [a, b] in (1..24).map(|step| [fade(step), fade(24 - step)]).chain([[0.1, 0.9]]) {
            let inputs = [(0, 1.0), (1, a), (1, b)]
                .map(|(level, weight)| (level, Absolute, K::ordinary(rng), weight));
            let (blender, inputs) = stacked::<K>(K::ordinary(rng), &inputs);
            let refusal = blender.solve(inputs[0], K::ordinary(rng)).err();
            assert_eq!(refusal, Some(Error::NoShare), "{a} and {b}");
        }
    }
    hides::<f32>();
    hides::<f64>();
    hides::<i32>();
    hides::<Angle>();
    hides::<Rotation>();
    hides::<Transform>();
}

#[test]
fn the_little_that_a_level_lets_through_is_measured_as_the_blend_rounds_it() {
    for weight in [0.899_99, 0.899_997] {
        let inputs =
            [(0, Absolute, 2.0, 1.0), (1, Absolute, 10.0, 0.1), (1, Absolute, 10.0, weight)];
        let (mut blender, inputs) = stacked::<f32>(0.0, &inputs);
        blender.set_value(inputs[0], blender.solve(inputs[0], 5.0).unwrap()).unwrap();
        let result = results(&mut blender)[0];
        assert!((result - 5.0).abs() < 1e-5, "{weight}: {result}");
    }
}

#[test]
fn an_integer_target_that_can_be_reached_is_reached_exactly() {
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let weights = [1.0, 0.5, 0.25, 0.1, 0.9, 2.0, -0.5, 0.75];
        let input =
            |_| (rng.i32(0..3), pick(rng, Mode::ALL), rng.i32(-20..20), pick(rng, &weights));
        let terms: Vec<_> = (0..2 + seed % 3).map(input).collect();
        let (mut blender, inputs) = stacked::<i32>(rng.i32(-20..20), &terms);
        let (input, target) = (pick(rng, &inputs), results(&mut blender)[0]);
        match blender.solve(input, target) {
            Ok(answer) => blender.set_value(input, answer).unwrap(),
            Err(error) => assert_eq!(error, Error::NoShare, "seed {seed}"),
        }
        assert_eq!(results(&mut blender), [target], "seed {seed}");
    }
    let (blender, inputs) = stacked::<i32>(17, &[(0, Additive, 0, 2.0), (2, Override, -12, 0.5)]);
    assert_eq!(blender.solve(inputs[0], 20), Ok(17));
}

/// Only values right beside a place where some input changes sides reach these targets.
#[test]
fn a_target_that_only_a_sliver_of_values_reaches_is_reached() {
    fn assert_reached<K: Solvable>(
        initial: K::Value,
        inputs: &[(i32, Mode, K::Value, f32)],
        start: K::Value,
    ) {
        let (mut blender, inputs) = stacked::<K>(initial, inputs);
        let target = results(&mut blender)[0];
        blender.set_value(inputs[1], start).unwrap();
        assert!(blender.solve(inputs[1], target).is_ok(), "{target:?}");
    }
    let inputs = [(0, Absolute, -5.169_150_4, 0.232_304_74), (0, Absolute, -8.276_107, 0.2)];
    assert_reached::<Angle>(9.104_809, &inputs, 3.349_738_1);
    let inputs = [(1, Override, -2.380_549_4, 0.5), (0, Mode::Relative, 9.492_048, 0.3)];
    assert_reached::<Angle>(-4.615_835, &inputs, 9.952_93);
    assert_reached::<Rotation>(
        [-0.085_898_206, -0.288_192_36, 0.396_768_75, 0.867_260_75],
        &[
            (1, Override, [0.166_226_07, 0.775_384_2, 0.413_242_76, -0.447_636_84], 0.781_453_25),
            (
                0,
                Additive,
                [-0.033_261_26, -0.390_360_65, -0.920_055_7, -0.003_137_777_8],
                0.892_552_73,
            ),
        ],
        [-0.492_360_12, 0.750_831_96, -0.174_290_05, -0.404_296_9],
    );
}
