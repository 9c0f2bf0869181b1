//! Which row each piece of a track gets.
//!
//! A block has a stack of rows for each mode. A new piece drops onto its stack until it rests on an
//! earlier input of one of its channels, so a channel meets its inputs in the order of adding.
//!
//! A removal only zeroes weights. When a piece does not fit, or half of a block's inputs have
//! gone, that block is repacked: its pieces drop again, into a page of the shape that they then
//! need. Nothing ever rearranges more than one block and the block that fills its old place.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem;

use super::line::{Line, lanes};
use super::pages::{Heights, Moved, Pages, Place, Row, Rows, Saved, Shape};
use super::reuse::clone_by_field;
use super::tracks::{Piece, Tracks};
use crate::rule::Mode;
use crate::simd::BLOCK;

/// A stack that grows gets a spare row for this many in use. Few stacks are that tall, but without
/// spares, piling inputs on one channel would take quadratic time.
const ROWS_PER_SPARE: u32 = 8;

/// The largest repack, in pieces, whose memory is kept for the next.
const MOST_KEPT_RESIDENTS: usize = 256;

/// A block's number and its level. Each level has blocks of its own, only where it has inputs.
pub(super) type Key = (u16, i32);

/// One member of a track. A piece is named by its first member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub slot: u32,
    pub index: u32,
}

/// For each mode and lane, a height above all of its inputs.
#[derive(Clone, Copy, Debug, Default)]
struct Tops([[u32; BLOCK]; 4]);

impl Tops {
    /// The height at which a piece with the lanes `live` would rest.
    fn landing(&self, mode: Mode, live: u16) -> u32 {
        let mut below = Line([0; BLOCK]);
        below.take(&Line(self.0[mode as usize]), live);
        highest(below.0)
    }

    /// Rests a piece there, and gives its height.
    fn stack(&mut self, mode: Mode, live: u16) -> u32 {
        let height = self.landing(mode, live);
        let mut tops = Line(self.0[mode as usize]);
        tops.take(&Line([height + 1; BLOCK]), live);
        self.0[mode as usize] = tops.0;
        height
    }

    fn heights(&self) -> Heights {
        self.0.map(highest)
    }
}

/// Heights are far below 2³¹, and SSE2 compares only signed numbers.
fn highest(tops: [u32; BLOCK]) -> u32 {
    tops.into_iter().map(u32::cast_signed).fold(0, i32::max).cast_unsigned()
}

#[derive(Debug, Default)]
struct Block {
    place: Place,
    tops: Tops,
    /// Every piece in the block. A removal leaves its entry until the next repack, so an entry
    /// counts only if the piece that it now names lies in the block's rows.
    pieces: Vec<Member>,
    /// No piece has a higher serial.
    newest: u64,
    inputs: u32,
    /// The inputs removed since the last repack.
    removed: u32,
}

clone_by_field!(Block { place, tops, pieces, newest, inputs, removed });

/// A piece that was found in a block's rows.
#[derive(Debug)]
struct Resident {
    serial: u64,
    slot: u32,
    /// Its index among its track's pieces.
    index: usize,
    piece: Piece,
    mode: Mode,
    /// How far its row is from the block's first.
    offset: u32,
}

#[inline]
fn resident(tracks: &Tracks, name: Member, rows: Rows) -> Option<Resident> {
    let track = tracks.get(name.slot)?;
    let index = track.piece_of(name.index);
    let piece = track.piece(index);
    let offset = rows.offset_of(piece.row).filter(|_| piece.live != 0)?;
    let serial = track.serial + u64::from(piece.start);
    Some(Resident { serial, slot: name.slot, index, piece, mode: track.mode(), offset })
}

/// Lists the pieces of `block`, once each, in the order of adding.
fn find_residents(tracks: &Tracks, block: &Block, rows: Rows, found: &mut Vec<Resident>) {
    found.clear();
    found.extend(block.pieces.iter().filter_map(|&name| resident(tracks, name, rows)));
    found.sort_unstable_by_key(|resident| resident.serial);
    found.dedup_by_key(|resident| resident.serial);
}

/// A block's pieces and a copy of their inputs, while the block is repacked.
#[derive(Debug, Default)]
struct Contents {
    residents: Vec<Resident>,
    saved: Saved,
    /// The height at which each resident comes to rest.
    heights: Vec<u32>,
}

impl Contents {
    fn read(&mut self, tracks: &Tracks, pages: &Pages, block: &Block) {
        let rows = pages.rows(block.place);
        find_residents(tracks, block, rows, &mut self.residents);
        pages.save(rows, &mut self.saved);
    }
}

