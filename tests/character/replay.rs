//! Random commands: no pop, no allocation, and an exact replay from any frame.

use blendlane::player::{Motion, Phase, Playback, Player, Slot, Stage};
use blendlane::pose::Matrix;
use blendlane::{Error, Mode, RestoreFault};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::figure::{self, FRAME};

struct Game {
    stage: Stage,
    slots: [Slot; 5],
    motions: Vec<Motion>,
    weights: [f32; 3],
}

/// All that a frame gives: the matrices, the smile, the root step, and a hash of the events.
type Shown = ([Matrix; 6], f32, [f64; 3], u64);

impl Game {
    fn new() -> Self {
        let mut rig = figure::rig();
        rig.add_event("wave", "reach", 0.25..=0.75).unwrap();
        rig.add_event("walk", "swing", 0.0..=1.0).unwrap();
        let slots = [
            rig.body(),
            rig.add_slot(Mode::Override, "spine").unwrap(),
            rig.add_masked_slot(Mode::Override, &[1.0; 6]).unwrap(),
            rig.add_masked_slot(Mode::Override, &[0.0, 1.0, 0.0, 0.0, 1.0, 1.0]).unwrap(),
            rig.add_masked_slot(Mode::Additive, &[0.0; 6]).unwrap(),
        ];
        let mut motions = Vec::from_iter(
            rig.pack().clips()[..9].iter().map(|clip| rig.clip(clip.name()).unwrap()),
        );
        let gaits = rig.add_gaits(&["idle", "walk", "run", "strafe", "treadmill"]).unwrap();
        motions.extend([gaits, gaits, rig.add_gaits(&["walk", "run"]).unwrap()]);
        motions.extend(rig.keep_in_step(&[gaits, motions[1], motions[2]]).unwrap());
        Self { stage: Stage::new(rig), slots, motions, weights: [0.0, 0.9, 1.0] }
    }

    fn command(&self, player: &mut Player, rng: &mut Rng) {
        let (slot, fade) = (rng.choice(self.slots).unwrap(), 0.2 + 0.3 * rng.f64());
        let motion = *rng.choice(&self.motions).unwrap();
        let speed = rng.choice([1.0, 1.0, 0.0, -1.0, 1.5]).unwrap();
        let playback = rng.choice([Playback::Hold, Playback::PingPong, Playback::Once]).unwrap();
        match rng.u8(..60) {
            0..3 => player.play(slot, motion.with_speed(speed), fade),
            3 => player.play(slot, motion.with_playback(playback).with_start(rng.f64()), fade),
            4 => player.stop(slot, fade),
            9 => player.hand_back(slot, fade),
            5 => player.set_weight(slot, rng.choice(self.weights).unwrap(), fade),
            6..9 => player.steer(slot, [(); 3].map(|()| 6.0 * rng.f32() - 3.0), fade),
            _ => Ok(()),
        }
        .unwrap();
    }

    fn show(&mut self, player: &mut Player, seconds: f64) -> Shown {
        let step = self.stage.step(player, seconds).unwrap();
        let mix = |hash: u64, event: &blendlane::player::Fired| {
            hash.rotate_left(7) ^ event.hash() ^ event.phase() as u64
        };
        let (root, events) = (step.root().translation(), step.events().iter().fold(0, mix));
        let (mut matrices, mut smile) = ([Matrix::default(); 6], [0.0]);
        self.stage.model_matrices(&[&*player], &mut matrices, 6).unwrap();
        self.stage.curves(&[&*player], &mut smile, 1).unwrap();
        (matrices, smile[0], root, events)
    }

    /// A frame that follows from its number alone. One in eight is paused.
    fn frame(&mut self, player: &mut Player, number: u64) -> Shown {
        let rng = &mut Rng::with_seed(number);
        let shown = self.show(player, if rng.u8(..8) == 0 { 0.0 } else { FRAME });
        self.command(player, rng);
        shown
    }
}

