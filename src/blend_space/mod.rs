//! Weights for clips from a position among them: by gradient bands, unless it is polar.
//!
//! ```text
//! band(i, j) = 1 − (p − pᵢ)·(pⱼ − pᵢ) / |pⱼ − pᵢ|²      1 at sample i, and 0 at sample j
//! wᵢ = max(0, minⱼ band(i, j)), normalised
//! ```
//!
//! The arithmetic is in `f64`, where no finite `f32` input can overflow it.

mod polar;

use alloc::vec::Vec;

use self::polar::{Spokes, speed_and_direction};
use crate::Error;
use crate::error::{check_finite, check_length, check_limit};

/// The work of a query grows with the square of the samples.
const MAX_SAMPLES: usize = 1024;

/// The least that the largest weight may be before normalising. The nearest sample has ½ or more,
/// but for a position that is very far away, rounding could take all of them to zero.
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
    /// Each sample's coordinates, end to end. A polar sample has its speed and its direction.
    samples: Vec<f64>,
    polar: Option<Spokes>,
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
        Self { dimensions, samples, polar: None }.with_distinct_samples()
    }

    /// A space of velocities on the ground, which may be as measured from the clips. It blends by
    /// direction and then by speed, so a position between two directions keeps its speed.
    pub fn polar(samples: &[[f32; 2]]) -> Result<Self, Error> {
        check_samples(2, samples.as_flattened())?;
        let samples = samples.iter().copied().flat_map(speed_and_direction).collect();
        let space = Self { dimensions: 2, samples, polar: None }.with_distinct_samples()?;
        Ok(Self { polar: Some(Spokes::new(space.samples.as_chunks().0)), ..space })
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
        if let Some(spokes) = &self.polar {
            spokes.weights(speed_and_direction([position[0], position[1]]), weights);
        } else {
            for (index, own) in self.each_sample() {
                let others = self.each_sample().filter(|&(other, _)| other != index);
                let lowest =
                    others.map(|(_, other)| band(position, own, other)).fold(1.0, f64::min);
                weights[index] = lowest.max(f32::MIN.into()) as f32;
            }
            normalise(weights);
        }
        Ok(())
    }

    fn each_sample(&self) -> impl Iterator<Item = (usize, &[f64])> {
        self.samples.chunks_exact(self.dimensions).enumerate()
    }

    fn with_distinct_samples(self) -> Result<Self, Error> {
        for (second, sample) in self.each_sample() {
            let mut earlier = self.each_sample().take(second);
            if let Some((first, _)) = earlier.find(|&(_, other)| sample == other) {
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

fn band(position: &[f32], own: &[f64], other: &[f64]) -> f64 {
    let (mut along, mut squared_distance) = (0.0, 0.0);
    for ((&position, own), other) in position.iter().zip(own).zip(other) {
        along += (f64::from(position) - own) * (other - own);
        squared_distance += (other - own) * (other - own);
    }
    1.0 - along / squared_distance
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
