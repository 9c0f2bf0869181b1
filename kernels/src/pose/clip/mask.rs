//! The joints that a clip animates.

use alloc::boxed::Box;

/// A clip's weight for each joint.
#[derive(Clone, Debug)]
pub struct Mask {
    weights: Box<[f32]>,
    is_partial: bool,
}

impl Mask {
    pub fn new(weights: Box<[f32]>) -> Self {
        Self { is_partial: weights.iter().any(|&weight| weight != 1.0), weights }
    }

    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// The weights, unless all are 1 and a blend can leave them out.
    #[inline(always)]
    pub(crate) fn partial(&self) -> Option<&[f32]> {
        self.is_partial.then_some(&self.weights)
    }
}
