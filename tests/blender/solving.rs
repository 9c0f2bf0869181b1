//! Finding the value that an input needs for its channel to give a target.

use approx::assert_abs_diff_eq;
use blendlane::Mode::{self, Absolute, Additive, Override};
use blendlane::blender::Input;
use blendlane::{Blender, Error, Kind};
use proptest::{collection, sample};

use crate::common::rule::Term;
use crate::common::{assert_refused, check};
use crate::results;

fn one_channel<K: Kind>(initial: K::Value, terms: &[Term<K::Value>]) -> (Blender<K>, Vec<Input>) {
    let mut blender = Blender::new();
    let channel = blender.allocate(initial).unwrap();
    let add = |&(mode, value, weight): &Term<_>| blender.add(mode, channel, value, weight).unwrap();
    let inputs = terms.iter().map(add).collect();
    (blender, inputs)
}

#[test]
fn the_second_of_three_additives() {
    let (mut blender, inputs) =
        one_channel::<f32>(0.0, &[1.0, 2.0, 3.0].map(|v| (Additive, v, 1.0)));
    assert_eq!(blender.solve(inputs[1], 10.0), Ok(6.0));
    assert_eq!((blender.value(inputs[1]), results(&mut blender)), (Ok(2.0), vec![6.0]));
}

#[test]
fn the_answer_gives_the_target_unless_the_input_has_no_share() {
    let weights = sample::select(&[-0.5, 0.0, f32::NAN, 0.1, 0.3, 0.5, 0.75, 1.0, 2.0]);
    let terms = collection::vec((sample::select(Mode::ALL), -100.0..100.0, weights), 1..7);
    let cases = (-100.0..100.0, terms, sample::select(&[1.0, 0.1, 3.0]), -100.0..100.0);
    check(256, cases, |(initial, terms, threshold, target)| {
        let (mut blender, inputs) = one_channel::<f64>(initial, &terms);
        blender.set_threshold(threshold).unwrap();
        for (input, (_, value, _)) in inputs.into_iter().zip(terms) {
            let before = results(&mut blender)[0];
            let answer = blender.solve(input, target);
            blender.set_value(input, answer.unwrap_or(1e9)).unwrap();
            let expected = if answer == Err(Error::NoShare) { before } else { target };
            assert_abs_diff_eq!(results(&mut blender)[0], expected, epsilon = 1e-9);
            blender.set_value(input, value).unwrap();
        }
    });
}

#[test]
fn an_input_with_no_share_is_refused() {
    let terms = [(Absolute, 1.0, 1.0), (Override, 2.0, 1.0), (Additive, 3.0, 0.0)];
    let (blender, inputs) = one_channel::<f32>(0.0, &terms);
    let message = "`input` has no share in its channel's result: its weight is ignored, or a later \
                   override or a higher level replaces it";
    assert_refused(blender.solve(inputs[0], 5.0), Error::NoShare, message);
    assert_refused(blender.solve(inputs[2], 5.0), Error::NoShare, message);
    assert_eq!(blender.solve(inputs[1], 5.0), Ok(5.0));
}

#[test]
fn a_broken_value_can_be_solved_for_but_not_around() {
    let (blender, inputs) =
        one_channel::<f32>(1.0, &[(Additive, f32::NAN, 0.5), (Additive, 1.0, 1.0)]);
    assert_eq!(blender.solve(inputs[0], 5.0), Ok(6.0));
    assert_eq!(blender.solve(inputs[1], 5.0), Err(Error::Unreachable { part: None }));
}

#[test]
fn integers_get_the_nearest_answer_that_fits() {
    let (blender, inputs) = one_channel::<i32>(0, &[(Additive, 0, 0.25), (Additive, 0, 3.0)]);
    assert_eq!(blender.solve(inputs[0], 5), Ok(20));
    assert_eq!(blender.solve(inputs[1], -5), Ok(-2));
    assert_refused(
        blender.solve(inputs[0], 1 << 30),
        Error::Unreachable { part: None },
        "with the channel's other inputs as they are, no finite value of `input` that fits its type gives the target",
    );
}

#[test]
fn the_target_and_the_answer_must_be_finite() {
    let (blender, inputs) = one_channel::<f32>(0.0, &[(Absolute, 0.0, 0.25)]);
    for target in [f32::NAN, f32::INFINITY] {
        let error = Error::NotFinite { argument: "target", value: target.into() };
        let message = format!("`target` is {target}, but must be finite");
        assert_refused(blender.solve(inputs[0], target), error, &message);
    }
    let unreachable = Error::Unreachable { part: None };
    assert_eq!(blender.solve(inputs[0], f32::MAX), Err(unreachable));
}
