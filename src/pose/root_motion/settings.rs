//! What to take out of a clip as root motion.

use crate::pose::Wrap;
use blendlane_kernels::Axis;

/// What [`RootMotion::extract_with`](super::RootMotion::extract_with) takes out of a clip.
/// Whatever it does not take stays in the pose.
///
/// ```
/// use blendlane::pose::{Axis, RootSettings, Wrap};
///
/// // For a captured walk cycle, whose hips sway and do not end facing quite as they began.
/// let settings = RootSettings::new(0, Axis::Y)
///     .with_wrap(Wrap::Loop)
///     .with_calm_heading(1.0)
///     .with_straightening(5f64.to_radians());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct RootSettings {
    pub(super) joint: usize,
    pub(super) up: Axis,
    pub(super) travel: bool,
    pub(super) turn: bool,
    pub(super) wrap: Wrap,
    pub(super) calm_seconds: Option<f64>,
    pub(super) straighten_below: f64,
}

impl RootSettings {
    /// All the travel and turn of `joint`, as [`extract`](super::RootMotion::extract) takes them.
    pub const fn new(joint: usize, up: Axis) -> Self {
        Self {
            joint,
            up,
            travel: true,
            turn: true,
            wrap: Wrap::Clamp,
            calm_seconds: None,
            straighten_below: 0.0,
        }
    }

    /// Whether to take the travel over the ground. It is on by default. Without it, every
    /// placement is where the clip starts.
    pub const fn with_travel(self, travel: bool) -> Self {
        Self { travel, ..self }
    }

    /// Whether to take the turn about the up axis. It is on by default.
    pub const fn with_turn(self, turn: bool) -> Self {
        Self { turn, ..self }
    }

    /// Whether the clip will loop, so that a calm heading is averaged across its seam. By default
    /// it is [`Wrap::Clamp`], and the heading is exact at both ends.
    pub const fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// Takes a heading that ignores rolls and falls, and is averaged over `seconds` so that the
    /// sway of the hips stays in the pose. One stride, about a second, suits a person. Zero
    /// averages nothing. The clip's total turn is kept.
    pub const fn with_calm_heading(self, seconds: f64) -> Self {
        Self { calm_seconds: Some(seconds), ..self }
    }

    /// If the whole clip turns by less than `radians`, takes none of that turn, so that every loop
    /// goes the way that the source went. The turn stays in the pose, for
    /// [`close_loop`](crate::pose::Clip::close_loop) to spread away.
    pub const fn with_straightening(self, radians: f64) -> Self {
        Self { straighten_below: radians, ..self }
    }
}
