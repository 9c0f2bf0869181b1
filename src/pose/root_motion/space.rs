//! The space that a root's local transform is in.

use super::step::RootStep;
use crate::pose::math::{self, Affine, Quat, Vector};
use crate::pose::{Matrix, PoseRef, Transform};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space {
    to_model: Affine,
    from_model: Affine,
    rotation: Quat,
}

impl Space {
    /// `None` if the matrix has no inverse, or the rotation is not of unit length.
    pub fn new(matrix: &Matrix, rotation: Quat) -> Option<Self> {
        let to_model = Affine::new(matrix);
        let is_finite = matrix.as_flattened().iter().all(|number| number.is_finite());
        let is_unit = (math::dot(rotation, rotation) - 1.0).abs() < 1e-3;
        let from_model = to_model.inverse().filter(|_| is_finite && is_unit)?;
        Some(Self { to_model, from_model, rotation })
    }

    pub fn parts(&self) -> (Matrix, Quat) {
        (self.to_model.matrix(), self.rotation)
    }

    /// `local`, carried along by `step` in model space.
    pub(super) fn carried(&self, local: Transform, step: RootStep) -> Transform {
        let position =
            self.from_model.apply(step.carry(self.to_model.apply(math::wide(local.translation))));
        let turn = math::product(
            math::conjugate(self.rotation),
            math::product(step.rotation(), self.rotation),
        );
        let rotation = math::product(turn, math::wide(local.rotation));
        Transform {
            translation: math::narrow(position),
            rotation: math::narrow(rotation),
            scale: local.scale,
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
        let turn = math::normalised(math::wide(above.rotation));
        let scaled = core::array::from_fn(|axis| position[axis] * f64::from(above.scale[axis]));
        (
            math::sum(math::wide(above.translation), math::rotate(turn, scaled)),
            math::product(math::product(turn, math::turn_of_signs(above.scale)), rotation),
        )
    })
}
