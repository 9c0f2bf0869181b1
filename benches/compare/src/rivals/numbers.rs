//! Rivals on number channels, and the limit.

use blendlane::Mode;
use sprs::{CsMatI, TriMatI};

use crate::support::columns::ScalarColumns;
use crate::support::slices::{self, Runs};
use crate::support::tiers::Blend;
use crate::support::workload::Workload;

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub fn slice_loop_on_avx2(
    columns: &mut ScalarColumns,
    workload: &Workload,
    runs: &Runs,
    out: &mut [f32],
) {
    slices::blend(columns, workload, runs, out);
}

#[derive(Clone, Copy)]
pub struct Input {
    pub channel: u16,
    pub mode: Mode,
    pub value: f32,
    pub weight: f32,
}

/// An array of structs with a `match` per input, and one struct of sums per channel.
pub struct MatchLoop(Vec<Sums>);

#[derive(Clone, Copy, Default)]
struct Sums {
    sum: f32,
    total: f32,
    relative_total: f32,
    added: f32,
}

impl MatchLoop {
    pub fn new(channels: usize) -> Self {
        Self(vec![Sums::default(); channels])
    }

    #[inline]
    pub fn blend(&mut self, inputs: &[Input], initial: &[f32], out: &mut [f32]) {
        for &Input { channel, mode, value, weight } in inputs {
            let sums = &mut self.0[usize::from(channel)];
            match mode {
                Mode::Absolute if weight > 0.0 => {
                    (sums.sum, sums.total) = (sums.sum + weight * value, sums.total + weight)
                }
                Mode::Relative if weight > 0.0 => {
                    (sums.sum, sums.total) = (sums.sum + weight * value, sums.total + weight);
                    sums.relative_total += weight;
                }
                Mode::Additive if weight.abs() > 0.0 => sums.added += weight * value,
                _ => {}
            }
        }
        for ((sums, initial), out) in self.0.iter_mut().zip(initial).zip(out) {
            let Sums { sum, total, relative_total, added } = std::mem::take(sums);
            let divisor = if total < 1.0 { 1.0 } else { total };
            *out = (sum + (relative_total + (divisor - total)) * initial) / divisor + added;
        }
    }
}

pub fn array_of_structs(variants: &[Workload]) -> impl Blend {
    let structs = |workload: &Workload| -> Vec<Input> {
        let input = |mode, at: usize| Input {
            channel: workload.channels[at],
            mode,
            value: workload.values[at],
            weight: workload.weights[at],
        };
        workload
            .runs
            .iter()
            .flat_map(|(mode, inputs)| inputs.clone().map(|at| input(*mode, at)))
            .collect()
    };
    let inputs: Vec<_> = variants.iter().map(structs).collect();
    let mut blender = MatchLoop::new(variants[0].initial.len());
    move |variant: usize, out: &mut [f32]| {
        blender.blend(&inputs[variant], &variants[variant].initial, out)
    }
}

/// A CSR matrix with the weights already normalised into it. Only the values may change, so it
/// does less than every other contender.
pub fn sparse_matrix(variants: &[Workload]) -> impl Blend {
    let build = |workload: &Workload| {
        let inputs = || {
            workload.batches.iter().flat_map(|(mode, inputs)| {
                inputs
                    .clone()
                    .map(|at| (*mode, at, usize::from(workload.channels[at]), workload.weights[at]))
            })
        };
        let mut totals = vec![0.0f32; workload.initial.len()];
        inputs()
            .filter(|input| input.0 != Mode::Additive)
            .for_each(|(_, _, channel, weight)| totals[channel] += weight);
        let mut initial_shares: Vec<f32> =
            totals.iter().map(|total| (1.0 - total).max(0.0)).collect();
        let mut entries = TriMatI::<f32, u32>::new((totals.len(), workload.values.len()));
        for (mode, at, channel, weight) in inputs() {
            let share =
                if mode == Mode::Additive { weight } else { weight / totals[channel].max(1.0) };
            entries.add_triplet(channel, at, share);
            if mode == Mode::Relative {
                initial_shares[channel] += share;
            }
        }
        (entries.to_csr(), initial_shares)
    };
    let matrices: Vec<(CsMatI<f32, u32>, Vec<f32>)> = variants.iter().map(build).collect();
    move |variant: usize, out: &mut [f32]| {
        let (workload, (matrix, initial_shares)) = (&variants[variant], &matrices[variant]);
        out.iter_mut()
            .zip(initial_shares)
            .zip(&workload.initial)
            .for_each(|((out, share), initial)| *out = share * initial);
        sprs::prod::mul_acc_mat_vec_csr(matrix.view(), &workload.values[..], out);
    }
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn stream(columns: [&[u32]; 3], initial: &[f32], out: &mut [f32]) {
    let [channels, values, weights] = columns;
    let mut digest = 0;
    // Two columns side by side keep more requests in flight than one after the other.
    for (value, weight) in values.iter().zip(weights) {
        digest ^= value ^ weight;
    }
    for rest in [channels, values.get(weights.len()..).unwrap_or_default()] {
        for word in rest {
            digest ^= word;
        }
    }
    for (out, initial) in out.iter_mut().zip(initial) {
        *out = f32::from_bits(initial.to_bits() ^ digest);
    }
}

/// Reads the same columns once in full vectors and writes the output. It blends nothing.
pub fn limit(variants: &[Workload]) -> impl Blend {
    move |variant: usize, out: &mut [f32]| {
        let workload = &variants[variant];
        let weights = workload.batch_weights.as_ref().unwrap_or(&workload.weights);
        let channels = bytemuck::pod_align_to(&workload.channels).1;
        stream(
            [channels, bytemuck::cast_slice(&workload.values), bytemuck::cast_slice(weights)],
            &workload.initial,
            out,
        );
    }
}
