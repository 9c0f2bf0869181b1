//! A character's frame in one call: sample, blend and place.

use core::fmt;

use blendlane_kernels::pose::{self as kernels, ClipLayerFault, Hierarchy, Mixer};

use super::blend::{Settings, SignRule};
use super::clip_layer::ClipLayer;
use super::skeleton::Skeleton;
use super::storage::{PoseMut, PoseRef};
use super::transform::Matrix;
use crate::error::check_length;
use crate::{Backend, Error, LayerFault};

/// Samples clips, blends them and places the joints in one call.
///
/// It holds a copy of a skeleton's hierarchy and rest pose, and working memory. No result depends
/// on an earlier call, so one animator serves every character of that skeleton: make one for each
/// thread. Only `new` allocates.
///
/// The result is that of sampling each clip and calling [`blend`](super::blend), to within 0.2°
/// for each joint and a compact clip's own error. Where two rotations are 180° apart, it may take
/// the other way round.
///
/// ```
/// use blendlane::Mode;
/// use blendlane::pose::{Animator, Clip, ClipLayer, CompactClip, Matrix, Skeleton, Transform, Wrap};
///
/// let at = |y| Transform { translation: [0.0, y, 0.0], ..Transform::IDENTITY };
/// let skeleton = Skeleton::new(["hips", "head"], &[None, Some(0)], &[at(1.0); 2])?;
/// let mut jump = Clip::new(2, 0, 1.0)?;
/// jump.push_frame(&[at(1.0), at(1.0)], &[])?;
/// jump.push_frame(&[at(3.0), at(1.0)], &[])?;
/// let jump = CompactClip::new(&jump, &skeleton)?;
/// let (mut animator, mut matrices) = (Animator::new(&skeleton), [Matrix::default(); 2]);
///
/// // Each frame:
/// let layers = [ClipLayer::new(Mode::Absolute, &jump, 0.5).at(0.5, Wrap::Loop)];
/// animator.model_matrices(&layers, &mut matrices)?;
/// assert_eq!(matrices[1][3], [0.0, 2.5, 0.0, 1.0]);
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Each call refuses an output of the wrong length. It gives [`Error::BadLayer`] for a clip or mask
/// with another number of joints, a time that is not finite, or a clip with no frames. The output
/// is then untouched. Of a layer with no weight, only the sizes are looked at.
#[derive(Clone)]
pub struct Animator {
    mixer: Mixer,
    hierarchy: Hierarchy,
    settings: Settings,
}

