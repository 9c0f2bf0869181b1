//! Copying tracks' values, or their weights, into their rows.
//!
//! A `column` is the values or the weights of every page. Tracks tend to be written in order and
//! from one buffer, but their rows lie anywhere, so the rows of later tracks are prefetched.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::pages::{Line, Row, lanes};
use super::tracks::{Body, Long, Short, Track, Tracks};
use crate::dispatch::Cpu;
use crate::simd::{BLOCK, Isa, Kernel, Lanes, prefetch};

const TRACKS_AHEAD: usize = 16;

/// The slots that one call of the kernel takes. Its prefetching starts anew with each call.
const SLOTS_AT_ONCE: usize = 512;

/// The first of a row's 16 values, if `column` has that row.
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
fn rows_of<V: Pod>(column: &mut [Vec<Line>], short: &Short) -> Option<[*mut V; 2]> {
    Some([start_of(column, short.rows[0])?, start_of(column, short.rows[1])?])
}

#[inline(always)]
fn prefetch_rows<V: Pod>(column: &mut [Vec<Line>], track: Option<&Track>) {
    if let Some(Track { body: Body::Short(short), .. }) = track
        && let Some([first, second]) = rows_of::<V>(column, short)
    {
        prefetch(first.wrapping_add(short.lead.into()));
        prefetch(second);
    }
}

/// Writes one track. It is inlined into callers, since a call would cost as much as a short copy.
#[inline]
pub(super) fn one<V: Pod>(column: &mut [Vec<Line>], tracks: &Tracks, slot: u32, values: &[V]) {
    prefetch(values.as_ptr().wrapping_add(BLOCK * TRACKS_AHEAD));
    prefetch(tracks.table.as_ptr().wrapping_add(slot as usize + 6 * TRACKS_AHEAD));
    prefetch_rows::<V>(column, tracks.table.get(slot as usize + TRACKS_AHEAD));
    match &tracks[slot].body {
        Body::Short(short) => copy_short(column, short, values),
        Body::Long(long) => copy_long(column, long, values),
    }
}

#[inline(always)]
fn copy_short<V: Pod>(column: &mut [Vec<Line>], short: &Short, values: &[V]) {
    let Some([first, second]) = rows_of::<V>(column, short) else { return };
    let (live, second) = (short.live_lanes(), second.wrapping_sub(BLOCK));
    let lead = usize::from(short.lead);
    assert!(lead + values.len() <= 2 * BLOCK);
    // One loop serves both rows, since a branch at the crossing could not be predicted.
    for (lane, &value) in (lead..).zip(values) {
        if live >> lane & 1 == 1 {
            let row = select_unpredictable(lane < BLOCK, first, second);
            // SAFETY: `rows_of` found two whole rows, and the assertion keeps `lane` within them.
            unsafe { row.wrapping_add(lane).write(value) };
        }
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
        let page: &mut [V] = cast_slice_mut(&mut column[piece.row.page as usize]);
        let row = &mut page[piece.row.index as usize * BLOCK..][..BLOCK];
        if piece.live == u16::MAX {
            row.copy_from_slice(&values[piece.start as usize..][..BLOCK]);
        } else {
            lanes(piece.live).for_each(|lane| row[lane] = values[piece.member(lane) as usize]);
        }
    }
}

/// Writes the tracks in `slots`, whose values lie end to end.
#[inline]
pub(super) fn many<V: Pod>(
    cpu: Cpu,
    column: &mut [Vec<Line>],
    tracks: &Tracks,
    mut slots: impl Iterator<Item = u32>,
    values: &[V],
) {
    let mut next = 0;
    if size_of::<V>() != size_of::<f32>() {
        return slots.for_each(|slot| next = one_from(column, tracks, slot, values, next));
    }
    let mut some = [0; SLOTS_AT_ONCE];
    loop {
        let count = some.iter_mut().zip(&mut slots).map(|(to, slot)| *to = slot).count();
        let values = cast_slice(values);
        next = Masked { column, tracks, slots: &some[..count], values, next }.run_on(cpu);
        if count < SLOTS_AT_ONCE {
            return;
        }
    }
}

/// Writes a track from `values[first..]`, and gives the index after its last value.
#[inline(never)]
fn one_from<V: Pod>(
    column: &mut [Vec<Line>],
    tracks: &Tracks,
    slot: u32,
    values: &[V],
    first: usize,
) -> usize {
    let end = first + tracks[slot].members();
    one(column, tracks, slot, &values[first..end]);
    end
}

/// Writes 4-byte values by whole vectors. The values around a short track belong to other tracks,
/// so they can be loaded with it and masked out.
struct Masked<'a> {
    column: &'a mut [Vec<Line>],
    tracks: &'a Tracks,
    slots: &'a [u32],
    values: &'a [f32],
    /// The index of the first track's first value.
    next: usize,
}

impl Masked<'_> {
    #[inline(never)]
    fn run_on(self, cpu: Cpu) -> usize {
        cpu.run(self)
    }
}

impl Kernel for Masked<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<I: Isa>(self) -> usize {
        let Self { column, tracks, slots, values, mut next } = self;
        let (table, width) = (&tracks.table[..], I::F32::WIDTH);
        for (index, &slot) in slots.iter().enumerate() {
            if let Some(&later) = slots.get(index + TRACKS_AHEAD) {
                prefetch_rows::<f32>(column, table.get(later as usize));
            }
            if let Some(Track { body: Body::Short(short), .. }) = table.get(slot as usize)
                && let Some(rows) = rows_of::<f32>(column, short)
                && let Some(origin) = next.checked_sub(short.lead.into())
                && origin + 2 * BLOCK <= values.len()
            {
                let (live, members) = (short.live_lanes(), usize::from(short.members));
                // The count of vectors ignores where the track starts, so that it is predicted.
                let mut lane = usize::from(short.lead) / width * width;
                for _ in 0..(members + 2 * width - 2) / width {
                    lane %= 2 * BLOCK;
                    // SAFETY: `rows_of` found two whole rows, the test above found as many values
                    // from `origin`, and `lane` is a multiple of the width within them.
                    unsafe {
                        let row = select_unpredictable(lane < BLOCK, rows[0], rows[1]);
                        let to = row.add(lane % BLOCK);
                        let new = I::F32::load(values.as_ptr().add(origin + lane));
                        I::F32::select(I::F32::mask(live >> lane), new, I::F32::load(to)).store(to);
                    }
                    lane += width;
                }
                next += members;
            } else {
                next = one_from(column, tracks, slot, values, next);
            }
        }
        next
    }
}
