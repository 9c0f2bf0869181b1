//! The loop over one tile of joints, and the sums that it keeps for each vector of them.

use crate::rule::rotation::Quat;
use crate::simd::Lanes;

/// Joints in a tile.
pub(super) const TILE: usize = 256;

/// The sums of one vector of joints.
#[repr(C)]
pub(super) struct Slot<L> {
    /// After the mean is written, this holds the rest rotations if signs come from them.
    pub rotation: Quat<L>,
    /// Translations, and then scales.
    pub linear: [L; 6],
    pub total: L,
}

/// Room for a tile's slots at any width.
#[repr(C, align(64))]
pub(super) struct Slots([Slot<f32>; TILE]);

/// One vector of a tile's joints.
#[derive(Clone, Copy)]
pub(super) struct Step<L> {
    /// Its first joint.
    pub first: usize,
    /// Where that joint lies among a pose's floats.
    pub at: usize,
    pub slot: *mut Slot<L>,
}

impl<L: Lanes> Step<L> {
    /// # Safety
    /// The step comes from `sweep`.
    #[inline(always)]
    pub unsafe fn set_total(self, total: Option<f32>) {
        if let Some(total) = total {
            // SAFETY: `sweep` gives only slots within the tile.
            unsafe { (*self.slot).total = L::splat(total.into()) };
        }
    }
}

/// Evaluates `$body` for each `$step` of `$tile`.
macro_rules! sweep {
    ($tile:expr, |$step:ident| $body:expr) => {{
        use $crate::pose::view::{PLANES, offset};
        use $crate::simd::BLOCK;
        let mut $step = $crate::pose::blend::sweep::Step {
            first: $tile.start,
            at: offset($tile.start),
            slot: $tile.slots,
        };
        while $step.first < $tile.end {
            let block_end = $tile.end.min($step.first + BLOCK);
            loop {
                $body;
                ($step.first, $step.at) = ($step.first + L::WIDTH, $step.at + L::WIDTH);
                $step.slot = $step.slot.add(1);
                if L::WIDTH == BLOCK || $step.first >= block_end {
                    break;
                }
            }
            $step.at += BLOCK * (PLANES - 1);
        }
    }};
}
pub(super) use sweep;
