//! The fused driver. It folds all of a block's rows in registers and finishes at once, so it needs
//! no accumulation buffer.
//!
//! ```text
//! channel   5  6  7  8  9 10 11 12 13
//! vectors  [----------][----------]
//!                         [----------]     the last overlaps, so that none is partial
//! ```
//!
//! A block too short for a back end's vector runs on a narrower back end.
//!
//! Numbers are first blended without masks, as `rule/number.rs` explains. A block that then has a
//! NaN is not stored. It is blended again with masks, and so is the rest of its series.

use core::mem::MaybeUninit;

use super::blocks::{Blocks, ROWS_AHEAD, Series, Shape, Tables};
use super::columns::{Columns, RowWeights};
use crate::channel::output::CheckedOutput;
use crate::rule::{AnyMode, FloatOf, Known, Mode, Planes, Rule, Vector, for_each_mode};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, LanesOf, Value, low_bits, prefetch, rarely};
use crate::{Cpu, Threshold};

/// How many blocks ahead the initial values and results are prefetched.
const BLOCKS_AHEAD: usize = 4;
/// How many inputs ahead the columns of a packed series are prefetched.
const INPUTS_AHEAD: usize = 256;

// What a loop over blocks knows about them when it is compiled:
/// Nothing.
const ANY: u8 = 0;
/// They are full, and have at least as many vectors as are blended side by side.
const FULL: u8 = 1;
/// Their series is packed, so the loop needs no table of rows.
const PACKED: u8 = 2;

/// Writes the result of every channel.
///
/// # Safety
/// The values are flat, or each row lies within its batch.
#[inline(always)]
pub(super) unsafe fn run<R: Rule>(
    blocks: &Blocks,
    cpu: Cpu,
    threshold: Threshold,
    columns: &Columns<R::Value>,
    output: &CheckedOutput<R::Value>,
) {
    let counts = blocks.tables().counts;
    assert!(columns.counts() == counts && output.channel_count() == counts.channels);
    output.leave_idle::<R>(blocks.idle.clone());
    for series in blocks.tables().series {
        let cpu = cpu.narrowed_to::<FloatOf<R>>(series.shape.length.into());
        let (job, mut done) = (&Job::<R> { blocks, series, columns, output, threshold }, 0);
        if const { R::IS_NUMBER } {
            done = match columns.flat_form() {
                Some(true) => cpu.run(Run::<R, false, true>(job, 0)),
                Some(false) => cpu.run(Run::<R, false, false>(job, 0)),
                None => 0,
            };
        }
        if done < series.blocks {
            cpu.run(Run::<R, true, false>(job, done));
        }
    }
}

struct Job<'a, R: Rule> {
    blocks: &'a Blocks,
    /// One of the series of `blocks`.
    series: &'a Series,
    columns: &'a Columns<'a, R::Value>,
    output: &'a CheckedOutput<'a, R::Value>,
    threshold: Threshold,
}

/// Blends the blocks of a series after those that are done, and gives how many are then done. Unless
/// `MASKED`, the values are flat, and `PER_INPUT` is the form of the weights. Only `run` makes one.
struct Run<'a, R: Rule, const MASKED: bool, const PER_INPUT: bool>(&'a Job<'a, R>, usize);

impl<R: Rule, const MASKED: bool, const PER_INPUT: bool> Kernel<usize>
    for Run<'_, R, MASKED, PER_INPUT>
{
    #[inline(always)]
    fn run<I: Isa>(self) -> usize {
        let Shape { length, is_ragged, .. } = self.0.series.shape;
        // Only numbers leave the registers to blend several vectors side by side.
        if const { !R::IS_NUMBER } {
            return self.blocks::<I, 1, ANY>();
        }
        // Each number of vectors that a full block can have gets a loop of its own.
        macro_rules! together {
            ($most:literal, $($fewer:literal)*) => {
                if const { MASKED } {
                    self.blocks::<I, $most, ANY>()
                } else {
                    match usize::from(length).div_ceil(Vector::<R, I>::WIDTH) {
                        _ if is_ragged => self.blocks::<I, $most, ANY>(),
                        _ if self.0.series.is_packed => self.blocks::<I, $most, PACKED>(),
                        $($fewer => self.blocks::<I, $fewer, FULL>(),)*
                        _ => self.blocks::<I, $most, FULL>(),
                    }
                }
            };
        }
        if const { Vector::<R, I>::WIDTH == 1 } {
            if const { MASKED } || is_ragged || length < 4 {
                self.blocks::<I, 1, ANY>()
            } else {
                self.blocks::<I, 4, FULL>()
            }
        } else if const { Vector::<R, I>::WIDTH == BLOCK } {
            together!(1,)
        } else if const { 2 * Vector::<R, I>::WIDTH == BLOCK } {
            together!(2, 1)
        } else {
            together!(4, 1 2 3)
        }
    }
}

