//! The planned tier: fixed wiring, run as rows or, where it is scattered, by a one-shot driver.

mod feed;

use alloc::vec::Vec;

use self::feed::{Columns, Packed, RunRows, RunSums, Spread};
use crate::accumulator::Fold;
use crate::buffer::Buffer;
use crate::checked::{Channels, Ends, check_length, check_limit, check_mode, typed};
use crate::driver::planes::States;
use crate::driver::sums::Sums;
use crate::rows::{self, Block, Row, Section, Span};
use crate::rule::{Rule, with_rule};
use crate::{BLOCK, Backend, Cpu, Fault, Kind, MAX_CHANNELS, Mode, Output, Threshold, Weights};

/// The most inputs, and the most batches, in a plan.
const MAX_INPUTS: usize = i32::MAX as usize;

/// Batches this long repay a call each of the one-shot driver.
const LONG_BATCH: usize = 256;

/// A frame's values.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    /// All of them, in the plan's order.
    Flat(&'a [u8]),
    /// How many batches there are, and each one's values.
    Batches(usize, &'a dyn Fn(usize) -> &'a [u8]),
}

impl core::fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("Values")
    }
}

/// Which driver runs a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The planned driver.
    Rows,
    /// The one-shot driver of the plan's kind.
    OneShot,
}

/// Consecutive inputs that came from one batch.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    batch: u32,
    mode: Mode,
    inputs: Span,
}

/// Inputs whose channels are all below `channel_count`.
#[derive(Clone, Debug)]
struct Wiring {
    channel_count: usize,
    channels: Vec<u16>,
    /// The longest runs of one mode. They cover the inputs, in order.
    sections: Vec<Section>,
    /// They cover the inputs, in order; one per batch unless `reordered`.
    stretches: Vec<Stretch>,
    batch_count: usize,
    reordered: bool,
}

#[derive(Clone, Debug)]
enum Driver {
    /// `batches` has each row's batch, or is `None` if some row mixes batches.
    Rows {
        blocks: Vec<Block>,
        rows: Vec<Row>,
        batches: Option<Vec<u32>>,
    },
    Sums(Sums),
    States(States),
}

/// Blends inputs whose wiring is fixed.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The threshold.
    pub threshold: Threshold,
    cpu: Cpu,
    kind: Kind,
    wiring: Wiring,
    driver: Driver,
    /// For each batch of this run, the address at which its values would start if the batches
    /// before it lay end to end with it.
    origins: Vec<usize>,
    /// Flat columns, for drivers that cannot read by batch.
    flat_values: Buffer,
    flat_weights: Buffer,
}

impl Plan {
    /// A plan for these batches, on the best back end.
    pub fn new(
        kind: Kind,
        channel_count: usize,
        batches: &[(Mode, &[u16])],
    ) -> Result<Self, Fault> {
        check_limit("channels", channel_count, MAX_CHANNELS)?;
        check_limit("batches", batches.len(), MAX_INPUTS)?;
        let inputs = batches.iter().fold(0usize, |sum, batch| sum.saturating_add(batch.1.len()));
        check_limit("inputs", inputs, MAX_INPUTS)?;
        let mut channels = Vec::with_capacity(inputs);
        let (mut sections, mut stretches) = (Vec::<Section>::new(), Vec::new());
        for (batch, &(mode, column)) in batches.iter().enumerate() {
            check_mode(kind, mode)?;
            Channels::check(column, channel_count).map_err(|fault| match fault {
                Fault::Channel { position, channel, count, .. } => {
                    Fault::Channel { batch: Some(batch), position, channel, count }
                }
                other => other,
            })?;
            let inputs =
                Span { start: channels.len() as u32, end: (channels.len() + column.len()) as u32 };
            channels.extend_from_slice(column);
            match sections.last_mut() {
                Some(last) if last.mode == mode => last.inputs.end = inputs.end,
                _ => sections.push(Section { mode, inputs }),
            }
            stretches.push(Stretch { batch: batch as u32, mode, inputs });
        }
        let wiring = Wiring {
            channel_count,
            channels,
            sections,
            stretches,
            batch_count: batches.len(),
            reordered: false,
        };
        Ok(Self::build(kind, wiring, Cpu::best(), Threshold::ONE, None))
    }

