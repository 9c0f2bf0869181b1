//! A player under random commands: its poses, steps, events and saved bytes.

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::player::{Playback, Rig, Stage};
use blendlane::pose::Matrix;

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Box<dyn core::error::Error>> {
    let mut rig =
        Rig::new(Pack::from_bytes(include_bytes!("../../tests/pack/builtin-1.blendlane"))?);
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
