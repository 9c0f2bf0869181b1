//! The inputs of one mode, in the order of adding.
//!
//! A removed input leaves a **hole** of weight zero, which the driver ignores like any other. The
//! holes of a removed track are **vacant**, and a sweep closes them a little in each frame:
//!
//! ```text
//! a a a c c . . . . . d . d d . . e e      `b` has been swept away, and `d` moves down next
//!          |<- gap ->|                     the hole within `d` stays for as long as `d` does
//! ```

use alloc::vec::Vec;
use core::ops::Range;

use blendlane_kernels::ChannelColumn;
use bytemuck::Pod;

use super::bits;
use super::by_channel::ByChannel;
use super::setting::Setting;
use super::tracks::{Placement, Tracks};
use crate::Mode;
use crate::blender::Parts;

/// A sweep starts once one place in this many is vacant.
const VACANT_ONE_IN: usize = 64;
/// A frame sweeps this many places for each vacant one, so that it keeps up with any rate of edits.
const SWEPT_PER_VACANT: usize = 2;

/// The track that was given the places from `start`. It may have been removed since.
#[derive(Clone, Copy, Debug)]
struct Tenant {
    start: u32,
    slot: u32,
}

/// How far a sweep has come. Between sweeps everything is zero.
#[derive(Clone, Debug, Default)]
struct Sweep {
    /// The places between those that have been swept and those that have not. None is live.
    gap: Range<usize>,
    /// The same for the list of tenants.
    tenant_gap: Range<usize>,
}

/// What to write to some places: one value for all, or one for each.
#[derive(Clone, Copy)]
pub enum Fill<'a, T> {
    Same(T),
    Each(&'a [T]),
}

impl<T: Copy> Fill<'_, T> {
    /// Fills `to` with the values from `first` on.
    #[inline(always)]
    fn write(self, first: usize, to: &mut [T]) {
        match self {
            Self::Same(value) => to.fill(value),
            Self::Each(values) => to.copy_from_slice(&values[first..][..to.len()]),
        }
    }

    /// Writes to the `live` places of `to`, of which there are `count`.
    #[inline(always)]
    fn spread(self, live: &[u64], count: usize, to: &mut [T]) {
        if count == to.len() {
            return self.write(0, to);
        }
        let mut written = 0;
        for run in bits::runs(live, 0..to.len()) {
            self.write(written, &mut to[run.clone()]);
            written += run.len();
        }
    }
}

#[derive(Debug, Default)]
pub struct Column<V> {
    /// Its mode's index.
    mode: usize,
    pub channels: ChannelColumn,
    pub values: Vec<V>,
    pub weights: Vec<f32>,
    pub levels: Setting<i32>,
    pub parts: Setting<Parts>,
    /// A bit for each place that holds an input. It is empty until the first hole.
    live: Vec<u64>,
    inputs: usize,
    vacant: usize,
    tenants: Vec<Tenant>,
    sweep: Sweep,
    by_channel: ByChannel,
}

