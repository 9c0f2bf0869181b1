//! The path of a clip's root.

use alloc::vec::Vec;

use super::heading;
use super::settings::RootSettings;
use super::step::RootStep;
use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::math::{self, Affine, Quat};
use crate::pose::skeleton::Skeleton;
use crate::pose::storage::{PoseMut, PoseRef};
use crate::pose::transform::{Matrix, Transform};
use crate::pose::{Clip, Wrap};
use blendlane_kernels::Axis;
use blendlane_kernels::pose::Moment;

/// The path of a clip's root over the ground, which gives its step between any two times.
///
/// ```
/// use blendlane::pose::{Axis, Clip, RootMotion, Skeleton, Transform, Wrap};
///
/// let skeleton = Skeleton::new(["hips"], &[None], &[Transform::IDENTITY])?;
/// let mut clip = Clip::new(1, 0, 1.0)?;
/// for z in [0.0, 2.0] {
///     clip.push_frame(&[Transform { translation: [0.0, 1.0, z], ..Transform::IDENTITY }], &[])?;
/// }
/// let motion = RootMotion::extract(&mut clip, &skeleton, 0, Axis::Y)?;
/// assert_eq!(motion.step(0.25, 2.75, Wrap::Loop)?.translation(), [0.0, 0.0, 5.0]);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RootMotion {
    /// Where each frame stood, with turns that do not wrap. There is at least one.
    placements: Vec<RootStep>,
    rate: f64,
    joint: usize,
    joint_count: usize,
    parent: Space,
    removed_turn: f64,
}

/// All that a [`RootMotion`] stores, for a pack.
pub(crate) struct RootParts {
    pub placements: Vec<RootStep>,
    pub rate: f64,
    pub joint: usize,
    pub parent_matrix: Matrix,
    pub parent_rotation: [f64; 4],
    pub removed_turn: f64,
}

/// The space that the root's local transform is in.
#[derive(Clone, Copy, Debug)]
struct Space {
    to_model: Affine,
    from_model: Affine,
    rotation: Quat,
}

impl Space {
    /// The space above `joint` while the skeleton is at rest.
    fn above(skeleton: &Skeleton, joint: usize) -> Result<Self, Error> {
        let Some(parent) = skeleton.parents()[joint] else {
            let none = Affine::IDENTITY;
            return Ok(Self { to_model: none, from_model: none, rotation: math::IDENTITY });
        };
        let ancestors = core::iter::successors(Some(parent), |&joint| skeleton.parents()[joint]);
        skeleton.check_rest_scales("skeleton", ancestors)?;
        let to_model = Affine::new(&skeleton.rest_matrices()[parent]);
        let from_model =
            to_model.inverse().ok_or(Error::ZeroScale { argument: "skeleton", joint: parent })?;
        Ok(Self { to_model, from_model, rotation: skeleton.rest_bearings()[joint].above })
    }

    /// `local`, carried along by `step` in model space.
    fn carried(self, local: Transform, step: RootStep) -> Transform {
        let position =
            self.from_model.apply(step.carry(self.to_model.apply(math::wide(local.translation))));
        let turn = math::product(
            math::conjugate(self.rotation),
            math::product(step.rotation(), self.rotation),
        );
        let rotation = math::product(turn, math::wide(local.rotation));
        Transform {
            translation: math::narrow(position),
            rotation: math::narrow(rotation),
            scale: local.scale,
        }
    }
}

impl RootMotion {
    /// Takes the travel and turn of `joint` out of `clip`, which then plays in place: over the
    /// origin, in the rest pose's heading, with its height and tilt kept. Any joints above `joint`
    /// are taken to stay at rest. The clip keeps a copy, as its [`root_motion`](Clip::root_motion).
    ///
    /// # Errors
    /// A joint out of range, a clip that is empty or not the skeleton's size, or a rest scale of
    /// zero above the joint.
    pub fn extract(
        clip: &mut Clip,
        skeleton: &Skeleton,
        joint: usize,
        up: Axis,
    ) -> Result<Self, Error> {
        Self::extract_with(clip, skeleton, &RootSettings::new(joint, up))
    }

