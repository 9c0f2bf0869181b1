//! Whole transforms as a kind of value. The tests in `tests/channels` run it through every tier.

use blendlane::blender::Parts;
use blendlane::pose::{self, Layer, Pose, Transform};
use blendlane::{Blender, Error, Mode, Weights};
use fastrand::Rng;

use crate::common::kinds::{Tested, assert_same_bits, pick};
use crate::common::quat::{Z, about, assert_same_rotation};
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

#[test]
fn a_move_beside_a_turn_gives_both_in_full() {
    let mut blender = Blender::<Transform>::new();
    let prop = blender.allocate(Transform::IDENTITY).unwrap();
    let moved = Transform { translation: [10.0, 0.0, 0.0], ..Transform::IDENTITY };
    let turned = Transform { rotation: about(Z, 90.0), ..Transform::IDENTITY };
    let [slide, turn] =
        [moved, turned].map(|it| blender.add(Mode::Absolute, prop, it, 1.0).unwrap());
    assert_eq!(
        (results(&mut blender)[0].translation[0], blender.parts(slide)),
        (5.0, Ok(Parts::ALL))
    );

    blender.set_parts(slide, Parts::TRANSLATION).unwrap();
    blender.set_parts(turn, Parts::ROTATION | Parts::SCALE).unwrap();
    let result = results(&mut blender)[0];
    assert_eq!((result.translation, result.scale), (moved.translation, [1.0; 3]));
    assert_same_rotation(result.rotation, turned.rotation, 1e-6);

    let target = Transform { translation: [3.0; 3], rotation: about(Z, 20.0), scale: [2.0; 3] };
    assert_eq!(blender.solve(slide, target), Ok(Transform { translation: [3.0; 3], ..moved }));
}

#[test]
fn a_hidden_part_that_is_at_its_target_does_not_stop_the_others_being_solved() {
    let mut blender = Blender::<Transform>::new();
    let prop = blender.allocate(Transform::IDENTITY).unwrap();
    let base = blender.add(Mode::Absolute, prop, Transform::IDENTITY, 1.0).unwrap();
    let held = Transform { translation: [10.0; 3], rotation: about(Z, 90.0), scale: [3.0; 3] };
    let shot = blender.add(Mode::Absolute, prop, held, 1.0).unwrap();
    blender.set_level(shot, 1).unwrap();
    assert_eq!(blender.solve(base, held), Err(Error::NoShare));

    blender.set_parts(shot, Parts::TRANSLATION | Parts::ROTATION).unwrap();
    let target = Transform { scale: [2.0; 3], ..held };
    for rotation in [held.rotation, held.rotation.map(|float| -float)] {
        let key = blender.solve(base, Transform { rotation, ..target });
        assert_eq!(key, Ok(Transform { scale: [2.0; 3], ..Transform::IDENTITY }));
    }
    for moved in [
        Transform { translation: [-10.0; 3], ..target },
        Transform { rotation: about(Z, 90.1), ..target },
    ] {
        assert_eq!(blender.solve(base, moved), Err(Error::NoShare));
    }
}

#[test]
fn each_part_blends_as_if_only_its_own_inputs_were_there() {
    const EACH: [Parts; 3] = [Parts::TRANSLATION, Parts::ROTATION, Parts::SCALE];
    let rng = &mut Rng::with_seed(1);
    let rest = Transform::values(rng, 300, 0.0);
    let mut blenders = [(); 4].map(|()| Blender::<Transform>::new());
    let channels = blenders.each_mut().map(|blender| blender.allocate_many(&rest).unwrap());
    let mut tracks = Vec::new();
    for round in 0..24 {
        let (mode, level, first) = (pick(rng, Mode::ALL), rng.i32(0..2), rng.usize(..300));
        let (parts, values) =
            (pick(rng, &EACH) | pick(rng, &EACH), Transform::values(rng, 300 - first, 0.0));
        let added: [_; 4] = std::array::from_fn(|at| {
            let drives = EACH.get(at).is_none_or(|&part| parts.contains(part));
            let weight = Weights::Uniform(if drives { 0.4 } else { 0.0 });
            let track =
                blenders[at].add_track(mode, &channels[at][first..], &values, weight).unwrap();
            blenders[at].set_level(track, level).unwrap();
            track
        });
        blenders[3].set_parts(added[3], parts).unwrap();
        tracks.push(added);
        // Closing the holes moves the later inputs, with their parts.
        if round % 3 == 2 {
            for (blender, track) in blenders.iter_mut().zip(tracks.remove(0)) {
                blender.remove_track(track).unwrap();
            }
        }
        let [moves, turns, scales, all] = blenders.each_mut().map(results);
        let joined = |at: usize| Transform {
            translation: moves[at].translation,
            rotation: turns[at].rotation,
            scale: scales[at].scale,
        };
        assert_eq!(all, Vec::from_iter((0..300).map(joined)));
    }
}
