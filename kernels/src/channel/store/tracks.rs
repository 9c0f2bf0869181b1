//! Tracks, and the rows in which their inputs lie.
//!
//! A track's members are the places in its slices. Each is an input, unless it was removed or is a
//! field that the track does not drive.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::pages::Row;
use super::reuse::clone_by_field;
use crate::rule::Mode;
use crate::simd::{BLOCK, prefetch};

const SLOTS_AHEAD: usize = 96;

/// Compacting cuts the table of tracks where fewer than one slot in this many is in use.
const SPARSEST: usize = 4;

/// Members of a track that feed consecutive channels of one block, and so share a row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    /// It means nothing once `live` is zero.
    pub row: Row,
    /// The first member. The piece ends where the next one starts.
    pub start: u32,
    /// The first member's lane.
    pub lead: u8,
    /// A bit for each lane whose member is an input.
    pub live: u16,
}

impl Piece {
    /// The member in `lane`.
    #[inline]
    pub fn member(self, lane: usize) -> u32 {
        self.start + lane as u32 - u32::from(self.lead)
    }

    /// The lane of `member`.
    #[inline]
    pub fn lane(self, member: u32) -> usize {
        usize::from(self.lead) + (member - self.start) as usize
    }
}

/// A track that is one run within two blocks. Member `m` has lane `lead + m` of its two rows taken
/// as one, so it is written without a branch on where it crosses from one to the other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Short {
    /// A piece with no input has the other's row, so that a write touches no other memory.
    pub rows: [Row; 2],
    pub live: [u16; 2],
    pub lead: u8,
    pub members: u8,
    mode: Mode,
}

impl Short {
    /// A bit for each input, over both rows.
    #[inline]
    pub fn live_lanes(&self) -> u32 {
        u32::from(self.live[0]) | u32::from(self.live[1]) << BLOCK
    }

    #[inline]
    fn piece(&self, index: usize) -> Piece {
        let (start, lead) = if index == 0 { (0, self.lead) } else { (BLOCK as u8 - self.lead, 0) };
        Piece { row: self.rows[index], start: start.into(), lead, live: self.live[index] }
    }
}

/// Any other track.
#[derive(Debug)]
pub(super) struct Long {
    pub pieces: Vec<Piece>,
    members: u32,
    inputs: u32,
    mode: Mode,
}

clone_by_field!(Long { pieces, members, inputs, mode });

#[derive(Clone, Debug)]
pub(super) enum Body {
    Short(Short),
    Long(Box<Long>),
}

#[derive(Debug)]
pub(super) struct Track {
    /// The first member's serial, or zero in a free slot. Serials rise in the order of adding.
    pub serial: u64,
    pub body: Body,
}

// A bulk write reads every track twice, so their size shows in its time.
const _: () = assert!(size_of::<Track>() <= 32);

impl Clone for Track {
    fn clone(&self) -> Self {
        Self { serial: self.serial, body: self.body.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.serial = source.serial;
        match (&mut self.body, &source.body) {
            (Body::Long(long), Body::Long(source)) => long.clone_from(source),
            (body, source) => *body = source.clone(),
        }
    }
}

impl Track {
    /// A track whose `pieces` have no rows or inputs yet.
    pub fn new(serial: u64, mode: Mode, members: u32, pieces: &[(u16, Piece)]) -> Self {
        let lead = match *pieces {
            [] => Some(0),
            [(_, only)] => Some(only.lead),
            [(_, a), (_, b)] if a.lane(b.start) == BLOCK && b.lead == 0 => Some(a.lead),
            _ => None,
        };
        let body = if let Some(lead) = lead {
            let (rows, live) = Default::default();
            Body::Short(Short { rows, live, lead, members: members as u8, mode })
        } else {
            let pieces = pieces.iter().map(|&(_, piece)| Piece { live: 0, ..piece }).collect();
            Body::Long(Box::new(Long { pieces, members, inputs: 0, mode }))
        };
        Self { serial, body }
    }

    #[inline]
    pub fn members(&self) -> usize {
        match &self.body {
            Body::Short(short) => short.members.into(),
            Body::Long(long) => long.members as usize,
        }
    }

    pub fn mode(&self) -> Mode {
        match &self.body {
            Body::Short(short) => short.mode,
            Body::Long(long) => long.mode,
        }
    }

    pub fn has_inputs(&self) -> bool {
        match &self.body {
            Body::Short(short) => short.live != [0; 2],
            Body::Long(long) => long.inputs > 0,
        }
    }

    #[inline]
    pub fn piece_count(&self) -> usize {
        match &self.body {
            Body::Short(short) => usize::from(short.lead + short.members).div_ceil(BLOCK),
            Body::Long(long) => long.pieces.len(),
        }
    }

    #[inline]
    pub fn piece(&self, index: usize) -> Piece {
        match &self.body {
            Body::Short(short) => short.piece(index),
            Body::Long(long) => long.pieces[index],
        }
    }

