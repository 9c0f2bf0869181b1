//! The rules that a player knows.

use approx::assert_abs_diff_eq;
use blendlane::player::{Phase, Playback, RigError, Stage};
use blendlane::pose::{Matrix, Pose};
use blendlane::{BlendSpace, Error, Mode};

use crate::figure::*;

const GAITS: [&str; 5] = ["idle", "walk", "run", "strafe", "treadmill"];

#[test]
fn the_figure_moves_at_the_velocity_that_is_asked_for() {
    let wanted =
        [[0., 0.], [0., 0.4], [0., 2.5], [1.5, 1.5], [0., 9.], [0., -0.7], [-3., 0.], [40., 1.]];
    for [x, z] in wanted {
        let mut rig = rig();
        let (body, gaits) = (rig.body(), rig.add_gaits(&GAITS).unwrap());
        let mut hero = Watched::new(rig);
        hero.player.play(body, gaits, 0.2).unwrap();
        hero.player.steer(body, [x, 0.0, z], 0.1).unwrap();
        let expected = [x, 0.0, z].map(f64::from);
        assert_abs_diff_eq!(hero.run(600)[..], expected[..], epsilon = 0.01);
    }
}

#[test]
fn a_planted_foot_keeps_its_place_at_any_speed() {
    let mut rig = rig();
    assert_abs_diff_eq!(rig.velocity("treadmill").unwrap()[..], [0.0, 0.0, -1.0], epsilon = 0.02);
    assert_eq!(rig.velocity("idle"), Ok([0.0; 3]));
    let (body, gaits) = (rig.body(), rig.add_gaits(&GAITS).unwrap());
    let mut hero = Watched::new(rig);
    hero.player.play(body, gaits, 0.0).unwrap();
    for speed in [-0.5, -2.0, 2.5, 6.0] {
        hero.player.steer(body, [0.0, 0.0, speed], 0.0).unwrap();
        hero.run(1);
        let mut slips = Vec::new();
        for _ in 0..600 {
            // In the hips' own space, since they swing.
            let foot = |hero: &mut Watched| {
                let mut pose = Pose::new(6);
                hero.stage.local_poses(&[&hero.player], pose.as_floats_mut(), 160).unwrap();
                pose.get(LEFT_FOOT).unwrap().translation
            };
            let (before, moved, after) = (foot(&mut hero), hero.step(0.005)[2], foot(&mut hero));
            if before[1].max(after[1]) < -0.999 {
                slips.push((moved + f64::from(after[2] - before[2])).abs() / moved.abs());
            }
        }
        slips.sort_by(f64::total_cmp);
        assert!(slips.len() > 200 && slips[slips.len() / 2] < 0.03, "{speed}: {slips:?}");
    }
}

#[test]
fn a_footfall_fires_once_and_an_idle_keeps_its_clock() {
    let mut rig = rig();
    let arms = rig.add_slot(Mode::Override, "spine").unwrap();
    let space = BlendSpace::new(&[[0.0], [1.0], [2.0]]).unwrap();
    let (body, run) = (rig.body(), rig.clip("run").unwrap());
    let speeds = rig.add_space(&["idle", "walk", "run"], space).unwrap();
    let mut hero = Watched::new(rig);
    hero.player.play(body, speeds, 0.0).unwrap();
    hero.player.play(arms, run, 0.0).unwrap();
    hero.run(90);
    assert_eq!(hero.events, [], "neither a weightless gait nor the arms put a foot down");

    hero.player.stop(arms, 0.0).unwrap();
    hero.player.steer(body, [1.5], 0.0).unwrap();
    hero.run(480);
    // Strides of 1 s and 0.6 s at equal weights take 0.8 s.
    assert_eq!((hero.heard("left"), hero.heard("right")), (10, 10));
    hero.player.steer(body, [0.0], 0.0).unwrap();
    hero.run(60);
    assert_abs_diff_eq!(hero.at(HAND)[1], 1.7 + 0.5, epsilon = 1e-3);
}

#[test]
fn a_gait_starts_in_step_with_the_one_that_it_replaces() {
    let mut rig = rig();
    let (body, [walk, run]) = (rig.body(), ["walk", "run"].map(|name| rig.clip(name).unwrap()));
    let gaits = rig.add_gaits(&GAITS).unwrap();
    let mut hero = Watched::new(rig);
    hero.player.steer(body, [1.0, 0.0, 1.0], 0.0).unwrap();
    for (turn, motion) in
        [walk, run, gaits, run, run, walk, gaits].repeat(5).into_iter().enumerate()
    {
        hero.player.play(body, motion, 0.1).unwrap();
        hero.run(7 + 3 * turn % 40);
    }
    let feet: Vec<bool> = hero.events.iter().map(|event| event.is("left")).collect();
    assert!(feet.len() > 30 && feet.windows(2).all(|pair| pair[0] != pair[1]), "{feet:?}");
}

