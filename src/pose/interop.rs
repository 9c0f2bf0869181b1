//! Conversions to and from `glam` and `mint`. A [`Matrix`](super::Matrix) needs none: it is what
//! `Mat4::from_cols_array_2d` and `ColumnMatrix4::from` take.

use super::Transform;

/// Converts both ways with a `(scale, rotation, translation)` tuple, the order that `glam` uses.
macro_rules! parts {
    ($vector:ty, $quaternion:ty, $to_quaternion:expr) => {
        /// From scale, rotation and translation.
        impl From<($vector, $quaternion, $vector)> for Transform {
            fn from((scale, rotation, translation): ($vector, $quaternion, $vector)) -> Self {
                Self {
                    translation: translation.into(),
                    rotation: rotation.into(),
                    scale: scale.into(),
                }
            }
        }

        /// To scale, rotation and translation.
        impl From<Transform> for ($vector, $quaternion, $vector) {
            fn from(Transform { translation, rotation, scale }: Transform) -> Self {
                (scale.into(), $to_quaternion(rotation), translation.into())
            }
        }
    };
}

#[cfg(feature = "mint")]
parts!(mint::Vector3<f32>, mint::Quaternion<f32>, mint::Quaternion::from);

#[cfg(feature = "glam")]
parts!(glam::Vec3, glam::Quat, glam::Quat::from_array);

#[cfg(feature = "glam")]
macro_rules! matrices {
    ($($matrix:ty),+) => {$(
        impl From<Transform> for $matrix {
            fn from(transform: Transform) -> Self {
                let (scale, rotation, translation) = transform.into();
                Self::from_scale_rotation_translation(scale, rotation, translation)
            }
        }

        /// The matrix must have no shear and no scale of zero.
        impl From<$matrix> for Transform {
            fn from(matrix: $matrix) -> Self {
                matrix.to_scale_rotation_translation().into()
            }
        }
    )+};
}

#[cfg(feature = "glam")]
matrices!(glam::Mat4, glam::Affine3A);
