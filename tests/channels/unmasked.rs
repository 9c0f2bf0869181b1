//! A plan first blends numbers without masks, and blends again with them where that gives NaN. The
//! reference of `blend_everywhere` always masks, so these scenes compare the two paths, in place too.

use blendlane::Mode;
use fastrand::Rng;

use crate::common::kinds::{Tested, assert_same_bits, pick};
use crate::drivers::blend_everywhere;
use crate::scene::{Batch, Scene};

const SPECIAL: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0];

/// Layers of runs of one length, so that many blocks in a row have one shape. Each value, weight
/// and initial value is special with the given chance.
fn layers<K: Tested<Value: From<f32>>>(rng: &mut Rng, run: usize, chance: f32) -> Scene<K> {
    let count = run * (100 / run + 2);
    let mut starts: Vec<usize> = (0..count).step_by(run).collect();
    let number = |rng: &mut Rng| {
        if rng.f32() < chance { pick(rng, &SPECIAL) } else { 1.5 * rng.f32() - 0.25 }
    };
    let values = |rng: &mut Rng| Vec::from_iter((0..count).map(|_| K::Value::from(number(rng))));
    let batch = |_| {
        rng.shuffle(&mut starts);
        let channels: Vec<u16> =
            starts.iter().flat_map(|&start| start as u16..(start + run) as u16).collect();
        let weights: Vec<f32> = match rng.u8(..4) {
            0 => vec![pick(rng, &[0.0, 1.0]); count],
            _ => (0..count).map(|_| number(rng)).collect(),
        };
        Batch::new(pick(rng, Mode::ALL), &channels, &values(rng), &weights, 0)
    };
    let batches = (0..4).map(batch).collect();
    Scene {
        initial: values(rng),
        batches,
        threshold: pick(rng, &[1.0, 0.5]),
        offset: rng.usize(..16),
    }
}

#[test]
fn both_paths_agree_on_nan_infinities_and_both_zeros() {
    fn agree<K: Tested<Value: From<f32> + Into<f64>>>() {
        let rng = &mut Rng::with_seed(1);
        for run in [1, 3, 4, 7, 9, 13, 16, 21, 64] {
            // The rarest leave the first blocks of a series to one path, and the rest to the other.
            for chance in [0.002, 0.05, 0.9] {
                let results = blend_everywhere(&layers::<K>(rng, run, chance));
                assert!(results.iter().all(|&x| x.into().to_bits() != (-0.0f64).to_bits()));
            }
        }
    }
    agree::<f32>();
    agree::<f64>();
}

#[test]
fn a_special_value_under_a_zero_weight_spoils_nothing_wherever_it_lies() {
    let rng = &mut Rng::with_seed(2);
    for run in [5, 9, 16, 40] {
        for &mode in Mode::ALL {
            let mut scene = layers::<f32>(rng, run, 0.0);
            let (clean, count) = (blend_everywhere(&scene), scene.initial.len());
            let (channels, mut values) = (Vec::from_iter(0..count as u16), vec![1.0; count]);
            values[rng.usize(..count)] = pick(rng, &SPECIAL[..3]);
            let weights = vec![pick(rng, &[0.0, -0.0]); count];
            scene.batches.push(Batch::new(mode, &channels, &values, &weights, 0));
            assert_same_bits::<f32>(&blend_everywhere(&scene), &clean, "under a zero weight");
        }
    }
}