#[test]
fn an_arm_swing_keeps_in_step_with_the_gaits_and_does_not_slow_them() {
    let mut rig = rig();
    let (body, arms) = (rig.body(), rig.add_slot(Mode::Override, "spine").unwrap());
    let [walk, dodge] = ["walk", "dodge"].map(|name| rig.clip(name).unwrap());
    let gaits = rig.add_gaits(&GAITS).unwrap();
    let [gaits, swing] = rig.keep_in_step(&[gaits, walk]).unwrap()[..] else { panic!() };
    let mut hero = Watched::new(rig);
    let time = |hero: &Watched, slot| hero.stage.time(&hero.player, slot).unwrap().unwrap();
    hero.player.play(arms, swing, 0.0).unwrap();
    hero.step(0.25);
    assert_abs_diff_eq!(time(&hero, arms), 0.25, epsilon = 1e-9);

    hero.player.play(body, gaits, 0.0).unwrap();
    hero.player.steer(body, [0.0, 0.0, 8.0], 0.0).unwrap();
    // At twice the run's pace, a stride takes 0.3 s.
    assert_abs_diff_eq!(hero.run(180)[2], 8.0, epsilon = 0.01);
    assert_abs_diff_eq!(time(&hero, arms), 0.25, epsilon = 1e-4);
    assert_eq!((hero.heard("left"), hero.heard("right")), (10, 10));
    for slot in [arms, body] {
        hero.player.play(slot, dodge, 0.0).unwrap();
        hero.run(37);
        // The left foot lands at 0.1 of the walk's cycle, and at 0.7 of the run's.
        let apart = (time(&hero, body) / 0.6 - time(&hero, arms)).rem_euclid(1.0);
        assert_abs_diff_eq!(apart, 0.6, epsilon = 1e-6);
    }
}

#[test]
fn loops_in_step_are_paced_by_their_shares_in_the_root() {
    let mut rig = rig();
    let (body, top) = (rig.body(), rig.add_masked_slot(Mode::Override, &[1.0; 6]).unwrap());
    let clips = ["walk", "run"].map(|name| rig.clip(name).unwrap());
    let [walk, run] = rig.keep_in_step(&clips).unwrap()[..] else { panic!() };
    let mut hero = Watched::new(rig);
    hero.player.play(body, walk, 0.0).unwrap();
    hero.player.play(top, run, 0.0).unwrap();
    hero.player.set_weight(top, 0.25, 0.0).unwrap();
    // Strides of 1.5 in 1 s and of 2.4 in 0.6 s.
    assert_abs_diff_eq!(hero.run(540)[2], 1.725 / 0.9, epsilon = 1e-3);
    assert_eq!((hero.heard("left"), hero.heard("right")), (10, 10));
    let shares = [body, top].map(|slot| hero.stage.root_share(&hero.player, slot));
    assert_eq!(shares, [Ok(0.75), Ok(0.25)]);
}

#[test]
fn a_rig_has_a_threshold_and_a_root() {
    for (threshold, share) in [(1.0, 0.25), (0.1, 1.0)] {
        let mut rig = rig();
        rig.set_threshold(threshold).unwrap();
        let (body, [walk, wave]) = (rig.body(), ["walk", "wave"].map(|own| rig.clip(own).unwrap()));
        let mut hero = Watched::new(rig);
        hero.stage = hero.stage.clone();
        hero.player.set_weight(body, 0.25, 0.0).unwrap();
        hero.player.play(body, walk, 0.0).unwrap();
        assert_abs_diff_eq!(hero.run(60)[2], 1.5 * share, epsilon = 1e-3);
        hero.player.play(body, wave, 0.0).unwrap();
        hero.step(0.0);
        assert_abs_diff_eq!(f64::from(hero.smile()), share, epsilon = 1e-3);
    }
    for (root, share) in [("root", 0.0), ("hand", 1.0)] {
        let mut rig = rig();
        let (arms, wave) = (rig.add_slot(Mode::Override, "spine").unwrap(), rig.clip("wave"));
        rig.set_root(root).unwrap();
        let mut hero = Watched::new(rig);
        hero.player.play(arms, wave.unwrap(), 0.0).unwrap();
        hero.step(0.0);
        assert_eq!(hero.stage.root_share(&hero.player, arms), Ok(share));
    }
}

