//! The races on number channels.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use blendlane::{Accumulator, Backend, Mode, Plan, Weights};

use crate::cmu::Moving;
use crate::report::{Entry, Report};
use crate::rivals::numbers::{Input, MatchLoop, array_of_structs, limit, sparse_matrix};
use crate::support::tiers::{accumulator, answers, checked, frames, plan, scalar_columns};
use crate::support::workload::{Weighting, Wiring, Workload};

/// For rivals that add in another order, over as many as 32,768 inputs a channel.
const OTHER_ORDER: f32 = 1e-3;

pub fn race_all(report: &mut Report, backend: Backend) -> Result<(), Box<dyn Error>> {
    let cmu = std::env::var_os("BLENDLANE_DATA")
        .map(|folder| Moving::read(Path::new(&folder)))
        .transpose()?;
    if cmu.is_none() {
        println!("BLENDLANE_DATA is not set, so the CMU wiring is left out.");
    }
    let wirings = [
        Some(Wiring::Scattered),
        Some(Wiring::Tracks),
        Some(Wiring::Layers),
        Some(Wiring::IntoEight),
        None,
    ];
    let weightings = [
        (Weighting::PerInput, "weights per input"),
        (Weighting::PerMode, "weights per batch"),
        (Weighting::PerRun, "a batch per run"),
    ];
    for wiring in wirings {
        for channels in [16, 1_024, 16_384, 65_535] {
            for (weighting, weights) in weightings {
                let title = format!(
                    "channels: {}, {channels}, {weights}",
                    wiring.map_or("CMU", Wiring::name)
                );
                let has_runs = !matches!(wiring, Some(Wiring::Scattered | Wiring::IntoEight));
                if !report.wants(&title)
                    || (weighting == Weighting::PerRun && !(has_runs && channels == 16_384))
                {
                    continue;
                }
                let variants = match (wiring, &cmu) {
                    (Some(wiring), _) => {
                        Workload::variants(channels, weighting, |channels, rng| {
                            wiring.runs(channels, rng)
                        })
                    }
                    (None, Some(cmu)) => {
                        Workload::variants(channels, weighting, |channels, rng| {
                            cmu.runs(channels, rng)
                        })
                    }
                    (None, None) => continue,
                };
                let aims = backend == Backend::best() && weighting != Weighting::PerRun;
                race(
                    report,
                    &title,
                    &variants,
                    backend,
                    if aims { targets(wiring, channels) } else { [None; 3] },
                );
            }
        }
    }
    tiny_call(report, backend);
    Ok(())
}

/// For `Accumulator`, `Plan` and `Plan` reordered.
fn targets(wiring: Option<Wiring>, channels: usize) -> [Option<f64>; 3] {
    match (wiring, channels) {
        (Some(Wiring::Scattered), 16_384) => [Some(0.95), Some(0.95), Some(2.5)],
        (Some(Wiring::Tracks), 16_384) => [Some(1.3), Some(2.2), Some(3.5)],
        (Some(Wiring::Layers), 16_384) => [Some(3.0), Some(4.0), Some(5.0)],
        _ => [(channels >= 1_024).then_some(0.95), None, None],
    }
}

fn race(
    report: &mut Report,
    title: &str,
    variants: &[Workload],
    backend: Backend,
    targets: [Option<f64>; 3],
) {
    let answers = answers(variants);
    macro_rules! entry {
        ($name:literal, $tolerance:expr, $blend:expr) => {
            Entry::new($name, checked($name, &answers, $tolerance, $blend))
        };
    }
    let mut entries = vec![
        entry!("scalar columns", 0.0, scalar_columns(variants)),
        entry!("structs with a match", OTHER_ORDER, array_of_structs(variants)),
        entry!("sprs, weights fixed", OTHER_ORDER, sparse_matrix(variants)),
    ];
    if backend == Backend::Avx512 {
        entries.push(entry!("hardware scatter", 0.0, accumulator(variants, backend, true)));
    }
    entries.extend([
        entry!("Accumulator", 0.0, accumulator(variants, backend, false)).aiming(targets[0]),
        entry!("Plan", 0.0, plan(variants, backend, false)).aiming(targets[1]),
        entry!("Plan, reordered", 0.0, plan(variants, backend, true)).aiming(targets[2]),
        Entry::new("the limit", frames(answers[0].clone(), limit(variants))),
    ]);
    report.race(title, "input", Workload::mean_inputs(variants), entries);
}

fn tiny_call(report: &mut Report, backend: Backend) {
    let title = "channels: 3 inputs into 2";
    if !report.wants(title) {
        return;
    }
    let input = |channel, mode, value| Input { channel, mode, value, weight: 1.0 };
    let inputs = [
        input(0, Mode::Absolute, 100.0),
        input(1, Mode::Absolute, 200.0),
        input(1, Mode::Additive, 50.0),
    ];
    let (channels, values, weights) =
        (inputs.map(|input| input.channel), inputs.map(|input| input.value), [1.0; 3]);
    let answers = [vec![100.0, 250.0]];

    let mut looped = MatchLoop::new(2);
    let looped = checked("match", &answers, 0.0, |_, out: &mut [f32]| {
        looped.blend(black_box(&inputs[..]), black_box(&[0.0; 2][..]), out)
    });
    let mut accumulator = Accumulator::<f32>::new(2).unwrap();
    accumulator.set_backend(backend).unwrap();
    let accumulated = checked("Accumulator", &answers, 0.0, |_, out: &mut [f32]| {
        for (mode, part) in [(Mode::Absolute, 0..2), (Mode::Additive, 2..3)] {
            let (channels, values) =
                (black_box(&channels[part.clone()]), black_box(&values[part.clone()]));
            accumulator
                .add(mode, channels, values, Weights::PerInput(black_box(&weights[part])))
                .unwrap();
        }
        accumulator.combine(black_box(&[0.0; 2][..]), out).unwrap();
    });
    let mut plan =
        Plan::<f32>::new(2, &[(Mode::Absolute, &channels[..2]), (Mode::Additive, &channels[2..])])
            .unwrap();
    plan.set_backend(backend).unwrap();
    let planned = checked("Plan", &answers, 0.0, |_, out: &mut [f32]| {
        plan.run(
            black_box(&values[..]),
            Weights::PerInput(black_box(&weights[..])),
            black_box(&[0.0; 2][..]),
            out,
        )
        .unwrap();
    });
    let target = Some(1.0 / 3.0);
    let entries = vec![
        Entry::new("structs with a match", looped),
        Entry::new("Accumulator", accumulated).aiming(target),
        Entry::new("Plan", planned).aiming(target),
    ];
    report.race(title, "call", 1.0, entries);
}
