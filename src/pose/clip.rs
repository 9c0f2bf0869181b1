//! Evenly spaced frames, sampled at any time.

use alloc::vec::Vec;
use core::array::from_fn;
use core::fmt;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{self as kernels, Frames};

use super::{MAX_JOINTS, PoseMut, PoseRef, Transform, math};
use crate::error::{check_finite, check_length, check_limit, check_positive};
use crate::{Backend, Error, MAX_CHANNELS};

/// A frame's number fits in 32 bits.
const MAX_FRAMES: usize = u32::MAX as usize;

/// What a time outside a clip means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The first or last frame holds.
    Clamp,
    /// The clip repeats both ways. Its last frame stands for its first.
    Loop,
}

/// A time as whole loops, a frame, and a share of the way to the next frame, which then exists.
pub(super) struct Moment {
    pub loops: f64,
    pub frame: usize,
    pub share: f64,
}

/// In frames. It makes `k / rate` land on frame `k` whichever way the division rounded.
const SNAP: f64 = 1e-7;

impl Moment {
    #[inline]
    pub fn locate(
        argument: &'static str,
        time: f64,
        wrap: Wrap,
        rate: f64,
        frames: usize,
    ) -> Result<Self, Error> {
        match Self::locate_usual(time, wrap, rate, frames) {
            Some(moment) => Ok(moment),
            None => Self::locate_any(argument, time, wrap, rate, frames),
        }
    }

    /// What `locate_any` gives, for a time that is not negative, clamped or very large. A frame
    /// waits for this, and it takes half as many steps.
    #[inline(always)]
    fn locate_usual(time: f64, wrap: Wrap, rate: f64, frames: usize) -> Option<Self> {
        let last = i32::try_from(frames).ok().filter(|&frames| frames > 1)? - 1;
        let (position, end) = (time * rate, if wrap == Wrap::Loop { 1 << 30 } else { last });
        if !(0.0..end.into()).contains(&position) {
            return None;
        }
        let whole = (position + SNAP) as i32;
        let share = position - f64::from(whole);
        let (whole, last) = (whole as u32, last as u32);
        let (loops, frame) =
            if wrap == Wrap::Loop { (whole / last, whole % last) } else { (0, whole) };
        Some(Self::snapped(loops.into(), frame as usize, share))
    }

    #[inline(always)]
    fn snapped(loops: f64, frame: usize, share: f64) -> Self {
        Self { loops, frame, share: if share < SNAP { 0.0 } else { share } }
    }

    fn locate_any(
        argument: &'static str,
        time: f64,
        wrap: Wrap,
        rate: f64,
        frames: usize,
    ) -> Result<Self, Error> {
        /// Past this an `f64` has no fraction, and it still fits an `i64`.
        const FARTHEST: f64 = (1u64 << 62) as f64;

        check_finite(argument, time)?;
        let last = frames.checked_sub(1).ok_or(Error::EmptyClip)? as i64;
        let looping = wrap == Wrap::Loop && last > 0;
        let (earliest, latest) = if looping { (-FARTHEST, FARTHEST) } else { (0.0, last as f64) };
        let position = (time * rate).clamp(earliest, latest);
        let truncated = (position + SNAP) as i64;
        let whole = truncated - i64::from(truncated as f64 > position + SNAP);
        let share = position - whole as f64;
        let (loops, frame) = if looping && !(0..last).contains(&whole) {
            (whole.div_euclid(last), whole.rem_euclid(last))
        } else {
            (0, whole)
        };
        Ok(Self::snapped(loops as f64, frame as usize, share))
    }
}

/// Evenly spaced frames of a pose and of any scalar curves. Frame `k` is at time `k / rate`.
///
/// Sampling takes `&self`, so threads can share a clip.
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
#[derive(Clone)]
pub struct Clip {
    pub(super) poses: Frames,
    curves: usize,
    curve_values: Vec<f32>,
    cpu: Cpu,
}

impl Clip {
    /// A clip with no frames yet, at `rate` frames a second.
    ///
    /// # Errors
    /// A rate that is not positive and finite, or more than 65,535 joints or curves.
    pub fn new(joint_count: usize, curve_count: usize, rate: f64) -> Result<Self, Error> {
        check_limit("joints", joint_count, MAX_JOINTS)?;
        check_limit("curves", curve_count, MAX_CHANNELS)?;
        check_positive("rate", rate)?;
        let (poses, curve_values) = (Frames::new(joint_count, rate), Vec::new());
        Ok(Self { poses, curves: curve_count, curve_values, cpu: Cpu::best() })
    }

    /// Appends a frame.
    ///
    /// # Errors
    /// A slice of the wrong length, or more than 2³² − 1 frames.
    pub fn push_frame(&mut self, transforms: &[Transform], curves: &[f32]) -> Result<(), Error> {
        check_length("transforms", self.poses.joints(), transforms.len())?;
        check_length("curves", self.curves, curves.len())?;
        check_limit("frames", self.frame_count().saturating_add(1), MAX_FRAMES)?;
        self.curve_values.extend_from_slice(curves);
        self.poses.push(self.cpu, bytemuck::cast_slice(transforms))
    }

    /// Makes room for exactly `frames` more frames, so that pushing them allocates nothing.
    /// Otherwise a clip grows by doubling, as a `Vec` does.
    ///
    /// # Errors
    /// There is no memory for that many.
    pub fn reserve(&mut self, frames: usize) -> Result<(), Error> {
        let values = frames.saturating_mul(self.curves);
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
            + size_of::<f32>() * self.curve_values.capacity()
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.poses.joints()
    }

