//! A steady frame allocates nothing.

use blendlane::{Accumulator, Backend, Plan, Weights};

use crate::common::allocations::allocations_in;
use crate::common::kinds::Tested;
use crate::scene::{Recipe, Scene, Weighting, Wiring};

fn scenes<K: Tested>() -> impl Iterator<Item = (Scene<K>, Backend)> {
    let scene = |wiring| {
        let recipe = Recipe {
            channels: 300,
            batches: (0..6).map(|mode| (mode, wiring, 290)).collect(),
            weighting: Weighting::PerInput,
            threshold: 1.0,
            awkward: 0.01,
            seed: 1,
        };
        recipe.scene()
    };
    let wirings = [Wiring::Scattered, Wiring::Crowded, Wiring::Tracks, Wiring::Run];
    Backend::available().flat_map(move |backend| wirings.map(|wiring| (scene(wiring), backend)))
}

/// The allocations of an accumulator's first frames, and of the same frames again.
fn accumulator_allocations<K: Tested>(scene: &Scene<K>, backend: Backend) -> [u64; 2] {
    let mut acc = Accumulator::<K>::new(scene.initial.len()).unwrap();
    acc.set_backend(backend).unwrap();
    let mut out = scene.initial.clone();
    let mut frames = || {
        for ending in 0..4 {
            for batch in &scene.batches {
                let weights = [Weights::PerInput(&batch.weights), Weights::Uniform(0.5)];
                acc.add(batch.mode, &batch.channels, &batch.values, weights[ending % 2]).unwrap();
            }
            match ending {
                0 => acc.combine(&scene.initial, &mut out).unwrap(),
                1 => acc.combine_in_place(&mut out).unwrap(),
                2 => acc.combine_gather(&scene.initial, &[7, 3], &mut out[..2]).unwrap(),
                _ => acc.clear(),
            }
        }
    };
    [allocations_in(&mut frames), allocations_in(&mut frames)]
}

fn an_accumulator_allocates_nothing_after_its_first_frame<K: Tested>() {
    for (scene, backend) in scenes::<K>() {
        assert_eq!(accumulator_allocations(&scene, backend)[1], 0, "{backend}");
    }
}

#[test]
fn an_accumulator_of_numbers_never_allocates() {
    fn never<K: Tested>() {
        for (scene, backend) in scenes::<K>() {
            assert_eq!(accumulator_allocations(&scene, backend), [0, 0], "{backend}");
        }
    }
    never::<f32>();
    never::<f64>();
    never::<i32>();
}

fn running_a_plan_never_allocates<K: Tested>() {
    for (scene, backend) in scenes::<K>() {
        let mut plan = scene.plan();
        plan.set_backend(backend).unwrap();
        let ((mut fast, _), (mut packed, _)) = (plan.reordered(), plan.packed());
        let mut scratches = [&plan, &fast, &packed].map(Plan::scratch);
        let (values, weights) = scene.columns();
        let batches: Vec<&[K::Value]> = scene.batches.iter().map(|batch| &*batch.values).collect();
        let mut out = scene.initial.clone();
        let forms =
            [Weights::Uniform(0.5), Weights::PerBatch(&[0.5; 6]), Weights::PerInput(&weights)];
        let allocations = allocations_in(|| {
            for weights in forms {
                plan.run_batches(&batches, weights, &scene.initial, &mut out).unwrap();
                plan.run_batches_in_place(&batches, weights, &mut out).unwrap();
                for (plan, scratch) in
                    [&mut plan, &mut fast, &mut packed].into_iter().zip(&mut scratches)
                {
                    plan.run_shared(scratch, &values, weights, &scene.initial, &mut out).unwrap();
                    plan.run(&values, weights, &scene.initial, &mut out).unwrap();
                    plan.run_in_place(&values, weights, &mut out).unwrap();
                }
            }
        });
        assert_eq!(allocations, 0, "{backend}");
    }
}

for_every_kind!(
    an_accumulator_allocates_nothing_after_its_first_frame,
    running_a_plan_never_allocates,
);
