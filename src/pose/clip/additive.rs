//! Clips of differences from a reference pose.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Clip;
use crate::Error;
use crate::error::{check_finite, check_length};
use crate::pose::{Pose, PoseRef, Transform, make_additive};

/// What an additive clip's frames are differences from.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub pose: Pose,
    pub curves: Vec<f32>,
}

impl Reference {
    pub fn new(transforms: &[Transform], curves: Vec<f32>) -> Result<Self, Error> {
        let mut numbers = bytemuck::cast_slice::<_, f32>(transforms).iter().chain(&curves);
        numbers.try_for_each(|&number| check_finite("reference", number.into()))?;
        Ok(Self { pose: Pose::from_transforms(transforms), curves })
    }

    /// All of its memory, when it is in a box.
    pub fn size_in_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.pose.as_floats()) + size_of_val(&*self.curves)
    }
}

impl Clip {
    /// Turns every frame into its [difference](make_additive) from a reference pose and curves, for
    /// additive and relative layers. The clip keeps them, as its [`reference`](Self::reference).
    /// Take root motion out first: its steps are differences already.
    ///
    /// # Errors
    /// A pose or slice of the wrong length, a number that is not finite, a scale of zero in the
    /// reference, or a clip that is additive already.
    pub fn make_additive<'a>(
        &mut self,
        reference: impl Into<PoseRef<'a>>,
        curves: &[f32],
    ) -> Result<(), Error> {
        let transforms: Vec<_> = reference.into().iter().collect();
        check_length("reference", self.joint_count(), transforms.len())?;
        check_length("curves", self.curve_count(), curves.len())?;
        if self.metadata.reference.is_some() {
            return Err(Error::AlreadyAdditive);
        }
        let reference = Reference::new(&transforms, curves.into())?;
        let mut difference = Pose::new(transforms.len());
        // The reference is refused at the first frame or not at all, so a refusal changes nothing.
        self.edit_poses(|pose| {
            make_additive(&*pose, &reference.pose, &mut difference)?;
            core::mem::swap(pose, &mut difference);
            Ok(())
        })?;
        self.curve_values.iter_mut().zip(curves.iter().cycle()).for_each(|(own, of)| *own -= of);
        self.metadata.reference = Some(Box::new(reference));
        Ok(())
    }
}