impl<R: Rule, const MASKED: bool, const PER_INPUT: bool> Run<'_, R, MASKED, PER_INPUT> {
    /// Blends `N` vectors side by side.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn blocks<I: Isa, const N: usize, const KNOWN: u8>(self) -> usize {
        // Copies stay in registers, since no store can change them.
        let Self(&Job { blocks, series: &series, columns: &columns, output, threshold }, done) =
            self;
        let columns = if MASKED { columns } else { columns.known_to_be_flat(PER_INPUT) };
        let (tables, (initial, out)) = (blocks.tables(), output.pointers());
        let (mut shape, width) = (series.shape, Vector::<R, I>::WIDTH);
        if KNOWN == PACKED {
            (shape.length, shape.is_listed) = (BLOCK as u8, false);
        }
        let origin = (tables.first_inputs[series.first_row] as usize)
            .wrapping_sub(BLOCK.wrapping_mul(series.first_row));
        let last =
            usize::from(shape.length).checked_sub(width).expect("the back end is narrow enough");
        // A block of more vectors than `N` takes several passes over its rows.
        let one_pass = const { N * Vector::<R, I>::WIDTH == BLOCK || KNOWN != ANY && N < 4 };
        let passes = if one_pass { 1 } else { usize::from(shape.length).div_ceil(N * width) };
        // Only the last vector overlaps, so the others' offsets can be constants.
        let offset = |vector: usize| {
            if KNOWN != ANY && vector + 1 < N { vector * width } else { last.min(vector * width) }
        };
        let mut row = series.first_row + done * shape.depth();
        for block in done..series.blocks {
            let entry = series.first_entry + block * shape.entries();
            if !shape.is_listed
                && let Some(&later) = tables.channels.get(entry + BLOCKS_AHEAD)
            {
                prefetch(initial.wrapping_add(usize::from(later) + last));
                prefetch(out.wrapping_add(usize::from(later) + last));
            }
            // In place, a result overwrites an initial value, so none is stored until all are known.
            let mut results = [const { MaybeUninit::<[Planes<R, I>; N]>::uninit() }; BLOCK];
            // SAFETY: `Blocks::push` found the block's channels and rows within `counts`, which `run`
            // matched to the columns and the output. No offset is past `last`. The
            // second loop reads the results that the first wrote.
            unsafe {
                let entries = tables.channels.as_ptr().add(entry);
                let channels =
                    Lookup { first: usize::from(*entries), entries, is_listed: shape.is_listed };
                let first_row = row;
                for pass in 0..passes {
                    let offsets = core::array::from_fn(|vector| offset(pass * N + vector));
                    let is_ragged = KNOWN == ANY && shape.is_ragged;
                    let mut reader = Reader {
                        tables,
                        columns,
                        row: first_row,
                        offsets,
                        is_ragged,
                        all_lanes: low_bits(shape.length.into()),
                        origin: (KNOWN == PACKED).then_some(origin),
                    };
                    let mut own =
                        reader.blend::<R, I, MASKED>(&shape.depths, channels, initial, threshold);
                    if !MASKED && rarely(has_nan::<R, I>(&mut own)) {
                        return block;
                    }
                    results[pass].write(own);
                    row = reader.row;
                }
                for pass in 0..passes {
                    for vector in 0..N {
                        let result = results[pass].assume_init_ref()[vector];
                        channels.write::<R::Value, I>(result, out, offset(pass * N + vector));
                    }
                }
            }
        }
        series.blocks
    }
}

/// Whether any of these numbers is NaN.
#[inline(always)]
fn has_nan<R: Rule, I: Isa>(results: &mut [Planes<R, I>]) -> bool {
    let mut are_numbers = Vector::<R, I>::all();
    for vector in 0..results.len() {
        let result = results[vector].as_mut()[0];
        are_numbers = are_numbers & result.equals(result);
    }
    Vector::<R, I>::any(are_numbers ^ Vector::<R, I>::all())
}

