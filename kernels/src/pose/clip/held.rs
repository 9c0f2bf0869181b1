//! The tracks of a clip that keep each frame's value until the next frame.

use alloc::vec::Vec;

use crate::simd::BLOCK;

/// What one track of a clip animates: a part of the joint with this index, or a curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A joint's translation.
    Translation(usize),
    /// A joint's rotation.
    Rotation(usize),
    /// A joint's scale.
    Scale(usize),
    /// One of the clip's curves.
    Curve(usize),
}

impl Target {
    /// Its block, its word among that block's four, and its bit.
    #[inline]
    fn place(self) -> (usize, usize, u16) {
        let (index, word) = match self {
            Self::Translation(joint) => (joint, 0),
            Self::Rotation(joint) => (joint, 1),
            Self::Scale(joint) => (joint, 2),
            Self::Curve(curve) => (curve, 3),
        };
        (index / BLOCK, word, 1 << (index % BLOCK))
    }
}

/// A set of targets. It takes no memory until it has one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Held {
    blocks: Vec<[u16; 4]>,
    /// How many of the targets are parts of joints.
    in_joints: u32,
}

impl Held {
    #[inline]
    pub fn contains(&self, target: Target) -> bool {
        self.lanes(target) & 1 == 1
    }

    pub fn set(&mut self, target: Target, is_held: bool) {
        if self.contains(target) == is_held {
            return;
        }
        let (block, word, bit) = target.place();
        self.blocks.resize(self.blocks.len().max(block + 1), [0; 4]);
        self.blocks[block][word] ^= bit;
        if !matches!(target, Target::Curve(_)) {
            self.in_joints = if is_held { self.in_joints + 1 } else { self.in_joints - 1 };
        }
    }

    pub fn heap_bytes(&self) -> usize {
        self.blocks.capacity() * size_of::<[u16; 4]>()
    }

    /// Whether any target is part of a joint.
    #[inline(always)]
    pub fn has_joints(&self) -> bool {
        self.in_joints != 0
    }

    /// A bit for `first`, and for each later target of its kind in its block.
    #[inline]
    pub(super) fn lanes(&self, first: Target) -> u32 {
        let (block, word, bit) = first.place();
        self.blocks.get(block).map_or(0, |words| words[word] >> bit.trailing_zeros()).into()
    }
}
