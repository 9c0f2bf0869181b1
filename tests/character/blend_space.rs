//! Blend spaces: known weights, and their promises on seeded random samples.

use approx::assert_abs_diff_eq;
use blendlane::{BlendSpace, Error};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::common::assert_wrong_length;

fn weights(space: &BlendSpace, position: &[f32]) -> Vec<f32> {
    let mut weights = vec![f32::NAN; space.sample_count()];
    space.weights(position, &mut weights).unwrap();
    assert!(weights.iter().all(|weight| weight.is_sign_positive()), "{weights:?}");
    assert_abs_diff_eq!(weights.iter().sum::<f32>(), 1.0, epsilon = 1e-6);
    weights
}

#[track_caller]
fn assert_weights(space: &BlendSpace, position: &[f32], expected: &[f32]) {
    assert_abs_diff_eq!(&weights(space, position)[..], expected, epsilon = 1e-4);
}

fn heading(degrees: f32, length: f32) -> [f32; 2] {
    let (sin, cos) = degrees.to_radians().sin_cos();
    [cos * length, sin * length]
}

#[test]
fn one_dimension_interpolates_between_neighbours_and_holds_the_ends() {
    let speed = BlendSpace::new(&[[0.0], [1.5], [4.0]]).unwrap();
    assert_eq!(weights(&speed, &[2.0]), [0.0, 0.8, 0.2]);
    assert_eq!(weights(&speed, &[f32::MIN]), [1.0, 0.0, 0.0]);
    assert_eq!(weights(&speed, &[4.5]), [0.0, 0.0, 1.0]);
    assert_eq!(weights(&BlendSpace::new(&[[7.0]]).unwrap(), &[2.0]), [1.0]);
}

#[test]
fn two_dimensions_give_the_known_weights() {
    let square = BlendSpace::new(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]).unwrap();
    assert_weights(&square, &[0.25, 0.25], &[0.5, 1.0 / 6.0, 1.0 / 6.0, 1.0 / 6.0]);
    let (axes, at) = ([[1.0, 0.0], [0.0, 1.0]], heading(30.0, 1.0));
    assert_weights(&BlendSpace::new(&axes).unwrap(), &at, &[0.683, 0.317]);
    assert_weights(&BlendSpace::polar(&axes).unwrap(), &at, &[2.0 / 3.0, 1.0 / 3.0]);
}

#[test]
fn a_polar_ring_interpolates_between_neighbouring_directions_at_full_speed() {
    for count in [2, 3, 4, 8] {
        let apart = 360.0 / count as f32;
        let ring = (0..count).map(|index| heading(index as f32 * apart, 2.0));
        let space = BlendSpace::polar(&ring.chain([[0.0; 2]]).collect::<Vec<_>>()).unwrap();
        for degrees in (0..360).step_by(5) {
            let (place, mut expected) = (degrees as f32 / apart, vec![0.0; count + 1]);
            expected[place as usize] = 1.0 - place.fract();
            expected[(place as usize + 1) % count] = place.fract();
            assert_weights(&space, &heading(degrees as f32, 2.0), &expected);
        }
        let mut half_speed = vec![0.0; count + 1];
        (half_speed[0], half_speed[count]) = (0.5, 0.5);
        assert_weights(&space, &[1.0, 0.0], &half_speed);
    }
}

#[test]
fn a_measured_idle_counts_as_standing_still() {
    for idle in [[2e-6, 0.0], [-1e-4, 1e-4], [0.0; 2]] {
        let samples = [idle, [0.0, 1.5], [0.0, -1.5], [1.5, 0.0], [-1.5, 0.0]];
        let space = BlendSpace::polar(&samples).unwrap();
        assert_weights(&space, &[0.0, 0.0], &[1.0, 0.0, 0.0, 0.0, 0.0]);
        assert_weights(&space, &[-0.75, 0.0], &[0.5, 0.0, 0.0, 0.0, 0.5]);
    }
}

