//! What a transition promises, on seeded random motions.

mod calls;
mod masks;

use std::array::from_fn;

use blendlane::pose::{CurveTransition, Pose, PoseMut, Transform, Transition};
use blendlane::{Backend, Error};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::{Shifted, assert_wrong_length, quat};

const CASES: u64 = 60;
const FRAME: f64 = 1.0 / 60.0;

/// Joints that move, grow and spin at constant rates.
struct Steady(Vec<(Transform, [f32; 3], [f64; 3])>);

impl Steady {
    fn random(rng: &mut Rng, joints: usize) -> Self {
        let joint = |_| {
            let rotation = quat::random(rng);
            let [translation, scale, velocity, spin] =
                from_fn(|_| from_fn(|_| 2.0 * rng.f32() - 1.0));
            (Transform { translation, rotation, scale }, velocity, quat::widen(spin))
        };
        Self((0..joints).map(joint).collect())
    }

    /// Another motion, whose every rotation is 180° from this one's at time 0.
    fn opposite(&self, rng: &mut Rng) -> Self {
        let mut other = Self::random(rng, self.0.len());
        for ((own, ..), (turned, ..)) in self.0.iter().zip(&mut other.0) {
            let [x, y, z, w] = own.rotation;
            turned.rotation = [w, -z, y, -x];
        }
        other
    }

    fn at(&self, time: f64) -> Pose {
        let joint = |&(start, velocity, spin): &(Transform, [f32; 3], [f64; 3])| {
            let speed = spin.iter().map(|part| part * part).sum::<f64>().sqrt();
            let turn = quat::about(spin.map(|part| part / speed), 120.0 * speed * time);
            let rotation = quat::product(quat::widen(turn), quat::widen(start.rotation));
            // The sign of a quaternion means nothing, so it may change from frame to frame.
            let sign = if time.to_bits().count_ones().is_multiple_of(2) { 1.0 } else { -1.0 };
            Transform {
                translation: from_fn(|i| start.translation[i] + velocity[i] * time as f32),
                rotation: quat::narrow(rotation.map(|part| sign * part)),
                scale: from_fn(|i| start.scale[i] - velocity[i] * time as f32),
            }
        };
        Pose::from_transforms(&self.0.iter().map(joint).collect::<Vec<_>>())
    }
}

/// A transition of poses, and one of curves that must match its translations bit for bit.
#[derive(Clone)]
struct Player<'a> {
    poses: Transition,
    curves: CurveTransition,
    motion: &'a Steady,
    time: f64,
}

fn xs(pose: &Pose) -> Vec<f32> {
    pose.iter().map(|joint| joint.translation[0]).collect()
}

impl<'a> Player<'a> {
    /// It has shown two frames, and is at time 0.
    fn new(motion: &'a Steady, frame: f64) -> Self {
        let (poses, curves) =
            (Transition::new(motion.0.len()), CurveTransition::new(motion.0.len()));
        let mut player = Self { poses, curves, motion, time: -2.0 * frame };
        player.step(frame);
        player.step(frame);
        player
    }

    fn step(&mut self, seconds: f64) -> Pose {
        self.time += seconds;
        let mut pose = self.motion.at(self.time);
        let mut curves = xs(&pose);
        self.poses.apply(seconds, &mut pose).unwrap();
        self.curves.apply(seconds, &mut curves).unwrap();
        assert_eq!((curves, self.curves.is_running()), (xs(&pose), self.poses.is_running()));
        pose
    }

    fn peek(&self, seconds: f64) -> Pose {
        self.clone().step(seconds)
    }

    fn switch(&mut self, to: &'a Steady, gap: f64, duration: f64, mask: Option<&[f32]>) {
        let (now, nearby) = (to.at(self.time), to.at(self.time + gap));
        if let Some(mask) = mask {
            self.poses.start_masked(&now, &nearby, gap, duration, mask).unwrap();
            self.curves.start_masked(&xs(&now), &xs(&nearby), gap, duration, mask).unwrap();
        } else {
            self.poses.start(&now, &nearby, gap, duration).unwrap();
            self.curves.start(&xs(&now), &xs(&nearby), gap, duration).unwrap();
        }
        self.motion = to;
    }
}

fn joint_distance(a: Transform, b: Transform) -> f64 {
    let numbers = |joint: Transform| joint.translation.into_iter().chain(joint.scale);
    let turn = quat::distance(quat::widen(a.rotation), quat::widen(b.rotation));
    let distance = numbers(a).zip(numbers(b)).fold(turn, |sum, (a, b)| sum.hypot((a - b).into()));
    assert!(distance.is_finite(), "{a:?} and {b:?}");
    distance
}

fn distance(a: &Pose, b: &Pose) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| joint_distance(a, b)).fold(0.0, f64::max)
}

fn bits(pose: &Pose) -> Vec<u32> {
    bytemuck::cast_slice(&pose.iter().collect::<Vec<_>>()).to_vec()
}

