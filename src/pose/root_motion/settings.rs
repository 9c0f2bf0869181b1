//! What to take out of a clip as root motion.

use crate::pose::{Axis, Wrap};

/// Which way is forward in a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Facing {
    /// The clip was made in the game's axes, and keeps them. A strafe goes sideways, however its
    /// hips are turned.
    Authored,
    /// The clip starts anywhere and faces any way, as a cut from a capture does. It is moved to the
    /// origin, and turned until its root faces as in the rest pose.
    Body,
}

/// Overrules what [`RootMotion::extract`](super::RootMotion::extract) would take out of a clip.
/// Whatever is not taken stays in the pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct RootSettings {
    pub(super) joint: usize,
    pub(super) up: Axis,
    pub(super) axes: [bool; 3],
    pub(super) turn: bool,
    pub(super) facing: Option<Facing>,
    pub(super) wrap: Option<Wrap>,
    pub(super) calm_seconds: Option<f64>,
    pub(super) straighten_below: Option<f64>,
}

impl RootSettings {
    /// The travel and turn of `joint`, as [`extract`](super::RootMotion::extract) takes them.
    pub const fn new(joint: usize, up: Axis) -> Self {
        Self {
            joint,
            up,
            axes: [true; 3],
            turn: true,
            facing: None,
            wrap: None,
            calm_seconds: None,
            straighten_below: None,
        }
    }

    /// Whether to take the travel along each of the model's X, Y and Z axes.
    pub const fn with_axes(self, axes: [bool; 3]) -> Self {
        Self { axes, ..self }
    }

    /// Whether to take any travel. Without it, every placement is where the clip starts.
    pub const fn with_travel(self, travel: bool) -> Self {
        self.with_axes([travel; 3])
    }

    /// Whether to take the turn about the up axis.
    pub const fn with_turn(self, turn: bool) -> Self {
        Self { turn, ..self }
    }

    /// Which way is forward. By default a clip is authored if it starts near the origin.
    pub const fn with_facing(self, facing: Facing) -> Self {
        Self { facing: Some(facing), ..self }
    }

    /// Whether the clip will loop. By default its own [`wrap`](crate::pose::Clip::wrap) says.
    pub const fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap: Some(wrap), ..self }
    }

    /// Treats the joint as hips, even if it looks like a root bone, and averages any uneven turn or
    /// travel over `seconds`. The default is a second, or a quarter of the clip if that is less.
    /// Zero averages nothing.
    pub const fn with_calm_heading(self, seconds: f64) -> Self {
        Self { calm_seconds: Some(seconds), ..self }
    }

    /// If the whole clip turns by less than `radians`, takes none of its turn, so that every loop
    /// goes the way that the source went. The default is 5° for hips, and 0.1° for a root bone.
    pub const fn with_straightening(self, radians: f64) -> Self {
        Self { straighten_below: Some(radians), ..self }
    }
}
