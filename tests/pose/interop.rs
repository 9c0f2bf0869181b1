//! Conversions to and from other crates' types.
#![cfg(any(feature = "glam", feature = "mint"))]

use blendlane::pose::Transform;

const JOINT: Transform = Transform {
    translation: [1.0, 2.0, 3.0],
    rotation: [0.1, 0.5, -0.5, 0.7],
    scale: [4.0, 5.0, 6.0],
};

#[cfg(feature = "mint")]
#[test]
fn mint_parts_keep_their_meaning() {
    use mint::{Quaternion, Vector3};

    let parts: (Vector3<f32>, Quaternion<f32>, Vector3<f32>) = JOINT.into();
    let (scale, rotation, translation) = parts;
    assert_eq!((scale.x, rotation.v.x, rotation.s, translation.z), (4.0, 0.1, 0.7, 3.0));
    assert_eq!(Transform::from(parts), JOINT);
}

#[cfg(feature = "glam")]
#[test]
fn glam_parts_and_matrices_keep_their_meaning() {
    use glam::{Affine3A, Mat4, Quat, Vec3};

    let parts: (Vec3, Quat, Vec3) = JOINT.into();
    let (scale, rotation, translation) = parts;
    assert_eq!((scale.x, rotation.x, rotation.w, translation.z), (4.0, 0.1, 0.7, 3.0));
    let back = [parts.into(), Mat4::from(JOINT).into(), Affine3A::from(JOINT).into()];
    crate::support::assert_near_joints(&back, &[JOINT; 3], 1e-6);
}

#[cfg(feature = "glam")]
#[test]
fn model_matrices_are_glams_products() {
    use glam::Mat4;

    use crate::support::{lineage, random_joints, random_parents, skeleton};

    let rng = &mut fastrand::Rng::with_seed(1);
    let (parents, pose) = (random_parents(rng, 40), random_joints(rng, 40, 0.0));
    let (skeleton, mut matrices) = (skeleton(&parents, &pose), [Default::default(); 40]);
    skeleton.model_matrices(skeleton.rest(), &mut matrices).unwrap();
    for (joint, matrix) in matrices.iter().enumerate() {
        let locals = lineage(&parents, joint).map(|joint| Mat4::from(pose[joint]));
        let expected = locals.fold(Mat4::IDENTITY, |below, local| local * below);
        assert!(Mat4::from_cols_array_2d(matrix).abs_diff_eq(expected, 1e-5));
    }
}
