//! Seeded wirings: four inputs a channel, 60% absolute, 10% relative and 30% additive.

use std::ops::Range;

use blendlane::{Mode, Weights};
use fastrand::Rng;

use super::race::VARIANTS;

const INPUTS_PER_CHANNEL: usize = 4;
const MODES: [Mode; 3] = [Mode::Absolute, Mode::Relative, Mode::Additive];

/// Inputs that one source drives together.
pub type Run = (Mode, Vec<u16>);

#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    /// Single inputs in random order.
    Scattered,
    /// Shuffled runs of 9 consecutive channels.
    Tracks,
    /// Shuffled runs of 256.
    Layers,
    /// The same, but each of the four passes over the channels is cut at places of its own.
    ShiftedLayers,
    /// As many inputs, each to one of 8 channels at random.
    IntoEight,
}

impl Wiring {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scattered => "scattered",
            Self::Tracks => "tracks",
            Self::Layers => "layers",
            Self::ShiftedLayers => "shifted layers",
            Self::IntoEight => "into 8",
        }
    }

    pub fn runs(self, channels: usize, rng: &mut Rng) -> Vec<Run> {
        let length = match self {
            Self::Scattered | Self::IntoEight => 1,
            Self::Tracks => 9,
            Self::Layers | Self::ShiftedLayers => 256,
        };
        let all: Vec<u16> = (0..channels).map(|channel| channel as u16).collect();
        let mut runs = Vec::new();
        let shifts = [(); INPUTS_PER_CHANNEL].map(|()| {
            if self == Self::ShiftedLayers { rng.usize(..length.min(channels)) } else { 0 }
        });
        let pass = |shift: usize| all[..shift].chunks(length).chain(all[shift..].chunks(length));
        for run in shifts.into_iter().flat_map(pass) {
            let mode = MODES[[0, 0, 0, 0, 0, 0, 1, 2, 2, 2][rng.usize(..10)]];
            runs.push((
                mode,
                if self == Self::IntoEight { vec![rng.u16(..8)] } else { run.to_vec() },
            ));
        }
        rng.shuffle(&mut runs);
        runs
    }
}

#[derive(Clone, Copy, PartialEq)]
#[allow(clippy::enum_variant_names)] // They mirror `Weights`.
pub enum Weighting {
    /// A batch for each mode, and a weight for each input.
    PerInput,
    /// A batch and a weight for each mode.
    PerMode,
    /// A batch and a weight for each run.
    PerRun,
}

/// One frame's inputs, as columns grouped by mode.
pub struct Workload {
    pub channels: Vec<u16>,
    pub values: Vec<f32>,
    /// Each input's weight, also where a batch has one for all.
    pub weights: Vec<f32>,
    pub batches: Vec<(Mode, Range<usize>)>,
    pub batch_weights: Option<Vec<f32>>,
    /// The runs in the order in which they came, with modes mixed.
    pub runs: Vec<(Mode, Range<usize>)>,
    pub initial: Vec<f32>,
}

impl Workload {
    pub fn new(channel_count: usize, runs: &[Run], weighting: Weighting, rng: &mut Rng) -> Self {
        let (mut channels, mut batches) = (Vec::new(), Vec::new());
        let mut placed = vec![(Mode::Absolute, 0..0); runs.len()];
        for mode in MODES {
            let start = channels.len();
            for (place, (_, run)) in placed.iter_mut().zip(runs).filter(|(_, run)| run.0 == mode) {
                *place = (mode, channels.len()..channels.len() + run.len());
                channels.extend(run);
                if weighting == Weighting::PerRun {
                    batches.push(place.clone());
                }
            }
            if weighting != Weighting::PerRun {
                batches.push((mode, start..channels.len()));
            }
        }
        let mut numbers = |count: usize, low: f32, high: f32| {
            (0..count).map(|_| low + (high - low) * rng.f32()).collect::<Vec<_>>()
        };
        let batch_weights =
            (weighting != Weighting::PerInput).then(|| numbers(batches.len(), 0.1, 1.0));
        let weights = match &batch_weights {
            Some(weights) => batches
                .iter()
                .zip(weights)
                .flat_map(|((_, inputs), &weight)| inputs.clone().map(move |_| weight))
                .collect(),
            None => numbers(channels.len(), 0.1, 1.0),
        };
        let (values, initial) =
            (numbers(channels.len(), -1.0, 1.0), numbers(channel_count, -1.0, 1.0));
        Self { channels, values, weights, batches, batch_weights, runs: placed, initial }
    }

    /// The variants to rotate through, each with wiring, values and weights of its own.
    pub fn variants(
        channel_count: usize,
        weighting: Weighting,
        runs: impl Fn(usize, &mut Rng) -> Vec<Run>,
    ) -> Vec<Self> {
        let mut rng = Rng::with_seed(1);
        (0..VARIANTS)
            .map(|_| Self::new(channel_count, &runs(channel_count, &mut rng), weighting, &mut rng))
            .collect()
    }

    pub fn mean_inputs(variants: &[Self]) -> f64 {
        variants.iter().map(|variant| variant.channels.len()).sum::<usize>() as f64
            / variants.len() as f64
    }

    /// Each batch's mode, channels, values and weights.
    #[inline]
    pub fn columns(&self) -> impl Iterator<Item = (Mode, &[u16], &[f32], Weights<'_>)> {
        self.batches.iter().enumerate().map(|(batch, (mode, inputs))| {
            let weights = match &self.batch_weights {
                Some(weights) => Weights::Uniform(weights[batch]),
                None => Weights::PerInput(&self.weights[inputs.clone()]),
            };
            (*mode, &self.channels[inputs.clone()], &self.values[inputs.clone()], weights)
        })
    }
}
