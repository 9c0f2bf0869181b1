//! The example's character, rolled back on every frame as a networked game would.

use blendlane::pose::{Pose, RootStep};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::example::{Character, Input, Rig};

const FRAMES: usize = 60 * 60;
const ROLLBACK: usize = 8;
const JOINTS: usize = 21;

fn copy(to: &mut Character, from: &Character) {
    let Character { group, gaits, transition, wave_time, placement } = from;
    to.group.clone_from(group);
    to.transition.clone_from(transition);
    (to.gaits, to.wave_time, to.placement) = (*gaits, *wave_time, *placement);
}

fn inputs(seed: u64, frames_between_switches: u8) -> Vec<Input> {
    let mut rng = Rng::with_seed(seed);
    let input = |frame| {
        let speed = 220.0 + 130.0 * (frame as f32 / 100.0).sin() + 20.0 * rng.f32();
        (speed, (rng.u8(..frames_between_switches) == 0).then(|| rng.bool()))
    };
    (0..FRAMES).map(input).collect()
}

fn bits(placement: RootStep) -> ([u64; 3], u64) {
    (placement.translation().map(f64::to_bits), placement.turn().to_bits())
}

#[test]
fn a_minute_of_rollbacks_gives_the_bits_of_the_straight_run_with_no_allocation() {
    let mut rig = Rig::load().unwrap();
    let (real, guessed, mut pose) = (inputs(1, 50), inputs(2, 4), Pose::new(JOINTS));
    let mut straight = rig.spawn().unwrap();
    let play = |&input: &Input| {
        let finished = rig.play(&mut straight, input, &mut pose).unwrap();
        (pose.clone(), straight.placement, finished)
    };
    let expected: Vec<_> = real.iter().map(play).collect();
    assert!(expected.iter().filter(|(.., finished)| *finished).count() > 2);
    assert!(straight.placement.translation()[2] > 60.0 * 120.0);

    // Each real input arrives late. Until then the character runs ahead on wrong guesses.
    let (mut live, mut confirmed) = (rig.spawn().unwrap(), rig.spawn().unwrap());
    let allocations = allocations_in(|| {
        for (frame, (&input, (shown, placement, finished))) in
            real.iter().zip(&expected).enumerate()
        {
            copy(&mut live, &confirmed);
            assert_eq!(rig.play(&mut live, input, &mut pose).unwrap(), *finished);
            let [ours, theirs] =
                [&pose, shown].map(|p| bytemuck::cast_slice::<_, u32>(p.as_floats()));
            assert!(ours == theirs && bits(live.placement) == bits(*placement), "frame {frame}");
            copy(&mut confirmed, &live);
            for &input in guessed.iter().cycle().skip(frame).take(ROLLBACK) {
                rig.play(&mut live, input, &mut pose).unwrap();
            }
        }
    });
    assert_eq!(allocations, 0);
    assert_eq!(confirmed.group.to_bytes(), straight.group.to_bytes());
}
