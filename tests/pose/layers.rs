//! What a layer takes from its clip: its mask and its curves. And `q` against `−q`.

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::pose::{self, Animator, Clip, CompactClip, Layer, Pose, Source, Transform, Wrap};

use crate::common::allocations::allocations_in;
use crate::common::{assert_wrong_length, quat};
use crate::support::*;

/// What the animator and `blend` both give.
fn played(rest: &[Transform], layers: &[Layer]) -> Vec<Transform> {
    let skeleton = skeleton(&vec![None; rest.len()], rest);
    let mut animator = Animator::new(&skeleton);
    let pose = on_every_backend(&unwritten(rest.len()), |backend, out| {
        animator.set_backend(backend).unwrap();
        animator.local_pose(layers, out).unwrap();
    });
    let blended = written(rest.len(), |out| pose::blend(skeleton.rest(), layers, out).unwrap());
    assert_same_floats(&blended, &pose, "`blend`");
    pose
}

#[test]
fn a_clips_own_mask_counts_times_the_layers() {
    // Past one tile, so that each tile must find its own part of both masks.
    let cycled = |values: [f32; 4]| values.repeat(40);
    let at = |x| moved([x, 0.0, 0.0]);
    let (rest, bent) = ([at(0.0); 160], Pose::from_transforms(&[at(8.0); 160]));
    let mut arm = clip(1.0, &[[at(4.0); 160]]);
    arm.set_mask(&cycled([0.0, 1.0, 0.5, -1.0])).unwrap();
    let compact = CompactClip::new(&arm, &skeleton(&[None; 160], &rest)).unwrap();
    let extra = cycled([1.0, 0.5, 0.5, -1.0]);
    for source in [Source::from(&arm), Source::from(&compact)] {
        let xs = |layer| -> Vec<f32> {
            let pose = played(&rest, &[Layer::new(Mode::Absolute, &bent, 1.0), layer]);
            pose.iter().map(|joint| joint.translation[0]).collect()
        };
        let layer = |mode| Layer::new(mode, source, 1.0);
        assert_eq!(xs(layer(Mode::Override)), cycled([8.0, 4.0, 6.0, 8.0]));
        assert_eq!(xs(layer(Mode::Override).with_mask(&extra)), cycled([8.0, 6.0, 7.0, 8.0]));
        assert_eq!(xs(layer(Mode::Additive)), cycled([8.0, 12.0, 10.0, 8.0]));
        assert_eq!(xs(layer(Mode::Absolute))[156..158], [8.0, 6.0]);
    }
}

#[test]
fn a_rotation_and_its_negation_act_alike_half_a_turn_apart() {
    let rest = [Transform::IDENTITY];
    let one = skeleton(&[None], &rest);
    let half_turns = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, -0.6, 0.8, 0.0]];
    for (q, &mode) in half_turns.iter().flat_map(|q| Mode::ALL.iter().map(move |mode| (q, mode))) {
        let results = [1.0, -1.0].map(|sign: f32| {
            let turn = [turned(q.map(|part| sign * part))];
            let (pose, held, turning) =
                (Pose::from_transforms(&turn), clip(1.0, &[turn]), clip(1.0, &[rest, turn]));
            let compact = [&held, &turning].map(|clip| CompactClip::new(clip, &one).unwrap());
            let sources: [Source; 5] = [
                (&pose).into(),
                (&held).into(),
                (&turning).into(),
                (&compact[0]).into(),
                (&compact[1]).into(),
            ];
            sources.map(|source| {
                played(&rest, &[Layer::new(mode, source, 0.5).at(0.5, Wrap::Clamp)])[0].rotation
            })
        });
        for (plus, minus) in results[0].into_iter().zip(results[1]) {
            quat::assert_same_rotation(plus, minus, 1e-6);
        }
    }
}

fn face(name: &str, curves: &[(&str, f32)], frames: &[&[f32]]) -> Clip {
    let mut clip = Clip::new(1, curves.len(), 1.0).unwrap();
    frames.iter().for_each(|values| clip.push_frame(&[Transform::IDENTITY], values).unwrap());
    clip.set_curves(curves.iter().copied()).unwrap();
    clip.set_name(name);
    clip
}

#[test]
fn a_face_plays_from_a_pack_by_its_curves_names() {
    let mut pack = Pack::new(skeleton(&[None], &[Transform::IDENTITY])).unwrap();
    for clip in [
        face("talk", &[("Jaw", 0.0), ("Smile", 0.25)], &[&[0.0, 0.5], &[1.0, 0.5]]),
        face("wink", &[("Eye", 1.0), ("Smile", 0.25)], &[&[0.0, 1.0]]),
    ] {
        pack.push(CompactClip::new(&clip, pack.skeleton()).unwrap()).unwrap();
    }
    let pack = Pack::from_bytes(&pack.to_bytes()).unwrap();
    assert_eq!(pack.skeleton().curve_names(), ["Jaw", "Smile", "Eye"]);
    let (talk, wink) = (pack.clip("talk").unwrap(), pack.clip("wink").unwrap());
    let names = [("Tail", 0.0), ("Jaw", 0.0), ("Jaw", 0.0), ("Jaw", 0.0), ("Jaw", 0.0)];
    let chew = face("", &names, &[&[9.0, 0.25, 0.25, 0.25, 0.25]]);

    let talk = Layer::new(Mode::Absolute, talk, 1.0).at(0.5, Wrap::Clamp);
    let cases = [
        (vec![], [0.0, 0.25, 1.0]),
        (vec![talk.with_mask(&[0.0])], [0.5, 0.5, 1.0]),
        (vec![talk, Layer::new(Mode::Absolute, wink, 1.0)], [0.5, 0.75, 0.0]),
        (vec![Layer::new(Mode::Override, wink, 0.5), talk], [0.5, 0.75, 0.5]),
        (vec![talk, Layer::new(Mode::Additive, &chew, -0.25)], [0.25, 0.5, 1.0]),
        (vec![talk, Layer::new(Mode::Override, pack.skeleton().rest(), 1.0)], [0.5, 0.5, 1.0]),
    ];
    let (mut animator, mut values) = (Animator::new(pack.skeleton()), [7.0; 3]);
    assert_wrong_length(animator.curves(&[talk], &mut [0.0; 2]), "out", 3, 2);
    assert!(animator.curves(&[talk, talk.at(f64::NAN, Wrap::Loop)], &mut values).is_err());
    assert_eq!(values, [7.0; 3]);
    for (layers, expected) in cases {
        assert_eq!(allocations_in(|| animator.curves(&layers, &mut values).unwrap()), 0);
        assert_eq!(values, expected);
    }
}
