use blendlane_kernels::{
    Accumulator, Angle, BLOCK, ChannelColumn, Cpu, Discrete, Frame, Kind, Mode, Number, Output,
    Plan, Rotation, Strategy, Sums, Threshold, Transform, Values, Weights,
};
use bytemuck::{Zeroable, cast_slice};
use fastrand::Rng;

use crate::{cpus, exactly, float, scalar, weight};

struct Batch<V> {
    mode: Mode,
    channels: Box<[u16]>,
    values: Box<[V]>,
    weights: Box<[f32]>,
}

struct Scene<K: Kind> {
    initial: Box<[K::Value]>,
    batches: Vec<Batch<K::Value>>,
    /// Set when each batch has one weight throughout.
    batch_weights: Option<Box<[f32]>>,
}

/// Runs of rising channels, with gaps or without, that often reach the last channel.
fn wiring(rng: &mut Rng, channels: usize, length: usize) -> Box<[u16]> {
    let (run, stride) = ([1, 3, 9, 40][rng.usize(..4)], rng.usize(1..3));
    let mut channel = 0;
    (0..length)
        .map(|input| {
            channel += stride;
            if input % run == 0 || channel >= channels {
                channel = rng.usize(..channels).max(channels.saturating_sub(rng.usize(1..200)));
            }
            channel as u16
        })
        .collect()
}

impl<K: Kind> Scene<K> {
    fn new(value: fn(&mut Rng) -> K::Value, seed: usize) -> Self {
        let rng = &mut Rng::with_seed(seed as u64);
        let channels = if seed == 0 { 65_535 } else { seed };
        let by_batch = rng.bool();
        let (mut batches, mut shared) = (Vec::new(), Vec::new());
        for _ in 0..6 {
            let mode = rng.choice(Mode::ALL).copied().filter(|&mode| K::allows(mode));
            let length = if rng.usize(..5) == 0 { rng.usize(250..600) } else { rng.usize(..70) };
            let whole = weight(rng);
            shared.push(whole);
            batches.push(Batch {
                mode: mode.unwrap_or(Mode::Absolute),
                channels: wiring(rng, channels, length),
                values: exactly(length, || value(rng)),
                weights: exactly(length, || if by_batch { whole } else { weight(rng) }),
            });
        }
        let initial = exactly(channels, || value(rng));
        Self { initial, batches, batch_weights: by_batch.then(|| shared.into()) }
    }

    /// The bytes that `blend` writes, in place or not.
    fn blended(&self, in_place: bool, blend: impl FnOnce(Output<K::Value>)) -> Vec<u8> {
        let mut out = self.initial.clone();
        if !in_place {
            out.fill(Zeroable::zeroed());
        }
        let initial = (!in_place).then_some(&*self.initial);
        blend(Output { initial, out: &mut out });
        cast_slice(&out).to_vec()
    }

    fn accumulated(&self, cpu: Cpu, in_place: bool) -> Vec<u8> {
        let mut acc = Accumulator::new(self.initial.len()).unwrap();
        acc.cpu = cpu;
        for (number, batch) in self.batches.iter().enumerate() {
            let weights = match &self.batch_weights {
                Some(weights) => Weights::Uniform(weights[number]),
                None => Weights::PerInput(&batch.weights),
            };
            K::add(&mut acc, batch.mode, &batch.channels, &batch.values, &weights).unwrap();
        }
        self.blended(in_place, |output| K::combine(&mut acc, output).unwrap())
    }

    /// From flat columns, from a slice per batch, reordered and packed.
    fn planned(&self, cpu: Cpu, strategy: Strategy) -> [Vec<u8>; 4] {
        let wiring: Vec<_> = self.batches.iter().map(|it| (it.mode, &*it.channels)).collect();
        let mut plan = Plan::<K>::new(self.initial.len(), &wiring).unwrap();
        plan.set_cpu(cpu, strategy);
        let run = |plan: &Plan<K>,
                   values: Values<K::Value>,
                   per_input: &[f32],
                   output: Output<K::Value>| {
            let by_batch = self.batch_weights.as_deref().map(Weights::PerBatch);
            let weights = by_batch.unwrap_or(Weights::PerInput(per_input));
            K::run_plan(plan, &mut plan.scratch(), values, &weights, output).unwrap();
        };
        let values: Box<[_]> = self.batches.iter().flat_map(|it| it.values.clone()).collect();
        let weights: Box<[f32]> = self.batches.iter().flat_map(|it| it.weights.clone()).collect();
        let batch = |number: usize| &*self.batches[number].values;
        let sorted = |renumber| {
            let (plan, order) = plan.sorted(renumber);
            let values: Box<[_]> = order.inputs().iter().map(|&at| values[at as usize]).collect();
            let weights: Box<[f32]> =
                order.inputs().iter().map(|&at| weights[at as usize]).collect();
            let channels = order.channels().iter().map(|&channel| usize::from(channel));
            let mut moved: Box<[_]> =
                channels.clone().map(|channel| self.initial[channel]).collect();
            run(&plan, Values::Flat(&values), &weights, Output { initial: None, out: &mut moved });
            self.blended(false, |output| {
                channels.zip(moved).for_each(|(channel, result)| output.out[channel] = result)
            })
        };
        [
            self.blended(false, |output| run(&plan, Values::Flat(&values), &weights, output)),
            self.blended(true, |output| {
                run(&plan, Values::Batches(self.batches.len(), &batch), &weights, output)
            }),
            sorted(false),
            sorted(true),
        ]
    }

