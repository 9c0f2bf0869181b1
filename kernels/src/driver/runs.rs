//! Finding runs of consecutive channels, which a vector can serve without gather or scatter.

use core::ops::Range;

use crate::lanes::Isa;

/// Inputs that a one-shot driver looks at together.
pub(crate) const CHUNK: usize = 256;

/// The runs in a chunk of channels. All their ends are found first, so that finding one run does
/// not wait for the one before.
pub(crate) struct Runs {
    /// Bit `i` is set if a run ends with input `i`.
    ends: [u64; CHUNK / 64],
    word: usize,
    current: u64,
    start: usize,
    inputs: usize,
}

impl Runs {
    #[inline(always)]
    pub fn find<I: Isa>(channels: &[u16]) -> Self {
        let inputs = channels.len();
        let mut ends = [0; CHUNK / 64];
        for word in 0..inputs.div_ceil(64) {
            let rest = &channels[64 * word..];
            let mut steps = u64::from(I::steps(&rest[..rest.len().min(33)]));
            if rest.len() > 32 {
                steps |= u64::from(I::steps(&rest[32..rest.len().min(65)])) << 32;
            }
            ends[word] = !steps & (u64::MAX >> (64 - rest.len().min(64)));
        }
        Self { ends, word: 0, current: ends[0], start: 0, inputs }
    }

    /// Whether the runs are `length` long on average.
    #[inline(always)]
    pub fn reach(&self, length: usize) -> bool {
        let mut count = 0;
        for ends in self.ends {
            count += ends.count_ones() as usize;
        }
        count * length <= self.inputs
    }
}

impl Iterator for Runs {
    type Item = Range<usize>;

    #[inline(always)]
    fn next(&mut self) -> Option<Range<usize>> {
        while self.current == 0 {
            self.word += 1;
            self.current = *self.ends.get(self.word)?;
        }
        let run = self.start..64 * self.word + self.current.trailing_zeros() as usize + 1;
        self.current &= self.current - 1;
        self.start = run.end;
        Some(run)
    }
}
