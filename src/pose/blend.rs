//! Blending layers, and making additive poses.

use blendlane_kernels::pose::{self as kernels, PLANES};
use blendlane_kernels::{BLOCK, Cpu, Threshold};

use super::{Layer, PoseMut, PoseRef, Transform};
use crate::{Backend, Error};

/// Which of `q` and `−q` a rotation counts as when it is averaged or faded to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SignRule {
    /// The one nearer to the blend so far. The result jumps as two rotations pass 180° apart, and
    /// with three it can depend on their order.
    #[default]
    Shortest,
    /// The one nearer to the rest pose. Order does not matter, and the result jumps only when an
    /// input passes 180° from rest.
    Rest,
}

/// The threshold, sign rule and back end of pose calls.
#[derive(Clone, Copy, PartialEq)]
pub struct Settings(pub(super) kernels::Blend);

impl Settings {
    /// Threshold 1, the shortest path, and the best back end.
    #[inline]
    pub fn new() -> Self {
        Self(kernels::Blend { cpu: Cpu::best(), threshold: Threshold::ONE, signs_from_rest: false })
    }

    /// Sets the total weight below which the rest pose fills in. It must be positive, finite and normal.
    pub fn with_threshold(self, value: f32) -> Result<Self, Error> {
        Ok(Self(kernels::Blend { threshold: Threshold::new(value)?, ..self.0 }))
    }

    /// Sets the sign rule.
    #[must_use]
    pub fn with_sign_rule(self, rule: SignRule) -> Self {
        Self(kernels::Blend { signs_from_rest: rule == SignRule::Rest, ..self.0 })
    }

    /// Chooses a back end that this CPU has.
    pub fn with_backend(self, backend: Backend) -> Result<Self, Error> {
        Ok(Self(kernels::Blend { cpu: Cpu::new(backend)?, ..self.0 }))
    }

    /// The threshold.
    pub fn threshold(self) -> f32 {
        self.0.threshold.get()
    }

    /// The sign rule.
    pub fn sign_rule(self) -> SignRule {
        if self.0.signs_from_rest { SignRule::Rest } else { SignRule::Shortest }
    }

    /// The back end.
    pub fn backend(self) -> Backend {
        self.0.cpu.backend()
    }

    /// [`blend`] with these settings.
    #[inline]
    pub fn blend<'a>(
        self,
        rest: impl Into<PoseRef<'a>>,
        layers: &[Layer<'_>],
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        kernels::blend(self.0, Some(rest.into().0), layers, out.into().0)
    }

    /// [`blend`] with `in_out` as both the rest pose and the output. This is also how to apply
    /// modes in another order: blend again over the last result.
    #[inline]
    pub fn blend_in_place<'a>(
        self,
        layers: &[Layer<'_>],
        in_out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        kernels::blend(self.0, None, layers, in_out.into().0)
    }

    /// [`make_additive`] on this back end.
    pub fn make_additive<'a>(
        self,
        pose: impl Into<PoseRef<'a>>,
        reference: impl Into<PoseRef<'a>>,
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let reference = reference.into();
        if let Some(joint) = first_zero_scale(reference) {
            return Err(Error::ZeroScale { argument: "reference", joint });
        }
        kernels::difference(self.0.cpu, pose.into().0, reference.0, out.into().0)
    }

    /// [`Pose::copy_from_transforms`](super::Pose::copy_from_transforms) on this back end, into
    /// any pose view.
    #[inline]
    pub fn copy_from_transforms<'a>(
        self,
        transforms: &[Transform],
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        kernels::from_structs(self.0.cpu, bytemuck::cast_slice(transforms), out.into().0)
    }

    /// [`Pose::copy_to_transforms`](super::Pose::copy_to_transforms) on this back end, from any
    /// pose view.
    #[inline]
    pub fn copy_to_transforms<'a>(
        self,
        pose: impl Into<PoseRef<'a>>,
        transforms: &mut [Transform],
    ) -> Result<(), Error> {
        kernels::to_structs(self.0.cpu, pose.into().0, bytemuck::cast_slice_mut(transforms))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

debug_summary!(Settings: threshold, sign_rule, backend);

fn first_zero_scale(pose: PoseRef<'_>) -> Option<usize> {
    // A scan with no early exit vectorises. Padding may be zero, so a hit is only a suspicion.
    let blocks = pose.as_floats().as_chunks::<{ BLOCK * PLANES }>().0;
    let suspect = blocks
        .iter()
        .flat_map(|block| &block[(PLANES - 3) * BLOCK..])
        .fold(false, |found, &scale| found | (scale == 0.0));
    if suspect { pose.iter().position(|joint| joint.scale.contains(&0.0)) } else { None }
}

/// Blends any number of layers over the rest pose in one pass, with the default [`Settings`].
///
/// Absolute and relative layers are averaged, with the rest pose filling in below the threshold.
/// Overrides then apply in order, and then additives. A joint that no layer acts on is exactly
/// its rest transform. An [`Animator`](super::Animator) gives the same bits, and goes on to matrices.
///
/// # Errors
/// An output of another size than the rest pose, or an [`Error::BadLayer`].
#[inline]
pub fn blend<'a>(
    rest: impl Into<PoseRef<'a>>,
    layers: &[Layer<'_>],
    out: impl Into<PoseMut<'a>>,
) -> Result<(), Error> {
    Settings::new().blend(rest, layers, out)
}

/// Makes the additive pose that turns `reference` into `pose`: `t − t_ref`, `conj(q_ref)·q` and
/// `s / s_ref` for each joint.
///
/// ```
/// use blendlane::Mode;
/// use blendlane::pose::{self, Layer, Pose, Transform};
///
/// let sized = |size| Pose::from_transforms(&[Transform { scale: [size; 3], ..Transform::IDENTITY }]);
/// let (mut breath, mut out) = (Pose::new(1), Pose::new(1));
/// pose::make_additive(&sized(1.5), &sized(1.0), &mut breath)?;
/// pose::blend(&sized(2.0), &[Layer::new(Mode::Additive, &breath, 0.5)], &mut out)?;
/// assert_eq!(out, sized(2.5));
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Poses of different sizes, or a scale of zero in `reference`.
pub fn make_additive<'a>(
    pose: impl Into<PoseRef<'a>>,
    reference: impl Into<PoseRef<'a>>,
    out: impl Into<PoseMut<'a>>,
) -> Result<(), Error> {
    Settings::new().make_additive(pose, reference, out)
}
