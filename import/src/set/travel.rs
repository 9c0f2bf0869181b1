//! Takes a clip's travel over the ground out of it.

use blendlane::pose::{
    Axis, Clip, Pose, RootMotion, RootSettings, RootStep, Skeleton, Transform, Wrap,
};

use super::request::ClipRequest;
use crate::anatomy::geometry::{ancestors, frames, model_matrices};
use crate::error::{Result, error};
use crate::message::quoted;
use crate::warning::{Warnings, tell};

/// About a stride, so that the hips' sway averages out of the heading.
const CALM_SECONDS: f64 = 1.0;
/// A captured cycle seldom ends facing quite as it began. A clip that is meant to curve turns more.
const STRAIGHT_DEGREES: f64 = 5.0;

/// The joint that carries a clip, and the axis that points away from the ground.
#[derive(Clone, Copy)]
pub struct Carrier<'a> {
    pub skeleton: &'a Skeleton,
    pub joint: usize,
    pub up: Axis,
}

impl Carrier<'_> {
    pub fn extract(
        self,
        clip: &mut Clip,
        request: &ClipRequest,
        warnings: &mut Warnings,
    ) -> Result<RootMotion> {
        let mut settings = RootSettings::new(self.joint, self.up).with_calm_heading(CALM_SECONDS);
        if request.looping {
            // What a pack's whole loop still turns by was meant to be kept.
            let is_prepared = request.take.wrap() == Some(Wrap::Loop) && request.is_whole();
            let limit = if request.keep_turn || is_prepared { 0.0 } else { STRAIGHT_DEGREES };
            settings = settings.with_wrap(Wrap::Loop).with_straightening(limit.to_radians());
        }
        let motion = self.extract_with(clip, &settings)?;
        let degrees = motion.removed_turn().abs().to_degrees();
        if degrees >= 0.05 {
            tell!(
                warnings,
                Note,
                "a turn of {degrees:.1} degrees a loop was taken out, so that it goes straight; `keep-turn` keeps it"
            );
        }
        Ok(motion)
    }

    /// Frame 0 of `clip` in place, and the motion that puts it back.
    pub fn stand(self, clip: &mut Clip) -> Result<(Pose, RootMotion)> {
        let motion = self.extract_with(clip, &RootSettings::new(self.joint, self.up))?;
        let mut pose = Pose::new(clip.joint_count());
        clip.sample(0.0, Wrap::Clamp, &mut pose)?;
        Ok((pose, motion))
    }

    /// The pose that would follow an open loop's last frame: its first, one more step on. That
    /// step is the mean of those on either side of it.
    pub fn after_last_frame(self, clip: &Clip) -> Result<Pose> {
        let (mut pose, motion) = self.stand(&mut clip.clone())?;
        let (frame, end) = (1.0 / clip.rate(), clip.duration());
        let step = |from, to| motion.step(from, to, Wrap::Clamp);
        let gap =
            RootStep::blend(self.up, [(step(0.0, frame)?, 1.0), (step(end - frame, end)?, 1.0)])?;
        motion.place(motion.start().then(step(0.0, end)?)?.then(gap)?, &mut pose)?;
        Ok(pose)
    }

    /// If the joints above the carrier move, holds them at their first frame and gives their motion
    /// to the carrier, so that none of the travel is lost.
    pub fn gather(self, clip: &mut Clip) -> Result<()> {
        let Some((first, parent)) = clip.frame(0).zip(self.skeleton.parents()[self.joint]) else {
            return Ok(());
        };
        let held: Vec<_> = ancestors(self.skeleton, self.joint)
            .filter_map(|joint| Some((joint, first.get(joint)?)))
            .collect();
        let numbers = |joint: Transform| joint.translation.into_iter().chain(joint.rotation);
        let is_near = |a, b| {
            numbers(a).zip(numbers(b)).all(|(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0))
        };
        if frames(clip).all(|pose| {
            held.iter().all(|&(joint, held)| pose.get(joint).is_some_and(|now| is_near(held, now)))
        }) {
            return Ok(());
        }
        let from_model = model_matrices(self.skeleton, first)[parent].inverse();
        clip.edit_poses(|pose| {
            let local = from_model * model_matrices(self.skeleton, &*pose)[self.joint];
            let (scale, rotation, translation) = local.to_scale_rotation_translation();
            let carried = Transform {
                translation: translation.into(),
                rotation: rotation.to_array(),
                scale: scale.into(),
            };
            let mut changes = held.iter().copied().chain([(self.joint, carried)]);
            changes.try_for_each(|(joint, transform)| pose.set(joint, transform))
        })?;
        Ok(())
    }

    /// The joints above the carrier hold still, but not always as they are at rest.
    fn extract_with(self, clip: &mut Clip, settings: &RootSettings) -> Result<RootMotion> {
        let (names, mut rest) =
            (self.skeleton.names(), self.skeleton.rest().iter().collect::<Vec<_>>());
        for joint in ancestors(self.skeleton, self.joint) {
            rest[joint] = clip.frame(0).and_then(|pose| pose.get(joint)).unwrap_or(rest[joint]);
        }
        let held = Skeleton::new(names, self.skeleton.parents(), &rest)?;
        RootMotion::extract_with(clip, &held, settings).map_err(|cause| match cause {
            blendlane::Error::ZeroScale { joint, .. } => {
                error!(
                    Incompatible,
                    "{} is above the root, and has a scale of zero",
                    quoted(&names[joint])
                )
            }
            cause => cause.into(),
        })
    }
}
