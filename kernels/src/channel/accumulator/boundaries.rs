//! Finding where runs end in a column of channels, as it is read.

use core::ops::Range;

use crate::simd::Isa;

/// How many inputs are searched for runs at a time.
pub(super) const WINDOW: usize = 256;

/// The runs in a window of inputs. All their ends are found first, so that no run waits for the
/// search of the one before.
pub(super) struct Runs {
    /// A bit for each input that ends a run.
    ends: [u64; WINDOW / 64],
    word: usize,
    /// The ends in `word` that have not been visited.
    left: u64,
    window_start: usize,
    run_start: usize,
}

impl Runs {
    /// The runs of `channels[window]`, unless their mean length is under `shortest`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn find<I: Isa>(channels: &[u16], window: Range<usize>, shortest: usize) -> Option<Self> {
        let (start, channels) = (window.start, &channels[window]);
        let (mut ends, mut count) = ([0; WINDOW / 64], 0);
        for word in 0..channels.len().div_ceil(64) {
            ends[word] = ends_of_64::<I>(&channels[64 * word..]);
            count += ends[word].count_ones() as usize;
            // Scattered inputs get here within a word or two, and are spared the rest.
            if count * shortest > channels.len() {
                return None;
            }
        }
        Some(Self { ends, word: 0, left: ends[0], window_start: start, run_start: start })
    }
}

impl Iterator for Runs {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        while self.left == 0 {
            self.word += 1;
            self.left = *self.ends.get(self.word)?;
        }
        let end = self.window_start + 64 * self.word + self.left.trailing_zeros() as usize + 1;
        self.left &= self.left - 1;
        Some(core::mem::replace(&mut self.run_start, end)..end)
    }
}

/// A bit for each of the first 64 channels that ends a run. The slice's last channel ends one.
#[inline(always)]
fn ends_of_64<I: Isa>(channels: &[u16]) -> u64 {
    if let Some(channels) = channels.first_chunk::<65>() {
        let (low, high) = (I::consecutive(&channels[..33]), I::consecutive(&channels[32..]));
        return !(u64::from(low) | u64::from(high) << 32);
    }
    if let Some(channels) = channels.first_chunk::<64>() {
        let (low, high) = (I::consecutive(&channels[..33]), I::consecutive(&channels[31..]));
        return !(u64::from(low) | u64::from(high) << 31);
    }
    let mut continued = 0;
    for start in (0..channels.len()).step_by(32) {
        let part = &channels[start..channels.len().min(start + 33)];
        continued |= u64::from(I::consecutive(part)) << start;
    }
    !continued & !(u64::MAX << channels.len())
}
