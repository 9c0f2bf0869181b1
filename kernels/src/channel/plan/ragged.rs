//! Ragged blocks, and the fused driver that runs them.
//!
//! In a ragged block a row has inputs for only some lanes, and an expanding load puts them in place.
//! That serves runs with gaps, and the channels of a sorted plan that are too rare to fill a segment.
//!
//! ```text
//! channel   3  9 12 40
//! row 0     a  b  c  d
//! row 1     .  e  .  f      the columns hold a b c d e f g h, with no gaps
//! row 2     .  g  .  h
//! ```

use alloc::vec::Vec;

use super::columns::{Columns, Form, RowWeights, with_form};
use super::fused::{Inputs, MOST_TOGETHER, RowReader, blend, together};
use super::groups::Groups;
use super::wiring::{Counts, Input};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Rule, Vector};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Value, low_bits};

/// How many entries of the row table ahead the columns are prefetched.
const ROWS_AHEAD: usize = 16;
/// The same, in inputs, within an entry of many rows.
const INPUTS_AHEAD: usize = 256;

/// One or more rows with the same lanes and batch, whose inputs follow each other.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rows {
    pub first_input: u32,
    /// The batch of the first input.
    pub batch: u32,
    /// A bit for each lane that has an input.
    pub lanes: u16,
    pub count: u16,
}

/// Blocks in the order in which they run. Their channels, inputs and batches are within `counts`.
#[derive(Clone, Debug)]
pub(super) struct Ragged {
    counts: Counts,
    groups: Groups,
    /// Each block's rows in turn, by mode. `ROWS_AHEAD` more follow, which are only prefetched.
    rows: Vec<Rows>,
}

impl Ragged {
    pub fn new(counts: Counts) -> Self {
        let rows = alloc::vec![Rows::default(); ROWS_AHEAD];
        Self { counts, groups: Groups::new(counts.channels), rows }
    }

    /// Adds a block of 1 to 16 `channels`. Panics if anything lies outside the plan.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], rows: &[Rows]) {
        let mut depth = 0;
        for &Rows { first_input, batch, lanes, count } in rows {
            let end = first_input as usize + lanes.count_ones() as usize * usize::from(count);
            assert!(
                count > 0 && end <= self.counts.inputs && (batch as usize) < self.counts.batches
            );
            depth += u64::from(count);
        }
        assert!(depths.iter().map(|&depth| u64::from(depth)).sum::<u64>() == depth);
        assert!(channels.len() <= BLOCK);
        self.groups.push(channels, depths, BLOCK);
        self.rows.truncate(self.rows.len() - ROWS_AHEAD);
        self.rows.extend_from_slice(rows);
        self.rows.resize(self.rows.len() + ROWS_AHEAD, Rows::default());
    }

    pub fn shrink_to_fit(&mut self) {
        self.groups.shrink_to_fit();
        self.rows.shrink_to_fit();
    }

    /// Writes what each input of these blocks is to its place in `inputs`.
    pub fn describe(&self, inputs: &mut [Input]) {
        let mut rows =
            self.rows.iter().flat_map(|rows| (0..rows.count).map(move |row| (rows, row)));
        for block in self.groups.as_slice() {
            for (mode, depth) in Mode::EACH.into_iter().zip(block.depths) {
                for (&Rows { first_input, batch, lanes, .. }, row) in
                    rows.by_ref().take(depth as usize)
                {
                    let first = (first_input + u32::from(row) * lanes.count_ones()) as usize;
                    for (input, lane) in
                        (first..).zip((0..BLOCK).filter(|lane| lanes >> lane & 1 == 1))
                    {
                        inputs[input] =
                            Input { channel: self.groups.channel(block, lane), mode, batch };
                    }
                }
            }
        }
    }

    /// Writes the result of every channel of these blocks.
    ///
    /// # Safety
    /// The values are flat, or each row lies within its batch.
    #[inline(always)]
    pub unsafe fn run<R: Rule>(
        &self,
        cpu: Cpu,
        threshold: Threshold,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        assert!(columns.counts() == self.counts);
        if !self.groups.as_slice().is_empty() {
            with_form!(R, columns => cpu.run(Run::<R, _> { ragged: self, columns, output, threshold }));
        }
    }
}

/// Only `Ragged::run` makes one.
struct Run<'a, R: Rule, F> {
    ragged: &'a Ragged,
    columns: &'a Columns<'a, R::Value, F>,
    output: &'a CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