/// Finds a block's channels in a slice that has a value for each channel of the plan.
#[derive(Clone, Copy)]
struct Lookup {
    first: usize,
    entries: *const u16,
    is_listed: bool,
}

impl Lookup {
    /// Listed channels are read with scalar loads, which beat a gather instruction on many CPUs.
    ///
    /// # Safety
    /// The block has a vector of channels from `offset`, and they lie within `from`.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn read<V: Value, I: Isa>(self, from: *const V, offset: usize) -> V::Planes<I> {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: only those channels, and their entries, are read.
        unsafe {
            if !self.is_listed {
                return V::read::<I>(from.add(self.first + offset), width);
            }
            let mut values = [V::zeroed(); BLOCK];
            for lane in 0..width {
                values[lane] = *from.add(usize::from(*self.entries.add(offset + lane)));
            }
            V::read::<I>(values.as_ptr(), width)
        }
    }

    /// # Safety
    /// The block has a vector of channels from `offset`, and they lie within `to`.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn write<V: Value, I: Isa>(self, results: V::Planes<I>, to: *mut V, offset: usize) {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: only those channels are written.
        unsafe {
            if !self.is_listed {
                return V::write::<I>(results, to.add(self.first + offset), width);
            }
            let mut values = [V::zeroed(); BLOCK];
            V::write::<I>(results, values.as_mut_ptr(), width);
            for lane in 0..width {
                *to.add(usize::from(*self.entries.add(offset + lane))) = values[lane];
            }
        }
    }
}

/// Reads the vectors at `offsets` in each row of a block. Each lies within the block.
struct Reader<'a, V, const N: usize> {
    tables: Tables<'a>,
    columns: Columns<'a, V>,
    row: usize,
    /// In a packed series, where row 0 would start if all rows before it were packed too.
    origin: Option<usize>,
    offsets: [usize; N],
    is_ragged: bool,
    /// The lanes of a row with no gaps.
    all_lanes: u32,
}

