//! A blender's inputs, stored as whole rows so that they are blended with plain aligned loads.
//!
//! ```text
//!                  block 0             block 1
//! additive   . . . . . . c c | c c c . . . . .      (8 of a block's 16 lanes are shown)
//! absolute   . . b b b b . . | . . . . . . . .
//!            . . . . a a a a | a a a a . . d .      `.` is an empty lane, of weight zero
//! ```
//!
//! The tracks `a` and `c` have two pieces each, one in each block. `b` was added after `a` and
//! shares channels with it, so it lies in a higher row.

mod bulk;
mod fold;
mod layout;
mod line;
mod pages;
mod reuse;
mod tracks;
mod write;

use alloc::vec::Vec;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use self::layout::{Layout, Member};
use self::pages::Row;
use self::reuse::clone_by_field;
use self::tracks::{Piece, Track};
pub use self::write::TrackWriter;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Rule};
use crate::simd::BLOCK;

/// Where an input lies. It holds until the next addition, removal or change of level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    slot: u32,
    member: u32,
    row: Row,
    lane: usize,
}

impl Location {
    #[inline]
    fn page_and_index(self) -> (usize, usize) {
        (self.row.page as usize, self.row.index as usize * BLOCK + self.lane)
    }
}

/// The tracks of one blender. A method panics if it is given a slot that holds no track, or a slice
/// that does not match the track.
#[derive(Debug)]
pub struct Store {
    /// The back end.
    pub cpu: Cpu,
    layout: Layout,
}

clone_by_field!(Store { cpu, layout });

impl Store {
    /// An empty store for values of `value_size` bytes, on the best back end.
    pub fn new(value_size: usize) -> Self {
        Self { cpu: Cpu::best(), layout: Layout::new(value_size / size_of::<u32>()) }
    }

    /// The number of inputs.
    #[inline]
    pub fn input_count(&self) -> usize {
        self.layout.inputs
    }

    /// Adds a track at level 0 with weights of zero, and gives its slot. Each member is a channel,
    /// and whether that channel gets an input. Members take consecutive serials from `serial`,
    /// which must be higher than any before.
    pub fn add(
        &mut self,
        serial: u64,
        mode: Mode,
        members: impl Iterator<Item = (u16, bool)>,
    ) -> u32 {
        let (mut pieces, mut count) = (Vec::<(u16, Piece)>::new(), 0);
        for (channel, is_input) in members {
            let (number, lane) = (channel / BLOCK as u16, usize::from(channel) % BLOCK);
            let live = u16::from(is_input) << lane;
            match pieces.last_mut() {
                Some((last, piece)) if *last == number && piece.lane(count) == lane => {
                    piece.live |= live;
                }
                _ => pieces.push((
                    number,
                    Piece { row: Row::default(), start: count, lead: lane as u8, live },
                )),
            }
            count += 1;
        }
        self.add_pieces(Track::new(serial, mode, count, &pieces), &pieces)
    }

    fn add_pieces(&mut self, track: Track, pieces: &[(u16, Piece)]) -> u32 {
        let slot = self.layout.tracks.insert(track);
        for (index, &(number, piece)) in pieces.iter().enumerate() {
            if piece.live != 0 {
                self.layout.put(slot, index, (number, 0), piece.live);
            }
        }
        slot
    }

    /// The number of members of the track in `slot`, if it has `serial`, which is not zero.
    #[inline]
    pub fn members(&self, slot: u32, serial: u64) -> Option<usize> {
        self.layout.tracks.prefetch_after(slot);
        self.layout.tracks.get(slot).filter(|track| track.serial == serial).map(Track::members)
    }

    /// The input with `serial`, if the track in `slot` has it.
    #[inline]
    pub fn find(&self, slot: u32, serial: u64) -> Option<Location> {
        let track = self.layout.tracks.get(slot)?;
        let member = serial.wrapping_sub(track.serial);
        let member = (member < track.members() as u64).then_some(member as u32)?;
        let piece = track.piece(track.piece_of(member));
        let lane = piece.lane(member);
        (piece.live >> lane & 1 == 1).then_some(Location { slot, member, row: piece.row, lane })
    }

    fn locate(&self, Member { slot, index }: Member) -> Location {
        let serial = self.layout.tracks[slot].serial + u64::from(index);
        self.find(slot, serial).expect("the member is an input")
    }

