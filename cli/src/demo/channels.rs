//! A crowd's curves as plain channels: every number of every joint, for as many characters as fit.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use blendlane::pose::{Pose, Transform, Wrap};
use blendlane::{Accumulator, Backend, MAX_CHANNELS, Mode, Plan, Weights};

use super::cue::cue;
use super::measure::{Measure, bits, time};
use super::plain_loop::{PlainLoop, runs};
use crate::job::Job;

pub struct Channels {
    initial: Vec<f32>,
    batches: Vec<Batch>,
    characters: usize,
    is_scattered: bool,
}

struct Batch {
    mode: Mode,
    channels: Vec<u16>,
    values: Vec<f32>,
    weights: Vec<f32>,
}

fn numbers(joint: Transform) -> impl Iterator<Item = f32> {
    joint.translation.into_iter().chain(joint.rotation).chain(joint.scale)
}

fn picked<T: Copy>(column: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| column[place]).collect()
}

impl Channels {
    /// Each clip is a batch for all characters. Every other character also has an additive layer.
    pub fn new(job: &Job) -> Result<Self> {
        let mut rest: Vec<_> = job.set.skeleton().rest().iter().flat_map(numbers).collect();
        let first_curve = rest.len();
        rest.resize(first_curve + job.set.skeleton().curve_names().len(), 0.0);
        let characters = (MAX_CHANNELS / rest.len()).max(1);
        let initial: Vec<_> =
            rest.iter().copied().cycle().take(MAX_CHANNELS.min(characters * rest.len())).collect();

        let layers = job.specs.iter().enumerate().map(|(clip, spec)| (clip, spec.mode, 1));
        let mut pose = Pose::new(job.set.skeleton().len());
        let mut batches = Vec::new();
        for (clip, mode, every) in layers.chain([(0, Mode::Additive, 2)]) {
            let imported = &job.set.clips()[clip];
            let mut curves = vec![0.0; imported.curve_count()];
            let mut batch =
                Batch { mode, channels: Vec::new(), values: Vec::new(), weights: Vec::new() };
            for character in (0..characters).step_by(every) {
                let (time, weight) = cue(job, character, clip);
                imported.sample(time, Wrap::Clamp, &mut pose)?;
                imported.sample_curves(time, Wrap::Clamp, &mut curves)?;
                let curve_slots = imported
                    .curve_names()
                    .iter()
                    .filter_map(|name| Some(first_curve + job.set.skeleton().find_curve(name)?));
                let inputs = pose
                    .iter()
                    .flat_map(numbers)
                    .enumerate()
                    .chain(curve_slots.zip(curves.iter().copied()));
                for (slot, value) in inputs.filter(|&(slot, _)| slot < initial.len()) {
                    let is_change = matches!(mode, Mode::Relative | Mode::Additive);
                    batch.channels.push((character * rest.len() + slot) as u16);
                    batch.values.push(if is_change { value - rest[slot] } else { value });
                    batch.weights.push(weight);
                }
            }
            batches.push(batch);
        }
        Ok(Self { initial, batches, characters, is_scattered: false })
    }

    /// The same inputs, with each batch in a random order.
    pub fn scattered(&self) -> Self {
        let shuffle = |batch: &Batch| {
            let mut order: Vec<usize> = (0..batch.values.len()).collect();
            let hasher = BuildHasherDefault::<DefaultHasher>::default();
            order.sort_by_cached_key(|input| hasher.hash_one(input));
            Batch {
                mode: batch.mode,
                channels: picked(&batch.channels, &order),
                values: picked(&batch.values, &order),
                weights: picked(&batch.weights, &order),
            }
        };
        let batches = self.batches.iter().map(shuffle).collect();
        Self { initial: self.initial.clone(), batches, is_scattered: true, ..*self }
    }

    fn inputs(&self) -> usize {
        self.batches.iter().map(|batch| batch.values.len()).sum()
    }

    pub fn describe(&self) -> String {
        let characters = crate::report::count(self.characters, "character");
        format!(
            "{} inputs into {} channels (the curves of {characters})",
            self.inputs(),
            self.initial.len()
        )
    }

    /// The nanoseconds that a plain loop takes for each input.
    pub fn time_plain_loop(&self) -> Result<f64> {
        let runs: Vec<_> = self.batches.iter().map(|batch| runs(&batch.channels)).collect();
        let (mut plain, mut out) = (PlainLoop::new(self.initial.len()), self.initial.clone());
        time(self.inputs(), || {
            for (Batch { mode, channels, values, weights }, runs) in self.batches.iter().zip(&runs)
            {
                if self.is_scattered {
                    plain.add_scattered(*mode, channels, values, weights);
                    continue;
                }
                for (first, inputs) in runs {
                    plain.add_run(*mode, *first, &values[inputs.clone()], &weights[inputs.clone()]);
                }
            }
            plain.combine(&self.initial, std::hint::black_box(&mut out));
            Ok(())
        })
    }

    /// One frame through `Accumulator`, through `Plan`, and through a packed plan.
    pub fn measure(&self, backend: Backend) -> Result<[Measure; 3]> {
        let mut accumulator = Accumulator::<f32>::new(self.initial.len())?;
        accumulator.set_backend(backend)?;
        let mut out = vec![0.0; self.initial.len()];
        let nanoseconds = time(self.inputs(), || {
            for batch in &self.batches {
                accumulator.add(
                    batch.mode,
                    &batch.channels,
                    &batch.values,
                    Weights::PerInput(&batch.weights),
                )?;
            }
            Ok(accumulator.combine(&self.initial, &mut out)?)
        })?;
        let one_shot = Measure { nanoseconds, bits: bits(&out) };

        let wiring: Vec<_> =
            self.batches.iter().map(|batch| (batch.mode, batch.channels.as_slice())).collect();
        let mut plan = Plan::<f32>::new(self.initial.len(), &wiring)?;
        plan.set_backend(backend)?;
        let values: Vec<_> = self.batches.iter().flat_map(|batch| &batch.values).copied().collect();
        let weights: Vec<_> =
            self.batches.iter().flat_map(|batch| &batch.weights).copied().collect();
        let mut out = vec![0.0; self.initial.len()];
        let nanoseconds = time(self.inputs(), || {
            Ok(plan.run(&values, Weights::PerInput(&weights), &self.initial, &mut out)?)
        })?;
        let planned = Measure { nanoseconds, bits: bits(&out) };

        let (mut plan, order) = plan.packed();
        let inputs: Vec<usize> = order.inputs().iter().map(|&input| input as usize).collect();
        let channels: Vec<usize> = order.channels().iter().map(|&channel| channel.into()).collect();
        let (values, weights) = (picked(&values, &inputs), picked(&weights, &inputs));
        let (initial, mut moved) = (picked(&self.initial, &channels), vec![0.0; channels.len()]);
        let nanoseconds = time(self.inputs(), || {
            Ok(plan.run(&values, Weights::PerInput(&weights), &initial, &mut moved)?)
        })?;
        channels.into_iter().zip(moved).for_each(|(channel, result)| out[channel] = result);
        Ok([one_shot, planned, Measure { nanoseconds, bits: bits(&out) }])
    }
}
