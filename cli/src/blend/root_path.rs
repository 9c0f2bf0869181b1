//! Where the figure stands, when its clips play in place.

use anyhow::Result;
use blendlane::pose::{Clip, Facing, Pose, RootMotion, RootSettings, RootStep, Skeleton};

use crate::job::Job;

pub struct RootPath<'a> {
    job: &'a Job,
    /// What moves the blended pose to its placement.
    mover: &'a RootMotion,
    placement: RootStep,
}

impl<'a> RootPath<'a> {
    /// Starts where the heaviest clip is at its time. Captures start anywhere, facing any way, so an
    /// average of their starts would mean nothing. With no root motion there is no path.
    pub fn new(job: &'a Job, times: &[f64], shares: &[f32]) -> Result<Option<Self>> {
        let clips = job.set.clips();
        // Parents come first, so this is the motion whose joints are above those of the others.
        let reach = |motion: &&RootMotion| {
            let parent =
                motion.placed_joints().next().and_then(|joint| job.set.skeleton().parents()[joint]);
            (parent, std::cmp::Reverse(motion.placed_joints().len()))
        };
        let Some(mover) = clips.iter().filter_map(Clip::root_motion).min_by_key(reach) else {
            return Ok(None);
        };
        let mut placement = RootStep::none(job.set.up());
        let placed =
            (0..clips.len()).filter(|&at| shares[at] > 0.0 && !job.specs[at].is_difference());
        if let Some(heaviest) = placed.rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]))
            && let Some(travel) = clips[heaviest].root_motion()
        {
            let step = travel.step(0.0, times[heaviest], clips[heaviest].wrap())?;
            placement = travel.start().then(step)?;
        }
        Ok(Some(Self { job, mover, placement }))
    }

    /// The skeleton, with its rest pose moved to the origin if the clips were.
    pub fn skeleton_in_place(&self) -> Result<Skeleton> {
        let (skeleton, up) = (self.job.set.skeleton(), self.job.set.up());
        let mut still = Clip::new(skeleton.len(), 0, 1.0)?;
        still.push_frame(&skeleton.rest().iter().collect::<Vec<_>>(), &[])?;
        if self.mover.start() != RootStep::none(up) {
            let settings = RootSettings::new(self.mover.joint(), up).with_facing(Facing::Body);
            RootMotion::extract_with(&mut still, skeleton, &settings)?;
        }
        let rest: Vec<_> = still.frame(0).iter().flat_map(|pose| pose.iter()).collect();
        let mut in_place = Skeleton::new(skeleton.names(), skeleton.parents(), &rest)?;
        for (name, &rest) in skeleton.curve_names().iter().zip(skeleton.curve_rest()) {
            in_place.add_curve(name, rest)?;
        }
        Ok(in_place)
    }

    pub fn advance(&mut self, step: RootStep) -> Result<()> {
        self.placement = self.placement.then(step)?;
        Ok(())
    }

    pub fn place(&self, pose: &mut Pose) -> Result<()> {
        Ok(self.mover.place(self.placement, pose)?)
    }
}
