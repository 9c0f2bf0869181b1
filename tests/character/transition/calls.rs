//! What every call keeps to: the same bits, no allocation, and no harm from bad input.

use super::*;

#[test]
fn every_back_end_gives_the_same_bits_and_leaves_padding_alone() {
    for seed in 0..CASES {
        let (mut rng, motions) = motions(seed);
        let joints = motions[0].0.len();
        let mask: Vec<f32> = (0..joints).map(|_| 2.0 * rng.f32() - 0.5).collect();
        let play = |backend| {
            let (mut transition, mut shown) = (Transition::new(joints), Vec::new());
            transition.set_backend(backend).unwrap();
            for (index, motion) in motions.iter().enumerate() {
                let (now, next) = (motion.at(0.0), motion.at(FRAME));
                let gap = if index == 2 { 0.0 } else { FRAME };
                transition.start_masked(&now, &next, gap, 0.1, &Shifted::new(&mask, 1)).unwrap();
                for time in [FRAME, 0.0] {
                    let mut floats = Shifted::new(&vec![7.0; Pose::float_count(joints)], index);
                    let mut pose = PoseMut::from_floats(&mut floats, joints).unwrap();
                    for (joint, transform) in motion.at(time).iter().enumerate() {
                        pose.set(joint, transform).unwrap();
                    }
                    transition.apply(FRAME, pose).unwrap();
                    let padding = floats.iter().filter(|&&float| float == 7.0).count();
                    assert_eq!(padding, floats.len() - 10 * joints);
                    shown.extend(floats.iter().map(|float| float.to_bits()));
                }
            }
            shown
        };
        let scalar = play(Backend::Scalar);
        assert!(Backend::available().all(|backend| play(backend) == scalar), "seed {seed}");
    }
}

#[test]
fn a_broken_pose_does_not_outlive_its_switch() {
    let (_, [old, new, ..]) = motions(0);
    let nothing =
        Transform { rotation: [0.0; 4], translation: [f32::NAN; 3], scale: [f32::INFINITY; 3] };
    let mut player = Player::new(&old, FRAME);
    player.poses.apply(FRAME, &mut Pose::from_transforms(&[nothing])).unwrap();
    player.curves.apply(FRAME, &mut [f32::NAN]).unwrap();
    player.switch(&new, FRAME, 0.3, None);
    assert_eq!(player.step(FRAME), new.at(FRAME));
}

#[test]
fn playing_and_copying_allocate_nothing() {
    let (_, [old, new, ..]) = motions(20);
    let mut player = Player::new(&old, FRAME);
    player.switch(&new, FRAME, 0.3, None);
    let (mut pose, mut values) = (new.at(0.0), xs(&new.at(0.0)));
    let mut copy =
        Player { poses: Transition::new(40), curves: CurveTransition::new(40), ..player };
    let (mut kept, larger) = (Pose::new(40), Pose::new(40));
    let allocations = allocations_in(|| {
        for gap in [FRAME, 0.0] {
            player.poses.start(&pose, &pose, gap, 0.3).unwrap();
            player.curves.start(&values, &values, gap, 0.3).unwrap();
        }
        player.poses.apply(FRAME, &mut pose).unwrap();
        player.curves.apply(FRAME, &mut values).unwrap();
        copy.poses.clone_from(&player.poses);
        copy.curves.clone_from(&player.curves);
        [&pose, &larger, &pose].into_iter().for_each(|source| kept.clone_from(source));
    });
    assert_eq!((allocations, kept.as_floats()), (0, pose.as_floats()));
    let [copied, original] = [copy, player].map(|mut player| {
        player.switch(&old, FRAME, 0.3, None);
        bits(&player.step(0.1))
    });
    assert_eq!(copied, original);
}

#[test]
fn a_refused_call_changes_nothing() {
    let (_, [old, new, ..]) = motions(2);
    let mut player = Player::new(&old, FRAME);
    player.switch(&new, FRAME, 0.3, None);
    let before = player.clone();
    let Player { poses, curves, .. } = &mut player;
    let (mut pose, mut small, mut values) = (Pose::new(3), Pose::new(2), [0.0; 3]);

    assert_wrong_length(poses.apply(FRAME, &mut small), "pose", 3, 2);
    assert_wrong_length(poses.start(&small, &pose, FRAME, 1.0), "at_switch", 3, 2);
    assert_wrong_length(poses.start(&pose, &small, FRAME, 1.0), "nearby", 3, 2);
    assert_wrong_length(poses.start_masked(&pose, &pose, FRAME, 1.0, &[]), "mask", 3, 0);
    assert_wrong_length(curves.apply(FRAME, &mut []), "values", 3, 0);
    assert_wrong_length(curves.start(&[], &values, FRAME, 1.0), "at_switch", 3, 0);
    assert_wrong_length(curves.start(&values, &[], FRAME, 1.0), "nearby", 3, 0);
    assert_wrong_length(curves.start_masked(&values, &values, FRAME, 1.0, &[]), "mask", 3, 0);
    for (gap, duration, message) in [
        (f64::NAN, 1.0, "`nearby_seconds` is NaN, but must be finite"),
        (FRAME, f64::INFINITY, "`duration` is inf, but must be finite"),
        (FRAME, -0.5, "`duration` is -0.5, but must not be negative"),
        (FRAME, 1e30, "`duration` is 1e30, but its size must be at most 1000000.0"),
    ] {
        assert_eq!(poses.start(&pose, &pose, gap, duration).unwrap_err().to_string(), message);
        assert_eq!(curves.start(&values, &values, gap, duration).unwrap_err().to_string(), message);
    }
    assert!(matches!(poses.apply(f64::NAN, &mut pose), Err(Error::NotFinite { .. })));
    assert!(matches!(curves.apply(-FRAME, &mut values), Err(Error::Negative { .. })));

    assert_eq!((pose, values), (Pose::new(3), [0.0; 3]));
    let [refused, untouched] = [player, before].map(|mut player| {
        player.switch(&old, FRAME, 0.3, None);
        bits(&player.step(0.1))
    });
    assert_eq!(refused, untouched);
}
