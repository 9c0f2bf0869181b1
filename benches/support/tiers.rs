//! The baseline and each tier as a contender: something that blends a variant into a slice.

use std::borrow::Cow;
use std::hint::black_box;

use blendlane::blender::Track;
use blendlane::{Accumulator, Backend, Blender, Mode, Plan, Weights};

use super::columns::ScalarColumns;
use super::race::{Frame, VARIANTS};
use super::workload::Workload;

/// Blends variant `n` into the slice.
pub trait Blend: FnMut(usize, &mut [f32]) {}
impl<F: FnMut(usize, &mut [f32])> Blend for F {}

/// Each variant's result by the baseline.
pub fn answers(variants: &[Workload]) -> Vec<Vec<f32>> {
    let mut blend = scalar_columns(variants);
    let answer = |(variant, workload): (usize, &Workload)| {
        let mut out = workload.initial.clone();
        blend(variant, &mut out);
        out
    };
    variants.iter().enumerate().map(answer).collect()
}

/// Makes frames of `blend`, after checking its answers to within a relative `tolerance`.
pub fn checked<'a>(
    name: &str,
    answers: &[Vec<f32>],
    tolerance: f32,
    mut blend: impl Blend + 'a,
) -> Frame<'a> {
    let mut out = vec![f32::NAN; answers[0].len()];
    for (variant, answer) in answers.iter().enumerate() {
        blend(variant, &mut out);
        for (channel, (got, wanted)) in out.iter().zip(answer).enumerate() {
            assert!(
                (got - wanted).abs() <= tolerance * wanted.abs().max(1.0),
                "{name} gives {got} for channel {channel}, not {wanted}"
            );
        }
    }
    frames(out, blend)
}

pub fn frames<'a>(mut out: Vec<f32>, mut blend: impl Blend + 'a) -> Frame<'a> {
    Box::new(move |frame| blend(frame % VARIANTS, black_box(&mut out)))
}

pub fn scalar_columns(variants: &[Workload]) -> impl Blend {
    let mut columns = ScalarColumns::new();
    move |variant: usize, out: &mut [f32]| {
        let workload = &variants[variant];
        workload.columns().for_each(|(mode, channels, values, weights)| {
            columns.add(mode, channels, values, weights)
        });
        columns.combine(&workload.initial, out);
    }
}

pub fn accumulator(variants: &[Workload], backend: Backend, hardware_scatter: bool) -> impl Blend {
    let mut accumulator = Accumulator::<f32>::new(variants[0].initial.len()).unwrap();
    accumulator.set_backend(backend).unwrap();
    accumulator.set_hardware_scatter(hardware_scatter);
    move |variant: usize, out: &mut [f32]| {
        let workload = &variants[variant];
        workload.columns().for_each(|(mode, channels, values, weights)| {
            accumulator.add(mode, channels, values, weights).unwrap()
        });
        accumulator.combine(&workload.initial, out).unwrap();
    }
}

pub fn plan<'a>(variants: &'a [Workload], backend: Backend, reorder: bool) -> impl Blend {
    let prepare = |workload: &'a Workload| {
        let batches: Vec<(Mode, &[u16])> =
            workload.columns().map(|(mode, channels, ..)| (mode, channels)).collect();
        let mut plan = Plan::<f32>::new(workload.initial.len(), &batches).unwrap();
        plan.set_backend(backend).unwrap();
        if !reorder {
            return (plan, Cow::from(&workload.values), Cow::from(&workload.weights));
        }
        let (plan, order) = plan.reordered();
        let ordered = |column: &[f32]| {
            order.iter().map(|&input| column[input as usize]).collect::<Cow<[f32]>>()
        };
        (plan, ordered(&workload.values), ordered(&workload.weights))
    };
    let mut plans: Vec<_> = variants.iter().map(prepare).collect();
    move |variant: usize, out: &mut [f32]| {
        let (workload, (plan, values, weights)) = (&variants[variant], &mut plans[variant]);
        let weights =
            workload.batch_weights.as_deref().map_or(Weights::PerInput(weights), Weights::PerBatch);
        plan.run(values, weights, &workload.initial, out).unwrap();
    }
}

/// A blender that holds a workload, with a track for each of its runs.
pub struct Timeline {
    pub blender: Blender<f32>,
    pub channels: Vec<blendlane::blender::Channel>,
    pub tracks: Vec<Track>,
}

impl Timeline {
    pub fn new(workload: &Workload, backend: Backend) -> Self {
        let mut blender = Blender::new();
        blender.set_backend(backend).unwrap();
        let channels = blender.allocate_many(&workload.initial).unwrap();
        let mut timeline = Self { blender, channels, tracks: Vec::new() };
        timeline.tracks =
            (0..workload.runs.len()).map(|run| timeline.add_run(workload, run)).collect();
        timeline
    }

    pub fn add_run(&mut self, workload: &Workload, run: usize) -> Track {
        let (mode, inputs) = workload.runs[run].clone();
        let channels =
            &self.channels[usize::from(workload.channels[inputs.start])..][..inputs.len()];
        self.blender
            .add_track(
                mode,
                channels,
                &workload.values[inputs.clone()],
                Weights::PerInput(&workload.weights[inputs]),
            )
            .unwrap()
    }

    /// Writes every track's values, and evaluates.
    pub fn play(&mut self, workload: &Workload, out: &mut [f32]) {
        for (&track, (_, inputs)) in self.tracks.iter().zip(&workload.runs) {
            self.blender.set_track_values(track, &workload.values[inputs.clone()]).unwrap();
        }
        self.blender.evaluate(out).unwrap();
    }
}

pub fn blender_with_writes(variants: &[Workload], backend: Backend) -> impl Blend {
    let mut timelines: Vec<_> =
        variants.iter().map(|workload| Timeline::new(workload, backend)).collect();
    move |variant: usize, out: &mut [f32]| timelines[variant].play(&variants[variant], out)
}

/// Scalar columns that own their values, and are given the same writes as a blender.
pub fn scalar_columns_with_writes(variants: &[Workload]) -> impl Blend {
    let mut columns = ScalarColumns::new();
    let mut owned: Vec<Vec<f32>> =
        variants.iter().map(|workload| vec![0.0; workload.values.len()]).collect();
    move |variant: usize, out: &mut [f32]| {
        let (workload, owned) = (&variants[variant], &mut owned[variant]);
        for (_, inputs) in &workload.runs {
            owned[inputs.clone()].copy_from_slice(&workload.values[inputs.clone()]);
        }
        for ((mode, channels, _, weights), (_, inputs)) in workload.columns().zip(&workload.batches)
        {
            columns.add(mode, channels, &owned[inputs.clone()], weights);
        }
        columns.combine(&workload.initial, out);
    }
}
