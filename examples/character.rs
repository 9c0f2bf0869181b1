//! Plays each clip of a pack in turn, with smooth switches, root motion and events:
//! `cargo run --example character [FILE.blendlane]`. With no file it plays a built-in walk and run.

use blendlane::pack::Pack;
use blendlane::player::{Rig, Stage};
use blendlane::pose::{Axis, Matrix, RootStep};

const BUILT_IN: &[u8] = include_bytes!("../tests/pack/builtin-1.blendlane");
const FRAME: f64 = 1.0 / 60.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).map(std::fs::read).transpose()?;
    let rig = Rig::new(Pack::from_bytes(file.as_deref().unwrap_or(BUILT_IN))?);
    let (body, up) = (rig.body(), rig.pack().up().unwrap_or(Axis::Y));
    let mut programme = Vec::new();
    for clip in rig.pack().clips() {
        programme.push((clip.name().to_owned(), rig.clip(clip.name())?, clip.duration().max(2.0)));
    }

    let joints = rig.skeleton().len();
    let mut stage = Stage::new(rig);
    let (mut hero, mut placement) = (stage.spawn(), RootStep::none(up));
    let mut matrices = vec![Matrix::default(); joints];
    for (name, motion, seconds) in programme {
        hero.play(body, motion, 0.25)?;
        let mut footfalls = 0;
        for _ in 0..(seconds / FRAME) as usize {
            let step = stage.step(&mut hero, FRAME)?;
            placement = placement.then(step.root())?;
            footfalls += step.events().iter().filter(|e| e.is("left") || e.is("right")).count();
            // A renderer would draw these at `placement`.
            stage.model_matrices(&[&hero], &mut matrices, joints)?;
        }
        let top = matrices.iter().map(|matrix| matrix[3][up.index()]).fold(0.0, f32::max);
        let at = placement.translation();
        println!("{name}: {footfalls} footfalls; ends at {at:.2?}, and {top:.2} tall");
    }
    Ok(())
}
