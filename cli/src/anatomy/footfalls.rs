//! Finds where each foot comes down. A foot is down once it has slowed to a quarter of the body's
//! speed over the ground. Height is no guide: captured floors slope.

use anyhow::Result;
use blendlane::pose::{Clip, Skeleton};
use glam::Vec3;

use super::{frames, named_feet, positions};

pub struct Foot {
    pub joint: usize,
    /// Frames of the clip.
    pub falls: Vec<usize>,
}

/// The left foot and the right, unless the skeleton has no sides or the clip is too short.
pub fn find(
    skeleton: &Skeleton,
    pairs: &[(usize, usize)],
    root: usize,
    up: Vec3,
    clip: &Clip,
) -> Result<Option<[Foot; 2]>> {
    let Some((left, right)) =
        lowest_pair(skeleton, pairs, up, clip)?.filter(|_| clip.frame_count() > 3)
    else {
        return Ok(None);
    };
    let (mut body, mut feet) = (Vec::new(), [Vec::new(), Vec::new()]);
    for pose in frames(clip) {
        let points = positions(skeleton, pose)?;
        body.push(points[root]);
        feet[0].push(points[left]);
        feet[1].push(points[right]);
    }
    let leg = median(body.iter().zip(&feet[0]).map(|(body, foot)| body.distance(*foot)));
    let rate = clip.rate() as f32;
    let gauge = Gauge {
        up,
        rate,
        ground: ground_velocity(&body, &feet, up, rate),
        cyclic: is_cycle(&body, &feet, leg),
    };
    // With the body still, the pace comes from the figure's size, so that a shuffle is no step.
    let pace: Vec<_> = gauge.speeds(&body).iter().map(|speed| speed.max(0.6 * leg)).collect();

    Ok(Some([(left, &feet[0]), (right, &feet[1])].map(|(joint, path)| {
        let relative: Vec<_> =
            gauge.speeds(path).iter().zip(&pace).map(|(foot, body)| foot / body).collect();
        // Feet that were keyed by hand often slide, and never get as slow as captured ones.
        let mut tries = [0.25, 0.5].into_iter().map(|slow| landings(&relative, slow, gauge.cyclic));
        Foot { joint, falls: tries.find(|falls| !falls.is_empty()).unwrap_or_default() }
    })))
}

/// Of the pairs named as feet, or else of all pairs, the one that stays lowest.
fn lowest_pair(
    skeleton: &Skeleton,
    pairs: &[(usize, usize)],
    up: Vec3,
    clip: &Clip,
) -> Result<Option<(usize, usize)>> {
    let mut heights = vec![0.0; skeleton.len()];
    for pose in frames(clip).step_by(clip.frame_count().div_ceil(32)) {
        for (height, point) in heights.iter_mut().zip(positions(skeleton, pose)?) {
            *height += point.dot(up);
        }
    }
    let named = named_feet(skeleton, pairs);
    let height = |&(left, right): &(usize, usize)| heights[left] + heights[right];
    let candidates = if named.is_empty() { pairs } else { &named };
    Ok(candidates.iter().copied().min_by(|a, b| height(a).total_cmp(&height(b))))
}

/// How the ground moves under a clip that plays in place: as its feet do when they are lowest.
fn ground_velocity(body: &[Vec3], feet: &[Vec<Vec3>; 2], up: Vec3, rate: f32) -> Vec3 {
    let mut lowest = Vec::new();
    for path in feet {
        let mut steps: Vec<_> = path
            .windows(2)
            .map(|step| (step[0].dot(up).max(step[1].dot(up)), step[1] - step[0]))
            .collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        lowest.extend(steps[..steps.len().div_ceil(5)].iter().map(|&(_, step)| step));
    }
    let ground = Vec3::from([0, 1, 2].map(|axis| median(lowest.iter().map(|step| step[axis]))))
        .reject_from(up);
    let body = median(body.windows(2).map(|step| (step[1] - step[0]).reject_from(up).length()));
    if ground.length() > body { ground * rate } else { Vec3::ZERO }
}

/// Whether the clip ends much as it starts, so that a step can run across the seam.
fn is_cycle(body: &[Vec3], [left, right]: &[Vec<Vec3>; 2], leg: f32) -> bool {
    let last = body.len() - 1;
    [left, right]
        .iter()
        .all(|foot| (foot[0] - body[0]).distance(foot[last] - body[last]) < 0.25 * leg)
}

struct Gauge {
    up: Vec3,
    rate: f32,
    ground: Vec3,
    cyclic: bool,
}

impl Gauge {
    /// The speed over the ground from each frame to the next. A running median takes out jitter,
    /// and the jump from a T-pose at the start of a file.
    fn speeds(&self, path: &[Vec3]) -> Vec<f32> {
        let velocities = path.windows(2).map(|step| (step[1] - step[0]) * self.rate - self.ground);
        let raw: Vec<_> =
            velocities.map(|velocity| velocity.reject_from(self.up).length()).collect();
        let count = raw.len();
        let reach =
            ((self.rate / 50.0) as usize).clamp(usize::from(!self.cyclic), 8).min((count - 1) / 2);
        let smoothed = (0..count).map(|at| {
            let first = if self.cyclic {
                at + count - reach
            } else {
                at.clamp(reach, count - 1 - reach) - reach
            };
            median((first..=first + 2 * reach).map(|index| raw[index % count]))
        });
        smoothed.collect()
    }
}

/// The frames where a foot that has been swinging gets `slow`. Speeds are relative to the body's.
fn landings(speeds: &[f32], slow: f32, cyclic: bool) -> Vec<usize> {
    const SWINGING: f32 = 0.9;
    let decisive = |&&speed: &&f32| speed < slow || speed > SWINGING;
    let mut swinging =
        cyclic && speeds.iter().rfind(decisive).is_some_and(|&speed| speed > SWINGING);
    let lands = |&frame: &usize| {
        let landed = swinging && speeds[frame] < slow;
        swinging = (swinging && !landed) || speeds[frame] > SWINGING;
        landed
    };
    (0..speeds.len()).filter(lands).collect()
}

fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<_> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
