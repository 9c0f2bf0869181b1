//! A player that a release saved.

use blendlane::Mode;
use blendlane::pack::Pack;
use blendlane::player::{Playback, Player, Rig, Stage};
use blendlane::pose::Matrix;

// Never write this again: every later release must read it.
/// The player of `mid_switch`.
const VERSION_1: &[u8] = include_bytes!("player-1.bin");

/// Steered gaits, a fading one-shot with an open event, and a command that waits for the next step.
fn mid_switch() -> Result<(Stage, Player), Box<dyn std::error::Error>> {
    let mut rig = Rig::new(Pack::from_bytes(include_bytes!("../pack/builtin-1.blendlane"))?);
    let (body, arms) = (rig.body(), rig.add_slot(Mode::Override, "Spine")?);
    let (gaits, walk, run) =
        (rig.add_gaits(&["walk", "run"])?, rig.clip("walk")?, rig.clip("run")?);
    let lean = rig.add_masked_slot(Mode::Override, &[0.25; 21])?;
    rig.add_event("run", "swing", 0.05..=0.4)?;
    let mut stage = Stage::new(rig);
    let mut player = stage.spawn();
    player.play(body, gaits, 0.0)?;
    player.steer(body, [0.0, 0.0, 150.0], 0.0)?;
    stage.step(&mut player, 0.7)?;
    player.steer(body, [20.0, 0.0, 250.0], 1.0)?;
    player.play(arms, run.with_playback(Playback::Once), 0.3)?;
    stage.step(&mut player, 0.1)?;
    player.play(lean, walk.with_playback(Playback::PingPong).with_speed(-0.5), 0.2)?;
    Ok((stage, player))
}

#[test]
fn version_1_plays_on_as_the_player_that_wrote_it() {
    let (mut stage, original) = mid_switch().unwrap();
    let mut players = [stage.restore(VERSION_1).unwrap(), original];
    let mut ends = 0;
    for _ in 0..90 {
        let [restored, original] = players.each_mut().map(|player| {
            let step = stage.step(player, 1.0 / 60.0).unwrap();
            (step.root().translation(), step.events().to_vec())
        });
        assert!((0..3).all(|axis| (restored.0[axis] - original.0[axis]).abs() < 1e-3));
        assert_eq!(restored.1, original.1);
        ends += restored
            .1
            .iter()
            .filter(|event| event.is("swing") && event.slot() != stage.rig().body())
            .count();
        let mut matrices = [Matrix::default(); 42];
        stage.model_matrices(&players, &mut matrices, 21).unwrap();
        let (restored, original) = matrices.as_flattened().as_flattened().split_at(21 * 16);
        assert!(restored.iter().zip(original).all(|(a, b)| (a - b).abs() < 1e-2));
    }
    assert_eq!(ends, 1);
}
