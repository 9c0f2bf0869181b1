//! Skeletons, masks, and the step from local to model space.

use std::array::from_fn;

use blendlane::pose::{MAX_JOINTS, Matrix, Skeleton, Transform};
use fastrand::Rng;
use proptest::prelude::any;

use crate::common::{check, quat};
use crate::support::*;

const POINTS: [[f64; 3]; 4] = [[0.0; 3], quat::X, quat::Y, quat::Z];

fn applied(matrix: Matrix, point: [f64; 3]) -> [f64; 3] {
    assert_eq!(matrix.map(|column| column[3]), [0.0, 0.0, 0.0, 1.0]);
    let [x, y, z, origin] = matrix.map(quat::widen);
    from_fn(|i| x[i] * point[0] + y[i] * point[1] + z[i] * point[2] + origin[i])
}

/// Model matrices, model transforms and skinning matrices, with the same bits on every back end.
fn model_space(
    skeleton: &Skeleton,
    pose: &[Transform],
) -> (Vec<Matrix>, Vec<Transform>, Vec<Matrix>) {
    let floats = Floats::new(pose, f32::NAN);
    let [mut matrices, mut again, mut skins] = from_fn(|_| vec![[[7.0; 4]; 4]; pose.len()]);
    let (mut transforms, binds) =
        (unwritten(pose.len()), skeleton.inverse_rest_matrices().unwrap());
    skeleton.model_matrices(floats.view(), &mut matrices).unwrap();
    skeleton.model_transforms(floats.view(), &mut again, &mut transforms).unwrap();
    skeleton.skinning_matrices(floats.view(), &binds, &mut skins).unwrap();
    assert_same_floats(&again, &matrices, "the matrices beside the transforms");
    (matrices, transforms, skins)
}

#[test]
fn model_space_is_right_under_non_uniform_and_negative_scale() {
    check(48, (0..70usize, any::<u64>()), |(joints, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let parents = random_parents(rng, joints);
        let [rest, mut pose] = [(); 2].map(|()| random_joints(rng, joints, 0.0));
        pose.iter_mut().step_by(5).for_each(|joint| joint.scale[1] *= -1.5);
        let (matrices, transforms, skins) = model_space(&skeleton(&parents, &rest), &pose);
        let signs_of = |joint: &Transform| Transform {
            scale: joint.scale.map(f32::signum),
            ..turned(joint.rotation)
        };
        let signs: Vec<_> = pose.iter().map(signs_of).collect();
        for joint in 0..joints {
            for point in POINTS {
                let expected = model_point(&parents, &pose, joint, point);
                assert_near(applied(matrices[joint], point), expected, 2e-5);
                let bound = model_point(&parents, &rest, joint, point);
                assert_near(applied(skins[joint], bound), expected, 1e-4);
            }
            let Transform { translation, rotation, .. } = transforms[joint];
            assert_near(translation, model_point(&parents, &pose, joint, [0.0; 3]), 2e-5);
            // The rotation is that of the joint's axes with no stretch, but with each reflection.
            for (index, axis) in [quat::X, quat::Y, quat::Z].into_iter().enumerate() {
                let sign: f32 =
                    lineage(&parents, joint).map(|joint| signs[joint].scale[index]).product();
                let expected =
                    model_point(&parents, &signs, joint, axis.map(|part| part * f64::from(sign)));
                assert_near(quat::rotate(quat::widen(rotation), axis), expected, 2e-5);
            }
        }
    });
}

#[test]
fn without_shear_a_model_transform_is_the_whole_matrix() {
    check(32, (1..40usize, any::<bool>(), any::<u64>()), |(joints, uniform, seed)| {
        let rng = &mut Rng::with_seed(seed);
        let (parents, mut pose) = (random_parents(rng, joints), random_joints(rng, joints, 0.0));
        for joint in &mut pose {
            if uniform {
                joint.scale = [joint.scale[0]; 3];
            } else {
                let axis = POINTS[rng.usize(1..4)];
                joint.rotation = quat::about(axis, 90.0 * f64::from(rng.u8(..4)));
                joint.scale[0] *= if rng.bool() { 1.0 } else { -1.0 };
            }
        }
        let (_, transforms, _) = model_space(&skeleton(&parents, &pose), &pose);
        for (joint, point) in (0..joints).flat_map(|joint| POINTS.map(|point| (joint, point))) {
            let expected = model_point(&parents, &pose, joint, point);
            assert_near(model_point(&[None], &[transforms[joint]], 0, point), expected, 2e-5);
        }
    });
}

#[test]
fn a_mask_covers_a_joint_and_all_below_it() {
    check(32, (1..50usize, any::<u64>()), |(joints, seed)| {
        let parents = random_parents(&mut Rng::with_seed(seed), joints);
        let skeleton = skeleton(&parents, &vec![Transform::IDENTITY; joints]);
        for top in 0..joints {
            let below = |joint| f32::from(lineage(&parents, joint).any(|above| above == top));
            assert_eq!(skeleton.mask(top), Ok((0..joints).map(below).collect()));
        }
    });
}

#[test]
fn joints_are_found_by_their_exact_name() {
    let skeleton = Skeleton::new(["hips", "arm,L", "arm,L"], &[None; 3], &[sized(1.0); 3]).unwrap();
    assert_eq!(["hips", "arm,L", "Hips"].map(|name| skeleton.find(name)), [Some(0), Some(1), None]);
}

#[test]
fn the_longest_chain_works_with_its_root_last() {
    let parents: Vec<_> =
        (1..=MAX_JOINTS).map(|parent| (parent < MAX_JOINTS).then_some(parent)).collect();
    let skeleton = skeleton(&parents, &vec![moved([0.0, 1.0, 0.0]); MAX_JOINTS]);
    let mut matrices = vec![Matrix::default(); MAX_JOINTS];
    skeleton.model_matrices(skeleton.rest(), &mut matrices).unwrap();
    assert_eq!(matrices[0][3], [0.0, 65_535.0, 0.0, 1.0]);
    assert_eq!(skeleton.mask(65_533).unwrap().iter().sum::<f32>(), 65_534.0);
}

#[test]
fn a_transform_holds_a_turn_below_negative_scales() {
    let rng = &mut Rng::with_seed(3);
    let parents = [None, Some(0), Some(1)];
    for _ in 0..32 {
        let mut pose = random_joints(rng, 3, 0.0);
        for joint in &mut pose {
            joint.scale = [(); 3].map(|()| if rng.bool() { -1.5 } else { 1.5 });
        }
        let (mut matrices, mut model) = ([Matrix::default(); 3], unwritten(3));
        skeleton(&parents, &pose)
            .model_transforms(Floats::new(&pose, 0.0).view(), &mut matrices, &mut model)
            .unwrap();
        let point = [1.0, 2.0, 3.0];
        assert_near(
            model_point(&[None], &model[2..], 0, point),
            model_point(&parents, &pose, 2, point),
            2e-5,
        );
    }
}