    fn build(
        kind: Kind,
        wiring: Wiring,
        cpu: Cpu,
        threshold: Threshold,
        strategy: Option<Strategy>,
    ) -> Self {
        let (count, inputs) = (wiring.channel_count, wiring.channels.len());
        // Rows that stay within a batch can read its slice and its weight where they lie.
        let bounds = if wiring.reordered {
            wiring.sections.clone()
        } else {
            wiring
                .stretches
                .iter()
                .map(|&Stretch { mode, inputs, .. }| Section { mode, inputs })
                .collect()
        };
        let (blocks, rows) = rows::build(count, &wiring.channels, &bounds);
        let driver = if strategy.unwrap_or_else(|| faster_strategy(kind, cpu, rows.len(), &wiring))
            == Strategy::Rows
        {
            let batches = rows.iter().map(|&row| wiring.batch_of(row)).collect();
            Driver::Rows { blocks, rows, batches }
        } else {
            with_rule!(kind, R => if R::FOLDS_EARLY {
                Driver::Sums(Sums::new::<<R as Rule>::Value>(count))
            } else {
                Driver::States(States::new::<R>(count))
            })
        };
        let flat = if matches!(driver, Driver::Rows { batches: Some(_), .. }) { 0 } else { inputs };
        let spreads_weights = match &driver {
            Driver::Rows { batches, .. } => batches.is_none(),
            _ => {
                wiring.stretches.len() > wiring.sections.len()
                    && inputs < LONG_BATCH * wiring.stretches.len()
            }
        };
        let batches = if wiring.reordered { 0 } else { wiring.batch_count };
        Self {
            origins: alloc::vec![0; batches],
            flat_values: Buffer::new(if wiring.reordered { 0 } else { flat * kind.value_size() }),
            flat_weights: Buffer::new(if spreads_weights {
                (inputs + BLOCK) * size_of::<f32>()
            } else {
                0
            }),
            threshold,
            cpu,
            kind,
            wiring,
            driver,
        }
    }

    /// Plans again for `cpu`, with `strategy` or else the faster one.
    pub fn set_cpu(&mut self, cpu: Cpu, strategy: Option<Strategy>) {
        *self = Self::build(self.kind, self.wiring.clone(), cpu, self.threshold, strategy);
    }

    /// The back end.
    #[inline]
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// The numbers of channels, inputs and batches.
    #[inline]
    pub fn counts(&self) -> [usize; 3] {
        [self.wiring.channel_count, self.wiring.channels.len(), self.wiring.batch_count]
    }

    /// The fastest plan for this wiring, and for each of its inputs the place that it has here.
    pub fn reordered(&self) -> (Self, Vec<u32>) {
        let old = &self.wiring;
        let (order, sections) =
            rows::fastest_order(old.channel_count, &old.channels, &old.sections);
        let sources: Vec<(u32, Mode)> = old
            .stretches
            .iter()
            .flat_map(|stretch| stretch.inputs.range().map(|_| (stretch.batch, stretch.mode)))
            .collect();
        let mut stretches: Vec<Stretch> = Vec::new();
        for (start, (batch, mode)) in (0..).zip(order.iter().map(|&input| sources[input as usize]))
        {
            match stretches.last_mut() {
                Some(last) if last.batch == batch => last.inputs.end += 1,
                _ => {
                    stretches.push(Stretch { batch, mode, inputs: Span { start, end: start + 1 } })
                }
            }
        }
        let channels = order.iter().map(|&input| old.channels[input as usize]).collect();
        let wiring = Wiring { channels, sections, stretches, reordered: true, ..*old };
        (Self::build(self.kind, wiring, self.cpu, self.threshold, None), order)
    }

    /// Blends one frame.
    pub fn run(&mut self, values: Values, weights: &Weights, output: Output) -> Result<(), Fault> {
        with_rule!(self.kind, R => self.run_as::<R>(values, weights, output))
    }

