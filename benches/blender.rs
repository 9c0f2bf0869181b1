//! `Blender` against scalar columns that are given the same writes, and the cost of editing.

mod support;

use std::hint::black_box;
use std::time::Instant;

use blendlane::Backend;
use fastrand::Rng;
use support::race::{self, race};
use support::tiers::{Timeline, answers, blender_with_writes, checked, scalar_columns_with_writes};
use support::workload::{Weighting, Wiring, Workload};

/// Tracks that go, and as many that come, in each edited frame.
const EDITS: usize = 4;

fn workloads(wiring: Wiring, channels: usize) -> Vec<Workload> {
    Workload::variants(channels, Weighting::PerInput, |channels, rng| wiring.runs(channels, rng))
}

fn steady_frames() {
    println!("\nwriting every track and evaluating 16,384 channels, ns per input");
    for wiring in [Wiring::Tracks, Wiring::Layers, Wiring::Scattered] {
        let variants = workloads(wiring, 16_384);
        let (answers, inputs) = (answers(&variants), Workload::mean_inputs(&variants));
        let mut columns =
            checked("scalar columns", &answers, 0.0, scalar_columns_with_writes(&variants));
        let mut blender =
            checked("Blender", &answers, 0.0, blender_with_writes(&variants, Backend::best()));
        if !race::is_wanted() {
            continue;
        }
        let times = race(&mut [&mut columns, &mut blender]);
        let (columns, blender) = (times[0] / inputs, times[1] / inputs);
        println!(
            "{:10} scalar columns {columns:6.3}  Blender {blender:6.3}  {:5.2}x",
            wiring.name(),
            columns / blender
        );
    }
}

/// Frames that only evaluate, after replacing `edits` random tracks.
fn edited(workload: &Workload, edits: usize) -> impl FnMut() {
    let mut timeline = Timeline::new(workload, Backend::best());
    let (mut rng, mut out) = (Rng::with_seed(2), workload.initial.clone());
    move || {
        for _ in 0..edits {
            let run = rng.usize(..timeline.tracks.len());
            timeline.blender.remove_track(timeline.tracks[run]).unwrap();
            timeline.tracks[run] = timeline.add_run(workload, run);
        }
        timeline.blender.evaluate(black_box(&mut out)).unwrap();
    }
}

/// The mean nanoseconds of each closure over `calls` calls, in turns. Planning again is rare and
/// costly, so a median would hide it.
fn mean_times<const N: usize>(calls: usize, mut work: [impl FnMut(); N]) -> [f64; N] {
    const TURN: usize = 100;
    let mut totals = [0.0; N];
    for _ in 0..calls / TURN {
        for (work, total) in work.iter_mut().zip(&mut totals) {
            let start = Instant::now();
            (0..TURN).for_each(|_| work());
            *total += start.elapsed().as_nanos() as f64;
        }
    }
    totals.map(|total| total / calls as f64)
}

fn edited_frames() {
    const MANY: usize = 1_000;
    println!("\nevaluating alone, and with {EDITS} tracks going and {EDITS} coming in every frame");
    for wiring in [Wiring::Scattered, Wiring::Tracks] {
        for channels in [1_000, 16_384, 65_535] {
            let workload = &workloads(wiring, channels)[0];
            let [steady, few] = mean_times(5_000, [0, EDITS].map(|edits| edited(workload, edits)));
            let [many] = mean_times(500, [edited(workload, MANY)]);
            println!(
                "{:10} {channels:6} channels: steady {:6.2} us, edited {:6.2} us ({:4.2}x); {:3.0} ns an edit",
                wiring.name(),
                steady / 1e3,
                few / 1e3,
                few / steady,
                (many - steady) / (2 * MANY) as f64,
            );
        }
    }
}

fn main() {
    println!("back end: {}", Backend::best());
    steady_frames();
    if race::is_wanted() {
        edited_frames();
    }
}
