//! The races on number channels.

use std::cell::LazyCell;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;

use blendlane::{Accumulator, Backend, Mode, Plan, Weights};
use fastrand::Rng;

use crate::cmu::Moving;
use crate::report::{Entry, Report};
use crate::rivals::numbers::{
    Input, MatchLoop, array_of_structs, limit, slice_loop_on_avx2, sparse_matrix,
};
use crate::support::tiers::{
    DEFAULT_SLICE_LOOP, Layout, accumulator, answers, blender_with_new_values, checked, frames,
    plan, scalar_columns, scalar_columns_with_new_values, slice_loop,
};
use crate::support::workload::{Weighting, Wiring, Workload};

/// For rivals that add in another order, over as many as 32,768 inputs a channel.
const OTHER_ORDER: f32 = 1e-3;

pub fn race_all(report: &mut Report, backends: &[Backend]) -> Result<(), Box<dyn Error>> {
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
        Some(Wiring::ShiftedLayers),
        Some(Wiring::IntoEight),
        None,
    ];
    let weightings = [
        (Weighting::PerInput, "weights per input"),
        (Weighting::PerMode, "weights per batch"),
        (Weighting::PerRun, "a batch per run"),
    ];
    for wiring in wirings.into_iter().filter(|wiring| wiring.is_some() || cmu.is_some()) {
        let has_runs = !matches!(wiring, Some(Wiring::Scattered | Wiring::IntoEight));
        let runs = |channels: usize, rng: &mut Rng| match (wiring, &cmu) {
            (Some(wiring), _) => wiring.runs(channels, rng),
            (None, cmu) => cmu.as_ref().expect("it was filtered so").runs(channels, rng),
        };
        for channels in [16, 1_024, 16_384, 65_535] {
            for (weighting, weights) in weightings {
                if weighting == Weighting::PerRun && !(has_runs && channels == 16_384) {
                    continue;
                }
                let variants = LazyCell::new(|| Workload::variants(channels, weighting, runs));
                for &backend in backends {
                    let name = wiring.map_or("CMU", Wiring::name);
                    let title = format!("channels: {name}, {channels}, {weights}, {backend}");
                    if report.wants(&title) {
                        let aims = weighting == Weighting::PerInput;
                        let targets = aims.then(|| Targets::of(wiring, channels, backend));
                        race(report, &title, &variants, backend, targets.unwrap_or_default());
                    }
                }
            }
        }
    }
    backends.iter().for_each(|&backend| tiny_call(report, backend));
    Ok(())
}

/// The speed-ups that the tiers aim for.
#[derive(Default)]
struct Targets {
    /// Of `Accumulator`, `Plan` and a reordered plan, over the rival.
    over_rival: [Option<f64>; 3],
    /// Of `Plan`, a reordered plan and a packed one, over scalar columns.
    over_columns: [Option<f64>; 3],
    /// Of `Plan`, over `Accumulator`.
    over_accumulator: Option<f64>,
    /// Of a packed plan, over the limit. Meeting this or its target over scalar columns is enough.
    over_limit: Option<f64>,
    /// Of `Blender`, over scalar columns, when both get new values.
    with_new_values: Option<f64>,
}

impl Targets {
    fn of(wiring: Option<Wiring>, channels: usize, backend: Backend) -> Self {
        let width = match backend {
            Backend::Portable => 0,
            Backend::Avx2 | Backend::Avx512 => 1,
            _ => return Self::default(),
        };
        let by_tier = match wiring {
            Some(Wiring::Scattered) => [[1.4, 1.5], [0.95, 1.0], [1.7, 2.2]],
            Some(Wiring::Tracks) => [[1.2, 1.1], [1.5, 1.5], [1.4, 1.9]],
            Some(Wiring::Layers) => [[0.8, 0.8], [1.2, 1.3], [1.0, 1.4]],
            Some(Wiring::ShiftedLayers) => [[0.7, 0.7], [0.9, 1.0], [1.0, 1.4]],
            _ => return Self::default(),
        };
        match channels {
            16_384 => Self {
                over_rival: by_tier.map(|by_width| Some(by_width[width])),
                over_columns: [None, None, Some([4.0, 6.5][width])],
                over_accumulator: (wiring == Some(Wiring::Scattered)).then_some(1.0),
                over_limit: Some(1.0 / [1.9, 1.25][width]),
                with_new_values: Some([1.3, 1.5][width]),
            },
            65_535 => Self { over_columns: [Some(0.95); 3], ..Self::default() },
            _ => Self::default(),
        }
    }
}

fn race(
    report: &mut Report,
    title: &str,
    variants: &[Workload],
    backend: Backend,
    targets: Targets,
) {
    const COLUMNS: &str = "scalar columns";
    const LIMIT: &str = "the limit";
    let answers = answers(variants);
    macro_rules! entry {
        ($name:expr, $tolerance:expr, $blend:expr) => {
            Entry::new($name, checked($name, &answers, $tolerance, $blend))
        };
    }
    let planned = |name: &str, layout: Layout| {
        Entry::new(name, plan(variants, &answers, backend, layout))
            .also_over(COLUMNS, targets.over_columns[layout as usize])
    };
    let wide = matches!(backend, Backend::Avx2 | Backend::Avx512);
    let slices = if wide { slice_loop_on_avx2 } else { DEFAULT_SLICE_LOOP };
    let entries = vec![
        entry!(COLUMNS, 0.0, scalar_columns(variants)),
        entry!("slice loop", 0.0, slice_loop(variants, slices)).rival(),
        entry!("structs with a match", OTHER_ORDER, array_of_structs(variants)),
        entry!("sprs, weights fixed", OTHER_ORDER, sparse_matrix(variants)),
        entry!("Accumulator", 0.0, accumulator(variants, backend)).aiming(targets.over_rival[0]),
        planned("Plan", Layout::Callers)
            .aiming(targets.over_rival[1])
            .also_over("Accumulator", targets.over_accumulator),
        planned("Plan, reordered", Layout::Reordered).aiming(targets.over_rival[2]),
        planned("Plan, packed", Layout::Packed).also_over(LIMIT, targets.over_limit),
        Entry::new(LIMIT, frames(answers[0].clone(), limit(variants))),
    ];
    report.race(title, "input", Workload::mean_inputs(variants), entries);
    if targets.with_new_values.is_some() {
        let entries = vec![
            entry!(COLUMNS, 0.0, scalar_columns_with_new_values(variants)),
            entry!("Blender", 0.0, blender_with_new_values(variants, backend))
                .aiming(targets.with_new_values),
        ];
        report.race(
            &format!("{title}, new values"),
            "input",
            Workload::mean_inputs(variants),
            entries,
        );
    }
}

fn tiny_call(report: &mut Report, backend: Backend) {
    let title = &format!("channels: 3 inputs into 2, {backend}");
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