impl<V: Pod + Default> Column<V> {
    pub fn new(mode: usize) -> Self {
        Self { mode, ..Self::default() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn input_count(&self) -> usize {
        self.inputs
    }

    #[inline]
    pub fn is_live(&self, place: usize) -> bool {
        self.live.is_empty() || bits::contains(&self.live, place)
    }

    /// The places before the sweep's gap, and those after it.
    pub fn halves(&self) -> [Range<usize>; 2] {
        [0..self.sweep.gap.start, self.sweep.gap.end..self.len()]
    }

    /// Adds a track with weights of zero, and gives its slot. Each member is a channel, and whether
    /// that channel gets an input. The members take the serials from `serial`.
    pub fn push(
        &mut self,
        tracks: &mut Tracks,
        serial: u64,
        members: impl Iterator<Item = (usize, bool)>,
        values: &[V],
    ) -> u32 {
        // With no frames between edits, nothing else would close the holes.
        if 2 * self.vacant > self.len() {
            self.sweep(tracks, usize::MAX);
        }
        let (start, end) = (self.len(), self.len() + values.len());
        // Growing copies a column, which would stall a frame. So while it is only being filled, it
        // keeps an eighth spare for the holes of later edits. Different shares make the three grow
        // at different times.
        let wanted = if self.live.is_empty() { end + start / 8 } else { end };
        let room = |capacity: usize, one_in: usize| {
            if capacity < wanted { wanted - start + start / one_in + 8 } else { 0 }
        };
        self.channels.reserve_exact(room(self.channels.capacity(), 10));
        self.values.reserve_exact(room(self.values.capacity(), 9));
        self.weights.reserve_exact(room(self.weights.capacity(), 8));
        self.values.extend_from_slice(values);
        self.weights.resize(end, 0.0);
        if !self.live.is_empty() {
            self.live.resize(bits::words_for(end), 0);
            bits::fill(&mut self.live, start..end, true);
        }
        let mut inputs = 0;
        for (place, (channel, is_input)) in (start..).zip(members) {
            self.channels.push(channel as u16);
            if is_input {
                inputs += 1;
            } else {
                self.make_holes(place..place + 1);
            }
        }
        self.inputs += inputs as usize;
        let (mode, members) = (Mode::ALL[self.mode], values.len() as u32);
        // No sweep moves an empty track, so it lies where the column cannot shrink away from it.
        let start = if members == 0 { 0 } else { start as u32 };
        let slot = tracks.insert(Placement { serial, mode, start, members, inputs });
        if members > 0 {
            self.tenants.push(Tenant { start, slot });
        }
        slot
    }

    /// Changes the weights of a track's inputs, from `weights` for all its members.
    #[inline(always)]
    pub fn write_weights(&mut self, track: Placement, weights: Fill<f32>) {
        if track.inputs == track.members {
            return weights.write(0, &mut self.weights[track.places()]);
        }
        for run in bits::runs(&self.live, track.places()) {
            weights.write(run.start - track.start as usize, &mut self.weights[run]);
        }
    }

    pub fn write_all_values(&mut self, values: &[V]) {
        Fill::Each(values).spread(&self.live, self.inputs, &mut self.values);
    }

    pub fn write_all_weights(&mut self, weights: Fill<f32>) {
        weights.spread(&self.live, self.inputs, &mut self.weights);
    }

    /// Removes an input of the track in `slot`, and the track too if it has no other.
    pub fn remove_input(&mut self, tracks: &mut Tracks, slot: u32, place: usize) {
        self.make_holes(place..place + 1);
        self.inputs -= 1;
        let track = tracks.get_mut(slot);
        track.inputs -= 1;
        if track.inputs == 0 {
            self.remove_track(tracks, slot);
        }
    }

    pub fn remove_track(&mut self, tracks: &mut Tracks, slot: u32) {
        let track = tracks.get(slot);
        self.make_holes(track.places());
        self.inputs -= track.inputs as usize;
        self.vacant += track.members as usize;
        tracks.remove(slot);
    }

    pub fn remove_channel(&mut self, tracks: &mut Tracks, channel: u16) {
        for place in self.by_channel.take(self.channels.as_slice(), channel) {
            if self.is_live(place) {
                let Sweep { gap, tenant_gap } = &self.sweep;
                let tenants = if place < gap.start {
                    &self.tenants[..tenant_gap.start]
                } else {
                    &self.tenants[tenant_gap.end..]
                };
                let later = tenants.partition_point(|tenant| tenant.start as usize <= place);
                self.remove_input(tracks, tenants[later - 1].slot, place);
            }
        }
    }

    #[inline]
    fn make_holes(&mut self, places: Range<usize>) {
        if self.live.is_empty() {
            self.live.resize(bits::words_for(self.len()), u64::MAX);
        }
        self.weights[places.clone()].fill(0.0);
        bits::fill(&mut self.live, places, false);
    }

    /// Does one frame's share of sweeping. Says whether any place may have moved.
    #[inline]
    pub fn tidy(&mut self, tracks: &mut Tracks) -> bool {
        self.by_channel = ByChannel::default();
        let is_due = self.sweep.gap.end > 0 || VACANT_ONE_IN * self.vacant > self.len();
        if is_due {
            self.sweep(tracks, SWEPT_PER_VACANT.saturating_mul(self.vacant));
        }
        is_due
    }

    /// Takes the gap past at least `budget` places, or else to the end, where it is cut off.
    fn sweep(&mut self, tracks: &mut Tracks, budget: usize) {
        let Sweep { mut gap, mut tenant_gap } = core::mem::take(&mut self.sweep);
        let stop = gap.end.saturating_add(budget);
        // Neighbouring tracks move together. `gap` lies before these places until they do.
        let mut moving = gap.end..gap.end;
        while let Some(&Tenant { start, slot }) =
            self.tenants.get(tenant_gap.end).filter(|_| moving.end < stop)
        {
            tenant_gap.end += 1;
            // A track that has since taken the slot lies further on, or in the swept part.
            let track = tracks.get(slot);
            if track.members == 0 || (track.mode as usize, track.start) != (self.mode, start) {
                continue;
            }
            if start as usize != moving.end {
                gap = self.move_down(moving, gap.start)..start as usize;
                moving = gap.end..gap.end;
            }
            moving.end = track.places().end;
            let start = start - gap.len() as u32;
            tracks.get_mut(slot).start = start;
            self.tenants[tenant_gap.start] = Tenant { start, slot };
            tenant_gap.start += 1;
        }
        gap = self.move_down(moving.clone(), gap.start)..moving.end;
        self.by_channel = ByChannel::default();
        if tenant_gap.end < self.tenants.len() {
            self.sweep = Sweep { gap, tenant_gap };
            return;
        }
        self.vacant -= self.len() - gap.start;
        self.tenants.truncate(tenant_gap.start);
        self.channels.truncate(gap.start);
        self.values.truncate(gap.start);
        self.weights.truncate(gap.start);
        self.levels.truncate(gap.start);
        self.parts.truncate(gap.start);
        self.live.truncate(bits::words_for(gap.start));
    }

    /// Moves `places` down over places that are not live, and gives their new end.
    fn move_down(&mut self, mut places: Range<usize>, to: usize) -> usize {
        let (distance, end) = (places.start - to, to + places.len());
        if distance > 0 {
            self.channels.copy_within(places.clone(), to);
            self.values.copy_within(places.clone(), to);
            self.weights.copy_within(places.clone(), to);
            self.levels.copy_down(places.clone(), to);
            self.parts.copy_down(places.clone(), to);
            while let Some(run) = bits::take_run(&self.live, &mut places) {
                bits::fill(&mut self.live, run.clone(), false);
                bits::fill(&mut self.live, run.start - distance..run.end - distance, true);
            }
        }
        end
    }

    /// Closes every vacant place, and frees spare memory. The blender now has `channel_count`.
    pub fn compact(&mut self, tracks: &mut Tracks, channel_count: usize) {
        // A sweep that is under way has passed places that became vacant later.
        while self.vacant > 0 {
            self.sweep(tracks, usize::MAX);
        }
        // A hole may name a channel that no longer exists.
        let (old, last) = (core::mem::take(&mut self.channels), channel_count.saturating_sub(1));
        self.channels.reserve_exact(self.len());
        old.as_slice().iter().for_each(|&channel| self.channels.push(channel.min(last as u16)));
        self.values.shrink_to_fit();
        self.weights.shrink_to_fit();
        self.levels.shrink_to_fit();
        self.parts.shrink_to_fit();
        if self.inputs == self.len() {
            self.live.clear();
        }
        self.live.shrink_to_fit();
        self.tenants.shrink_to_fit();
        self.by_channel = ByChannel::default();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.channels.clone_from(&source.channels);
        self.values.clone_from(&source.values);
        self.weights.clone_from(&source.weights);
        self.levels.copy_from(&source.levels);
        self.parts.copy_from(&source.parts);
        self.live.clone_from(&source.live);
        self.tenants.clone_from(&source.tenants);
        (self.inputs, self.vacant, self.sweep) =
            (source.inputs, source.vacant, source.sweep.clone());
        self.by_channel = ByChannel::default();
    }
}
