//! Weights for clips from a position among them, by gradient bands.
//!
//! ```text
//! band(i, j) = 1 − (p − pᵢ)·(pⱼ − pᵢ) / |pⱼ − pᵢ|²      1 at sample i, and 0 at sample j
//! wᵢ = max(0, minⱼ band(i, j)), normalised
//! ```
//!
//! The arithmetic is in `f64`, where no finite `f32` input can overflow it.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use crate::Error;
use crate::error::{check_finite, check_length, check_limit};

/// The work of a query grows with the square of the samples.
const MAX_SAMPLES: usize = 1024;

/// The least that the largest weight may be before normalising. The nearest Cartesian sample has ½
/// or more, but each pair of polar samples has its own scale, so all of them can fall to zero.
const LEAST_PEAK: f32 = 0.125;

/// Turns a position, such as a speed or a velocity, into a weight for each of its samples.
///
/// Weights are never negative and sum to 1. At a sample, that sample has exactly 1. They change
/// continuously with the position, outside the samples too. A query allocates nothing.
///
/// ```
/// use blendlane::BlendSpace;
///
/// let speed = BlendSpace::new(&[[0.0], [1.5], [4.0]])?; // idle, walk, run
/// let mut weights = [0.0; 3];
/// speed.weights([2.0], &mut weights)?;
/// assert_eq!(weights, [0.0, 0.8, 0.2]);
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Each constructor gives [`Error::Empty`] for no samples or no dimensions, [`Error::TooMany`] for
/// over 1,024 samples, [`Error::SampleNotFinite`] for such a coordinate, and
/// [`Error::CoincidentSamples`] for two at one place.
#[derive(Clone, Debug, PartialEq)]
pub struct BlendSpace {
    dimensions: usize,
    /// Each sample's coordinates, end to end. A polar sample has its length and its direction.
    samples: Vec<f64>,
    metric: Metric,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Metric {
    Cartesian,
    /// The origin has no direction, so direction fades out within `fade_radius` of it. The radius
    /// is 0 if a sample lies at the origin, since that sample takes all the weight there.
    Polar {
        fade_radius: f64,
    },
}

impl BlendSpace {
    /// A space of any number of dimensions. With one, it interpolates between neighbours.
    pub fn new<const DIMENSIONS: usize>(samples: &[[f32; DIMENSIONS]]) -> Result<Self, Error> {
        Self::from_flat(DIMENSIONS, samples.as_flattened())
    }

    /// [`new`](Self::new), from the samples' coordinates end to end.
    ///
    /// # Errors
    /// Also [`Error::LengthMismatch`] if the last sample is incomplete.
    pub fn from_flat(dimensions: usize, samples: &[f32]) -> Result<Self, Error> {
        check_samples(dimensions, samples)?;
        let samples = samples.iter().map(|&coordinate| coordinate.into()).collect();
        Self { dimensions, samples, metric: Metric::Cartesian }.with_distinct_samples()
    }

    /// A space of velocities on the ground. It measures speed and direction separately, so a
    /// position between two directions keeps its speed, if both have samples at the same speeds.
    ///
    /// ```
    /// let strafe = blendlane::BlendSpace::polar(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])?;
    /// let mut weights = [0.0; 3];
    /// strafe.weights([0.6, 0.8], &mut weights)?;
    /// assert!(weights[0] < 1e-6); // at full speed, none of the idle clip
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    pub fn polar(samples: &[[f32; 2]]) -> Result<Self, Error> {
        check_samples(2, samples.as_flattened())?;
        let samples: Vec<f64> = samples.iter().flat_map(|&[x, y]| to_polar(x, y)).collect();
        let shortest = samples.iter().step_by(2).copied().fold(f64::INFINITY, f64::min);
        let metric = Metric::Polar { fade_radius: shortest / 2.0 };
        Self { dimensions: 2, samples, metric }.with_distinct_samples()
    }

    /// The number of samples, and so of weights.
    pub fn sample_count(&self) -> usize {
        self.samples.len() / self.dimensions
    }

    /// The number of coordinates in a position.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Writes each sample's weight at `position`.
    ///
    /// # Errors
    /// A slice of the wrong length, or a coordinate that is not finite.
    pub fn weights(&self, position: impl AsRef<[f32]>, weights: &mut [f32]) -> Result<(), Error> {
        let position = position.as_ref();
        check_length("position", self.dimensions, position.len())?;
        check_length("weights", self.sample_count(), weights.len())?;
        position.iter().try_for_each(|&coordinate| check_finite("position", coordinate.into()))?;
        match self.metric {
            Metric::Cartesian => {
                self.lowest_bands(weights, |own, other| cartesian_band(position, own, other));
            }
            Metric::Polar { fade_radius } => {
                let position @ [length, _] = to_polar(position[0], position[1]);
                let fade = if length < fade_radius { length / fade_radius } else { 1.0 };
                self.lowest_bands(weights, |own, other| polar_band(position, fade, own, other));
            }
        }
        normalise(weights);
        Ok(())
    }

