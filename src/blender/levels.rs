//! Levels, which give some inputs priority over others.

use core::ops::Range;

use super::handle::Handle;
use super::{Blender, Input, PropertyTrack, Track};
use crate::error::check_finite;
use crate::{Error, Kind, Mode};

/// What [`Blender::set_level`] or [`Blender::set_parts`] changes: one [`Input`], or a whole
/// [`Track`] or [`PropertyTrack`].
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    handle: Handle,
    is_track: bool,
}

impl From<Input> for Selection {
    fn from(Input(handle): Input) -> Self {
        Self { handle, is_track: false }
    }
}

impl From<Track> for Selection {
    fn from(Track(handle): Track) -> Self {
        Self { handle, is_track: true }
    }
}

impl<T> From<PropertyTrack<T>> for Selection {
    fn from(track: PropertyTrack<T>) -> Self {
        Track::from(track).into()
    }
}

impl<K: Kind> Blender<K> {
    /// Moves an input, or all of a track's inputs, to `level`. Inputs start at level 0.
    ///
    /// A channel's levels apply from the lowest to the highest, and each one's result is the next
    /// one's initial value. Within a level, inputs keep the order in which they were added.
    pub fn set_level(&mut self, inputs: impl Into<Selection>, level: i32) -> Result<(), Error> {
        let (mode, places) = self.select(inputs.into())?;
        self.store.column_mut(mode).levels.set(places, level);
        self.store.is_rearranged = true;
        Ok(())
    }

    /// An input's level.
    pub fn level(&self, input: Input) -> Result<i32, Error> {
        let (mode, place) = self.locate(input)?;
        Ok(self.store.column(mode).levels.get(place))
    }

    /// Fades a level as a whole: its result overrides what lies below it, at a finite `weight`. As
    /// with any override, a weight over 1 acts as 1, and one of zero or less is ignored. Every level
    /// starts at 1. Only the first weight that a level is given may allocate.
    pub fn set_level_weight(&mut self, level: i32, weight: f32) -> Result<(), Error> {
        check_finite("weight", weight.into())?;
        self.store.levels.entry(level).or_default().weight = weight;
        self.has_level_weights = true;
        self.fit_workspace();
        Ok(())
    }

    /// A level's weight.
    pub fn level_weight(&self, level: i32) -> f32 {
        self.store.levels.get(&level).map_or(1.0, |level| level.weight)
    }

    /// The column and the places of some inputs.
    pub(super) fn select(&self, inputs: Selection) -> Result<(Mode, Range<usize>), Error> {
        if inputs.is_track {
            self.placement(Track(inputs.handle)).map(|track| (track.mode, track.places()))
        } else {
            self.locate(Input(inputs.handle)).map(|(mode, place)| (mode, place..place + 1))
        }
    }
}
