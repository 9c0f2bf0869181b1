//! On random frames, every back end and driver gives the same bits, and the model agrees.

use std::cell::Cell;

use blendlane::MAX_CHANNELS;
use proptest::strategy::Strategy;

use crate::common::check;
use crate::common::kinds::Tested;
use crate::drivers::blend_everywhere;
use crate::scene::{Recipe, Scene, Weighting, Wiring, recipes};

/// Counts the channels with inputs that the model could judge, and those that it left open.
#[derive(Default)]
struct Judge {
    judged: Cell<usize>,
    open: Cell<usize>,
}

impl Judge {
    fn scene<K: Tested>(&self, scene: &Scene<K>) {
        let results = blend_everywhere(scene);
        for (channel, terms) in scene.terms_by_channel().iter().enumerate() {
            let (result, initial) = (results[channel], scene.initial[channel]);
            if terms.is_empty() {
                assert_eq!(bytemuck::bytes_of(&result), bytemuck::bytes_of(&K::as_result(initial)));
                continue;
            }
            let verdict = K::agrees(result, initial, terms, scene.threshold.into());
            assert!(verdict != Some(false), "{result:?} from {initial:?} and {terms:?}");
            if verdict.is_some() { &self.judged } else { &self.open }.update(|count| count + 1);
        }
    }

    fn assert_most_were_judged(&self) {
        assert!(self.judged.get() > 3 * self.open.get(), "{:?} {:?}", self.judged, self.open);
    }
}

fn check_recipes<K: Tested>(cases: u32, recipes: impl Strategy<Value = Recipe>) {
    let judge = Judge::default();
    check(cases, recipes, |recipe| judge.scene(&recipe.scene::<K>()));
    judge.assert_most_were_judged();
}

fn every_length_up_to_100<K: Tested>() {
    let judge = Judge::default();
    for length in 0..=100 {
        let other = Wiring::ALL[length % Wiring::ALL.len()];
        for (channels, wiring) in [(length.max(1), Wiring::Tail), (117, other)] {
            let recipe = Recipe {
                channels,
                batches: (0..4).map(|mode| (mode, wiring, length)).collect(),
                weighting: if length % 3 == 0 { Weighting::PerBatch } else { Weighting::PerInput },
                threshold: 1.0,
                awkward: 0.02,
                seed: length as u64,
            };
            judge.scene(&recipe.scene::<K>());
        }
    }
    judge.assert_most_were_judged();
}

fn any_wiring<K: Tested>() {
    check_recipes::<K>(96, recipes(1..=100, Wiring::ALL, 0..=100));
}

fn few_channels_and_inputs<K: Tested>() {
    check_recipes::<K>(96, recipes(1..=6, Wiring::ALL, 0..=6));
}

fn dense_wiring<K: Tested>() {
    check_recipes::<K>(32, recipes(48..=200, Wiring::DENSE, 64..=200));
}

fn long_batches<K: Tested>() {
    check_recipes::<K>(12, recipes(300..=1200, Wiring::ALL, 250..=1100));
    check_recipes::<K>(6, recipes(300..=1200, Wiring::DENSE, 250..=1100));
}

fn the_last_channel<K: Tested>() {
    let judge = Judge::default();
    for wirings in [Wiring::DENSE, Wiring::ALL] {
        let tails = (0..4).map(|mode| (mode, Wiring::Tail, 300 >> mode));
        let others = wirings.iter().enumerate().map(|(mode, &wiring)| (mode, wiring, 200));
        let recipe = Recipe {
            channels: MAX_CHANNELS,
            batches: tails.chain(others).collect(),
            weighting: Weighting::PerInput,
            threshold: 1.0,
            awkward: 0.0,
            seed: 65_534,
        };
        let scene = recipe.scene::<K>();
        assert_eq!(scene.batches[0].channels.last(), Some(&65_534));
        judge.scene(&scene);
    }
    judge.assert_most_were_judged();
}

fn no_channels<K: Tested>() {
    let scene = Scene::<K> { initial: Vec::new(), batches: Vec::new(), threshold: 1.0, offset: 1 };
    assert_eq!(blend_everywhere(&scene), []);
}

for_every_kind!(
    every_length_up_to_100,
    any_wiring,
    few_channels_and_inputs,
    dense_wiring,
    long_batches,
    the_last_channel,
    no_channels,
);
