//! `Accumulator` and `Plan` against scalar columns at 16,384 channels: criterion's figures, then
//! the speed-ups from a race in turns, the cost of NaN, and how the time to build a plan grows.

mod support;

use std::hint::black_box;
use std::time::Duration;

use blendlane::{Backend, Mode, Plan};
use criterion::{Criterion, Throughput};
use fastrand::Rng;
use support::race::{self, Frame, race};
use support::tiers::{Layout, accumulator, answers, checked, plan, scalar_columns};
use support::workload::{Weighting, Wiring, Workload};

/// How much longer it takes to build a packed plan of ten times the inputs.
fn growth(name: &str, channel_count: usize, channel: fn(&mut Rng, usize) -> u16) -> String {
    let building = |inputs: usize| -> Frame {
        let mut rng = Rng::with_seed(1);
        let channels: Vec<u16> = (0..inputs).map(|input| channel(&mut rng, input)).collect();
        Box::new(move |_| {
            let (absolute, additive) = channels.split_at(inputs / 3 * 2);
            let batches = [(Mode::Absolute, absolute), (Mode::Additive, additive)];
            black_box(Plan::<f32>::new(channel_count, &batches).unwrap().packed());
        })
    };
    let times = race(&mut [&mut building(30_000), &mut building(300_000)]);
    let (each, growth) = (times[1] / 300_000.0, times[1] / times[0]);
    format!("{name:12} {each:5.1} ns per input, {growth:4.1} times as long as for a tenth\n")
}

/// How many times as long each plan takes when every value is NaN under a weight of zero.
fn cost_of_nan(wiring: Wiring, backend: Backend) -> String {
    let make = || {
        Workload::variants(16_384, Weighting::PerInput, |channels, rng| wiring.runs(channels, rng))
    };
    let (ordinary, mut spoilt) = (make(), make());
    for workload in &mut spoilt {
        workload.values.fill(f32::NAN);
        workload.weights.fill(0.0);
    }
    let [callers, packed] = [Layout::Callers, Layout::Packed].map(|layout| {
        let mut frames = [&ordinary, &spoilt]
            .map(|variants| plan(variants, &answers(variants), backend, layout));
        let times = race(&mut frames.each_mut());
        times[1] / times[0]
    });
    format!("{:10} {backend:9} Plan {callers:4.2}x  packed {packed:4.2}x\n", wiring.name())
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let best = Backend::best();
    let mut table = format!("\nns per input, and speed-up over scalar columns, on {best}\n");
    for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Layers] {
        let variants = Workload::variants(16_384, Weighting::PerInput, |channels, rng| {
            wiring.runs(channels, rng)
        });
        let (answers, inputs) = (answers(&variants), Workload::mean_inputs(&variants));
        let names = ["scalar columns", "Accumulator", "Plan", "Plan, reordered", "Plan, packed"];
        let mut frames = [
            checked(names[0], &answers, 0.0, scalar_columns(&variants)),
            checked(names[1], &answers, 0.0, accumulator(&variants, best)),
            plan(&variants, &answers, best, Layout::Callers),
            plan(&variants, &answers, best, Layout::Reordered),
            plan(&variants, &answers, best, Layout::Packed),
        ];
        let mut group = criterion.benchmark_group(wiring.name());
        group.throughput(Throughput::Elements(inputs as u64));
        for (name, frame) in names.iter().zip(&mut frames) {
            let mut numbers = 0..;
            group.bench_function(*name, |bencher| bencher.iter(|| numbers.next().map(&mut *frame)));
        }
        group.finish();
        if !race::is_wanted() {
            continue;
        }
        let times = race(&mut frames.each_mut());
        for (name, time) in names.iter().zip(&times) {
            table += &format!(
                "{:10} {name:17} {:6.3} {:5.2}x\n",
                wiring.name(),
                time / inputs,
                times[0] / time
            );
        }
    }
    if race::is_wanted() {
        table += "\nThe time of a frame full of ignored NaN, over that of an ordinary one\n";
        for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Layers] {
            for backend in Backend::available().filter(|&backend| backend != Backend::Scalar) {
                table += &cost_of_nan(wiring, backend);
            }
        }
        table += "\nBuilding a packed plan of 300,000 inputs\n";
        table += &growth("scattered", 16_384, |rng, _| rng.u16(..16_384));
        table += &growth("layers", 16_384, |_, input| (input % 16_384) as u16);
        table += &growth("one channel", 1, |_, _| 0);
        println!("{table}");
    }
}
