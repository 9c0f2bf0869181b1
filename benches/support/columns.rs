//! The baseline: plain scalar columns, with one tight loop per mode and a combine loop that the
//! compiler vectorises. It gives the library's bits.

use blendlane::{Mode, Weights};

/// Any `u16` is in range, so no index is checked; the extra lines keep the arrays from aliasing
/// in the cache.
pub type Sums = [f32; (1 << 16) + 80];

pub struct ScalarColumns(Box<[Sums; 5]>);

#[inline(always)]
fn each(channels: &[u16], values: &[f32], weights: Weights, mut fold: impl FnMut(usize, f32, f32)) {
    let inputs = channels.iter().zip(values);
    match weights {
        Weights::PerInput(weights) => inputs
            .zip(weights)
            .for_each(|((&channel, &value), &weight)| fold(channel.into(), value, weight)),
        Weights::Uniform(weight) => {
            inputs.for_each(|(&channel, &value)| fold(channel.into(), value, weight))
        }
        _ => unreachable!("a workload gives one of those two"),
    }
}

impl ScalarColumns {
    pub fn new() -> Self {
        Self(vec![[0.0; _]; 5].try_into().expect("there are five"))
    }

    #[inline]
    pub fn add(&mut self, mode: Mode, channels: &[u16], values: &[f32], weights: Weights) {
        let [absolute, absolute_total, relative, relative_total, added] = &mut *self.0;
        if mode == Mode::Additive {
            return each(channels, values, weights, |channel, value, weight| {
                if weight.abs() > 0.0 {
                    added[channel] += weight * value;
                }
            });
        }
        let (sums, totals) = if mode == Mode::Absolute {
            (absolute, absolute_total)
        } else {
            (relative, relative_total)
        };
        each(channels, values, weights, |channel, value, weight| {
            if weight > 0.0 {
                sums[channel] += weight * value;
                totals[channel] += weight;
            }
        });
    }

    /// The sums and the total weights of `mode`. Additive inputs use only the first.
    #[inline(always)]
    pub fn sums_of(&mut self, mode: Mode) -> (&mut Sums, &mut Sums) {
        let [absolute, absolute_total, relative, relative_total, added] = &mut *self.0;
        match mode {
            Mode::Absolute => (absolute, absolute_total),
            Mode::Relative => (relative, relative_total),
            _ => (added, absolute_total),
        }
    }

    #[inline(never)]
    pub fn combine(&mut self, initial: &[f32], out: &mut [f32]) {
        self.combine_inlined(initial, out);
    }

    #[inline(always)]
    pub fn combine_inlined(&mut self, initial: &[f32], out: &mut [f32]) {
        let count = out.len();
        let initial = &initial[..count];
        let [absolute, absolute_total, relative, relative_total, added] =
            self.0.each_mut().map(|sums| &mut sums[..count]);
        for channel in 0..count {
            let total = absolute_total[channel] + relative_total[channel];
            let share = relative_total[channel] + if total < 1.0 { 1.0 - total } else { 0.0 };
            let sum = absolute[channel] + relative[channel] + share * initial[channel];
            out[channel] = sum / if total < 1.0 { 1.0 } else { total } + added[channel];
            (absolute[channel], absolute_total[channel], added[channel]) = (0.0, 0.0, 0.0);
            (relative[channel], relative_total[channel]) = (0.0, 0.0);
        }
    }
}