fn distance(a: &Shown, b: &Shown) -> f32 {
    let floats = |shown: &Shown| shown.0.into_iter().flatten().flatten().chain([shown.1]);
    floats(a).zip(floats(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn random_commands_show_no_pop() {
    // Any mix of two rotations jumps as they pass half a turn apart, so the spin is never mixed.
    let mut without_spin = Game::new();
    _ = without_spin.motions.remove(7);
    check_for_pops(without_spin);
    check_for_pops(Game { weights: [0.0, 1.0, 1.0], ..Game::new() });
}

fn check_for_pops(mut game: Game) {
    let rng = &mut Rng::with_seed(1);
    let mut player = game.stage.spawn();
    let (mut last, mut switches) = (game.show(&mut player, 0.0), 0);
    // In steps this short, any jump stands out from the fastest motion.
    for tick in 0..24_000 {
        if tick % 8 == 0 {
            game.command(&mut player, rng);
        }
        let was_fading = player.is_fading();
        let shown = game.show(&mut player, FRAME / 8.0);
        assert!(distance(&shown, &last) < 0.12, "{} at tick {tick}", distance(&shown, &last));
        (last, switches) = (shown, switches + usize::from(was_fading));
    }
    assert!(switches > 6_000);
}

#[test]
fn a_replay_from_any_frames_bytes_gives_the_same_bits() {
    let (mut game, mut elsewhere) = (Game::new(), Game::new());
    let mut player = game.stage.spawn();
    let mut frames = Vec::new();
    for number in 0..1500 {
        frames.push((game.stage.save(&player).unwrap(), game.frame(&mut player, number)));
    }
    for (first, (bytes, _)) in frames.iter().enumerate() {
        let mut player = elsewhere.stage.restore(bytes).unwrap();
        let mut matrices = [Matrix::default(); 6];
        elsewhere.stage.model_matrices(&[&player], &mut matrices, 6).unwrap();
        assert!(first == 0 || matrices == frames[first - 1].1.0, "frame {first} as restored");
        for (number, (bytes, shown)) in frames.iter().enumerate().skip(first).take(4) {
            assert!(
                elsewhere.stage.save(&player).unwrap() == *bytes,
                "frame {number} from {first}"
            );
            assert_eq!(
                elsewhere.frame(&mut player, number as u64),
                *shown,
                "frame {number} from {first}"
            );
        }
    }
}

#[test]
fn frames_switches_and_rollbacks_allocate_nothing() {
    let mut game = Game::new();
    let [mut straight, mut live] = [(); 2].map(|()| game.stage.spawn());
    let mut confirmed = live.clone();
    let allocations = allocations_in(|| {
        for number in 0..1500 {
            live.clone_from(&confirmed);
            assert_eq!(game.frame(&mut live, number), game.frame(&mut straight, number));
            confirmed.clone_from(&live);
            // It runs ahead on wrong guesses.
            (1..4).for_each(|guess| _ = game.frame(&mut live, number + 9999 * guess));
        }
    });
    assert_eq!(allocations, 0);
}

#[test]
fn every_start_has_one_end() {
    let (mut game, rng) = (Game::new(), &mut Rng::with_seed(2));
    let (mut player, mut open, mut starts) = (game.stage.spawn(), Vec::new(), 0);
    for _ in 0..20_000 {
        game.command(&mut player, rng);
        let seconds = if rng.u8(..50) == 0 { 1e3 * rng.f64() } else { FRAME };
        for event in game.stage.step(&mut player, seconds).unwrap().events() {
            let key = (event.slot(), event.hash());
            let place = open.iter().position(|&other| other == key);
            match (event.phase(), place) {
                (Phase::Start, None) => (open.push(key), starts += 1).0,
                (Phase::End, Some(place)) => _ = open.remove(place),
                (phase, _) => assert_eq!(phase, Phase::Instant),
            }
        }
    }
    game.slots.iter().for_each(|&slot| player.stop(slot, 0.0).unwrap());
    let ends = game.stage.step(&mut player, 0.0).unwrap().events().len();
    assert!(starts > 100 && ends == open.len(), "{starts} starts, {ends} ends for {open:?}");
}

#[test]
fn damaged_bytes_and_those_of_another_rig_are_refused() {
    let mut game = Game::new();
    let mut player = game.stage.spawn();
    (0..400).for_each(|number| _ = game.frame(&mut player, number));
    player.play(game.slots[0], game.motions[9].with_start(0.1), 0.5).unwrap();
    game.show(&mut player, FRAME);
    let bytes = game.stage.save(&player).unwrap();
    let other = Stage::new(figure::rig()).restore(&bytes).map(drop);
    assert_eq!(other, Err(Error::CannotRestore { fault: RestoreFault::OtherRig }));
    let (rng, mut accepted) = (&mut Rng::with_seed(3), 0);
    for at in 0..bytes.len() {
        assert!(game.stage.restore(&bytes[..at]).is_err());
        let mut damaged = bytes.clone();
        damaged[at] ^= rng.u8(1..);
        assert!(game.stage.restore(&damaged).is_err());
        // With the checksum put right, whatever is accepted must play.
        let (contents, checksum) = damaged.split_at_mut(bytes.len() - 4);
        checksum.copy_from_slice(&crc32fast::hash(contents).to_le_bytes());
        if let Ok(mut player) = game.stage.restore(&damaged) {
            accepted += 1;
            (0..3).for_each(|number| _ = game.frame(&mut player, number));
        }
    }
    assert!((1..bytes.len()).contains(&accepted));
}
