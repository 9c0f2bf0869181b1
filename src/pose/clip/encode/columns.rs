//! A clip turned on its side: each float of each joint, and each curve, over all the frames.

use alloc::vec::Vec;

use blendlane_kernels::pose::{Held, PLANES, on_the_side_of};

use crate::Error;
use crate::pose::{Clip, Transform, math};

/// One float over time. If it never changes, it takes no memory for its frames.
#[derive(Clone)]
pub(crate) struct Column {
    /// Its value in each frame, or nothing if it never changes.
    pub(super) values: Vec<f32>,
    pub low: f32,
    pub high: f32,
}

impl Column {
    pub fn constant(value: f32) -> Self {
        Self { values: Vec::new(), low: value, high: value }
    }

    /// Gives it its value in `frame`, of `frames` in all. Every earlier frame must have one.
    #[inline]
    pub fn push(&mut self, value: f32, frame: usize, frames: usize) {
        if frame == 0 {
            (self.low, self.high) = (value, value);
        } else if !self.values.is_empty() || value != self.low {
            if self.values.is_empty() {
                self.values.reserve_exact(frames);
                self.values.resize(frame, self.low);
            }
            self.values.push(value);
            // `min` and `max` may give either of two zeros, and the bytes must not depend on which.
            self.low = if value < self.low { value } else { self.low };
            self.high = if value > self.high { value } else { self.high };
        }
    }

    #[inline]
    pub(super) fn at(&self, frame: usize) -> f32 {
        self.values.get(frame).copied().unwrap_or(self.low)
    }

    pub(super) fn range(&self) -> f32 {
        self.high - self.low
    }

    /// The farthest that it gets from zero.
    pub(super) fn magnitude(&self) -> f32 {
        self.low.abs().max(self.high.abs())
    }

    /// Whether it changes by more than the last few bits, which resampling disturbs.
    pub(super) fn moves(&self) -> bool {
        self.range() > 4.0 * f32::EPSILON * self.magnitude()
    }
}

/// Rotations are of unit length, and each is on the side of the one before.
#[derive(Clone)]
pub(crate) struct JointColumns {
    pub translation: [Column; 3],
    pub rotation: [Column; 4],
    pub scale: [Column; 3],
}

impl Default for JointColumns {
    fn default() -> Self {
        let Transform { translation, rotation, scale } = Transform::IDENTITY;
        let [translation, scale] = [translation, scale].map(|vector| vector.map(Column::constant));
        Self { translation, rotation: rotation.map(Column::constant), scale }
    }
}

/// All the values of a clip, which are finite.
pub(crate) struct Columns {
    /// At least one.
    pub frames: usize,
    pub rate: f64,
    pub joints: Vec<JointColumns>,
    pub curves: Vec<Column>,
    pub held: Held,
}

impl Columns {
    /// Refuses a clip that has no frames, or a key that cannot be stored.
    pub(super) fn new(clip: &Clip) -> Result<Self, Error> {
        let frames = Some(clip.frame_count()).filter(|&count| count > 0).ok_or(Error::EmptyClip)?;
        let mut joints = alloc::vec![JointColumns::default(); clip.joint_count()];
        let mut curves = alloc::vec![Column::constant(0.0); clip.curve_count()];
        let mut rotations = alloc::vec![[0.0; 4]; joints.len()];
        for frame in 0..frames {
            let refuse = |part, index| Err(Error::UnstorableKey { part, index, frame });
            for (joint, mut own) in clip.pose_at(frame).iter().enumerate() {
                if !is_finite(&own.translation) {
                    return refuse("translation", joint);
                } else if !is_finite(&own.rotation) || own.rotation == [0.0; 4] {
                    return refuse("rotation", joint);
                } else if !is_finite(&own.scale) {
                    return refuse("scale", joint);
                }
                let q = math::narrow(math::normalised(math::wide(own.rotation)));
                if frame == 0 {
                    // Its last nonzero part is made positive, so that `q` and `−q` are rounded alike.
                    let last = q.into_iter().rfind(|&part| part != 0.0);
                    rotations[joint] = if last < Some(0.0) { q.map(|part| -part) } else { q };
                }
                own.rotation = on_the_side_of(rotations[joint], q);
                rotations[joint] = own.rotation;
                let JointColumns { translation, rotation, scale } = &mut joints[joint];
                let columns = translation.iter_mut().chain(rotation).chain(scale);
                let values: &[f32; PLANES] = bytemuck::cast_ref(&own);
                columns.enumerate().for_each(|(at, column)| column.push(values[at], frame, frames));
            }
            for (curve, &value) in clip.curves_at(frame).iter().enumerate() {
                if !value.is_finite() {
                    return refuse("curve", curve);
                }
                curves[curve].push(value, frame, frames);
            }
        }
        Ok(Self { frames, rate: clip.rate(), joints, curves, held: clip.poses.held.clone() })
    }
}

fn is_finite(values: &[f32]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// The square of how far some columns, taken as one point, move from `frame` to the next.
#[inline]
pub(super) fn squared_move<const N: usize>(columns: &[Column; N], frame: usize) -> f32 {
    let moves = columns.iter().map(|column| column.at(frame + 1) - column.at(frame));
    moves.map(|change| change * change).sum()
}
