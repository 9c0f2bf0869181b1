use blendlane::pose::Transform;
use blendlane::{Accumulator, Angle, Blender, Discrete, Kind, Mode, Plan, Rotation, Weights};

use crate::{Watch, raises_nothing};

/// Runs and scattered inputs, which leave some channels and some lanes with none.
fn tiers<K: Kind>(modes: &[Mode], value: fn(&mut Watch) -> K::Value) {
    raises_nothing(60, |watch| {
        let (count, run) = (watch.rng.usize(1..70), watch.pick([1, 5, 40]));
        let (length, threshold) = (run * watch.rng.usize(1..=40 / run), watch.pick([1.0, 0.1]));
        let starts = watch.many(modes.len() * length / run, |watch| watch.rng.usize(..count));
        let runs = starts.iter().flat_map(|&start| start..start + run);
        let channels: Vec<u16> = runs.map(|at| (at % count) as u16).collect();
        let wiring: Vec<_> = modes.iter().copied().zip(channels.chunks(length)).collect();
        let (initial, values) = (watch.many(count, value), watch.many(channels.len(), value));
        let (weights, mut out) = (watch.many(channels.len(), Watch::weight), initial.clone());

        let (mut sums, mut blender) = (Accumulator::<K>::new(count).unwrap(), Blender::<K>::new());
        let mut plan = Plan::<K>::new(count, &wiring).unwrap();
        sums.set_backend(watch.backend).and(sums.set_threshold(threshold)).unwrap();
        plan.set_backend(watch.backend).and(plan.set_threshold(threshold)).unwrap();
        blender.set_backend(watch.backend).and(blender.set_threshold(threshold)).unwrap();
        let handles = blender.allocate_many(&initial).unwrap();

        watch.call(|| sums.combine(&initial, &mut out));
        watch.call(|| blender.evaluate(&mut out));
        let inputs = values.chunks(length).zip(weights.chunks(length).map(Weights::PerInput));
        for (&(mode, channels), (values, weights)) in wiring.iter().zip(inputs) {
            watch.call(|| sums.add(mode, channels, values, weights));
            let channels: Vec<_> = channels.iter().map(|&at| handles[usize::from(at)]).collect();
            let track = watch.call(|| blender.add_track(mode, &channels, values, weights));
            blender.set_level(track, watch.pick([0, 0, 1])).unwrap();
        }
        watch.call(|| sums.combine(&initial, &mut out));
        blender.set_level_weight(1, watch.pick([0.0, 0.5, 1.0])).unwrap();
        watch.call(|| blender.evaluate(&mut out));
        for mut plan in [plan.reordered().0, plan.packed().0, plan] {
            for weights in [Weights::PerInput(&weights), Weights::PerBatch(&weights[..modes.len()])]
            {
                watch.call(|| plan.run(&values, weights, &initial, &mut out));
            }
        }
    });
}

#[test]
fn numbers() {
    tiers::<f32>(Mode::ALL, Watch::float);
    tiers::<f64>(Mode::ALL, |watch| watch.float().into());
    tiers::<i32>(Mode::ALL, |watch| watch.rng.i32(..));
}

#[test]
fn rotations() {
    tiers::<Rotation>(Mode::ALL, Watch::rotation);
}

#[test]
fn transforms() {
    tiers::<Transform>(Mode::ALL, Watch::transform);
}

#[test]
fn angles() {
    tiers::<Angle>(Mode::ALL, Watch::float);
}

#[test]
fn ids_with_the_bits_of_a_signalling_nan() {
    tiers::<Discrete>(&[Mode::Absolute, Mode::Override], |watch| 0x7f80_0001 + watch.rng.u32(..9));
}
