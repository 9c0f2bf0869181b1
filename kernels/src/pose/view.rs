//! A pose in memory: blocks of 16 joints, each ten planes of 16 floats, on every back end.
//!
//! The lanes after the last joint are read but never changed, so they cannot differ by back end.

use core::marker::PhantomData;
use core::ptr::NonNull;

use crate::error::Fault;
use crate::error::check_length;
use crate::rule::joint::Joint;
use crate::simd::BLOCK;
use crate::simd::{Lanes, low_bits, rarely};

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

/// Floats that hold a pose of `joints` in whole blocks. It is two words, not a slice and a count,
/// so that it is passed in registers.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    floats: NonNull<f32>,
    joints: usize,
    borrow: PhantomData<&'a [f32]>,
}

// SAFETY: a view is a borrowed slice of floats, shared here and exclusive within a `ViewMut`.
unsafe impl Send for View<'_> {}
// SAFETY: a shared view only reads its floats.
unsafe impl Sync for View<'_> {}

/// A `View` that can be written.
#[derive(Debug)]
pub struct ViewMut<'a>(View<'a>);

impl<'a> View<'a> {
    /// Checks the number of floats.
    #[inline]
    pub fn new(floats: &'a [f32], joints: usize) -> Result<Self, Fault> {
        Self::checked(floats.into(), joints)
    }

    #[inline]
    fn checked(floats: NonNull<[f32]>, joints: usize) -> Result<Self, Fault> {
        check_length("floats", float_count(joints), floats.len())?;
        Ok(Self { floats: floats.cast(), joints, borrow: PhantomData })
    }

    /// The number of joints.
    #[inline]
    pub fn joints(self) -> usize {
        self.joints
    }

    /// The floats.
    #[inline]
    pub fn floats(self) -> &'a [f32] {
        // SAFETY: `checked` found this many floats, borrowed for `'a`.
        unsafe { core::slice::from_raw_parts(self.floats.as_ptr(), float_count(self.joints)) }
    }

    /// # Safety
    /// `first` is a joint, and a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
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
        View::checked(floats.into(), joints).map(Self)
    }

    /// The number of joints.
    #[inline]
    pub fn joints(&self) -> usize {
        self.0.joints
    }

    /// The same pose, to read.
    #[inline]
    pub fn view(&self) -> View<'_> {
        self.0
    }

    /// The same pose, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

    /// The floats.
    #[inline]
    pub fn floats_mut(&mut self) -> &mut [f32] {
        // SAFETY: `new` borrowed this many floats exclusively, and `self` is borrowed exclusively too.
        unsafe {
            core::slice::from_raw_parts_mut(self.0.floats.as_ptr(), float_count(self.joints()))
        }
    }

    /// # Safety
    /// As `View::load`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) unsafe fn store<L: Lanes<Float = f32>>(
        &mut self,
        first: usize,
        mut joint: Joint<L>,
    ) {
        let left = self.joints() - first;
        // SAFETY: `new` found whole blocks and borrowed them exclusively; the width divides a block.
        unsafe {
            if rarely(left < L::WIDTH) {
                joint = Joint::select(L::mask(low_bits(left)), joint, self.0.load(first));
            }
            let planes = joint.planes();
            for plane in 0..PLANES {
                planes[plane].store(self.0.floats.as_ptr().add(offset(first) + plane * BLOCK));
            }
        }
    }
}
