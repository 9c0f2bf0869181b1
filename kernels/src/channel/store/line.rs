//! Sixteen 4-byte lanes, and sets of lanes as bits.

use bytemuck::{Pod, Zeroable};

use crate::simd::BLOCK;
use crate::simd::portable::merge;

/// A cache line: one row of weights or of 4-byte values. A row of wider values takes several.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Line(pub [u32; BLOCK]);

// SAFETY: 64 bytes of `u32`s aligned to 64 have no padding, and any bits are valid.
unsafe impl Zeroable for Line {}
// SAFETY: as for `Zeroable`.
unsafe impl Pod for Line {}

impl Line {
    /// Copies the lanes `live` from `source`, by whole vectors and with no branch.
    #[inline]
    pub fn take(&mut self, source: &Self, live: u16) {
        self.0 = merge(self.0, source.0, live);
    }
}

/// The lanes in `bits`, lowest first.
#[inline]
pub(super) fn lanes(mut bits: u16) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
