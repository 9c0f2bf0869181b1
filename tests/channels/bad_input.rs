//! Bad input gets a typed error that names it, changes nothing, and leaves the object usable.

use blendlane::Mode::{Absolute, Additive, Relative};
use blendlane::Weights::{PerBatch, PerInput, Uniform};
use blendlane::{Accumulator, Backend, Blender, Discrete, Error, MAX_CHANNELS, Plan};
use fastrand::Rng;

use crate::common::kinds::{Tested, assert_same_bits};
use crate::common::{assert_refused, assert_wrong_length};
use crate::drivers::blend_everywhere;
use crate::scene::{Recipe, Scene, Weighting, Wiring};

/// 40 channels, and two batches of 32 inputs.
fn scene<K: Tested>(wiring: Wiring) -> Scene<K> {
    let recipe = Recipe {
        channels: 40,
        batches: vec![(0, wiring, 32), (3, wiring, 32)],
        weighting: Weighting::PerInput,
        threshold: 1.0,
        awkward: 0.0,
        seed: 1,
    };
    recipe.scene()
}

/// Calls `refusals` in the middle of a frame, with a slice that it must not change.
fn within_a_frame<K: Tested>(refusals: impl Fn(&mut Accumulator<K>, &mut [K::Value])) {
    let scene = scene::<K>(Wiring::Run);
    let expected = blend_everywhere(&scene);
    for backend in Backend::available() {
        let mut acc = Accumulator::<K>::new(40).unwrap();
        acc.set_backend(backend).unwrap();
        let mut in_out = scene.initial.clone();
        for batch in &scene.batches {
            acc.add(batch.mode, &batch.channels, &batch.values, PerInput(&batch.weights)).unwrap();
            refusals(&mut acc, &mut in_out);
        }
        assert_same_bits::<K>(&in_out, &scene.initial, "the output of a refused call");
        acc.combine_in_place(&mut in_out).unwrap();
        assert_same_bits::<K>(&in_out, &expected, "after refused calls");
    }
}

fn a_channel_out_of_range_is_found_wherever_it_is<K: Tested>() {
    let values = K::values(&mut Rng::with_seed(1), 600, 0.0);
    within_a_frame::<K>(|acc, out| {
        for length in [1, 4, 5, 16, 33, 40, 600] {
            for position in [0, length / 2, length - 1] {
                for channel in [40, 0x8000, u16::MAX] {
                    let mut channels: Vec<u16> = (0..40).cycle().take(length).collect();
                    channels[position] = channel;
                    let error =
                        Error::ChannelOutOfRange { batch: None, position, channel, count: 40 };
                    let message = format!(
                        "`channels[{position}]` is {channel}, but there are only 40 channels"
                    );
                    let added = acc.add(Absolute, &channels, &values[..length], Uniform(0.0));
                    assert_refused(added, error, &message);
                    let added = acc.add(Absolute, &channels, &values[..length], Uniform(1.0));
                    assert_refused(added, error, &message);
                    if let Some(out) = out.get_mut(..length) {
                        assert_refused(
                            acc.combine_gather(&values[..40], &channels, out),
                            error,
                            &message,
                        );
                    }
                }
            }
        }
    });
}

fn a_run_of_channels_cannot_pass_the_end<K: Tested>() {
    let values = K::values(&mut Rng::with_seed(1), 320, 0.0);
    for backend in Backend::available() {
        for count in [0, 320, MAX_CHANNELS] {
            let mut acc = Accumulator::<K>::new(count).unwrap();
            acc.set_backend(backend).unwrap();
            let position = count.min(300);
            let first = (count - position) as u16;
            let channels: Vec<u16> = (0..320).map(|input| first.wrapping_add(input)).collect();
            assert_eq!(
                acc.add(Absolute, &channels, &values, Uniform(1.0)),
                Err(Error::ChannelOutOfRange {
                    batch: None,
                    position,
                    channel: count as u16,
                    count
                })
            );
        }
    }
}

