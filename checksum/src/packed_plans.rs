//! Packed plans at their corners: their orders, and their results.

use blendlane::{Error, Kind, Mode, Plan, Rotation, Weights};

use crate::Work;

pub fn run(work: &mut Work) -> Result<(), Error> {
    let counts_differ: Vec<u16> =
        (0..40).flat_map(|channel| vec![channel; channel.into()]).collect();
    let partial_block: Vec<u16> = (0..83).rev().cycle().take(8 * 83).collect();
    let scattered = work.many(4000, |work| work.below(1000) as u16);
    for (count, channels) in
        [(5, vec![]), (40, counts_differ), (83, partial_block), (1000, scattered)]
    {
        packed::<f32>(work, count, &channels, Work::float, f32::NAN)?;
        packed::<f64>(work, count, &channels, |work| work.rng.f64(), f64::NAN)?;
        packed::<Rotation>(work, count, &channels, Work::rotation, [f32::NAN; 4])?;
    }
    packed::<f32>(work, 3, &vec![1; 1_000_000], Work::float, f32::NAN)
}

/// Shares `channels` among the modes. Every input of weight zero has the value `nan`.
fn packed<K: Kind>(
    work: &mut Work,
    count: usize,
    channels: &[u16],
    value: fn(&mut Work) -> K::Value,
    nan: K::Value,
) -> Result<(), Error> {
    let batches = channels.chunks(channels.len().div_ceil(Mode::ALL.len()).max(1));
    let wiring: Vec<(Mode, &[u16])> = Mode::ALL.iter().copied().zip(batches).collect();
    let mut plan = Plan::<K>::new(count, &wiring)?;
    plan.set_backend(work.backend)?;
    let (plan, order) = plan.packed();
    work.record(order.inputs());
    work.record(order.channels());

    let weights = work.many(channels.len(), Work::weight);
    let values: Vec<K::Value> =
        weights.iter().map(|&weight| if weight == 0.0 { nan } else { value(work) }).collect();
    let mut in_out = work.many(count, value);
    let weights = Weights::PerInput(&weights);
    plan.run_shared_in_place(&mut plan.scratch(), &values, weights, &mut in_out)?;
    work.record(&in_out);
    Ok(())
}
