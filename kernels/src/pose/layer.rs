//! One input of a pose blend.

use super::view::View;
use crate::rule::Mode;
use crate::rule::weight::Weight;
use crate::simd::Lanes;

/// A pose, and how it acts.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// The pose.
    pub pose: View<'a>,
    /// A weight per joint.
    pub mask: Option<&'a [f32]>,
    /// The weight.
    pub weight: f32,
    /// The mode.
    pub mode: Mode,
}

impl<'a> Layer<'a> {
    /// Views a slice of newtypes as the layers inside, with no copy. Panics unless `inner` returns
    /// the whole of each element.
    #[inline(always)]
    pub fn peel<'s, T>(wrappers: &'s [T], inner: impl Fn(&'s T) -> &'s Self) -> &'s [Self] {
        assert!(size_of::<T>() == size_of::<Self>() && align_of::<T>() == align_of::<Self>());
        assert!(wrappers.iter().all(|wrapper| core::ptr::addr_eq(inner(wrapper), wrapper)));
        // SAFETY: the assertions borrowed each element, for `'s`, as a layer that fills it exactly.
        unsafe { core::slice::from_raw_parts(wrappers.as_ptr().cast(), wrappers.len()) }
    }

    #[inline(always)]
    pub(crate) fn acts_as(&self, mode: Mode) -> bool {
        self.mode == mode && Weight::of(mode, self.weight).live
    }

    #[inline(always)]
    pub(crate) fn unmasked<L: Lanes>(&self, divisor: f32) -> Weight<L, true> {
        Weight { value: L::splat((self.weight / divisor).into()), live: L::all() }
    }

    /// The weights of the vector of joints from `first`.
    /// # Safety
    /// `first` is within `mask`.
    #[inline(always)]
    pub(crate) unsafe fn masked<L: Lanes<Float = f32>>(
        &self,
        mode: Mode,
        mask: &[f32],
        first: usize,
    ) -> Weight<L> {
        // SAFETY: `first` is within the mask, and no more floats are read than are left in it.
        let shares =
            unsafe { L::load_some(mask.as_ptr().add(first), L::WIDTH.min(mask.len() - first)) };
        let shares =
            if matches!(mode, Mode::Additive) { shares.at_least(L::zero()) } else { shares };
        Weight::of(mode, L::splat(self.weight.into()) * shares)
    }
}
