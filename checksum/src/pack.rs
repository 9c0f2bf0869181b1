//! The committed pack with a clip that is made here: its bytes, its root motion and a player of it.

use core::error::Error;

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::player::{Playback, Rig, Stage};
use blendlane::pose::{
    Axis, Clip, CompactClip, Matrix, Pose, RootMotion, RootSettings, RootStep, Wrap,
};

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Box<dyn Error>> {
    let mut pack = Pack::from_bytes(include_bytes!("../../tests/pack/builtin-1.blendlane"))?;
    let joints = pack.skeleton().len();
    let mut clip = Clip::new(joints, 1, 7.0)?;
    for _ in 0..12 {
        clip.push_frame(&work.many(joints, Work::unscaled), &[work.float()])?;
    }
    let settings = RootSettings::new(9, Axis::Y).with_wrap(Wrap::Loop).with_calm_heading(0.6);
    RootMotion::extract_with(&mut clip, pack.skeleton(), &settings.with_straightening(99.0))?;
    clip.close_loop();
    clip.set_curves([("curve", work.float())])?;
    pack.push(CompactClip::new(&clip, pack.skeleton())?)?;
    let bytes = pack.to_bytes();
    work.record(&bytes);

    let (pack, mut pose) = (Pack::from_bytes(&bytes)?, Pose::new(joints));
    for packed in pack.clips() {
        let time = 9.0 * work.rng.f64();
        packed.sample(time, Wrap::Loop, &mut pose)?;
        if let Some(motion) = packed.root_motion() {
            let [far, near] = [time, 0.3].map(|end| motion.step(0.0, end, Wrap::Loop));
            let blended = RootStep::blend(Axis::Y, [(far?, 0.3), (near?, 0.6)])?;
            motion.place(blended.then(far?)?, &mut pose)?;
        }
        work.record(&pose.iter().collect::<Vec<_>>());
    }
    play(work, Rig::new(pack))
}

/// A player under random commands: its poses, steps, events and saved bytes.
fn play(work: &mut Work, mut rig: Rig) -> Result<(), Box<dyn Error>> {
    let slots = [rig.body(), rig.add_slot(Mode::Override, "Chest")?];
    let once = rig.clip("run")?.with_playback(Playback::Once);
    let motions = [rig.add_gaits(&["walk", "run"])?, rig.clip("walk")?.with_speed(-0.7), once];
    let mut matrices = vec![Matrix::default(); rig.skeleton().len()];
    let mut stage = Stage::new(rig);
    stage.set_backend(work.backend)?;
    let mut player = stage.spawn();
    for _ in 0..80 {
        let (slot, fade) = (slots[work.below(2)], work.rng.f64());
        match work.below(6) {
            0 => player.play(slot, motions[work.below(3)], fade)?,
            1 => player.steer(slot, [(); 3].map(|()| 200.0 * work.float()), fade)?,
            _ => {}
        }
        let step = stage.step(&mut player, work.rng.f64() / 8.0)?;
        work.record(&step.root().translation());
        step.events().iter().for_each(|event| work.record(&[event.hash()]));
        let bytes = stage.save(&player)?;
        player = stage.restore(&bytes)?;
        stage.model_matrices(&[&player], &mut matrices, stage.rig().skeleton().len())?;
        work.record(&matrices);
        work.record(&bytes);
    }
    Ok(())
}
