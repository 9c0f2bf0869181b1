//! Plays a job: one blended pose and one set of curves for each row.

use anyhow::{Result, ensure};
use blendlane::Mode;
use blendlane::pose::{Animator, Clip, Layer, Pose, RootMotion};

use super::clock::Clock;
use super::root_path::RootPath;
use crate::args::RootMode;
use crate::job::Job;
use crate::report::quoted;

pub struct Player<'a> {
    job: &'a Job,
    clock: Clock,
    animator: Animator,
    root_path: Option<RootPath<'a>>,
    /// Each clip's time in the last row.
    times: Vec<f64>,
    pub pose: Pose,
    pub curves: Vec<f32>,
}

impl<'a> Player<'a> {
    pub fn new(job: &'a Job) -> Result<Self> {
        let (clock, skeleton) = (Clock::new(job)?, job.set.skeleton());
        let times = (0..job.specs.len()).map(|clip| clock.time(clip, 0.0));
        let times = times.collect::<Result<Vec<_>>>()?;
        let root_path = RootPath::new(job, &times, &root_shares(job, 0))?;
        let in_place = root_path.as_ref().map(RootPath::skeleton_in_place).transpose()?;
        let mut animator = Animator::new(in_place.as_ref().unwrap_or(skeleton));
        animator.set_threshold(job.settings.threshold())?;
        animator.set_backend(job.settings.backend())?;
        let (pose, curves) = (skeleton.rest().clone(), skeleton.curve_rest().into());
        Ok(Self { job, clock, animator, root_path, times, pose, curves })
    }

    /// Fills `pose` and `curves`. Rows must come in order, from 0.
    pub fn play(&mut self, row: u64) -> Result<()> {
        let job = self.job;
        if row > 0 {
            self.clock.step(job.time(1), &root_shares(job, row))?;
        }
        let (mut layers, mut spans) = (Vec::new(), Vec::new());
        for (index, (clip, spec)) in job.clips().enumerate() {
            let time = self.clock.time(index, job.time(row))?;
            layers.push(Layer::new(spec.mode, clip, job.weight(spec, row)).at(time, clip.wrap()));
            spans.push((std::mem::replace(&mut self.times[index], time), time, clip.wrap()));
        }
        self.animator.local_pose(&layers, &mut self.pose)?;
        self.animator.curves(&layers, &mut self.curves)?;
        if let Some(path) = &mut self.root_path {
            if job.root_mode == RootMode::Travel {
                path.advance(self.animator.root_step(job.set.up(), &layers, &spans)?)?;
            }
            path.place(&mut self.pose)?;
        }
        self.check_finite(row)
    }

    /// The inputs are finite, but huge ones can overflow, and no reader would take the result.
    fn check_finite(&self, row: u64) -> Result<()> {
        let set = &self.job.set;
        let joints = self.pose.iter().map(|joint| {
            // A rotation whose length overflows is normalised to nothing.
            joint.rotation != [0.0; 4]
                && joint.translation.iter().chain(&joint.rotation).all(|x| x.is_finite())
        });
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

/// How much of the root's pose each clip makes up, before additive clips. This sets the pace of
/// `--sync`, so that a layer on one arm does not slow a walk.
fn root_shares(job: &Job, row: u64) -> Vec<f32> {
    // With no hierarchy, any joint or curve will do.
    let mask = |clip: &Clip| {
        let root = clip.root_motion().map(RootMotion::joint).or(job.set.root());
        root.map_or(1.0, |root| clip.mask()[root])
    };
    let weights = || {
        job.clips().map(|(clip, spec)| (spec.mode, (job.weight(spec, row) * mask(clip)).max(0.0)))
    };
    let averaged =
        |(mode, weight)| if matches!(mode, Mode::Absolute | Mode::Relative) { weight } else { 0.0 };
    let total = weights().map(averaged).sum::<f32>().max(job.settings.threshold());
    let mut shares: Vec<_> = weights().map(|clip| averaged(clip) / total).collect();
    for (index, (_, weight)) in weights().enumerate().filter(|(_, clip)| clip.0 == Mode::Override) {
        shares.iter_mut().for_each(|share| *share *= 1.0 - weight.min(1.0));
        shares[index] = weight.min(1.0);
    }
    shares
}