    /// The number of curves.
    pub fn curve_count(&self) -> usize {
        self.curves
    }

    /// The number of frames.
    pub fn frame_count(&self) -> usize {
        self.poses.count()
    }

    /// Frames a second.
    pub fn rate(&self) -> f64 {
        self.poses.rate()
    }

    /// Seconds from the first frame to the last, which is also the length of one loop.
    pub fn duration(&self) -> f64 {
        self.poses.count().saturating_sub(1) as f64 / self.poses.rate()
    }

    /// One frame's pose, if it exists.
    pub fn frame(&self, frame: usize) -> Option<PoseRef<'_>> {
        (frame < self.poses.count()).then(|| self.pose_at(frame))
    }

    /// One frame's curve values, if it exists.
    pub fn frame_curves(&self, frame: usize) -> Option<&[f32]> {
        (frame < self.poses.count()).then(|| self.curves_at(frame))
    }

    /// The pose at `time` seconds: a frame exactly, or a blend of two with rotations going the
    /// short way.
    ///
    /// # Errors
    /// A time that is not finite, a pose of the wrong size, or a clip with no frames.
    #[inline]
    pub fn sample<'a>(
        &self,
        time: f64,
        wrap: Wrap,
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let Moment { frame, share, .. } =
            Moment::locate("time", time, wrap, self.poses.rate(), self.poses.count())?;
        self.sample_frame(frame, share as f32, out.into())
    }

    /// The pose at `share` of the way from `frame` to the next.
    #[inline]
    pub(super) fn sample_frame(&self, frame: usize, share: f32, out: PoseMut) -> Result<(), Error> {
        let (from, to) =
            (self.poses.frame(frame), self.poses.frame(frame + usize::from(share > 0.0)));
        kernels::interpolate(self.cpu, from, to, share, out.0)
    }

    /// The curves at `time` seconds.
    ///
    /// # Errors
    /// As [`sample`](Self::sample).
    pub fn sample_curves(&self, time: f64, wrap: Wrap, out: &mut [f32]) -> Result<(), Error> {
        let Moment { frame, share, .. } =
            Moment::locate("time", time, wrap, self.poses.rate(), self.poses.count())?;
        check_length("out", self.curves, out.len())?;
        out.copy_from_slice(self.curves_at(frame));
        if share > 0.0 {
            let share = share as f32;
            for (value, next) in out.iter_mut().zip(self.curves_at(frame + 1)) {
                *value += share * (next - *value);
            }
        }
        Ok(())
    }

    /// Makes the last frame equal the first by spreading their difference evenly over the clip, so
    /// that it loops without a pop. Take out [`RootMotion`](super::RootMotion) first, or the
    /// root's travel is spread away too.
    pub fn close_loop(&mut self) {
        let Some(last) = self.poses.count().checked_sub(1).filter(|&last| last > 0) else { return };
        let ends: Vec<(Transform, Transform)> =
            self.pose_at(0).iter().zip(self.pose_at(last).iter()).collect();
        let curve_gaps: Vec<f32> = self
            .curves_at(0)
            .iter()
            .zip(self.curves_at(last))
            .map(|(first, last)| first - last)
            .collect();
        for frame in 1..last {
            let share = frame as f64 / last as f64;
            for (joint, &(first, last)) in ends.iter().enumerate() {
                let own = self.pose_at(frame).at(joint);
                self.frame_mut(frame).put(joint, with_share_of_gap(own, first, last, share));
            }
            for (value, gap) in self.curve_values[frame * self.curves..].iter_mut().zip(&curve_gaps)
            {
                *value += share as f32 * gap;
            }
        }
        for (joint, &(first, _)) in ends.iter().enumerate() {
            self.frame_mut(last).put(joint, first);
        }
        self.summarise();
        self.curve_values.copy_within(..self.curves, last * self.curves);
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

    #[inline]
    pub(super) fn pose_at(&self, frame: usize) -> PoseRef<'_> {
        PoseRef(self.poses.frame(frame))
    }

    /// Call `summarise` after the last change, or an animator will play the clip more slowly.
    pub(super) fn frame_mut(&mut self, frame: usize) -> PoseMut<'_> {
        PoseMut(self.poses.frame_mut(frame))
    }

    /// Finds again what holds still in the clip.
    pub(super) fn summarise(&mut self) {
        self.poses.summarise();
    }

    pub(super) fn curves_at(&self, frame: usize) -> &[f32] {
        &self.curve_values[frame * self.curves..][..self.curves]
    }
}

/// `own`, changed by `share` of what takes `last` to `first`.
fn with_share_of_gap(own: Transform, first: Transform, last: Transform, share: f64) -> Transform {
    let moved = |part: fn(Transform) -> [f32; 3]| {
        from_fn(|i| part(own)[i] + share as f32 * (part(first)[i] - part(last)[i]))
    };
    let gap = math::product(math::conjugate(math::wide(last.rotation)), math::wide(first.rotation));
    let rotation =
        math::narrow(math::product(math::wide(own.rotation), math::share_of(gap, share)));
    Transform {
        translation: moved(|joint| joint.translation),
        rotation,
        scale: moved(|joint| joint.scale),
    }
}

impl fmt::Debug for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clip")
            .field("joint_count", &self.poses.joints())
            .field("curve_count", &self.curves)
            .field("frame_count", &self.poses.count())
            .field("rate", &self.poses.rate())
            .finish_non_exhaustive()
    }
}
