//! Adding, changing and removing a blender's inputs, one at a time or by track.

use blendlane_kernels::Rule;

use super::store::{Fill, Placement};
use super::{Blender, Channel, Input, Track};
use crate::error::{check_index, check_length, check_limit};
use crate::{Error, Kind, Mode, Weights};

/// The longest track must fit in one range of serials.
const MAX_INPUTS: usize = 1 << 24;
/// A column's places, which include those of inputs removed from live tracks, are counted in 32 bits.
const MAX_PLACES: usize = i32::MAX as usize;

/// The weights of one batch of `inputs`.
#[inline]
fn checked(weights: Weights<'_>, inputs: usize) -> Result<Fill<'_, f32>, Error> {
    match weights {
        Weights::Uniform(weight) => Ok(Fill::Same(weight)),
        Weights::PerBatch(one) => {
            check_length("weights", 1, one.len()).map(|()| Fill::Same(one[0]))
        }
        Weights::PerInput(each) => {
            check_length("weights", inputs, each.len()).map(|()| Fill::Each(each))
        }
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
        if let Some(at) = channels.iter().position(|&it| self.place("channels", it).is_err()) {
            return Err(self.issuer.refusal("channels", at, channels[at].0));
        }
        let members = channels.iter().map(|channel| (channel.index(), true));
        self.add_members(mode, members, values, weights)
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
        let weights = checked(weights, values.len())?;
        check_limit("inputs", self.input_count() + values.len(), MAX_INPUTS)?;
        check_limit("places in tracks", self.store.column(mode).len() + values.len(), MAX_PLACES)?;
        let serial = self.issuer.serials(values.len());
        let (column, tracks) = (&mut self.store.columns[mode as usize], &mut self.store.tracks);
        let slot = column.push(tracks, serial, members, values);
        column.write_weights(tracks.get(slot), weights);
        self.store.is_rearranged = true;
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
        self.locate(input).or(Err(Error::StaleHandle { argument: "index", position: None }))?;
        Ok(input)
    }

    /// An input's value.
    pub fn value(&self, input: Input) -> Result<K::Value, Error> {
        let (mode, place) = self.locate(input)?;
        Ok(self.store.column(mode).values[place])
    }

    /// An input's weight.
    pub fn weight(&self, input: Input) -> Result<f32, Error> {
        let (mode, place) = self.locate(input)?;
        Ok(self.store.column(mode).weights[place])
    }

    /// Changes an input's value.
    pub fn set_value(&mut self, input: Input, value: K::Value) -> Result<(), Error> {
        let (mode, place) = self.locate(input)?;
        self.store.column_mut(mode).values[place] = value;
        Ok(())
    }

    /// Changes an input's weight.
    pub fn set_weight(&mut self, input: Input, weight: f32) -> Result<(), Error> {
        let (mode, place) = self.locate(input)?;
        self.store.column_mut(mode).weights[place] = weight;
        Ok(())
    }

    /// Changes all of a track's values. The slice must be as long as when the track was added, and
    /// the values of inputs that have since been removed are ignored.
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
    /// # Errors
    /// A stale or foreign track, whose position the error gives, or a wrong number of values.
    /// Nothing is written unless all is well.
    pub fn write_tracks(&mut self, tracks: &[Track], values: &[K::Value]) -> Result<(), Error> {
        let expected = self
            .members_of_all(tracks)
            .map_err(|at| self.issuer.refusal("tracks", at, tracks[at].0))?;
        check_length("values", expected, values.len())?;
        let mut left = values;
        for track in tracks {
            let track = self.store.tracks.get(track.0.slot);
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
    /// # Errors
    /// `values` does not have one for each live input of `mode`.
    pub fn write_column(&mut self, mode: Mode, values: &[K::Value]) -> Result<(), Error> {
        check_length("values", self.column_len(mode), values.len())?;
        self.store.column_mut(mode).write_all_values(values);
        Ok(())
    }

    /// As [`write_column`](Self::write_column), for weights.
    pub fn write_column_weights(&mut self, mode: Mode, weights: Weights<'_>) -> Result<(), Error> {
        let weights = checked(weights, self.column_len(mode))?;
        self.store.column_mut(mode).write_all_weights(weights);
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
        let weights = checked(weights, track.members as usize)?;
        self.store.column_mut(track.mode).write_weights(track, weights);
        Ok(())
    }

    /// Removes an input, also from a track.
    pub fn remove(&mut self, input: Input) -> Result<(), Error> {
        let (mode, place) = self.locate(input)?;
        self.store.columns[mode as usize].remove_input(&mut self.store.tracks, input.0.slot, place);
        self.unsettled = true;
        Ok(())
    }

    /// Removes a track and its inputs.
    pub fn remove_track(&mut self, track: impl Into<Track>) -> Result<(), Error> {
        let track = track.into();
        let mode = self.placement(track)?.mode;
        self.store.columns[mode as usize].remove_track(&mut self.store.tracks, track.0.slot);
        self.unsettled = true;
        Ok(())
    }

    #[inline]
    pub(super) fn placement(&self, Track(handle): Track) -> Result<Placement, Error> {
        self.issuer.check("track", handle)?;
        Some(self.store.tracks.get(handle.slot))
            .filter(|track| track.serial == handle.serial())
            .ok_or(Error::StaleHandle { argument: "track", position: None })
    }

    /// An input's column, and its place there until the next addition or frame.
    #[inline]
    pub(super) fn locate(&self, Input(handle): Input) -> Result<(Mode, usize), Error> {
        self.issuer.check("input", handle)?;
        let Placement { serial, mode, start, members, inputs } = self.store.tracks.get(handle.slot);
        let member = handle.serial().wrapping_sub(serial);
        let place = (start as usize).wrapping_add(member as usize);
        let is_live = || inputs == members || self.store.column(mode).is_live(place);
        let found = (member < members.into() && is_live()).then_some((mode, place));
        found.ok_or(Error::StaleHandle { argument: "input", position: None })
    }
}
