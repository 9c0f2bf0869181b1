//! Clips in about a fifth of the memory.

use alloc::boxed::Box;
use alloc::vec;
use core::fmt;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{self as kernels, Tracks};

use super::clip::{Clip, Moment, Wrap};
use super::compact_parts::CompactParts;
use super::math;
use super::skeleton::Skeleton;
use super::storage::{Pose, PoseMut};
use super::transform::Matrix;
use crate::error::check_length;
use crate::{Backend, Error};

/// A [`Clip`] to ship: rotations take 16 bits a component, and what never changes is stored once.
///
/// It cannot be edited, so take root motion out and close the loop first. An
/// [`Animator`](super::Animator) plays it fastest.
///
/// ```
/// use blendlane::pose::{Clip, CompactClip, Pose, Skeleton, Transform, Wrap};
///
/// let at = |x| Transform { translation: [x, 0.0, 0.0], ..Transform::IDENTITY };
/// let skeleton = Skeleton::new(["hips", "head"], &[None, Some(0)], &[at(0.0), at(1.0)])?;
/// let mut clip = Clip::new(2, 0, 30.0)?;
/// for frame in 0..=30 {
///     clip.push_frame(&[at(frame as f32), at(1.0)], &[])?;
/// }
/// let compact = CompactClip::new(&clip, &skeleton)?;
/// assert!(compact.size_in_bytes() < clip.size_in_bytes() / 5 && compact.max_error() < 1e-4);
///
/// let mut pose = Pose::new(2);
/// compact.sample(0.25, Wrap::Loop, &mut pose)?;
/// assert_eq!(pose.get(0), Some(at(7.5)));
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone)]
pub struct CompactClip {
    pub(super) poses: kernels::Compact,
    curves: Box<Tracks<f32>>,
    max_error: f32,
    cpu: Cpu,
}

impl CompactClip {
    /// Compacts `clip`, and measures the error on `skeleton`. Rotations are normalised.
    ///
    /// # Errors
    /// A clip with no frames or with another number of joints than the skeleton, or a key that
    /// cannot be stored: a number that is not finite, or a rotation of no length.
    pub fn new(clip: &Clip, skeleton: &Skeleton) -> Result<Self, Error> {
        let mut compact = Self::from_parts(&CompactParts::new(clip, skeleton)?)?;
        compact.max_error = compact.distance_from(clip, skeleton)?;
        Ok(compact)
    }

    /// The clip that has these parts. Its memory is at most nine times theirs, plus a little for
    /// each joint.
    pub(crate) fn from_parts(parts: &CompactParts) -> Result<Self, Error> {
        parts.check()?;
        let CompactParts { rate, frames, max_error, rotations, translations, scales, curves } =
            parts;
        Ok(Self {
            poses: kernels::Compact::new(
                *frames as usize,
                *rate,
                rotations,
                [translations, scales],
            ),
            curves: Box::new(curves.clone()),
            max_error: *max_error,
            cpu: Cpu::best(),
        })
    }

    /// All that the clip stores.
    pub(crate) fn to_parts(&self) -> CompactParts {
        let [translations, scales] = self.poses.translations_and_scales();
        CompactParts {
            rate: self.rate(),
            frames: self.frame_count() as u32,
            max_error: self.max_error,
            rotations: self.poses.rotations(),
            translations,
            scales,
            curves: Tracks::clone(&self.curves),
        }
    }

    /// The farthest that any joint is from its place in `source`, at each frame and half frame.
    fn distance_from(&self, source: &Clip, skeleton: &Skeleton) -> Result<f32, Error> {
        let mut pose = Pose::new(skeleton.len());
        let [mut exact, mut own] = [(); 2].map(|()| vec![Matrix::default(); skeleton.len()]);
        let mut worst = 0.0;
        for (frame, share) in (0..self.frame_count()).flat_map(|frame| [(frame, 0.0), (frame, 0.5)])
        {
            let share = if frame + 1 < self.frame_count() { share } else { 0.0 };
            source.sample_frame(frame, share, (&mut pose).into())?;
            skeleton.model_matrices(&pose, &mut exact)?;
            self.sample_frame(frame, share, (&mut pose).into())?;
            skeleton.model_matrices(&pose, &mut own)?;
            for (exact, own) in exact.iter().zip(&own) {
                let gap = math::wide([0, 1, 2].map(|axis| exact[3][axis] - own[3][axis]));
                worst = math::dot(gap, gap).max(worst);
            }
        }
        Ok(libm::sqrt(worst) as f32)
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.poses.joints()
    }

    /// The number of curves.
    pub fn curve_count(&self) -> usize {
        self.curves.moving.len()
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
        (self.frame_count() - 1) as f64 / self.rate()
    }

    /// All of the memory that the clip takes.
    pub fn size_in_bytes(&self) -> usize {
        let Tracks { moving, constants, keys } = &*self.curves;
        let curves = size_of_val(&**moving) + size_of_val(&**constants) + size_of_val(&**keys);
        size_of::<Self>() + self.poses.heap_bytes() + size_of::<Tracks<f32>>() + curves
    }

    /// The farthest that any joint lies from its place in the source clip, in model space and the
    /// skeleton's units. It was measured at every frame and halfway between frames.
    pub fn max_error(&self) -> f32 {
        self.max_error
    }

    /// The pose at `time` seconds, as [`Clip::sample`] gives it.
    ///
    /// # Errors
    /// A time that is not finite, or a pose of the wrong size.
    #[inline]
    pub fn sample<'a>(
        &self,
        time: f64,
        wrap: Wrap,
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let Moment { frame, share, .. } =
            Moment::locate("time", time, wrap, self.rate(), self.frame_count())?;
        self.sample_frame(frame, share as f32, out.into())
    }

    #[inline]
    fn sample_frame(&self, frame: usize, share: f32, out: PoseMut) -> Result<(), Error> {
        kernels::decode(self.cpu, &self.poses, frame as u32, share, out.0)
    }

    /// The curves at `time` seconds. They are stored exactly.
    ///
    /// # Errors
    /// A time that is not finite, or a slice of the wrong length.
    pub fn sample_curves(&self, time: f64, wrap: Wrap, out: &mut [f32]) -> Result<(), Error> {
        let Moment { frame, share, .. } =
            Moment::locate("time", time, wrap, self.rate(), self.frame_count())?;
        check_length("out", self.curve_count(), out.len())?;
        let Tracks { moving, constants, keys } = &*self.curves;
        let stride = moving.len() - constants.len();
        let (mut constant, mut key) = (0, frame * stride);
        for (out, &moves) in out.iter_mut().zip(moving) {
            *out = if moves { keys[key] } else { constants[constant] };
            if moves && share > 0.0 {
                *out += share as f32 * (keys[key + stride] - *out);
            }
            (constant, key) = (constant + usize::from(!moves), key + usize::from(moves));
        }
        Ok(())
    }

    /// The back end that [`sample`](Self::sample) uses.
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

impl fmt::Debug for CompactClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CompactClip")
            .field("joint_count", &self.joint_count())
            .field("curve_count", &self.curve_count())
            .field("frame_count", &self.frame_count())
            .field("rate", &self.rate())
            .field("max_error", &self.max_error)
            .finish_non_exhaustive()
    }
}
