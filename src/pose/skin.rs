//! The joints that a mesh is bound to.

use alloc::string::String;
use alloc::vec::Vec;

use super::math::IDENTITY_MATRIX;
use super::{Matrix, Skeleton};
use crate::Error;
use crate::error::{check_finite, check_index, check_length, check_limit};

/// The joints that a mesh is bound to, and their inverse bind matrices. A vertex's joint indices,
/// such as glTF's `JOINTS_0`, count along both lists.
///
/// [`Animator::skin_matrices`](super::Animator::skin_matrices) gives the matrices to draw it with.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    name: String,
    joints: Vec<usize>,
    inverse_binds: Vec<Matrix>,
    pub(crate) skeleton_len: usize,
}

impl Skin {
    /// A skin on some of the joints of `skeleton`, in any order. Its name may be empty.
    ///
    /// # Errors
    /// Lists of different lengths, a joint out of range, or a number that is not finite.
    pub fn new(
        name: impl Into<String>,
        skeleton: &Skeleton,
        joints: Vec<usize>,
        inverse_binds: Vec<Matrix>,
    ) -> Result<Self, Error> {
        let name = name.into();
        check_limit("bytes in a name", name.len(), u32::MAX as usize)?;
        check_limit("joints", joints.len(), u32::MAX as usize)?;
        check_length("inverse_binds", joints.len(), inverse_binds.len())?;
        joints.iter().try_for_each(|&joint| check_index("joints", joint, skeleton.len()))?;
        let numbers = inverse_binds.as_flattened().as_flattened();
        numbers.iter().try_for_each(|&number| check_finite("inverse_binds", number.into()))?;
        Ok(Self { name, joints, inverse_binds, skeleton_len: skeleton.len() })
    }

    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|name| !name.is_empty())
    }

    /// Each of its joints, as an index into its skeleton.
    pub fn joints(&self) -> &[usize] {
        &self.joints
    }

    /// The inverse bind matrix of each of its joints.
    pub fn inverse_binds(&self) -> &[Matrix] {
        &self.inverse_binds
    }

    /// The same in the skeleton's order, as the `skinning_matrices` calls take them. A joint outside
    /// the skin has the identity.
    pub fn skeleton_inverse_binds(&self) -> Vec<Matrix> {
        let mut matrices = alloc::vec![IDENTITY_MATRIX; self.skeleton_len];
        for (&joint, &matrix) in self.joints.iter().zip(&self.inverse_binds) {
            matrices[joint] = matrix;
        }
        matrices
    }
}
