//! Sixteen 4-byte lanes, and sets of lanes as bits.

use bytemuck::{Pod, Zeroable, cast};
use wide::u32x4;

use crate::simd::BLOCK;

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
        let (old, new): ([u32x4; 4], [u32x4; 4]) = (cast(self.0), cast(source.0));
        let masks = masks(live);
        self.0 = cast([0, 1, 2, 3].map(|part| new[part] & masks[part] | old[part] & !masks[part]));
    }
}

/// All ones in the lanes `live`, and zero in the others.
#[inline]
fn masks(live: u16) -> [u32x4; BLOCK / 4] {
    let live = u32x4::splat(live.into());
    [0, 4, 8, 12].map(|first| {
        let bits = u32x4::from([1 << first, 2 << first, 4 << first, 8 << first]);
        (live & bits).simd_eq(bits)
    })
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
