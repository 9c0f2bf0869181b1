//! Takes a clip's travel out of it.

use blendlane::pose::{Clip, Facing, Pose, RootMotion, RootSettings, RootStep, Wrap};

use super::{figure::Figure, source::Source};
use crate::anatomy::{geometry, root};
use crate::error::{Result, error};
use crate::message::quoted;
use crate::warning::Warnings;

/// The joint that carries a clip, and what to take from it.
#[derive(Clone, Copy)]
pub struct Carrier<'a> {
    figure: &'a Figure,
    pub joint: usize,
    settings: RootSettings,
    packed: Option<&'a RootMotion>,
    is_facing_guessed: bool,
}

impl<'a> Carrier<'a> {
    /// With no hierarchy there is none.
    pub fn find(source: &Source<'a>, clip: &Clip) -> Result<Option<Self>> {
        let Source { request, figure, .. } = *source;
        if !figure.has_hierarchy {
            return Ok(None);
        }
        let joint = figure.root.unwrap_or_else(|| root::carrier(&figure.skeleton, figure.up, clip));
        let (mut settings, mut facing) = (RootSettings::new(joint, figure.up), request.facing);
        if request.keep_turn {
            settings = settings.with_straightening(0.0);
        }
        if let Some((axes, turn)) = request.taken {
            settings = settings.with_axes(axes).with_turn(turn);
        }
        // A pack's clip keeps the root motion that was chosen for it, unless something is changed.
        let packed = request.take.motion.packed.as_ref().filter(|packed| {
            let is_changed = request.mirror || request.open_loop || figure.root.is_some();
            source.joints.iter().copied().eq(packed.joints.iter().copied().map(Some))
                && packed.joints.len() == figure.skeleton.len()
                && request.is_whole()
                && !is_changed
                && (facing, request.taken) == (None, None)
        });
        let packed = packed.and_then(|packed| packed.clip().root_motion());
        let packed = packed.filter(|motion| motion.start().up() == figure.up);
        let mut carrier =
            Self { figure, joint, settings, packed, is_facing_guessed: facing.is_none() };
        // A cut can happen to start near the origin. The start of its take shows that it is one.
        if facing.is_none() && request.frames.0 > 0 {
            let (mut start, origin) =
                (Clip::new(clip.joint_count(), 0, 1.0)?, request.take.motion.origin);
            start.push_frame(&source.pose(origin)?.iter().collect::<Vec<_>>(), &[])?;
            let motion = carrier.extract_with(&mut start, settings).ok();
            let was_moved = |motion: &RootMotion| motion.start() != RootStep::none(figure.up);
            facing = motion.filter(was_moved).map(|_| Facing::Body);
        }
        carrier.settings = facing.into_iter().fold(settings, RootSettings::with_facing);
        Ok(Some(carrier))
    }

    /// Whether a clip that plays once is meant to move the figure: by a root bone, or a long way.
    pub fn travels(self, clip: &Clip) -> bool {
        let Figure { skeleton, up, .. } = self.figure;
        let place = |frame| Some(geometry::positions(skeleton, clip.frame(frame)?)[self.joint]);
        let [start, end] =
            [0, clip.frame_count() - 1].map(|frame| place(frame).unwrap_or_default());
        let size = geometry::size(skeleton);
        let is_root_bone = [start, end].iter().all(|&at| root::is_on_floor(at, *up, size));
        (end - start).reject_from(geometry::direction(*up)).length()
            > size * if is_root_bone { 0.01 } else { 1.0 }
    }

    pub fn extract(self, clip: &mut Clip, warnings: &mut Warnings) -> Result<()> {
        if let Some(motion) = self.packed
            && clip.set_root_motion(Some(motion.clone())).is_ok()
        {
            let (rate, mut frames) = (clip.rate(), 0..);
            return Ok(clip.edit_poses(|pose| {
                let step =
                    motion.step(0.0, frames.next().map_or(0.0, f64::from) / rate, Wrap::Clamp)?;
                motion.place(motion.start().then(step)?.inverse(), pose)
            })?);
        }
        let motion = self.extract_with(clip, self.settings)?;
        let degrees = motion.start().turn().to_degrees().abs();
        if self.is_facing_guessed && degrees >= 0.5 {
            warnings.note(format!(
                "it starts away from the origin, as a capture does, so it was turned {degrees:.1} \
                 degrees to face forward; `facing=authored` keeps its axes"
            ));
        }
        let degrees = motion.removed_turn().abs().to_degrees();
        if clip.wrap() == Wrap::Loop && degrees >= 0.05 {
            warnings.found(format!(
                "a turn of {degrees:.1} degrees a loop was taken out, so that it goes straight; \
                 `keep-turn` keeps it"
            ));
        }
        Ok(())
    }

    /// The pose that would follow an open loop's last frame: its first, one more step on. That
    /// step is the mean of those on either side of it.
    pub fn after_last_frame(self, clip: &Clip) -> Result<Pose> {
        let (up, mut in_place) = (self.figure.up, clip.clone());
        let unsmoothed = self.settings.with_calm_heading(0.0).with_straightening(0.0);
        let motion = self.extract_with(&mut in_place, unsmoothed)?;
        let (frame, end) = (1.0 / clip.rate(), clip.duration());
        let step = |from, to| motion.step(from, to, Wrap::Clamp);
        let gap = RootStep::blend(up, [(step(0.0, frame)?, 1.0), (step(end - frame, end)?, 1.0)])?;
        let mut pose = Pose::new(clip.joint_count());
        in_place.sample(0.0, Wrap::Clamp, &mut pose)?;
        motion.place(motion.start().then(step(0.0, end)?)?.then(gap)?, &mut pose)?;
        Ok(pose)
    }

    fn extract_with(self, clip: &mut Clip, settings: RootSettings) -> Result<RootMotion> {
        let skeleton = &self.figure.skeleton;
        RootMotion::extract_with(clip, skeleton, &settings).map_err(|cause| match cause {
            blendlane::Error::ZeroScale { joint, .. } => {
                let name = quoted(&skeleton.names()[joint]);
                error!(Incompatible, "{name} is above the root, and has a scale of zero")
            }
            cause => cause.into(),
        })
    }
}
