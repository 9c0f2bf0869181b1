//! Plays a stage: one blended pose and one set of curves for each row.

use anyhow::{Context, Result, ensure};
use blendlane::pose::{Layer, Pose, Wrap};
use blendlane::{Plan, Weights};

use super::root::{self, Route};
use super::{part::Part, stage::Stage, timing::Clock};
use crate::args::RootMode;
use crate::report::quoted;

pub struct Player<'a> {
    stage: &'a Stage,
    clock: Clock,
    route: Option<Route>,
    voices: Vec<Voice<'a>>,
    rest: Pose,
    plan: Plan<f32>,
    /// Each clip's weight and time in this row, and its share in the root.
    weights: Vec<f32>,
    times: Vec<f64>,
    shares: Vec<f32>,
    /// The clips' curves end to end, and the zeros that the output's start from.
    curve_inputs: Vec<f32>,
    zeros: Vec<f32>,
    pub pose: Pose,
    pub curves: Vec<f32>,
}

/// One clip's input to the blend.
struct Voice<'a> {
    part: &'a Part,
    pose: Pose,
    /// For a clip that counts as a change: its first pose, and room for the change from it.
    difference: Option<(Pose, Pose)>,
}

impl<'a> Player<'a> {
    pub fn new(stage: &'a Stage) -> Result<Self> {
        let (rest, stand) = stage.rest()?;
        let curve_count = stage.cast.curves.names().len();
        let wiring: Vec<_> =
            stage.parts.iter().map(|part| (part.spec.mode, part.channels.as_slice())).collect();
        let mut plan = Plan::<f32>::new(curve_count, &wiring)?;
        plan.set_threshold(stage.threshold)?;
        plan.set_backend(stage.backend)?;
        let clips = stage.parts.len();
        Ok(Self {
            stage,
            clock: stage.clock.clone(),
            route: stand
                .zip(stage.ground)
                .map(|(stand, ground)| Route::new(stand, ground.up, clips)),
            voices: stage
                .parts
                .iter()
                .map(|part| Voice::new(part, stage))
                .collect::<Result<_>>()?,
            plan,
            weights: vec![0.0; clips],
            times: vec![0.0; clips],
            shares: vec![0.0; clips],
            curve_inputs: vec![0.0; stage.parts.iter().map(|part| part.channels.len()).sum()],
            zeros: vec![0.0; curve_count],
            pose: rest.clone(),
            curves: vec![0.0; curve_count],
            rest,
        })
    }

    /// Fills `pose` and `curves`. Rows must come in order, from 0.
    pub fn play(&mut self, row: u64) -> Result<()> {
        self.advance(row)?;
        self.blend_poses()?;
        self.blend_curves()?;
        if let Some(route) = &mut self.route {
            route.follow(self.stage, row, &self.times, &self.weights, &self.shares)?;
            route.place(self.stage, &mut self.pose)?;
        }
        self.check_finite(row)
    }

    fn advance(&mut self, row: u64) -> Result<()> {
        let stage = self.stage;
        let progress = row as f64 / (stage.rows - 1).max(1) as f64;
        for (weight, part) in self.weights.iter_mut().zip(&stage.parts) {
            *weight = part.spec.weight_at(progress);
        }
        root::shares(stage, &self.weights, &mut self.shares);
        if row > 0 {
            self.clock.step(stage.time(1), &self.shares)?;
        }
        for (index, time) in self.times.iter_mut().enumerate() {
            *time = self.clock.time(index, stage.time(row))?;
        }
        Ok(())
    }

    fn blend_poses(&mut self) -> Result<()> {
        let mut layers = Vec::with_capacity(self.voices.len());
        for ((voice, &time), &weight) in self.voices.iter_mut().zip(&self.times).zip(&self.weights)
        {
            let part = voice.part;
            layers.push(
                Layer::new(part.spec.mode, voice.input(time, self.stage)?, weight)
                    .with_mask(&part.mask),
            );
        }
        Ok(self.stage.settings.blend(&self.rest, &layers, &mut self.pose)?)
    }

    fn blend_curves(&mut self) -> Result<()> {
        let mut start = 0;
        for (part, &time) in self.stage.parts.iter().zip(&self.times) {
            let values = &mut self.curve_inputs[start..][..part.channels.len()];
            start += values.len();
            part.clip.sample_curves(time, part.wrap, values)?;
            if let Some(first) = part.clip.frame_curves(0).filter(|_| part.spec.is_difference()) {
                values.iter_mut().zip(first).for_each(|(value, first)| *value -= first);
            }
        }
        Ok(self.plan.run(
            &self.curve_inputs,
            Weights::PerBatch(&self.weights),
            &self.zeros,
            &mut self.curves,
        )?)
    }

    /// The inputs are finite, but huge ones can overflow, and no reader would take the result.
    fn check_finite(&self, row: u64) -> Result<()> {
        let cast = &self.stage.cast;
        let joints = self
            .pose
            .iter()
            .map(|joint| joint.translation.iter().chain(&joint.rotation).all(|x| x.is_finite()));
        let finite = joints.chain(self.curves.iter().map(|value| value.is_finite()));
        for (finite, name) in finite.zip(cast.joints.names().iter().chain(cast.curves.names())) {
            ensure!(
                finite,
                "row {row}: {} overflows; a weight or value is too large",
                quoted(name)
            );
        }
        Ok(())
    }
}

impl<'a> Voice<'a> {
    fn new(part: &'a Part, stage: &Stage) -> Result<Self> {
        let mut voice = Self { part, pose: Pose::new(part.clip.joint_count()), difference: None };
        if part.spec.is_difference() {
            let first = voice.input(0.0, stage)?.clone();
            voice.difference = Some((first.clone(), first));
            let zero_scale = || format!("{}: its first frame cannot be a reference", part.spec);
            voice.input(0.0, stage).with_context(zero_scale)?;
        }
        Ok(voice)
    }

    fn input(&mut self, time: f64, stage: &Stage) -> Result<&Pose> {
        let Part { clip, travel, wrap, .. } = self.part;
        clip.sample(time, *wrap, &mut self.pose)?;
        if let Some(travel) = travel.as_ref().filter(|_| stage.root_mode == RootMode::Plain) {
            // The root is an ordinary joint here, so it starts again with each loop.
            let into_loop = if *wrap == Wrap::Loop && clip.duration() > 0.0 {
                time % clip.duration()
            } else {
                time
            };
            let step = travel.step(0.0, into_loop, Wrap::Clamp)?;
            travel.place(travel.start().then(step)?, &mut self.pose)?;
        }
        let Some((first, change)) = &mut self.difference else { return Ok(&self.pose) };
        stage.settings.make_additive(&self.pose, &*first, &mut *change)?;
        Ok(change)
    }
}