impl Animator {
    /// An animator with threshold 1, the shortest path and the best back end.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            mixer: Mixer::new(PoseRef::from(skeleton.rest()).0),
            hierarchy: skeleton.hierarchy().clone(),
            settings: Settings::new(),
        }
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.hierarchy.joints()
    }

    /// The blended pose in local space, to change further. [`Skeleton::model_matrices`] then gives
    /// the bits of [`model_matrices`](Self::model_matrices).
    #[inline]
    pub fn local_pose<'a>(
        &mut self,
        layers: &[ClipLayer<'_>],
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let (out, joints) = (out.into(), self.joint_count());
        check_length("out", joints, out.len())?;
        self.mixer.blend(&self.settings.0, peel(layers)).map_err(bad_layer(None, joints))?;
        let pose = self.mixer.pose();
        kernels::interpolate(self.settings.0.cpu, pose, pose, 0.0, out.0)
    }

    /// Each joint's matrix in model space.
    pub fn model_matrices(
        &mut self,
        layers: &[ClipLayer<'_>],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("matrices", self.joint_count(), matrices.len())?;
        self.place(None, layers, None, matrices, &[])
    }

    /// Each joint's model matrix times its inverse bind matrix, ready for skinning.
    pub fn skinning_matrices(
        &mut self,
        layers: &[ClipLayer<'_>],
        inverse_binds: &[Matrix],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("inverse_binds", self.joint_count(), inverse_binds.len())?;
        check_length("matrices", self.joint_count(), matrices.len())?;
        self.place(None, layers, Some(inverse_binds), matrices, &[])
    }

    /// The model matrices of many characters end to end, from each one's layers. It gives the bits
    /// of a call for each, and is faster since it prefetches the next one's frames and output.
    pub fn crowd_matrices<'a>(
        &mut self,
        characters: &[impl AsRef<[ClipLayer<'a>]>],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.crowd(characters, None, matrices)
    }

    /// [`crowd_matrices`](Self::crowd_matrices) for skinning. All share the inverse bind matrices.
    pub fn crowd_skinning_matrices<'a>(
        &mut self,
        characters: &[impl AsRef<[ClipLayer<'a>]>],
        inverse_binds: &[Matrix],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("inverse_binds", self.joint_count(), inverse_binds.len())?;
        self.crowd(characters, Some(inverse_binds), matrices)
    }

    fn crowd<'a>(
        &mut self,
        characters: &[impl AsRef<[ClipLayer<'a>]>],
        inverse_binds: Option<&[Matrix]>,
        mut matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        let joints = self.joint_count();
        check_length("matrices", characters.len().saturating_mul(joints), matrices.len())?;
        for (character, layers) in characters.iter().enumerate() {
            kernels::check_layers(peel(layers.as_ref()), joints)
                .map_err(bad_layer(Some(character), joints))?;
        }
        for (character, layers) in characters.iter().enumerate() {
            if let Some(next) = characters.get(character + 1) {
                kernels::prefetch_frames(peel(next.as_ref()));
            }
            let own;
            (own, matrices) = matrices.split_at_mut(joints);
            self.place(Some(character), layers.as_ref(), inverse_binds, own, matrices)?;
        }
        Ok(())
    }

    /// One character's matrices. `upcoming` starts with the next output, to prefetch.
    fn place(
        &mut self,
        character: Option<usize>,
        layers: &[ClipLayer<'_>],
        inverse_binds: Option<&[Matrix]>,
        matrices: &mut [Matrix],
        upcoming: &[Matrix],
    ) -> Result<(), Error> {
        let (cpu, joints) = (self.settings.0.cpu, self.joint_count());
        self.mixer.blend(&self.settings.0, peel(layers)).map_err(bad_layer(character, joints))?;
        let pose = self.mixer.pose();
        self.hierarchy.model_matrices(cpu, pose, matrices, upcoming)?;
        if let Some(inverse_binds) = inverse_binds {
            kernels::multiply_each(cpu, matrices, inverse_binds);
        }
        Ok(())
    }

    /// The total weight below which the rest pose fills in.
    pub fn threshold(&self) -> f32 {
        self.settings.threshold()
    }

    /// Sets the threshold.
    ///
    /// # Errors
    /// A value that is not positive, finite and normal.
    pub fn set_threshold(&mut self, value: f32) -> Result<(), Error> {
        self.settings = self.settings.with_threshold(value)?;
        Ok(())
    }

    /// The sign rule.
    pub fn sign_rule(&self) -> SignRule {
        self.settings.sign_rule()
    }

    /// Sets the sign rule.
    pub fn set_sign_rule(&mut self, rule: SignRule) {
        self.settings = self.settings.with_sign_rule(rule);
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        self.settings.backend()
    }

    /// Chooses the back end.
    ///
    /// # Errors
    /// A back end that this CPU lacks.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        self.settings = self.settings.with_backend(backend)?;
        Ok(())
    }
}

#[inline]
fn peel<'s, 'a>(layers: &'s [ClipLayer<'a>]) -> &'s [kernels::ClipLayer<'a>] {
    kernels::peel(layers, |layer| &layer.0)
}

fn bad_layer(
    character: Option<usize>,
    expected: usize,
) -> impl Fn((usize, ClipLayerFault)) -> Error {
    move |(layer, fault)| {
        let fault = match fault {
            ClipLayerFault::Joints(actual) => LayerFault::ClipLength { expected, actual },
            ClipLayerFault::Mask(actual) => LayerFault::MaskLength { expected, actual },
            ClipLayerFault::Time(time) => LayerFault::TimeNotFinite { time: time.into() },
            ClipLayerFault::Empty => LayerFault::EmptyClip,
        };
        Error::BadLayer { character, layer, fault }
    }
}

impl fmt::Debug for Animator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animator")
            .field("joint_count", &self.joint_count())
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}
