//! Writing the values of many tracks, which lie end to end.
//!
//! Tracks of 4-byte values go through two steps, a few at a time. The first finds their rows and
//! prefetches them. The second runs one turn later, when the rows have arrived, and merges the new
//! values in by whole vectors. The values around a short track belong to other tracks, so they can
//! be loaded with it and masked out.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

use bytemuck::{Pod, cast_slice};

use super::line::Line;
use super::tracks::{Body, Short, Track, Tracks};
use super::write::{copy_short, one_from, rows_of};
use crate::dispatch::Cpu;
use crate::simd::{BLOCK, Isa, Kernel, Lanes, prefetch, rarely};

/// Enough for a row to arrive within a turn, and few enough that prefetches do not queue up.
const TRACKS_IN_A_TURN: usize = 16;

/// How far ahead of the track in hand the new values are prefetched.
const VALUES_AHEAD: usize = 256;

/// Tracks of up to this many members take the same vectors, so a mix of lengths is predicted. It is
/// the most that two vectors of 8, or three of 4, hold from any lane.
const USUAL_MEMBERS: usize = 9;

/// Where a track's values go.
#[derive(Clone, Copy)]
enum Target<'a> {
    /// A short track, and its rows from `rows_of`.
    Rows(&'a Short, [*mut f32; 2]),
    /// Any other track.
    Slot(u32),
}

/// Writes the tracks that `handles` name.
#[inline]
pub(super) fn write<H, V: Pod>(
    cpu: Cpu,
    column: &mut [Vec<Line>],
    tracks: &Tracks,
    (handles, slot_of): (&[H], impl Fn(&H) -> u32),
    values: &[V],
) {
    let mut next = 0;
    if size_of::<V>() != size_of::<f32>() {
        for handle in handles {
            next = one_from(column, tracks, slot_of(handle), values, next);
        }
        return;
    }
    let values = cast_slice(values);
    let [mut due, mut coming] = [[Target::Slot(0); TRACKS_IN_A_TURN]; 2];
    let (mut due, mut coming, mut count) = (&mut due, &mut coming, 0);
    for handles in handles.chunks(TRACKS_IN_A_TURN) {
        find(column, tracks, (handles, &slot_of), coming);
        next = Merge { column, tracks, targets: &due[..count], values, next }.run_on(cpu);
        (due, coming, count) = (coming, due, handles.len());
    }
    Merge { column, tracks, targets: &due[..count], values, next }.run_on(cpu);
}

// In a function of its own, the loop has enough registers.
#[inline(never)]
fn find<'a, H>(
    column: &mut [Vec<Line>],
    tracks: &'a Tracks,
    (handles, slot_of): (&[H], impl Fn(&H) -> u32),
    targets: &mut [Target<'a>; TRACKS_IN_A_TURN],
) {
    for (slot, target) in handles.iter().map(slot_of).zip(targets) {
        if let Some(Track { body: Body::Short(short), .. }) = tracks.table.get(slot as usize)
            && let Some(rows) = rows_of::<f32>(column, short)
        {
            prefetch(rows[0]);
            prefetch(rows[1]);
            *target = Target::Rows(short, rows);
        } else {
            *target = Target::Slot(slot);
        }
    }
}

/// Writes `targets`, which `find` found in `column`, and gives the index after their last value.
struct Merge<'a> {
    column: &'a mut [Vec<Line>],
    tracks: &'a Tracks,
    targets: &'a [Target<'a>],
    values: &'a [f32],
    /// The index of the first track's first value.
    next: usize,
}

impl Merge<'_> {
    #[inline(never)]
    fn run_on(self, cpu: Cpu) -> usize {
        cpu.run(self)
    }
}

impl Kernel for Merge<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<I: Isa>(self) -> usize {
        let Self { column, tracks, targets, values, mut next } = self;
        let windows = values.len().saturating_sub(2 * BLOCK - 1);
        for target in targets {
            prefetch(values.as_ptr().wrapping_add(next + VALUES_AHEAD));
            match *target {
                Target::Rows(short, rows) => {
                    let origin = next.wrapping_sub(short.lead.into());
                    let end = next + usize::from(short.members);
                    if rarely(origin >= windows) {
                        copy_at_an_end(column, short, &values[next..end]);
                    } else {
                        // SAFETY: the test above found a whole window of values from `origin`, and
                        // `rows_of` found the rows in `column`, which has not been resized since.
                        unsafe { merge::<I>(short, rows, &*values.as_ptr().add(origin).cast()) };
                    }
                    next = end;
                }
                Target::Slot(slot) => next = one_from(column, tracks, slot, values, next),
            }
        }
        next
    }
}

/// Near either end of the values, whole vectors would reach outside them.
#[cold]
#[inline(never)]
fn copy_at_an_end(column: &mut [Vec<Line>], short: &Short, values: &[f32]) {
    copy_short(column, short, values);
}

/// Copies a track's inputs from `window`, which has a value for each lane of its two rows.
///
/// # Safety
/// `rows` are writable, and each starts a `Line`.
#[inline(always)]
unsafe fn merge<I: Isa>(short: &Short, rows: [*mut f32; 2], window: &[f32; 2 * BLOCK]) {
    let (width, members) = (I::F32::WIDTH, usize::from(short.members));
    let (lead, live) = (usize::from(short.lead), short.live_lanes());
    // The count of vectors ignores where the track starts, so that it is predicted.
    let vectors = |members: usize| (members + width - 1).div_ceil(width);
    let start = lead & (BLOCK - width);
    if !rarely(!(2..=USUAL_MEMBERS).contains(&members)) {
        for vector in 0..vectors(USUAL_MEMBERS) {
            let (lane, bits) = (start + vector * width, live >> start >> (vector * width));
            // SAFETY: the mask made `start` a multiple of the width in the first row, and the usual
            // vectors end at most one row later.
            unsafe { merge_vector::<I>(rows, window, lane, bits) };
        }
    } else if members == 1 && live != 0 {
        // SAFETY: the remainder is a lane of the first row.
        unsafe { rows[0].add(lead % BLOCK).write(window[lead % BLOCK]) };
    } else {
        for vector in 0..vectors(members) {
            let lane = (start + vector * width) % (2 * BLOCK);
            // SAFETY: the mask made `start` a multiple of the width, and the remainder keeps `lane`
            // within two rows.
            unsafe { merge_vector::<I>(rows, window, lane, live >> lane) };
        }
    }
}

/// Copies the lanes in `bits` of the vector that starts at `lane`.
///
/// # Safety
/// As for `merge`, and `lane` is a multiple of the width within two rows.
#[inline(always)]
unsafe fn merge_vector<I: Isa>(
    [first, second]: [*mut f32; 2],
    window: &[f32; 2 * BLOCK],
    lane: usize,
    bits: u32,
) {
    const { assert!(size_of::<I::F32>() == size_of::<f32>() * I::F32::WIDTH) };
    let to =
        select_unpredictable(lane < BLOCK, first, second.wrapping_sub(BLOCK)).wrapping_add(lane);
    // SAFETY: `merge` keeps the vector within `window` and within one of the rows that `rows_of`
    // found. Rows are aligned to 64 bytes, so by the assertion `to` points to an aligned vector.
    unsafe {
        let new = I::F32::load(window.as_ptr().add(lane));
        // After a plain load the compiler emits a masked store, which is slow on Zen 3.
        let old = to.cast::<I::F32>().read_volatile();
        I::F32::select(I::F32::mask(bits), new, old).store(to);
    }
}
