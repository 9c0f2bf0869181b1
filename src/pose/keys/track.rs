//! Keys at any times, evaluated by the formulas of glTF 2.0.

use alloc::sync::Arc;

use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::{Target, Transform, math};

/// How a track gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Each key holds until the next.
    Step,
    /// A straight line, or for a rotation the shortest arc at an even pace.
    Linear,
    /// A Hermite spline. Each key is an in-tangent, a value and an out-tangent, per second.
    Cubic,
}

/// The keys of one part of a joint, or of curves. Clones share their keys.
#[derive(Clone, Debug)]
pub struct KeyTrack {
    target: Target,
    pub(super) interpolation: Interpolation,
    width: usize,
    times: Arc<[f64]>,
    values: Arc<[f32]>,
}

impl KeyTrack {
    /// `values` has the numbers of each key in turn: three for a translation or scale, and `xyzw`
    /// for a rotation. Keys of several numbers for [`Target::Curve`] set that curve and the next
    /// ones, as glTF's morph weights do. `times` are in seconds, and must not fall.
    ///
    /// # Errors
    /// No keys, or another number of values than they need.
    pub fn new(
        target: Target,
        interpolation: Interpolation,
        times: impl Into<Arc<[f64]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self, Error> {
        let (times, values) = (times.into(), values.into());
        if times.is_empty() {
            return Err(Error::Empty { what: "keys" });
        }
        let parts = times.len() * if interpolation == Interpolation::Cubic { 3 } else { 1 };
        let width = match target {
            Target::Translation(_) | Target::Scale(_) => 3,
            Target::Rotation(_) => 4,
            Target::Curve(_) => (values.len() / parts).max(1),
        };
        check_length("values", parts * width, values.len())?;
        Ok(Self { target, interpolation, width, times, values })
    }

    /// What it animates.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The same keys for another joint or curve.
    #[must_use]
    pub fn with_index(self, index: usize) -> Self {
        let target = match self.target {
            Target::Translation(_) => Target::Translation(index),
            Target::Rotation(_) => Target::Rotation(index),
            Target::Scale(_) => Target::Scale(index),
            Target::Curve(_) => Target::Curve(index),
        };
        Self { target, ..self }
    }

    /// How many numbers it sets.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Its keys' times. There is at least one.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// Overwrites its target with the value at `time`. The first and last keys hold beyond it.
    ///
    /// # Errors
    /// A time that is not finite, or a target that is not in its slice.
    pub fn sample(
        &self,
        time: f64,
        transforms: &mut [Transform],
        curves: &mut [f32],
    ) -> Result<(), Error> {
        check_finite("time", time)?;
        let joints = transforms.len();
        let joint = |joint| check_index("joint", joint, joints).map(|()| joint);
        let out: &mut [f32] = match self.target {
            Target::Translation(at) => &mut transforms[joint(at)?].translation,
            Target::Rotation(at) => &mut transforms[joint(at)?].rotation,
            Target::Scale(at) => &mut transforms[joint(at)?].scale,
            Target::Curve(first) => {
                check_index("curve", first.saturating_add(self.width - 1), curves.len())?;
                &mut curves[first..first + self.width]
            }
        };
        self.evaluate(time, out);
        Ok(())
    }

    /// Tells tracks that share their keys, which need only one look.
    pub(super) fn identity(&self) -> [usize; 3] {
        [self.times.as_ptr().addr(), self.values.as_ptr().addr(), self.interpolation as usize]
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.times.iter().try_for_each(|&time| check_finite("times", time))?;
        self.values.iter().try_for_each(|&value| check_finite("values", value.into()))?;
        let early = self.times.windows(2).position(|pair| pair[1] < pair[0]);
        early.map_or(Ok(()), |before| Err(Error::KeyOutOfOrder { key: before + 1 }))
    }

    /// Whether it ever leaves its first value. Exporters key still tracks too, in any mode.
    pub(super) fn changes(&self) -> bool {
        let is_cubic = self.interpolation == Interpolation::Cubic;
        let has_tangent =
            |key| [0, 2].iter().flat_map(|side| self.part(3 * key + side)).any(|&x| x != 0.0);
        (0..self.times.len())
            .any(|key| self.value(key) != self.value(0) || is_cubic && has_tangent(key))
    }

    fn part(&self, index: usize) -> &[f32] {
        &self.values[index * self.width..][..self.width]
    }

    fn value(&self, key: usize) -> &[f32] {
        self.part(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key })
    }

    pub(super) fn evaluate(&self, time: f64, out: &mut [f32]) {
        // Files round times to `f32`. A key that is meant for this time must not land beside it.
        let slack = (2e-7 * time.abs()).min(1e-4);
        let reached = self.times.partition_point(|&key| key <= time + slack);
        let key = reached.saturating_sub(1);
        let is_rotation = matches!(self.target, Target::Rotation(_));
        let unit = |xyzw: &[f32]| math::normalised(core::array::from_fn(|i| xyzw[i].into()));
        let is_between = reached < self.times.len() && self.times[key] < time - slack;
        if !is_between || self.interpolation == Interpolation::Step {
            out.copy_from_slice(self.value(key));
        } else {
            let span = self.times[key + 1] - self.times[key];
            let t = (time - self.times[key]) / span;
            let (from, to) = (self.value(key), self.value(key + 1));
            if self.interpolation == Interpolation::Cubic {
                let arrive = t * t * (3.0 - 2.0 * t);
                let leave = (self.part(3 * key + 2), span * t * (1.0 - t) * (1.0 - t));
                let enter = (self.part(3 * key + 3), span * t * t * (t - 1.0));
                mix(&[(from, 1.0 - arrive), (to, arrive), leave, enter], out);
            } else if is_rotation {
                let change = math::product(math::conjugate(unit(from)), unit(to));
                let turned = math::product(unit(from), math::share_of(change, t));
                out.copy_from_slice(&math::narrow(turned));
            } else {
                mix(&[(from, 1.0 - t), (to, t)], out);
            }
        }
        if is_rotation {
            out.copy_from_slice(&math::narrow(unit(out)));
        }
    }
}

fn mix(terms: &[(&[f32], f64)], out: &mut [f32]) {
    for (index, out) in out.iter_mut().enumerate() {
        let terms = terms.iter().map(|(values, share)| f64::from(values[index]) * share);
        *out = terms.sum::<f64>() as f32;
    }
}
