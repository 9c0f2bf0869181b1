//! A transition of poses.

use core::{fmt, mem};

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{Limits, Motion, Switch, add_offset, record_offset};

use super::clock::{Clock, Offsets, Timing};
use crate::error::check_length;
use crate::pose::storage::{Pose, PoseMut, PoseRef};
use crate::{Backend, Error};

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
    clock: Clock,
    cpu: Cpu,
    /// The motion's last pose, without the offset.
    latest: Pose,
    /// The pose that gives the motion's velocity: usually the one before `latest`. Until a switch
    /// that had no velocity is complete, it is the old motion's last pose.
    nearby: Pose,
    /// Each joint's offset at the last switch, and the offset's velocity.
    offset: [Pose; 2],
}

impl Transition {
    /// A transition that has shown nothing yet, on the best back end.
    pub fn new(joint_count: usize) -> Self {
        let pose = || Pose::new(joint_count);
        let (clock, cpu) = (Clock::new(joint_count), Cpu::best());
        Self { clock, cpu, latest: pose(), nearby: pose(), offset: [pose(), pose()] }
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.latest.len()
    }

    /// Whether an offset is still fading out.
    pub fn is_running(&self) -> bool {
        self.clock.is_running()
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
        let pose = pose.into();
        check_length("pose", self.joint_count(), pose.len())?;
        if self.clock.unmeasured(seconds).is_some() {
            self.complete_switch(seconds, PoseRef::from(&pose))?;
        }
        if self.clock.advance(seconds)? {
            mem::swap(&mut self.latest, &mut self.nearby);
        }
        if !self.clock.is_running() {
            self.latest.as_floats_mut().copy_from_slice(PoseRef::from(&pose).as_floats());
            return Ok(());
        }
        let offset = self.offset.each_ref().map(|part| PoseRef::from(part).0);
        let latest = PoseMut::from(&mut self.latest);
        add_offset(self.cpu, offset, self.clock.fade(), pose.0, latest.0)
    }

    /// Switches to a new motion at the moment of the last [`apply`](Self::apply), and fades the
    /// offset out over `duration` seconds. A duration of zero is a cut. So is a switch before the
    /// first `apply`.
    ///
    /// `at_switch` is the new motion's pose at that moment, and `nearby` is its pose
    /// `nearby_seconds` later. The two give its velocity. For a clip that starts now, take `nearby`
    /// one frame on. For a motion that was already playing, take it one frame back, with negative
    /// seconds. With zero seconds, as in a pause, the next frame that takes time gives the velocity.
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
        self.switch(at_switch.into(), nearby.into(), nearby_seconds, duration, None)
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
        self.switch(at_switch.into(), nearby.into(), nearby_seconds, duration, Some(mask))
    }

    fn switch(
        &mut self,
        at_switch: PoseRef<'_>,
        nearby: PoseRef<'_>,
        nearby_seconds: f64,
        duration: f64,
        mask: Option<&[f32]>,
    ) -> Result<(), Error> {
        let timing = Timing::new(nearby_seconds, duration)?;
        let [latest, old_nearby] = [&self.latest, &self.nearby].map(|pose| PoseRef::from(pose).0);
        let old = Motion { pose: latest, nearby: old_nearby, rate: self.clock.rate() };
        let new = Motion { pose: at_switch.0, nearby: nearby.0, rate: timing.rate() };
        let (fade, durations) = self.clock.plan(timing, self.latest.len(), mask);
        let limits = durations.map(|durations| Limits { old: latest, durations });
        let switch = Switch { old, new, mask, fade, limits };
        let offset = self.offset.each_mut().map(|part| PoseMut::from(part).0);
        record_offset(self.cpu, switch, offset)?;
        self.clock.switch(timing, self.joint_count(), mask);
        mem::swap(&mut self.latest, &mut self.nearby);
        self.latest.as_floats_mut().copy_from_slice(at_switch.as_floats());
        if timing.has_velocity() {
            self.nearby.as_floats_mut().copy_from_slice(nearby.as_floats());
        }
        Ok(())
    }

    /// Switches from the new motion as if it stood still, to the same motion as `pose` shows it moving.
    #[cold]
    fn complete_switch(&mut self, seconds: f64, pose: PoseRef<'_>) -> Result<(), Error> {
        let Some((rate, shares)) = self.clock.unmeasured(seconds) else { return Ok(()) };
        let (latest, fade) = (PoseRef::from(&self.latest).0, self.clock.fade());
        let old = Motion { pose: latest, nearby: latest, rate: 0.0 };
        let new = Motion { pose: latest, nearby: pose.0, rate };
        let limits = Some(Limits { old: PoseRef::from(&self.nearby).0, durations: fade.durations });
        let switch = Switch { old, new, mask: Some(shares), fade, limits };
        record_offset(self.cpu, switch, self.offset.each_mut().map(|part| PoseMut::from(part).0))
    }

    /// Drops the offset and forgets what was shown, as after a teleport or for a new character.
    pub fn reset(&mut self) {
        self.clock.reset();
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        self.cpu.backend()
    }

    /// Chooses the back end.
    ///
    /// # Errors
    /// A back end that this CPU lacks.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        self.cpu = Cpu::new(backend)?;
        Ok(())
    }
}

/// For a player, which can evaluate its motion at any time, and so need not pass every pose through.
impl Transition {
    /// Where to write the old motion's pose before a switch, and its pose `nearby_seconds` later.
    pub(crate) fn old_motion(&mut self, nearby_seconds: f64) -> [&mut Pose; 2] {
        if !self.is_running() {
            // A restored player has no finished offset, whose signs would reach the next one's zeros.
            self.offset.iter_mut().for_each(|part| part.as_floats_mut().fill(0.0));
        }
        self.clock.has_motion(nearby_seconds);
        [&mut self.latest, &mut self.nearby]
    }

    #[inline]
    pub(crate) fn pass(&mut self, seconds: f64) {
        self.clock.pass(seconds);
    }

    /// Adds what is left of the offset to `pose`, and overwrites `spare`.
    pub(crate) fn add_offset(&self, cpu: Cpu, pose: PoseMut, spare: PoseMut) -> Result<(), Error> {
        let offset = self.offset.each_ref().map(|part| PoseRef::from(part).0);
        if self.is_running() {
            add_offset(cpu, offset, self.clock.fade(), pose.0, spare.0)
        } else {
            Ok(())
        }
    }

    pub(crate) fn offsets(&self) -> Option<Offsets<'_, &Pose>> {
        self.clock.offsets(self.joint_count(), self.offset.each_ref())
    }

    /// Each offset has the ten floats of each joint in turn.
    pub(crate) fn restore(&mut self, offsets: Offsets<&[f32]>) {
        self.clock.restore(&offsets);
        self.offset =
            offsets.offset.map(|floats| Pose::from_transforms(bytemuck::cast_slice(floats)));
    }
}

impl Clone for Transition {
    fn clone(&self) -> Self {
        let (latest, nearby) = (self.latest.clone(), self.nearby.clone());
        Self {
            clock: self.clock.clone(),
            cpu: self.cpu,
            latest,
            nearby,
            offset: self.offset.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { clock, cpu, latest, nearby, offset } = source;
        self.cpu = *cpu;
        self.clock.clone_from(clock);
        self.latest.clone_from(latest);
        self.nearby.clone_from(nearby);
        self.offset.clone_from(offset);
    }
}

impl fmt::Debug for Transition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transition")
            .field("joint_count", &self.joint_count())
            .field("is_running", &self.is_running())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}
