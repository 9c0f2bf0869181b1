//! Plays a job: one blended pose and one set of curves for each row.

use anyhow::{Result, bail, ensure};
use blendlane::pose::{Clip, Layer, Pose, Wrap};
use blendlane::{Plan, Weights};

use super::clock::Clock;
use super::root_path::{self, RootPath};
use crate::args::RootMode;
use crate::clip_spec::ClipSpec;
use crate::job::Job;
use crate::report::quoted;

pub struct Player<'a> {
    job: &'a Job,
    clock: Clock,
    root_path: Option<RootPath<'a>>,
    samplers: Vec<Sampler<'a>>,
    rest: Pose,
    plan: Plan<f32>,
    /// Each clip's weight and time in this row, and its share in the root.
    weights: Vec<f32>,
    times: Vec<f64>,
    shares: Vec<f32>,
    /// The clips' curves end to end.
    curve_inputs: Vec<f32>,
    pub pose: Pose,
    pub curves: Vec<f32>,
}

/// Makes one clip's input to the blend.
struct Sampler<'a> {
    clip: &'a Clip,
    pose: Pose,
    /// For a clip that counts as a change: its first pose, and room for the change from it.
    difference: Option<(Pose, Pose)>,
}

impl<'a> Player<'a> {
    pub fn new(job: &'a Job) -> Result<Self> {
        let in_place =
            if job.root_mode == RootMode::Plain { None } else { job.set.rest_in_place()? };
        let (rest, rest_motion) = in_place.unzip();
        let rest = rest.unwrap_or_else(|| job.set.skeleton().rest().clone());
        let channel = |name: &String| Some(job.set.skeleton().find_curve(name)? as u16);
        let channels = |clip: &Clip| clip.curve_names().iter().filter_map(channel).collect();
        let channels: Vec<Vec<u16>> = job.set.clips().iter().map(channels).collect();
        let modes = job.specs.iter().map(|spec| spec.mode);
        let wiring: Vec<_> = modes.zip(channels.iter().map(Vec::as_slice)).collect();
        let mut plan = Plan::<f32>::new(job.set.skeleton().curve_names().len(), &wiring)?;
        plan.set_threshold(job.threshold)?;
        plan.set_backend(job.backend)?;
        let clips = job.specs.len();
        Ok(Self {
            job,
            clock: Clock::new(job)?,
            root_path: rest_motion.map(|motion| RootPath::new(job, motion)),
            samplers: job
                .clips()
                .map(|(clip, spec)| Sampler::new(clip, spec, job))
                .collect::<Result<_>>()?,
            plan,
            weights: vec![0.0; clips],
            times: vec![0.0; clips],
            shares: vec![0.0; clips],
            curve_inputs: vec![0.0; wiring.iter().map(|(_, channels)| channels.len()).sum()],
            pose: rest.clone(),
            curves: job.set.skeleton().curve_rest().into(),
            rest,
        })
    }

    /// Fills `pose` and `curves`. Rows must come in order, from 0.
    pub fn play(&mut self, row: u64) -> Result<()> {
        self.advance(row)?;
        self.blend_poses()?;
        self.blend_curves()?;
        if let Some(path) = &mut self.root_path {
            path.follow(row, &self.times, &self.weights, &self.shares)?;
            path.place(&mut self.pose)?;
        }
        self.check_finite(row)
    }

    fn advance(&mut self, row: u64) -> Result<()> {
        let job = self.job;
        let progress = row as f64 / (job.rows - 1).max(1) as f64;
        for (weight, spec) in self.weights.iter_mut().zip(&job.specs) {
            *weight = spec.weight_at(progress);
        }
        root_path::shares(job, &self.weights, &mut self.shares);
        if row > 0 {
            self.clock.step(job.time(1), &self.shares)?;
        }
        for (index, time) in self.times.iter_mut().enumerate() {
            *time = self.clock.time(index, job.time(row))?;
        }
        Ok(())
    }

    fn blend_poses(&mut self) -> Result<()> {
        let mut layers = Vec::with_capacity(self.samplers.len());
        for (index, sampler) in self.samplers.iter_mut().enumerate() {
            let mask = sampler.clip.mask();
            let pose = sampler.sample(self.times[index], self.job)?;
            layers.push(
                Layer::new(self.job.specs[index].mode, pose, self.weights[index]).with_mask(mask),
            );
        }
        Ok(self.job.settings.blend(&self.rest, &layers, &mut self.pose)?)
    }

    fn blend_curves(&mut self) -> Result<()> {
        let mut start = 0;
        for ((clip, spec), &time) in self.job.clips().zip(&self.times) {
            let values = &mut self.curve_inputs[start..][..clip.curve_count()];
            start += values.len();
            clip.sample_curves(time, clip.wrap(), values)?;
            if let Some(first) = clip.frame_curves(0).filter(|_| spec.is_difference()) {
                values.iter_mut().zip(first).for_each(|(value, first)| *value -= first);
            }
        }
        let (weights, rest) =
            (Weights::PerBatch(&self.weights), self.job.set.skeleton().curve_rest());
        Ok(self.plan.run(&self.curve_inputs, weights, rest, &mut self.curves)?)
    }

    /// The inputs are finite, but huge ones can overflow, and no reader would take the result.
    fn check_finite(&self, row: u64) -> Result<()> {
        let set = &self.job.set;
        let joints = self
            .pose
            .iter()
            .map(|joint| joint.translation.iter().chain(&joint.rotation).all(|x| x.is_finite()));
        let finite = joints.chain(self.curves.iter().map(|value| value.is_finite()));
        for (finite, name) in
            finite.zip(set.skeleton().names().iter().chain(set.skeleton().curve_names()))
        {
            ensure!(
                finite,
                "row {row}: {} overflows; a weight or value is too large",
                quoted(name)
            );
        }
        Ok(())
    }
}

impl<'a> Sampler<'a> {
    fn new(clip: &'a Clip, spec: &ClipSpec, job: &Job) -> Result<Self> {
        let mut sampler = Self { clip, pose: Pose::new(clip.mask().len()), difference: None };
        if spec.is_difference() {
            let first = sampler.sample(0.0, job)?.clone();
            sampler.difference = Some((first.clone(), first));
            if let Err(blendlane::Error::ZeroScale { joint, .. }) = sampler.sample(0.0, job) {
                let name = quoted(&job.set.skeleton().names()[joint]);
                bail!(
                    "{spec}: its first frame cannot be a reference: joint {name} has a scale of zero"
                );
            }
        }
        Ok(sampler)
    }

    fn sample(&mut self, time: f64, job: &Job) -> Result<&Pose, blendlane::Error> {
        let (clip, wrap) = (self.clip, self.clip.wrap());
        clip.sample(time, wrap, &mut self.pose)?;
        if let Some(travel) = self.clip.root_motion().filter(|_| job.root_mode == RootMode::Plain) {
            // The root is an ordinary joint here, so it starts again with each loop.
            let loops = wrap == Wrap::Loop && clip.duration() > 0.0;
            let step =
                travel.step(0.0, if loops { time % clip.duration() } else { time }, Wrap::Clamp)?;
            travel.place(travel.start().then(step)?, &mut self.pose)?;
        }
        let Some((first, change)) = &mut self.difference else { return Ok(&self.pose) };
        job.settings.make_additive(&self.pose, &*first, &mut *change)?;
        Ok(change)
    }
}