#[test]
fn a_one_shot_hands_back_or_holds_its_end() {
    let rig = rig();
    let (body, [walk, dodge]) = (rig.body(), ["walk", "dodge"].map(|name| rig.clip(name).unwrap()));
    let mut hero = Watched::new(rig);
    hero.player.play(body, dodge, 0.0).unwrap();
    assert_abs_diff_eq!(hero.step(9.0)[..], [2.0, 0.0, 0.0], epsilon = 1e-3);
    assert_eq!(hero.player.is_playing(body, dodge), Ok(true), "there is nothing to hand back to");

    hero.player.play(body, walk, 0.0).unwrap();
    hero.player.play(body, dodge.with_speed(-2.0), 0.0).unwrap();
    assert_abs_diff_eq!(hero.step(1.25)[..], [-2.0, 0.0, 1.5], epsilon = 1e-3);
    assert_eq!(hero.player.is_playing(body, walk), Ok(true));

    hero.player.play(body, dodge.with_playback(Playback::Hold).with_start(0.25), 0.0).unwrap();
    assert_eq!(hero.player.time(body), Ok(Some(0.25)));
    assert_abs_diff_eq!(hero.step(9.0)[..], [1.0, 0.0, 0.0], epsilon = 1e-3);
    hero.player.play(body, dodge.with_playback(Playback::PingPong), 0.0).unwrap();
    assert_abs_diff_eq!(hero.step(10.875)[..], [0.5, 0.0, 0.0], epsilon = 1e-3);
}

#[test]
fn a_switch_eases_the_pose_the_curves_and_the_travel_at_any_frame_rate() {
    let play = |frames: &[f64]| {
        let rig = rig();
        let (body, [run, wave]) = (rig.body(), ["run", "wave"].map(|name| rig.clip(name).unwrap()));
        let mut hero = Watched::new(rig);
        hero.player.play(body, run, 0.3).unwrap();
        hero.step(0.2);
        let before = (hero.at(HAND), hero.smile());
        hero.player.play(body, wave.with_playback(Playback::Hold), 0.4).unwrap();
        assert_eq!((hero.at(HAND), hero.smile()), before, "a command waits for the step");
        hero.step(0.0);
        assert_abs_diff_eq!(hero.at(HAND)[..], before.0[..], epsilon = 1e-5);
        frames.iter().for_each(|&seconds| _ = hero.step(seconds));
        assert_abs_diff_eq!(hero.smile(), 0.5, epsilon = 1e-5);
        let halfway = hero.at(HAND);
        hero.step(0.3);
        assert!(!hero.player.is_fading() && hero.smile() == 1.0);
        // It ran for 0.2 s, and then took half of the fade's worth to stop.
        assert_abs_diff_eq!(hero.placement.translation()[2], 4.0 * (0.2 + 0.2), epsilon = 2e-3);
        halfway
    };
    assert_abs_diff_eq!(play(&[0.2])[..], play(&[0.01; 20])[..], epsilon = 1e-5);
}

#[test]
fn an_overriding_slots_top_joint_does_not_rock_with_the_hips() {
    let swing = |in_model_space: bool| {
        let mut rig = rig();
        let mask = rig.skeleton().mask(SPINE).unwrap();
        let arms = match in_model_space {
            true => rig.add_slot(Mode::Override, "spine"),
            false => rig.add_masked_slot(Mode::Override, &mask),
        };
        let (body, [run, wave]) = (rig.body(), ["run", "wave"].map(|name| rig.clip(name).unwrap()));
        let mut hero = Watched::new(rig);
        hero.player.play(body, run, 0.0).unwrap();
        hero.player.play(arms.unwrap(), wave, 0.0).unwrap();
        let sideways = |_| {
            assert_abs_diff_eq!(hero.run(1)[2], 4.0, epsilon = 0.01);
            hero.matrices()[SPINE][0][2].asin().abs().to_degrees()
        };
        (0..50).map(sideways).fold(0.0, f32::max)
    };
    assert!(swing(false) > 19.0 && swing(true) < 0.05, "{} {}", swing(false), swing(true));
}