#[test]
fn a_slow_strafe_takes_no_part_in_going_forward() {
    let space = BlendSpace::polar(&[[0.0, 0.0], [8.0, 0.0], [0.0, 4.0], [0.0, -4.0]]).unwrap();
    assert_weights(&space, &[4.0, 0.0], &[0.5, 0.5, 0.0, 0.0]);
    assert_weights(&space, &heading(45.0, 4.0), &[0.25, 0.25, 0.5, 0.0]);
}

#[test]
fn measured_gaits_of_unequal_speeds_blend_to_the_wanted_speed_and_direction() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut samples = vec![heading(360.0 * rng.f32(), 0.05 * rng.f32())];
        let count = rng.choice([4, 8]).unwrap();
        for spoke in 0..count {
            // Every direction has a run, and most have a walk.
            for least in [3.0, 0.8].into_iter().take(rng.usize(1..4)) {
                let degrees = (spoke * 360 / count) as f32 + 8.0 * rng.f32() - 4.0;
                samples.push(heading(degrees, least * (1.0 + rng.f32())));
            }
        }
        let space = BlendSpace::polar(&samples).unwrap();
        for _ in 0..50 {
            let (degrees, speed) = (360.0 * rng.f32(), 0.6 + 2.4 * rng.f32());
            let weights = weights(&space, &heading(degrees, speed));
            let mean = |of: fn(&[f32; 2]) -> f32| -> f32 {
                samples.iter().zip(&weights).map(|(sample, weight)| weight * of(sample)).sum()
            };
            assert_abs_diff_eq!(mean(|[x, y]| x.hypot(*y)), speed, epsilon = 1e-5);
            let off = mean(|v| v[1]).atan2(mean(|v| v[0])).to_degrees() - degrees;
            assert!(off.to_radians().cos() > 10_f32.to_radians().cos(), "seed {seed}: {off}");
        }
    }
}

/// Samples on a grid, so that many are collinear, opposite or at the origin.
fn random_space(rng: &mut Rng) -> (BlendSpace, Vec<Vec<f32>>) {
    let (polar, on_one_line) = (rng.bool(), rng.u8(..4) == 0);
    let dimensions = if polar { 2 } else { rng.usize(1..5) };
    let mut samples: Vec<Vec<f32>> = Vec::new();
    for _ in 0..rng.usize(1..10) {
        let mut sample: Vec<f32> = (0..dimensions).map(|_| rng.i8(-3..=3).into()).collect();
        if on_one_line {
            sample = vec![sample[0]; dimensions];
        }
        if !samples.contains(&sample) {
            samples.push(sample);
        }
    }
    let flat = samples.concat();
    let space = match polar {
        true => BlendSpace::polar(flat.as_chunks().0),
        false => BlendSpace::from_flat(dimensions, &flat),
    };
    (space.unwrap(), samples)
}

#[test]
fn weights_are_exact_at_a_sample_and_valid_at_any_distance() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (space, samples) = random_space(rng);
        for (index, sample) in samples.iter().enumerate() {
            let expected: Vec<f32> = (0..samples.len()).map(|i| f32::from(i == index)).collect();
            assert_eq!(weights(&space, sample), expected, "seed {seed}");
        }
        for scale in [0.0, 1e-44, 1e-3, 5.0, 50.0, 1e9, 1e20, f32::MAX] {
            let position: Vec<f32> =
                (0..space.dimensions()).map(|_| (2.0 * rng.f32() - 1.0) * scale).collect();
            weights(&space, &position);
        }
    }
}

/// Bisects towards the largest change of weights on a line. A jump would survive the bisection.
fn largest_jump(space: &BlendSpace, mut from: Vec<f32>, mut to: Vec<f32>) -> f32 {
    let change = |a: &[f32], b: &[f32]| {
        let pairs = weights(space, a).into_iter().zip(weights(space, b));
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    };
    for _ in 0..22 {
        let middle: Vec<f32> = from.iter().zip(&to).map(|(a, b)| a.midpoint(*b)).collect();
        if change(&from, &middle) > change(&middle, &to) { to = middle } else { from = middle }
    }
    change(&from, &to)
}

