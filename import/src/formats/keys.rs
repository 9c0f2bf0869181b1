//! Tracks of keys at uneven times, evaluated by the formulas of glTF 2.0.

use std::sync::Arc;

use blendlane::pose::Transform;
use glam::Quat;

use crate::motion::{Frames, Length, Motion, Target};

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

#[derive(Clone, Copy, PartialEq)]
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
}

/// The rotation that four numbers of any length stand for.
pub fn unit(xyzw: [f32; 4]) -> Quat {
    let scaled = glam::Vec4::from(xyzw).as_dvec4().try_normalize();
    scaled.map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

impl Track {
    fn evaluate(&self, time: f64, out: &mut [f32]) {
        // Files round times to `f32`. A step meant for this frame must not land just after it.
        let reached = self.times.partition_point(|&key| key <= time * (1.0 + 2e-7));
        let key = reached.saturating_sub(1);
        let width = out.len();
        let part = |index: usize| &self.values[index * width..][..width];
        let cubic = self.interpolation == Interpolation::Cubic;
        let value = |key: usize| part(if cubic { 3 * key + 1 } else { key });
        if reached == 0 || reached == self.times.len() || self.interpolation == Interpolation::Step
        {
            return out.copy_from_slice(value(key));
        }

        let span = self.times[key + 1] - self.times[key];
        let t = ((time - self.times[key]) / span).max(0.0);
        let (from, to) = (value(key), value(key + 1));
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

fn mix(terms: &[(&[f32], f64)], out: &mut [f32]) {
    for (index, out) in out.iter_mut().enumerate() {
        *out = terms.iter().map(|(values, share)| f64::from(values[index]) * share).sum::<f64>()
            as f32;
    }
}
