//! Where a blender's inputs lie.
//!
//! Every input is a member of a track. A track is cut into pieces, one for each block of 16
//! channels that it passes through, and a piece drops onto the stack of rows of its block and mode
//! until it rests on an earlier input of one of its channels. So a channel's inputs stay in order,
//! and an edit moves nothing else. Edits leave holes and rows out of place; once they are many,
//! `replan` drops every piece again, which costs each edit a constant share.

use alloc::vec::Vec;
use core::ops::Range;

use blendlane_kernels::{BLOCK, Cpu, Mode, Piece, Shortcut, Tiles, prefetch_at};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::handle::Handle;

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Track {
    /// The serial of its first member, or zero once it is gone.
    serial: u64,
    members: u32,
    live: u32,
    /// Its pairs in `pieces`, which a later track in this slot may reuse.
    first_pair: u32,
    pairs: u32,
    shortcut: Option<Shortcut>,
    mode: Mode,
}

impl Track {
    #[inline]
    fn pairs(&self) -> Range<usize> {
        self.first_pair as usize..(self.first_pair + self.pairs) as usize
    }

    fn pieces(&self) -> Range<usize> {
        2 * self.pairs().start..2 * self.pairs().end
    }
}

/// What only edits need to know about a piece.
#[derive(Clone, Copy, Debug, Default)]
struct Site {
    track: u32,
    block: u32,
    height: u32,
}

/// One input's place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cell {
    piece: usize,
    /// Its place among the values and the weights.
    pub index: usize,
}

#[derive(Debug)]
pub(super) struct Store {
    pub tiles: Tiles,
    pub cpu: Cpu,
    value_size: usize,
    tracks: Vec<Track>,
    free_tracks: Vec<u32>,
    pieces: Vec<[Piece; 2]>,
    sites: Vec<Site>,
    /// The piece in each cell.
    owners: Vec<u32>,
    /// For each block, mode and lane, a height above all of its inputs.
    tops: Vec<[[u32; BLOCK]; 4]>,
    inputs: usize,
    /// The most inputs at one time since the last plan. Their rows outlast them.
    most_inputs: usize,
    /// Holes, added rows and abandoned pieces since the last plan.
    disorder: usize,
}

/// The lanes in `bits`, lowest first.
fn lanes(mut bits: u16) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Rests a piece with these lanes on `tops`, and gives its height.
fn drop_onto(tops: &mut [u32; BLOCK], live: u16) -> u32 {
    let height = lanes(live).map(|lane| tops[lane]).max().unwrap_or(0);
    lanes(live).for_each(|lane| tops[lane] = height + 1);
    height
}

/// Writes the first of `tracks`, if it has a shortcut.
#[inline]
fn write_directly<V: Pod>(cpu: Cpu, tracks: &[Track], cells: &mut [V], column: &[V]) -> bool {
    const TRACKS_AHEAD: usize = 16;
    // A host tends to write its tracks in their order and from one buffer, but their rows lie
    // anywhere.
    prefetch_at(tracks, 6 * TRACKS_AHEAD);
    prefetch_at(column, BLOCK * TRACKS_AHEAD);
    if let Some(later) = tracks.get(TRACKS_AHEAD).and_then(|track| track.shortcut) {
        later.prefetch(cells);
    }
    tracks[0].shortcut.map(|shortcut| shortcut.write(cpu, cells, column)).is_some()
}

impl Store {
    pub fn new(value_size: usize) -> Self {
        Self {
            tiles: Tiles::new(value_size, &[]),
            cpu: Cpu::best(),
            value_size,
            tracks: Vec::new(),
            free_tracks: Vec::new(),
            pieces: Vec::new(),
            sites: Vec::new(),
            owners: Vec::new(),
            tops: Vec::new(),
            inputs: 0,
            most_inputs: 0,
            disorder: 0,
        }
    }

    #[inline]
    pub fn input_count(&self) -> usize {
        self.inputs
    }

