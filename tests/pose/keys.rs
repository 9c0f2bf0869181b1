//! Clips from timed keys, additive clips and skins.

use blendlane::pose::Interpolation::{self, Cubic, Linear, Step};
use blendlane::pose::{
    Animator, Clip, KeyTrack, Layer, Matrix, Pose, Resampler, Skeleton, Skin, Target, Transform,
    Wrap,
};
use blendlane::{Error, Mode};

use crate::common::quat::{Z, about};
use crate::support::*;

fn arm() -> Skeleton {
    skeleton(&[None, Some(0)], &[moved([0.0, 1.0, 0.0]), moved([1.0, 0.0, 0.0])])
}

/// Keys for the first joint's X, at times that have been through an `f32`.
fn slide(interpolation: Interpolation, times: &[f64], xs: &[f32]) -> [KeyTrack; 1] {
    let times: Vec<f64> = times.iter().map(|&time| f64::from(time as f32)).collect();
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    [KeyTrack::new(Target::Translation(0), interpolation, times, values).unwrap()]
}

fn joint_at(clip: &Clip, time: f64) -> Transform {
    let mut pose = Pose::new(2);
    clip.sample(time, Wrap::Clamp, &mut pose).unwrap();
    pose.get(0).unwrap()
}

#[test]
fn even_keys_keep_their_own_rate_and_values_wherever_they_start() {
    for (rate, first, count) in [(24.0, 0, 25), (24.0, 1, 15), (60.0, -7, 9000), (29.97, 0, 500)] {
        let times: Vec<_> = (first..first + count).map(|key| f64::from(key) / rate).collect();
        let xs: Vec<_> = (0..count).map(|key| (key % 2) as f32).collect();
        let clip = Clip::from_keys(&arm(), &slide(Linear, &times, &xs)).unwrap();
        assert_close([clip.rate()], [rate], 1e-5);
        assert_eq!(clip.frame_count(), xs.len());
        for (frame, x) in xs.into_iter().enumerate() {
            assert_close(
                clip.frame(frame).unwrap().get(0).unwrap().translation,
                [x, 0.0, 0.0],
                1e-4,
            );
        }
    }
}

#[test]
fn sparse_uneven_and_cubic_keys_are_followed_between_frames() {
    let cases = [
        slide(Linear, &[0.0, 0.8, 1.0, 1.2, 1.5], &[0.0, 0.0, 10.0, 0.0, 0.0]),
        slide(Linear, &[0.0, 0.505, 0.515, 0.525, 1.0], &[0.0, 0.0, 5.0, 0.0, 0.0]),
        slide(Linear, &[0.0, 0.31416, 1.0], &[0.0, 0.02, 0.0]),
        slide(Cubic, &[0.0, 1.0], &[0.0, 0.0, 3.0, -2.0, 1.0, 0.0]),
    ];
    for tracks in cases {
        let clip = Clip::from_keys(&arm(), &tracks).unwrap();
        for time in (0..1000).map(|step| f64::from(step) / 1000.0) {
            let mut exact = [Transform::IDENTITY];
            tracks[0].sample(time, &mut exact, &mut []).unwrap();
            assert_close(joint_at(&clip, time).translation, exact[0].translation, 2e-4);
        }
    }
    let cubic = slide(Cubic, &[0.0, 1.0], &[0.0, 0.0, 3.0, -2.0, 1.0, 0.0]);
    assert_eq!(joint_at(&Clip::from_keys(&arm(), &cubic).unwrap(), 0.5).translation[0], 1.125);
    assert_eq!(Resampler::new(&cubic).unwrap().rate_within(&arm(), Some(0.1)), 30.0);
}

#[test]
fn step_keys_hold_and_what_has_no_keys_stays_at_rest() {
    let turns = [0.0, 90.0, 0.0].map(|degrees| about(Z, degrees));
    let tracks = [
        KeyTrack::new(Target::Rotation(0), Step, [0.0, 0.5, 1.0], turns.as_flattened()).unwrap(),
        KeyTrack::new(Target::Curve(0), Linear, [0.0, 1.0], [0.0, 1.0, 4.0, 3.0]).unwrap(),
    ];
    let (clip, mut curves) = (Clip::from_keys(&arm(), &tracks).unwrap(), [0.0; 2]);
    assert_eq!(joint_at(&clip, 0.499), moved([0.0, 1.0, 0.0]));
    assert_close(joint_at(&clip, 0.5).rotation, turns[1], 1e-6);
    clip.sample_curves(0.5, Wrap::Clamp, &mut curves).unwrap();
    assert_eq!((clip.mask(), curves), (&[1.0, 0.0][..], [2.0; 2]));
}

#[test]
fn bad_keys_are_refused() {
    let made = |tracks: [KeyTrack; 1]| Clip::from_keys(&arm(), &tracks).unwrap_err().to_string();
    assert!(made(slide(Linear, &[0.0, 2.0, 1.0], &[0.0; 3])).contains("key 2 goes backward"));
    assert!(made(slide(Linear, &[0.0], &[f32::NAN])).contains("`values` is NaN"));
    assert!(made(slide(Linear, &[0.0, 1e30], &[0.0, 1.0])).contains("frames"));
    assert!(made(slide(Step, &[0.0], &[0.0]).map(|track| track.with_index(2))).contains("`joint`"));
    assert!(KeyTrack::new(Target::Scale(0), Cubic, [0.0], [1.0; 3]).is_err());
    assert!(KeyTrack::new(Target::Curve(0), Step, [], []).is_err());
}

#[test]
fn an_additive_clip_on_its_reference_gives_its_source() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let [reference, source] = [(); 2].map(|()| random_joints(rng, 2, 0.0));
    let (mut clip, reference) = (Clip::new(2, 1, 1.0).unwrap(), Pose::from_transforms(&reference));
    clip.push_frame(&source, &[0.75]).unwrap();
    clip.make_additive(&reference, &[0.25]).unwrap();
    assert_eq!(clip.make_additive(&reference, &[0.25]), Err(Error::AlreadyAdditive));
    assert_eq!(clip.reference(), Some((&reference, &[0.25][..])));

    let layers =
        [Layer::new(Mode::Absolute, &reference, 1.0), Layer::new(Mode::Additive, &clip, 1.0)];
    let mut pose = Pose::new(2);
    Animator::new(&arm()).local_pose(&layers, &mut pose).unwrap();
    assert_near_joints(&pose.iter().collect::<Vec<_>>(), &source, 1e-5);
    assert_eq!(clip.frame_curves(0), Some(&[0.5][..]));
}

#[test]
fn a_skins_matrices_come_in_its_own_order() {
    let shift = |x| [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [x, 0., 0., 1.]];
    let skin =
        Skin::new("", &arm(), vec![1, 0, 1], vec![shift(4.0), shift(2.0), shift(0.0)]).unwrap();
    let mut matrices = [Matrix::default(); 3];
    Animator::new(&arm()).skin_matrices(&[], &skin, &mut matrices).unwrap();
    assert_eq!(matrices.map(|matrix| [matrix[3][0], matrix[3][1]]), [[5., 1.], [2., 1.], [1., 1.]]);

    assert!(Skin::new("", &arm(), vec![2], vec![shift(0.0)]).is_err());
    let other = skeleton(&[None], &[Transform::IDENTITY]);
    assert!(Animator::new(&other).skin_matrices(&[], &skin, &mut matrices).is_err());
}