    /// The index of the piece that holds `member`, or of the last if there is no such member.
    #[inline]
    pub fn piece_of(&self, member: u32) -> usize {
        match &self.body {
            Body::Short(short) => usize::from(member + u32::from(short.lead) >= BLOCK as u32),
            Body::Long(long) => long.pieces.partition_point(|piece| piece.start <= member) - 1,
        }
    }

    pub fn set_piece(&mut self, index: usize, row: Row, live: u16) {
        match &mut self.body {
            Body::Short(short) => {
                (short.rows[index], short.live[index]) = (row, live);
                if let Some(empty) = short.live.iter().position(|&live| live == 0) {
                    short.rows[empty] = short.rows[1 - empty];
                }
            }
            Body::Long(long) => {
                let piece = &mut long.pieces[index];
                long.inputs = long.inputs + live.count_ones() - piece.live.count_ones();
                (piece.row, piece.live) = (row, live);
            }
        }
    }

    /// Makes `member` the first of a piece. Gives the new piece, unless it was the first already.
    pub fn split_at(&mut self, member: u32) -> Option<Piece> {
        let index = self.piece_of(member);
        let whole = self.piece(index);
        if whole.start == member || member as usize >= self.members() {
            return None;
        }
        let lead = whole.lane(member);
        let live = whole.live >> lead << lead;
        let later = Piece { start: member, lead: lead as u8, live, ..whole };
        let pieces = &mut self.make_long().pieces;
        pieces[index].live &= !live;
        pieces.insert(index + 1, later);
        Some(later)
    }

    fn make_long(&mut self) -> &mut Long {
        if let Body::Short(short) = self.body {
            self.body = Body::Long(Box::new(Long {
                pieces: (0..self.piece_count()).map(|index| short.piece(index)).collect(),
                members: short.members.into(),
                inputs: short.live.iter().map(|live| live.count_ones()).sum(),
                mode: short.mode,
            }));
        }
        let Body::Long(long) = &mut self.body else { unreachable!("it was just made long") };
        long
    }
}

/// Tracks by slot. A track keeps its slot for life, since handles hold it.
#[derive(Debug, Default)]
pub(super) struct Tracks {
    pub table: Vec<Track>,
    free: Vec<u32>,
    /// Tracks whose slots lie past the table's end, because compacting cut off an almost empty part.
    outliers: BTreeMap<u32, Track>,
}

clone_by_field!(Tracks { table, free; outliers });

impl Tracks {
    /// The track in `slot`. A free slot gives `None`, or a track with serial zero and no members.
    #[inline]
    pub fn get(&self, slot: u32) -> Option<&Track> {
        self.table.get(slot as usize).or_else(|| self.outlier(slot))
    }

    /// Prefetches a track well after `slot`, since hosts tend to go through tracks in order.
    #[inline(always)]
    pub fn prefetch_after(&self, slot: u32) {
        prefetch(self.table.as_ptr().wrapping_add(slot as usize).wrapping_add(SLOTS_AHEAD));
    }

    #[cold]
    fn outlier(&self, slot: u32) -> Option<&Track> {
        self.outliers.get(&slot)
    }

    pub fn insert(&mut self, track: Track) -> u32 {
        if let Some(slot) = self.free.pop() {
            self.table[slot as usize] = track;
            return slot;
        }
        while let Some(outlier) = self.outliers.remove(&(self.table.len() as u32)) {
            self.table.push(outlier);
        }
        self.table.push(track);
        u32::try_from(self.table.len() - 1).expect("slots are counted in 32 bits")
    }

    pub fn remove(&mut self, slot: u32) {
        if let Some(track) = self.table.get_mut(slot as usize) {
            *track = Track::new(0, Mode::Absolute, 0, &[]);
            self.free.push(slot);
        } else {
            self.outliers.remove(&slot);
        }
    }

    pub fn compact(&mut self) {
        let in_use = (0..self.table.len()).filter(|&slot| self.table[slot].serial != 0);
        let dense = in_use.zip(1..).filter(|&(slot, count)| slot < SPARSEST * count);
        let end = dense.last().map_or(0, |(slot, _)| slot + 1);
        let cut_off = (end as u32..).zip(self.table.drain(end..));
        self.outliers.extend(cut_off.filter(|(_, track)| track.serial != 0));
        self.free.retain(|&slot| (slot as usize) < end);
        self.table.shrink_to_fit();
        self.free.shrink_to_fit();
    }
}

impl core::ops::Index<u32> for Tracks {
    type Output = Track;

    #[inline]
    fn index(&self, slot: u32) -> &Track {
        self.get(slot).expect("the slot holds a track")
    }
}

impl core::ops::IndexMut<u32> for Tracks {
    fn index_mut(&mut self, slot: u32) -> &mut Track {
        let track = self.table.get_mut(slot as usize).or_else(|| self.outliers.get_mut(&slot));
        track.expect("the slot holds a track")
    }
}
