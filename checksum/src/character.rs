//! A character's frames: sync, sampling, layers, mirroring, root motion and model space.

use blendlane::pose::{
    Axis, Clip, Layer, Matrix, Mirror, Pose, RootMotion, RootStep, Settings, SignRule, Skeleton,
    Transform, Wrap,
};
use blendlane::sync::{ClipId, Event, Group, Track, TwoStringEvent};
use blendlane::{Error, Mode};

use crate::{JOINTS, Work};

struct Playing {
    clip: Clip,
    travel: RootMotion,
    id: ClipId,
}

fn join(work: &mut Work, skeleton: &Skeleton, group: &mut Group) -> Result<Playing, Error> {
    let mut clip = Clip::new(JOINTS, 5, 7.0)?;
    for _ in 0..5 + work.below(5) {
        clip.push_frame(&work.many(JOINTS, Work::transform), &work.many(5, Work::float))?;
    }
    let travel = RootMotion::extract(&mut clip, skeleton, 0, Axis::Y)?;
    clip.close_loop();
    let events = [("Left", "Right", 0.0), ("Right", "Left", 0.5)].map(|(foot, other, from)| {
        let time = (from + work.rng.f64() / 3.0) * clip.duration();
        Event::new(time, &TwoStringEvent::new(foot).with_mirror_subject(other))
    });
    let id = group.join(&Track::new(clip.duration(), events)?, work.rng.bool(), 1.0)?;
    Ok(Playing { clip, travel, id })
}

pub fn run(work: &mut Work) -> Result<(), Error> {
    let skeleton = work.skeleton(Work::transform)?;
    let pairs: Vec<_> = (1..30).map(|joint| (joint, joint + 30)).collect();
    let mirror = Mirror::new(&skeleton, &pairs, Axis::X)?;
    let (binds, mut group) = (skeleton.inverse_rest_matrices()?, Group::new());
    let playing = [(); 3].map(|()| join(work, &skeleton, &mut group));
    let playing = playing.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut sampled = vec![Pose::new(JOINTS); playing.len()];
    let [mut change, mut blended, mut out] = [(); 3].map(|()| Pose::new(JOINTS));
    let (mut matrices, mut joints) = ([Matrix::default(); JOINTS], [Transform::IDENTITY; JOINTS]);
    let mut placement = RootStep::none(Axis::Y);
    for frame in 0..40 {
        let weights = work.many(playing.len(), |work| work.rng.f32());
        for (playing, &weight) in playing.iter().zip(&weights) {
            group.set_weight(playing.id, weight)?;
        }
        group.step(f64::from(work.float()))?;
        let mut steps = Vec::new();
        for (Playing { clip, travel, id }, pose) in playing.iter().zip(&mut sampled) {
            let (step, mut curves) = (group.last_step(*id)?, [0.0; 5]);
            clip.sample(step.end(), Wrap::Loop, pose)?;
            clip.sample_curves(step.end(), Wrap::Loop, &mut curves)?;
            steps.push(travel.step(step.start(), step.start() + step.seconds(), Wrap::Loop)?);
            work.record(&curves);
            work.record(&[step.end(), step.crossings().count() as f64]);
        }
        placement =
            placement.then(RootStep::blend(Axis::Y, steps.into_iter().zip(weights.clone()))?)?;
        work.record(&placement.translation());

        let settings = Settings::new()
            .with_backend(work.backend)?
            .with_threshold(work.rng.f32() + 0.05)?
            .with_sign_rule([SignRule::Shortest, SignRule::Rest][frame % 2]);
        settings.make_additive(&sampled[0], &sampled[1], &mut change)?;
        let mask = work.many(JOINTS, Work::weight);
        let layers = sampled.iter().zip(weights).map(|(it, w)| Layer::new(Mode::Absolute, it, w));
        let mut layers: Vec<_> = layers.collect();
        for &mode in &Mode::ALL[..frame % 5] {
            let layer = Layer::new(mode, &change, work.weight());
            layers.push(if work.rng.bool() { layer.with_mask(&mask) } else { layer });
        }
        settings.blend(skeleton.rest(), &layers, &mut blended)?;
        mirror.apply(&blended, &mut out)?;
        playing[0].travel.place(placement, &mut out)?;
        settings.copy_to_transforms(&out, &mut joints)?;
        work.record(&joints);
        skeleton.model_transforms(&out, &mut matrices, &mut joints)?;
        work.record(&joints);
        skeleton.skinning_matrices(&out, &binds, &mut matrices)?;
        work.record(&matrices);
    }
    Ok(())
}
