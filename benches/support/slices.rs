//! The rival that a sceptic would write. It is told where each run lies, takes the run as a slice,
//! and leaves the vectors to the compiler. It shares the sums and the combine of the scalar columns.

use std::ops::Range;

use blendlane::{Mode, Weights};

use super::columns::{ScalarColumns, Sums};
use super::workload::Workload;

/// For each batch, the first channel and the inputs of each of its runs.
pub struct Runs(Vec<Vec<(u16, Range<u32>)>>);

impl Runs {
    pub fn of(workload: &Workload) -> Self {
        let runs_of = |channels: &[u16]| {
            let mut end = 0;
            let runs = channels.chunk_by(|&a, &b| a + 1 == b).map(|run| {
                end += run.len() as u32;
                (run[0], end - run.len() as u32..end)
            });
            runs.collect()
        };
        Self(workload.columns().map(|(_, channels, ..)| runs_of(channels)).collect())
    }
}

/// `term` if `live`, and else zero. On SSE2 the compiler would keep an `if` as a branch.
#[inline(always)]
fn masked(term: f32, live: bool) -> f32 {
    f32::from_bits(term.to_bits() & 0u32.wrapping_sub(live.into()))
}

/// Adds `N` inputs. Arrays of a fixed size become whole vectors even in a short run, where a plain
/// loop would spend its time on set-up and remainders.
#[inline(always)]
fn add<const N: usize>(
    additive: bool,
    sums: &mut [f32],
    totals: &mut [f32],
    values: &[f32],
    weights: [f32; N],
) {
    let (mut new_sums, mut new_totals) = ([0.0; N], [0.0; N]);
    for i in 0..N {
        let live = if additive { weights[i].abs() > 0.0 } else { weights[i] > 0.0 };
        new_sums[i] = sums[..N][i] + masked(weights[i] * values[..N][i], live);
        new_totals[i] = totals[..N][i] + masked(weights[i], live);
    }
    sums[..N].copy_from_slice(&new_sums);
    if !additive {
        totals[..N].copy_from_slice(&new_totals);
    }
}

/// Adds a batch. `weights` has one for each input, or else one for all.
#[inline(always)]
fn add_batch<const ADDITIVE: bool, const PER_INPUT: bool>(
    (sums, totals): (&mut Sums, &mut Sums),
    runs: &[(u16, Range<u32>)],
    values: &[f32],
    weights: &[f32],
) {
    for (first, inputs) in runs {
        let (first, inputs) = (usize::from(*first), inputs.start as usize..inputs.end as usize);
        let (values, own) =
            (&values[inputs.clone()], if PER_INPUT { &weights[inputs] } else { weights });
        let (sums, totals) =
            (&mut sums[first..][..values.len()], &mut totals[first..][..values.len()]);
        let whole = values.len() / 8;
        for at in 0..whole {
            let weights = if PER_INPUT { own.as_chunks().0[at] } else { [own[0]; 8] };
            add(
                ADDITIVE,
                &mut sums.as_chunks_mut::<8>().0[at],
                &mut totals.as_chunks_mut::<8>().0[at],
                &values.as_chunks::<8>().0[at],
                weights,
            );
        }
        for at in 8 * whole..values.len() {
            let weight = own[if PER_INPUT { at } else { 0 }];
            add(ADDITIVE, &mut sums[at..], &mut totals[at..], &values[at..], [weight]);
        }
    }
}

/// It is always inlined, so that a caller can compile it for wider vectors.
#[inline(always)]
pub fn blend(columns: &mut ScalarColumns, workload: &Workload, runs: &Runs, out: &mut [f32]) {
    for ((mode, _, values, weights), runs) in workload.columns().zip(&runs.0) {
        let sums = columns.sums_of(mode);
        match (mode == Mode::Additive, weights) {
            (true, Weights::PerInput(each)) => add_batch::<true, true>(sums, runs, values, each),
            (false, Weights::PerInput(each)) => add_batch::<false, true>(sums, runs, values, each),
            (true, Weights::Uniform(one)) => add_batch::<true, false>(sums, runs, values, &[one]),
            (false, Weights::Uniform(one)) => add_batch::<false, false>(sums, runs, values, &[one]),
            _ => unreachable!("a workload gives one of those two"),
        }
    }
    columns.combine_inlined(&workload.initial, out);
}
