//! Evenly spaced frames, sampled at any time.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{Frames, Mask, Target};

use super::metadata::{Metadata, check_events};
use crate::error::{check_finite, check_index, check_length, check_limit, check_positive};
use crate::pose::curves::Curves;
use crate::pose::{MAX_JOINTS, Pose, PoseMut, PoseRef, RootMotion, Transform, Wrap};
use crate::sync::Event;
use crate::{Error, MAX_CHANNELS};

/// A frame's number fits in 32 bits.
const MAX_FRAMES: usize = u32::MAX as usize;

/// Evenly spaced frames of a pose and of any scalar curves. Frame `k` is at time `k / rate`.
///
/// It carries all that playing it needs: a name, a mask, whether it loops, its curves' names, root
/// motion and events. Sampling takes `&self`, so threads can share a clip.
///
/// ```
/// use blendlane::pose::{Clip, Pose, Transform, Wrap};
///
/// let mut clip = Clip::new(1, 1, 2.0)?;
/// for x in [0.0, 4.0] {
///     clip.push_frame(&[Transform { translation: [x, 0.0, 0.0], ..Transform::IDENTITY }], &[x / 4.0])?;
/// }
/// let (mut pose, mut smile) = (Pose::new(1), [0.0]);
/// clip.sample(0.125, Wrap::Clamp, &mut pose)?;
/// clip.sample_curves(0.625, Wrap::Loop, &mut smile)?;
/// assert_eq!((pose.get(0).map(|joint| joint.translation[0]), smile), (Some(1.0), [0.25]));
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Each setter refuses a list of the wrong length, a joint or curve that the clip lacks, and a number
/// that is not finite.
#[derive(Clone)]
pub struct Clip {
    pub(super) poses: Frames,
    pub(super) curve_values: Vec<f32>,
    pub(crate) metadata: Metadata,
}

impl Clip {
    /// A clip with no frames yet, at `rate` frames a second. It has no name, plays once and sets
    /// every joint. Its curves are named `curve0`, `curve1` and so on, and rest at 0.
    ///
    /// # Errors
    /// A rate that is not positive and finite, or more than 65,535 joints or curves.
    pub fn new(joint_count: usize, curve_count: usize, rate: f64) -> Result<Self, Error> {
        check_limit("joints", joint_count, MAX_JOINTS)?;
        check_limit("curves", curve_count, MAX_CHANNELS)?;
        check_positive("rate", rate)?;
        let mut metadata = Metadata::new(rate);
        for curve in 0..curve_count {
            metadata.curves.push(&format!("curve{curve}"), 0.0)?;
        }
        Ok(Self { poses: Frames::new(joint_count, rate), curve_values: Vec::new(), metadata })
    }

