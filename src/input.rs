//! What every tier takes: weights, the threshold and the back end.

use blendlane_kernels::{self as kernels, Cpu, Threshold};

use crate::backend::Backend;
use crate::error::Error;

/// The most channels in one object. Larger scenes use several objects.
pub const MAX_CHANNELS: usize = kernels::MAX_CHANNELS;

/// The weights of a column of inputs. An input whose weight is zero or NaN is ignored, and so is
/// one with a negative weight unless it is additive.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Weights<'a> {
    /// One weight for every input.
    Uniform(f32),
    /// One weight for each batch of a [`Plan`](crate::Plan). Elsewhere a call is one batch.
    PerBatch(&'a [f32]),
    /// One weight for each input.
    PerInput(&'a [f32]),
}

impl<'a> Weights<'a> {
    #[inline]
    pub(crate) fn kernel(self) -> kernels::Weights<'a> {
        match self {
            Self::Uniform(weight) => kernels::Weights::Uniform(weight),
            Self::PerBatch(weights) => kernels::Weights::PerBatch(weights),
            Self::PerInput(weights) => kernels::Weights::PerInput(weights),
        }
    }
}

pub(crate) fn threshold(value: f32) -> Result<Threshold, Error> {
    Threshold::new(value).ok_or(Error::NotPositive { argument: "threshold", value: value.into() })
}

impl Backend {
    pub(crate) fn cpu(self) -> Result<Cpu, Error> {
        self.detect().ok_or(Error::BackendUnavailable { backend: self })
    }
}
