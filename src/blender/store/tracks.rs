//! The table that leads from a handle to its track's place in a column.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use crate::Mode;

/// Compacting cuts the table where fewer than one slot in this many is in use.
const SPARSEST: usize = 4;

/// Where a track lies. Its members are the places in its slices. Each is an input, unless it was
/// removed or is a field that the track does not drive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The first member's serial, or zero in a free slot. The others count up from it.
    pub serial: u64,
    pub mode: Mode,
    pub start: u32,
    pub members: u32,
    pub inputs: u32,
}

impl Placement {
    const FREE: Self = Self { serial: 0, mode: Mode::Absolute, start: 0, members: 0, inputs: 0 };

    #[inline]
    pub fn places(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.members as usize
    }
}

/// Placements by slot. A track keeps its slot for life, since handles hold it.
#[derive(Debug, Default)]
pub struct Tracks {
    table: Vec<Placement>,
    free: Vec<u32>,
    /// Tracks whose slots lie past the table's end, because compacting cut off an almost empty part.
    outliers: BTreeMap<u32, Placement>,
}

impl Tracks {
    /// The track in `slot`. A free slot has serial zero and no members.
    #[inline]
    pub fn get(&self, slot: u32) -> Placement {
        *self.table.get(slot as usize).unwrap_or_else(|| self.outlier(slot))
    }

    #[cold]
    fn outlier(&self, slot: u32) -> &Placement {
        self.outliers.get(&slot).unwrap_or(&Placement::FREE)
    }

    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> &mut Placement {
        let track = self.table.get_mut(slot as usize).or_else(|| self.outliers.get_mut(&slot));
        track.expect("the slot holds a track")
    }

    pub fn insert(&mut self, track: Placement) -> u32 {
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
            *track = Placement::FREE;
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

    pub fn copy_from(&mut self, source: &Self) {
        self.table.clone_from(&source.table);
        self.free.clone_from(&source.free);
        if self.outliers != source.outliers {
            self.outliers.clone_from(&source.outliers);
        }
    }
}
