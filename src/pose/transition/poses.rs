//! A transition of poses.

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::add_offset;

use super::history::History;
use super::offsets::Offsets;
use crate::Error;
use crate::error::check_length;
use crate::pose::storage::{Pose, PoseMut, PoseRef};

/// Hides the jump when a character switches from one motion to another, by inertialization.
///
/// Pass every frame's pose through [`apply`](Self::apply), and call [`start`](Self::start) at a
/// switch. It records how the shown pose and its velocity differ from the new motion's, and fades
/// that offset out. The old motion is never evaluated again.
///
/// The pose is continuous at a switch, even one that interrupts another. So is its velocity, except
/// for any part that would carry a joint past both motions. Once the duration is over, the pose has
/// exactly the new motion's bits. Only `new` and `clone` allocate, and `clone_from` does not once
/// the copy has room.
///
/// ```
/// use blendlane::pose::{Pose, Transform, Transition};
///
/// let at = |x| Pose::from_transforms(&[Transform { translation: [x, 0.0, 0.0], ..Transform::IDENTITY }]);
/// let mut transition = Transition::new(1);
/// transition.apply(0.25, &mut at(8.0))?; // the old motion's last frame
///
/// // The new motion stands at 0, now and a frame from now.
/// transition.start(&at(0.0), &at(0.0), 0.25, 1.0)?;
/// for expected in [6.75, 4.0, 1.25, 0.0] {
///     let mut pose = at(0.0);
///     transition.apply(0.25, &mut pose)?;
///     assert_eq!(pose, at(expected));
/// }
/// assert!(!transition.is_running());
/// # Ok::<(), blendlane::Error>(())
/// ```
pub struct Transition {
    history: History<Pose>,
}

clone_in_place!(Transition { history });

impl Transition {
    /// A transition that has shown nothing yet, on the best back end.
    pub fn new(joint_count: usize) -> Self {
        Self { history: History::new(joint_count, Pose::new(joint_count)) }
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.history.offsets.count
    }

    /// Whether an offset is still fading out.
    pub fn is_running(&self) -> bool {
        self.history.offsets.is_running()
    }

    /// Moves on by `seconds`, and turns the current motion's `pose` into the one to show.
    ///
    /// Call it on every frame, running or not, since a switch takes the old motion's velocity from
    /// its last two poses. When it is not running, it leaves `pose` as it is.
    ///
    /// A jump in `pose` shows unless it has its own [`start`](Self::start).
    ///
    /// # Errors
    /// A pose of another size, or `seconds` that are negative or not finite.
    #[inline]
    pub fn apply<'a>(&mut self, seconds: f64, pose: impl Into<PoseMut<'a>>) -> Result<(), Error> {
        let (pose, history) = (pose.into(), &mut self.history);
        check_length("pose", history.offsets.count, pose.len())?;
        let floats = PoseRef::from(&pose).as_floats();
        history.advance(seconds, floats)?;
        if !history.offsets.is_running() {
            history.latest.as_floats_mut().copy_from_slice(floats);
        }
        history.offsets.add_to(history.cpu, pose, &mut history.latest)
    }

    /// Switches to a new motion at the moment of the last [`apply`](Self::apply), and fades the
    /// offset out over `duration` seconds. A duration of zero is a cut. So is a switch before the
    /// first `apply`.
    ///
    /// `at_switch` is the new motion's pose at that moment, and `nearby` is its pose
    /// `nearby_seconds` later. The two give its velocity. For a clip that starts now, take `nearby`
    /// one frame on. For a motion that was already playing, take it one frame back, with negative
    /// seconds. With zero seconds, as in a pause, the next frame that takes time gives the velocity.
    /// A joint that is not finite gets no offset, so it does not spoil later frames.
    ///
    /// # Errors
    /// A pose of another size, a time that is not finite, or a duration that is negative or over a
    /// million seconds.
    pub fn start<'a>(
        &mut self,
        at_switch: impl Into<PoseRef<'a>>,
        nearby: impl Into<PoseRef<'a>>,
        nearby_seconds: f64,
        duration: f64,
    ) -> Result<(), Error> {
        let poses = self.floats_of([at_switch.into(), nearby.into()])?;
        self.history.switch(poses, nearby_seconds, duration, None)
    }

    /// [`start`](Self::start) with a share for each joint, from 0 to 1. Below 0, or NaN, counts as 0.
    ///
    /// A joint records only that share of the difference between the two motions. One at 0 takes no
    /// part in the switch: an offset that it has from an earlier one keeps its course, and ends when
    /// it was due to. Between 0 and 1, that end moves by the share towards the new one.
    ///
    /// # Errors
    /// Also a mask of another length.
    pub fn start_masked<'a>(
        &mut self,
        at_switch: impl Into<PoseRef<'a>>,
        nearby: impl Into<PoseRef<'a>>,
        nearby_seconds: f64,
        duration: f64,
        mask: &[f32],
    ) -> Result<(), Error> {
        let poses = self.floats_of([at_switch.into(), nearby.into()])?;
        self.history.switch(poses, nearby_seconds, duration, Some(mask))
    }

    /// The floats of the new motion's poses, if they have the right joints.
    fn floats_of<'a>(&self, poses: [PoseRef<'a>; 2]) -> Result<[&'a [f32]; 2], Error> {
        check_length("at_switch", self.joint_count(), poses[0].len())?;
        check_length("nearby", self.joint_count(), poses[1].len())?;
        Ok(poses.map(PoseRef::as_floats))
    }

    /// Drops the offset and forgets what was shown, as after a teleport or for a new character.
    pub fn reset(&mut self) {
        self.history.reset();
    }

    backend_methods!(history.cpu);
}

impl Offsets<Pose> {
    /// If any offset is left, copies `pose` to `original`, and then adds the offset to it.
    #[inline]
    pub fn add_to(&self, cpu: Cpu, pose: PoseMut, original: &mut Pose) -> Result<(), Error> {
        if !self.is_running() {
            return Ok(());
        }
        let offset = self.offset.each_ref().map(|part| PoseRef::from(part).0);
        add_offset(cpu, offset, self.fade(), pose.0, PoseMut::from(original).0)
    }
}

debug_summary!(Transition: joint_count, is_running, backend);
