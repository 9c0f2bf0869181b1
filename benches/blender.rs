//! `Blender`: whole frames against scalar columns, the worst frame under edits, and memory.
//!
//! Arguments choose parts by name: `frames`, `edits`, `levels` or `memory`.

mod support;

use std::hint::black_box;
use std::time::Instant;

use allocation_counter::measure;
use blendlane::{Backend, Blender, Mode};
use fastrand::Rng;
use support::race::{self, Frame, race};
use support::tiers::{
    Blend, Timeline, answers, blender_with_new_values, checked, frames,
    scalar_columns_with_new_values,
};
use support::workload::{Weighting, Wiring, Workload};

/// `cargo test` only checks the answers, which a small scene does as well.
fn channel_counts() -> &'static [usize] {
    if race::is_wanted() { &[16_384, 65_535] } else { &[1_000] }
}

fn backends() -> impl Iterator<Item = Backend> {
    Backend::available().filter(|&backend| backend != Backend::Scalar)
}

fn workloads(wiring: Wiring, channels: usize) -> Vec<Workload> {
    Workload::variants(channels, Weighting::PerInput, |channels, rng| wiring.runs(channels, rng))
}

#[derive(Clone, Copy)]
enum Writes {
    InOneCall,
    ByTrack,
    None,
}

fn blender(variants: &[Workload], backend: Backend, writes: Writes) -> impl Blend {
    let prepare = |workload: &Workload| {
        let runs = workload.runs.iter().flat_map(|(_, inputs)| &workload.values[inputs.clone()]);
        let (mut timeline, values) =
            (Timeline::new(workload, backend), Vec::from_iter(runs.copied()));
        if !matches!(writes, Writes::None) {
            // The answers can then be right only if the frame's writes arrive.
            timeline.blender.write_tracks(&timeline.tracks, &vec![0.0; values.len()]).unwrap();
        }
        (timeline, values)
    };
    let mut timelines: Vec<_> = variants.iter().map(prepare).collect();
    move |variant: usize, out: &mut [f32]| {
        let (timeline, values) = &mut timelines[variant];
        match writes {
            Writes::InOneCall => timeline.blender.write_tracks(&timeline.tracks, values).unwrap(),
            Writes::ByTrack => return timeline.play(&variants[variant], out),
            Writes::None => {}
        }
        timeline.blender.evaluate(out).unwrap();
    }
}

fn whole_frames() {
    println!("\nnew values and a blend: ns an input for scalar columns, then Blender's speed-up");
    for wiring in [Wiring::Tracks, Wiring::Layers, Wiring::Scattered] {
        for &channels in channel_counts() {
            let variants = workloads(wiring, channels);
            let (answers, inputs) = (answers(&variants), Workload::mean_inputs(&variants));
            let mut columns =
                checked("columns", &answers, 0.0, scalar_columns_with_new_values(&variants));
            for backend in backends() {
                let mut by_column =
                    checked("Blender", &answers, 0.0, blender_with_new_values(&variants, backend));
                let [mut bulk, mut by_track, mut unwritten] =
                    [Writes::InOneCall, Writes::ByTrack, Writes::None].map(|writes| {
                        checked("Blender", &answers, 0.0, blender(&variants, backend, writes))
                    });
                if race::is_wanted() {
                    let times = race(&mut [
                        &mut columns,
                        &mut by_column,
                        &mut bulk,
                        &mut by_track,
                        &mut unwritten,
                    ]);
                    println!(
                        "{:9} {channels:6} {:8} {:5.2}  write_column {:4.2}x  write_tracks {:4.2}x  set_track_values {:4.2}x  no writes {:4.2}x",
                        wiring.name(),
                        backend.to_string(),
                        times[0] / inputs,
                        times[0] / times[1],
                        times[0] / times[2],
                        times[0] / times[3],
                        times[0] / times[4],
                    );
                }
            }
        }
    }
}

/// The microseconds of each frame that replaces `edits` random tracks and evaluates. A new track
/// has the mode of another random one, so blocks keep changing shape.
fn edited_frames(workload: &Workload, backend: Backend, edits: usize) -> Vec<f64> {
    let Timeline { mut blender, channels, mut tracks } = Timeline::new(workload, backend);
    let (mut rng, mut out) = (Rng::with_seed(2), workload.initial.clone());
    blender.evaluate(&mut out).unwrap();
    let frame = |_| {
        let start = Instant::now();
        for _ in 0..edits {
            let [run, other] = [(); 2].map(|()| rng.usize(..tracks.len()));
            let (mode, inputs) = (workload.runs[other].0, workload.runs[run].1.clone());
            let fed = &channels[workload.channels[inputs.start].into()..][..inputs.len()];
            let weights = blendlane::Weights::PerInput(&workload.weights[inputs.clone()]);
            blender.remove_track(tracks[run]).unwrap();
            tracks[run] = blender.add_track(mode, fed, &workload.values[inputs], weights).unwrap();
        }
        blender.evaluate(black_box(&mut out)).unwrap();
        start.elapsed().as_secs_f64() * 1e6
    };
    (0..10_000).map(frame).collect()
}

