//! What a programmer would write without the library: each run of channels as a slice, with the
//! vectors left to the compiler, or else a tight loop for each mode. The demo's speed-ups are over this.

use std::mem::take;
use std::ops::Range;

use blendlane::Mode;

/// For each mode and channel, a sum of weighted values and a total weight. For overrides, the
/// second is how much they hide of what lies beneath.
pub struct PlainLoop {
    sums: [Vec<f32>; 4],
    totals: [Vec<f32>; 4],
    used: [bool; 4],
}

/// The first channel and the inputs of each run of consecutive channels.
pub fn runs(channels: &[u16]) -> Vec<(usize, Range<usize>)> {
    let mut end = 0;
    let run = |run: &[u16]| {
        end += run.len();
        (run[0].into(), end - run.len()..end)
    };
    channels.chunk_by(|&a, &b| a + 1 == b).map(run).collect()
}

/// Runs `$body` with `$fold` the step of `$mode`, so that each mode has a loop of its own.
macro_rules! with_fold {
    ($mode:expr, $fold:ident => $body:block) => {
        match $mode {
            Mode::Additive => {
                let $fold =
                    |sum: &mut f32, _: &mut f32, value: f32, weight: f32| *sum += weight * value;
                $body
            }
            Mode::Override => {
                let $fold = |sum: &mut f32, hidden: &mut f32, value: f32, weight: f32| {
                    let weight = weight.clamp(0.0, 1.0);
                    *sum += weight * (value - *sum);
                    *hidden += weight * (1.0 - *hidden);
                };
                $body
            }
            _ => {
                let $fold = |sum: &mut f32, total: &mut f32, value: f32, weight: f32| {
                    *sum += weight.max(0.0) * value;
                    *total += weight.max(0.0);
                };
                $body
            }
        }
    };
}

impl PlainLoop {
    pub fn new(channel_count: usize) -> Self {
        let zeros = [(); 4].map(|()| vec![0.0; channel_count]);
        Self { sums: zeros.clone(), totals: zeros, used: [false; 4] }
    }

    /// The sums and the totals of `mode`, which now counts as used.
    fn cells(&mut self, mode: Mode) -> (&mut [f32], &mut [f32]) {
        let place = Mode::ALL.iter().position(|&known| known == mode).expect("it lists them all");
        self.used[place] = true;
        (&mut self.sums[place], &mut self.totals[place])
    }

    /// Adds a run that starts at channel `first`.
    pub fn add_run(&mut self, mode: Mode, first: usize, values: &[f32], weights: &[f32]) {
        let (sums, totals) = self.cells(mode);
        with_fold!(mode, fold => {
            let cells = sums[first..].iter_mut().zip(&mut totals[first..]);
            for ((sum, total), (&value, &weight)) in cells.zip(values.iter().zip(weights)) {
                fold(sum, total, value, weight);
            }
        });
    }

    /// Adds inputs in any order.
    pub fn add_scattered(&mut self, mode: Mode, channels: &[u16], values: &[f32], weights: &[f32]) {
        let (sums, totals) = self.cells(mode);
        let totals = &mut totals[..sums.len()];
        with_fold!(mode, fold => {
            for (&channel, (&value, &weight)) in channels.iter().zip(values.iter().zip(weights)) {
                fold(&mut sums[usize::from(channel)], &mut totals[usize::from(channel)], value, weight);
            }
        });
    }

    /// Writes each channel's result, and starts the next frame. Modes with no inputs are skipped.
    pub fn combine(&mut self, initial: &[f32], out: &mut [f32]) {
        let [_, has_relative, has_overrides, has_additive] = take(&mut self.used);
        let [absolute, relative, overriding, added] = &mut self.sums;
        let [absolute_total, relative_total, hidden, _] = &mut self.totals;
        if has_relative {
            let averaged = absolute.iter_mut().zip(absolute_total.iter_mut()).zip(initial);
            for (((sum, total), initial), (relative, weight)) in
                averaged.zip(relative.iter_mut().zip(relative_total))
            {
                *sum += take(relative) + *weight * initial;
                *total += take(weight);
            }
        }
        let averaged = absolute.iter_mut().zip(absolute_total).zip(initial);
        for (out, ((sum, total), initial)) in out.iter_mut().zip(averaged) {
            let total = take(total);
            let divisor = if total < 1.0 { 1.0 } else { total };
            *out = (take(sum) + (divisor - total) * initial) / divisor;
        }
        if has_overrides {
            for (out, (sum, hidden)) in out.iter_mut().zip(overriding.iter_mut().zip(hidden)) {
                *out = (1.0 - take(hidden)) * *out + take(sum);
            }
        }
        if has_additive {
            out.iter_mut().zip(added).for_each(|(out, sum)| *out += take(sum));
        }
    }
}

#[cfg(test)]
mod tests {
    use blendlane::{Accumulator, Weights};

    use super::*;

    #[test]
    fn it_does_the_same_work_as_the_library() {
        let (channels, initial) = ([0, 1, 2, 4, 1, 2], [1.0, 2.0, 3.0, 4.0, 5.0]);
        let (values, weights) =
            ([8.0, -2.0, 3.0, 0.5, 7.0, 1.0], [0.25, 0.5, 1.5, -1.0, 0.75, 0.125]);
        let (mut plain, mut library) = (PlainLoop::new(5), Accumulator::<f32>::new(5).unwrap());
        for (modes, by_runs) in [(Mode::ALL, true), (Mode::ALL, false), (&Mode::ALL[..1], true)] {
            for &mode in modes {
                library.add(mode, &channels, &values, Weights::PerInput(&weights)).unwrap();
                if by_runs {
                    for (first, inputs) in runs(&channels) {
                        plain.add_run(mode, first, &values[inputs.clone()], &weights[inputs]);
                    }
                } else {
                    plain.add_scattered(mode, &channels, &values, &weights);
                }
            }
            let [mut ours, mut theirs] = [[0.0; 5]; 2];
            plain.combine(&initial, &mut ours);
            library.combine(&initial, &mut theirs).unwrap();
            assert!(
                ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-5),
                "{ours:?} {theirs:?}"
            );
        }
    }
}