/// Memory that one repack leaves for the next. A copy of the store needs none of it.
#[derive(Debug, Default)]
struct Scratch(Contents);

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

#[derive(Debug)]
pub(super) struct Layout {
    pub tracks: Tracks,
    pub pages: Pages,
    pub inputs: usize,
    blocks: BTreeMap<Key, Box<Block>>,
    /// Blocks in which a piece from another level may lie above one that was added later.
    unsorted: BTreeMap<Key, ()>,
    scratch: Scratch,
}

clone_by_field!(Layout { tracks, pages, inputs, scratch; blocks, unsorted });

impl Layout {
    pub fn new(words: usize) -> Self {
        let (tracks, blocks, unsorted, scratch) = Default::default();
        Self { tracks, pages: Pages::new(words), inputs: 0, blocks, unsorted, scratch }
    }

    /// Gives a piece that has no inputs the lanes `live` of a row in block `key`, with weight zero.
    pub fn put(&mut self, slot: u32, index: usize, key: Key, live: u16) -> Row {
        let track = &self.tracks[slot];
        let (mode, start) = (track.mode(), track.piece(index).start);
        let serial = track.serial + u64::from(start);
        let block = loop {
            if let Some(block) = self.blocks.get_mut(&key)
                && block.tops.landing(mode, live) < self.pages.stack(block.place, mode).count
            {
                break block;
            }
            self.repack(key, Some((mode, live)));
        };
        let height = block.tops.stack(mode, live);
        block.pieces.push(Member { slot, index: start });
        block.inputs += live.count_ones();
        self.inputs += live.count_ones() as usize;
        if serial < block.newest {
            self.unsorted.insert(key, ());
        }
        block.newest = block.newest.max(serial);
        let row = self.pages.stack(block.place, mode).at(height);
        self.tracks[slot].set_piece(index, row, live);
        row
    }

    /// Removes the inputs in the lanes `gone` of a piece.
    pub fn vacate(&mut self, slot: u32, index: usize, gone: u16) {
        let track = &mut self.tracks[slot];
        let (mode, Piece { row, live, .. }) = (track.mode(), track.piece(index));
        track.set_piece(index, row, live & !gone);
        self.pages.fill_weights(row, gone, 0.0);
        let key = self.pages.block_of(row);
        let block = self.blocks.get_mut(&key).expect("a row belongs to a block");
        let height = row.index - self.pages.stack(block.place, mode).first.index;
        for lane in lanes(gone) {
            let top = &mut block.tops.0[mode as usize][lane];
            *top -= u32::from(*top == height + 1);
        }
        block.inputs -= gone.count_ones();
        block.removed += gone.count_ones();
        self.inputs -= gone.count_ones() as usize;
        if block.removed > block.inputs {
            self.repack(key, None);
        }
    }

    /// Moves a piece's inputs to another level.
    pub fn set_level(&mut self, slot: u32, index: usize, level: i32) {
        let Piece { row, live, .. } = self.tracks[slot].piece(index);
        let (number, old_level) = self.pages.block_of(row);
        if level != old_level {
            let mut saved = Saved::default();
            self.pages.save(Rows { first: row, count: 1 }, &mut saved);
            self.vacate(slot, index, live);
            let row = self.put(slot, index, (number, level), live);
            self.pages.restore(&saved, 0, row, live);
        }
    }

    /// Gives an input a piece to itself, and that piece's index.
    pub fn isolate(&mut self, Member { slot, index }: Member) -> usize {
        for start in [index, index + 1] {
            if let Some(piece) = self.tracks[slot].split_at(start).filter(|piece| piece.live != 0) {
                let block = self.blocks.get_mut(&self.pages.block_of(piece.row));
                let block = block.expect("a row belongs to a block");
                block.pieces.push(Member { slot, index: start });
                block.newest = block.newest.max(self.tracks[slot].serial + u64::from(start));
            }
        }
        self.tracks[slot].piece_of(index)
    }

    /// A channel's inputs, by level and then in the order of adding.
    pub fn inputs_of(&self, channel: usize) -> Vec<Member> {
        let (number, lane) = ((channel / BLOCK) as u16, channel % BLOCK);
        let (mut inputs, mut all) = (Vec::new(), Vec::new());
        for (_, block) in self.blocks.range((number, i32::MIN)..=(number, i32::MAX)) {
            if block.tops.0.iter().any(|tops| tops[lane] > 0) {
                find_residents(&self.tracks, block, self.pages.rows(block.place), &mut all);
                let feeding = all.iter().filter(|found| found.piece.live >> lane & 1 == 1);
                inputs.extend(
                    feeding
                        .map(|found| Member { slot: found.slot, index: found.piece.member(lane) }),
                );
            }
        }
        inputs
    }