    pub fn cover(&mut self, channels: usize) {
        self.tiles.cover(channels);
        self.tops.resize(self.tops.len().max(channels.div_ceil(BLOCK)), Default::default());
    }

    /// Adds a track with a member for each of `channels`, which also says whether that member is
    /// an input or only a gap in the track's column. Its weights are zero. Gives its slot.
    pub fn add(
        &mut self,
        serial: u64,
        mode: Mode,
        channels: impl Iterator<Item = (usize, bool)>,
    ) -> usize {
        let mut track = Track {
            serial,
            members: 0,
            live: 0,
            first_pair: self.pieces.len() as u32,
            pairs: 0,
            shortcut: None,
            mode,
        };
        let slot = self.free_tracks.pop().map_or(self.tracks.len(), |slot| slot as usize);
        let mut channels = channels.peekable();
        while let Some(&(first, _)) = channels.peek() {
            let block = first / BLOCK;
            let mut piece = Piece { first: track.members, ..Piece::default() };
            while let Some((channel, live)) = channels.next_if(|&(channel, _)| {
                channel / BLOCK == block && piece.lanes >> (channel % BLOCK) == 0
            }) {
                piece.lanes |= 1 << (channel % BLOCK);
                piece.live |= u16::from(live) << (channel % BLOCK);
            }
            track.members += piece.lanes.count_ones();
            track.live += piece.live.count_ones();
            if piece.live != 0 {
                let height = drop_onto(&mut self.tops[block][mode as usize], piece.live);
                if height as usize == self.tiles.stack(block, mode).len() {
                    self.tiles.push_row(block, mode);
                    self.disorder += 1;
                }
                piece.row = self.tiles.stack(block, mode)[height as usize];
                self.append(piece, Site { track: slot as u32, block: block as u32, height });
            }
        }
        self.close(&mut track);
        match self.tracks.get_mut(slot) {
            None => self.tracks.push(track),
            Some(old) if old.pairs >= track.pairs => {
                // The steady churn of a timeline then needs no new memory.
                self.pieces.copy_within(track.pairs(), old.pairs().start);
                self.sites.copy_within(track.pieces(), old.pieces().start);
                self.pieces.truncate(track.pairs().start);
                self.sites.truncate(track.pieces().start);
                self.disorder += (old.pairs - track.pairs) as usize;
                *old = Track { first_pair: old.first_pair, ..track };
            }
            Some(old) => self.disorder += core::mem::replace(old, track).pairs as usize,
        }
        self.inputs += track.live as usize;
        self.most_inputs = self.most_inputs.max(self.inputs);
        self.claim_cells(slot);
        slot
    }

    fn append(&mut self, piece: Piece, site: Site) {
        match self.pieces.last_mut() {
            Some(pair) if self.sites.len() % 2 == 1 => pair[1] = piece,
            // Until a second piece comes, an empty one after the first stands in for it.
            _ => self.pieces.push([
                piece,
                Piece { first: piece.first + piece.lanes.count_ones(), lanes: 0, live: 0, ..piece },
            ]),
        }
        self.sites.push(site);
    }

    /// Gives `track` the pairs appended since its `first_pair`.
    fn close(&mut self, track: &mut Track) {
        self.sites.resize(2 * self.pieces.len(), Site::default());
        track.pairs = self.pieces.len() as u32 - track.first_pair;
        track.shortcut = self
            .pieces
            .get(track.pairs().start)
            .and_then(|&pair| Shortcut::new(pair, track.members));
    }

    fn claim_cells(&mut self, slot: usize) {
        self.owners.resize(self.tiles.row_count() * BLOCK, NOBODY);
        for number in self.tracks[slot].pieces() {
            let piece = self.pieces.as_flattened()[number];
            lanes(piece.live)
                .for_each(|lane| self.owners[piece.row as usize * BLOCK + lane] = number as u32);
        }
    }

