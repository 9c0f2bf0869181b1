//! Switches of part of the body.

use super::*;

#[test]
fn a_mask_scales_the_new_offset_and_keeps_an_earlier_one() {
    for seed in 0..CASES {
        let (mut rng, [old, _, new, third]) = motions(seed);
        let shares = [0.0, -1.0, f32::NAN, 0.5, 1.0, 7.0];
        let mask: Vec<f32> = old.0.iter().map(|_| rng.choice(shares).unwrap()).collect();
        let [mut masked, mut whole] = from_fn(|_| Player::new(&old, FRAME));
        masked.switch(&new, FRAME, 0.3, Some(&mask));
        whole.switch(&new, FRAME, 0.3, None);
        let (shown, unmasked, target) = (masked.step(0.1), whole.step(0.1), new.at(0.1));
        for (joint, &share) in mask.iter().enumerate() {
            let [shown, unmasked, target] =
                [&shown, &unmasked, &target].map(|p| p.get(joint).unwrap());
            if share == 0.5 {
                let middle = unmasked.translation[1].midpoint(target.translation[1]);
                assert!((shown.translation[1] - middle).abs() < 1e-6, "seed {seed}");
            } else {
                assert_eq!(shown, if share >= 1.0 { unmasked } else { target }, "seed {seed}");
            }
        }

        // A mask of zeros records nothing, so on the same motion the earlier offset shows no break.
        let mut again = whole.clone();
        again.switch(&third, FRAME, 0.2, Some(&vec![0.0; mask.len()]));
        again.motion = &new;
        assert!(distance(&again.peek(1e-4), &whole.peek(1e-4)) < 4e-6, "seed {seed}");
    }
}

#[test]
fn a_masked_out_joint_keeps_its_course_and_its_end() {
    for seed in 0..CASES {
        let (mut rng, [old, new, ..]) = motions(seed);
        let mask: Vec<f32> =
            old.0.iter().map(|_| rng.choice([0.0, -1.0, f32::NAN, 0.5, 1.0]).unwrap()).collect();
        let mut alone = Player::new(&old, FRAME);
        alone.switch(&new, FRAME, 0.2, None);
        let (mut masked, every_frame) = (alone.clone(), rng.bool());
        let duration = rng.choice([0.0, 0.05, 0.3, 1.0]).unwrap();
        for frame in 1..=20 {
            if frame == 4 || every_frame {
                masked.switch(&new, FRAME, duration, Some(&mask));
            }
            let (shown, expected) = (masked.step(FRAME), alone.step(FRAME));
            for ((shown, expected), &share) in shown.iter().zip(expected.iter()).zip(&mask) {
                let limit = if frame > 12 { 0.0 } else { 1e-5 };
                let on_course = shown == expected || joint_distance(shown, expected) < limit;
                assert!(share > 0.0 || on_course, "seed {seed}, frame {frame}");
            }
        }
    }
}

#[test]
fn a_share_moves_the_end_of_a_running_fade_by_as_much() {
    for (share, frames) in [(0.0, 3), (0.1, 9), (0.5, 33), (1.0, 63)] {
        let mut curve = CurveTransition::new(1);
        curve.apply(FRAME, &mut [1.0]).unwrap();
        curve.start(&[0.0], &[0.0], FRAME, 6.0 * FRAME).unwrap();
        curve.apply(3.0 * FRAME, &mut [0.0]).unwrap();
        curve.start_masked(&[0.0], &[0.0], FRAME, 63.0 * FRAME, &[share]).unwrap();
        for _ in 0..frames {
            assert!(curve.is_running(), "share {share}");
            curve.apply(FRAME, &mut [0.0]).unwrap();
        }
        assert!(!curve.is_running(), "share {share}");
    }
}

#[test]
fn half_a_mask_halves_the_angle() {
    let turned = |degrees| {
        let rotation = quat::about(quat::Y, degrees);
        Pose::from_transforms(&[Transform { rotation, ..Transform::IDENTITY }])
    };
    let (mut transition, mut pose) = (Transition::new(1), turned(20.0));
    transition.apply(0.0, &mut turned(120.0)).unwrap();
    transition.start_masked(&pose, &pose, 0.0, 1.0, &[0.5]).unwrap();
    transition.apply(0.0, &mut pose).unwrap();
    assert!(distance(&pose, &turned(70.0)) < 1e-6);
}
