//! Finding where runs end in a column of channels, as it is read.

use crate::simd::Isa;

/// How many inputs are searched for runs at a time.
pub(super) const WINDOW: usize = 256;

/// A bit for each input of a window, set if the input ends a run. The whole window is searched before
/// any run is added, so that adding never waits for the search.
pub(super) type RunEnds = [u64; WINDOW / 64];

/// Writes where the runs of `window` end, and says whether their mean length seems to reach
/// `shortest`. Returning the words instead would copy them just after they were written, which
/// stalls on store forwarding.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn find_runs<I: Isa>(window: &[u16], shortest: usize, ends: &mut RunEnds) -> bool {
    let Some(window) = window.first_chunk::<WINDOW>() else {
        let mut count = 0;
        *ends = RunEnds::default();
        for word in 0..window.len().div_ceil(64) {
            ends[word] = ends_of_few::<I>(&window[64 * word..]);
            count += ends[word].count_ones() as usize;
        }
        return count * shortest <= window.len();
    };
    // Only the first 64 inputs are judged, so that scattered ones are spared most of the search.
    ends[0] = ends_of_64::<I>(window, 0);
    if ends[0].count_ones() as usize * shortest > 64 {
        return false;
    }
    for word in 1..WINDOW / 64 {
        ends[word] = ends_of_64::<I>(window, 64 * word);
    }
    true
}

/// Evaluates `$body` for each run of a window that starts at input `$start`, with `$run` its inputs.
/// It is a macro because a closure can lose the back end's CPU features.
macro_rules! for_each_run {
    ($run:ident in $ends:expr, $start:expr => $body:block) => {{
        let (mut first, mut after_bit_0) = ($start, $start + 1);
        for &word in &$ends {
            let mut word: u64 = word;
            while word != 0 {
                let $run = first..after_bit_0 + word.trailing_zeros() as usize;
                (first, word) = ($run.end, word & (word - 1));
                $body
            }
            after_bit_0 += 64;
        }
    }};
}
pub(super) use for_each_run;

/// A bit for each of 64 channels from `start` that ends a run. The window's last channel ends one.
#[inline(always)]
fn ends_of_64<I: Isa>(window: &[u16; WINDOW], start: usize) -> u64 {
    // The second half moves back by one if there is no channel after it.
    let half = 32.min(WINDOW - 33 - start);
    let low = I::consecutive(&window[start..][..33]);
    !(u64::from(low) | u64::from(I::consecutive(&window[start + half..][..33])) << half)
}

/// The same for the first 64 of any number of `channels`.
#[inline(always)]
fn ends_of_few<I: Isa>(channels: &[u16]) -> u64 {
    let (count, mut continued) = (channels.len().min(64), 0);
    for start in (0..count).step_by(32) {
        let part = &channels[start..channels.len().min(start + 33)];
        continued |= u64::from(I::consecutive(part)) << start;
    }
    !continued & u64::MAX >> (64 - count)
}