/// Four motions, of which the second starts 180° from the first.
fn motions(seed: u64) -> (Rng, [Steady; 4]) {
    let mut rng = Rng::with_seed(seed);
    let [first, third, fourth] = from_fn(|_| Steady::random(&mut rng, 1 + seed as usize % 35));
    let second = first.opposite(&mut rng);
    (rng, [first, second, third, fourth])
}

#[test]
fn position_is_continuous_at_every_switch_and_so_is_a_velocity_that_cannot_overshoot() {
    for seed in 0..CASES {
        let (mut rng, motions) = motions(seed);
        let mut player = Player::new(&motions[0], FRAME);
        for next in motions.iter().cycle().skip(1).take(8) {
            let before = player.clone();
            player.switch(next, rng.choice([FRAME, -FRAME]).unwrap(), 1.0, None);
            assert!(distance(&player.peek(0.0), &before.peek(0.0)) < 3e-6, "seed {seed}");
            // Speeds are about 1, so a break in velocity would show as about 1e-4.
            let [now, kept, shown] = [before.peek(0.0), before.peek(1e-4), player.peek(1e-4)];
            let [target, next_target] = [0.0, 1e-4].map(|on| xs(&next.at(player.time + on)));
            for (joint, (now, kept)) in xs(&now).into_iter().zip(xs(&kept)).enumerate() {
                let (offset, with_target) =
                    (now - target[joint], now + next_target[joint] - target[joint]);
                let fastest = with_target - 3e-4 * offset;
                let to_old = with_target + 3e-4 * (xs(&before.motion.at(player.time))[joint] - now);
                let limits = [fastest, to_old].into_iter();
                let expected = kept.clamp(
                    limits.clone().fold(with_target, f32::min),
                    limits.fold(with_target, f32::max),
                );
                assert!((xs(&shown)[joint] - expected).abs() < 4e-6, "seed {seed}");
            }
            for _ in 0..rng.choice([0, 1, 20, 70]).unwrap() {
                player.step(FRAME);
            }
        }
    }
}

#[test]
fn a_gentle_turn_keeps_its_velocity_at_a_switch_that_interrupts_another() {
    for seed in 0..CASES {
        let (mut rng, mut motions) = motions(seed);
        for (start, velocity, spin) in motions.iter_mut().flat_map(|motion| &mut motion.0) {
            (start.translation, start.scale, *velocity) = ([0.0; 3], [1.0; 3], [0.0; 3]);
            *spin = spin.map(|part| part / 4.0);
        }
        let mut player = Player::new(&motions[0], FRAME);
        for (next, duration) in [(1, 0.2), (2, 4.0), (3, 0.2)] {
            let before = player.peek(1e-4);
            player.switch(&motions[next], rng.choice([FRAME, -FRAME]).unwrap(), duration, None);
            assert!(duration > 1.0 || distance(&player.peek(1e-4), &before) < 4e-6, "seed {seed}");
            (0..60).for_each(|_| drop(player.step(FRAME)));
        }
    }
}

/// What is shown for half a second, after three frames of `old` and a switch to standing at `new`.
fn settling(old: [f32; 3], new: f32, joint: fn(f32) -> Transform) -> Vec<(Transform, f32)> {
    let (mut poses, mut curves) = (Transition::new(1), CurveTransition::new(1));
    let frame = |(frame, value)| {
        let (mut pose, mut values) = (Pose::from_transforms(&[joint(value)]), [value]);
        if frame == 3 {
            poses.start(&pose, &pose, FRAME, 0.3).unwrap();
            curves.start(&values, &values, FRAME, 0.3).unwrap();
        }
        poses.apply(FRAME, &mut pose).unwrap();
        curves.apply(FRAME, &mut values).unwrap();
        (pose.get(0).unwrap(), values[0])
    };
    old.into_iter().chain([new; 30]).enumerate().map(frame).skip(3).collect()
}

#[test]
fn a_fast_scale_position_or_curve_stays_between_the_two_motions() {
    let joint = |x| Transform { translation: [x; 3], scale: [x; 3], ..Transform::IDENTITY };
    for (old, new) in [([1.0, 0.5, 0.0], 0.0), ([1.0, 0.6, 0.2], 0.0), ([0.0, 0.5, 1.0], 0.25)] {
        for (shown, curve) in settling(old, new, joint) {
            assert_eq!(shown, joint(curve));
            assert!((new - 1e-7..=old[2]).contains(&curve), "{curve} after {old:?}");
        }
    }
}

#[test]
fn a_knee_that_straightens_fast_stops_within_five_degrees_of_straight() {
    let bent = |degrees: f32| Transform {
        rotation: quat::about(quat::Y, degrees.into()),
        ..Transform::IDENTITY
    };
    for (old, new) in
        [([20.0, 10.0, 0.0], 0.0), ([60.0, 40.0, 20.0], 0.0), ([30.0, 15.0, 0.0], 25.0)]
    {
        for (Transform { rotation: [_, y, _, w], .. }, _) in settling(old, new, bent) {
            let degrees = 2.0 * (y / w).atan().to_degrees();
            assert!(degrees > -5.0, "{degrees} after {old:?}");
        }
    }
}

