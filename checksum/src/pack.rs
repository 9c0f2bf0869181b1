//! A pack's bytes: one that is made here, and the committed one loaded and played.

use blendlane::pack::{Error, Pack};
use blendlane::pose::{Axis, Clip, CompactClip, Pose, RootMotion, RootSettings, Wrap};
use blendlane::sync::{Event, TwoStringEvent};

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Error> {
    let mut pack = Pack::from_bytes(include_bytes!("../../tests/pack/builtin-1.blendlane"))?;
    let joints = pack.skeleton().len();
    let mut clip = Clip::new(joints, 1, 7.0)?;
    for _ in 0..12 {
        clip.push_frame(&work.many(joints, Work::unscaled), &[work.float()])?;
    }
    let settings = RootSettings::new(9, Axis::Y).with_wrap(Wrap::Loop).with_calm_heading(0.6);
    RootMotion::extract_with(&mut clip, pack.skeleton(), &settings.with_straightening(99.0))?;
    clip.close_loop();
    clip.set_name("made");
    clip.set_curves([("curve", work.float())])?;
    clip.set_events([Event::new(work.rng.f64(), &TwoStringEvent::new("left"))])?;
    pack.push(CompactClip::new(&clip, pack.skeleton())?)?;
    let bytes = pack.to_bytes();
    work.record(&bytes);

    let mut pose = Pose::new(joints);
    for packed in Pack::from_bytes(&bytes)?.clips() {
        let time = 9.0 * work.rng.f64();
        packed.sample(time, Wrap::Loop, &mut pose)?;
        if let Some(motion) = packed.root_motion() {
            motion.place(motion.step(0.0, time, Wrap::Loop)?, &mut pose)?;
        }
        work.record(&pose.iter().collect::<Vec<_>>());
    }
    Ok(())
}
