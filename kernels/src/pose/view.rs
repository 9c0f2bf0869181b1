//! A pose in memory: blocks of 16 joints, each ten planes of 16 floats, on every back end.
//!
//! The lanes after the last joint are read but never changed, so they cannot differ by back end.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::layer::{Keys, Source};
use crate::Aligned;
use crate::error::{Error, check_length};
use crate::rule::{Joint, select};
use crate::simd::{BLOCK, Lanes, low_bits, rarely};

/// Floats in a joint: translation `xyz`, rotation `xyzw`, scale `xyz`.
pub const PLANES: usize = 10;
/// Where a block's rotations start within it.
pub(super) const ROTATIONS: usize = 3 * BLOCK;
/// Where its scales start.
pub(super) const SCALES: usize = 7 * BLOCK;

/// The floats in a pose of `joints`, or `usize::MAX`.
#[inline]
pub const fn float_count(joints: usize) -> usize {
    joints.div_ceil(BLOCK).saturating_mul(BLOCK * PLANES)
}

/// Appends a pose whose joints, and the padding after them, are all the identity.
pub fn push_identity(floats: &mut Aligned<f32>, joints: usize) {
    let block = [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0].map(|value| [value; BLOCK]);
    floats.reserve(float_count(joints));
    (0..joints.div_ceil(BLOCK)).for_each(|_| floats.extend_from_slice(block.as_flattened()));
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
    #[inline]
    pub fn new(floats: &'a [f32], joints: usize) -> Result<Self, Error> {
        Self::checked(floats.into(), joints)
    }

    #[inline]
    fn checked(floats: NonNull<[f32]>, joints: usize) -> Result<Self, Error> {
        check_length("floats", float_count(joints), floats.len())?;
        Ok(Self { floats: floats.cast(), joints, borrow: PhantomData })
    }

    #[inline]
    pub fn joints(self) -> usize {
        self.joints
    }

    #[inline]
    pub fn source(self) -> Source<'a> {
        Source(Keys::Pose(self))
    }

    #[inline]
    pub fn floats(self) -> &'a [f32] {
        // SAFETY: `checked` found this many floats, borrowed for `'a`.
        unsafe { core::slice::from_raw_parts(self.floats.as_ptr(), float_count(self.joints)) }
    }

    /// The joints from `first`, at most `most` of them.
    /// # Safety
    /// `first` is a joint, and a multiple of `BLOCK`.
    #[inline(always)]
    pub(super) unsafe fn tile(self, first: usize, most: usize) -> Self {
        // SAFETY: `checked` found whole blocks, and `first` starts one of them.
        let floats = unsafe { self.floats.add(first * PLANES) };
        Self { floats, joints: most.min(self.joints - first), ..self }
    }

    /// # Safety
    /// `first` is a joint, and a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) unsafe fn load<L: Lanes<Float = f32>>(self, first: usize) -> Joint<L> {
        // SAFETY: `first` is a joint, so its block has all ten planes.
        Joint::from_planes(unsafe { self.planes(offset(first)) })
    }

    /// # Safety
    /// `at` is a multiple of the width, in the first of `N` planes of one of the pose's blocks.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) unsafe fn planes<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        // SAFETY: `checked` found whole blocks, and the width divides a block.
        unsafe { load_planes(self.floats.as_ptr().add(at)) }
    }

    /// `scales` of the vector of joints from `first`, to divide by. Padding may be zero, so it
    /// becomes one.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn divisors<L: Lanes>(self, first: usize, scales: [L; 3]) -> [L; 3] {
        if rarely(first + L::WIDTH > self.joints) {
            return select(L::mask(low_bits(self.joints - first)), scales, [L::one(); 3]);
        }
        scales
    }
}

impl<'a> ViewMut<'a> {
    #[inline]
    pub fn new(floats: &'a mut [f32], joints: usize) -> Result<Self, Error> {
        View::checked(floats.into(), joints).map(Self)
    }

    /// A pose in working memory that may not have been written yet.
    /// # Safety
    /// `floats` is the only way to the blocks of `joints` during `'a`. Only planes that have been
    /// stored are read, and never through `floats` or `floats_mut`.
    #[inline(always)]
    pub(super) unsafe fn unwritten(floats: NonNull<f32>, joints: usize) -> Self {
        Self(View { floats, joints, borrow: PhantomData })
    }

    /// # Safety
    /// As `View::tile`.
    #[inline(always)]
    pub(super) unsafe fn tile(&mut self, first: usize, most: usize) -> ViewMut<'_> {
        // SAFETY: the caller found that `first` starts one of the pose's blocks.
        ViewMut(unsafe { self.0.tile(first, most) })
    }

    #[inline]
    pub fn joints(&self) -> usize {
        self.0.joints
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        self.0
    }

    /// A view that may be kept while the pose is written.
    /// # Safety
    /// Only `load` and `planes` read it, since they make no reference to the floats.
    #[inline]
    pub(super) unsafe fn aliased(&self) -> View<'a> {
        self.0
    }

    /// The same pose, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut(self.0)
    }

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
    pub(crate) unsafe fn store<L: Lanes<Float = f32>>(&mut self, first: usize, joint: Joint<L>) {
        // SAFETY: `first` is a joint, so its block has all ten planes.
        unsafe { self.store_planes(Some(first), offset(first), joint.planes()) }
    }

    /// Writes `N` planes. Given the vector's `first` joint, it leaves any padding as it is.
    /// # Safety
    /// As `View::planes`, and `at` is a float of the joint `first`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) unsafe fn store_planes<L: Lanes<Float = f32>, const N: usize>(
        &mut self,
        first: Option<usize>,
        at: usize,
        mut planes: [L; N],
    ) {
        // SAFETY: `checked` found whole blocks, which `new` borrowed exclusively.
        unsafe {
            if let Some(first) = first
                && rarely(first + L::WIDTH > self.joints())
            {
                let joints = L::mask(low_bits(self.joints() - first));
                planes = select(joints, planes, self.0.planes(at));
            }
            self.overwrite(at, planes);
        }
    }

    /// Writes `N` planes, padding and all.
    /// # Safety
    /// As `View::planes`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) unsafe fn overwrite<L: Lanes<Float = f32>, const N: usize>(
        &mut self,
        at: usize,
        planes: [L; N],
    ) {
        for plane in 0..N {
            // SAFETY: the pose is whole blocks, borrowed exclusively.
            unsafe { planes[plane].store(self.0.floats.as_ptr().add(at + plane * BLOCK)) };
        }
    }
}

/// Reads `N` planes, a block apart.
/// # Safety
/// A vector is readable in each.
#[inline]
pub(crate) unsafe fn load_planes<L: Lanes<Float = f32>, const N: usize>(
    from: *const f32,
) -> [L; N] {
    let mut planes = [L::zero(); N];
    for plane in 0..N {
        // SAFETY: every pose and every part of a clip is stored in whole planes of a block, and
        // `plane` is below the `N` that are there.
        planes[plane] = unsafe { L::load(from.add(plane * BLOCK)) };
    }
    planes
}
