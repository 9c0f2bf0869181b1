//! Adding, changing and removing a blender's inputs, one at a time or by track.

use blendlane_kernels::Rule;

use super::channels::Blender;
use super::handle::{Channel, Input, Track};
use super::store::{Column, Location, Placement};
use crate::Mode;
use crate::Weights;
use crate::channels::kind::Kind;
use crate::error::{Error, check_index, check_length, check_limit};
use bytemuck::Pod;

/// The longest track must fit in one range of serials.
const MAX_INPUTS: usize = 1 << 24;
/// A column's places, which include those of inputs removed from live tracks, are counted in 32 bits.
const MAX_PLACES: usize = i32::MAX as usize;

/// One weight for all, or one each.
#[derive(Clone, Copy)]
enum NewWeights<'a> {
    Same(f32),
    Each(&'a [f32]),
}

impl<'a> NewWeights<'a> {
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

    #[inline(always)]
    fn write(self, column: &mut Column<impl Pod>, track: Placement) {
        column.write_weights(track, |weights, members| match self {
            Self::Same(weight) => weights.fill(weight),
            Self::Each(each) => weights.copy_from_slice(&each[members]),
        });
    }
}

impl<K: Kind> Blender<K> {
    /// Adds an input at level 0, after the channel's other inputs of its mode.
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
        if let Some(position) = channels.iter().position(|&it| self.place("channels", it).is_err())
        {
            return Err(self.issuer.refusal("channels", position, channels[position].0));
        }
        self.add_members(
            mode,
            channels.iter().map(|channel| (channel.index(), true)),
            values,
            weights,
        )
    }

    /// Each of `members` is the place of a live channel, and whether that channel gets an input.
    pub(super) fn add_members(
        &mut self,
        mode: Mode,
        members: impl ExactSizeIterator<Item = (usize, bool)>,
        values: &[K::Value],
        weights: Weights<'_>,
    ) -> Result<Track, Error> {
        if !K::Rule::allows(mode) {
            return Err(Error::UnsupportedMode { mode });
        }
        check_length("values", members.len(), values.len())?;
        let weights = NewWeights::new(weights, values.len())?;
        check_limit("inputs", self.input_count() + values.len(), MAX_INPUTS)?;
        check_limit("places in tracks", self.store.column(mode).len() + values.len(), MAX_PLACES)?;
        let serial = self.issuer.serials(values.len());
        let members = members.map(|(channel, is_input)| (channel as u16, is_input));
        let slot = self.store.add(serial, mode, members, values);
        let track = self.store.track(slot);
        weights.write(self.store.column_mut(mode), track);
        self.fit_workspace();
        Ok(Track(self.issuer.handle(serial, slot as usize)))
    }

    /// The input that stands at `index` in a track's slices.
    ///
    /// # Errors
    /// An index out of range, or an input that is no longer there.
    pub fn track_input(&self, track: impl Into<Track>, index: usize) -> Result<Input, Error> {
        let track = track.into();
        check_index("index", index, self.placement(track)?.members as usize)?;
        let input = Input(track.0.later(index, 0));
        self.locate(input)
            .map(|_| input)
            .map_err(|_| Error::StaleHandle { argument: "index", position: None })
    }

    /// An input's value.
    pub fn value(&self, input: Input) -> Result<K::Value, Error> {
        let Location { mode, place } = self.locate(input)?;
        Ok(self.store.column(mode).values[place])
    }

    /// An input's weight.
    pub fn weight(&self, input: Input) -> Result<f32, Error> {
        let Location { mode, place } = self.locate(input)?;
        Ok(self.store.column(mode).weights[place])
    }

    /// Changes an input's value.
    pub fn set_value(&mut self, input: Input, value: K::Value) -> Result<(), Error> {
        let Location { mode, place } = self.locate(input)?;
        self.store.column_mut(mode).values[place] = value;
        Ok(())
    }

    /// Changes an input's weight.
    pub fn set_weight(&mut self, input: Input, weight: f32) -> Result<(), Error> {
        let Location { mode, place } = self.locate(input)?;
        self.store.column_mut(mode).weights[place] = weight;
        Ok(())
    }

    /// Changes all of a track's values. The slice is as long as when the track was added, and
    /// the values of inputs that have since been removed are ignored.
    ///
    /// # Errors
    /// A slice of the wrong length.
    #[inline]
    pub fn set_track_values(
        &mut self,
        track: impl Into<Track>,
        values: &[K::Value],
    ) -> Result<(), Error> {
        let track = self.placement(track.into())?;
        check_length("values", track.members as usize, values.len())?;
        self.write_values(track, values);
        Ok(())
    }

    /// Changes the values of many tracks, which lie end to end in `values`. It does what
    /// [`set_track_values`](Self::set_track_values) would for each in turn.
    ///
    /// ```
    /// use blendlane::{Blender, Mode, Weights};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let channels = blender.allocate_many(&[0.0; 3])?;
    /// let one = Weights::Uniform(1.0);
    /// let tracks = [
    ///     blender.add_track(Mode::Absolute, &channels, &[0.0; 3], one)?,
    ///     blender.add_track(Mode::Additive, &channels[1..], &[0.0; 2], one)?,
    /// ];
    /// blender.write_tracks(&tracks, &[1.0, 2.0, 3.0, 10.0, 20.0])?;
    ///
    /// let mut out = [0.0; 3];
    /// blender.evaluate(&mut out)?;
    /// assert_eq!(out, [1.0, 12.0, 23.0]);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    /// A stale or foreign track, whose position the error gives, or a wrong number of values.
    /// Nothing is written unless all is well.
    pub fn write_tracks(&mut self, tracks: &[Track], values: &[K::Value]) -> Result<(), Error> {
        let expected = self
            .members_of_all(tracks)
            .map_err(|position| self.issuer.refusal("tracks", position, tracks[position].0))?;
        check_length("values", expected, values.len())?;
        let mut left = values;
        for track in tracks {
            let track = self.store.track(track.0.slot);
            let (own, later) = left.split_at(track.members as usize);
            self.write_values(track, own);
            left = later;
        }
        Ok(())
    }

    #[inline(always)]
    fn write_values(&mut self, track: Placement, values: &[K::Value]) {
        match (&mut self.store.column_mut(track.mode).values[track.places()], values) {
            // One value is not worth a call to copy memory.
            ([to], &[value]) => *to = value,
            (to, values) => to.copy_from_slice(values),
        }
    }

    /// Changes the value of every live input of `mode`, at every level, in the order in which they
    /// were added. It checks no handles, so it is the fastest way to change them all.
    ///
    /// ```
    /// use blendlane::{Blender, Mode, Weights};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let channels = blender.allocate_many(&[0.0; 3])?;
    /// blender.add(Mode::Absolute, channels[2], 0.0, 1.0)?;
    /// blender.add_track(Mode::Absolute, &channels[..2], &[0.0; 2], Weights::Uniform(1.0))?;
    ///
    /// blender.write_column(Mode::Absolute, &[30.0, 10.0, 20.0])?;
    /// blender.write_column_weights(Mode::Absolute, Weights::PerInput(&[0.5, 1.0, 1.0]))?;
    /// let mut out = [0.0; 3];
    /// blender.evaluate(&mut out)?;
    /// assert_eq!(out, [10.0, 20.0, 15.0]);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    /// `values` does not have one for each live input of `mode`.
    pub fn write_column(&mut self, mode: Mode, values: &[K::Value]) -> Result<(), Error> {
        check_length("values", self.column_len(mode), values.len())?;
        self.store.column_mut(mode).write_all_values(values);
        Ok(())
    }

    /// As [`write_column`](Self::write_column), for weights.
    pub fn write_column_weights(&mut self, mode: Mode, weights: Weights<'_>) -> Result<(), Error> {
        match NewWeights::new(weights, self.column_len(mode))? {
            NewWeights::Same(weight) => self.store.column_mut(mode).fill_all_weights(weight),
            NewWeights::Each(weights) => self.store.column_mut(mode).write_all_weights(weights),
        }
        Ok(())
    }

    /// The number of live inputs of `mode`, which [`write_column`](Self::write_column) takes.
    pub fn column_len(&self, mode: Mode) -> usize {
        self.store.column(mode).input_count()
    }

    /// The number of members that `tracks` have together, or the position of the first bad one.
    // Only behind a shared reference of its own does the loop keep the blender's fields in registers.
    #[inline(never)]
    fn members_of_all(&self, tracks: &[Track]) -> Result<usize, usize> {
        let mut total = 0u64;
        for (position, &track) in tracks.iter().enumerate() {
            total += u64::from(self.placement(track).map_err(|_| position)?.members);
        }
        Ok(total.try_into().unwrap_or(usize::MAX))
    }

    /// As [`set_track_values`](Self::set_track_values), for weights.
    #[inline(always)]
    pub fn set_track_weights(
        &mut self,
        track: impl Into<Track>,
        weights: Weights<'_>,
    ) -> Result<(), Error> {
        let track = self.placement(track.into())?;
        NewWeights::new(weights, track.members as usize)?
            .write(self.store.column_mut(track.mode), track);
        Ok(())
    }

    /// Removes an input, also from a track.
    pub fn remove(&mut self, input: Input) -> Result<(), Error> {
        self.store.remove_input(input.0.slot, self.locate(input)?);
        self.unsettled = true;
        Ok(())
    }

    /// Removes a track and its inputs.
    pub fn remove_track(&mut self, track: impl Into<Track>) -> Result<(), Error> {
        let track = track.into();
        self.placement(track)?;
        self.store.remove_track(track.0.slot);
        self.unsettled = true;
        Ok(())
    }

    #[inline]
    pub(super) fn placement(&self, Track(handle): Track) -> Result<Placement, Error> {
        self.issuer.check("track", handle)?;
        Some(self.store.track(handle.slot))
            .filter(|track| track.serial == handle.serial())
            .ok_or(Error::StaleHandle { argument: "track", position: None })
    }

    #[inline]
    pub(super) fn locate(&self, input: Input) -> Result<Location, Error> {
        self.issuer.check("input", input.0)?;
        self.store
            .find(input.0.slot, input.0.serial())
            .ok_or(Error::StaleHandle { argument: "input", position: None })
    }
}
