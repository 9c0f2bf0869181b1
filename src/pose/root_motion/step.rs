//! A move over the ground and a turn.

use core::array::from_fn;

use crate::Error;
use crate::error::check_finite;
use crate::pose::math::{self, Quat, Vector};
use crate::pose::{Axis, Transform};

/// A move over the ground, measured in the heading that it starts with, and a turn about the up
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
    /// A step that moves by `translation`, less its part along `up`, and ends turned by `turn`
    /// radians, anticlockwise seen from above in a right-handed space.
    pub fn new(up: Axis, mut translation: [f64; 3], turn: f64) -> Self {
        translation[up.index()] = 0.0;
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
            Self::new(
                up,
                math::wide(root.translation),
                math::twist(math::wide(root.rotation), up.index()),
            )
        };
        let step = placement(from).inverse().followed_by(placement(to));
        Self { turn: math::within_half_a_turn(step.turn), ..step }
    }

    /// The weighted mean of steps. Each is in its own heading, so clips that face different ways
    /// do not veer. A weight that is not positive is ignored; with none left, there is no step.
    /// Only the weights' ratios matter: to fade a lone clip in, give the rest of the weight to
    /// [`none`](Self::none).
    ///
    /// # Errors
    /// A step with another up axis, or a weight of positive infinity.
    pub fn blend(up: Axis, steps: impl IntoIterator<Item = (Self, f32)>) -> Result<Self, Error> {
        let (mut translation, mut turn, mut total) = ([0.0; 3], 0.0, 0.0);
        for (step, weight) in steps.into_iter().filter(|&(_, weight)| weight > 0.0) {
            step.check_up("steps", up)?;
            let weight = f64::from(weight);
            check_finite("weight", weight)?;
            translation = from_fn(|i| translation[i] + weight * step.translation[i]);
            turn += weight * step.turn;
            total += weight;
        }
        Ok(if total == 0.0 {
            Self::none(up)
        } else {
            Self::new(up, translation.map(|part| part / total), turn / total)
        })
    }

    /// The move; its part along the up axis is zero.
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
        let back = math::rotate(math::conjugate(self.rotation()), self.translation);
        Self::new(self.up, back.map(|part| -part), -self.turn)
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
        let turned = math::rotate(self.rotation(), point);
        from_fn(|i| self.translation[i] + turned[i])
    }

    /// The placement `share` of the way to `next`.
    pub(super) fn towards(self, next: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + share * (to - from);
        Self::new(
            self.up,
            from_fn(|i| mix(self.translation[i], next.translation[i])),
            mix(self.turn, next.turn),
        )
    }

    /// This step taken a whole number of times, in constant time: equal steps are chords of a circle.
    pub(super) fn repeated(self, times: f64) -> Self {
        let half = math::within_half_a_turn(self.turn) / 2.0;
        let stretch = if half == 0.0 { times } else { libm::sin(times * half) / libm::sin(half) };
        let chord =
            math::rotate(math::about(self.up.index(), (times - 1.0) * half), self.translation);
        Self::new(self.up, chord.map(|part| part * stretch), times * self.turn)
    }
}
