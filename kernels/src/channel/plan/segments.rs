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
//! vectors  [----------]
//!             [----------][----------]     the first two overlap, so that none is partial
//! ```
//!
//! A segment too short for a back end's vector runs on a narrower back end.

use alloc::vec::Vec;

use super::columns::{Columns, Form, RowWeights, with_form};
use super::fused::{Inputs, MOST_TOGETHER, RowReader, blend, together};
use super::groups::Groups;
use super::wiring::{Counts, Input};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{FloatOf, Mode, Rule, Vector};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Value};

/// Longer segments are cut to about this length, so that a row is read soon after its prefetch.
const USUAL_LENGTH: usize = 64;
/// How many rows ahead the columns are prefetched.
const ROWS_AHEAD: usize = 16;

/// The lengths to cut `count` channels into. None is under a block, unless `count` is.
pub(super) fn lengths(mut count: usize) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let length = if count < USUAL_LENGTH + BLOCK { count } else { USUAL_LENGTH };
        count -= length;
        (length > 0).then_some(length)
    })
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
    groups: Groups,
    /// Each segment's rows in turn, by mode. `ROWS_AHEAD` more follow, which are only prefetched.
    rows: Vec<Row>,
}

impl Segments {
    pub fn new(counts: Counts) -> Self {
        let rows = alloc::vec![Row::default(); ROWS_AHEAD];
        Self { counts, groups: Groups::new(counts.channels), rows }
    }

    /// Adds a segment. Add long ones first: the driver never returns to a wider back end. Panics if
    /// anything lies outside the plan.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], rows: &[Row]) {
        assert!(depths.iter().map(|&depth| u64::from(depth)).sum::<u64>() == rows.len() as u64);
        assert!(rows.iter().all(|row| {
            row.first_input as usize + channels.len() <= self.counts.inputs
                && (row.batch as usize) < self.counts.batches
        }));
        self.groups.push(channels, depths, 1);
        self.rows.truncate(self.rows.len() - ROWS_AHEAD);
        self.rows.extend_from_slice(rows);
        self.rows.resize(self.rows.len() + ROWS_AHEAD, Row::default());
    }

    pub fn shrink_to_fit(&mut self) {
        self.groups.shrink_to_fit();
        self.rows.shrink_to_fit();
    }

    /// Writes what each input of these segments is to its place in `inputs`.
    pub fn describe(&self, inputs: &mut [Input]) {
        let mut rows = self.rows.iter();
        for segment in self.groups.as_slice() {
            for (mode, depth) in Mode::EACH.into_iter().zip(segment.depths) {
                for &Row { first_input, batch } in rows.by_ref().take(depth as usize) {
                    for lane in 0..usize::from(segment.length) {
                        let channel = self.groups.channel(segment, lane);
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
        while let Some(next) = self.groups.as_slice().get(done.segments) {
            while cpu.width::<FloatOf<R>>() > next.length.into() {
                cpu = cpu.narrower();
            }
            let before = done.segments;
            done = with_form!(R, columns => {
                cpu.run(Run::<R, _> { segments: self, done, columns, output, threshold })
            });
            assert!(done.segments > before, "`Cpu::width` is no less than the vector's own");
        }
    }
}

#[derive(Clone, Copy)]
struct Progress {
    segments: usize,
    rows: usize,
}

/// Runs segments until one is shorter than a vector. Only `Segments::run` makes one.
struct Run<'a, R: Rule, F> {
    segments: &'a Segments,
    done: Progress,
    columns: &'a Columns<'a, R::Value, F>,
    output: &'a CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

impl<R: Rule, F: Form> Kernel for Run<'_, R, F> {
    type Output = Progress;

    #[inline(always)]
    fn run<I: Isa>(self) -> Progress {
        let Self {
            segments: Segments { groups, rows, .. },
            mut done,
            columns: &columns,
            threshold,
            ..
        } = self;
        let (width, together) = (Vector::<R, I>::WIDTH, together::<R, I>());
        let mut first_row = rows[done.rows..].as_ptr();
        while let Some(segment) = groups.as_slice().get(done.segments) {
            let Some(last) = usize::from(segment.length).checked_sub(width) else { break };
            let output = groups.output(done.segments, self.output);
            // Each turn takes two vectors. The second of all overlaps the first by just enough that
            // the others end with the segment, and if only one is left a turn takes it twice.
            let mut offsets = [0, last.min(last.wrapping_sub(1) % width + 1)];
            // SAFETY: `push` found the segment's rows within `counts`, which `Segments::run` matched
            // to the columns. No offset is past `last`.
            first_row = unsafe {
                loop {
                    output.prefetch(offsets[0]);
                    // In place, one vector's results may overwrite the other's initial values.
                    let initial = [output.read::<I>(offsets[0]), output.read::<I>(offsets[1])];
                    let mut reader = Reader { columns, row: first_row, offsets };
                    let mut own = initial;
                    // A kind that blends one vector at a time goes round twice.
                    loop {
                        let results =
                            blend::<R, I>(&mut reader, together, &segment.depths, own, threshold);
                        for part in 0..together {
                            output.write::<I>(results[part], reader.offsets[part], width);
                        }
                        if together == 2 || reader.offsets[0] == offsets[1] {
                            break;
                        }
                        (reader.row, reader.offsets[0], own[0]) =
                            (first_row, offsets[1], initial[1]);
                    }
                    if offsets[1] == last {
                        break reader.row;
                    }
                    offsets = [offsets[1] + width, last.min(offsets[1] + 2 * width)];
                }
            };
            done.segments += 1;
        }
        // SAFETY: `first_row` began in `rows`, and has moved only over the rows that were read.
        Progress { rows: unsafe { first_row.offset_from_unsigned(rows.as_ptr()) }, ..done }
    }
}

/// Reads the vectors at `offsets` in each row of a segment. Each lies within the row.
struct Reader<'a, V, F> {
    columns: Columns<'a, V, F>,
    row: *const Row,
    offsets: [usize; MOST_TOGETHER],
}

impl<R: Rule, I: Isa, F: Form> RowReader<R, I> for Reader<'_, R::Value, F> {
    #[inline(always)]
    unsafe fn next(&mut self, row: &mut [Inputs<R, I>]) {
        let width = Vector::<R, I>::WIDTH;
        // SAFETY: `push` found the row and its batch within `counts`, and left `ROWS_AHEAD` rows after
        // it. `Segments::run` requires flat values, or that the row lies within its batch's own.
        unsafe {
            let (Row { first_input, batch }, later) = (*self.row, *self.row.add(ROWS_AHEAD));
            self.row = self.row.add(1);
            // A row starts anywhere in a cache line, so even a short one needs both of its ends.
            self.columns.prefetch(later.first_input as usize, self.offsets[0]);
            self.columns.prefetch(later.first_input as usize, self.offsets[1] + width - 1);
            let (values, weights) = (self.columns.origin(batch), self.columns.weights(batch));
            for part in 0..row.len() {
                let (offset, first) = (self.offsets[part], first_input as usize);
                let weight = match weights {
                    RowWeights::Column(all) => {
                        Lanes::load_weights(all.add(offset).add(first), width)
                    }
                    RowWeights::Shared(weight) => Lanes::splat(weight.into()),
                };
                let values = values.wrapping_add(offset).wrapping_add(first);
                row[part] = (R::Value::read::<I>(values, width), weight);
            }
        }
    }
}
