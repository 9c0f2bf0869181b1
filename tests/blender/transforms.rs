//! Whole transforms as a kind of value. The tests in `tests/channels` run it through every tier.

use blendlane::pose::{self, Layer, Pose, Transform};
use blendlane::{Blender, Mode, Weights};
use fastrand::Rng;

use crate::common::kinds::{Tested, assert_same_bits, pick};
use crate::results;

#[test]
fn an_additive_identity_changes_nothing() {
    let rest = Transform::ordinary(&mut Rng::with_seed(1));
    let mut blender = Blender::<Transform>::new();
    let channel = blender.allocate(rest).unwrap();
    blender.add(Mode::Additive, channel, Transform::IDENTITY, 1.0).unwrap();
    assert_eq!(results(&mut blender), [rest]);
}

#[test]
fn transforms_blend_to_the_bits_of_a_pose_with_masked_layers() {
    const JOINTS: usize = 37;
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let rest = Transform::values(rng, JOINTS, 0.0);
        let mut blender = Blender::<Transform>::new();
        let channels = blender.allocate_many(&rest).unwrap();
        let mut layers = Vec::new();
        for _ in 0..5 {
            let (mode, sign) = (pick(rng, Mode::ALL), pick(rng, &[1.0, 1.0, -1.0]));
            let joints = Transform::values(rng, JOINTS, 0.0);
            let mask: Vec<f32> = (0..JOINTS).map(|_| rng.f32()).collect();
            let weights: Vec<f32> = mask.iter().map(|weight| sign * weight).collect();
            blender.add_track(mode, &channels, &joints, Weights::PerInput(&weights)).unwrap();
            layers.push((mode, Pose::from_transforms(&joints), sign, mask));
        }
        let layers: Vec<_> = layers
            .iter()
            .map(|(mode, pose, sign, mask)| Layer::new(*mode, pose, *sign).with_mask(mask))
            .collect();
        let mut blended = Pose::new(JOINTS);
        pose::blend(&Pose::from_transforms(&rest), &layers, &mut blended).unwrap();
        let expected: Vec<_> = blended.iter().collect();
        assert_same_bits::<Transform>(&results(&mut blender), &expected, "beside a pose");
    }
}