    /// An input's value.
    #[inline]
    pub fn value<V: Pod>(&self, input: Location) -> V {
        let (page, index) = input.page_and_index();
        cast_slice(&self.layout.pages.values[page])[index]
    }

    /// Changes an input's value.
    #[inline]
    pub fn set_value<V: Pod>(&mut self, input: Location, value: V) {
        let (page, index) = input.page_and_index();
        cast_slice_mut(&mut self.layout.pages.values[page])[index] = value;
    }

    /// An input's weight.
    #[inline]
    pub fn weight(&self, input: Location) -> f32 {
        let (page, index) = input.page_and_index();
        cast_slice(&self.layout.pages.weights[page])[index]
    }

    /// Changes an input's weight.
    #[inline]
    pub fn set_weight(&mut self, input: Location, weight: f32) {
        let (page, index) = input.page_and_index();
        cast_slice_mut(&mut self.layout.pages.weights[page])[index] = weight;
    }

    /// An input's mode.
    pub fn mode(&self, input: Location) -> Mode {
        self.layout.tracks[input.slot].mode()
    }

    /// An input's level.
    pub fn level(&self, input: Location) -> i32 {
        self.layout.pages.block_of(input.row).1
    }

    /// An input's channel.
    pub fn channel(&self, input: Location) -> usize {
        usize::from(self.layout.pages.block_of(input.row).0) * BLOCK + input.lane
    }

    /// A channel's inputs, by level and then in the order of adding.
    pub fn inputs_of(&self, channel: usize) -> Vec<Location> {
        self.layout.inputs_of(channel).into_iter().map(|member| self.locate(member)).collect()
    }

    /// The track in `slot`, if it has `serial`, which is not zero.
    #[inline(always)]
    pub fn writer(&mut self, slot: u32, serial: u64) -> Option<TrackWriter<'_>> {
        TrackWriter::new(&self.layout.tracks, &mut self.layout.pages, slot)
            .filter(|writer| writer.serial() == serial)
    }

    /// Changes the values of the tracks that `handles` name. The values lie end to end.
    #[inline]
    pub fn write_tracks<H, V: Pod>(
        &mut self,
        handles: &[H],
        slot_of: impl Fn(&H) -> u32,
        values: &[V],
    ) {
        let Layout { pages, tracks, .. } = &mut self.layout;
        bulk::write(self.cpu, &mut pages.values, tracks, (handles, slot_of), values);
    }

    /// Moves an input to `level`.
    pub fn set_input_level(&mut self, input: Location, level: i32) {
        if self.level(input) != level {
            let piece = self.layout.isolate(Member { slot: input.slot, index: input.member });
            self.layout.set_level(input.slot, piece, level);
        }
    }

    /// Moves all of a track's inputs to `level`.
    pub fn set_track_level(&mut self, slot: u32, level: i32) {
        for index in 0..self.layout.tracks[slot].piece_count() {
            if self.layout.tracks[slot].piece(index).live != 0 {
                self.layout.set_level(slot, index, level);
            }
        }
    }

    /// Removes an input, and its track if that has no other.
    pub fn remove(&mut self, Location { slot, member, lane, .. }: Location) {
        self.layout.vacate(slot, self.layout.tracks[slot].piece_of(member), 1 << lane);
        if !self.layout.tracks[slot].has_inputs() {
            self.layout.tracks.remove(slot);
        }
    }

    /// Removes a track and its inputs.
    pub fn remove_track(&mut self, slot: u32) {
        for index in 0..self.layout.tracks[slot].piece_count() {
            let live = self.layout.tracks[slot].piece(index).live;
            if live != 0 {
                self.layout.vacate(slot, index, live);
            }
        }
        self.layout.tracks.remove(slot);
    }

    /// Removes a channel's inputs.
    pub fn remove_channel(&mut self, channel: usize) {
        for member in self.layout.inputs_of(channel) {
            self.remove(self.locate(member));
        }
    }

    /// Packs the inputs into the fewest rows, and frees spare memory.
    pub fn compact(&mut self) {
        self.layout.compact();
    }

    /// Applies every level to `in_out`, which holds a value for each channel.
    pub(crate) fn run<R: Rule>(&mut self, threshold: Threshold, in_out: &mut [R::Value]) {
        self.layout.sort();
        fold::blend::<R>(self.cpu, &self.layout.pages, threshold, in_out);
    }
}
