//! The layout of a pose, and copying to and from arrays of structs.

use blendlane::Backend;
use blendlane::pose::{Pose, Settings, Transform};
use fastrand::Rng;

use crate::support::*;

#[test]
fn transforms_survive_the_round_trip_at_every_length() {
    for count in (0..=66).chain([300]) {
        let joints = random_joints(&mut Rng::with_seed(count as u64), count, 0.1);
        let packed = on_every_backend(&unwritten(count), |backend, out| {
            Settings::new()
                .with_backend(backend)
                .unwrap()
                .copy_from_transforms(&joints, out)
                .unwrap();
        });
        assert_same_floats(&packed, &joints, "packed");
        for backend in Backend::available() {
            let (settings, mut fenced) =
                (Settings::new().with_backend(backend).unwrap(), unwritten(count + 2));
            settings
                .copy_to_transforms(Floats::new(&joints, 0.0).view(), &mut fenced[1..=count])
                .unwrap();
            assert_same_floats(
                &fenced,
                &[&unwritten(1)[..], &joints, &unwritten(1)].concat(),
                "unpacked",
            );
        }
    }
}

#[test]
fn a_pose_is_aligned_blocks_of_sixteen_joints() {
    assert_eq!([0, 1, 16, 17].map(Pose::float_count), [0, 160, 160, 320]);
    let joints = random_joints(&mut Rng::with_seed(1), 32, 0.0);
    let mut by_joint = Pose::new(32);
    assert!(by_joint.iter().eq([Transform::IDENTITY; 32]));
    joints.iter().enumerate().for_each(|(joint, &value)| by_joint.set(joint, value).unwrap());
    for pose in [by_joint.clone(), by_joint, Pose::from_transforms(&joints)] {
        assert_eq!(pose.as_floats(), Floats::new(&joints, 0.0).view().as_floats());
        assert_eq!(pose.as_floats().as_ptr().addr() % 64, 0);
        assert_eq!((pose.get(31), pose.get(32)), (Some(joints[31]), None));
    }
}

#[test]
fn poses_are_equal_whatever_their_padding() {
    let mut pose = Pose::new(3);
    pose.as_floats_mut()[3] = f32::NAN;
    assert_eq!(pose, Pose::new(3));
    assert_ne!(pose, Pose::new(4));
    pose.as_floats_mut()[2] = 1.0;
    assert_ne!(pose, Pose::new(3));
}
