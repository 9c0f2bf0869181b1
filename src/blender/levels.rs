//! Levels, which give some inputs priority over others.

use super::channels::Blender;
use super::handle::{Input, Track};
use super::property::PropertyTrack;
use crate::channels::kind::Kind;
use crate::error::Error;

/// What [`Blender::set_level`] moves: one [`Input`], or a whole [`Track`] or [`PropertyTrack`].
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
        match inputs.into().0 {
            Selected::Input(input) => self.store.set_input_level(self.locate(input)?, level),
            Selected::Track(track) => {
                self.members(track)?;
                self.store.set_track_level(track.0.slot, level);
            }
        }
        Ok(())
    }

    /// An input's level.
    pub fn level(&self, input: Input) -> Result<i32, Error> {
        Ok(self.store.level(self.locate(input)?))
    }
}
