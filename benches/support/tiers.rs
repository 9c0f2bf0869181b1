//! The baseline and each tier as a contender: something that blends a variant into a slice.

use std::hint::black_box;

use blendlane::blender::Track;
use blendlane::{Accumulator, Backend, Blender, Mode, Plan, Scratch, Weights};

use super::columns::ScalarColumns;
use super::race::{Frame, VARIANTS};
use super::slices::{self, Runs};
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

/// A function that runs `slices::blend`, compiled for some instruction set.
pub type SliceLoop = fn(&mut ScalarColumns, &Workload, &Runs, &mut [f32]);

/// The slice loop as the target's default features compile it.
pub const DEFAULT_SLICE_LOOP: SliceLoop = slices::blend;

pub fn slice_loop(variants: &[Workload], blend: SliceLoop) -> impl Blend {
    let (mut columns, runs) = (ScalarColumns::new(), Vec::from_iter(variants.iter().map(Runs::of)));
    move |variant: usize, out: &mut [f32]| {
        blend(&mut columns, &variants[variant], &runs[variant], out)
    }
}

pub fn accumulator(variants: &[Workload], backend: Backend) -> impl Blend {
    let mut accumulator = Accumulator::<f32>::new(variants[0].initial.len()).unwrap();
    accumulator.set_backend(backend).unwrap();
    move |variant: usize, out: &mut [f32]| {
        let workload = &variants[variant];
        workload.columns().for_each(|(mode, channels, values, weights)| {
            accumulator.add(mode, channels, values, weights).unwrap()
        });
        accumulator.combine(&workload.initial, out).unwrap();
    }
}

/// The order that a plan takes its inputs in.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Callers,
    Reordered,
    Packed,
}

/// A plan, with a workload's columns in the order that it wants.
pub struct Planned {
    pub plan: Plan<f32>,
    values: Vec<f32>,
    weights: Vec<f32>,
    initial: Vec<f32>,
    /// For each of the plan's channels, the workload's.
    channels: Vec<u16>,
}

fn picked<T: Copy>(column: &[T], places: impl Iterator<Item = usize>) -> Vec<T> {
    places.map(|place| column[place]).collect()
}

impl Planned {
    pub fn new(workload: &Workload, backend: Backend, layout: Layout) -> Self {
        let batches: Vec<(Mode, &[u16])> =
            workload.columns().map(|(mode, channels, ..)| (mode, channels)).collect();
        let mut plan = Plan::<f32>::new(workload.initial.len(), &batches).unwrap();
        plan.set_backend(backend).unwrap();
        let mut inputs: Vec<u32> = (0..plan.input_count() as u32).collect();
        let mut channels: Vec<u16> = (0..plan.channel_count() as u16).collect();
        match layout {
            Layout::Callers => {}
            Layout::Reordered => (plan, inputs) = plan.reordered(),
            Layout::Packed => {
                let (packed, order) = plan.packed();
                (plan, inputs, channels) = (packed, order.inputs().into(), order.channels().into());
            }
        }
        let inputs = inputs.iter().map(|&input| input as usize);
        Self {
            values: picked(&workload.values, inputs.clone()),
            weights: picked(&workload.weights, inputs),
            initial: picked(&workload.initial, channels.iter().map(|&channel| channel.into())),
            channels,
            plan,
        }
    }
}

/// Frames of a plan for each variant, after checking their answers. They share one scratch, as the
/// loops and the accumulator have one set of sums for all variants.
pub fn plan<'a>(
    variants: &'a [Workload],
    answers: &[Vec<f32>],
    backend: Backend,
    layout: Layout,
) -> Frame<'a> {
    let plans: Vec<_> =
        variants.iter().map(|workload| Planned::new(workload, backend, layout)).collect();
    let in_plans_order = |(planned, answer): (&Planned, &Vec<f32>)| {
        picked(answer, planned.channels.iter().map(|&channel| channel.into()))
    };
    let answers: Vec<_> = plans.iter().zip(answers).map(in_plans_order).collect();
    let mut scratch = Scratch::default();
    checked("Plan", &answers, 0.0, move |variant: usize, out: &mut [f32]| {
        let Planned { plan, values, weights, initial, .. } = &plans[variant];
        let per_batch = variants[variant].batch_weights.as_deref();
        let weights = per_batch.map_or(Weights::PerInput(weights), Weights::PerBatch);
        plan.run_shared(&mut scratch, values, weights, initial, out).unwrap();
    })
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

/// A blender for each variant, which gets all its values through `write_column` in every frame.
pub fn blender_with_new_values(variants: &[Workload], backend: Backend) -> impl Blend {
    let prepare = |workload: &Workload| {
        let mut blender = Timeline::new(workload, backend).blender;
        // The answers can then be right only if the frame's writes arrive.
        for (mode, _, values, _) in workload.columns() {
            blender.write_column(mode, &vec![0.0; values.len()]).unwrap();
        }
        blender
    };
    let mut blenders: Vec<_> = variants.iter().map(prepare).collect();
    move |variant: usize, out: &mut [f32]| {
        let blender = &mut blenders[variant];
        for (mode, _, values, _) in variants[variant].columns() {
            blender.write_column(mode, values).unwrap();
        }
        blender.evaluate(out).unwrap();
    }
}

/// Scalar columns that own their values as a blender does, and get new ones in a single copy.
pub fn scalar_columns_with_new_values(variants: &[Workload]) -> impl Blend {
    let mut columns = ScalarColumns::new();
    let mut owned: Vec<_> = variants.iter().map(|each| vec![0.0; each.values.len()]).collect();
    move |variant: usize, out: &mut [f32]| {
        let (workload, owned) = (&variants[variant], &mut owned[variant]);
        owned.copy_from_slice(&workload.values);
        for ((mode, channels, _, weights), (_, inputs)) in workload.columns().zip(&workload.batches)
        {
            columns.add(mode, channels, &owned[inputs.clone()], weights);
        }
        columns.combine(&workload.initial, out);
    }
}
