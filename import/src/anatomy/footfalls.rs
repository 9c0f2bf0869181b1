//! Finds where each foot comes down: where, after a swing, it stays under a quarter of the body's
//! speed over the ground. Height is no guide, because captured floors slope.

use blendlane::pose::Clip;
use glam::Vec3;

use super::geometry::{direction, frames, positions};
use super::sides::named_feet;
use crate::set::Figure;

// A foot's speed, as a share of the body's.
const PLANTED: f32 = 0.25;
/// Feet that were keyed by hand often slide, and never get as slow as captured ones.
const SLIDING: f32 = 0.5;
const SWINGING: f32 = 0.9;
/// How long a foot must stay slow to be down.
const HOLD_SECONDS: f32 = 0.05;
/// The least speed that the body is taken to have, in leg lengths a second, so that a shuffle of a
/// standing figure is no step.
const LEAST_PACE: f32 = 0.6;

/// The left foot and the right, each with the frames at which it comes down. There are none if the
/// skeleton has no sides, or the clip is too short.
pub fn find(figure: &Figure, root: usize, clip: &Clip) -> Option<[(usize, Vec<usize>); 2]> {
    let (left, right) = lowest_pair(figure, clip).filter(|_| clip.frame_count() > 3)?;
    let (skeleton, up) = (&figure.skeleton, direction(figure.up));
    let points = frames(clip).map(|pose| positions(skeleton, pose));
    let (body, feet): (Vec<_>, (Vec<_>, Vec<_>)) =
        points.map(|points| (points[root], (points[left], points[right]))).unzip();
    let feet = <[_; 2]>::from(feet);
    let leg = median(body.iter().zip(&feet[0]).map(|(body, foot)| body.distance(*foot)));
    let (ground, cyclic) = (ground_step(&body, &feet, up), is_cycle(&body, &feet, leg));
    let gauge = Gauge { up, rate: clip.rate() as f32, ground, cyclic };
    let body = gauge.velocities(&body);
    let pace = median(body.iter().map(|velocity| velocity.length())).max(LEAST_PACE * leg);

    Some([(left, &feet[0]), (right, &feet[1])].map(|(joint, path)| {
        let velocities = gauge.steadied(gauge.velocities(path), pace);
        let speed = |(&foot, &body)| relative_speed(foot, body, LEAST_PACE * leg);
        let speeds = velocities.iter().zip(&body).map(speed);
        let speeds = gauge.smoothed(&speeds.collect::<Vec<_>>());
        let mut tries = [PLANTED, SLIDING].into_iter().map(|slow| gauge.landings(&speeds, slow));
        (joint, tries.find(|falls| !falls.is_empty()).unwrap_or_default())
    }))
}

fn relative_speed(foot: Vec3, body: Vec3, least_pace: f32) -> f32 {
    let speed = foot.length() / body.length().max(least_pace);
    // A foot that kicks back, however fast, is not swinging to its next step.
    let kicks_back = body.length() > least_pace && foot.dot(body) < 0.0;
    if kicks_back { speed.min(SLIDING) } else { speed }
}

/// Of the pairs named as feet, or else of all pairs, the one that stays lowest.
fn lowest_pair(Figure { skeleton, pairs, up, .. }: &Figure, clip: &Clip) -> Option<(usize, usize)> {
    let mut heights = vec![0.0; skeleton.len()];
    for pose in frames(clip).step_by(clip.frame_count().div_ceil(32)) {
        for (height, point) in heights.iter_mut().zip(positions(skeleton, pose)) {
            *height += point.dot(direction(*up));
        }
    }
    let named = named_feet(skeleton.names(), pairs);
    let height = |&(left, right): &(usize, usize)| heights[left] + heights[right];
    let candidates = if named.is_empty() { pairs } else { &named };
    candidates.iter().copied().min_by(|a, b| height(a).total_cmp(&height(b)))
}