    /// Names it.
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.metadata.name = name.into();
    }

    /// Says whether it is meant to loop.
    pub fn set_wrap(&mut self, wrap: Wrap) {
        self.metadata.wrap = wrap;
    }

    /// Records the rate of its source, which must be positive.
    pub fn set_source_rate(&mut self, rate: f64) -> Result<(), Error> {
        check_positive("rate", rate).map(|()| self.metadata.source_rate = rate)
    }

    /// Gives each joint a weight, such as 0 for those that the clip leaves alone.
    pub fn set_mask(&mut self, mask: &[f32]) -> Result<(), Error> {
        checked_mask(mask, self.joint_count()).map(|mask| self.poses.mask = mask)
    }

    /// Makes a track keep each frame's value until the next frame, as glTF's `STEP` keys do, or
    /// makes it interpolate again.
    pub fn set_held(&mut self, target: Target, is_held: bool) -> Result<(), Error> {
        match target {
            Target::Translation(joint) | Target::Rotation(joint) | Target::Scale(joint) => {
                check_index("joint", joint, self.joint_count())?;
            }
            Target::Curve(curve) => check_index("curve", curve, self.curve_count())?,
        }
        self.poses.held.set(target, is_held);
        Ok(())
    }

    /// Gives each curve a name, and the value that it has when no clip sets it.
    pub fn set_curves(
        &mut self,
        curves: impl IntoIterator<Item = (impl AsRef<str>, f32)>,
    ) -> Result<(), Error> {
        let mut named = Curves::default();
        for (name, rest) in curves {
            named.push(name.as_ref(), rest)?;
        }
        check_length("curves", self.curve_count(), named.names.len())?;
        self.metadata.curves = named;
        Ok(())
    }

    /// Replaces its root motion. [`RootMotion::extract`] sets that itself.
    ///
    /// # Errors
    /// Motion for another number of joints or frames, or at another rate.
    pub fn set_root_motion(&mut self, motion: Option<RootMotion>) -> Result<(), Error> {
        let (joints, frames, rate) = (self.joint_count(), self.frame_count(), self.rate());
        motion.iter().try_for_each(|motion| motion.check_fits(joints, frames, rate))?;
        self.metadata.root_motion = motion.map(Box::new);
        Ok(())
    }

    /// Replaces its events.
    ///
    /// # Errors
    /// An event outside the frames that the clip has.
    pub fn set_events(&mut self, events: impl IntoIterator<Item = Event>) -> Result<(), Error> {
        let events: Vec<Event> = events.into_iter().collect();
        check_events(&events, self.duration()).map(|()| self.metadata.events = events)
    }

    /// Appends a frame.
    ///
    /// # Errors
    /// A slice of the wrong length, or more than 2³² − 1 frames.
    pub fn push_frame(&mut self, transforms: &[Transform], curves: &[f32]) -> Result<(), Error> {
        check_length("transforms", self.poses.joints(), transforms.len())?;
        check_length("curves", self.curve_count(), curves.len())?;
        check_limit("frames", self.frame_count().saturating_add(1), MAX_FRAMES)?;
        self.curve_values.extend_from_slice(curves);
        self.poses.push(Cpu::best(), bytemuck::cast_slice(transforms))
    }

    /// Makes room for exactly `frames` more frames, so that pushing them allocates nothing.
    /// Otherwise a clip grows by doubling, as a `Vec` does.
    ///
    /// # Errors
    /// There is no memory for that many.
    pub fn reserve(&mut self, frames: usize) -> Result<(), Error> {
        let values = frames.saturating_mul(self.curve_count());
        let has_room =
            self.poses.try_reserve(frames) && self.curve_values.try_reserve_exact(values).is_ok();
        if has_room { Ok(()) } else { Err(Error::OutOfMemory { what: "frames", count: frames }) }
    }

    /// Gives back the room that no frame uses.
    pub fn shrink_to_fit(&mut self) {
        self.poses.shrink_to_fit();
        self.curve_values.shrink_to_fit();
    }

    /// All of the memory that the clip takes, with its spare room.
    pub fn size_in_bytes(&self) -> usize {
        size_of::<Self>()
            + self.poses.heap_bytes()
            + self.metadata.heap_bytes()
            + size_of::<f32>() * self.curve_values.capacity()
    }

    /// One frame's pose, if it exists.
    pub fn frame(&self, frame: usize) -> Option<PoseRef<'_>> {
        (frame < self.poses.count()).then(|| self.pose_at(frame))
    }

    /// One frame's curve values, if it exists.
    pub fn frame_curves(&self, frame: usize) -> Option<&[f32]> {
        (frame < self.poses.count()).then(|| self.curves_at(frame))
    }

    /// Changes each frame's pose in turn.
    ///
    /// # Errors
    /// Whatever `edit` refuses, or a pose that it leaves with another size. The frames before that
    /// one stay changed.
    pub fn edit_poses(
        &mut self,
        mut edit: impl FnMut(&mut Pose) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut pose = Pose::new(self.joint_count());
        let mut edited = Ok(());
        self.edit_frames(|_, stored| {
            if edited.is_ok() {
                pose.as_floats_mut().copy_from_slice(PoseRef::from(&*stored).as_floats());
                edited =
                    edit(&mut pose).and_then(|()| check_length("pose", stored.len(), pose.len()));
            }
            if edited.is_ok() {
                pose.iter().enumerate().for_each(|(joint, transform)| stored.put(joint, transform));
            }
        });
        edited
    }

    pub(crate) fn edit_frames(&mut self, mut edit: impl FnMut(usize, &mut PoseMut)) {
        self.poses.edit(|frame, pose| edit(frame, &mut PoseMut(pose)));
    }

    #[inline]
    pub(crate) fn pose_at(&self, frame: usize) -> PoseRef<'_> {
        PoseRef(self.poses.frame(frame))
    }

    pub(crate) fn curves_at(&self, frame: usize) -> &[f32] {
        &self.curve_values[frame * self.curve_count()..][..self.curve_count()]
    }

    /// The curves at `share` of the way from `frame` to the next.
    pub(crate) fn curves_between(&self, frame: usize, share: f32) -> impl Iterator<Item = f32> {
        let (from, to) = (self.curves_at(frame), self.curves_at(frame + usize::from(share > 0.0)));
        (0..from.len()).map(move |at| {
            let moves = share > 0.0 && !self.is_held(Target::Curve(at));
            if moves { from[at] + share * (to[at] - from[at]) } else { from[at] }
        })
    }
}

pub(super) fn checked_mask(weights: &[f32], joints: usize) -> Result<Mask, Error> {
    weights.iter().try_for_each(|&weight| check_finite("mask", weight.into()))?;
    check_length("mask", joints, weights.len()).map(|()| Mask::new(weights.into()))
}
