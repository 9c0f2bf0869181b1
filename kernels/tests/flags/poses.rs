use blendlane::Mode;
use blendlane::pose::{
    Animator, Axis, Clip, CompactClip, CurveTransition, Layer, Matrix, Mirror, Pose, Settings,
    SignRule, Skeleton, Source, Transition, Wrap,
};

use crate::{Watch, raises_nothing};

/// Its padding is zero, as in a buffer that a C program has cleared.
fn pose(watch: &mut Watch, joints: usize) -> Pose {
    let mut pose = Pose::new(joints);
    pose.as_floats_mut().fill(0.0);
    (0..joints).for_each(|joint| pose.set(joint, watch.transform()).unwrap());
    pose
}

fn layers<'a>(watch: &mut Watch, sources: &[Source<'a>], mask: &'a [f32]) -> Vec<Layer<'a>> {
    let (count, is_plain) = (watch.rng.usize(..5), watch.rng.bool());
    watch.many(count, |watch| {
        let mode = if is_plain { Mode::Absolute } else { Mode::ALL[watch.rng.usize(..4)] };
        let (source, weight) = (sources[watch.rng.usize(..sources.len())], watch.weight());
        // The next frame's share of 0.99999999 rounds to 1 as an `f32`.
        let time = watch.pick([0.0, 0.3, 0.99999999, 1.5, -7.0, 9.0]);
        let wrap = watch.pick([Wrap::Clamp, Wrap::Loop]);
        let layer = watch.call(|| Ok(Layer::new(mode, source, weight).at(time, wrap)));
        if is_plain || watch.rng.bool() { layer } else { layer.with_mask(mask) }
    })
}

#[test]
fn blends_of_poses_and_clips() {
    raises_nothing(12, |watch| {
        let joints = watch.pick([1, 3, 16, 21]);
        let (rest, ready, mut out) =
            (pose(watch, joints), pose(watch, joints), pose(watch, joints));
        let names = (0..joints).map(|joint| joint.to_string());
        let parents: Vec<_> = (0..joints).map(|joint| (joint > 0).then_some(joint / 2)).collect();
        let mut skeleton =
            Skeleton::new(names, &parents, &rest.iter().collect::<Vec<_>>()).unwrap();
        skeleton.add_curve("curve0", 0.0).unwrap();
        let mut clip = Clip::new(joints, 1, 1.0).unwrap();
        for frame in [&rest, &ready, &ready] {
            clip.push_frame(&frame.iter().collect::<Vec<_>>(), &[watch.float()]).unwrap();
        }
        let compact =
            CompactClip::with_tolerance(&clip, &skeleton, watch.pick([0.1, 2e-5])).unwrap();
        let mirror = Mirror::new(&skeleton, &[(0, joints - 1)], Axis::X).unwrap();
        let sources = [(&rest).into(), (&ready).into(), (&clip).into(), (&compact).into()];
        let (mut animator, mut matrices) =
            (Animator::new(&skeleton), vec![Matrix::default(); joints]);
        let (binds, mut transforms) =
            (skeleton.inverse_rest_matrices().unwrap(), rest.iter().collect::<Vec<_>>());
        animator.set_backend(watch.backend).unwrap();
        for _ in 0..60 {
            let (mask, time) = (watch.many(joints, Watch::weight), watch.float().into());
            let layers = layers(watch, &sources, &mask);
            let rule = watch.pick([SignRule::Shortest, SignRule::Rest]);
            let settings =
                Settings::new().with_backend(watch.backend).unwrap().with_sign_rule(rule);
            watch.call(|| settings.make_additive(&ready, &rest, &mut out));
            watch.call(|| settings.blend(&rest, &layers, &mut out));
            watch.call(|| settings.blend_in_place(&layers, &mut out));
            watch.call(|| skeleton.model_transforms(&ready, &mut matrices, &mut transforms));
            watch.call(|| mirror.apply(&ready, &mut out));
            watch.call(|| clip.sample(time, Wrap::Loop, &mut out));
            watch.call(|| compact.sample(time, Wrap::Loop, &mut out));
            watch.call(|| animator.local_pose(&layers, &mut out));
            watch.call(|| animator.curves(&layers, &mut [0.0]));
            watch.call(|| animator.skinning_matrices(&layers, &binds, &mut matrices));
        }
    });
}

#[test]
fn transitions() {
    raises_nothing(20, |watch| {
        let joints = watch.pick([1, 3, 16, 21]);
        let (mut poses, mut curves) = (Transition::new(joints), CurveTransition::new(joints));
        poses.set_backend(watch.backend).unwrap();
        let motions = [(); 2].map(|()| (pose(watch, joints), watch.many(joints, Watch::float)));
        for _ in 0..40 {
            let [(pose, values), (nearby, nearby_values)] =
                [(); 2].map(|()| &motions[watch.rng.usize(..2)]);
            let (seconds, fade) = (watch.pick([0.0, 0.02]), watch.pick([0.0, 0.05, 0.3]));
            let mask = watch.many(joints, Watch::weight);
            match watch.rng.u8(..5) {
                0 => {
                    watch.call(|| poses.start(pose, nearby, seconds, fade));
                    watch.call(|| curves.start(values, nearby_values, seconds, fade));
                }
                1 => {
                    watch.call(|| poses.start_masked(pose, nearby, seconds, fade, &mask));
                    watch.call(|| curves.start_masked(values, nearby_values, seconds, fade, &mask));
                }
                _ => {}
            }
            let (mut pose, mut values) = (pose.clone(), values.clone());
            watch.call(|| poses.apply(seconds, &mut pose));
            watch.call(|| curves.apply(seconds, &mut values));
        }
    });
}
