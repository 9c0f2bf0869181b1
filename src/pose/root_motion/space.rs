//! The space that a root's local transform is in.

use super::step::RootStep;
use crate::pose::math::{self, Affine, Quat, Vector, narrow, product, wide};
use crate::pose::{Matrix, PoseMut, PoseRef, Transform};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    to_model: Affine,
    from_model: Affine,
    rotation: Quat,
}

impl Space {
    /// `None` if the matrix has no inverse, or the rotation is not of unit length.
    pub fn new(matrix: &Matrix, rotation: Quat) -> Option<Self> {
        let to_model = math::affine(matrix);
        let is_finite = matrix.as_flattened().iter().all(|number| number.is_finite());
        let is_unit = (math::square(rotation) - 1.0).abs() < 1e-3;
        let from_model = math::inverse(to_model).filter(|_| is_finite && is_unit)?;
        Some(Self { to_model, from_model, rotation })
    }

    pub fn parts(&self) -> (Matrix, Quat) {
        (math::matrix(self.to_model.map(narrow)), self.rotation)
    }

    /// Carries `joints`, which are in this space, along by `step` in model space.
    pub(super) fn carry(&self, joints: &[u16], step: RootStep, pose: &mut PoseMut) {
        let turn = product(math::conjugate(self.rotation), product(step.rotation(), self.rotation));
        for &joint in joints {
            let own = PoseRef::from(&*pose).at(joint.into());
            let position = step.carry(math::apply(&self.to_model, wide(own.translation)));
            let translation = narrow(math::apply(&self.from_model, position));
            let rotation = narrow(product(turn, wide(own.rotation)));
            pose.put(joint.into(), Transform { translation, rotation, ..own });
        }
    }
}

/// A position and rotation in the space below `ancestors`, which run upward, in model space.
pub(super) fn in_model(
    pose: PoseRef<'_>,
    ancestors: &[usize],
    local: (Vector, Quat),
) -> (Vector, Quat) {
    ancestors.iter().fold(local, |(position, rotation), &joint| {
        let above = pose.at(joint);
        let turn = math::normalised(wide(above.rotation));
        let scaled = core::array::from_fn(|axis| position[axis] * f64::from(above.scale[axis]));
        (
            math::sum(wide(above.translation), math::rotate(turn, scaled)),
            product(product(turn, math::turn_of_signs(above.scale)), rotation),
        )
    })
}
