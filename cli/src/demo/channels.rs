//! A crowd's curves as plain channels: every number of every joint, for as many characters as fit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use blendlane::pose::{Pose, Wrap};
use blendlane::{Accumulator, Backend, Error, MAX_CHANNELS, Mode, Plan, Weights};

use super::crowd::cue;
use super::measure::{Measure, measure};
use crate::job::Job;

#[derive(Clone, Default)]
pub struct Channels {
    pub characters: usize,
    pub initial: Vec<f32>,
    /// Each batch's mode, which is absolute or additive, and its part of the columns.
    pub batches: Vec<(Mode, Range<usize>)>,
    pub channels: Vec<u16>,
    pub values: Vec<f32>,
    pub weights: Vec<f32>,
}

fn numbers(pose: &Pose) -> impl Iterator<Item = f32> {
    pose.iter().flat_map(bytemuck::cast::<_, [f32; 10]>)
}

fn picked<T: Copy>(column: &[T], places: &[impl Copy + Into<u64>]) -> Vec<T> {
    places.iter().map(|&place| column[place.into() as usize]).collect()
}

impl Channels {
    /// Each clip is a batch for all characters. Every other character also has an additive layer.
    pub fn new(job: &Job) -> Result<Self, Error> {
        let skeleton = job.set.skeleton();
        let rest: Vec<_> = numbers(skeleton.rest()).chain(skeleton.curve_rest().to_vec()).collect();
        let first_curve = rest.len() - skeleton.curve_rest().len();
        let characters = (MAX_CHANNELS / rest.len()).max(1);
        let mut all = Self { characters, initial: rest.repeat(characters), ..Self::default() };
        all.initial.truncate(MAX_CHANNELS);

        let layers = (0..job.specs.len()).map(|clip| (clip, Mode::Absolute, 1));
        for (index, mode, every) in layers.chain([(0, Mode::Additive, 2)]) {
            let (clip, start) = (&job.set.clips()[index], all.values.len());
            let (mut pose, mut curves) = (Pose::new(skeleton.len()), vec![0.0; clip.curve_count()]);
            let found = clip.curve_names().iter().filter_map(|name| skeleton.find_curve(name));
            let slots = (0..first_curve).chain(found.map(|curve| first_curve + curve));
            for character in (0..characters).step_by(every) {
                let (time, weight) = cue(job, character, index);
                clip.sample(time, Wrap::Clamp, &mut pose)?;
                clip.sample_curves(time, Wrap::Clamp, &mut curves)?;
                let inputs = slots.clone().zip(numbers(&pose).chain(curves.iter().copied()));
                for (slot, value) in inputs.filter(|&(slot, _)| slot < MAX_CHANNELS) {
                    all.channels.push((character * rest.len() + slot) as u16);
                    all.values.push(value - if mode == Mode::Additive { rest[slot] } else { 0.0 });
                    all.weights.push(weight);
                }
            }
            all.batches.push((mode, start..all.values.len()));
        }
        Ok(all)
    }

    /// The same inputs, with each batch in a random order.
    pub fn scattered(&self) -> Self {
        let mut order = Vec::from_iter(0..self.values.len() as u64);
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        for (_, inputs) in &self.batches {
            order[inputs.clone()].sort_by_cached_key(|input| hasher.hash_one(input));
        }
        let (values, weights) = (picked(&self.values, &order), picked(&self.weights, &order));
        Self { channels: picked(&self.channels, &order), values, weights, ..self.clone() }
    }

    /// One frame through `Accumulator`, through `Plan`, and through a packed plan.
    pub fn measure(&self, backend: Backend) -> Result<[Measure; 3], Error> {
        let Self { initial, batches, channels, values, weights, .. } = self;
        let mut accumulator = Accumulator::<f32>::new(initial.len())?;
        accumulator.set_backend(backend)?;
        let one_shot = measure(values.len(), &mut initial.clone(), |out| {
            for (mode, at) in batches {
                let weights = Weights::PerInput(&weights[at.clone()]);
                accumulator.add(*mode, &channels[at.clone()], &values[at.clone()], weights)?;
            }
            accumulator.combine(initial, out)
        })?;

        let wiring = batches.iter().map(|(mode, at)| (*mode, &channels[at.clone()]));
        let mut plan = Plan::<f32>::new(initial.len(), &wiring.collect::<Vec<_>>())?;
        plan.set_backend(backend)?;
        let run = |mut plan: Plan<f32>, [values, weights, initial]: [&[f32]; 3]| {
            let frame = |out: &mut _| plan.run(values, Weights::PerInput(weights), initial, out);
            measure(values.len(), &mut initial.to_vec(), frame)
        };
        let (packed, order) = plan.packed();
        let [moved, moved_weights] = [values, weights].map(|column| picked(column, order.inputs()));
        let mut packed = run(packed, [&moved, &moved_weights, &picked(initial, order.channels())])?;
        for (&channel, result) in order.channels().iter().zip(packed.bits.clone()) {
            packed.bits[usize::from(channel)] = result;
        }
        Ok([one_shot, run(plan, [values, weights, initial])?, packed])
    }
}