#[test]
fn an_event_with_a_length_ends_once_however_its_clip_stops() {
    use Phase::{End, Start};
    let cases = [
        (Playback::Once, 1.0, 2.0, false, vec![Start, End]),
        (Playback::Once, -1.0, 2.0, false, vec![Start, End]),
        (Playback::Hold, 1.0, 0.5, true, vec![Start, End]),
        (Playback::Hold, 1.0, 0.1, true, vec![]),
        (Playback::Loop, 1.0, 1.5, false, vec![Start, End, Start]),
        (Playback::PingPong, 1.0, 2.0, false, vec![Start, End, Start, End]),
    ];
    for (playback, speed, seconds, is_stopped, expected) in cases {
        let mut rig = rig();
        rig.add_event("wave", "reach", 0.25..=0.75).unwrap();
        let (arms, wave) =
            (rig.add_slot(Mode::Override, "spine").unwrap(), rig.clip("wave").unwrap());
        let mut hero = Watched::new(rig);
        hero.player.play(arms, wave.with_playback(playback).with_speed(speed), 0.1).unwrap();
        hero.run((seconds / FRAME) as usize);
        if is_stopped {
            hero.player.stop(arms, 0.1).unwrap();
            hero.run(60);
        }
        assert!(hero.events.iter().all(|event| event.is("reach") && event.slot() == arms));
        let phases: Vec<_> = hero.events.iter().map(|event| event.phase()).collect();
        assert_eq!(phases, expected, "{playback:?} at {speed}");
    }
}

#[test]
fn a_clip_that_is_entered_within_an_event_starts_it() {
    let mut rig = rig();
    rig.add_event("idle", "breath", 1.0..=2.0).unwrap();
    let (body, [idle, dodge]) = (rig.body(), ["idle", "dodge"].map(|name| rig.clip(name).unwrap()));
    let mut hero = Watched::new(rig);
    hero.player.play(body, idle.with_start(1.2), 0.1).unwrap();
    hero.run(6);
    hero.player.play(body, dodge, 0.1).unwrap();
    hero.run(120);
    let phases: Vec<_> = hero.events.iter().map(|event| event.phase()).collect();
    assert_eq!(phases, [Phase::Start, Phase::End, Phase::Start, Phase::End]);
}

#[test]
fn asking_for_the_gaits_on_every_frame_lets_a_one_shot_play() {
    let mut rig = rig();
    let (body, dodge, gaits) =
        (rig.body(), rig.clip("dodge").unwrap(), rig.add_gaits(&GAITS).unwrap());
    let mut hero = Watched::new(rig);
    hero.player.steer(body, [0.0, 0.0, 0.02], 0.0).unwrap();
    for frame in 0..240 {
        hero.player.play(body, gaits, 0.0).unwrap();
        match frame {
            10 | 100 => hero.player.play(body, dodge, 0.0).unwrap(),
            115 => hero.player.hand_back(body, 0.0).unwrap(),
            _ => {}
        }
        hero.step(FRAME);
    }
    assert_abs_diff_eq!(hero.placement.translation()[0], 2.0 + 1.0, epsilon = 1e-2);
    assert_eq!(hero.events, [], "a crawl barely lifts a foot");
}

#[test]
fn a_switch_fades_just_the_joints_that_it_moves() {
    let mut rig = rig();
    let legs = rig.add_masked_slot(Mode::Override, &[0.0, 1.0, 0.0, 0.0, 1.0, 1.0]).unwrap();
    let (body, arms) = (rig.body(), rig.add_slot(Mode::Override, "spine").unwrap());
    let [still, wave, spin] = ["still", "wave", "spin"].map(|name| rig.clip(name).unwrap());
    let mut hero = Watched::new(rig);
    let check_for_a_jump = |hero: &mut Watched| {
        let before = hero.at(HAND);
        hero.step(0.0);
        assert_abs_diff_eq!(hero.at(HAND)[..], before[..], epsilon = 1e-4);
    };
    hero.player.play(body, still, 0.0).unwrap();
    hero.run(1);
    hero.player.play(body, wave, 1.0).unwrap();
    hero.run(3);
    hero.player.set_weight(arms, 0.0, 0.0).unwrap();
    hero.player.play(arms, wave, 0.0).unwrap();
    check_for_a_jump(&mut hero);

    hero.player.set_weight(arms, 1.0, 0.1).unwrap();
    hero.run(12);
    hero.player.play(legs, spin.with_start(0.25), 0.3).unwrap();
    check_for_a_jump(&mut hero);
}

