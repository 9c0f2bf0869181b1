//! Cutting a wiring into segments, with its inputs left in the caller's order.
//!
//! The channels are cut wherever a run starts or ends. Between two cuts every run that is present
//! feeds every channel, and so is a row.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::segments::{Row, Segments, lengths};
use super::wiring::{BatchRange, Wiring};
use crate::simd::BLOCK;

/// Calls `visit` with each run's batch, first input and channels. No run crosses a batch's end.
fn for_each_run(wiring: &Wiring, visit: &mut dyn FnMut(BatchRange, usize, Range<usize>)) {
    for &batch in &wiring.batches {
        let mut input = batch.inputs().start;
        for run in wiring.channels.as_slice()[batch.inputs()].chunk_by(|&a, &b| a + 1 == b) {
            let first = usize::from(run[0]);
            visit(batch, input, first..first + run.len());
            input += run.len();
        }
    }
}

/// The segments of a wiring, unless they would have more than `most_rows`. Each row lies within
/// its batch.
pub(super) fn segments(wiring: &Wiring, most_rows: usize) -> Option<Segments> {
    let channel_count = wiring.counts.channels;
    let mut is_cut = alloc::vec![false; channel_count + 1];
    for_each_run(wiring, &mut |_, _, run| (is_cut[run.start], is_cut[run.end]) = (true, true));

    // Segment `s` has the channels `starts[s]..starts[s + 1]`.
    let (mut starts, mut segment_of) = (Vec::new(), Vec::with_capacity(channel_count + 1));
    for between_cuts in is_cut[..channel_count].chunk_by(|_, &cut| !cut) {
        for length in lengths(between_cuts.len()) {
            let segment = starts.len() as u32;
            starts.push(segment_of.len());
            segment_of.resize(segment_of.len() + length, segment);
        }
    }
    let count = starts.len();
    segment_of.push(count as u32);
    starts.push(channel_count);
    let segments_of =
        |run: &Range<usize>| segment_of[run.start] as usize..segment_of[run.end] as usize;

    let mut depths = alloc::vec![[0u32; 4]; count];
    for_each_run(wiring, &mut |batch, _, run| {
        depths[segments_of(&run)].iter_mut().for_each(|depths| depths[batch.mode as usize] += 1);
    });
    let mut row_count = 0;
    let mut take = |depth: u32| {
        row_count += depth as usize;
        row_count - depth as usize
    };
    let mut next_row: Vec<[usize; 4]> = depths.iter().map(|depths| depths.map(&mut take)).collect();
    if row_count > most_rows {
        return None;
    }
    let mut rows = alloc::vec![Row::default(); row_count];
    for_each_run(wiring, &mut |BatchRange { batch, mode, .. }, input, run| {
        for segment in segments_of(&run) {
            let next = &mut next_row[segment][mode as usize];
            rows[*next] = Row { first_input: (input + starts[segment] - run.start) as u32, batch };
            *next += 1;
        }
    });

    // Wide segments go first, as the driver needs. Like ones stand together, so that its loops are
    // predicted.
    let key = |segment: usize| {
        let length = starts[segment + 1] - starts[segment];
        (Reverse(length.min(BLOCK).ilog2()), depths[segment], segment)
    };
    let mut order: Vec<_> = (0..count).map(key).collect();
    order.sort_unstable();
    let channels: Vec<u16> = (0..channel_count as u16).collect();
    let mut segments = Segments::new(wiring.counts);
    for (_, depths, segment) in order {
        let end = next_row[segment][3];
        let own_rows = &rows[end - depths.iter().sum::<u32>() as usize..end];
        segments.push(&channels[starts[segment]..starts[segment + 1]], depths, own_rows);
    }
    segments.shrink_to_fit();
    Some(segments)
}
