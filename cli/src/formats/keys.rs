//! Tracks of keys at uneven times, evaluated by the formulas of glTF 2.0.

use std::ops::Range;
use std::rc::Rc;

use blendlane::pose::Transform;
use glam::Quat;

use crate::motion::Frames;

pub struct Keys {
    pub tracks: Vec<Track>,
    pub rate: f64,
}

pub struct Track {
    pub target: Target,
    pub interpolation: Interpolation,
    /// At least one, never falling.
    pub times: Rc<[f64]>,
    /// The target's numbers for each key. A cubic key has in-tangent, value and out-tangent.
    pub values: Rc<[f32]>,
}

pub enum Target {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Curves(Range<usize>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    Cubic,
}

impl Target {
    pub fn width(&self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Curves(curves) => curves.len(),
        }
    }
}

impl Frames for Keys {
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]) {
        let time = frame / self.rate;
        for track in &self.tracks {
            match track.target {
                Target::Translation(joint) => {
                    track.evaluate(time, &mut transforms[joint].translation)
                }
                Target::Scale(joint) => track.evaluate(time, &mut transforms[joint].scale),
                Target::Curves(ref range) => track.evaluate(time, &mut curves[range.clone()]),
                Target::Rotation(joint) => {
                    let mut xyzw = [0.0; 4];
                    track.evaluate(time, &mut xyzw);
                    transforms[joint].rotation = unit(xyzw).to_array();
                }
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
