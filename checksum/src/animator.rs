//! An animator's frames, from compact clips, ordinary clips and ready poses.

use blendlane::pose::{
    Animator, Clip, CompactClip, Layer, Matrix, Pose, SignRule, Source, Target, Transform, Wrap,
};
use blendlane::{Error, Mode};

use crate::{JOINTS, Work, unit};

const CHARACTERS: usize = 3;

/// A clip whose joints turn by up to about `pace` radians a frame. As in real clips, few
/// translations and scales move, and some joints stand still.
fn clip(work: &mut Work, rest: &[Transform], pace: f32) -> Result<Clip, Error> {
    let (mut clip, mut joints) = (Clip::new(JOINTS, 2, 30.0)?, rest.to_vec());
    let moving = [0, work.below(JOINTS), work.below(JOINTS)];
    for _ in 0..6 {
        for joint in &mut joints[..30] {
            joint.rotation = unit(joint.rotation.map(|part| part + pace * work.float() / 8.0));
        }
        for joint in moving {
            joints[joint].translation = work.floats();
        }
        joints[moving[1]].scale = work.floats().map(|part| part / 8.0 - 1.0);
        clip.push_frame(&joints, &[work.float(), 0.5])?;
    }
    Ok(clip)
}

pub fn run(work: &mut Work) -> Result<(), Error> {
    let mut skeleton = work.skeleton(Work::unscaled)?;
    let rest: Vec<_> = skeleton.rest().iter().collect();
    skeleton.add_curve("curve1", 0.25)?;
    skeleton.add_curve("curve0", -1.0)?;
    let binds = skeleton.inverse_rest_matrices()?;
    // The animator normalises the samples of the quick clip, and not those of the slow one.
    let mut clips = [clip(work, &rest, 0.1)?, clip(work, &rest, 3.0)?, clip(work, &rest, 0.1)?];
    clips[2].set_mask(&work.many(JOINTS, |work| work.float().max(0.0)))?;
    let (mut compact, mut pose, mut curves) = (Vec::new(), Pose::new(JOINTS), [0.0; 2]);
    // At the finest tolerance some rotations need more than 16 bits, and some values stay floats.
    let mut held = clips[0].clone();
    for target in [Target::Translation(0), Target::Rotation(17), Target::Curve(0)] {
        held.set_held(target, true)?;
    }
    let tolerances = [None, None, None, Some(0.1), Some(2e-5), None];
    for (clip, tolerance) in clips.iter().chain([&clips[0], &clips[1], &held]).zip(tolerances) {
        let within = |tolerance| CompactClip::with_tolerance(clip, &skeleton, tolerance);
        clip.sample(work.rng.f64(), Wrap::Loop, &mut pose)?;
        clip.sample_curves(work.rng.f64(), Wrap::Loop, &mut curves)?;
        work.record(&[pose.as_floats(), &curves].concat());
        let clip = tolerance.map_or_else(|| CompactClip::new(clip, &skeleton), within)?;
        clip.sample(work.rng.f64(), Wrap::Loop, &mut pose)?;
        clip.sample_curves(work.rng.f64(), Wrap::Loop, &mut curves)?;
        work.record(&[pose.as_floats(), &curves, &[clip.max_error()]].concat());
        compact.push(clip);
    }
    let mut sources: Vec<Source> = compact.iter().map(Source::from).collect();
    sources.extend(clips.iter().map(Source::from).chain([Source::from(&pose)]));

    let mut animator = Animator::new(&skeleton);
    animator.set_backend(work.backend)?;
    let (mut local, mut matrices) =
        (Pose::new(JOINTS), vec![Matrix::default(); CHARACTERS * JOINTS]);
    for frame in 0..30 {
        animator.set_threshold(work.rng.f32() + 0.05)?;
        animator.set_sign_rule(if frame % 3 == 2 { SignRule::Rest } else { SignRule::Shortest });
        let (mask, is_plain) = (work.many(JOINTS, Work::weight), frame % 2 == 0);
        let layer = |work: &mut Work| {
            let mode = if is_plain { Mode::Absolute } else { Mode::ALL[work.below(4)] };
            let layer = Layer::new(mode, sources[work.below(sources.len())], work.weight())
                .at(work.float().into(), Wrap::Loop);
            if is_plain || work.rng.bool() { layer } else { layer.with_mask(&mask) }
        };
        let crowd = work.many(CHARACTERS, |work| work.many(1 + frame % 5, layer));
        animator.local_pose(&crowd[0], &mut local)?;
        work.record(&local.iter().collect::<Vec<_>>());
        animator.curves(&crowd[0], &mut curves)?;
        work.record(&curves);
        animator.crowd_matrices(&crowd, &mut matrices)?;
        work.record(&matrices);
        animator.skinning_matrices(&crowd[1], &binds, &mut matrices[..JOINTS])?;
        work.record(&matrices[..JOINTS]);
    }
    Ok(())
}
