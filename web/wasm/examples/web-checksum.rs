//! Prints the checksums that `../../test/checksum.test.js` must get from the npm package.

use blendlane::pack::Pack;
use blendlane::player::{Playback, Rig, Stage};
use blendlane::pose::Matrix;
use blendlane::{Accumulator, Mode, Weights};

/// FNV-1a on whole numbers. The script's matrix products turn −0 into 0, so this does too.
fn fold(sum: u32, numbers: &[f32]) -> u32 {
    numbers
        .iter()
        .fold(sum, |sum, number| (sum ^ (number + 0.0).to_bits()).wrapping_mul(16_777_619))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut accumulator, mut out) = (Accumulator::<f32>::new(100)?, [0.5; 100]);
    for (batch, mode) in (1..).zip([Mode::Absolute, Mode::Relative, Mode::Additive, Mode::Override])
    {
        let channels: Vec<u16> = (0..150).map(|at| at * (2 * batch - 1) % 100).collect();
        let shares =
            |of: u16| (0..150).map(|at| f32::from(at % of) / f32::from(of)).collect::<Vec<_>>();
        accumulator.add(mode, &channels, &shares(13 + batch), Weights::PerInput(&shares(7)))?;
    }
    accumulator.combine_in_place(&mut out)?;
    println!("{}", fold(0, &out));

    let path = std::env::args().nth(1).ok_or("name a pack with a walk and a run")?;
    let mut rig = Rig::new(Pack::from_bytes(&std::fs::read(path)?)?);
    let (body, gaits, run) = (rig.body(), rig.add_gaits(&["walk", "run"])?, rig.clip("run")?);
    let mut matrices = vec![Matrix::default(); rig.skeleton().len()];
    let mut stage = Stage::new(rig);
    let (mut player, mut sum, joints) = (stage.spawn(), 0, matrices.len());
    player.play(body, gaits, 0.0)?;
    for frame in 0..240 {
        player.steer(body, [0.0, 0.0, 100.0 + frame as f32], 0.1)?;
        if frame == 100 {
            player.play(body, run.with_playback(Playback::Once), 0.2)?;
        }
        stage.step(&mut player, 1.0 / 60.0)?;
        stage.model_matrices(&[&player], &mut matrices, joints)?;
        sum = fold(sum, matrices.as_flattened().as_flattened());
    }
    println!("{sum}");
    Ok(())
}
