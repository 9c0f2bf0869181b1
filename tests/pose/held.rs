//! Tracks that keep each frame's value until the next frame.

use blendlane::pose::{Animator, Clip, CompactClip, Layer, Source, Target, Wrap};
use blendlane::{Backend, Mode};
use fastrand::Rng;

use crate::common::quat;
use crate::motion::degrees_apart;
use crate::support::*;

const JOINTS: usize = 150;

#[test]
fn only_held_tracks_keep_their_frames_value() {
    let rng = &mut Rng::with_seed(1);
    let mut skeleton = skeleton(&[None; JOINTS], &random_joints(rng, JOINTS, 0.0));
    let mut smooth = Clip::new(JOINTS, 2, 1.0).unwrap();
    for frame in 0..3u8 {
        smooth.push_frame(&random_joints(rng, JOINTS, 0.0), &[frame.into(); 2]).unwrap();
    }
    for name in smooth.curve_names() {
        skeleton.add_curve(name, 0.0).unwrap();
    }
    let (mut clip, kinds) =
        (smooth.clone(), [Target::Translation, Target::Rotation, Target::Scale]);
    for joint in 0..JOINTS {
        kinds.iter().for_each(|kind| clip.set_held(kind(joint), true).unwrap());
        kinds.iter().for_each(|kind| clip.set_held(kind(joint), rng.bool()).unwrap());
    }
    clip.set_held(Target::Curve(1), true).unwrap();
    let compact = CompactClip::new(&clip, &skeleton).unwrap();

    let [before, between] = [1.0, 1.75]
        .map(|time| written(JOINTS, |out| smooth.sample(time, Wrap::Clamp, out).unwrap()));
    let mut poses = vec![
        written(JOINTS, |out| clip.sample(1.75, Wrap::Clamp, out).unwrap()),
        written(JOINTS, |out| compact.sample(1.75, Wrap::Clamp, out).unwrap()),
    ];
    let mut animator = Animator::new(&skeleton);
    for backend in Backend::available() {
        animator.set_backend(backend).unwrap();
        for source in [Source::from(&clip), Source::from(&compact)] {
            let layers = [Layer::new(Mode::Absolute, source, 1.0).at(1.75, Wrap::Clamp)];
            poses.push(written(JOINTS, |out| animator.local_pose(&layers, out).unwrap()));
            let mut curves = [0.0; 2];
            animator.curves(&layers, &mut curves).unwrap();
            assert!((curves[0] - 1.75).abs() < 1e-3 && curves[1] == 1.0, "{curves:?}");
        }
    }
    for (joint, actual) in poses.iter().flat_map(|pose| pose.iter().enumerate()) {
        let [translated, turned, scaled] = kinds
            .map(|kind| if clip.is_held(kind(joint)) { before[joint] } else { between[joint] });
        assert_near(actual.translation, quat::widen(translated.translation), 1e-2);
        assert!(degrees_apart(actual.rotation, turned.rotation) < 0.5);
        assert_near(actual.scale, quat::widen(scaled.scale), 1e-2);
    }
}

#[test]
fn a_track_that_the_clip_lacks_is_refused() {
    let mut clip = Clip::new(3, 1, 1.0).unwrap();
    for target in [Target::Scale(3), Target::Curve(1), Target::Rotation(usize::MAX)] {
        assert!(clip.set_held(target, true).is_err() && !clip.is_held(target));
    }
}