    /// The number of members of a live track.
    #[inline]
    pub fn members(&self, track: Handle) -> Option<usize> {
        self.tracks
            .get(track.slot as usize)
            .filter(|known| known.serial == track.serial())
            .map(|track| track.members as usize)
    }

    /// Where a live input lies. Members have their track's slot and consecutive serials.
    pub fn find(&self, input: Handle) -> Option<Cell> {
        let track = self.tracks.get(input.slot as usize).filter(|track| track.serial != 0)?;
        let member = input.serial().checked_sub(track.serial)?;
        let pieces = &self.pieces.as_flattened()[track.pieces()];
        let number =
            pieces.partition_point(|piece| u64::from(piece.first) <= member).checked_sub(1)?;
        let piece = pieces[number];
        let lane =
            lanes(piece.lanes).nth(usize::try_from(member - u64::from(piece.first)).ok()?)?;
        (piece.live >> lane & 1 == 1).then_some(Cell {
            piece: track.pieces().start + number,
            index: piece.row as usize * BLOCK + lane,
        })
    }

    pub fn channel_of(&self, cell: Cell) -> usize {
        self.sites[cell.piece].block as usize * BLOCK + cell.index % BLOCK
    }

    /// A channel's inputs of one mode, in order.
    pub fn cells(&self, channel: usize, mode: Mode) -> impl Iterator<Item = Cell> {
        let height = self.tops[channel / BLOCK][mode as usize][channel % BLOCK] as usize;
        self.tiles.stack(channel / BLOCK, mode)[..height].iter().filter_map(move |&row| {
            let index = row as usize * BLOCK + channel % BLOCK;
            (self.owners[index] != NOBODY)
                .then(|| Cell { piece: self.owners[index] as usize, index })
        })
    }

    /// `values` has one for each member.
    #[inline]
    pub fn write_values<V: Pod>(&mut self, slot: usize, values: &[V]) {
        let cells = cast_slice_mut(self.tiles.columns_mut().0);
        if !write_directly(self.cpu, &self.tracks[slot..], cells, values) {
            self.tiles.write_values(
                self.cpu,
                &self.pieces[self.tracks[slot].pairs()],
                cast_slice(values),
            );
        }
    }

    /// `weights` has one for each member.
    #[inline]
    pub fn write_weights(&mut self, slot: usize, weights: &[f32]) {
        if !write_directly(self.cpu, &self.tracks[slot..], self.tiles.columns_mut().1, weights) {
            self.tiles.write_weights(self.cpu, &self.pieces[self.tracks[slot].pairs()], weights);
        }
    }

    pub fn fill_weights(&mut self, slot: usize, weight: f32) {
        for piece in self.pieces[self.tracks[slot].pairs()].as_flattened() {
            let row = &mut self.tiles.columns_mut().1[piece.row as usize * BLOCK..][..BLOCK];
            lanes(piece.live).for_each(|lane| row[lane] = weight);
        }
    }

    pub fn remove(&mut self, cell: Cell) {
        let slot = self.sites[cell.piece].track as usize;
        self.vacate(cell.piece, 1 << (cell.index % BLOCK));
        if self.tracks[slot].live == 0 {
            self.retire(slot);
        }
    }

    pub fn remove_track(&mut self, slot: usize) {
        for number in self.tracks[slot].pieces() {
            let live = self.pieces.as_flattened()[number].live;
            if live != 0 {
                self.vacate(number, live);
            }
        }
        self.retire(slot);
    }

    pub fn remove_channel(&mut self, channel: usize) {
        for mode in Mode::ALL {
            for cell in self.cells(channel, mode).collect::<Vec<_>>().into_iter().rev() {
                self.remove(cell);
            }
            self.tops[channel / BLOCK][mode as usize][channel % BLOCK] = 0;
        }
    }

    fn retire(&mut self, slot: usize) {
        self.tracks[slot].serial = 0;
        self.free_tracks.push(slot as u32);
    }