    fn each_sample(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.samples.chunks_exact(self.dimensions).enumerate()
    }

    fn lowest_bands(&self, out: &mut [f32], band: impl Fn(&[f64], &[f64]) -> f64) {
        for (index, own) in self.each_sample() {
            let others = self.each_sample().filter(|&(other, _)| other != index);
            let lowest = others.map(|(_, other)| band(own, other)).fold(1.0, f64::min);
            out[index] = lowest.max(f32::MIN.into()) as f32;
        }
    }

    fn with_distinct_samples(self) -> Result<Self, Error> {
        let coincide = |a: &[f64], b: &[f64]| match self.metric {
            Metric::Cartesian => a == b,
            Metric::Polar { .. } => a[0] == b[0] && (a[0] == 0.0 || angle(a[1], b[1]) == 0.0),
        };
        for (second, sample) in self.each_sample() {
            let mut earlier = self.each_sample().take(second);
            if let Some((first, _)) = earlier.find(|(_, other)| coincide(sample, other)) {
                return Err(Error::CoincidentSamples { first, second });
            }
        }
        Ok(self)
    }
}

fn check_samples(dimensions: usize, samples: &[f32]) -> Result<(), Error> {
    if dimensions == 0 {
        return Err(Error::Empty { what: "dimensions" });
    }
    if samples.is_empty() {
        return Err(Error::Empty { what: "samples" });
    }
    let count = samples.len().div_ceil(dimensions);
    check_length("samples", count * dimensions, samples.len())?;
    check_limit("samples", count, MAX_SAMPLES)?;
    match samples.iter().position(|coordinate| !coordinate.is_finite()) {
        Some(at) => Err(Error::SampleNotFinite { sample: at / dimensions, value: samples[at] }),
        None => Ok(()),
    }
}

fn cartesian_band(position: &[f32], own: &[f64], other: &[f64]) -> f64 {
    let (mut along, mut squared_distance) = (0.0, 0.0);
    for ((&position, own), other) in position.iter().zip(own).zip(other) {
        along += (f64::from(position) - own) * (other - own);
        squared_distance += (other - own) * (other - own);
    }
    1.0 - along / squared_distance
}

/// The band where a distance is made of twice the angle, and of the difference of lengths over the
/// two samples' mean length.
///
/// It is written as `½ + (|p − pⱼ|² − |p − pᵢ|²) / 2|pⱼ − pᵢ|²`, which is the same band. That form
/// needs only unsigned angles, and a signed one would jump at 180°.
fn polar_band([length, direction]: [f64; 2], fade: f64, own: &[f64], other: &[f64]) -> f64 {
    let mean = own[0].midpoint(other[0]);
    let gap = (other[0] - own[0]) / mean;
    let mut lead = -gap * (((length - own[0]) + (length - other[0])) / mean);
    let mut squared_distance = gap * gap;
    if own[0] > 0.0 && other[0] > 0.0 {
        let squared = |from: f64, to: f64| 4.0 * angle(from, to) * angle(from, to);
        lead += fade * (squared(direction, other[1]) - squared(direction, own[1]));
        squared_distance += squared(own[1], other[1]);
    }
    0.5 + lead / (2.0 * squared_distance)
}

/// The length and the direction.
fn to_polar(x: f32, y: f32) -> [f64; 2] {
    let (x, y) = (f64::from(x), f64::from(y));
    [libm::sqrt(x * x + y * y), libm::atan2(y, x)]
}

/// The angle between two directions, in `0..=π`.
fn angle(from: f64, to: f64) -> f64 {
    let apart = (to - from).abs();
    apart.min(TAU - apart)
}

/// Turns each sample's lowest band into its weight.
fn normalise(bands: &mut [f32]) {
    let peak = bands.iter().copied().fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for band in bands.iter_mut() {
        // Raising all of them alike keeps the weights continuous.
        let raised = if peak < LEAST_PEAK { (*band - peak) + LEAST_PEAK } else { *band };
        *band = if raised > 0.0 { raised } else { 0.0 };
        total += f64::from(*band);
    }
    for band in bands {
        *band = (f64::from(*band) / total) as f32;
    }
}
