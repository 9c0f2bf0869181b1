//! Inputs stored as whole rows, for the tier that owns them.
//!
//! A row holds a value and a weight for each of a block's 16 channels, so the planned driver reads
//! it with plain aligned loads, and an input comes or goes without moving any other. An empty lane
//! has weight zero.

use alloc::vec::Vec;

use super::planned::{self, Feed, ROWS_AHEAD};
use super::rows::{self, Block, Span};
use crate::aligned::{Aligned, filled};
use crate::channel::batch::MAX_CHANNELS;
use crate::channel::output::{CheckedOutput, Output};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::{Fault, check_limit};
use crate::rule::{Mode, Rule};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, LanesOf, Value, low_bits, prefetch};

/// The part of a column that lies in one row: the values from `first` stand in `lanes`, one each,
/// and those in `live` are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    /// The row.
    pub row: u32,
    /// The place in the column of the first lane's value.
    pub first: u32,
    /// A bit for each lane with a value in the column.
    pub lanes: u16,
    /// A bit for each lane to write.
    pub live: u16,
}

/// Rows of inputs, stacked by block and mode.
#[derive(Clone, Debug)]
pub struct Tiles {
    value_size: usize,
    /// In the order in which they run. Their spans index `stacks`.
    blocks: Vec<Block>,
    /// For each block by number, its place in `blocks` and how far each of its spans may grow.
    places: Vec<(usize, [u32; 4])>,
    /// Row numbers, all below `row_count` within a span.
    stacks: Vec<u32>,
    row_count: usize,
    values: Aligned<u8>,
    weights: Aligned<f32>,
}

impl Tiles {
    /// Empty rows in the fastest order, with `heights` of them for each block and mode.
    pub fn new(value_size: usize, heights: &[[u32; 4]]) -> Self {
        let (blocks, row_count) = rows::lay_out(heights);
        let mut places = alloc::vec![(0, [0; 4]); blocks.len()];
        for (place, block) in blocks.iter().enumerate() {
            places[block.number()] = (place, block.rows.map(|span| span.end));
        }
        let (values, weights) = (filled(0, 0), filled(0.0, 0));
        let mut tiles = Self {
            value_size,
            blocks,
            places,
            stacks: (0..row_count as u32).collect(),
            row_count: 0,
            values,
            weights,
        };
        tiles.grow_to(row_count);
        tiles
    }

    fn grow_to(&mut self, rows: usize) {
        let bytes = |size: usize| rows.checked_mul(BLOCK * size).expect("the rows fit in memory");
        self.values.resize(bytes(self.value_size), 0);
        self.weights.resize(bytes(1), 0.0);
        self.row_count = rows;
    }

    /// The number of rows.
    #[inline]
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Makes sure that blocks cover `channels`.
    pub fn cover(&mut self, channels: usize) {
        for block in self.blocks.len()..channels.min(MAX_CHANNELS).div_ceil(BLOCK) {
            self.places.push((block, [0; 4]));
            self.blocks
                .push(Block { first_channel: (block * BLOCK) as u32, rows: [Span::default(); 4] });
        }
    }

    /// The rows of a block and mode, from the first applied to the last.
    #[inline]
    pub fn stack(&self, block: usize, mode: Mode) -> &[u32] {
        &self.stacks[self.blocks[self.places[block].0].rows[mode as usize].range()]
    }

    /// Puts an empty row on top of a stack.
    pub fn push_row(&mut self, block: usize, mode: Mode) {
        let row = u32::try_from(self.row_count).expect("rows are counted in 32 bits");
        self.grow_to(self.row_count + 1);
        let (place, limits) = &mut self.places[block];
        let (span, limit) =
            (&mut self.blocks[*place].rows[mode as usize], &mut limits[mode as usize]);
        if span.end == *limit {
            // A full stack moves to the end, with room to double.
            let (start, height) = (self.stacks.len(), span.len() as usize);
            *limit = u32::try_from(start + 2 * height + 1).expect("rows are counted in 32 bits");
            self.stacks.extend_from_within(span.range());
            self.stacks.resize(*limit as usize, 0);
            *span = Span { start: start as u32, end: (start + height) as u32 };
        }
        self.stacks[span.end as usize] = row;
        span.end += 1;
    }

    /// Every value, 16 to a row.
    #[inline]
    pub fn values(&self) -> &[u8] {
        &self.values
    }

    /// Every weight, 16 to a row.
    #[inline]
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// Every value and every weight, 16 to a row.
    #[inline]
    pub fn columns_mut(&mut self) -> (&mut [u8], &mut [f32]) {
        (bytemuck::cast_slice_mut(&mut self.values), bytemuck::cast_slice_mut(&mut self.weights))
    }

