//! What drives a character: blend spaces, transitions, one-shot events and saved groups.

use blendlane::pose::{CurveTransition, Pose, Transition};
use blendlane::sync::{Event, Group, Track};
use blendlane::{BlendSpace, Error};

use crate::{JOINTS, Work};

pub fn run(work: &mut Work) -> Result<(), Error> {
    blend_spaces(work)?;
    transitions(work)?;
    events(work)
}

fn blend_spaces(work: &mut Work) -> Result<(), Error> {
    let mut samples = work.many(9, Work::floats::<2>);
    let (plain, ring) = (BlendSpace::new(&samples)?, BlendSpace::polar(&samples)?);
    samples[0] = [0.0; 2];
    for space in [plain, ring, BlendSpace::polar(&samples)?] {
        for scale in [0.01, 1.0, 3.0].repeat(10) {
            let mut weights = [0.0; 9];
            space.weights([scale * work.float(), scale * work.float()], &mut weights)?;
            work.record(&weights);
        }
    }
    Ok(())
}

fn transitions(work: &mut Work) -> Result<(), Error> {
    let (mut poses, mut curves) = (Transition::new(JOINTS), CurveTransition::new(JOINTS));
    poses.set_backend(work.backend)?;
    for frame in 0..40 {
        let mut pose = || Pose::from_transforms(&work.many(JOINTS, Work::transform));
        let (mut pose, at_switch) = (pose(), pose());
        let [mut values, values_at_switch] = [(); 2].map(|()| work.many(JOINTS, Work::float));
        let (seconds, duration) = (work.rng.f64() / 20.0, work.rng.f64() / 4.0);
        if frame % 8 == 2 {
            // Every other such switch leaves the new motion's velocity to be measured.
            let seconds = if frame % 16 == 2 { seconds } else { 0.0 };
            poses.start(&at_switch, &pose, seconds, duration)?;
            curves.start(&values_at_switch, &values, seconds, duration)?;
        } else if frame % 8 == 3 {
            let mask = work.many(JOINTS, Work::weight);
            poses.start_masked(&at_switch, &pose, seconds, duration, &mask)?;
            curves.start_masked(&values_at_switch, &values, seconds, duration, &mask)?;
        }
        poses.apply(seconds, &mut pose)?;
        curves.apply(seconds, &mut values)?;
        work.record(&pose.iter().collect::<Vec<_>>());
        work.record(&values);
    }
    Ok(())
}

fn events(work: &mut Work) -> Result<(), Error> {
    let (mut saved, mut restored) = (Group::new(), Group::new());
    // The third clip keeps its own clock.
    for hashes in [[0, 1], [1, 0], [2, 3]] {
        let duration = 1.0 + work.rng.f64();
        let times = [work.rng.f64(), duration];
        let track =
            Track::new(duration, [0, 1].map(|i| Event::from_hashes(times[i], hashes[i], 0)))?;
        let mut time = 0.0;
        for _ in 0..10 {
            let step = track.step_once(time, work.float().into())?;
            work.record(&step.crossings().map(|index| index as u32).collect::<Vec<_>>());
            time = step.end();
        }
        saved.join(&track, false, work.rng.f32())?;
        restored.join(&track, false, 0.0)?;
        saved.step(work.float().into())?;
        restored.restore(&saved.to_bytes())?;
        restored.step(work.float().into())?;
        work.record(&restored.to_bytes());
    }
    Ok(())
}
