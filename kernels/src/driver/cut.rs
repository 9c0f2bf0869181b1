//! Cutting a column into rows or runs as it is read, for the one-shot drivers.
//!
//! A row is consecutive inputs whose channels rise within one aligned vector. One expanding load
//! puts them in their lanes, so a row needs no gather or scatter, whatever gaps it has. A run is
//! inputs to consecutive channels, wherever they start.

use crate::checked::Batch;
use crate::lanes::{Isa, Lanes, Link, low_bits};
use crate::value::{LanesOf, Value};

/// Inputs that a one-shot driver looks at together.
pub(crate) const CHUNK: usize = 256;

/// Where the linked parts of a chunk end. All are found first, so that none waits for the one before.
pub(crate) struct Cuts([u64; CHUNK / 64]);

impl Cuts {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn find<I: Isa>(chunk: &[u16], link: Link) -> Self {
        let mut ends = [0; CHUNK / 64];
        if let Some(chunk) = chunk.first_chunk::<CHUNK>() {
            for word in 0..CHUNK / 64 {
                ends[word] = Self::word::<I>(&chunk[64 * word..], link);
            }
        } else {
            for word in 0..chunk.len().div_ceil(64) {
                ends[word] = Self::word::<I>(&chunk[64 * word..], link);
            }
        }
        Self(ends)
    }

    #[inline(always)]
    fn word<I: Isa>(rest: &[u16], link: Link) -> u64 {
        let mut links = u64::from(I::links(&rest[..rest.len().min(33)], link));
        if rest.len() > 32 {
            links |= u64::from(I::links(&rest[32..rest.len().min(65)], link)) << 32;
        }
        !links & (u64::MAX >> (64 - rest.len().min(64)))
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        let mut count = 0;
        for ends in self.0 {
            count += ends.count_ones() as usize;
        }
        count
    }

    /// For each 64 inputs, a bit for each that ends a part.
    #[inline(always)]
    pub fn words(self) -> [u64; CHUNK / 64] {
        self.0
    }
}

/// Evaluates `$body` for each part of `$cuts`, with `$inputs` its range from the input `$start`.
macro_rules! for_parts {
    ($inputs:ident in $cuts:expr, $start:expr => $body:block) => {{
        let (mut first, mut base) = ($start, $start);
        for mut word in $cuts.words() {
            while word != 0 {
                let $inputs = first..base + word.trailing_zeros() as usize + 1;
                (first, word) = ($inputs.end, word & (word - 1));
                $body
            }
            base += 64;
        }
    }};
}
pub(crate) use for_parts;

/// A row's first channel, which is a multiple of the width, and its values and weights in their
/// lanes. Lanes without an input have weight zero.
/// # Safety
/// `channels` are the batch's, and `inputs` are a row of them at this width.
#[inline(always)]
pub(crate) unsafe fn read_row<V: Value, I: Isa>(
    batch: &Batch<V>,
    channels: &[u16],
    inputs: core::ops::Range<usize>,
) -> (usize, V::Planes<I>, LanesOf<V, I>) {
    let (width, count) = (LanesOf::<V, I>::WIDTH, inputs.end - inputs.start);
    // SAFETY: the caller's promise. A row's channels differ, so `bits` has one for each input.
    unsafe {
        let (first, values) = (
            usize::from(*channels.get_unchecked(inputs.start)),
            batch.values().as_ptr().add(inputs.start),
        );
        if count == width {
            return (first, V::read::<I>(values, width), batch.weights(inputs.start, width));
        }
        let bits = if usize::from(*channels.get_unchecked(inputs.end - 1)) - first < count {
            low_bits(count) << (first % width)
        } else {
            lanes_with_gaps(channels.get_unchecked(inputs.start..), count, width)
        };
        (
            first - first % width,
            V::read_spread::<I>(values, bits),
            batch.spread_weights(inputs.start, bits),
        )
    }
}

/// A bit for the lane of each of the first `count` channels.
#[inline(always)]
fn lanes_with_gaps(channels: &[u16], count: usize, width: usize) -> u32 {
    let mut bits = 0;
    if channels.len() >= width {
        // A fixed length becomes a few vector instructions.
        for at in 0..width {
            bits |=
                u32::from((at as u32) < count as u32) << (u32::from(channels[at]) % width as u32);
        }
    } else {
        for &channel in &channels[..count] {
            bits |= 1 << (usize::from(channel) % width);
        }
    }
    bits
}