fn frames_under_edits() {
    println!("\n10,000 frames with 4 tracks or 20 single inputs replaced in each, in us");
    for (wiring, edits) in [(Wiring::Tracks, 4), (Wiring::Scattered, 20)] {
        for &channels in channel_counts() {
            let workload = &workloads(wiring, channels)[0];
            for backend in backends() {
                // The least of three identical runs is a frame's own time, without interruptions.
                let runs = [(); 3].map(|()| edited_frames(workload, backend, edits));
                let least = |frame: usize| runs[0][frame].min(runs[1][frame]).min(runs[2][frame]);
                let mut times: Vec<f64> = (0..runs[0].len()).map(least).collect();
                times.sort_by(f64::total_cmp);
                let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
                println!(
                    "{:9} {channels:6} {:8} mean {:6.1}  median {median:6.1}  worst {worst:6.1}  {:4.2}x",
                    wiring.name(),
                    backend.to_string(),
                    times.iter().sum::<f64>() / times.len() as f64,
                    worst / median,
                );
            }
        }
    }
}

fn levels_and_snapshots() {
    println!("\ntracks of 9 at 16,384 channels, in us");
    let workload = &workloads(Wiring::Tracks, 16_384)[0];
    let with_shot = |shot_channels: usize| {
        let Timeline { mut blender, channels, .. } = Timeline::new(workload, Backend::best());
        for &channel in &channels[..shot_channels] {
            let input = blender.add(Mode::Absolute, channel, 1.0, 0.5).unwrap();
            blender.set_level(input, 100).unwrap();
        }
        blender
    };
    let (source, mut snapshot) = (with_shot(0), Blender::new());
    let [mut none, mut few, mut all] = [0, 164, 16_384].map(with_shot).map(|mut blender| {
        frames(workload.initial.clone(), move |_, out: &mut [f32]| blender.evaluate(out).unwrap())
    });
    let mut clone: Frame = Box::new(|_| drop(black_box(source.clone())));
    let mut clone_from: Frame = Box::new(|_| black_box(&mut snapshot).clone_from(&source));
    let times = race(&mut [&mut none, &mut few, &mut all, &mut clone, &mut clone_from]);
    let names = ["one level", "a second on 1%", "a second on all", "clone", "clone_from"];
    for (name, time) in names.into_iter().zip(times) {
        println!("{name:16} {:6.1}", time / 1e3);
    }
}

/// The bytes on the heap that a blender from `make` holds after `compact`.
fn compacted_bytes(make: impl FnOnce() -> Blender<f32>) -> f64 {
    let mut kept = None;
    measure(|| kept.insert(make()).compact()).bytes_current as f64
}

fn memory() {
    println!("\nbytes on the heap, compacted");
    for wiring in [Wiring::Tracks, Wiring::Layers, Wiring::Scattered] {
        for &channels in channel_counts() {
            let workload = &workloads(wiring, channels)[0];
            let bytes = compacted_bytes(|| Timeline::new(workload, Backend::best()).blender);
            let each = bytes / workload.values.len() as f64;
            println!("{:9} {channels:6} {each:5.1} an input", wiring.name());
        }
    }
    for count in [1_000, 16_384, 65_535] {
        let [empty, after_burst] = [0, 200_000].map(|added| {
            compacted_bytes(|| {
                let mut blender = Blender::new();
                let channels = blender.allocate_many(&vec![0.0; count]).unwrap();
                let add = |at| blender.add(Mode::Additive, channels[at % count], 1.0, 1.0).unwrap();
                let inputs: Vec<_> = (0..added).map(add).collect();
                inputs.iter().rev().skip(1).for_each(|&input| blender.remove(input).unwrap());
                blender
            })
        });
        println!(
            "{count:6} channels: {empty:6} with no inputs, {after_burst:6} with the last of 200,000"
        );
    }
}

fn main() {
    if !race::is_wanted() {
        return whole_frames();
    }
    let chosen: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [
        ("frames", whole_frames),
        ("edits", frames_under_edits),
        ("levels", levels_and_snapshots),
        ("memory", memory),
    ];
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            part();
        }
    }
}
