//! The path of a clip's root.

use alloc::boxed::Box;

use blendlane_kernels::pose::Moment;

use super::space::Space;
use super::step::RootStep;
use super::track::PathTrack;
use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::{Axis, PoseMut, Wrap, math};

/// The path of a clip's root, which gives its step between any two times.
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
/// assert_eq!(motion.velocity(), [0.0, 0.0, 2.0]);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RootMotion {
    /// X, Y, Z, and a heading that counts whole turns.
    pub(crate) tracks: [PathTrack; 4],
    /// Whether the travel, and the turn, keep each frame's value until the next frame.
    pub(crate) held: [bool; 2],
    pub(crate) up: Axis,
    /// At least one.
    pub(crate) frames: usize,
    pub(crate) rate: f64,
    pub(crate) joint: usize,
    pub(crate) joint_count: usize,
    /// The joints that a placement moves, which share the space `parent`.
    pub(crate) placed: Box<[u16]>,
    pub(crate) parent: Space,
    pub(crate) removed_turn: f64,
}

impl RootMotion {
    /// The joint that the motion was taken from.
    pub fn joint(&self) -> usize {
        self.joint
    }

    /// The joints that [`place`](Self::place) moves. Every joint that the clip moves is one of
    /// them, or below one.
    pub fn placed_joints(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.placed.iter().map(|&joint| joint.into())
    }

    /// The turn in radians that [straightening](super::RootSettings::with_straightening) took out
    /// of each loop.
    pub fn removed_turn(&self) -> f64 {
        self.removed_turn
    }

    /// The placement of the clip's first frame. It is [`RootStep::none`] for an
    /// [authored](super::Facing) clip that starts near the origin.
    pub fn start(&self) -> RootStep {
        self.placement(0, 0.0)
    }

    /// The mean velocity in units a second, as the moving figure sees it: a walk along a curve
    /// still goes forward. This is the clip's place in a blend space. A single frame has none.
    pub fn velocity(&self) -> [f64; 3] {
        /// Enough to follow any curve that a velocity can describe.
        const PIECES: u64 = 256;
        let steps = self.frames as u64 - 1;
        let pieces = steps.min(PIECES);
        let at = |piece: u64| self.placement((piece * steps / pieces) as usize, 0.0);
        let way = (0..pieces).fold([0.0; 3], |way, piece| {
            let step = at(piece).until(at(piece + 1));
            math::sum(way, math::turned(step.translation(), self.up.index(), -step.turn() / 2.0))
        });
        way.map(|part| part * self.rate / steps.max(1) as f64)
    }

    /// Its velocity, if it keeps to that all the way and never turns, as most gaits do.
    pub(crate) fn steady_velocity(&self) -> Option<[f64; 3]> {
        let is_straight = self.tracks[3].first == self.tracks[3].last && !self.held[0];
        (is_straight && self.tracks.iter().all(|track| track.spans.is_empty()))
            .then(|| self.velocity())
    }

    /// The step between two times in seconds, in the heading at `from`. `to` may be earlier than
    /// `from`, and any number of loops away at no extra cost.
    ///
    /// # Errors
    /// A time that is not finite.
    pub fn step(&self, from: f64, to: f64, wrap: Wrap) -> Result<RootStep, Error> {
        let from = Moment::locate("from", from, wrap, self.rate, self.frames)?;
        let to = Moment::locate("to", to, wrap, self.rate, self.frames)?;
        let [start, end] = [from, to].map(|moment| self.placement(moment.frame, moment.share));
        if from.loops == to.loops {
            return Ok(start.until(end));
        }
        let one_loop = self.placement(self.frames - 1, 0.0).followed_by(self.start().inverse());
        Ok(start.until(one_loop.repeated(to.loops - from.loops).followed_by(end)))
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
        placement.check_up("placement", self.up)?;
        self.parent.carry(&self.placed, placement, &mut pose);
        Ok(())
    }

    /// Where the root is at `share` of the way from `frame` to the next.
    #[inline]
    pub(crate) fn placement(&self, frame: usize, share: f64) -> RootStep {
        let [x, y, z, turn] = core::array::from_fn(|track| {
            let share = if self.held[track / 3] { 0.0 } else { share };
            self.tracks[track].at(frame, share, self.frames - 1)
        });
        RootStep::new(self.up, [x, y, z], turn)
    }

    /// All of its memory, when it is in a box.
    pub(crate) fn size_in_bytes(&self) -> usize {
        let tracks: usize = self.tracks.iter().map(PathTrack::heap_bytes).sum();
        size_of::<Self>() + size_of_val(&*self.placed) + tracks
    }

    /// Refuses motion that is not finite, or not for a clip of this size and rate.
    pub(crate) fn check_fits(&self, joints: usize, frames: usize, rate: f64) -> Result<(), Error> {
        check_length("root_motion", joints, self.joint_count)?;
        check_length("root_motion", frames, self.frames)?;
        let mut used = self.placed_joints().chain([self.joint]);
        used.try_for_each(|joint| check_index("root_motion", joint, joints))?;
        if self.rate != rate {
            return Err(Error::RootMotionRate { expected: rate, actual: self.rate });
        }
        let mut numbers =
            self.tracks.iter().flat_map(PathTrack::numbers).chain([self.removed_turn]);
        numbers.try_for_each(|number| check_finite("root_motion", number))
    }
}
