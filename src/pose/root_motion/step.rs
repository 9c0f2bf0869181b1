//! A move and a turn, and how several blend.

use core::array::from_fn;

use crate::error::check_finite;
use crate::pose::math::{self, Quat, Vector};
use crate::pose::{Axis, Transform};
use crate::{Error, Mode};

/// A move, measured in the heading that it starts with, and a turn about the up
/// axis. A step from the origin is a character's placement. It is held in `f64`, so that hours of
/// steps add up without drift.
///
/// ```
/// use blendlane::pose::{Axis, RootStep};
///
/// let (walk, run) = (RootStep::new(Axis::Y, [0.0, 0.0, 1.0], 0.0), RootStep::new(Axis::Y, [0.0, 0.0, 3.0], 0.0));
/// let facing_x = RootStep::new(Axis::Y, [0.0; 3], std::f64::consts::FRAC_PI_2);
/// let placement = facing_x.then(RootStep::blend(Axis::Y, [(walk, 0.5), (run, 0.5)])?)?;
/// assert!((placement.translation()[0] - 2.0).abs() < 1e-12);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RootStep {
    translation: Vector,
    turn: f64,
    up: Axis,
}

impl RootStep {
    /// A step that moves by `translation`, and ends turned by `turn` radians about `up`,
    /// anticlockwise seen from above in a right-handed space.
    pub fn new(up: Axis, translation: [f64; 3], turn: f64) -> Self {
        Self { translation, turn, up }
    }

    /// Standing still.
    pub fn none(up: Axis) -> Self {
        Self::new(up, [0.0; 3], 0.0)
    }

    /// The step between two transforms of a root in model space, turning the short way. A
    /// transform's heading is its rotation's twist about `up`.
    pub fn between(up: Axis, from: Transform, to: Transform) -> Self {
        let placement = |root: Transform| {
            let heading = math::twist(math::wide(root.rotation), up.index());
            Self::new(up, math::wide(root.translation), heading)
        };
        let step = placement(from).until(placement(to));
        Self { turn: math::within_half_a_turn(step.turn), ..step }
    }

    /// The weighted mean of steps. Each is in its own heading, so clips that face different ways
    /// do not veer. As in a pose, a weight that is not positive is ignored, and standing still
    /// makes up a total below 1. [`Animator::root_step`](crate::pose::Animator::root_step) follows
    /// modes and masks too.
    ///
    /// # Errors
    /// A step with another up axis, or a weight of positive infinity.
    pub fn blend(up: Axis, steps: impl IntoIterator<Item = (Self, f32)>) -> Result<Self, Error> {
        let mut blend = StepBlend::new("steps", up);
        for (step, weight) in steps.into_iter().filter(|&(_, weight)| weight > 0.0) {
            blend.add(Mode::Absolute, step, weight)?;
        }
        Ok(blend.finish(1.0))
    }

    /// The move. Its part along the up axis is a climb or a descent.
    pub fn translation(self) -> [f64; 3] {
        self.translation
    }

    /// The turn in radians. It counts whole turns too.
    pub fn turn(self) -> f64 {
        self.turn
    }

    /// The up axis.
    pub fn up(self) -> Axis {
        self.up
    }

    /// This step, and then `next` from where it ends.
    ///
    /// # Errors
    /// A step with another up axis.
    pub fn then(self, next: Self) -> Result<Self, Error> {
        next.check_up("next", self.up)?;
        Ok(self.followed_by(next))
    }

    /// The step of a clip that a [`Mirror`](crate::pose::Mirror) reflects `across` the same axis.
    #[must_use]
    pub fn mirrored(self, across: Axis) -> Self {
        let mut translation = self.translation;
        translation[across.index()] = -translation[across.index()];
        Self::new(self.up, translation, if across == self.up { self.turn } else { -self.turn })
    }

    /// The step back.
    #[must_use]
    pub fn inverse(self) -> Self {
        self.until(Self::none(self.up))
    }

    /// The step as a transform, such as a character's place in the world.
    pub fn to_transform(self) -> Transform {
        Transform {
            translation: math::narrow(self.translation),
            rotation: math::narrow(self.rotation()),
            scale: [1.0; 3],
        }
    }

    pub(super) fn check_up(self, argument: &'static str, expected: Axis) -> Result<(), Error> {
        if self.up == expected {
            Ok(())
        } else {
            Err(Error::UpAxisMismatch { argument, expected, actual: self.up })
        }
    }

    pub(super) fn followed_by(self, next: Self) -> Self {
        Self::new(self.up, self.carry(next.translation), self.turn + next.turn)
    }

    pub(super) fn rotation(self) -> Quat {
        math::about(self.up.index(), self.turn)
    }

    /// Where a point that is carried along ends up.
    pub(super) fn carry(self, point: Vector) -> Vector {
        math::sum(self.translation, math::turned(point, self.up.index(), self.turn))
    }

    /// The step from this placement to another.
    pub(super) fn until(self, to: Self) -> Self {
        let way = math::difference(to.translation, self.translation);
        Self::new(self.up, math::turned(way, self.up.index(), -self.turn), to.turn - self.turn)
    }

    /// This step taken a whole number of times, in constant time: equal steps are chords of a circle.
    pub(super) fn repeated(self, times: f64) -> Self {
        let half = math::within_half_a_turn(self.turn) / 2.0;
        let stretch = if half == 0.0 { times } else { libm::sin(times * half) / libm::sin(half) };
        let up = self.up.index();
        let chord = math::turned(self.translation, up, (times - 1.0) * half);
        let whole = from_fn(|axis| chord[axis] * if axis == up { times } else { stretch });
        Self::new(self.up, whole, times * self.turn)
    }
}

/// Steps on their way through the blend rule. Each is a translation and a turn, as four numbers.
pub(crate) struct StepBlend {
    argument: &'static str,
    up: Axis,
    averaged: [f64; 4],
    total: f64,
    /// What the overrides so far leave of the average, and what they put in its place.
    kept: f64,
    overrides: [f64; 4],
    added: [f64; 4],
}

impl StepBlend {
    pub fn new(argument: &'static str, up: Axis) -> Self {
        let zero = [0.0; 4];
        Self { argument, up, averaged: zero, total: 0.0, kept: 1.0, overrides: zero, added: zero }
    }

    /// The weight must be one that counts in this mode.
    #[inline]
    pub fn add(&mut self, mode: Mode, step: RootStep, weight: f32) -> Result<(), Error> {
        step.check_up(self.argument, self.up)?;
        let weight = f64::from(if mode == Mode::Override { weight.min(1.0) } else { weight });
        check_finite("weight", weight)?;
        let ([x, y, z], turn) = (step.translation, step.turn);
        let plus = |sum: [f64; 4]| math::plus_scaled(sum, [x, y, z, turn], weight);
        match mode {
            Mode::Additive => self.added = plus(self.added),
            Mode::Override => {
                self.kept *= 1.0 - weight;
                self.overrides = plus(self.overrides.map(|part| part * (1.0 - weight)));
            }
            _ => (self.averaged, self.total) = (plus(self.averaged), self.total + weight),
        }
        Ok(())
    }

    pub fn finish(self, threshold: f32) -> RootStep {
        let total = self.total.max(threshold.into());
        let average = self.averaged.map(|part| part / total * self.kept);
        let [x, y, z, turn] = math::sum(math::sum(average, self.overrides), self.added);
        RootStep::new(self.up, [x, y, z], turn)
    }
}
