//! Bytes on the heap for each channel and input, at 16,384 channels.

mod support;

use blendlane::{Accumulator, Angle, Backend, Blender, Discrete, Kind, Plan, Rotation};
use support::tiers::Timeline;
use support::workload::{Weighting, Wiring, Workload};

const CHANNELS: usize = 16_384;

fn report<T>(name: &str, unit: &str, units: usize, make: impl FnOnce() -> T) {
    let mut kept = None;
    let bytes = allocation_counter::measure(|| kept = Some(make())).bytes_current;
    println!("{name:32} {:6.1} bytes per {unit}", bytes as f64 / units as f64);
}

fn accumulator<K: Kind>(kind: &str) {
    let make = || Accumulator::<K>::new(CHANNELS).unwrap();
    report(&format!("Accumulator<{kind}>"), "channel", CHANNELS, make);
}

fn main() {
    accumulator::<f32>("f32");
    accumulator::<f64>("f64");
    accumulator::<i32>("i32");
    accumulator::<Rotation>("Rotation");
    accumulator::<Angle>("Angle");
    accumulator::<Discrete>("Discrete");
    report("Blender, no inputs", "channel", CHANNELS, || {
        let mut blender = Blender::<f32>::new();
        blender.allocate_many(&vec![0.0; CHANNELS]).unwrap();
        blender.compact();
        blender
    });
    for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Layers] {
        let variants = Workload::variants(CHANNELS, Weighting::PerInput, |channels, rng| {
            wiring.runs(channels, rng)
        });
        let (workload, name) = (&variants[0], wiring.name());
        let batches: Vec<_> =
            workload.columns().map(|(mode, channels, ..)| (mode, channels)).collect();
        let (plan, inputs) =
            (|| Plan::<f32>::new(CHANNELS, &batches).unwrap(), workload.channels.len());
        report(&format!("Plan, {name}"), "input", inputs, plan);
        report(&format!("Plan, {name}, reordered"), "input", inputs, || plan().reordered().0);
        report(&format!("Plan, {name}, packed"), "input", inputs, || plan().packed().0);
        report(&format!("Blender, {name}"), "input", inputs, || {
            let mut blender = Timeline::new(workload, Backend::best()).blender;
            blender.compact();
            blender
        });
    }
}