    /// As one level of a blender, which finishes only the blocks that have inputs.
    fn as_a_level(&self, cpu: Cpu) -> Vec<u8> {
        let (mut sums, count) = (Sums::default(), self.initial.len());
        sums.fit(count, [true; 4]);
        let mut is_fed = vec![false; count.div_ceil(BLOCK)];
        self.batches
            .iter()
            .flat_map(|it| &it.channels)
            .for_each(|&at| is_fed[usize::from(at) / BLOCK] = true);
        let frame = Frame {
            batches: &|mode, add| {
                for it in self.batches.iter().filter(|it| it.mode == mode) {
                    let mut channels = ChannelColumn::default();
                    channels.reserve_exact(it.channels.len());
                    it.channels.iter().for_each(|&channel| channels.push(channel));
                    add(&channels.batch(
                        0..it.values.len(),
                        &it.values,
                        &Weights::PerInput(&it.weights),
                    ));
                }
            },
            fed: &|take| {
                let firsts = (0..count).step_by(BLOCK).filter(|first| is_fed[first / BLOCK]);
                firsts.for_each(|first| take(first..count.min(first + BLOCK)));
            },
        };
        self.blended(false, |output| K::blend(&mut sums, cpu, Threshold::ONE, &frame, output))
    }

    /// The results, faded back towards the initial values.
    fn faded(&self, cpu: Cpu, results: &[u8]) -> Vec<u8> {
        self.blended(false, |output| {
            bytemuck::cast_slice_mut(output.out).copy_from_slice(results);
            K::fade(cpu, &self.initial, output.out, 0.75);
        })
    }
}

fn every_driver_matches_scalar<K: Kind>(value: fn(&mut Rng) -> K::Value) {
    for seed in 0..70 {
        let scene = Scene::<K>::new(value, seed);
        let expected = scene.accumulated(scalar(), false);
        assert!(seed < 8 || expected != cast_slice::<_, u8>(&scene.initial));
        for cpu in cpus() {
            let mut results = vec![scene.accumulated(cpu, false), scene.accumulated(cpu, true)];
            results.extend(scene.planned(cpu, Strategy::Full));
            results.extend(scene.planned(cpu, Strategy::Ragged));
            results.extend(scene.planned(cpu, Strategy::OneShot));
            results.push(scene.as_a_level(cpu));
            let differing = results.iter().position(|result| *result != expected);
            assert_eq!(differing, None, "{cpu:?}, seed {seed}");
            assert!(
                scene.faded(cpu, &expected) == scene.faded(scalar(), &expected),
                "{cpu:?}, seed {seed}"
            );
        }
    }
}

#[test]
fn singles() {
    every_driver_matches_scalar::<Number<f32>>(float);
}

#[test]
fn doubles() {
    every_driver_matches_scalar::<Number<f64>>(Rng::f64);
}

#[test]
fn integers() {
    every_driver_matches_scalar::<Number<i32>>(|rng| rng.i32(..));
}

#[test]
fn rotations() {
    every_driver_matches_scalar::<Rotation>(|rng| [(); 4].map(|()| float(rng)));
}

#[test]
fn transforms() {
    every_driver_matches_scalar::<Transform>(|rng| [(); 10].map(|()| float(rng)));
}

#[test]
fn angles() {
    every_driver_matches_scalar::<Angle>(|rng| 5.0 * float(rng));
}

#[test]
fn ids() {
    every_driver_matches_scalar::<Discrete>(|rng| rng.u32(..));
}

#[test]
fn the_four_modes_apply_in_order() {
    for cpu in cpus() {
        let channels: Box<[u16]> = (0..37).collect();
        let mut acc = Accumulator::<Number<f32>>::new(37).unwrap();
        acc.cpu = cpu;
        for (mode, value) in Mode::ALL.iter().copied().zip([8.0f32, 4.0, 17.0, 6.0]).rev() {
            Kind::add(&mut acc, mode, &channels, &[value; 37], &Weights::Uniform(0.5)).unwrap();
        }
        let mut out = [2.0f32; 37];
        Kind::combine(&mut acc, Output { initial: None, out: &mut out }).unwrap();
        // 8 and 2 + 4 average to 7; halfway to 17 is 12; and half of 6 is added.
        assert_eq!(out, [15.0; 37], "{cpu:?}");
    }
}