    #[inline(never)]
    fn run_as<R: Rule>(
        &mut self,
        values: Values,
        weights: &Weights,
        output: Output,
    ) -> Result<(), Fault> {
        let (wiring, cpu, threshold) = (&self.wiring, self.cpu, self.threshold);
        let inputs = wiring.channels.len();
        match *weights {
            Weights::Uniform(_) => {}
            Weights::PerBatch(weights) => {
                check_length("weights", wiring.batch_count, weights.len())?
            }
            Weights::PerInput(weights) => check_length("weights", inputs, weights.len())?,
        }
        let ends = Ends::new(output, wiring.channel_count)?;
        let by_batch = matches!(self.driver, Driver::Rows { batches: Some(_), .. });
        let flat = match values {
            Values::Flat(bytes) => Some(typed::<R::Value>("values", bytes, inputs)?),
            Values::Batches(..) if wiring.reordered => return Err(Fault::Reordered),
            Values::Batches(count, batch) => {
                check_length("batches", wiring.batch_count, count)?;
                for (number, (stretch, origin)) in
                    wiring.stretches.iter().zip(&mut self.origins).enumerate()
                {
                    let column: &[R::Value] = bytemuck::cast_slice(batch(number));
                    let (expected, actual) = (stretch.inputs.len() as usize, column.len());
                    if expected != actual {
                        return Err(Fault::BatchLength { batch: number, expected, actual });
                    }
                    if by_batch {
                        *origin = column
                            .as_ptr()
                            .wrapping_sub(stretch.inputs.start as usize)
                            .expose_provenance();
                    } else {
                        self.flat_values.view_mut()[stretch.inputs.range()].copy_from_slice(column);
                    }
                }
                if by_batch { None } else { Some(&self.flat_values.view()[..inputs]) }
            }
        };
        let spread;
        let weights = match *weights {
            Weights::PerBatch(batch_weights) if !self.flat_weights.view::<f32>().is_empty() => {
                let column = self.flat_weights.view_mut();
                cpu.run(Spread { stretches: &wiring.stretches, batch_weights, column });
                spread = Weights::PerInput(&column[..inputs]);
                &spread
            }
            _ => weights,
        };

        let frame = Columns { wiring, values: flat.unwrap_or_default(), weights };
        match &mut self.driver {
            Driver::Rows { blocks, rows, batches } => {
                let batches = batches.as_deref().unwrap_or_default();
                let feed = Packed {
                    rows,
                    batches,
                    origins: &self.origins,
                    in_order: wiring.reordered,
                    flat,
                    weights,
                };
                cpu.run(RunRows::<R> {
                    blocks,
                    channels: wiring.channel_count,
                    feed,
                    ends,
                    threshold,
                });
            }
            Driver::Sums(sums) if R::FOLDS_EARLY => {
                cpu.run(RunSums { sums, frame, ends, threshold })
            }
            Driver::States(states) if !R::FOLDS_EARLY => {
                cpu.run(Fold::<R> { states, frame: &frame, ends, threshold })
            }
            _ => unreachable!("`build` chose the driver by the same rule"),
        }
        Ok(())
    }
}

impl Wiring {
    /// The batch that all of a row's inputs came from, if there is one.
    fn batch_of(&self, row: Row) -> Option<u32> {
        let stretch = self.stretches
            [self.stretches.partition_point(|stretch| stretch.inputs.end <= row.first_input)];
        (row.first_input + row.lanes.count_ones() <= stretch.inputs.end).then_some(stretch.batch)
    }
}

/// Rows win once they are full enough. The bounds are where the two drivers met on a Zen 5 core.
fn faster_strategy(kind: Kind, cpu: Cpu, rows: usize, wiring: &Wiring) -> Strategy {
    /// More than two rows hold, so that only a very small plan has rows.
    const SELDOM: u64 = 2 * BLOCK as u64 + 1;
    // The one-shot driver's set-up costs about as much as a block of inputs for each mode.
    let inputs = wiring.channels.len() + BLOCK * wiring.sections.len().min(4);
    let inputs_in_two_rows = match (cpu.backend(), kind) {
        (Backend::Scalar, _) => return Strategy::OneShot,
        (Backend::Portable, Kind::F32 | Kind::Discrete) => 18,
        (Backend::Portable, _) => SELDOM,
        (Backend::Avx512, Kind::Rotation | Kind::Discrete) => 4,
        (Backend::Avx512, Kind::F32) => 5,
        (Backend::Avx2, Kind::F32 | Kind::Discrete) => 8,
        _ if wiring.reordered => 12,
        (Backend::Avx2, Kind::F64 | Kind::I32) => 28,
        _ => SELDOM,
    };
    if inputs_in_two_rows * rows as u64 <= 2 * inputs as u64 {
        Strategy::Rows
    } else {
        Strategy::OneShot
    }
}
