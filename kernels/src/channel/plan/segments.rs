//! Segments, and the fused driver that runs them.
//!
//! A segment is channels that all have the same number of inputs in each mode. Each of its rows
//! has one input for every channel, and they lie side by side in the columns. So a row is read
//! with plain loads, wherever it starts:
//!
//! ```text
//! channel   5  6  7  8  9 10 11 12 13
//! row 0     a  a  a  a  a  a  a  a  a      absolute, inputs 40 to 48
//! row 1     b  b  b  b  b  b  b  b  b      additive, inputs 0 to 8
//! vectors  [----------][----------]
//!                         [----------]     the last one overlaps, so none is partial
//! ```
//!
//! A segment too short for a back end's vector runs on a narrower back end.

use alloc::vec::Vec;

use super::columns::{Columns, RowWeights};
use super::fused::{MOST_TOGETHER, RowReader, blend, gather, scatter, together};
use super::wiring::{Counts, Input};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{FloatOf, Mode, Planes, Rule, Vector};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, LanesOf, Value, prefetch};

/// Longer segments are cut to about this length, so that a row's prefetch stays near in time.
pub(super) const USUAL_LENGTH: usize = 64;
/// How many rows ahead the columns are prefetched.
const ROWS_AHEAD: usize = 16;
/// How many segments ahead the initial values and results are prefetched.
const SEGMENTS_AHEAD: usize = 4;

/// The lengths to cut `count` channels into. None is under a block, unless `count` is.
pub(super) fn lengths(mut count: usize) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let length = if count < USUAL_LENGTH + BLOCK { count } else { USUAL_LENGTH };
        count -= length;
        (length > 0).then_some(length)
    })
}

#[derive(Clone, Copy, Debug)]
struct Segment {
    /// The first channel or, if `listed`, the place of the first in `Segments::listed`.
    first: u16,
    length: u8,
    listed: bool,
    /// The number of rows of each mode.
    depths: [u32; 4],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row {
    pub first_input: u32,
    /// The batch of the first input.
    pub batch: u32,
}

/// Segments in the order in which they run. Their channels, inputs and batches are within `counts`.
#[derive(Clone, Debug)]
pub(super) struct Segments {
    counts: Counts,
    segments: Vec<Segment>,
    /// Each segment's rows in turn, by mode. `ROWS_AHEAD` more follow, which are only prefetched.
    rows: Vec<Row>,
    /// The channels of the segments whose channels are not consecutive.
    listed: Vec<u16>,
}

impl Segments {
    pub fn new(counts: Counts) -> Self {
        let rows = alloc::vec![Row::default(); ROWS_AHEAD];
        Self { counts, segments: Vec::new(), rows, listed: Vec::new() }
    }

    /// Adds a segment of rising `channels`. Add long ones first: the driver never returns to a
    /// wider back end. Panics if anything lies outside the plan.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], rows: &[Row]) {
        let (length, counts) = (channels.len(), self.counts);
        assert!(channels.iter().all(|&channel| usize::from(channel) < counts.channels));
        assert!(depths.iter().map(|&depth| u64::from(depth)).sum::<u64>() == rows.len() as u64);
        assert!(rows.iter().all(|row| {
            row.first_input as usize + length <= counts.inputs
                && (row.batch as usize) < counts.batches
        }));
        let listed = channels.windows(2).any(|pair| pair[0] + 1 != pair[1]);
        let mut first = channels[0];
        if listed {
            first = self.listed.len().try_into().expect("a channel is in one segment");
            self.listed.extend_from_slice(channels);
        }
        let length = length.try_into().expect("`lengths` keeps segments short");
        self.segments.push(Segment { first, length, listed, depths });
        self.rows.truncate(self.rows.len() - ROWS_AHEAD);
        self.rows.extend_from_slice(rows);
        self.rows.resize(self.rows.len() + ROWS_AHEAD, Row::default());
    }

    pub fn shrink_to_fit(&mut self) {
        self.segments.shrink_to_fit();
        self.rows.shrink_to_fit();
        self.listed.shrink_to_fit();
    }

    /// Writes what each input of these segments is to its place in `inputs`.
    pub fn describe(&self, inputs: &mut [Input]) {
        let mut rows = self.rows.iter();
        for segment in &self.segments {
            for (mode, depth) in Mode::ALL.into_iter().zip(segment.depths) {
                for &Row { first_input, batch } in rows.by_ref().take(depth as usize) {
                    for lane in 0..usize::from(segment.length) {
                        let place = usize::from(segment.first) + lane;
                        let channel =
                            if segment.listed { self.listed[place] } else { place as u16 };
                        inputs[first_input as usize + lane] = Input { channel, mode, batch };
                    }
                }
            }
        }
    }

    /// Writes the result of every channel of these segments.
    ///
    /// # Safety
    /// The values are flat, or each row lies within its batch.
    #[inline(always)]
    pub unsafe fn run<R: Rule>(
        &self,
        mut cpu: Cpu,
        threshold: Threshold,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        assert!(columns.counts() == self.counts);
        let mut done = Progress { segments: 0, rows: 0 };
        while let Some(next) = self.segments.get(done.segments) {
            while cpu.width::<FloatOf<R>>() > next.length.into() {
                cpu = cpu.narrower();
            }
            done = cpu.run(Run::<R> { segments: self, done, columns, output, threshold });
        }
    }
}

