//! What a caller asks of a clip, and what it can say in place of a guess.

use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::path::PathBuf;

use blendlane::pose::{Axis, Facing, Wrap};
use blendlane::sync::Event;

use crate::take::Take;

/// A take, and how to prepare it. By default it is used whole and as it is.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClipRequest<'a> {
    pub(super) take: Take<'a>,
    pub(super) name: Option<String>,
    /// Both ends are included.
    pub(super) frames: (usize, Option<usize>),
    pub(super) sample_rate: Option<f64>,
    pub(super) mirror: bool,
    pub(super) masks: Vec<String>,
    looping: Looping,
    pub(super) open_loop: bool,
    pub(super) root_motion: bool,
    pub(super) keep_turn: bool,
    pub(super) facing: Option<Facing>,
    /// The axes of travel, and whether the turn is taken.
    pub(super) taken: Option<([bool; 3], bool)>,
    pub(super) restarts: bool,
    pub(super) additive: bool,
    pub(super) events: Events,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Looping {
    Never,
    IfCycle,
    Always,
}

#[derive(Clone, Debug)]
pub(super) enum Events {
    None,
    Footfalls,
    File(PathBuf),
    Given(Vec<Event>),
}

impl<'a> ClipRequest<'a> {
    /// All of `take`, played once, with its root left in the pose.
    pub fn new(take: Take<'a>) -> Self {
        Self {
            take,
            name: None,
            frames: (0, None),
            sample_rate: None,
            mirror: false,
            masks: Vec::new(),
            looping: Looping::Never,
            open_loop: false,
            root_motion: false,
            keep_turn: false,
            facing: None,
            taken: None,
            restarts: false,
            additive: false,
            events: Events::None,
        }
    }

    /// Names the clip. By default it has the take's [`name`](Take::name).
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Keeps only these frames, counted from 0.
    pub fn with_frames(self, frames: impl RangeBounds<usize>) -> Self {
        let first = match frames.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let frames = match frames.end_bound() {
            Bound::Included(&last) => (first, Some(last)),
            Bound::Excluded(0) => (first.max(1), Some(0)),
            Bound::Excluded(&after) => (first, Some(after - 1)),
            Bound::Unbounded => (first, None),
        };
        Self { frames, ..self }
    }

    /// Evaluates keys this many times a second, and not at the take's own rate. A file of
    /// frames, such as BVH, keeps those.
    pub fn with_sample_rate(self, rate: f64) -> Self {
        Self { sample_rate: Some(rate), ..self }
    }

    /// Swaps left and right, in joints, curves and events.
    pub fn with_mirror(self, mirror: bool) -> Self {
        Self { mirror, ..self }
    }

    /// Limits the clip's [`mask`](blendlane::pose::Clip::mask) to these joints and all below them.
    pub fn with_masks(self, joints: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { masks: joints.into_iter().map(Into::into).collect(), ..self }
    }

    /// Makes it a loop: takes its root motion out, straightens it if it turns by under 5°, and
    /// spreads what its ends differ by over the cycle.
    pub fn with_looping(self, looping: bool) -> Self {
        Self { looping: if looping { Looping::Always } else { Looping::Never }, ..self }
    }

    /// Makes it a loop only if it ends much as it starts. Otherwise it plays once, unchanged, and has
    /// root motion only if a root bone moves it or it goes farther than the figure's size. A whole
    /// take that stops one frame short of its cycle gets its first frame again.
    pub fn with_looping_if_cycle(self) -> Self {
        Self { looping: Looping::IfCycle, ..self }
    }

    /// Says that a loop's last frame does not repeat its first, which is then added after it.
    pub fn with_open_loop(self, open_loop: bool) -> Self {
        Self { open_loop, ..self }
    }

    /// Keeps a loop's turn, however slight.
    pub fn with_kept_turn(self, keep_turn: bool) -> Self {
        Self { keep_turn, ..self }
    }

    /// Takes the root motion out even if the clip is no loop.
    pub fn with_root_motion(self, root_motion: bool) -> Self {
        Self { root_motion, ..self }
    }

    /// Takes as root motion only the travel along these of X, Y and Z, and the turn only if `turn`.
    pub fn with_root_axes(self, axes: [bool; 3], turn: bool) -> Self {
        Self { taken: Some((axes, turn)), ..self }
    }

    /// Says which way is forward. By default a clip that starts near the origin keeps its axes.
    pub fn with_facing(self, facing: Facing) -> Self {
        Self { facing: Some(facing), ..self }
    }

    /// Leaves a loop's travel in its pose, so that its root starts again with each cycle.
    pub fn with_restarting_root(self, restarts: bool) -> Self {
        Self { restarts, ..self }
    }

    /// Makes it an [additive](blendlane::pose::Clip::make_additive) clip, of differences from its
    /// first frame.
    pub fn with_additive(self, additive: bool) -> Self {
        Self { additive, ..self }
    }

    /// Finds where the feet come down, as events with the subjects `left` and `right`. A pack's
    /// clip keeps the events that it has.
    pub fn with_footfalls(self) -> Self {
        Self { events: Events::Footfalls, ..self }
    }

    /// Reads events from CSV: `time,subject[,mirror subject]`, in seconds from the take's frame 0.
    /// Subjects are hashed in lower case.
    pub fn with_event_file(self, path: impl Into<PathBuf>) -> Self {
        Self { events: Events::File(path.into()), ..self }
    }

    /// Gives the take's events, in seconds from its frame 0 and before any mirroring.
    pub fn with_events(self, events: impl IntoIterator<Item = Event>) -> Self {
        Self { events: Events::Given(events.into_iter().collect()), ..self }
    }

    /// A pack has already decided whether a whole clip is a cycle.
    pub(super) fn looping(&self) -> Looping {
        match self.take.wrap().filter(|_| self.looping == Looping::IfCycle && self.is_whole()) {
            Some(Wrap::Loop) => Looping::Always,
            Some(_) => Looping::Never,
            None => self.looping,
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.frames.0 == 0 && self.frames.1.is_none_or(|last| last == self.take.frame_count() - 1)
    }
}

/// How messages name the clip.
impl fmt::Display for ClipRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.take, if self.mirror { ",mirror" } else { "" })
    }
}

/// What the caller knows about the figure. What it does not say is guessed.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Hints {
    pub(super) up: Option<Axis>,
    pub(super) root: Option<String>,
    pub(super) pairs: Vec<(String, String)>,
    pub(super) tolerance: Option<f32>,
}

impl Hints {
    /// Leaves everything to be guessed.
    pub fn new() -> Self {
        Self::default()
    }

    /// The axis that points up.
    pub fn with_up(self, up: Axis) -> Self {
        Self { up: Some(up), ..self }
    }

    /// The joint that carries every clip over the ground.
    pub fn with_root(self, joint: impl Into<String>) -> Self {
        Self { root: Some(joint.into()), ..self }
    }

    /// How far compression, or resampling uneven keys, may move a joint in model space. The default
    /// is that of a [`CompactClip`](blendlane::pose::CompactClip).
    pub fn with_tolerance(self, tolerance: f32) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Adds a left and a right joint, or else the parts by which such names differ, such as `FL_`
    /// and `FR_`. A joint that is given as both stays in the middle. Other joints pair by name.
    pub fn with_pair(mut self, left: impl Into<String>, right: impl Into<String>) -> Self {
        self.pairs.push((left.into(), right.into()));
        self
    }
}
