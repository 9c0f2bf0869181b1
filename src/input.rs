//! What every tier says about its inputs: modes, weights and the threshold.

use blendlane_kernels::{self as kernels, Output, Threshold};
use bytemuck::Pod;

use crate::Error;

/// The most channels in one object. Larger scenes use several objects.
pub const MAX_CHANNELS: usize = kernels::MAX_CHANNELS;

/// How an input acts on its channel or joint. Modes apply in the order listed here, and inputs of
/// one mode in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Averaged with the other absolute and relative inputs. The initial value fills in whatever
    /// their total weight lacks of the threshold.
    Absolute,
    /// An absolute input that stands for the initial value with its own value added.
    Relative,
    /// Fades the result so far towards its value; from weight 1 it replaces it.
    Override,
    /// Added on top, times its weight. A negative weight subtracts.
    Additive,
}

impl Mode {
    /// Every mode, in the order in which they apply.
    pub const ALL: &[Self] = &[Self::Absolute, Self::Relative, Self::Override, Self::Additive];

    #[inline]
    pub(crate) const fn kernel(self) -> kernels::Mode {
        match self {
            Self::Absolute => kernels::Mode::Absolute,
            Self::Relative => kernels::Mode::Relative,
            Self::Override => kernels::Mode::Override,
            Self::Additive => kernels::Mode::Additive,
        }
    }
}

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

/// With no `initial`, `out` holds the initial values.
#[inline]
pub(crate) fn output<'a, V: Pod>(initial: Option<&'a [V]>, out: &'a mut [V]) -> Output<'a> {
    Output { initial: initial.map(bytemuck::cast_slice), out: bytemuck::cast_slice_mut(out) }
}