    /// Copies a column of values to its pieces. Panics if a piece lies outside it or the rows.
    pub fn write_values(&mut self, cpu: Cpu, pieces: &[[Piece; 2]], values: &[u8]) {
        match self.value_size {
            4 => cpu.run(Write::<u32> {
                rows: bytemuck::cast_slice_mut(&mut self.values),
                pieces,
                column: bytemuck::cast_slice(values),
            }),
            8 => cpu.run(Write::<f64> {
                rows: bytemuck::cast_slice_mut(&mut self.values),
                pieces,
                column: bytemuck::cast_slice(values),
            }),
            _ => cpu.run(Write::<[f32; 4]> {
                rows: bytemuck::cast_slice_mut(&mut self.values),
                pieces,
                column: bytemuck::cast_slice(values),
            }),
        }
    }

    /// As `write_values`, for weights.
    pub fn write_weights(&mut self, cpu: Cpu, pieces: &[[Piece; 2]], weights: &[f32]) {
        cpu.run(Write::<u32> {
            rows: bytemuck::cast_slice_mut(&mut self.weights),
            pieces,
            column: bytemuck::cast_slice(weights),
        });
    }

    /// Copies the values and weights in the lanes `live` from row `from` of `source` to row `to`.
    pub fn copy_lanes(&mut self, cpu: Cpu, source: &Self, from: u32, to: u32, live: u16) {
        let pieces = [[
            Piece { row: to, first: 0, lanes: u16::MAX, live },
            Piece { row: to, ..Piece::default() },
        ]];
        let first = from as usize * BLOCK;
        self.write_values(cpu, &pieces, &source.values()[first * self.value_size..]);
        self.write_weights(cpu, &pieces, &source.weights()[first..]);
    }

    /// Blends the first `channels` channels, which blocks must cover.
    pub(crate) fn run<R: Rule>(
        &self,
        cpu: Cpu,
        threshold: Threshold,
        channels: usize,
        output: Output<R::Value>,
    ) -> Result<(), Fault> {
        check_limit("channels", channels, self.blocks.len() * BLOCK)?;
        assert!(self.value_size == size_of::<R::Value>());
        cpu.run(Run::<R> { tiles: self, channels, ends: output.check(channels)?, threshold });
        Ok(())
    }
}

struct Write<'a, V> {
    rows: &'a mut [V],
    /// In pairs, so that a short column costs the same whether or not it straddles two blocks.
    pieces: &'a [[Piece; 2]],
    column: &'a [V],
}

impl<V: Value> Kernel for Write<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let width = LanesOf::<V, I>::WIDTH;
        for pair in self.pieces {
            for piece in pair {
                let (lanes, live) = (u32::from(piece.lanes), u32::from(piece.live));
                let row = &mut self.rows.as_chunks_mut::<BLOCK>().0[piece.row as usize];
                assert!(
                    u64::from(piece.first) + u64::from(lanes.count_ones())
                        <= self.column.len() as u64
                );
                for part in 0..BLOCK / width {
                    let lane = part * width;
                    let mask = LanesOf::<V, I>::mask(live >> lane);
                    let first =
                        piece.first as usize + (lanes & low_bits(lane)).count_ones() as usize;
                    // SAFETY: the column holds a value for each lane, and `row` a whole block.
                    unsafe {
                        let to = row.as_mut_ptr().add(lane);
                        let mut new = V::read_spread::<I>(
                            self.column.as_ptr().add(first),
                            lanes >> lane & low_bits(width),
                        );
                        let mut planes = V::read::<I>(to, width);
                        for plane in 0..planes.as_mut().len() {
                            planes.as_mut()[plane] =
                                Lanes::select(mask, new.as_mut()[plane], planes.as_mut()[plane]);
                        }
                        V::write::<I>(planes, to, width);
                    }
                }
            }
        }
    }
}

struct Whole<'a, V> {
    stacks: &'a [u32],
    values: &'a [V],
    weights: &'a [f32],
}

impl<V: Value> Feed<V> for Whole<'_, V> {
    #[inline(always)]
    unsafe fn prefetch(&self, row: usize) {
        // Once planned, a row's number is its place in the stacks.
        prefetch(self.values.as_ptr().wrapping_add((row + ROWS_AHEAD) * BLOCK));
        prefetch(self.weights.as_ptr().wrapping_add((row + ROWS_AHEAD) * BLOCK));
    }

    #[inline(always)]
    unsafe fn read<I: Isa>(&self, row: usize, lane: usize) -> (V::Planes<I>, LanesOf<V, I>) {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: a stack names only rows that both buffers hold whole.
        unsafe {
            let first = *self.stacks.get_unchecked(row) as usize * BLOCK + lane;
            (
                V::read::<I>(self.values.as_ptr().add(first), width),
                Lanes::load_weights(self.weights.as_ptr().add(first), width),
            )
        }
    }
}

struct Run<'a, R: Rule> {
    tiles: &'a Tiles,
    channels: usize,
    ends: CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

impl<R: Rule> Kernel for Run<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Tiles { blocks, stacks, values, weights, .. } = self.tiles;
        let feed = Whole { stacks, values: bytemuck::cast_slice(values), weights };
        // SAFETY: every span lies within `stacks`, and `Tiles::run` matched the size of `R`'s values.
        unsafe { planned::run::<R, I>(blocks, self.channels, &feed, &self.ends, self.threshold) };
    }
}
