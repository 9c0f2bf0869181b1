//! A job's rows, from a player that has a slot for each clip.

use anyhow::{Result, bail};
use blendlane::pack::Pack;
use blendlane::player::{Playback, Player, Rig, Slot, Stage};
use blendlane::pose::{
    Clip, CompactClip, Facing, Pose, RootMotion, RootSettings, RootStep, Skeleton, Wrap,
};
use blendlane::sync::Group;
use blendlane_import::ClipSet;

use crate::args::RootMode;
use crate::job::Job;
use crate::report::{self, quoted};

pub struct Rows<'a> {
    job: &'a Job<'a>,
    stage: Stage,
    player: Player,
    slots: Vec<Slot>,
    /// What moves the pose to the figure's placement, if the clips play in place.
    mover: Option<&'a RootMotion>,
    placement: RootStep,
    pub pose: Pose,
    pub curves: Vec<f32>,
}

impl<'a> Rows<'a> {
    pub fn new(job: &'a Job) -> Result<Self> {
        let (set, skeleton) = (&job.set, job.set.skeleton());
        // Parents come first, so this is the motion whose joints are above those of the others.
        let mover = set.clips().iter().filter_map(Clip::root_motion).min_by_key(|motion| {
            let parent = motion.placed_joints().next().and_then(|joint| skeleton.parents()[joint]);
            (parent, std::cmp::Reverse(motion.placed_joints().len()))
        });
        let mut pack = Pack::new(skeleton_in_place(set, mover)?)?;
        pack.set_up(set.up());
        for clip in set.clips() {
            pack.push(CompactClip::with_tolerance(clip, skeleton, 0.0)?)?;
        }
        let mut rig = Rig::new(pack);
        rig.set_threshold(job.args.threshold.unwrap_or(1.0))?;
        set.root().map(|root| rig.set_root(&skeleton.names()[root])).transpose()?;

        let is_synced = |clip: &&Clip| job.args.sync && clip.wrap() == Wrap::Loop;
        let synced: Vec<_> = set.clips().iter().filter(is_synced).collect();
        warn_of_unshared_events(&synced)?;
        let motions = synced.iter().map(|clip| rig.clip(clip.name()));
        let mut in_step = rig.keep_in_step(&motions.collect::<Result<Vec<_>, _>>()?)?.into_iter();
        let (mut slots, mut motions) = (Vec::new(), Vec::new());
        for (clip, spec) in job.clips() {
            slots.push(rig.add_masked_slot(spec.mode(), &vec![1.0; skeleton.len()])?);
            match clip.wrap() {
                _ if is_synced(&clip) => motions.extend(in_step.next()),
                Wrap::Loop => motions.push(rig.clip(clip.name())?),
                _ => motions.push(rig.clip(clip.name())?.with_playback(Playback::Hold)),
            }
        }
        let mut stage = Stage::new(rig);
        job.args.backend.map(|backend| stage.set_backend(backend)).transpose()?;
        let mut player = stage.spawn();
        slots.iter().zip(motions).try_for_each(|(&slot, motion)| player.play(slot, motion, 0.0))?;
        let (pose, curves) = (skeleton.rest().clone(), skeleton.curve_rest().into());
        let placement = RootStep::none(set.up());
        Ok(Self { job, stage, player, slots, mover, placement, pose, curves })
    }

    /// Fills `pose` and `curves`. Rows must come in order, from 0.
    pub fn play(&mut self, row: u64) -> Result<()> {
        let job = self.job;
        for (&slot, spec) in self.slots.iter().zip(job.specs) {
            let progress = row as f64 / (job.rows - 1).max(1) as f64;
            self.player.set_weight(slot, spec.weight_at(progress), 0.0)?;
        }
        // These differences are exact, so they add up to the rows' own times with no drift.
        let seconds = job.time(row) - job.time(row.saturating_sub(1));
        let step = self.stage.step(&mut self.player, seconds)?.root();
        if row == 0 {
            self.placement = self.start()?;
        } else if job.args.root.is_none_or(|mode| mode == RootMode::Travel) {
            self.placement = self.placement.then(step)?;
        }
        let (floats, curves) = (Pose::float_count(self.pose.len()), self.curves.len());
        self.stage.local_poses(&[&self.player], self.pose.as_floats_mut(), floats)?;
        self.stage.curves(&[&self.player], &mut self.curves, curves)?;
        self.mover.map(|mover| mover.place(self.placement, &mut self.pose)).transpose()?;
        self.check_finite(row)
    }

    /// Where the heaviest clip is at its time. Captures start anywhere, facing any way, so an
    /// average of their starts would mean nothing.
    fn start(&self) -> Result<RootStep> {
        let (mut start, mut most) = (self.placement, 0.0);
        for ((clip, spec), &slot) in self.job.clips().zip(&self.slots) {
            let share = self.stage.root_share(&self.player, slot)?;
            if share > most && !spec.is_difference() {
                let time = self.stage.time(&self.player, slot)?.unwrap_or(0.0);
                let placed =
                    |path: &RootMotion| path.start().then(path.step(0.0, time, clip.wrap())?);
                (start, most) = (clip.root_motion().map_or(Ok(self.placement), placed)?, share);
            }
        }
        Ok(start)
    }

    /// The inputs are finite, but huge ones can overflow, and no reader would take the result.
    fn check_finite(&self, row: u64) -> Result<()> {
        let skeleton = self.job.set.skeleton();
        let joints = self.pose.iter().map(|joint| {
            // A rotation whose length overflows is normalised to nothing.
            joint.rotation != [0.0; 4]
                && joint.translation.iter().chain(&joint.rotation).all(|x| x.is_finite())
        });
        let finite = joints.chain(self.curves.iter().map(|value| value.is_finite()));
        let mut named = finite.zip(skeleton.names().iter().chain(skeleton.curve_names()));
        let Some((_, name)) = named.find(|(finite, _)| !finite) else { return Ok(()) };
        bail!("row {row}: {} overflows; a weight or value is too large", quoted(name))
    }
}

/// The skeleton, with its rest pose moved to the origin if the clips were.
fn skeleton_in_place(set: &ClipSet, mover: Option<&RootMotion>) -> Result<Skeleton> {
    let (skeleton, up) = (set.skeleton(), set.up());
    let Some(mover) = mover.filter(|mover| mover.start() != RootStep::none(up)) else {
        return Ok(skeleton.clone());
    };
    let mut still = Clip::from_keys(skeleton, &[])?;
    still.set_mask(&vec![1.0; skeleton.len()])?;
    let settings = RootSettings::new(mover.joint(), up).with_facing(Facing::Body);
    RootMotion::extract_with(&mut still, skeleton, &settings)?;
    let rest: Vec<_> = still.frame(0).iter().flat_map(|pose| pose.iter()).collect();
    let mut in_place = Skeleton::new(skeleton.names(), skeleton.parents(), &rest)?;
    for (name, &rest) in skeleton.curve_names().iter().zip(skeleton.curve_rest()) {
        in_place.add_curve(name, rest)?;
    }
    Ok(in_place)
}

fn warn_of_unshared_events(clips: &[&Clip]) -> Result<()> {
    let mut group = Group::new();
    for clip in clips.iter().filter(|clip| !clip.events().is_empty() && clip.duration() > 0.0) {
        group.join(&clip.track()?, false, 1.0)?;
    }
    if group.len() > 1 && !group.follows_marks() {
        report::warn("the clips share no events, so each keeps its own pace");
    }
    Ok(())
}