    /// Like [`extract`](Self::extract), but takes only what `settings` say. Placing the root at
    /// each frame's placement gives the clip back, whatever the settings.
    ///
    /// # Errors
    /// Those of [`extract`](Self::extract), or a setting that is not finite.
    pub fn extract_with(
        clip: &mut Clip,
        skeleton: &Skeleton,
        settings: &RootSettings,
    ) -> Result<Self, Error> {
        let &RootSettings { joint, up, .. } = settings;
        check_length("clip", skeleton.len(), clip.joint_count())?;
        check_index("joint", joint, skeleton.len())?;
        check_finite("seconds", settings.calm_seconds.unwrap_or(0.0))?;
        check_finite("radians", settings.straighten_below)?;
        if clip.frame_count() == 0 {
            return Err(Error::EmptyClip);
        }
        let parent = Space::above(skeleton, joint)?;
        let from_rest = math::conjugate(skeleton.rest_bearings()[joint].rotation);
        let rotation = |frame| {
            let local = math::wide(clip.pose_at(frame).at(joint).rotation);
            math::product(math::product(parent.rotation, local), from_rest)
        };
        let rotations: Vec<Quat> = (0..clip.frame_count()).map(rotation).collect();
        let mut headings = match settings.calm_seconds {
            _ if !settings.turn => alloc::vec![0.0; rotations.len()],
            None => heading::twists(&rotations, up.index()),
            Some(seconds) => {
                let mut headings = heading::through_tumbles(&rotations, up.index());
                heading::average(&mut headings, seconds * clip.rate(), settings.wrap);
                headings
            }
        };
        let removed_turn = heading::straighten(&mut headings, settings.straighten_below);

        let mut placements: Vec<RootStep> = Vec::with_capacity(headings.len());
        for (frame, heading) in headings.into_iter().enumerate() {
            let local = clip.pose_at(frame).at(joint);
            let position = match placements.first() {
                Some(start) if !settings.travel => start.translation(),
                _ => parent.to_model.apply(math::wide(local.translation)),
            };
            let placement = RootStep::new(up, position, heading);
            clip.frame_mut(frame).put(joint, parent.carried(local, placement.inverse()));
            placements.push(placement);
        }
        clip.summarise();
        let (rate, joint_count) = (clip.rate(), skeleton.len());
        let motion = Self { placements, rate, joint, joint_count, parent, removed_turn };
        clip.metadata.root_motion = Some(motion.clone());
        Ok(motion)
    }

    /// The joint that the motion was taken from, and that [`place`](Self::place) moves.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// The turn in radians that [straightening](RootSettings::with_straightening) took out of
    /// each loop.
    pub fn removed_turn(&self) -> f64 {
        self.removed_turn
    }

    /// The placement of the clip's first frame.
    pub fn start(&self) -> RootStep {
        self.placements[0]
    }

    /// The step between two times in seconds, in the heading at `from`. `to` may be earlier than
    /// `from`, and any number of loops away at no extra cost.
    ///
    /// # Errors
    /// A time that is not finite.
    pub fn step(&self, from: f64, to: f64, wrap: Wrap) -> Result<RootStep, Error> {
        let ((from_loops, from), (to_loops, to)) =
            (self.locate("from", from, wrap)?, self.locate("to", to, wrap)?);
        let mut step = from.inverse();
        if from_loops != to_loops {
            let one_loop =
                self.placements[self.placements.len() - 1].followed_by(self.start().inverse());
            step = step.followed_by(one_loop.repeated(to_loops - from_loops));
        }
        Ok(step.followed_by(to))
    }

    /// Moves the root of a pose that plays in place to `placement`.
    ///
    /// # Errors
    /// A pose whose size is not the skeleton's, or a placement with another up axis.
    pub fn place<'a>(
        &self,
        placement: RootStep,
        pose: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let mut pose = pose.into();
        check_length("pose", self.joint_count, pose.len())?;
        placement.check_up("placement", self.start().up())?;
        pose.put(self.joint, self.parent.carried(PoseRef::from(&pose).at(self.joint), placement));
        Ok(())
    }

    pub(crate) fn to_parts(&self) -> RootParts {
        RootParts {
            placements: self.placements.clone(),
            rate: self.rate,
            joint: self.joint,
            parent_matrix: self.parent.to_model.matrix(),
            parent_rotation: self.parent.rotation,
            removed_turn: self.removed_turn,
        }
    }

    /// `None` if the parent's matrix has no inverse. The result must pass
    /// [`check_fits`](Self::check_fits) before it is used.
    pub(crate) fn from_parts(parts: RootParts, joint_count: usize) -> Option<Self> {
        let RootParts { placements, rate, joint, removed_turn, .. } = parts;
        let to_model = Affine::new(&parts.parent_matrix);
        let parent =
            Space { to_model, from_model: to_model.inverse()?, rotation: parts.parent_rotation };
        Some(Self { placements, rate, joint, joint_count, parent, removed_turn })
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.placements)
    }

    /// Refuses motion that is not finite, or not for a clip of this size and rate.
    pub(crate) fn check_fits(&self, joints: usize, frames: usize, rate: f64) -> Result<(), Error> {
        check_length("root_motion", joints, self.joint_count)?;
        check_length("root_motion", frames, self.placements.len())?;
        check_index("root_motion", self.joint, joints)?;
        if self.rate != rate {
            return Err(Error::RootMotionRate { expected: rate, actual: self.rate });
        }
        let matrix = self.parent.to_model.matrix().into_iter().flatten().map(f64::from);
        let path =
            self.placements.iter().flat_map(|at| at.translation().into_iter().chain([at.turn()]));
        let mut numbers = matrix.chain(self.parent.rotation).chain([self.removed_turn]).chain(path);
        numbers.try_for_each(|number| check_finite("root_motion", number))
    }

    /// The whole loops before `time`, and the placement within the loop.
    fn locate(
        &self,
        argument: &'static str,
        time: f64,
        wrap: Wrap,
    ) -> Result<(f64, RootStep), Error> {
        let Moment { loops, frame, share } =
            Moment::locate(argument, time, wrap, self.rate, self.placements.len())?;
        let here = self.placements[frame];
        Ok((
            loops,
            if share > 0.0 { here.towards(self.placements[frame + 1], share) } else { here },
        ))
    }
}
