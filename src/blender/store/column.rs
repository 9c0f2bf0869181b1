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

#[derive(Debug)]
pub struct Column<V> {
    mode: Mode,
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

impl<V: Pod> Column<V> {
    pub fn new(mode: Mode) -> Self {
        let (channels, values, weights, levels, parts, live, tenants, sweep, by_channel) =
            Default::default();
        Self {
            mode,
            channels,
            values,
            weights,
            levels,
            parts,
            live,
            inputs: 0,
            vacant: 0,
            tenants,
            sweep,
            by_channel,
        }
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
    /// that channel gets an input.
    pub fn push(
        &mut self,
        tracks: &mut Tracks,
        serial: u64,
        members: impl Iterator<Item = (u16, bool)>,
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
            self.channels.push(channel);
            if is_input {
                inputs += 1;
            } else {
                self.make_holes(place..place + 1);
            }
        }
        self.inputs += inputs as usize;
        let members = values.len() as u32;
        // No sweep moves an empty track, so it lies where the column cannot shrink away from it.
        let start = if members == 0 { 0 } else { start as u32 };
        let slot = tracks.insert(Placement { serial, mode: self.mode, start, members, inputs });
        if members > 0 {
            self.tenants.push(Tenant { start, slot });
        }
        slot
    }

    /// Calls `write` with each run of a track's inputs: its weights, and its members.
    #[inline(always)]
    pub fn write_weights(
        &mut self,
        track: Placement,
        mut write: impl FnMut(&mut [f32], Range<usize>),
    ) {
        let places = track.places();
        if track.inputs == track.members {
            return write(&mut self.weights[places.clone()], 0..places.len());
        }
        for run in bits::runs(&self.live, places.clone()) {
            write(&mut self.weights[run.clone()], run.start - places.start..run.end - places.start);
        }
    }

    /// Changes every input's value. `values` has one for each.
    pub fn write_all_values(&mut self, values: &[V]) {
        spread(values, &self.live, &mut self.values);
    }

    /// Changes every input's weight. `weights` has one for each.
    pub fn write_all_weights(&mut self, weights: &[f32]) {
        spread(weights, &self.live, &mut self.weights);
    }

    pub fn fill_all_weights(&mut self, weight: f32) {
        if self.inputs == self.len() {
            return self.weights.fill(weight);
        }
        bits::runs(&self.live, 0..self.len()).for_each(|run| self.weights[run].fill(weight));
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
            if track.members == 0 || (track.mode, track.start) != (self.mode, start) {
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

/// Copies `from`, in order, to the places of `to` that are `live`.
fn spread<T: Copy>(mut from: &[T], live: &[u64], to: &mut [T]) {
    if from.len() == to.len() {
        return to.copy_from_slice(from);
    }
    for run in bits::runs(live, 0..to.len()) {
        let (own, later) = from.split_at(run.len());
        to[run].copy_from_slice(own);
        from = later;
    }
}
