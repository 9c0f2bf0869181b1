//! What a clip records about its keys, so that a blend can skip work.
//!
//! In real clips nearly all translations and scales stay at rest, and most rotations turn little
//! from one frame to the next. A *signature* shows the first. A frame's *turn*, the largest
//! `1 − q₀·q₁` of any joint on the way to the next frame, shows the second.

use crate::pose::view::{PLANES, SCALES};
use crate::simd::{BLOCK, Lanes};

/// The translations or the scales of one block of joints: three planes. Part `2b` holds the
/// translations of block `b`, and part `2b + 1` its scales.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part(pub usize);

impl Part {
    /// The floats in a part.
    pub const FLOATS: usize = 3 * BLOCK;

    /// How many parts a pose of `joints` has.
    #[inline(always)]
    pub fn count(joints: usize) -> usize {
        2 * joints.div_ceil(BLOCK)
    }

    /// The parts with a joint's translation and with its scale.
    #[inline(always)]
    pub fn both(joint: usize) -> [Self; 2] {
        [Self(joint / BLOCK * 2), Self(joint / BLOCK * 2 + 1)]
    }

    /// The parts that have a bit in `bits`.
    #[inline(always)]
    pub fn each(mut bits: u32) -> impl Iterator<Item = Self> {
        core::iter::from_fn(move || {
            let lowest = (bits != 0).then_some(Self(bits.trailing_zeros() as usize))?;
            bits &= bits - 1;
            Some(lowest)
        })
    }

    /// The first lane of each of its vectors that has one of a pose's `joints`.
    #[inline(always)]
    pub fn lanes<L: Lanes>(self, joints: usize) -> impl Iterator<Item = usize> {
        let (lanes, left) =
            ((0..BLOCK / L::WIDTH).map(|vector| vector * L::WIDTH), joints - self.first_joint());
        lanes.take_while(move |&lane| lane == 0 || lane < left)
    }

    #[inline(always)]
    pub fn is_scale(self) -> bool {
        self.0 % 2 == 1
    }

    #[inline(always)]
    pub fn first_joint(self) -> usize {
        self.0 / 2 * BLOCK
    }

    /// Where it starts among a pose's floats.
    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 / 2 * (BLOCK * PLANES) + self.0 % 2 * SCALES
    }

    /// A hash of this part's `planes` in a pose of `joints`. Padding and the sign of zero do not
    /// count. It is `IDENTITY` if all are the identity's, and never `MOVING`.
    pub fn signature(self, planes: &[f32], joints: usize) -> u64 {
        let identity = f32::from(self.is_scale()).to_bits();
        let lanes = BLOCK.min(joints - self.first_joint());
        let mut hash = 0u64;
        for (plane, factors) in planes[..Self::FLOATS].chunks(BLOCK).zip(FACTORS.chunks(BLOCK)) {
            for (value, factor) in plane[..lanes].iter().zip(factors) {
                let bits = u64::from((value + 0.0).to_bits() ^ identity);
                hash = hash.wrapping_add((bits ^ bits >> 16).wrapping_mul(*factor));
            }
        }
        hash >> 1
    }
}

/// A scrambled odd factor for each float of a part. The products do not wait for each other, which
/// matters to a blend that has no stored signatures of its rest pose.
const FACTORS: [u64; Part::FLOATS] = {
    let (mut factors, mut state, mut index) = ([0; Part::FLOATS], 1u64, 0);
    while index < Part::FLOATS {
        state = (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        factors[index] = state | 1;
        index += 1;
    }
    factors
};

/// The signature of a part that adds nothing: no translation, or a scale of one.
pub(crate) const IDENTITY: u64 = 0;
/// The signature of a part that changes from frame to frame.
pub(crate) const MOVING: u64 = u64::MAX;

/// The signatures of a pose's parts.
pub(crate) fn signatures(floats: &[f32], joints: usize) -> impl Iterator<Item = u64> {
    let parts = (0..Part::count(joints)).map(Part);
    parts.map(move |part| part.signature(&floats[part.offset()..], joints))
}

/// A turn that is too large at any share. Infinity would raise the invalid flag at a share of 0 or 1.
pub(crate) const WILD_TURN: f32 = f32::MAX;
