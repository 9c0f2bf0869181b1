//! The root's way over the ground: the clips' steps, blended by the same rule as their poses.

use anyhow::Result;
use blendlane::Mode;
use blendlane::pose::{Axis, Pose, RootMotion, RootStep};

use super::{part::Part, stage::Stage};
use crate::args::RootMode;

pub struct Route {
    /// Where the rest pose stands.
    stand: RootMotion,
    up: Axis,
    placement: RootStep,
    last_times: Vec<f64>,
    steps: Vec<(RootStep, f32)>,
}

/// A clip's weight at the root. With no hierarchy, any joint or curve will do.
fn at_root(stage: &Stage, part: &Part, weight: f32) -> f32 {
    weight * stage.ground.map_or(1.0, |ground| part.mask[ground.root])
}

/// How much of the root's pose each clip makes up, before additive clips. The rest pose has what
/// is left. This also sets the pace of `--sync`, so that a layer on one arm does not slow a walk.
pub fn shares(stage: &Stage, weights: &[f32], shares: &mut [f32]) {
    let weight = |index: usize| at_root(stage, &stage.parts[index], weights[index]).max(0.0);
    let mode = |index: usize| stage.parts[index].spec.mode;
    let averaged = |index: usize| {
        if matches!(mode(index), Mode::Absolute | Mode::Relative) { weight(index) } else { 0.0 }
    };
    let total = (0..shares.len()).map(averaged).sum::<f32>().max(stage.threshold);
    shares.iter_mut().enumerate().for_each(|(index, share)| *share = averaged(index) / total);
    for index in (0..shares.len()).filter(|&index| mode(index) == Mode::Override) {
        let taken = weight(index).min(1.0);
        shares.iter_mut().for_each(|share| *share *= 1.0 - taken);
        shares[index] = taken;
    }
}

impl Route {
    pub fn new(stand: RootMotion, up: Axis, clips: usize) -> Self {
        Self {
            placement: stand.start(),
            stand,
            up,
            last_times: vec![0.0; clips],
            steps: Vec::new(),
        }
    }

    /// Moves on to where the root is once the clips have reached `times`.
    pub fn follow(
        &mut self,
        stage: &Stage,
        row: u64,
        times: &[f64],
        weights: &[f32],
        shares: &[f32],
    ) -> Result<()> {
        if row == 0 {
            self.start(stage, times, shares)?;
        } else if stage.root_mode == RootMode::Travel {
            self.steps.clear();
            let mut added = RootStep::none(self.up);
            for (index, part) in stage.parts.iter().enumerate() {
                let Some(travel) = &part.travel else { continue };
                let step = travel.step(self.last_times[index], times[index], part.wrap)?;
                self.steps.push((step, shares[index]));
                if part.spec.mode == Mode::Additive {
                    let weight = f64::from(at_root(stage, part, weights[index]));
                    let translation = step.translation().map(|part| part * weight);
                    added =
                        added.then(RootStep::new(self.up, translation, step.turn() * weight))?;
                }
            }
            let standing = (RootStep::none(self.up), 1.0 - shares.iter().sum::<f32>());
            let blended = RootStep::blend(self.up, self.steps.iter().copied().chain([standing]))?;
            self.placement = self.placement.then(blended)?.then(added)?;
        }
        self.last_times.copy_from_slice(times);
        Ok(())
    }

    /// Starts where the heaviest clip does. Clips start anywhere, facing any way, so an average of
    /// their starts would mean nothing.
    fn start(&mut self, stage: &Stage, times: &[f64], shares: &[f32]) -> Result<()> {
        let placed = (0..shares.len())
            .filter(|&index| shares[index] > 0.0 && !stage.parts[index].spec.is_difference());
        let heaviest = placed.rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
        if let Some((index, travel)) =
            heaviest.and_then(|index| Some((index, stage.parts[index].travel.as_ref()?)))
        {
            self.placement =
                travel.start().then(travel.step(0.0, times[index], stage.parts[index].wrap)?)?;
        }
        Ok(())
    }

    pub fn place(&self, stage: &Stage, pose: &mut Pose) -> Result<()> {
        let travel = stage.parts[stage.cast.giver].travel.as_ref().unwrap_or(&self.stand);
        Ok(travel.place(self.placement, pose)?)
    }
}