fn an_accumulator_refuses_slices_of_the_wrong_length<K: Tested>() {
    let v = K::values(&mut Rng::with_seed(1), 41, 0.0);
    within_a_frame::<K>(|acc, out| {
        assert_wrong_length(acc.add(Absolute, &[0, 1], &v[..1], Uniform(1.0)), "values", 2, 1);
        assert_wrong_length(acc.add(Absolute, &[], &v[..1], Uniform(1.0)), "values", 0, 1);
        assert_wrong_length(acc.add(Absolute, &[0; 40], &v, Uniform(1.0)), "values", 40, 41);
        assert_wrong_length(acc.add(Absolute, &[0; 41], &v, PerInput(&[1.0])), "weights", 41, 1);
        assert_wrong_length(acc.add(Absolute, &[0; 41], &v, PerBatch(&[])), "weights", 1, 0);
        assert_wrong_length(acc.combine(&v, out), "initial", 40, 41);
        assert_wrong_length(acc.combine(&v[..40], &mut out[1..]), "out", 40, 39);
        assert_wrong_length(acc.combine_in_place(&mut out[1..]), "in_out", 40, 39);
        assert_wrong_length(acc.combine_gather(&v, &[0], &mut out[..1]), "initial", 40, 41);
        assert_wrong_length(acc.combine_gather(&v[..40], &[0], out), "out", 1, 40);
    });
}

fn a_plan_refuses_slices_of_the_wrong_length<K: Tested>() {
    for (wiring, backend) in
        Backend::available().flat_map(|b| [(Wiring::Tail, b), (Wiring::Scattered, b)])
    {
        let scene = scene::<K>(wiring);
        let mut plan = scene.plan();
        plan.set_backend(backend).unwrap();
        let ((v, weights), initial, one) = (scene.columns(), &scene.initial[..], Uniform(1.0));
        let out = &mut scene.initial.clone()[..];

        assert_wrong_length(plan.run(&v[1..], one, initial, out), "values", 64, 63);
        assert_wrong_length(plan.run(&v, PerInput(&[1.0; 65]), initial, out), "weights", 64, 65);
        assert_wrong_length(plan.run(&v, PerBatch(&[1.0]), initial, out), "weights", 2, 1);
        assert_wrong_length(plan.run(&v, one, &initial[1..], out), "initial", 40, 39);
        assert_wrong_length(plan.run(&v, one, initial, &mut out[1..]), "out", 40, 39);
        assert_wrong_length(plan.run_in_place(&v, one, &mut out[1..]), "in_out", 40, 39);
        assert_wrong_length(plan.run_batches(&[&v], one, initial, out), "batches", 2, 1);
        assert_refused(
            plan.run_batches_in_place(&[&v[..32], &v[33..]], one, out),
            Error::BatchLength { batch: 1, expected: 32, actual: 31 },
            "batch 1 has 31 values, but must have 32",
        );
        assert_refused(
            plan.reordered().0.run_batches(&[&v[..32], &v[32..]], one, initial, out),
            Error::Reordered,
            "a reordered plan takes one flat slice of values, not a slice per batch",
        );

        assert_same_bits::<K>(out, initial, "the output of a refused call");
        plan.run_in_place(&v, PerInput(&weights), out).unwrap();
        assert_same_bits::<K>(out, &blend_everywhere(&scene), "after refused calls");
    }
}

for_every_kind!(
    a_channel_out_of_range_is_found_wherever_it_is,
    a_run_of_channels_cannot_pass_the_end,
    an_accumulator_refuses_slices_of_the_wrong_length,
    a_plan_refuses_slices_of_the_wrong_length,
);

#[test]
fn a_plan_names_the_batch_with_a_channel_out_of_range() {
    assert_refused(
        Plan::<f32>::new(3, &[(Absolute, &[0, 1]), (Additive, &[2, 0, 3, 9])]),
        Error::ChannelOutOfRange { batch: Some(1), position: 2, channel: 3, count: 3 },
        "`channels[2]` of batch 1 is 3, but there are only 3 channels",
    );
}

#[test]
fn too_many_channels_are_refused() {
    for count in [65_536, usize::MAX] {
        let error = Error::TooMany { what: "channels", count, limit: 65_535 };
        let message = format!("{count} channels are too many: the limit is 65535");
        assert_refused(Accumulator::<f64>::new(count), error, &message);
        assert_refused(Plan::<f64>::new(count, &[]), error, &message);
    }
}

#[test]
fn too_many_inputs_are_refused_before_they_are_copied() {
    let column = vec![0; 1 << 20];
    assert_refused(
        Plan::<f32>::new(1, &vec![(Absolute, &column[..]); 1 << 11]),
        Error::TooMany { what: "inputs", count: 1 << 31, limit: (1 << 31) - 1 },
        "2147483648 inputs are too many: the limit is 2147483647",
    );
}

