//! Packed and shared plans. `drivers` runs them on every scene; these are their own corners.

use blendlane::{Backend, Mode, Plan, Scratch, Weights};
use fastrand::Rng;

use crate::common::assert_wrong_length;
use crate::common::kinds::{Tested, assert_same_bits};
use crate::drivers::{blend_everywhere, permuted};
use crate::scene::{Batch, Recipe, Scene, Weighting, Wiring};

/// A scene with a batch for each of `wirings`, in the kind's modes by turns.
fn scene_of<K: Tested>(count: usize, wirings: &[Vec<u16>]) -> Scene<K> {
    let rng = &mut Rng::with_seed(1);
    let batch = |(channels, &mode): (&Vec<u16>, &Mode)| {
        let weights: Vec<f32> = channels.iter().map(|_| rng.f32()).collect();
        Batch::new(mode, channels, &K::values(rng, channels.len(), 0.0), &weights, 0)
    };
    let batches = wirings.iter().zip(K::MODES.iter().cycle()).map(batch).collect();
    Scene { initial: K::values(rng, count, 0.0), batches, threshold: 1.0, offset: 0 }
}

fn no_inputs<K: Tested>() {
    for wirings in [&[][..], &[Vec::new(), Vec::new()]] {
        let scene = scene_of::<K>(37, wirings);
        assert_same_bits::<K>(&blend_everywhere(&scene), &scene.initial, "no inputs");
    }
}

fn counts_that_all_differ<K: Tested>() {
    let rising = (0..70).flat_map(|channel| vec![channel; channel.into()]);
    let mut wirings = [rising.clone().collect::<Vec<u16>>(), rising.map(|c| 69 - c).collect()];
    Rng::with_seed(2).shuffle(&mut wirings[0]);
    let scene = scene_of::<K>(70, &wirings);
    assert_ne!(blend_everywhere(&scene), scene.initial);
}

fn a_last_partial_block<K: Tested>() {
    for count in [15, 17, 31, 79, 81, 95] {
        let mut channels: Vec<u16> = (0..count).collect();
        Rng::with_seed(3).shuffle(&mut channels);
        let scene = scene_of::<K>(count.into(), &[channels.clone(), channels[3..].to_vec()]);
        assert_ne!(blend_everywhere(&scene), scene.initial);
    }
}

for_every_kind!(no_inputs, counts_that_all_differ, a_last_partial_block);

#[test]
fn one_channel_with_a_million_inputs() {
    // Sums of ones and twos stay exact, so a lost input would show.
    let (channels, values) =
        (vec![5; 1_000_000], Vec::from_iter((0..1_000_000).map(|i| (1 + i % 2) as f32)));
    let mut plan = Plan::<f32>::new(7, &[(Mode::Additive, &channels)]).unwrap();
    for backend in Backend::available() {
        plan.set_backend(backend).unwrap();
        let (mut packed, order) = plan.packed();
        let mut out = [0.0; 7];
        packed
            .run_in_place(&permuted(&values, order.inputs()), Weights::Uniform(1.0), &mut out)
            .unwrap();
        assert_eq!(out[..], permuted(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.5e6, 0.0], order.channels()));
    }
}

#[test]
fn nan_under_a_zero_weight_changes_nothing() {
    let wiring: Vec<u16> = (0..100).chain(0..40).collect();
    let mut scene = scene_of::<f32>(100, &[wiring.clone(), wiring.clone()]);
    let clean = blend_everywhere(&scene);
    for &mode in Mode::ALL {
        scene.batches.push(Batch::new(mode, &wiring, &[f32::NAN; 140], &[0.0; 140], 0));
    }
    assert_same_bits::<f32>(&blend_everywhere(&scene), &clean, "NaN at weight 0");
}

fn large_scene(wiring: Wiring) -> Scene<f32> {
    let batches = (0..4).map(|mode| (mode, wiring, 16_384)).collect();
    let weighting = Weighting::PerInput;
    Recipe { channels: 16_384, batches, weighting, threshold: 1.0, awkward: 0.0, seed: 4 }.scene()
}

#[test]
fn the_orders_are_the_same_on_every_back_end() {
    for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Gappy] {
        let mut plan = large_scene(wiring).plan();
        let (packed, reordered) = (plan.packed().1, plan.reordered().1);
        for backend in Backend::available() {
            plan.set_backend(backend).unwrap();
            assert!(plan.packed().1 == packed && plan.reordered().1 == reordered, "{backend}");
        }
    }
}

#[test]
fn a_packed_plan_holds_at_most_two_bytes_an_input() {
    for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Run] {
        let (plan, mut kept) = (large_scene(wiring).plan(), None);
        let bytes = allocation_counter::measure(|| kept = Some(plan.packed().0)).bytes_current;
        assert!(bytes as usize <= 2 * plan.input_count(), "{wiring:?} takes {bytes} bytes");
    }
}

#[test]
fn threads_share_a_plan() {
    for wiring in [Wiring::Scattered, Wiring::Run] {
        let scene = large_scene(wiring);
        let ((values, weights), plan) = (scene.columns(), scene.plan());
        let mut expected = scene.initial.clone();
        plan.clone().run_in_place(&values, Weights::PerInput(&weights), &mut expected).unwrap();
        let frames = || {
            let (mut scratch, mut out) = (plan.scratch(), vec![0.0; expected.len()]);
            for _ in 0..5 {
                let weights = Weights::PerInput(&weights);
                plan.run_shared(&mut scratch, &values, weights, &scene.initial, &mut out).unwrap();
                assert_same_bits::<f32>(&out, &expected, "a shared plan");
            }
        };
        std::thread::scope(|threads| (0..3).for_each(|_| drop(threads.spawn(frames))));
    }
}

#[test]
fn wrong_lengths_change_nothing() {
    let plan = Plan::<f32>::new(3, &[(Mode::Absolute, &[2, 0])]).unwrap();
    let (scratch, mut out, one) = (&mut Scratch::default(), [7.0; 3], Weights::Uniform(1.0));
    for plan in [&plan, &plan.packed().0] {
        let mut run = |values: &[f32], weights: Weights, initial: &[f32]| {
            plan.run_shared(scratch, values, weights, initial, &mut out)
        };
        assert_wrong_length(run(&[1.0], one, &[0.0; 3]), "values", 2, 1);
        assert_wrong_length(run(&[1.0; 2], Weights::PerInput(&[1.0]), &[0.0; 3]), "weights", 2, 1);
        assert_wrong_length(run(&[1.0; 2], one, &[0.0; 4]), "initial", 3, 4);
        assert_eq!(out, [7.0; 3]);
        plan.run_shared(scratch, &[1.0; 2], one, &[1.0; 3], &mut out).unwrap();
        assert_eq!(std::mem::replace(&mut out, [7.0; 3]), [1.0; 3]);
    }
}
