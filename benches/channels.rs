//! `Accumulator` and `Plan` against scalar columns at 16,384 channels: criterion's figures, then
//! the speed-ups from a race in turns.

mod support;

use std::time::Duration;

use blendlane::Backend;
use criterion::{Criterion, Throughput};
use support::race::{self, race};
use support::tiers::{accumulator, answers, checked, plan, scalar_columns};
use support::workload::{Weighting, Wiring, Workload};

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
        let names =
            ["scalar columns", "Accumulator", "hardware scatter", "Plan", "Plan, reordered"];
        let mut frames = [
            checked(names[0], &answers, 0.0, scalar_columns(&variants)),
            checked(names[1], &answers, 0.0, accumulator(&variants, best, false)),
            checked(names[2], &answers, 0.0, accumulator(&variants, best, true)),
            checked(names[3], &answers, 0.0, plan(&variants, best, false)),
            checked(names[4], &answers, 0.0, plan(&variants, best, true)),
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
    println!("{table}");
}
