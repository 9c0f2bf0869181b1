//! Tracks of keys at uneven times, evaluated by the formulas of glTF 2.0.

use std::collections::HashSet;
use std::sync::Arc;

use blendlane::pose::Transform;
use glam::Quat;

use crate::motion::{Burst, FASTER, Frames, Length, Motion, Target};

/// The share of a number's range that frames may miss before that counts as lost motion.
const LOST_SHARE: f32 = 1e-3;
/// A key this little before 0 is one at 0, rounded.
const ROUNDING_SECONDS: f64 = 1e-4;

pub struct Keys {
    pub tracks: Vec<Track>,
    pub rate: f64,
}

pub struct Track {
    pub target: Target,
    pub interpolation: Interpolation,
    /// At least one, never falling.
    pub times: Arc<[f64]>,
    /// The target's numbers for each key. A cubic key has in-tangent, value and out-tangent.
    pub values: Arc<[f32]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Keys {
    pub fn into_motion(self, seconds: f64) -> Motion {
        let targets = self.tracks.iter().map(|track| track.target.clone()).collect();
        let most = self.tracks.iter().map(|track| track.times.len()).max().unwrap_or(0);
        Motion::new(self.rate, Length::Keys { seconds, most }, targets, self)
    }
}

/// The motion of a file that has no animation.
pub fn rest_pose(rate: f64) -> Motion {
    Keys { tracks: Vec::new(), rate }.into_motion(0.0)
}

impl Frames for Keys {
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]) {
        for track in &self.tracks {
            track.evaluate(frame / self.rate, track.target.slots(transforms, curves));
            if let Target::Rotation(joint) = track.target {
                transforms[joint].rotation = unit(transforms[joint].rotation).to_array();
            }
        }
    }

    fn early_key(&self) -> Option<f64> {
        let firsts = self.tracks.iter().map(|track| track.times[0]);
        firsts.filter(|&time| time < -ROUNDING_SECONDS).min_by(f64::total_cmp)
    }

    fn burst(&self, rate: f64) -> Option<Burst> {
        // Any number of tracks can share their keys, which need only one look.
        let mut seen = HashSet::new();
        let tracks = self.tracks.iter().filter(|track| {
            seen.insert((track.times.as_ptr(), track.values.as_ptr(), track.interpolation))
        });
        tracks.filter_map(|track| track.burst(rate)).max_by(|a, b| a.rate.total_cmp(&b.rate))
    }
}

/// The rotation that four numbers of any length stand for.
pub fn unit(xyzw: [f32; 4]) -> Quat {
    let scaled = glam::Vec4::from(xyzw).as_dvec4().try_normalize();
    scaled.map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

impl Track {
    fn value(&self, key: usize) -> &[f32] {
        let index = if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key };
        &self.values[index * self.target.width()..][..self.target.width()]
    }

    /// The closest two keys, under a frame apart, at or between which the track leaves the range of
    /// its values half a frame to either side. Frames at those two times would not show it.
    fn burst(&self, rate: f64) -> Option<Burst> {
        let gaps = self.times.windows(2).map(|pair| pair[1] - pair[0]).enumerate();
        let mut short = gaps
            .filter(|&(key, gap)| gap > 0.0 && FASTER * rate * gap < 1.0 && self.times[key] >= 0.0)
            .peekable();
        short.peek()?;
        let slack: Vec<_> = (0..self.target.width()).map(|part| self.slack(part)).collect();
        let [mut before, mut after, mut between] = [(); 3].map(|()| vec![0.0; slack.len()]);
        let mut is_missed = |time: f64, value: &[f32]| {
            self.evaluate((time - 0.5 / rate).max(0.0), &mut before);
            self.evaluate(time + 0.5 / rate, &mut after);
            let Target::Rotation(_) = self.target else {
                return lies_outside(value, [&before, &after], &slack);
            };
            let [value, before, after] =
                [value, &before, &after].map(|xyzw| unit(Quat::from_slice(xyzw).to_array()));
            let near = |q: Quat| if q.dot(value) < 0.0 { -q } else { q }.to_array();
            lies_outside(&value.to_array(), [&near(before), &near(after)], &slack)
        };
        let missed = short.filter(|&(key, gap)| {
            let middle = self.times[key] + 0.5 * gap;
            self.evaluate(middle, &mut between);
            is_missed(middle, &between)
                || [key, key + 1].iter().any(|&key| is_missed(self.times[key], self.value(key)))
        });
        let (key, gap) = missed.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Burst { time: self.times[key], rate: 1.0 / gap })
    }

    /// How much of one of its numbers can go unnoticed. It is never less than that number's rounding.
    fn slack(&self, part: usize) -> f32 {
        if let Target::Rotation(_) = self.target {
            return LOST_SHARE;
        }
        let values = (0..self.times.len()).map(|key| self.value(key)[part]);
        let (low, high) = values.fold((f32::MAX, f32::MIN), |(a, b), x| (a.min(x), b.max(x)));
        LOST_SHARE * (high - low) + 1e-5 * high.max(-low).max(1.0)
    }

    fn evaluate(&self, time: f64, out: &mut [f32]) {
        // Files round times to `f32`. A step meant for this frame must not land just after it.
        let reached = self.times.partition_point(|&key| key <= time * (1.0 + 2e-7));
        let key = reached.saturating_sub(1);
        let width = out.len();
        let part = |index: usize| &self.values[index * width..][..width];
        let cubic = self.interpolation == Interpolation::Cubic;
        if reached == 0 || reached == self.times.len() || self.interpolation == Interpolation::Step
        {
            return out.copy_from_slice(self.value(key));
        }

        let span = self.times[key + 1] - self.times[key];
        let t = ((time - self.times[key]) / span).max(0.0);
        let (from, to) = (self.value(key), self.value(key + 1));
        if cubic {
            let arrive = t * t * (3.0 - 2.0 * t);
            let (leave, enter) = (span * t * (1.0 - t) * (1.0 - t), span * t * t * (t - 1.0));
            let tangents = [(part(3 * key + 2), leave), (part(3 * key + 3), enter)];
            mix(&[(from, 1.0 - arrive), (to, arrive), tangents[0], tangents[1]], out);
        } else if let Target::Rotation(_) = self.target {
            let [from, to] =
                [from, to].map(|xyzw| unit(Quat::from_slice(xyzw).to_array()).as_dquat());
            from.slerp(to, t).as_quat().write_to_slice(out);
        } else {
            mix(&[(from, 1.0 - t), (to, t)], out);
        }
    }
}

fn lies_outside(value: &[f32], [a, b]: [&[f32]; 2], slack: &[f32]) -> bool {
    (0..value.len()).any(|i| (a[i].min(b[i]) - value[i]).max(value[i] - a[i].max(b[i])) > slack[i])
}

fn mix(terms: &[(&[f32], f64)], out: &mut [f32]) {
    for (index, out) in out.iter_mut().enumerate() {
        *out = terms.iter().map(|(values, share)| f64::from(values[index]) * share).sum::<f64>()
            as f32;
    }
}
