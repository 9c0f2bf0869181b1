//! A clip on a set's skeleton, with all that it takes to play it.

use blendlane::pose::{Clip, RootMotion, Wrap};
use blendlane::sync::{Event, Track};

use crate::error::Result;

/// One clip of a [`ClipSet`](super::ClipSet).
#[derive(Clone, Debug)]
pub struct ImportedClip {
    pub(super) name: String,
    pub(super) clip: Clip,
    pub(super) wrap: Wrap,
    pub(super) source_rate: f64,
    pub(super) mask: Vec<f32>,
    pub(super) channels: Vec<u16>,
    pub(super) root_motion: Option<RootMotion>,
    pub(super) events: Vec<Event>,
}

impl ImportedClip {
    /// Its name. One that an earlier clip has gets `#2`, `#3` and so on.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its frames, on the set's skeleton.
    pub fn clip(&self) -> &Clip {
        &self.clip
    }

    /// Whether it was made to loop.
    pub fn wrap(&self) -> Wrap {
        self.wrap
    }

    /// A weight for each joint: 0 where it is masked or does not animate the joint, and else 1.
    pub fn mask(&self) -> &[f32] {
        &self.mask
    }

    /// For each of its curves, the index in the set's [`curve_names`](super::ClipSet::curve_names).
    pub fn channels(&self) -> &[u16] {
        &self.channels
    }

    /// What was taken out of it, if it now plays in place.
    pub fn root_motion(&self) -> Option<&RootMotion> {
        self.root_motion.as_ref()
    }

    /// Its events, in seconds from its own start.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Its events as a track, to step by itself or to join a [`Group`](blendlane::sync::Group) with.
    ///
    /// # Errors
    /// The clip has a single frame, and so no duration.
    pub fn track(&self) -> Result<Track> {
        Ok(Track::new(self.clip.duration(), self.events.iter().copied())?)
    }
}