#[derive(Clone, Copy)]
struct Progress {
    segments: usize,
    rows: usize,
}

/// Runs segments until one is shorter than a vector. Only `Segments::run` makes one.
struct Run<'a, R: Rule> {
    segments: &'a Segments,
    done: Progress,
    columns: &'a Columns<'a, R::Value>,
    output: &'a CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

impl<R: Rule> Kernel for Run<'_, R> {
    type Output = Progress;

    #[inline(always)]
    fn run<I: Isa>(self) -> Progress {
        let Self { segments: Segments { counts, segments, rows, listed }, mut done, .. } = self;
        let (segments, rows, listed) = (segments.as_slice(), rows.as_ptr(), listed.as_ptr());
        let (width, together) = (Vector::<R, I>::WIDTH, together::<R, I>());
        let (initial, out) = self.output.pointers(counts.channels);
        let (columns, threshold) = (*self.columns, Lanes::splat(self.threshold.get().into()));
        while let Some(segment) = segments.get(done.segments) {
            let Some(last) = usize::from(segment.length).checked_sub(width) else { break };
            let output = SegmentOutput {
                initial,
                out,
                first: segment.first.into(),
                listed: segment.listed.then_some(listed),
            };
            let later = segments.get(done.segments + SEGMENTS_AHEAD).unwrap_or(segment);
            // SAFETY: `push` found the segment's channels and rows within `counts`, which `pointers`
            // and `Segments::run` matched to the slices. No offset is past `last`.
            unsafe {
                // In place, the vector before the last overwrites some of the last one's values.
                let last_initial = output.read::<I>(last);
                let mut start = 0;
                loop {
                    let offsets = [start.min(last), (start + width).min(last)];
                    let mut initials = [last_initial; MOST_TOGETHER];
                    for part in 0..together {
                        if offsets[part] != last {
                            initials[part] = output.read::<I>(offsets[part]);
                        }
                    }
                    if !later.listed {
                        let channel = usize::from(later.first) + start;
                        prefetch(initial.wrapping_add(channel));
                        prefetch(out.wrapping_add(channel));
                    }
                    let mut reader = Reader { columns, row: rows.add(done.rows), offsets };
                    let results =
                        blend::<R, I>(&mut reader, together, &segment.depths, initials, threshold);
                    for part in 0..together {
                        output.write::<I>(results[part], offsets[part]);
                    }
                    start += together * width;
                    if start >= last + width {
                        done.rows = reader.row.offset_from_unsigned(rows);
                        break;
                    }
                }
            }
            done.segments += 1;
        }
        done
    }
}

/// The initial values and results of one segment's channels.
struct SegmentOutput<V> {
    initial: *const V,
    out: *mut V,
    first: usize,
    listed: Option<*const u16>,
}

impl<V: Value> SegmentOutput<V> {
    /// # Safety
    /// The segment has a vector of channels from `offset`, and `initial` has a value for each.
    #[inline(always)]
    unsafe fn read<I: Isa>(&self, offset: usize) -> V::Planes<I> {
        // SAFETY: both arms read only those channels.
        unsafe {
            match self.listed {
                Some(listed) => gather::<V, I>(self.initial, listed.add(self.first + offset)),
                None => V::read::<I>(self.initial.add(self.first + offset), LanesOf::<V, I>::WIDTH),
            }
        }
    }

    /// # Safety
    /// The segment has a vector of channels from `offset`, and `out` has a value for each.
    #[inline(always)]
    unsafe fn write<I: Isa>(&self, results: V::Planes<I>, offset: usize) {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: both arms write only those channels.
        unsafe {
            match self.listed {
                Some(listed) => {
                    scatter::<V, I>(results, self.out, listed.add(self.first + offset), width)
                }
                None => V::write::<I>(results, self.out.add(self.first + offset), width),
            }
        }
    }
}

/// Reads the vectors at `offsets` in each row of a segment. Each lies within the row.
struct Reader<'a, V> {
    columns: Columns<'a, V>,
    row: *const Row,
    offsets: [usize; MOST_TOGETHER],
}

impl<R: Rule, I: Isa> RowReader<R, I> for Reader<'_, R::Value> {
    #[inline(always)]
    unsafe fn next(&mut self, row: &mut [(Planes<R, I>, Vector<R, I>)]) {
        let width = Vector::<R, I>::WIDTH;
        // SAFETY: `push` found the row within the columns, and left `ROWS_AHEAD` rows after it. Its
        // batch exists, and so batch 0 does, which those spare rows name.
        unsafe {
            let (Row { first_input, batch }, later) = (*self.row, *self.row.add(ROWS_AHEAD));
            self.row = self.row.add(1);
            self.columns.prefetch(later.batch, later.first_input as usize + self.offsets[0]);
            self.columns
                .prefetch(later.batch, later.first_input as usize + self.offsets[1] + width - 1);
            let values = self.columns.value_at(batch, first_input as usize);
            let weights = self.columns.weights_at(batch, first_input as usize);
            for part in 0..row.len() {
                let offset = self.offsets[part];
                let weight = match weights {
                    RowWeights::From(weights) => Lanes::load_weights(weights.add(offset), width),
                    RowWeights::Shared(weight) => Lanes::splat(weight.into()),
                };
                row[part] = (R::Value::read::<I>(values.add(offset), width), weight);
            }
        }
    }
}
