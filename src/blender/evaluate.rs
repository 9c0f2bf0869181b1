//! A blender's frame: each level goes through the accumulator's driver, on top of the one below.

use core::ops::Range;

use blendlane_kernels::{BLOCK, Batch, Frame, Kind as _};
use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::store::{Column, Level, bits};
use super::{Blender, Parts};
use crate::channels::kind::{KernelValue, output};
use crate::error::check_length;
use crate::{Error, Kind, MAX_CHANNELS, Mode, Weights};

const MAX_BLOCKS: usize = MAX_CHANNELS.div_ceil(BLOCK);
/// Finding an input's block takes about as long as finishing this many bytes of channels.
const BYTES_PER_MARK: usize = 16;

impl<K: Kind> Blender<K> {
    /// Writes every channel's result to `out[channel.index()]`.
    ///
    /// # Errors
    /// `out` does not hold [`channel_count`](Self::channel_count) values.
    pub fn evaluate(&mut self, out: &mut [K::Value]) -> Result<(), Error> {
        check_length("out", self.initial.len(), out.len())?;
        self.store.begin_frame();
        if self.has_partial_inputs() {
            // The parts of a transform blend independently, so each can have a pass of its own.
            let mut of_part = core::mem::take(&mut self.of_part);
            for (part, floats) in Parts::EACH {
                self.blend_levels(Some(part), &mut of_part[..out.len()]);
                for (to, from) in out.iter_mut().zip(&of_part) {
                    let bytes = floats.start * size_of::<f32>()..floats.end * size_of::<f32>();
                    bytemuck::bytes_of_mut(to)[bytes.clone()]
                        .copy_from_slice(&bytemuck::bytes_of(from)[bytes]);
                }
            }
            self.of_part = of_part;
        } else {
            self.blend_levels(None, out);
        }
        self.unsettled = false;
        Ok(())
    }

    fn has_partial_inputs(&self) -> bool {
        self.store.columns.iter().any(|column| column.parts.is_in_use())
    }

    /// A number that every channel with an input is below.
    fn reach(&self) -> usize {
        let columns = self.store.columns.iter().filter(|column| column.input_count() > 0);
        columns.map(|column| column.channels.limit()).max().unwrap_or(0)
    }

    /// Edits call this, so that a frame finds its memory ready.
    pub(super) fn fit_workspace(&mut self) {
        let modes = self.store.columns.each_ref().map(|column| column.input_count() > 0);
        let of_part = if self.has_partial_inputs() { self.initial.len() } else { 0 };
        let reach = self.reach();
        let below = if self.has_level_weights { reach } else { 0 };
        self.sums.fit(reach, modes);
        for (values, count) in [(&mut self.below, below), (&mut self.of_part, of_part)] {
            values.resize(values.len().max(count), Zeroable::zeroed());
        }
    }

    /// With a `part`, only the inputs that drive it count.
    fn blend_levels(&mut self, part: Option<Parts>, out: &mut [K::Value]) {
        let (reach, cpu, threshold) = (self.reach(), self.cpu, self.threshold);
        let Self { sums, below, .. } = self;
        let mut blend = |frame: &Frame<_>, initial: Option<&[_]>, out: &mut [_]| {
            K::Rule::blend(sums, cpu, threshold, frame, output::<K>(initial, out));
        };
        let no_inputs = Frame { batches: &|_, _| {}, fed: &|_| {} };
        // The lowest level reads these, and the others work in place.
        let mut initial = Some(&*self.initial);
        for level in self.store.levels.values().filter(|level| level.weight > 0.0) {
            let inputs = LevelInputs::<K> { columns: &self.store.columns, level, part };
            let count = inputs.len();
            if count == 0 {
                continue;
            }
            let marked;
            let blocks = if count * BYTES_PER_MARK < reach * size_of::<K::Value>() {
                marked = inputs.blocks();
                Some(&marked)
            } else {
                None
            };
            let fed = |take: &mut dyn FnMut(Range<usize>)| match blocks {
                None => take(0..reach),
                Some(blocks) => bits::runs(blocks, 0..reach.div_ceil(BLOCK))
                    .for_each(|run| take(run.start * BLOCK..reach.min(run.end * BLOCK))),
            };
            let is_fading = level.weight < 1.0;
            if is_fading {
                if initial.is_some() {
                    blend(&no_inputs, initial.take(), out);
                }
                fed(&mut |channels| below[channels.clone()].copy_from_slice(&out[channels]));
            }
            let frame = Frame { batches: &|mode, add| inputs.batches(mode, add), fed: &fed };
            blend(&frame, initial.take(), out);
            if is_fading {
                fed(&mut |channels| {
                    let below = cast_slice(&below[channels.clone()]);
                    K::Rule::fade(cpu, below, cast_slice_mut(&mut out[channels]), level.weight);
                });
            }
        }
        if initial.is_some() {
            blend(&no_inputs, initial, out);
        }
    }
}

struct LevelInputs<'a, K: Kind> {
    columns: &'a [Column<K::Value>],
    level: &'a Level,
    part: Option<Parts>,
}

impl<K: Kind> LevelInputs<'_, K> {
    fn stretches(&self, mode: Mode) -> impl Iterator<Item = Range<usize>> {
        // A column of nothing but holes has no sums.
        let has_inputs = self.columns[mode as usize].input_count() > 0;
        let stretches = if has_inputs { &*self.level.stretches[mode as usize] } else { &[] };
        stretches.iter().map(|places| places.start as usize..places.end as usize)
    }

    /// The number of places, holes included.
    fn len(&self) -> usize {
        Mode::ALL.iter().flat_map(|&mode| self.stretches(mode)).map(|places| places.len()).sum()
    }

    /// A bit for each block of channels that has an input.
    fn blocks(&self) -> [u64; bits::words_for(MAX_BLOCKS)] {
        let mut blocks = [0; _];
        for (&mode, column) in Mode::ALL.iter().zip(self.columns) {
            let channels = column.channels.as_slice();
            for &channel in self.stretches(mode).flat_map(|places| &channels[places]) {
                bits::insert(&mut blocks, usize::from(channel) / BLOCK);
            }
        }
        blocks
    }

    fn batches(&self, mode: Mode, add: &mut dyn FnMut(&Batch<KernelValue<K>>)) {
        const CHUNK: usize = 256;
        let Column { channels, values, weights, parts, .. } = &self.columns[mode as usize];
        let mut add = |places: Range<usize>, weights: &[f32]| {
            let values = cast_slice(&values[places.clone()]);
            add(&channels.batch(places, values, &Weights::PerInput(weights)));
        };
        for stretch in self.stretches(mode) {
            let Some(part) = self.part else {
                add(stretch.clone(), &weights[stretch]);
                continue;
            };
            for start in stretch.clone().step_by(CHUNK) {
                let (places, mut of_part) = (start..stretch.end.min(start + CHUNK), [0.0; CHUNK]);
                for place in places.clone().filter(|&place| parts.get(place).contains(part)) {
                    of_part[place - start] = weights[place];
                }
                add(places.clone(), &of_part[..places.len()]);
            }
        }
    }
}
