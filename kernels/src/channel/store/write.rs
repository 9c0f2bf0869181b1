//! Copying one track's values, or its weights, into its rows.
//!
//! A `column` is the values or the weights of every page. Tracks tend to be written in order and
//! from one buffer, but their rows lie anywhere, so the rows of later tracks are prefetched.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use bytemuck::Pod;

use super::line::{Line, lanes};
use super::pages::{Pages, Row};
use super::tracks::{Body, Long, Short, Track, Tracks};
use crate::simd::{BLOCK, prefetch};

/// How many tracks ahead of the one in hand rows are prefetched.
const TRACKS_AHEAD: usize = 16;

/// The first of a row's 16 values, if `column` has that row. Every write goes through this pointer
/// and borrows no whole page, so a bulk write may hold such pointers while it writes other tracks.
#[inline(always)]
fn start_of<V: Pod>(column: &mut [Vec<Line>], row: Row) -> Option<*mut V> {
    const { assert!(size_of::<V>() > 0 && size_of::<V>().is_multiple_of(4) && align_of::<V>() <= 8) };
    let page = column.get_mut(row.page as usize)?;
    let rows = page.len() / (size_of::<V>() / 4);
    let first = page.as_mut_ptr().cast::<[V; BLOCK]>();
    ((row.index as usize) < rows).then(|| first.wrapping_add(row.index as usize).cast())
}

/// Both rows of a short track. Only a track with no inputs lacks them.
#[inline(always)]
pub(super) fn rows_of<V: Pod>(column: &mut [Vec<Line>], short: &Short) -> Option<[*mut V; 2]> {
    Some([start_of(column, short.rows[0])?, start_of(column, short.rows[1])?])
}

/// The track that is likely to be written `TRACKS_AHEAD` after the one in `slot`.
#[inline(always)]
fn later(tracks: &Tracks, slot: u32) -> Option<&Track> {
    tracks.table.get((slot as usize).wrapping_add(TRACKS_AHEAD))
}

#[inline(always)]
fn prefetch_rows<V: Pod>(column: &[Vec<Line>], track: Option<&Track>) {
    if let Some(Track { body: Body::Short(short), .. }) = track {
        for (row, lane) in [(short.rows[0], short.lead), (short.rows[1], 0)] {
            if let Some(page) = column.get(row.page as usize) {
                // A row of 4-byte values is one line, whatever the lane.
                let lane = if size_of::<V>() == 4 { 0 } else { usize::from(lane) };
                prefetch(page.as_ptr().cast::<V>().wrapping_add(row.index as usize * BLOCK + lane));
            }
            if short.members == 1 {
                break;
            }
        }
    }
}

/// One track, ready to be written. Its methods are inlined into callers, since a call would cost as
/// much as a short copy. A slice must have an element for each member.
#[derive(Debug)]
pub struct TrackWriter<'a> {
    track: &'a Track,
    later: Option<&'a Track>,
    pages: &'a mut Pages,
}

impl<'a> TrackWriter<'a> {
    #[inline(always)]
    pub(super) fn new(tracks: &'a Tracks, pages: &'a mut Pages, slot: u32) -> Option<Self> {
        tracks.prefetch_after(slot);
        Some(Self { track: tracks.get(slot)?, later: later(tracks, slot), pages })
    }

    #[inline(always)]
    pub(super) fn serial(&self) -> u64 {
        self.track.serial
    }

    /// The number of members.
    #[inline(always)]
    pub fn members(&self) -> usize {
        self.track.members()
    }

    /// Changes the values.
    #[inline(always)]
    pub fn set_values<V: Pod>(&mut self, values: &[V]) {
        copy(&mut self.pages.values, self.track, self.later, values);
    }

    /// Changes the weights.
    #[inline(always)]
    pub fn set_weights(&mut self, weights: &[f32]) {
        copy(&mut self.pages.weights, self.track, self.later, weights);
    }

    /// Gives every input one weight.
    #[inline]
    pub fn fill_weights(&mut self, weight: f32) {
        prefetch_rows::<f32>(&self.pages.weights, self.later);
        if let Body::Short(short @ Short { members: 1, .. }) = &self.track.body {
            return copy_short(&mut self.pages.weights, short, &[weight]);
        }
        let pieces = (0..self.track.piece_count()).map(|index| self.track.piece(index));
        for piece in pieces.filter(|piece| piece.live != 0) {
            self.pages.fill_weights(piece.row, piece.live, weight);
        }
    }
}

#[inline(always)]
fn copy<V: Pod>(column: &mut [Vec<Line>], track: &Track, later: Option<&Track>, values: &[V]) {
    prefetch(values.as_ptr().wrapping_add(BLOCK * TRACKS_AHEAD));
    prefetch_rows::<V>(column, later);
    match &track.body {
        Body::Short(short) => copy_short(column, short, values),
        Body::Long(long) => copy_long(column, long, values),
    }
}

#[inline(always)]
pub(super) fn copy_short<V: Pod>(column: &mut [Vec<Line>], short: &Short, values: &[V]) {
    let (live, lead) = (short.live_lanes(), usize::from(short.lead) % BLOCK);
    if let &[value] = values {
        if let Some(row) = start_of::<V>(column, short.rows[0]).filter(|_| live != 0) {
            // SAFETY: `start_of` found a whole row, and `lead` was reduced to one of its lanes.
            unsafe { row.add(lead).write(value) };
        }
        return;
    }
    let Some([first, second]) = rows_of::<V>(column, short) else { return };
    let second = second.wrapping_sub(BLOCK);
    assert!(lead + values.len() <= 2 * BLOCK);
    // One loop serves both rows, since a branch at the crossing could not be predicted.
    let write = |(lane, &value): (usize, &V)| {
        let row = select_unpredictable(lane < BLOCK, first, second);
        // SAFETY: `rows_of` found two whole rows, and the assertion keeps `lane` within them.
        unsafe { row.wrapping_add(lane).write(value) };
    };
    let members = values.iter().enumerate().map(|(member, value)| (lead + member, value));
    if u64::from(live) == ((1 << values.len()) - 1) << lead {
        members.for_each(write);
    } else {
        members.filter(|(lane, _)| live >> lane & 1 == 1).for_each(write);
    }
}

#[inline(never)]
fn copy_long<V: Pod>(column: &mut [Vec<Line>], long: &Long, values: &[V]) {
    for (index, piece) in long.pieces.iter().enumerate().filter(|(_, piece)| piece.live != 0) {
        if let Some(later) = long.pieces.get(index + TRACKS_AHEAD / 2)
            && let Some(row) = start_of::<V>(column, later.row)
        {
            prefetch(row);
        }
        let start = start_of::<V>(column, piece.row).expect("a piece with inputs has a row");
        // SAFETY: `start_of` found a whole row in `column`, which is borrowed mutably.
        let row = unsafe { &mut *start.cast::<[V; BLOCK]>() };
        if piece.live == u16::MAX {
            row.copy_from_slice(&values[piece.start as usize..][..BLOCK]);
        } else {
            lanes(piece.live).for_each(|lane| row[lane] = values[piece.member(lane) as usize]);
        }
    }
}

/// Writes a track from `values[first..]`, and gives the index after its last value.
#[inline(never)]
pub(super) fn one_from<V: Pod>(
    column: &mut [Vec<Line>],
    tracks: &Tracks,
    slot: u32,
    values: &[V],
    first: usize,
) -> usize {
    let end = first + tracks[slot].members();
    copy(column, &tracks[slot], later(tracks, slot), &values[first..end]);
    end
}