impl<R: Rule, F: Form> Kernel for Run<'_, R, F> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { ragged: Ragged { groups, rows, .. }, columns: &columns, threshold, .. } = self;
        let width = Vector::<R, I>::WIDTH;
        let together = together::<R, I>().min(BLOCK / width);
        let mut first_rows = rows.as_ptr();
        for (index, block) in groups.as_slice().iter().enumerate() {
            let (output, length) = (groups.output(index, self.output), usize::from(block.length));
            output.prefetch(BLOCK - 1);
            let mut lane = 0;
            // SAFETY: `push` found the block's rows within `counts`, which `Ragged::run` matched to
            // the columns. It listed the block unless it is whole, and the vectors lie within it.
            first_rows = unsafe {
                loop {
                    let mut initial = [R::Value::splat::<I>(Lanes::zero()); MOST_TOGETHER];
                    for part in 0..together {
                        initial[part] = output.read::<I>(lane + part * width);
                    }
                    let mut reader = Reader {
                        columns,
                        rows: first_rows,
                        lane,
                        left: Rows::default(),
                        stride: 0,
                    };
                    let results =
                        blend::<R, I>(&mut reader, together, &block.depths, initial, threshold);
                    for part in 0..together {
                        output.write::<I>(
                            results[part],
                            lane,
                            length.saturating_sub(lane).min(width),
                        );
                        lane += width;
                    }
                    if together * width == BLOCK || lane >= length {
                        break reader.rows;
                    }
                }
            };
        }
    }
}

/// Reads the vectors from `lane` in each row of a block.
struct Reader<'a, V, F> {
    columns: Columns<'a, V, F>,
    /// The next entry of the row table.
    rows: *const Rows,
    lane: usize,
    /// What is left of the last entry. Its lanes and first input are those from `lane` on.
    left: Rows,
    /// The inputs in each of its rows.
    stride: u32,
}

impl<R: Rule, I: Isa, F: Form> RowReader<R, I> for Reader<'_, R::Value, F> {
    #[inline(always)]
    unsafe fn next(&mut self, row: &mut [Inputs<R, I>]) {
        let (width, left) = (Vector::<R, I>::WIDTH, &mut self.left);
        let is_repeat = left.count > 0;
        if is_repeat {
            left.first_input += self.stride;
            self.columns.prefetch(left.first_input as usize, INPUTS_AHEAD);
        } else {
            // SAFETY: there is a next row, and `push` left `ROWS_AHEAD` entries after the last.
            let (next, later) = unsafe { (*self.rows, *self.rows.add(ROWS_AHEAD)) };
            // A masked load waits for every line under its vector, whatever its mask.
            self.columns.prefetch(later.first_input as usize, 0);
            self.columns.prefetch(later.first_input as usize, BLOCK - 1);
            let skipped = count_lanes::<I>(u32::from(next.lanes) & low_bits(self.lane));
            *left = Rows {
                first_input: next.first_input + skipped,
                lanes: next.lanes >> self.lane,
                ..next
            };
            (self.rows, self.stride) =
                (self.rows.wrapping_add(1), count_lanes::<I>(next.lanes.into()));
        }
        left.count -= 1;
        // SAFETY: `push` found the row's batch within `counts`, and an input for each of its lanes.
        // `Ragged::run` requires flat values, or that the row lies within its batch's own.
        unsafe {
            let (values, weights) =
                (self.columns.origin(left.batch), self.columns.weights(left.batch));
            let mut input = left.first_input as usize;
            for part in 0..row.len() {
                let bits = u32::from(left.lanes) >> (part * width) & low_bits(width);
                let values = values.wrapping_add(input);
                // A narrow back end expands lane by lane, which costs more than these branches.
                let may_branch = R::IS_NUMBER && (I::F32::WIDTH < 8 || is_repeat);
                row[part] = if may_branch && bits == low_bits(width) {
                    let weight = match weights {
                        RowWeights::Column(all) => Lanes::load_weights(all.add(input), width),
                        RowWeights::Shared(weight) => Lanes::splat(weight.into()),
                    };
                    (R::Value::read::<I>(values, width), weight)
                } else if may_branch && bits == 0 {
                    (R::Value::splat::<I>(Lanes::zero()), Lanes::zero())
                } else {
                    let weight = match weights {
                        RowWeights::Column(all) => {
                            Lanes::widen(Lanes::expand(all.add(input), bits))
                        }
                        RowWeights::Shared(weight) => {
                            Vector::<R, I>::splat(weight.into()).keep(Vector::<R, I>::mask(bits))
                        }
                    };
                    (R::Value::read_spread::<I>(values, bits), weight)
                };
                input += count_lanes::<I>(bits) as usize;
            }
        }
    }
}

/// How many of a block's `lanes` are set. The back ends of under eight lanes may lack an instruction
/// for it: SSE2 has none, and NEON's works in vector registers.
#[inline(always)]
fn count_lanes<I: Isa>(lanes: u32) -> u32 {
    const COUNTS: [u8; 256] = {
        let (mut counts, mut bits) = ([0; 256], 0);
        while bits < 256 {
            counts[bits] = bits.count_ones() as u8;
            bits += 1;
        }
        counts
    };
    if I::F32::WIDTH >= 8 {
        return lanes.count_ones();
    }
    let [low, high, ..] = lanes.to_le_bytes();
    u32::from(COUNTS[usize::from(low)]) + u32::from(COUNTS[usize::from(high)])
}
