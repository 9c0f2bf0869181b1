//! What is done to ready poses: layers, mirroring, transitions and model space.

use blendlane::pose::{
    Axis, CurveTransition, Layer, Matrix, Mirror, Pose, Settings, SignRule, Transform, Transition,
};
use blendlane::{Error, Mode};

use crate::{JOINTS, Work};

pub fn run(work: &mut Work) -> Result<(), Error> {
    let skeleton = work.skeleton(Work::transform)?;
    let pairs: Vec<_> = (1..30).map(|joint| (joint, joint + 30)).collect();
    let mirror = Mirror::new(&skeleton, &pairs, Axis::X)?;
    let binds = skeleton.inverse_rest_matrices()?;
    let (mut fade, mut curve_fade) = (Transition::new(JOINTS), CurveTransition::new(JOINTS));
    fade.set_backend(work.backend)?;
    let [mut change, mut blended, mut out] = [(); 3].map(|()| Pose::new(JOINTS));
    let (mut matrices, mut joints) = ([Matrix::default(); JOINTS], [Transform::IDENTITY; JOINTS]);
    for frame in 0..40 {
        let (poses, mask) = (work.many(3, Work::pose), work.many(JOINTS, Work::weight));
        let settings = Settings::new()
            .with_backend(work.backend)?
            .with_threshold(work.rng.f32() + 0.05)?
            .with_sign_rule([SignRule::Shortest, SignRule::Rest][frame % 2]);
        settings.make_additive(&poses[0], &poses[1], &mut change)?;
        let mut layers =
            Vec::from_iter(poses.iter().map(|it| Layer::new(Mode::Absolute, it, work.rng.f32())));
        for &mode in &Mode::ALL[..frame % 5] {
            let layer = Layer::new(mode, &change, work.weight());
            layers.push(if work.rng.bool() { layer.with_mask(&mask) } else { layer });
        }
        settings.blend(skeleton.rest(), &layers, &mut blended)?;
        mirror.apply(&blended, &mut out)?;

        let [mut curves, curves_at_switch] = [(); 2].map(|()| work.many(JOINTS, Work::float));
        let (seconds, duration) = (work.rng.f64() / 20.0, work.rng.f64() / 4.0);
        if frame % 8 == 2 {
            // Every other such switch leaves the new motion's velocity to be measured.
            let seconds = if frame % 16 == 2 { seconds } else { 0.0 };
            fade.start(&poses[2], &out, seconds, duration)?;
            curve_fade.start(&curves_at_switch, &curves, seconds, duration)?;
        } else if frame % 8 == 3 {
            fade.start_masked(&poses[2], &out, seconds, duration, &mask)?;
            curve_fade.start_masked(&curves_at_switch, &curves, seconds, duration, &mask)?;
        }
        fade.apply(seconds, &mut out)?;
        curve_fade.apply(seconds, &mut curves)?;
        work.record(&curves);

        settings.copy_to_transforms(&out, &mut joints)?;
        work.record(&joints);
        skeleton.model_transforms(&out, &mut matrices, &mut joints)?;
        work.record(&joints);
        skeleton.skinning_matrices(&out, &binds, &mut matrices)?;
        work.record(&matrices);
    }
    Ok(())
}
