//! A character's frame in one call: sample, blend and place.

mod curves;
mod root_step;

use alloc::vec::Vec;

use blendlane_kernels::pose::{self as kernels, Hierarchy, WorkingPose};

use self::curves::CurveBlend;
use super::{Layer, Matrix, PoseMut, PoseRef, Settings, SignRule, Skeleton, Skin};
use crate::Error;
use crate::error::check_length;

/// Samples clips, blends them and places the joints in one call.
///
/// It holds a copy of a skeleton's hierarchy, rest pose and curves, and working memory. No result depends
/// on an earlier call, so one animator serves every character of that skeleton: make one for each
/// thread. Only `new` allocates.
///
/// Its poses have the bits that [`blend`](super::blend) gives for the same layers. The manual's
/// `poses.md` starts with an example.
///
/// # Errors
/// Each call refuses an output of the wrong length. It gives [`Error::BadLayer`] for a clip or mask
/// with another number of joints, a time that is not finite, or a clip with no frames. The output
/// is then untouched. Of a layer with no weight, only the sizes are looked at.
#[derive(Clone)]
pub struct Animator {
    pose: WorkingPose,
    curves: CurveBlend,
    hierarchy: Hierarchy,
    /// Model matrices, on their way to a skin's order.
    matrices: Vec<Matrix>,
    pub(crate) settings: kernels::Blend,
}

impl Animator {
    /// An animator with threshold 1, the shortest path and the best back end.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            curves: CurveBlend::new(&skeleton.curves),
            pose: WorkingPose::new(PoseRef::from(skeleton.rest()).0),
            hierarchy: skeleton.hierarchy.clone(),
            matrices: alloc::vec![Matrix::default(); skeleton.len()],
            settings: Settings::new().0,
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
        layers: &[Layer<'_>],
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        self.pose.blend_into(self.settings, layers, out.into().0)
    }

    /// The value of each of the skeleton's [curves](Skeleton::curve_names), such as the weights of a
    /// face's morph targets.
    ///
    /// A layer acts on the curves whose names its clip has, by its mode and weight. Masks are for
    /// joints, and do not count. A clip's curve that the skeleton lacks is left out.
    pub fn curves(&mut self, layers: &[Layer<'_>], out: &mut [f32]) -> Result<(), Error> {
        kernels::check_layers(layers, self.joint_count(), None)?;
        self.curves.blend(Settings(self.settings), layers, out)
    }

    /// Each joint's matrix in model space.
    pub fn model_matrices(
        &mut self,
        layers: &[Layer<'_>],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("matrices", self.joint_count(), matrices.len())?;
        self.place(layers, None, matrices, &[])
    }

    /// Each joint's model matrix times its inverse bind matrix, ready for skinning.
    pub fn skinning_matrices(
        &mut self,
        layers: &[Layer<'_>],
        inverse_binds: &[Matrix],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("inverse_binds", self.joint_count(), inverse_binds.len())?;
        check_length("matrices", self.joint_count(), matrices.len())?;
        self.place(layers, Some(inverse_binds), matrices, &[])
    }

    /// The matrices that draw a mesh: one for each of the [skin's joints](Skin::joints), in that
    /// order.
    pub fn skin_matrices(
        &mut self,
        layers: &[Layer<'_>],
        skin: &Skin,
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("skin", self.joint_count(), skin.skeleton_len)?;
        check_length("matrices", skin.joints().len(), matrices.len())?;
        let (cpu, pose) = (self.settings.cpu, self.pose.blend(self.settings, layers)?);
        self.hierarchy.model_matrices(cpu, pose, &mut self.matrices, &[])?;
        for (out, &joint) in matrices.iter_mut().zip(skin.joints()) {
            *out = self.matrices[joint];
        }
        kernels::multiply_each(cpu, matrices, skin.inverse_binds());
        Ok(())
    }

    /// The model matrices of many characters end to end, from each one's layers. It gives the bits
    /// of a call for each, and is faster since it prefetches the next one's frames and output.
    pub fn crowd_matrices<'a>(
        &mut self,
        characters: &[impl AsRef<[Layer<'a>]>],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.crowd(characters, None, matrices)
    }

    /// [`crowd_matrices`](Self::crowd_matrices) for skinning. All share the inverse bind matrices.
    pub fn crowd_skinning_matrices<'a>(
        &mut self,
        characters: &[impl AsRef<[Layer<'a>]>],
        inverse_binds: &[Matrix],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("inverse_binds", self.joint_count(), inverse_binds.len())?;
        self.crowd(characters, Some(inverse_binds), matrices)
    }

    fn crowd<'a>(
        &mut self,
        characters: &[impl AsRef<[Layer<'a>]>],
        inverse_binds: Option<&[Matrix]>,
        mut matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        let joints = self.joint_count();
        check_length("matrices", characters.len().saturating_mul(joints), matrices.len())?;
        for (character, layers) in characters.iter().enumerate() {
            kernels::check_layers(layers.as_ref(), joints, Some(character))?;
        }
        for (character, layers) in characters.iter().enumerate() {
            if let Some(next) = characters.get(character + 1) {
                kernels::prefetch_frames(next.as_ref());
            }
            let own;
            (own, matrices) = matrices.split_at_mut(joints);
            self.place(layers.as_ref(), inverse_binds, own, matrices)?;
        }
        Ok(())
    }

    /// One character's matrices. `upcoming` starts with the next output, to prefetch.
    pub(crate) fn place(
        &mut self,
        layers: &[Layer<'_>],
        inverse_binds: Option<&[Matrix]>,
        matrices: &mut [Matrix],
        upcoming: &[Matrix],
    ) -> Result<(), Error> {
        let (cpu, pose) = (self.settings.cpu, self.pose.blend(self.settings, layers)?);
        self.hierarchy.model_matrices(cpu, pose, matrices, upcoming)?;
        if let Some(inverse_binds) = inverse_binds {
            kernels::multiply_each(cpu, matrices, inverse_binds);
        }
        Ok(())
    }

    threshold_methods!(settings.threshold);
    backend_methods!(settings.cpu);

    /// The sign rule.
    pub fn sign_rule(&self) -> SignRule {
        Settings(self.settings).sign_rule()
    }

    /// Sets the sign rule.
    pub fn set_sign_rule(&mut self, rule: SignRule) {
        self.settings = Settings(self.settings).with_sign_rule(rule).0;
    }
}

debug_summary!(Animator: joint_count, threshold, sign_rule, backend);
