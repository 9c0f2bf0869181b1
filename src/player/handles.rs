//! What a game names in its commands: slots, and motions with the way to play them.

use crate::owner::Owner;

/// A place for one motion at a time, such as the body, the arms or the face. A
/// [`Rig`](super::Rig) gives it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub(super) owner: Owner,
    pub(super) index: usize,
}

/// What a clip does at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Playback {
    /// It repeats.
    Loop,
    /// It hands its slot back to what played there before, with the fade that it came in with. In
    /// an absolute slot where nothing played, it holds its end.
    Once,
    /// It holds its end.
    Hold,
    /// It turns round, at both ends.
    PingPong,
}

/// A clip or a blend space of a [`Rig`](super::Rig), and how to play it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Motion {
    pub(super) owner: Owner,
    pub(super) voice: Voice,
    pub(super) is_space: bool,
    /// Whether it holds differences, unless it moves no joint.
    pub(super) is_additive: Option<bool>,
}

impl Motion {
    /// Says what a clip does at its end. By default it loops if its pack says so, and otherwise
    /// plays once. A blend space always loops.
    pub fn with_playback(mut self, playback: Playback) -> Self {
        self.voice.playback = if self.is_space { Playback::Loop } else { playback };
        self
    }

    /// Plays it this many times as fast. Below zero it plays backward, by default from its end.
    pub fn with_speed(mut self, speed: f64) -> Self {
        self.voice.speed = speed;
        self
    }

    /// Starts it this many seconds into its clip, or into a blend space's first moving clip. By
    /// default a loop starts in step with the motion that it replaces.
    pub fn with_start(mut self, seconds: f64) -> Self {
        (self.voice.time, self.voice.cue) = (seconds, Cue::AtTime);
        self
    }
}

/// A motion in a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Voice {
    /// A pack's clips come first, and then the rig's spaces.
    pub motion: usize,
    pub playback: Playback,
    pub speed: f64,
    /// The clip's time. For a ping-pong it goes on to twice the duration, and in a blend space it
    /// is the clock of the clips that keep their own.
    pub time: f64,
    pub cue: Cue,
}

/// Whether a voice has begun, and if not, where it will.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cue {
    Begun,
    AtDefault,
    AtTime,
}
