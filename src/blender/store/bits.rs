//! Sets of small numbers, held as a bit for each in a slice of words.

use core::ops::Range;

const WORD: usize = u64::BITS as usize;

/// The words that hold `count` bits.
pub const fn words_for(count: usize) -> usize {
    count.div_ceil(WORD)
}

#[inline]
pub fn contains(words: &[u64], bit: usize) -> bool {
    words[bit / WORD] >> (bit % WORD) & 1 == 1
}

#[inline]
pub fn insert(words: &mut [u64], bit: usize) {
    words[bit / WORD] |= 1 << (bit % WORD);
}

/// Sets or clears all of `bits`.
#[inline]
pub fn fill(words: &mut [u64], Range { mut start, end }: Range<usize>, set: bool) {
    while start < end {
        let count = (WORD - start % WORD).min(end - start);
        let (word, mask) = (&mut words[start / WORD], u64::MAX >> (WORD - count) << (start % WORD));
        *word = if set { *word | mask } else { *word & !mask };
        start += count;
    }
}

/// The first of `bits` that is `set`, or else their end.
#[inline]
fn find(words: &[u64], Range { mut start, end }: Range<usize>, set: bool) -> usize {
    while start < end {
        let word = words[start / WORD];
        let matches = (if set { word } else { !word }) >> (start % WORD);
        if matches != 0 {
            return end.min(start + matches.trailing_zeros() as usize);
        }
        start += WORD - start % WORD;
    }
    end
}

/// The first run of set bits within `bits`, which then start after it.
#[inline]
pub fn take_run(words: &[u64], bits: &mut Range<usize>) -> Option<Range<usize>> {
    let start = find(words, bits.clone(), true);
    bits.start = find(words, start..bits.end, false);
    (start < bits.start).then_some(start..bits.start)
}

/// Each run of set bits within `bits`.
#[inline]
pub fn runs(words: &[u64], mut bits: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    core::iter::from_fn(move || take_run(words, &mut bits))
}