#[test]
fn a_switch_on_a_frame_of_zero_seconds_plays_as_on_any_other() {
    for seed in 0..CASES {
        let (mut rng, [old, _, new, third]) = motions(seed);
        let mask = Vec::from_iter(old.0.iter().map(|_| rng.choice([0.0, 1.0]).unwrap()));
        let (mask, twice) = (rng.bool().then_some(&mask[..]), rng.bool());
        let [mut usual, mut paused] = from_fn(|_| Player::new(&old, FRAME));
        if !twice {
            for player in [&mut usual, &mut paused] {
                player.switch(&third, FRAME, 0.3, None);
                player.step(0.1);
            }
        }
        usual.switch(&new, FRAME, 0.3, mask);
        if twice {
            paused.switch(&old, 0.0, 0.3, mask);
            paused.step(0.0);
        }
        paused.switch(&new, 0.0, 0.3, mask);
        assert!(distance(&paused.step(0.0), &usual.step(0.0)) < 1e-5, "seed {seed}");
        let mut paused = paused.clone();
        for _ in 0..20 {
            assert!(distance(&paused.step(FRAME), &usual.step(FRAME)) < 1e-5, "seed {seed}");
        }
    }
}

#[test]
fn it_glides_to_exactly_the_new_motion_when_the_duration_is_over() {
    for seed in 0..CASES {
        let (_, [old, new, ..]) = motions(seed);
        let mut player = Player::new(&old, FRAME);
        let mut last = player.peek(0.0);
        player.switch(&new, FRAME, 0.3, None);
        // These frames add up to a little less than the duration.
        let frame = f64::from((1.0f32 / 120.0).next_down());
        for _ in 0..35 {
            let pose = player.step(frame);
            assert!(player.poses.is_running() && distance(&pose, &last) < 0.25, "seed {seed}");
            let length = |joint: Transform| quat::length(quat::widen(joint.rotation));
            assert!(pose.iter().all(|joint| (length(joint) - 1.0).abs() < 1e-6), "seed {seed}");
            last = pose;
        }
        // It arrives with no velocity of its own.
        let almost = player.peek(frame - 1e-4);
        assert!(distance(&almost, &new.at(player.time + frame - 1e-4)) < 3e-6, "seed {seed}");
        assert_eq!(bits(&player.step(frame)), bits(&new.at(player.time)), "seed {seed}");
        assert!(!player.poses.is_running());
    }
}

#[test]
fn a_duration_of_zero_a_first_frame_and_a_reset_are_cuts() {
    let (_, [old, new, third, _]) = motions(7);
    let mut running = Player::new(&old, FRAME);
    running.switch(&third, FRAME, 1.0, None);
    let (mut reset, mut fresh) = (running.clone(), running.clone());
    reset.poses.reset();
    reset.curves.reset();
    (fresh.poses, fresh.curves) = (Transition::new(8), CurveTransition::new(8));
    for (mut player, duration) in [(running, 0.0), (reset, 1.0), (fresh, 1.0)] {
        player.switch(&new, FRAME, duration, None);
        assert_eq!(bits(&player.step(0.0)), bits(&new.at(0.0)));
    }
}

#[test]
fn the_frame_rate_does_not_matter_even_when_interrupted() {
    for seed in 0..CASES {
        let (_, [first, _, second, third]) = motions(seed);
        let [slow, fast] = [3, 24].map(|frames_in_a_tenth| {
            let frame = 0.1 / f64::from(frames_in_a_tenth);
            let mut player = Player::new(&first, frame);
            [&second, &third, &first].map(|next| {
                player.switch(next, frame, 0.3, None);
                (0..frames_in_a_tenth).map(|_| player.step(frame)).reduce(|_, last| last).unwrap()
            })
        });
        assert!(slow.iter().zip(&fast).all(|(a, b)| distance(a, b) < 2e-4), "seed {seed}");
    }
}

#[test]
fn a_pause_before_a_switch_keeps_the_velocity() {
    let (_, [old, new, ..]) = motions(9);
    let [straight, paused] = [0, 5].map(|pauses| {
        let mut player = Player::new(&old, FRAME);
        (0..pauses).for_each(|_| drop(player.step(0.0)));
        player.switch(&new, FRAME, 0.3, None);
        bits(&player.step(0.1))
    });
    assert_eq!(straight, paused);
}

#[test]
fn a_switch_on_every_frame_stays_smooth_and_settles() {
    for seed in 0..CASES / 3 {
        let (mut rng, motions) = motions(seed);
        let mut player = Player::new(&motions[0], FRAME);
        let mut last = player.peek(0.0);
        for frame in 0..150 {
            let next = &motions[if frame < 60 { rng.usize(..4) } else { 0 }];
            player.switch(next, -FRAME, 0.3, None);
            let pose = player.step(FRAME);
            assert!(distance(&pose, &last) < 0.5, "seed {seed}");
            last = pose;
        }
        assert!(distance(&last, &motions[0].at(player.time)) < 1e-3, "seed {seed}");
    }
}