impl<V: Value, const N: usize> Reader<'_, V, N> {
    /// The results of the vectors.
    ///
    /// # Safety
    /// The reader is at the first row of a block that has these `depths` and `channels`.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn blend<R: Rule<Value = V>, I: Isa, const MASKED: bool>(
        &mut self,
        depths: &[u32; 4],
        channels: Lookup,
        initial_values: *const V,
        threshold: Threshold,
    ) -> [Planes<R, I>; N] {
        let is_usual = threshold.is_one();
        let threshold = Lanes::splat(threshold.get().into());
        let (mut states, mut initial) = ([R::start::<I>(); N], [V::splat::<I>(Lanes::zero()); N]);
        macro_rules! settle {
            ($no_relative_inputs:literal, $threshold_is_one:literal) => {
                let known = Known {
                    no_relative_inputs: $no_relative_inputs,
                    threshold_is_one: $threshold_is_one,
                    nan_is_redone: !MASKED,
                };
                for vector in 0..N {
                    states[vector] =
                        R::settle::<I>(known, states[vector], initial[vector], threshold);
                }
            };
        }
        macro_rules! fold_rows {
            ($mode:expr) => {{
                let overrides = matches!($mode.get(), Mode::Override);
                // Numbers need the initial values only to settle, and spare the registers until then.
                if if R::IS_NUMBER { overrides } else { matches!($mode.get(), Mode::Relative) } {
                    for vector in 0..N {
                        // SAFETY: each offset starts a vector of the block's channels.
                        initial[vector] = unsafe { channels.read::<V, I>(initial_values, self.offsets[vector]) };
                    }
                }
                // One branch serves all the vectors.
                if overrides && R::IS_NUMBER && is_usual && depths[Mode::Relative as usize] == 0 {
                    settle!(true, true);
                } else if overrides && R::IS_NUMBER && is_usual {
                    settle!(false, true);
                } else if overrides {
                    settle!(false, false);
                }
                let end = self.row + depths[$mode.get() as usize] as usize;
                if self.row < end {
                    while self.row < end {
                        // SAFETY: `depths` counts the block's rows.
                        let inputs = unsafe { self.next::<R, I>() };
                        for vector in 0..N {
                            let (state, (value, weight)) = (states[vector], inputs[vector]);
                            states[vector] = R::fold::<I, MASKED>($mode, state, value, weight, initial[vector]);
                        }
                    }
                    if overrides {
                        for vector in 0..N {
                            states[vector] = R::apply_overrides::<I>(states[vector]);
                        }
                    }
                }
            }};
        }
        if const { R::IS_NUMBER } {
            for_each_mode!(mode => { fold_rows!(mode) });
        } else {
            // These folds are long enough to hide a branch on the mode, and the reader is compiled once.
            for mode in 0..Mode::EACH.len() {
                fold_rows!(Mode::EACH[mode]);
            }
        }
        for vector in 0..N {
            initial[vector] = R::finish::<I>(states[vector]);
        }
        initial
    }

    /// The values and weights of the next row. Lanes without an input have weight zero.
    ///
    /// # Safety
    /// The block has a next row.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn next<R: Rule<Value = V>, I: Isa>(&mut self) -> [(Planes<R, I>, Vector<R, I>); N] {
        let (width, row, columns) = (Vector::<R, I>::WIDTH, self.row, self.columns);
        let mut inputs = [(V::splat::<I>(Lanes::zero()), Lanes::zero()); N];
        self.row += 1;
        // SAFETY: `Blocks::push` found the row's batch within `counts`, and an input for each of its
        // lanes, and left `ROWS_AHEAD` entries after it. `run` requires flat values, or that the row
        // lies within its batch's own.
        unsafe {
            let first;
            if let Some(origin) = self.origin {
                first = origin.wrapping_add(BLOCK.wrapping_mul(row));
                columns.prefetch(first, INPUTS_AHEAD);
            } else {
                first = *self.tables.first_inputs.get_unchecked(row) as usize;
                // A row starts anywhere in a cache line, so even a short one needs both of its ends.
                let later = *self.tables.first_inputs.get_unchecked(row + ROWS_AHEAD) as usize;
                columns.prefetch(later, self.offsets[0]);
                columns.prefetch(later, self.offsets[N - 1] + width - 1);
            }
            let batch = *self.tables.batches.get_unchecked(row);
            let (values, weights) = (columns.origin(batch), columns.weights(batch));
            let lanes = u32::from(*self.tables.lanes.get_unchecked(row));
            let has_gaps = self.is_ragged && lanes != self.all_lanes;
            for vector in 0..N {
                let (mut input, mut bits) = (first + self.offsets[vector], low_bits(width));
                if has_gaps {
                    input = first + count_lanes::<I>(lanes & low_bits(self.offsets[vector]));
                    bits &= lanes >> self.offsets[vector];
                }
                let values = values.wrapping_add(input);
                // A narrow back end expands lane by lane, which costs more than this branch.
                inputs[vector] = if !has_gaps || I::F32::WIDTH < 8 && bits == low_bits(width) {
                    let weight = match weights {
                        RowWeights::Column(all) => Lanes::load_weights(all.add(input), width),
                        RowWeights::Shared(weight) => Lanes::splat(weight.into()),
                    };
                    (V::read::<I>(values, width), weight)
                } else {
                    let weight = match weights {
                        RowWeights::Column(all) => {
                            Lanes::widen(Lanes::expand(all.add(input), bits))
                        }
                        RowWeights::Shared(weight) => {
                            Vector::<R, I>::splat(weight.into()).keep(Vector::<R, I>::mask(bits))
                        }
                    };
                    (V::read_spread::<I>(values, bits), weight)
                };
            }
        }
        inputs
    }
}

/// How many of a block's `lanes` are set. The back ends of under eight lanes may lack an instruction
/// for it: SSE2 has none, and NEON's works in vector registers.
#[inline(always)]
fn count_lanes<I: Isa>(lanes: u32) -> usize {
    const COUNTS: [u8; 256] = {
        let (mut counts, mut bits) = ([0; 256], 0);
        while bits < 256 {
            counts[bits] = bits.count_ones() as u8;
            bits += 1;
        }
        counts
    };
    if I::F32::WIDTH >= 8 {
        return lanes.count_ones() as usize;
    }
    let [low, high, ..] = lanes.to_le_bytes();
    usize::from(COUNTS[usize::from(low)] + COUNTS[usize::from(high)])
}
