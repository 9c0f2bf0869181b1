//! Poses: blocks of 16 joints, each ten planes of 16 floats, on every back end.
//!
//! The lanes after the last joint are read but never changed, so they cannot differ by back end.

mod convert;
mod model;

pub use convert::{difference, mirror, pack, unpack};
pub use model::{Matrix, local_matrices, multiply_by_parents, multiply_each};

pub use crate::driver::dense::{Blend, Layer, blend, interpolate};

use crate::checked::check_length;
use crate::lanes::{Lanes, low_bits};
use crate::rule::joint::Joint;
use crate::{BLOCK, Fault};

/// Floats in a joint: translation `xyz`, rotation `xyzw`, scale `xyz`.
pub const PLANES: usize = 10;

/// The floats in a pose of `joints`, or `usize::MAX`.
#[inline]
pub const fn float_count(joints: usize) -> usize {
    joints.div_ceil(BLOCK).saturating_mul(BLOCK * PLANES)
}

/// The place of a joint's float in its first plane; each later one is `BLOCK` further.
#[inline(always)]
pub const fn offset(joint: usize) -> usize {
    joint / BLOCK * (BLOCK * PLANES) + joint % BLOCK
}

/// Floats that hold a pose of `joints` in whole blocks.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    floats: &'a [f32],
    joints: usize,
}

/// A `View` that can be written.
#[derive(Debug)]
pub struct ViewMut<'a> {
    floats: &'a mut [f32],
    joints: usize,
}

impl<'a> View<'a> {
    /// Checks the number of floats.
    #[inline]
    pub fn new(floats: &'a [f32], joints: usize) -> Result<Self, Fault> {
        check_length("floats", float_count(joints), floats.len()).map(|()| Self { floats, joints })
    }

    /// The number of joints.
    #[inline]
    pub fn joints(self) -> usize {
        self.joints
    }

    /// The floats.
    #[inline]
    pub fn floats(self) -> &'a [f32] {
        self.floats
    }

    /// # Safety
    /// `first` is a joint, and a multiple of the width.
    #[inline(always)]
    pub(crate) unsafe fn load<L: Lanes<Float = f32>>(self, first: usize) -> Joint<L> {
        let mut planes = [L::zero(); PLANES];
        for plane in 0..PLANES {
            // SAFETY: `new` found whole blocks, and the width divides a block.
            planes[plane] =
                unsafe { L::load(self.floats.as_ptr().add(offset(first) + plane * BLOCK)) };
        }
        Joint::from_planes(planes)
    }
}

impl<'a> ViewMut<'a> {
    /// Checks the number of floats.
    #[inline]
    pub fn new(floats: &'a mut [f32], joints: usize) -> Result<Self, Fault> {
        check_length("floats", float_count(joints), floats.len()).map(|()| Self { floats, joints })
    }

    /// The same pose, to read.
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { floats: self.floats, joints: self.joints }
    }

    /// The same pose, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut { floats: self.floats, joints: self.joints }
    }

    /// The floats.
    #[inline]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        self.floats
    }

    /// # Safety
    /// As `View::load`.
    #[inline(always)]
    pub(crate) unsafe fn store<L: Lanes<Float = f32>>(
        &mut self,
        first: usize,
        mut joint: Joint<L>,
    ) {
        // SAFETY: as in `View::load`.
        unsafe {
            if self.joints - first < L::WIDTH {
                joint = Joint::select(
                    L::mask(low_bits(self.joints - first)),
                    joint,
                    self.view().load(first),
                );
            }
            let planes = joint.planes();
            for plane in 0..PLANES {
                planes[plane].store(self.floats.as_mut_ptr().add(offset(first) + plane * BLOCK));
            }
        }
    }
}
