//! One frame's inputs, and random ones of many shapes.

use std::ops::RangeInclusive;

use blendlane::{Mode, Plan, Weights};
use fastrand::Rng;
use proptest::prelude::{Strategy, any};
use proptest::{collection, sample};

use crate::common::Shifted;
use crate::common::kinds::{self, Tested};
use crate::common::rule::Term;

pub struct Batch<V> {
    pub mode: Mode,
    pub channels: Shifted<u16>,
    pub values: Shifted<V>,
    pub weights: Shifted<f32>,
}

impl<V: bytemuck::Pod> Batch<V> {
    pub fn new(mode: Mode, channels: &[u16], values: &[V], weights: &[f32], offset: usize) -> Self {
        Self {
            mode,
            channels: Shifted::new(channels, offset),
            values: Shifted::new(values, offset / 2),
            weights: Shifted::new(weights, offset / 3),
        }
    }

    /// Every form that can express these weights.
    pub fn weight_forms(&self) -> Vec<Weights<'_>> {
        let mut forms = vec![Weights::PerInput(&self.weights)];
        if let Some(weight) = shared(&self.weights) {
            forms.push(Weights::Uniform(weight));
            forms.push(Weights::PerBatch(self.weights.get(..1).unwrap_or(&[1.0])));
        }
        forms
    }
}

/// The weight that all have, if there is one.
pub fn shared(weights: &[f32]) -> Option<f32> {
    let first = weights.first().copied().unwrap_or(1.0);
    weights.iter().all(|weight| weight.to_bits() == first.to_bits()).then_some(first)
}

pub struct Scene<K: Tested> {
    pub initial: Vec<K::Value>,
    pub batches: Vec<Batch<K::Value>>,
    pub threshold: f32,
    /// How many elements into their allocations slices start.
    pub offset: usize,
}

impl<K: Tested> Scene<K> {
    pub fn terms_by_channel(&self) -> Vec<Vec<Term<K::Value>>> {
        let mut terms = vec![Vec::new(); self.initial.len()];
        for Batch { mode, channels, values, weights } in &self.batches {
            for (input, &channel) in channels.iter().enumerate() {
                terms[usize::from(channel)].push((*mode, values[input], weights[input]));
            }
        }
        terms
    }

    pub fn plan(&self) -> Plan<K> {
        let wiring: Vec<_> = self.batches.iter().map(|b| (b.mode, &*b.channels)).collect();
        let mut plan = Plan::new(self.initial.len(), &wiring).unwrap();
        plan.set_threshold(self.threshold).unwrap();
        plan
    }

    /// The values and the weights, with the batches end to end.
    pub fn columns(&self) -> (Vec<K::Value>, Vec<f32>) {
        let batches = self.batches.iter();
        batches.flat_map(|b| b.values.iter().copied().zip(b.weights.iter().copied())).unzip()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Wiring {
    Scattered,
    /// Three channels, again and again.
    Crowded,
    /// Consecutive channels, starting again after the last.
    Run,
    /// A run that ends on the last channel.
    Tail,
    /// A run that skips a channel now and then.
    Gappy,
    /// A run with one channel changed, which a check of its ends would miss.
    Flawed,
    /// Runs of nine.
    Tracks,
    Backward,
}

impl Wiring {
    pub const ALL: &[Self] = {
        use Wiring::*;
        &[Scattered, Crowded, Run, Tail, Gappy, Flawed, Tracks, Backward]
    };
    /// Those that fill a plan's rows.
    pub const DENSE: &[Self] = &[Self::Run, Self::Tail, Self::Gappy, Self::Flawed];

    fn channels(self, rng: &mut Rng, length: usize, count: usize) -> Vec<u16> {
        let (mut start, flaw) = (rng.usize(..count), rng.usize(..=length));
        let channel = |input: usize| match self {
            Self::Scattered => rng.usize(..count),
            Self::Crowded => start + rng.usize(..3),
            Self::Flawed if input == flaw => start + rng.usize(..=length),
            Self::Run | Self::Flawed => start + input,
            Self::Tail => count * length - length + input,
            Self::Gappy => {
                start += usize::from(rng.u8(..8) == 0);
                start + input
            }
            Self::Tracks => {
                if input.is_multiple_of(9) {
                    start = rng.usize(..count);
                }
                start + input % 9
            }
            Self::Backward => start + length - input,
        };
        (0..length).map(channel).map(|channel| (channel % count) as u16).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weighting {
    Uniform,
    PerBatch,
    PerInput,
}

/// A scene of any kind, small enough to read when a test fails.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub channels: usize,
    /// Each batch's mode, wiring and length.
    pub batches: Vec<(usize, Wiring, usize)>,
    pub weighting: Weighting,
    pub threshold: f32,
    /// The chance that a value or a weight is NaN, infinite or otherwise awkward.
    pub awkward: f32,
    pub seed: u64,
}

pub fn recipes(
    channels: RangeInclusive<usize>,
    wirings: &'static [Wiring],
    lengths: RangeInclusive<usize>,
) -> impl Strategy<Value = Recipe> {
    let parts = (
        channels,
        collection::vec((0..4usize, sample::select(wirings), lengths), 0..9),
        sample::select(&[Weighting::PerInput, Weighting::PerBatch, Weighting::Uniform]),
        sample::select(&[1.0f32, 0.1, 0.5, 2.5, 1e-4]),
        sample::select(&[0.0f32, 0.01, 0.2]),
        any::<u64>(),
    );
    parts.prop_map(|(channels, batches, weighting, threshold, awkward, seed)| Recipe {
        channels,
        batches,
        weighting,
        threshold,
        awkward,
        seed,
    })
}

impl Recipe {
    pub fn scene<K: Tested>(&self) -> Scene<K> {
        let rng = &mut Rng::with_seed(self.seed);
        let initial = K::values(rng, self.channels, self.awkward);
        let mut weight = kinds::weight(rng, self.awkward);
        let mut batches = Vec::new();
        for &(mode, wiring, length) in &self.batches {
            let channels = wiring.channels(rng, length, self.channels);
            if self.weighting == Weighting::PerBatch {
                weight = kinds::weight(rng, self.awkward);
            }
            let mut weights = vec![weight; length];
            if self.weighting == Weighting::PerInput {
                weights.fill_with(|| kinds::weight(rng, self.awkward));
            }
            let (mode, values) =
                (K::MODES[mode % K::MODES.len()], K::values(rng, length, self.awkward));
            batches.push(Batch::new(mode, &channels, &values, &weights, rng.usize(..32)));
        }
        Scene { initial, batches, threshold: self.threshold, offset: rng.usize(..16) }
    }
}
