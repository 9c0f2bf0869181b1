//! One clip of a pack, with all that it takes to play it.

use alloc::string::String;
use alloc::vec::Vec;

use crate::Error;
use crate::error::{check_finite, check_length, check_limit, check_positive};
use crate::pose::{CompactClip, RootMotion, Wrap};
use crate::sync::{Event, Track};

/// A named [`CompactClip`] in a [`Pack`](super::Pack), which checks that its parts fit together.
#[derive(Clone, Debug)]
#[must_use]
pub struct PackedClip {
    name: String,
    clip: CompactClip,
    wrap: Wrap,
    source_rate: f64,
    mask: Vec<f32>,
    curve_names: Vec<String>,
    curve_rest: Vec<f32>,
    root_motion: Option<RootMotion>,
    events: Vec<Event>,
}

impl PackedClip {
    /// A clip that plays once and sets every joint, with no root motion and no events. If it has
    /// curves, name them [`with_curves`](Self::with_curves).
    pub fn new(name: impl Into<String>, clip: CompactClip) -> Self {
        Self {
            name: name.into(),
            wrap: Wrap::Clamp,
            source_rate: clip.rate(),
            mask: alloc::vec![1.0; clip.joint_count()],
            curve_names: Vec::new(),
            curve_rest: Vec::new(),
            root_motion: None,
            events: Vec::new(),
            clip,
        }
    }

    /// Says whether it is meant to loop.
    pub fn with_wrap(self, wrap: Wrap) -> Self {
        Self { wrap, ..self }
    }

    /// Records the rate of its source, if it was sampled at another so that whole frames fit a loop.
    pub fn with_source_rate(self, source_rate: f64) -> Self {
        Self { source_rate, ..self }
    }

    /// Gives each joint a weight, such as 0 for those that it does not animate.
    pub fn with_mask(self, mask: impl Into<Vec<f32>>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    /// Gives each curve a name, and the value that it has when no clip sets it.
    pub fn with_curves<N: Into<String>>(self, curves: impl IntoIterator<Item = (N, f32)>) -> Self {
        let (curve_names, curve_rest) =
            curves.into_iter().map(|(name, rest)| (name.into(), rest)).unzip();
        Self { curve_names, curve_rest, ..self }
    }

    /// Adds the root motion that was taken out of it.
    pub fn with_root_motion(self, root_motion: impl Into<Option<RootMotion>>) -> Self {
        Self { root_motion: root_motion.into(), ..self }
    }

    /// Sets its events, whose times must lie in the clip.
    pub fn with_events(self, events: impl IntoIterator<Item = Event>) -> Self {
        Self { events: events.into_iter().collect(), ..self }
    }

    /// Its name, which no other clip of its pack has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its frames.
    pub fn clip(&self) -> &CompactClip {
        &self.clip
    }

    /// Whether it is meant to loop.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// The rate of its source, in frames a second. By default it is the clip's own.
    pub fn source_rate(&self) -> f64 {
        self.source_rate
    }

    /// A weight for each joint, for a layer's `with_mask`.
    pub fn mask(&self) -> &[f32] {
        &self.mask
    }

    /// The name of each curve.
    pub fn curve_names(&self) -> &[String] {
        &self.curve_names
    }

    /// The value of each curve when no clip sets it, such as a morph target's default weight.
    pub fn curve_rest(&self) -> &[f32] {
        &self.curve_rest
    }

    /// What was taken out of it, if it plays in place.
    pub fn root_motion(&self) -> Option<&RootMotion> {
        self.root_motion.as_ref()
    }

    /// Its events. Footfalls have the [`hash`](crate::sync::hash) of `left` or `right`.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Its events as a track, to step by itself or to join a [`Group`](crate::sync::Group) with.
    ///
    /// # Errors
    /// The clip has a single frame, and so no duration.
    pub fn track(&self) -> Result<Track, Error> {
        Track::new(self.clip.duration(), self.events.iter().copied())
    }

    /// Refuses parts that do not fit each other, or a skeleton of this many `joints`.
    pub(super) fn check(&self, joints: usize) -> Result<(), Error> {
        let (clip, duration) = (&self.clip, self.clip.duration());
        check_length("clip", joints, clip.joint_count())?;
        check_length("mask", joints, self.mask.len())?;
        check_length("curves", clip.curve_count(), self.curve_names.len())?;
        check_names(self.curve_names.iter().chain([&self.name]))?;
        check_all_finite("mask", &self.mask)?;
        check_all_finite("curves", &self.curve_rest)?;
        check_finite("duration", duration)?;
        check_positive("source_rate", self.source_rate)?;
        check_limit("events", self.events.len(), u32::MAX as usize)?;
        let mut times = self.events.iter().map(Event::time).enumerate();
        if let Some((index, time)) = times.find(|(_, time)| !(0.0..=duration).contains(time)) {
            return Err(Error::EventOutsideClip { index, time, duration });
        }
        self.root_motion.iter().try_for_each(|motion| motion.check_fits(joints, clip.frame_count()))
    }
}

pub(super) fn check_names<'a>(mut names: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    names.try_for_each(|name| check_limit("bytes in a name", name.len(), u32::MAX as usize))
}

pub(super) fn check_all_finite(argument: &'static str, values: &[f32]) -> Result<(), Error> {
    values.iter().try_for_each(|&value| check_finite(argument, value.into()))
}