    fn vacate(&mut self, number: usize, bits: u16) {
        let (piece, site) = (&mut self.pieces.as_flattened_mut()[number], self.sites[number]);
        let track = &mut self.tracks[site.track as usize];
        let tops = &mut self.tops[site.block as usize][track.mode as usize];
        let weights = self.tiles.columns_mut().1;
        let mut buried = false;
        for lane in lanes(bits) {
            let index = piece.row as usize * BLOCK + lane;
            (weights[index], self.owners[index]) = (0.0, NOBODY);
            if tops[lane] == site.height + 1 {
                tops[lane] = site.height;
            } else {
                buried = true;
            }
        }
        piece.live &= !bits;
        track.shortcut = None;
        track.live -= bits.count_ones();
        self.inputs -= bits.count_ones() as usize;
        self.disorder += usize::from(buried);
    }

    /// Plans again if edits have made that worth its cost.
    #[inline]
    pub fn tidy(&mut self) {
        let size = self.tiles.row_count() + self.tops.len() + self.free_tracks.len();
        if 2 * self.disorder > size + 256
            || 2 * self.inputs + self.tops.len() + 256 < self.most_inputs
        {
            self.replan(self.tops.len() * BLOCK);
        }
    }

    /// Plans again if memory would otherwise grow without bound between evaluations.
    pub fn bound_waste(&mut self) {
        if self.disorder > 4 * (self.inputs + self.tops.len() + self.free_tracks.len()) + 1024 {
            self.replan(self.tops.len() * BLOCK);
        }
    }

    /// Packs the rows of `channels` channels, which hold every input, into their fastest order.
    pub fn replan(&mut self, channels: usize) {
        self.tops = alloc::vec![Default::default(); channels.div_ceil(BLOCK)];
        for (block, tops) in self.tops.iter_mut().enumerate() {
            for (mode, tops) in Mode::ALL.into_iter().zip(tops) {
                for &row in self.tiles.stack(block, mode) {
                    let owners = &self.owners[row as usize * BLOCK..][..BLOCK];
                    let mut left = owners
                        .iter()
                        .rev()
                        .fold(0u16, |bits, &owner| bits << 1 | u16::from(owner != NOBODY));
                    while left != 0 {
                        let number = owners[left.trailing_zeros() as usize] as usize;
                        let live = self.pieces.as_flattened()[number].live;
                        self.sites[number].height = drop_onto(tops, live);
                        left &= !live;
                    }
                }
            }
        }
        let heights: Vec<_> = self
            .tops
            .iter()
            .map(|modes| modes.map(|tops| tops.into_iter().fold(0, u32::max)))
            .collect();
        let old = core::mem::replace(&mut self.tiles, Tiles::new(self.value_size, &heights));
        let (old_pieces, old_sites) =
            (core::mem::take(&mut self.pieces), core::mem::take(&mut self.sites));
        self.owners = Vec::new();

        for slot in 0..self.tracks.len() {
            let old_track = self.tracks[slot];
            let mut track = Track { first_pair: self.pieces.len() as u32, ..old_track };
            for (&piece, &site) in old_pieces[old_track.pairs()]
                .as_flattened()
                .iter()
                .zip(&old_sites[old_track.pieces()])
            {
                if piece.live != 0 {
                    let row =
                        self.tiles.stack(site.block as usize, track.mode)[site.height as usize];
                    self.tiles.copy_lanes(self.cpu, &old, piece.row, row, piece.live);
                    self.append(Piece { row, ..piece }, site);
                }
            }
            self.close(&mut track);
            self.tracks[slot] = track;
            self.claim_cells(slot);
        }
        (self.disorder, self.most_inputs) = (0, self.inputs);
    }

    /// Gives back the slots after the last live track.
    pub fn trim_tracks(&mut self) {
        let end =
            self.tracks.iter().rposition(|track| track.serial != 0).map_or(0, |last| last + 1);
        self.tracks.truncate(end);
        self.free_tracks.retain(|&slot| (slot as usize) < end);
        self.tracks.shrink_to_fit();
        self.free_tracks.shrink_to_fit();
    }
}
