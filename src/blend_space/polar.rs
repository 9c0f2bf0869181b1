//! Weights for a velocity on the ground.
//!
//! Samples that head the same way form a spoke. The two spokes on either side of a velocity share
//! it by angle. Each then splits its share between the two samples on either side of the speed, with
//! the idle as its slowest. So both give the wanted speed, whatever speeds their samples have.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use crate::pose::math::within_half_a_turn;

/// A sample this many times slower than all others is the idle. Its direction is only noise.
const IDLE_RATIO: f64 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Sample {
    index: usize,
    speed: f64,
    direction: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Spokes {
    idle: Option<Sample>,
    /// Each in order of speed.
    spokes: Vec<Vec<Sample>>,
    /// The origin has no direction, so with no idle, direction fades out below this speed.
    fade_speed: f64,
}

impl Spokes {
    /// From each sample's speed and direction. There is at least one, and no two coincide.
    pub fn new(samples: &[[f64; 2]]) -> Self {
        let mut samples: Vec<Sample> = (samples.iter().zip(0..))
            .map(|(&[speed, direction], index)| Sample { index, speed, direction })
            .collect();
        samples.sort_by(|a, b| a.speed.total_cmp(&b.speed));
        let slowest = samples[0].speed;
        let has_idle = samples.get(1).is_none_or(|next| IDLE_RATIO * slowest < next.speed);
        let idle = has_idle.then(|| samples.remove(0));

        // The circle is cut at its widest gap, and so is each arc that is more than one spoke.
        samples.sort_by(|a, b| a.direction.total_cmp(&b.direction));
        let start = after_widest_gap(&samples, 0);
        samples.rotate_left(start);
        let (mut arcs, mut spokes) = (Vec::from([samples]), Vec::new());
        while let Some(mut arc) = arcs.pop() {
            if !is_one_spoke(&arc) {
                let rest = arc.split_off(after_widest_gap(&arc, 1));
                arcs.extend([arc, rest]);
            } else if !arc.is_empty() {
                arc.sort_by(|a, b| a.speed.total_cmp(&b.speed));
                spokes.push(arc);
            }
        }
        Self { idle, spokes, fade_speed: if has_idle { 0.0 } else { slowest / 2.0 } }
    }

    pub fn weights(&self, [speed, direction]: [f64; 2], weights: &mut [f32]) {
        // The nearest spoke clockwise and the nearest anticlockwise, and how far each is.
        let mut nearest = [(0, f64::INFINITY); 2];
        for (index, spoke) in self.spokes.iter().enumerate() {
            let (slower, faster, share) = around(spoke, speed, None);
            let bend = within_half_a_turn(faster.direction - slower.direction);
            let heading = slower.direction + share * bend;
            let angles = [turn(heading, direction), turn(direction, heading)];
            for (nearest, angle) in nearest.iter_mut().zip(angles) {
                *nearest = if angle < nearest.1 { (index, angle) } else { *nearest };
            }
        }
        let [(behind, from), (ahead, to)] = nearest;
        let onward = if from > 0.0 { from / (from + to) } else { 0.0 };
        let fade = if speed < self.fade_speed { speed / self.fade_speed } else { 1.0 };

        weights.fill(if self.spokes.is_empty() { 1.0 } else { 0.0 });
        for (index, spoke) in self.spokes.iter().enumerate() {
            let by_angle =
                f64::from(index == behind) * (1.0 - onward) + f64::from(index == ahead) * onward;
            let weight = fade * by_angle + (1.0 - fade) / self.spokes.len() as f64;
            let (slower, faster, share) = around(spoke, speed, self.idle);
            weights[slower.index] += (weight * (1.0 - share)) as f32;
            weights[faster.index] += (weight * share) as f32;
        }
    }
}

/// The samples on either side of `speed`, and the faster one's share. Past an end, that end twice.
fn around(spoke: &[Sample], speed: f64, idle: Option<Sample>) -> (Sample, Sample, f64) {
    let passed = spoke.partition_point(|sample| sample.speed <= speed);
    let slower = passed.checked_sub(1).map_or(idle.unwrap_or(spoke[0]), |last| spoke[last]);
    let faster = spoke.get(passed).copied().filter(|_| slower.speed < speed).unwrap_or(slower);
    let range = faster.speed - slower.speed;
    (slower, faster, if range > 0.0 { (speed - slower.speed) / range } else { 0.0 })
}

/// Whether every two differ more in speed than in direction. Measured directions are never equal.
fn is_one_spoke(arc: &[Sample]) -> bool {
    let are_in_line = |a: &Sample, b: &Sample| {
        let angle = within_half_a_turn(a.direction - b.direction).abs();
        2.0 * angle * a.speed.max(b.speed) < (a.speed - b.speed).abs()
    };
    (0..arc.len()).all(|at| arc[..at].iter().all(|earlier| are_in_line(earlier, &arc[at])))
}

/// The sample from `first` on that is farthest from the one before it, round the circle.
fn after_widest_gap(arc: &[Sample], first: usize) -> usize {
    let gap = |at: usize| turn(arc[(at + arc.len() - 1) % arc.len()].direction, arc[at].direction);
    (first..arc.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
}

/// The anticlockwise angle from one direction to another.
fn turn(from: f64, to: f64) -> f64 {
    let angle = within_half_a_turn(to - from);
    if angle < 0.0 { angle + TAU } else { angle.abs() }
}

/// A velocity's speed and direction. Velocities that coincide give the same two numbers.
pub(super) fn speed_and_direction([x, y]: [f32; 2]) -> [f64; 2] {
    let (x, y) = (f64::from(x) + 0.0, f64::from(y) + 0.0);
    let direction = libm::atan2(y, x);
    [libm::sqrt(x * x + y * y), if direction == -TAU / 2.0 { -direction } else { direction }]
}