    /// Puts every block's pieces in the order of adding. Sorting waits until now so that many
    /// changes of level in one block cost one repack.
    #[inline]
    pub fn sort(&mut self) {
        while let Some((key, ())) = self.unsorted.pop_first() {
            self.repack(key, None);
        }
    }

    /// Repacks every block, in new pages with no room to spare.
    pub fn compact(&mut self) {
        let new = Pages::new(self.pages.words);
        let old = mem::replace(&mut self.pages, new);
        // Old and new pages share indices, so every piece is found before any is moved.
        let mut all = Vec::with_capacity(self.blocks.len());
        for (&key, block) in &self.blocks {
            let mut contents = Contents::default();
            contents.read(&self.tracks, &old, block);
            all.push((key, contents));
        }
        drop(old);
        self.blocks.clear();
        self.unsorted.clear();
        self.scratch = Scratch::default();
        for (key, mut contents) in all {
            self.pack(key, None, &mut contents, None);
        }
        self.pages.shrink_to_fit();
        self.tracks.compact();
    }

    /// Drops a block's pieces again, and leaves room for `coming`, which is a mode and lanes.
    /// This also makes a block that does not exist yet, and deletes one that is empty.
    fn repack(&mut self, key: Key, coming: Option<(Mode, u16)>) {
        let Scratch(mut contents) = mem::take(&mut self.scratch);
        contents.residents.clear();
        let place = self.blocks.get(&key).map(|block| {
            contents.read(&self.tracks, &self.pages, block);
            block.place
        });
        self.unsorted.remove(&key);
        self.pack(key, place, &mut contents, coming);
        // Memory for an unusually tall block is freed at once.
        if contents.residents.capacity() <= MOST_KEPT_RESIDENTS {
            self.scratch = Scratch(contents);
        }
    }

    /// Lays out `contents` as block `key`, which until now was at `old`, if anywhere.
    fn pack(
        &mut self,
        key: Key,
        old: Option<Place>,
        contents: &mut Contents,
        coming: Option<(Mode, u16)>,
    ) {
        let Contents { residents, saved, heights } = contents;
        let mut tops = Tops::default();
        heights.clear();
        heights.extend(residents.iter().map(|found| tops.stack(found.mode, found.piece.live)));
        let mut needed = tops.heights();
        if let Some((mode, live)) = coming {
            needed[mode as usize] = needed[mode as usize].max(tops.landing(mode, live) + 1);
            needed = needed.map(|height| height + height / ROWS_PER_SPARE);
        }
        let shape = Shape { level: key.1, heights: needed };
        let Some(place) = self.reshape(key, old, shape) else { return };

        let stacks = Mode::EACH.map(|mode| self.pages.stack(place, mode));
        for (found, &height) in residents.iter().zip(&*heights) {
            let row = stacks[found.mode as usize].at(height);
            self.pages.restore(saved, found.offset, row, found.piece.live);
            self.tracks[found.slot].set_piece(found.index, row, found.piece.live);
        }
        let block = self.blocks.entry(key).or_default();
        let mut pieces = mem::take(&mut block.pieces);
        pieces.clear();
        pieces.shrink_to(2 * residents.len() + 4);
        pieces.extend(
            residents.iter().map(|found| Member { slot: found.slot, index: found.piece.start }),
        );
        let newest = residents.last().map_or(0, |found| found.serial);
        let inputs = residents.iter().map(|found| found.piece.live.count_ones()).sum();
        **block = Block { place, tops, pieces, newest, inputs, removed: 0 };
    }

    /// Gives block `key` rows of `shape` whose weights are zero, or deletes it if it needs none.
    fn reshape(&mut self, key: Key, old: Option<Place>, shape: Shape) -> Option<Place> {
        if let Some(place) = old {
            if self.pages.shape(place) == shape {
                self.pages.clear_weights(self.pages.rows(place));
                return Some(place);
            }
            if let Some(moved) = self.pages.remove(place) {
                self.follow(moved, key.1, place);
            }
        }
        if shape.rows() == 0 {
            self.blocks.remove(&key);
            return None;
        }
        Some(self.pages.insert(shape, key.0))
    }

    /// Points the pieces of a block that has moved to their new rows.
    fn follow(&mut self, moved: Moved, level: i32, place: Place) {
        let block = self.blocks.get_mut(&(moved.number, level)).expect("the moved block exists");
        block.place = place;
        let rows = self.pages.rows(place);
        for &name in &block.pieces {
            if let Some(found) = resident(&self.tracks, name, moved.from) {
                let row = rows.at(found.offset);
                self.tracks[found.slot].set_piece(found.index, row, found.piece.live);
            }
        }
    }
}