#[test]
fn a_crowd_is_posed_at_its_stride_with_its_sockets() {
    let mut rig = rig();
    let (body, socket) = (rig.body(), rig.add_socket("hand").unwrap());
    let motions = ["walk", "wave", "still"].map(|name| rig.clip(name).unwrap());
    let mut stage = Stage::new(rig);
    let players = motions.map(|motion| {
        let mut player = stage.spawn();
        for (motion, fade) in [(motions[0], 0.0), (motion, 0.5)] {
            player.play(body, motion, fade).unwrap();
            stage.step(&mut player, 0.2).unwrap();
        }
        player
    });
    let gap: Matrix = [[7.0; 4]; 4];
    let (mut all, mut sockets, mut alone) = ([gap; 22], [gap; 3], [gap; 6]);
    stage.clone().model_matrices(&players, &mut all, 8).unwrap();
    stage.skinning_matrices(&players, &mut sockets, 1).unwrap();
    for (at, player) in players.iter().enumerate() {
        stage.model_matrices(&[player], &mut alone, 6).unwrap();
        assert_eq!((&all[8 * at..][..6], sockets[at + socket]), (&alone[..], alone[HAND]));
        let mut from_model = [gap];
        stage.skin(&alone, &mut from_model).unwrap();
        assert_eq!(from_model, [alone[HAND]]);
    }
    assert_eq!([all[6], all[7], all[15]], [gap; 3]);
    let short = Error::TooShort { argument: "out", least: 24, actual: 22 };
    assert_eq!(stage.model_matrices(&players, &mut all, 9), Err(short));
    assert!(stage.model_matrices(&players, &mut all, 5).is_err());
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let (mut own, other) = (rig(), rig());
    let message = own.clip("Wlak").unwrap_err().to_string();
    assert!(
        message.starts_with(r#"there is no clip "Wlak"; the nearest names are ["wa"#),
        "{message}"
    );
    let unknown = own.add_slot(Mode::Override, "Left_Foot");
    assert!(matches!(unknown, Err(RigError::UnknownName { near, .. }) if near[0] == "left foot"));
    assert!(own.add_event("wave", "late", 0.5..=1.5).is_err() && own.add_gaits(&[]).is_err());
    let twins = RigError::SameVelocity { clips: ["idle", "still"].map(String::from) };
    assert_eq!(own.add_gaits(&["walk", "idle", "still"]).map(drop), Err(twins));
    assert!(matches!(own.add_gaits(&["walk", "flinch"]), Err(RigError::MixedClips { .. })));
    let (on_top, flinch) =
        (own.add_slot(Mode::Additive, "spine").unwrap(), own.clip("flinch").unwrap());

    let (body, walk, foreign) =
        (own.body(), own.clip("walk").unwrap(), other.clip("walk").unwrap());
    assert!(own.keep_in_step(&[walk, foreign]).is_err() && own.set_threshold(0.0).is_err());
    let (mut hero, stranger) = (Watched::new(own), other.body());
    hero.player.play(body, walk, 0.2).unwrap();
    hero.run(5);
    let before = hero.stage.save(&hero.player).unwrap();
    let refusals = [
        hero.player.play(body, foreign, 0.2),
        hero.player.play(stranger, walk, 0.2),
        hero.player.play(on_top, walk, 0.2),
        hero.player.play(body, flinch, 0.2),
        hero.player.play(body, walk.with_speed(f64::NAN), 0.2),
        hero.player.play(body, walk.with_start(f64::INFINITY), 0.2),
        hero.player.stop(body, -1.0),
        hero.player.set_weight(body, f32::NAN, 0.0),
        hero.player.set_speed(body, 1e9),
        hero.player.steer(body, [0.0, f32::NAN], 0.1),
        hero.player.steer(body, [0.0; 4], 0.1),
        hero.stage.step(&mut hero.player, f64::NAN).map(drop),
        hero.stage.step(&mut hero.player, -0.1).map(drop),
        hero.stage.time(&hero.player, stranger).map(drop),
        hero.stage.root_share(&hero.player, stranger).map(drop),
    ];
    assert!(refusals.iter().all(Result::is_err), "{refusals:?}");
    let mut elsewhere = Stage::new(other);
    assert!(elsewhere.step(&mut hero.player, 0.1).is_err());
    assert!(elsewhere.curves(&[&hero.player], &mut [0.0], 1).is_err());
    assert_eq!(hero.stage.save(&hero.player).unwrap(), before);
}