#[test]
fn a_threshold_must_be_positive_and_normal() {
    let mut acc = Accumulator::<f32>::new(1).unwrap();
    let mut plan = Plan::<f32>::new(1, &[]).unwrap();
    let mut blender = Blender::<f32>::new();
    let rules = [0.0, -0.0, -1.0, f32::NAN, f32::INFINITY].map(|bad| (bad, "positive and finite"));
    for (threshold, rule) in rules.into_iter().chain([(1e-40, "at least 1.2e-38")]) {
        let value = f64::from(threshold);
        let error = Error::NotPositive { argument: "threshold", value };
        let message = format!("`threshold` is {threshold:?}, but must be {rule}");
        assert_refused(acc.set_threshold(threshold), error, &message);
        assert_refused(plan.set_threshold(threshold), error, &message);
        assert_refused(blender.set_threshold(threshold), error, &message);
    }
    assert_eq!([acc.threshold(), plan.threshold(), blender.threshold()], [1.0; 3]);
}

#[test]
fn discrete_values_cannot_be_relative_or_additive() {
    for mode in [Relative, Additive] {
        let error = Error::UnsupportedMode { mode };
        let message =
            format!("`mode` is {mode:?}, but discrete values can only be Absolute or Override");
        within_a_frame::<Discrete>(|acc, _| {
            assert_refused(acc.add(mode, &[0], &[1], Uniform(1.0)), error, &message);
        });
        assert_refused(
            Plan::<Discrete>::new(1, &[(Absolute, &[0]), (mode, &[0])]),
            error,
            &message,
        );
    }
}

/// The refusals need a CPU that lacks a back end, such as an ARM one or an emulated older x86.
#[test]
fn a_back_end_is_taken_only_if_the_cpu_has_it() {
    let mut acc = Accumulator::<f32>::new(1).unwrap();
    let mut plan = Plan::<f32>::new(1, &[]).unwrap();
    let mut blender = Blender::<f32>::new();
    assert_eq!([acc.backend(), plan.backend(), blender.backend()], [Backend::best(); 3]);
    for &backend in Backend::ALL {
        let results =
            [acc.set_backend(backend), plan.set_backend(backend), blender.set_backend(backend)];
        let in_use = [acc.backend(), plan.backend(), blender.backend()];
        if backend.is_available() {
            assert_eq!((results, in_use), ([Ok(()); 3], [backend; 3]));
        } else {
            let best = Backend::best();
            let message = format!("this CPU cannot run the {backend} back end; its best is {best}");
            for result in results {
                assert_refused(result, Error::BackendUnavailable { backend }, &message);
            }
            assert_eq!(in_use, [best; 3]);
        }
    }
}

#[test]
fn the_back_ends_on_offer_are_those_of_the_cpu() {
    #[cfg(target_arch = "x86_64")]
    let wide = [is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512vl")];
    #[cfg(not(target_arch = "x86_64"))]
    let wide = [false; 2];
    let offered: Vec<_> = Backend::ALL.iter().map(|b| (b.name(), b.is_available())).collect();
    assert_eq!(
        offered,
        [("scalar", true), ("portable", true), ("avx2", wide[0]), ("avx512", wide[1])]
    );
    assert_eq!(Backend::available().last(), Some(Backend::best()));
}

#[test]
fn settings_can_change_in_the_middle_of_a_frame() {
    let scene = scene::<f32>(Wiring::Run);
    for (first, second) in
        Backend::available().flat_map(|a| Backend::available().map(move |b| (a, b)))
    {
        let mut acc = Accumulator::<f32>::new(40).unwrap();
        acc.set_threshold(3.0).unwrap();
        for (batch, backend) in scene.batches.iter().zip([first, second]) {
            acc.set_backend(backend).unwrap();
            acc.add(batch.mode, &batch.channels, &batch.values, PerInput(&batch.weights)).unwrap();
        }
        acc.set_threshold(scene.threshold).unwrap();
        let mut out = scene.initial.clone();
        acc.clone().combine_in_place(&mut out).unwrap();
        assert_same_bits::<f32>(&out, &blend_everywhere(&scene), "a changed back end");
    }
}
