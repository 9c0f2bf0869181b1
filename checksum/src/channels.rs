//! Every kind of value in every mode, through each tier.

use blendlane::ease::Ease;
use blendlane::pose::Transform;
use blendlane::{
    Accumulator, Angle, Blender, Discrete, Error, Kind, Mode, Plan, Rotation, Weights,
};

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Error> {
    // A packed plan's corners: no inputs, a different number for each channel, and a partial block.
    let mut wirings: Vec<(usize, Vec<u16>)> = vec![
        (5, vec![]),
        (40, (0..40).flat_map(|channel| vec![channel; channel.into()]).collect()),
        (83, (0..83).rev().cycle().take(8 * 83).collect()),
    ];
    // Runs of 1 reach the scattered drivers, and longer ones the rows.
    for (count, run) in [(3, 1), (37, 9), (1000, 1), (300, 9), (1000, 256)] {
        let starts = work.many(usize::div_ceil(8 * count, run), |work| work.below(count));
        let channels = starts.iter().flat_map(|&start| start..start + run);
        wirings.push((count, channels.map(|at| (at % count) as u16).collect()));
    }
    for (count, channels) in wirings {
        let shape = (count, &channels[..], Mode::ALL);
        tiers::<f32>(work, shape, Work::float)?;
        tiers::<f64>(work, shape, |work| work.rng.f64())?;
        tiers::<i32>(work, shape, |work| work.rng.i32(..))?;
        tiers::<Rotation>(work, shape, Work::rotation)?;
        tiers::<Angle>(work, shape, |work| 5.0 * work.float())?;
        tiers::<Transform>(work, shape, Work::transform)?;
        let modes = &[Mode::Absolute, Mode::Override];
        tiers::<Discrete>(work, (count, &channels, modes), |work| work.rng.u32(..))?;
    }
    tiers::<f32>(work, (3, &vec![1; 1_000_000], Mode::ALL), Work::float)?;
    for ease in Ease::ALL {
        let eased = work.many(50, |work| ease.at(work.rng.f32()));
        work.record(&eased);
    }
    Ok(())
}

/// Shares `channels` among `modes`.
fn tiers<K: Kind>(
    work: &mut Work,
    (count, channels, modes): (usize, &[u16], &[Mode]),
    value: fn(&mut Work) -> K::Value,
) -> Result<(), Error> {
    let (threshold, length) = (work.rng.f32() + 0.05, channels.len().div_ceil(modes.len()).max(1));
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
    let batch_weights = work.many(wiring.len(), |work| 0.45 + work.rng.f32() / 2.0);
    let slices: Vec<&[K::Value]> = values.chunks(length).collect();
    plan.run_batches_in_place(&slices, Weights::PerBatch(&batch_weights), &mut out)?;
    work.record(&out);
    let ((mut reordered, order), (packed, renumbered)) = (plan.reordered(), plan.packed());
    let mut moved: Vec<K::Value> = order.iter().map(|&at| values[at as usize]).collect();
    reordered.run(&moved, Weights::PerBatch(&batch_weights), &initial, &mut out)?;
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
    tracks.iter().take(1).try_for_each(|&track| blender.set_level(track, 1))?;
    blender.set_level_weight(1, 0.7)?;
    blender.write_tracks(&tracks, &moved)?;
    blender.evaluate(&mut out)?;
    work.record(&out);

    // A weight of zero must hide even a NaN, which is what these bytes are in any float.
    for (value, _) in moved.iter_mut().zip(&weights).filter(|&(_, &weight)| weight == 0.0) {
        bytemuck::bytes_of_mut(value).fill(0xff);
    }
    let weights = Weights::PerInput(&weights);
    packed.run_shared_in_place(&mut packed.scratch(), &moved, weights, &mut out)?;
    work.record(renumbered.inputs());
    work.record(renumbered.channels());
    work.record(&out);
    Ok(())
}
