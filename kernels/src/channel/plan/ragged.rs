//! Ragged blocks, and the fused driver that runs them.
//!
//! A sorted plan puts here the channels whose counts of inputs are too rare to fill a segment. A
//! row then has inputs for only some lanes, and an expanding load puts them in place:
//!
//! ```text
//! channel   3  9 12 40
//! row 0     a  b  c  d
//! row 1     .  e  .  f      the columns hold a b c d e f g h, with no gaps
//! row 2     .  g  .  h
//! ```

use alloc::vec::Vec;

use super::columns::{Columns, RowWeights};
use super::fused::{MOST_TOGETHER, RowReader, blend, gather, scatter, together};
use super::wiring::{Counts, Input};
use crate::channel::output::CheckedOutput;
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::rule::{Mode, Planes, Rule, Vector};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Value, low_bits};

/// How many inputs ahead the columns are prefetched.
const INPUTS_AHEAD: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Block {
    /// Lanes past `length` repeat the first channel.
    channels: [u16; BLOCK],
    length: u8,
    /// The number of rows of each mode.
    depths: [u32; 4],
}

/// Rows in a row that have the same lanes and the same batch.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows {
    pub lanes: u16,
    pub count: u16,
    /// The batch of the first input.
    pub batch: u32,
}

/// Blocks whose inputs follow each other from `first_input` to the end of the columns. Their
/// channels, inputs and batches are within `counts`.
#[derive(Clone, Debug)]
pub(super) struct Ragged {
    counts: Counts,
    blocks: Vec<Block>,
    /// Each block's rows in turn, by mode.
    rows: Vec<Rows>,
    first_input: usize,
    end: usize,
}

impl Ragged {
    pub fn new(counts: Counts, first_input: usize) -> Self {
        Self { counts, blocks: Vec::new(), rows: Vec::new(), first_input, end: first_input }
    }

    /// Adds a block of 1 to 16 `channels`. Panics if anything lies outside the plan.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], rows: &[Rows]) {
        assert!(channels.iter().all(|&channel| usize::from(channel) < self.counts.channels));
        let mut depth = 0;
        for &Rows { lanes, count, batch } in rows {
            self.end += lanes.count_ones() as usize * usize::from(count);
            assert!(count > 0 && self.end <= self.counts.inputs);
            assert!((batch as usize) < self.counts.batches);
            depth += u64::from(count);
        }
        assert!(depths.iter().map(|&depth| u64::from(depth)).sum::<u64>() == depth);
        let mut block =
            Block { channels: [channels[0]; BLOCK], length: channels.len() as u8, depths };
        block.channels[..channels.len()].copy_from_slice(channels);
        self.blocks.push(block);
        self.rows.extend_from_slice(rows);
    }

    pub fn shrink_to_fit(&mut self) {
        self.blocks.shrink_to_fit();
        self.rows.shrink_to_fit();
    }

    /// Writes what each input of these blocks is to its place in `inputs`.
    pub fn describe(&self, inputs: &mut [Input]) {
        let mut rows = self.rows.iter().flat_map(|rows| (0..rows.count).map(move |_| rows));
        let mut input = self.first_input;
        for block in &self.blocks {
            for (mode, depth) in Mode::ALL.into_iter().zip(block.depths) {
                for &Rows { lanes, batch, .. } in rows.by_ref().take(depth as usize) {
                    for lane in (0..BLOCK).filter(|lane| lanes >> lane & 1 == 1) {
                        inputs[input] = Input { channel: block.channels[lane], mode, batch };
                        input += 1;
                    }
                }
            }
        }
    }

    /// Writes the result of every channel of these blocks. Panics unless the values are flat.
    #[inline(always)]
    pub fn run<R: Rule>(
        &self,
        cpu: Cpu,
        threshold: Threshold,
        columns: &Columns<R::Value>,
        output: &CheckedOutput<R::Value>,
    ) {
        if !self.blocks.is_empty() {
            cpu.run(Run::<R> { ragged: self, columns, output, threshold });
        }
    }
}

struct Run<'a, R: Rule> {
    ragged: &'a Ragged,
    columns: &'a Columns<'a, R::Value>,
    output: &'a CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

impl<R: Rule> Kernel for Run<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { ragged, columns: &columns, output, threshold } = self;
        assert!(columns.counts() == ragged.counts && columns.is_flat());
        let width = Vector::<R, I>::WIDTH;
        let together = together::<R, I>().min(BLOCK / width);
        let (initial, out) = output.pointers(ragged.counts.channels);
        let threshold = Lanes::splat(threshold.get().into());
        let mut reader = Reader {
            columns,
            rows: ragged.rows.as_ptr(),
            used: 0,
            input: ragged.first_input,
            lane: 0,
        };
        for block in &ragged.blocks {
            let (start, length) = (reader, usize::from(block.length));
            for lane in (0..length).step_by(together * width) {
                reader = Reader { lane, ..start };
                // SAFETY: `push` found the block's channels and rows within `counts`, which the
                // assertion and `pointers` matched to the slices. The vectors lie within a block.
                unsafe {
                    let channels = block.channels.as_ptr().add(lane);
                    let mut initials = [R::Value::splat::<I>(threshold); MOST_TOGETHER];
                    for part in 0..together {
                        initials[part] = gather::<R::Value, I>(initial, channels.add(part * width));
                    }
                    let results =
                        blend::<R, I>(&mut reader, together, &block.depths, initials, threshold);
                    for part in 0..together {
                        let count = (length - lane).saturating_sub(part * width).min(width);
                        scatter::<R::Value, I>(
                            results[part],
                            out,
                            channels.add(part * width),
                            count,
                        );
                    }
                }
            }
        }
    }
}

/// Reads the vectors from `lane` in each row of a block.
#[derive(Clone, Copy)]
struct Reader<'a, V> {
    columns: Columns<'a, V>,
    rows: *const Rows,
    /// How many of those rows have been read.
    used: u16,
    /// The first input of the next row.
    input: usize,
    lane: usize,
}

impl<R: Rule, I: Isa> RowReader<R, I> for Reader<'_, R::Value> {
    #[inline(always)]
    unsafe fn next(&mut self, row: &mut [(Planes<R, I>, Vector<R, I>)]) {
        let width = Vector::<R, I>::WIDTH;
        // SAFETY: `push` found the row's batch, and an input in the columns for each of its lanes.
        unsafe {
            let Rows { lanes, count, batch } = *self.rows;
            let lanes = u32::from(lanes);
            self.columns.prefetch(batch, self.input + INPUTS_AHEAD);
            for part in 0..row.len() {
                let lane = self.lane + part * width;
                let bits = lanes >> lane & low_bits(width);
                let input = self.input + (lanes & low_bits(lane)).count_ones() as usize;
                let weight = match self.columns.weights_at(batch, input) {
                    RowWeights::From(weights) => Lanes::widen(Lanes::expand(weights, bits)),
                    RowWeights::Shared(weight) => {
                        Vector::<R, I>::splat(weight.into()).keep(Vector::<R, I>::mask(bits))
                    }
                };
                row[part] =
                    (R::Value::read_spread::<I>(self.columns.value_at(batch, input), bits), weight);
            }
            self.input += lanes.count_ones() as usize;
            self.used += 1;
            if self.used == count {
                (self.rows, self.used) = (self.rows.add(1), 0);
            }
        }
    }
}
