//! Every kind of value in every mode, through each tier.

use blendlane::ease::Ease;
use blendlane::pose::Transform;
use blendlane::{
    Accumulator, Angle, Blender, Discrete, Error, Kind, Mode, Plan, Rotation, Weights,
};

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Error> {
    // Runs of 1 reach the scattered drivers, and longer ones the rows.
    for (count, run) in [(3, 1), (37, 9), (300, 1), (300, 9), (1000, 256)] {
        let shape = (count, run, Mode::ALL);
        tiers::<f32>(work, shape, Work::float)?;
        tiers::<f64>(work, shape, |work| work.rng.f64())?;
        tiers::<i32>(work, shape, |work| work.rng.i32(..))?;
        tiers::<Rotation>(work, shape, Work::rotation)?;
        tiers::<Angle>(work, shape, |work| 5.0 * work.float())?;
        tiers::<Transform>(work, shape, Work::transform)?;
        let modes = &[Mode::Absolute, Mode::Override];
        tiers::<Discrete>(work, (count, run, modes), |work| work.rng.u32(..))?;
    }
    for ease in Ease::ALL {
        let eased = work.many(50, |work| ease.at(work.rng.f32()));
        work.record(&eased);
    }
    Ok(())
}

fn tiers<K: Kind>(
    work: &mut Work,
    (count, run, modes): (usize, usize, &[Mode]),
    value: fn(&mut Work) -> K::Value,
) -> Result<(), Error> {
    let (threshold, length) = (work.rng.f32() + 0.05, (2 * count).next_multiple_of(run));
    let starts = work.many(modes.len() * length / run, |work| work.below(count));
    let channels = starts.iter().flat_map(|&start| start..start + run);
    let channels: Vec<u16> = channels.map(|at| (at % count) as u16).collect();
    let (values, weights) =
        (work.many(channels.len(), value), work.many(channels.len(), Work::weight));
    let wiring: Vec<(Mode, &[u16])> = modes.iter().copied().zip(channels.chunks(length)).collect();
    let batches = || wiring.iter().zip(values.chunks(length).zip(weights.chunks(length)));
    let initial = work.many(count, value);
    let mut out = initial.clone();

    let mut acc = Accumulator::<K>::new(count)?;
    acc.set_backend(work.backend)?;
    acc.set_threshold(threshold)?;
    for (&(mode, channels), (values, weights)) in batches() {
        acc.add(mode, channels, values, Weights::PerInput(weights))?;
    }
    acc.combine(&initial, &mut out)?;
    work.record(&out);

    let mut plan = Plan::<K>::new(count, &wiring)?;
    plan.set_backend(work.backend)?;
    plan.set_threshold(threshold)?;
    plan.run(&values, Weights::PerInput(&weights), &initial, &mut out)?;
    work.record(&out);
    let batch_weights = work.many(modes.len(), |work| 0.45 + work.rng.f32() / 2.0);
    let slices: Vec<&[K::Value]> = values.chunks(length).collect();
    plan.run_batches_in_place(&slices, Weights::PerBatch(&batch_weights), &mut out)?;
    work.record(&out);
    let (mut plan, order) = plan.reordered();
    let moved: Vec<K::Value> = order.iter().map(|&at| values[at as usize]).collect();
    plan.run(&moved, Weights::PerBatch(&batch_weights), &initial, &mut out)?;
    work.record(&out);

    let mut blender = Blender::<K>::new();
    blender.set_backend(work.backend)?;
    blender.set_threshold(threshold)?;
    let handles = blender.allocate_many(&initial)?;
    let mut tracks = Vec::new();
    for (&(mode, channels), (values, weights)) in batches() {
        let channels: Vec<_> = channels.iter().map(|&at| handles[usize::from(at)]).collect();
        tracks.push(blender.add_track(mode, &channels, values, Weights::PerInput(weights))?);
    }
    blender.evaluate(&mut out)?;
    work.record(&out);
    blender.set_level(tracks[0], 1)?;
    blender.set_level_weight(1, 0.7)?;
    blender.write_tracks(&tracks, &moved)?;
    blender.evaluate(&mut out)?;
    work.record(&out);
    Ok(())
}
