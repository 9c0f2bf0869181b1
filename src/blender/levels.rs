//! Levels, which give some inputs priority over others.

use core::ops::Range;

use super::channels::Blender;
use super::handle::{Input, Track};
use super::property::PropertyTrack;
use super::store::Location;
use crate::Mode;
use crate::channels::kind::Kind;
use crate::error::{Error, check_finite};

/// What [`Blender::set_level`] or [`Blender::set_parts`] changes: one [`Input`], or a whole [`Track`] or [`PropertyTrack`].
#[derive(Clone, Copy, Debug)]
pub struct Selection(Selected);

#[derive(Clone, Copy, Debug)]
enum Selected {
    Input(Input),
    Track(Track),
}

impl From<Input> for Selection {
    fn from(input: Input) -> Self {
        Self(Selected::Input(input))
    }
}

impl From<Track> for Selection {
    fn from(track: Track) -> Self {
        Self(Selected::Track(track))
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
    ///
    /// ```
    /// use blendlane::{Blender, Mode};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let zoom = blender.allocate(0.0)?;
    /// blender.add(Mode::Absolute, zoom, 2.0, 1.0)?;
    /// let shot = blender.add(Mode::Absolute, zoom, 10.0, 0.25)?;
    /// blender.set_level(shot, 100)?;
    ///
    /// let mut out = [0.0];
    /// blender.evaluate(&mut out)?;
    /// assert_eq!(out, [4.0]); // a quarter of the way from 2 to 10
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    pub fn set_level(&mut self, inputs: impl Into<Selection>, level: i32) -> Result<(), Error> {
        let (mode, places) = self.select(inputs.into())?;
        self.store.set_level(mode, places, level);
        Ok(())
    }

    /// An input's level.
    pub fn level(&self, input: Input) -> Result<i32, Error> {
        let Location { mode, place } = self.locate(input)?;
        Ok(self.store.column(mode).levels.get(place))
    }

    /// Fades a level as a whole: its result overrides what lies below it, at `weight`. Every level
    /// starts at 1. Only the first weight that a level is given may allocate.
    ///
    /// ```
    /// use blendlane::{Blender, Mode};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let zoom = blender.allocate(0.0)?;
    /// for _section in 0..2 {
    ///     let input = blender.add(Mode::Absolute, zoom, 100.0, 1.0)?;
    ///     blender.set_level(input, 100)?;
    /// }
    /// blender.set_level_weight(100, 0.5)?;
    ///
    /// let mut out = [0.0];
    /// blender.evaluate(&mut out)?;
    /// assert_eq!(out, [50.0]);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// As with any override, a weight over 1 acts as 1, and one of zero or less is ignored.
    ///
    /// # Errors
    /// A weight that is not finite.
    pub fn set_level_weight(&mut self, level: i32, weight: f32) -> Result<(), Error> {
        check_finite("weight", weight.into())?;
        self.store.set_level_weight(level, weight);
        self.has_level_weights = true;
        self.fit_workspace();
        Ok(())
    }

    /// A level's weight.
    pub fn level_weight(&self, level: i32) -> f32 {
        self.store.level_weight(level)
    }

    /// The column and the places of some inputs.
    pub(super) fn select(
        &self,
        Selection(inputs): Selection,
    ) -> Result<(Mode, Range<usize>), Error> {
        match inputs {
            Selected::Input(input) => {
                self.locate(input).map(|at| (at.mode, at.place..at.place + 1))
            }
            Selected::Track(track) => {
                self.placement(track).map(|track| (track.mode, track.places()))
            }
        }
    }
}