#[test]
fn weights_are_continuous_through_the_origin_behind_samples_and_outside() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (space, samples) = random_space(rng);
        let behind: Vec<f32> = samples[0].iter().map(|coordinate| -coordinate).collect();
        let outside: Vec<f32> = behind.iter().map(|_| 16.0 * rng.f32() - 8.0).collect();
        for centre in [vec![0.0; space.dimensions()], samples[0].clone(), behind, outside] {
            let reach: Vec<f32> = centre.iter().map(|_| 2.0 * rng.f32() - 1.0).collect();
            let [from, to] = [-0.7, 1.0]
                .map(|side| centre.iter().zip(&reach).map(|(c, r)| c + side * r).collect());
            let jump = largest_jump(&space, from, to);
            assert!(jump < 1e-3, "seed {seed}: {jump} near {centre:?}");
        }
    }
}

#[test]
fn weights_are_continuous_far_behind_a_spiral_of_samples() {
    let spiral = BlendSpace::polar(&[[0.0, 1.0], [-1.73, 1.0], [-4.0, 0.0], [-16.0, 0.0]]).unwrap();
    for x in 20..60 {
        assert!(largest_jump(&spiral, vec![x as f32, 0.0], vec![x as f32 + 1.0, 0.0]) < 1e-3);
    }
}

#[test]
fn samples_of_any_size_and_spacing_work() {
    let samples = [[f32::MAX, f32::MIN], [0.0, 1e-45], [1e-45, 0.0], [1.0, 0.0], [1.0, 1e-30]];
    for space in [BlendSpace::new(&samples).unwrap(), BlendSpace::polar(&samples).unwrap()] {
        for (index, sample) in samples.iter().enumerate() {
            assert_eq!(weights(&space, sample)[index], 1.0);
            weights(&space, &sample.map(|coordinate| -coordinate));
        }
        assert_eq!(allocations_in(|| space.weights([0.3, 0.4], &mut [0.0; 5]).unwrap()), 0);
    }
}

#[test]
fn bad_samples_and_positions_are_refused() {
    let many: Vec<[f32; 1]> = (0..1025).map(|index| [index as f32]).collect();
    for (result, message) in [
        (BlendSpace::new::<2>(&[]), "there are no samples, but there must be at least one"),
        (BlendSpace::polar(&[]), "there are no samples, but there must be at least one"),
        (BlendSpace::new(&[[]]), "there are no dimensions, but there must be at least one"),
        (BlendSpace::from_flat(2, &[0.0; 3]), "`samples` has length 3, but must have length 4"),
        (BlendSpace::new(&many), "1025 samples are too many: the limit is 1024"),
        (BlendSpace::new(&[[0.0], [1.0], [-0.0]]), "samples 0 and 2 are at the same place"),
        (BlendSpace::polar(&[[0.0, 0.0], [-0.0, 0.0]]), "samples 0 and 1 are at the same place"),
        (BlendSpace::polar(&[[-1.0, 0.0], [-1.0, -0.0]]), "samples 0 and 1 are at the same place"),
        (
            BlendSpace::polar(&[[0.0, 0.0], [1.0, f32::NAN]]),
            "a coordinate of sample 1 is NaN, but must be finite",
        ),
    ] {
        assert_eq!(result.unwrap_err().to_string(), message);
    }

    let (space, mut out) = (BlendSpace::new(&[[0.0], [1.0]]).unwrap(), [7.0; 2]);
    assert_wrong_length(space.weights([0.0, 0.0], &mut out), "position", 1, 2);
    assert_wrong_length(space.weights([0.0], &mut out[..1]), "weights", 2, 1);
    for bad in [f32::NAN, f32::INFINITY] {
        assert!(matches!(space.weights([bad], &mut out), Err(Error::NotFinite { .. })));
    }
    assert_eq!(out, [7.0; 2]);
}
