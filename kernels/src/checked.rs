//! Values that have passed a check, in types that cannot be made without it.

use crate::error::Error;

/// The total weight below which the initial value fills in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threshold(f32);

impl Threshold {
    /// The default.
    pub const ONE: Self = Self(1.0);

    /// `value` must be positive and normal, so that its reciprocal is finite.
    #[inline]
    pub fn new(value: f32) -> Result<Self, Error> {
        let refusal = Error::NotPositive { argument: "threshold", value: value.into() };
        (value.is_normal() && value > 0.0).then_some(Self(value)).ok_or(refusal)
    }

    #[inline(always)]
    pub(crate) fn is_one(self) -> bool {
        self.0.to_bits() == Self::ONE.0.to_bits()
    }

    /// The threshold.
    #[inline]
    pub fn get(self) -> f32 {
        self.0
    }
}