/// How the ground moves in a frame of a clip that plays in place: as the feet do when lowest.
fn ground_step(body: &[Vec3], feet: &[Vec<Vec3>; 2], up: Vec3) -> Vec3 {
    let mut lowest = Vec::new();
    for path in feet {
        let height = |step: &[Vec3]| step[0].dot(up).max(step[1].dot(up));
        let mut steps: Vec<_> = path.windows(2).collect();
        steps.sort_by(|a, b| height(a).total_cmp(&height(b)));
        lowest.extend(steps[..steps.len().div_ceil(5)].iter().map(|step| step[1] - step[0]));
    }
    let ground = Vec3::from([0, 1, 2].map(|axis| median(lowest.iter().map(|step| step[axis]))))
        .reject_from(up);
    let body = median(body.windows(2).map(|step| (step[1] - step[0]).reject_from(up).length()));
    if ground.length() > body { ground } else { Vec3::ZERO }
}

/// Whether the clip ends much as it starts, so that a step can run across the seam.
fn is_cycle(body: &[Vec3], feet: &[Vec<Vec3>; 2], leg: f32) -> bool {
    let last = body.len() - 1;
    feet.iter().all(|foot| (foot[0] - body[0]).distance(foot[last] - body[last]) < 0.25 * leg)
}

struct Gauge {
    up: Vec3,
    rate: f32,
    ground: Vec3,
    cyclic: bool,
}

impl Gauge {
    /// Over the ground, from each frame to the next.
    fn velocities(&self, path: &[Vec3]) -> Vec<Vec3> {
        let steps = path.windows(2).map(|step| step[1] - step[0] - self.ground);
        steps.map(|step| step.reject_from(self.up) * self.rate).collect()
    }

    /// A running mean, if jitter alone would keep a foot from being planted at this `pace`. Clean
    /// motion is left as it is, since the mean brings landings forward.
    fn steadied(&self, mut velocities: Vec<Vec3>, pace: f32) -> Vec<Vec3> {
        if median(velocities.windows(2).map(|pair| pair[0].distance(pair[1]))) < PLANTED * pace {
            return velocities;
        }
        let reach = ((self.rate / 30.0) as usize).saturating_sub(1);
        if reach > 0 {
            // The jump from a T-pose would spread over its neighbours.
            velocities[0] = velocities[1];
        }
        let mean = |near: Vec<Vec3>| near.iter().sum::<Vec3>() / near.len() as f32;
        self.windows(&velocities, reach).map(mean).collect()
    }

    /// A running median, which takes out glitches and the jump from a T-pose at the start of a file.
    fn smoothed(&self, speeds: &[f32]) -> Vec<f32> {
        let reach = ((self.rate / 50.0) as usize).max(usize::from(!self.cyclic));
        self.windows(speeds, reach).map(|near| median(near.into_iter())).collect()
    }

    /// For each value, those within `reach` of it.
    fn windows<T: Copy>(&self, values: &[T], reach: usize) -> impl Iterator<Item = Vec<T>> {
        let count = values.len();
        let reach = reach.min(8).min((count - 1) / 2);
        (0..count).map(move |at| {
            let middle = if self.cyclic { at + count } else { at.clamp(reach, count - 1 - reach) };
            (middle - reach..=middle + reach).map(|index| values[index % count]).collect()
        })
    }

    /// The frames where a foot that has been swinging gets `slow` and stays so.
    fn landings(&self, speeds: &[f32], slow: f32) -> Vec<usize> {
        let count = speeds.len();
        let hold = ((HOLD_SECONDS * self.rate) as usize).clamp(1, 50);
        let down = |frame: usize| {
            (frame..frame + hold).all(|at| (self.cyclic || at < count) && speeds[at % count] < slow)
        };
        let swings = |frame: usize| speeds[frame] > SWINGING;
        let mut swinging = if self.cyclic {
            (0..count).rfind(|&frame| down(frame) || swings(frame)).is_some_and(swings)
        } else {
            speeds[0] > SLIDING
        };
        let lands = |&frame: &usize| {
            let landed = swinging && down(frame);
            swinging = (swinging && !landed) || swings(frame);
            landed
        };
        (0..count).filter(lands).collect()
    }
}

fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<_> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
