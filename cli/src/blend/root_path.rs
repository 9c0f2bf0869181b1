//! The root's way over the ground: the clips' steps, blended by the same rule as their poses.

use anyhow::Result;
use blendlane::Mode;
use blendlane::pose::{Pose, RootMotion, RootStep};

use crate::args::RootMode;
use crate::job::Job;

pub struct RootPath<'a> {
    job: &'a Job,
    /// What moves the root of the blended pose to its placement.
    mover: RootMotion,
    placement: RootStep,
    last_times: Vec<f64>,
    steps: Vec<(RootStep, f32)>,
}

/// A clip's weight at the joint that carries it. With no hierarchy, any joint or curve will do.
fn at_root(job: &Job, clip: usize, weight: f32) -> f32 {
    let clip = &job.set.clips()[clip];
    let root = clip.root_motion().map(RootMotion::joint).or(job.set.root());
    weight * root.map_or(1.0, |root| clip.mask()[root])
}

/// How much of the root's pose each clip makes up, before additive clips. The rest pose has what
/// is left. This also sets the pace of `--sync`, so that a layer on one arm does not slow a walk.
pub fn shares(job: &Job, weights: &[f32], shares: &mut [f32]) {
    let weight = |index: usize| at_root(job, index, weights[index]).max(0.0);
    let mode = |index: usize| job.specs[index].mode;
    let averaged = |index: usize| {
        if matches!(mode(index), Mode::Absolute | Mode::Relative) { weight(index) } else { 0.0 }
    };
    let total = (0..shares.len()).map(averaged).sum::<f32>().max(job.threshold);
    shares.iter_mut().enumerate().for_each(|(index, share)| *share = averaged(index) / total);
    for index in (0..shares.len()).filter(|&index| mode(index) == Mode::Override) {
        let taken = weight(index).min(1.0);
        shares.iter_mut().for_each(|share| *share *= 1.0 - taken);
        shares[index] = taken;
    }
}

impl<'a> RootPath<'a> {
    /// `rest` is the root motion of the rest pose.
    pub fn new(job: &'a Job, rest: RootMotion) -> Self {
        // The joints above the root are where the clip that gave the skeleton holds them.
        let own = job.set.clips()[job.set.skeleton_source()].root_motion();
        Self {
            job,
            placement: rest.start(),
            mover: own.filter(|own| own.joint() == rest.joint()).cloned().unwrap_or(rest),
            last_times: vec![0.0; job.specs.len()],
            steps: Vec::new(),
        }
    }

    /// Moves on to where the root is once the clips have reached `times`.
    pub fn follow(
        &mut self,
        row: u64,
        times: &[f64],
        weights: &[f32],
        shares: &[f32],
    ) -> Result<()> {
        let (job, up) = (self.job, self.job.set.up());
        if row == 0 {
            self.start(times, shares)?;
        } else if job.root_mode == RootMode::Travel {
            self.steps.clear();
            let mut added = RootStep::none(up);
            for (index, (clip, spec)) in job.clips().enumerate() {
                let Some(travel) = clip.root_motion() else { continue };
                let step = travel.step(self.last_times[index], times[index], clip.wrap())?;
                self.steps.push((step, shares[index]));
                if spec.mode == Mode::Additive {
                    let weight = f64::from(at_root(job, index, weights[index]));
                    let translation = step.translation().map(|part| part * weight);
                    added = added.then(RootStep::new(up, translation, step.turn() * weight))?;
                }
            }
            let standing = (RootStep::none(up), 1.0 - shares.iter().sum::<f32>());
            let blended = RootStep::blend(up, self.steps.iter().copied().chain([standing]))?;
            self.placement = self.placement.then(blended)?.then(added)?;
        }
        self.last_times.copy_from_slice(times);
        Ok(())
    }

    /// Starts where the heaviest clip does. Clips start anywhere, facing any way, so an average of
    /// their starts would mean nothing.
    fn start(&mut self, times: &[f64], shares: &[f32]) -> Result<()> {
        let placed = (0..shares.len())
            .filter(|&index| shares[index] > 0.0 && !self.job.specs[index].is_difference());
        if let Some(heaviest) = placed.rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]))
            && let clip = &self.job.set.clips()[heaviest]
            && let Some(travel) = clip.root_motion()
        {
            self.placement =
                travel.start().then(travel.step(0.0, times[heaviest], clip.wrap())?)?;
        }
        Ok(())
    }

    pub fn place(&self, pose: &mut Pose) -> Result<()> {
        Ok(self.mover.place(self.placement, pose)?)
    }
}
