//! Adding, changing and removing a blender's inputs, one at a time or by track.

use bytemuck::{cast_slice, cast_slice_mut};

use super::store::Cell;
use super::{Blender, Channel, Input, Track};
use crate::error::{check_index, check_length, check_limit};
use crate::{Error, Kind, Mode, Weights};

/// An input can take a row of 16 cells to itself, and cells are counted in 32 bits.
const MAX_INPUTS: usize = 1 << 24;

/// One weight for all, or one each.
enum Spread<'a> {
    Same(f32),
    Each(&'a [f32]),
}

impl<'a> Spread<'a> {
    #[inline]
    fn new(weights: Weights<'a>, inputs: usize) -> Result<Self, Error> {
        match weights {
            Weights::Uniform(weight) => Ok(Self::Same(weight)),
            Weights::PerBatch(weights) => {
                check_length("weights", 1, weights.len()).map(|()| Self::Same(weights[0]))
            }
            Weights::PerInput(weights) => {
                check_length("weights", inputs, weights.len()).map(|()| Self::Each(weights))
            }
        }
    }
}

impl<K: Kind> Blender<K> {
    /// Adds an input, after the channel's other inputs of its mode.
    ///
    /// # Errors
    /// A mode that the kind lacks, or more than 2²⁴ inputs.
    pub fn add(
        &mut self,
        mode: Mode,
        channel: Channel,
        value: K::Value,
        weight: f32,
    ) -> Result<Input, Error> {
        let index = self.place("channel", channel)?;
        self.add_members(mode, [(index, true)].into_iter(), &[value], Weights::Uniform(weight))
            .map(|track| Input(track.0))
    }

    /// Adds an input for each channel, as a track that is written in one call. Tracks of
    /// consecutive channels are the fastest. A track lives until it is removed, or loses its last
    /// input.
    ///
    /// # Errors
    /// As [`add`](Self::add), or slices of different lengths.
    pub fn add_track(
        &mut self,
        mode: Mode,
        channels: &[Channel],
        values: &[K::Value],
        weights: Weights<'_>,
    ) -> Result<Track, Error> {
        channels.iter().try_for_each(|&channel| self.place("channels", channel).map(drop))?;
        self.add_members(
            mode,
            channels.iter().map(|channel| (channel.index(), true)),
            values,
            weights,
        )
    }

    /// `members` gives live channels, each with whether it gets an input.
    pub(super) fn add_members(
        &mut self,
        mode: Mode,
        members: impl ExactSizeIterator<Item = (usize, bool)>,
        values: &[K::Value],
        weights: Weights<'_>,
    ) -> Result<Track, Error> {
        Self::check_mode(mode)?;
        check_length("values", members.len(), values.len())?;
        let weights = Spread::new(weights, values.len())?;
        check_limit("inputs", self.input_count() + values.len(), MAX_INPUTS)?;
        let serial = self.issuer.serials(values.len());
        let slot = self.store.add(serial, mode.kernel(), members);
        self.store.write_values(slot, values);
        self.write_weights(slot, weights);
        Ok(Track(self.issuer.handle(serial, slot)))
    }

    /// The input that stands at `index` in a track's slices.
    ///
    /// # Errors
    /// An index out of range, or an input that is no longer there.
    pub fn track_input(&self, track: impl Into<Track>, index: usize) -> Result<Input, Error> {
        let track = track.into();
        check_index("index", index, self.members(track)?)?;
        let input = Input(track.0.later(index, 0));
        self.cell(input).map(|_| input).map_err(|_| Error::StaleHandle { argument: "index" })
    }

    /// An input's value.
    pub fn value(&self, input: Input) -> Result<K::Value, Error> {
        Ok(cast_slice(self.store.tiles.values())[self.cell(input)?.index])
    }

    /// An input's weight.
    pub fn weight(&self, input: Input) -> Result<f32, Error> {
        Ok(self.store.tiles.weights()[self.cell(input)?.index])
    }

    /// Changes an input's value.
    pub fn set_value(&mut self, input: Input, value: K::Value) -> Result<(), Error> {
        let index = self.cell(input)?.index;
        cast_slice_mut(self.store.tiles.columns_mut().0)[index] = value;
        Ok(())
    }

    /// Changes an input's weight.
    pub fn set_weight(&mut self, input: Input, weight: f32) -> Result<(), Error> {
        let index = self.cell(input)?.index;
        self.store.tiles.columns_mut().1[index] = weight;
        Ok(())
    }

    /// Changes all of a track's values. The slice keeps the length that it was added with; the
    /// values of inputs that have since gone are skipped.
    ///
    /// # Errors
    /// A slice of the wrong length.
    #[inline]
    pub fn set_track_values(
        &mut self,
        track: impl Into<Track>,
        values: &[K::Value],
    ) -> Result<(), Error> {
        let track = track.into();
        check_length("values", self.members(track)?, values.len())?;
        self.store.write_values(track.0.slot as usize, values);
        Ok(())
    }

    /// As [`set_track_values`](Self::set_track_values), for weights.
    #[inline]
    pub fn set_track_weights(
        &mut self,
        track: impl Into<Track>,
        weights: Weights<'_>,
    ) -> Result<(), Error> {
        let track = track.into();
        let weights = Spread::new(weights, self.members(track)?)?;
        self.write_weights(track.0.slot as usize, weights);
        Ok(())
    }

    /// Removes an input, also from a track.
    pub fn remove(&mut self, input: Input) -> Result<(), Error> {
        self.store.remove(self.cell(input)?);
        self.after_removal();
        Ok(())
    }

    /// Removes a track and its inputs.
    pub fn remove_track(&mut self, track: impl Into<Track>) -> Result<(), Error> {
        let track = track.into();
        self.members(track)?;
        self.store.remove_track(track.0.slot as usize);
        self.after_removal();
        Ok(())
    }

    #[inline]
    fn write_weights(&mut self, slot: usize, weights: Spread<'_>) {
        match weights {
            Spread::Same(weight) => self.store.fill_weights(slot, weight),
            Spread::Each(weights) => self.store.write_weights(slot, weights),
        }
    }

    #[inline]
    fn members(&self, track: Track) -> Result<usize, Error> {
        self.issuer.check("track", track.0)?;
        self.store.members(track.0).ok_or(Error::StaleHandle { argument: "track" })
    }

    pub(super) fn cell(&self, input: Input) -> Result<Cell, Error> {
        self.issuer.check("input", input.0)?;
        self.store.find(input.0).ok_or(Error::StaleHandle { argument: "input" })
    }
}
