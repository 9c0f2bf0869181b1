//! One input of a pose blend.

use super::view::View;
use crate::rule::Mode;
use crate::rule::weight::Weight;
use crate::simd::{Lanes, rarely};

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

impl Layer<'_> {
    #[inline(always)]
    pub(crate) fn acts_as(&self, mode: Mode) -> bool {
        self.mode == mode && Weight::of(mode, self.weight).live
    }
}

/// The weights of a masked layer for the vector of joints from `first`.
/// # Safety
/// `first` is within `mask`.
#[inline(always)]
pub(super) unsafe fn joint_weights<L: Lanes<Float = f32>>(
    mode: Mode,
    weight: f32,
    mask: &[f32],
    first: usize,
) -> Weight<L> {
    // SAFETY: `first` is within the mask, and no more is read than is left of it.
    let shares = unsafe {
        let from = mask.as_ptr().add(first);
        if rarely(first + L::WIDTH > mask.len()) {
            L::load_first(from, mask.len() - first)
        } else {
            L::load(from)
        }
    };
    let shares = if matches!(mode, Mode::Additive) { shares.at_least(L::zero()) } else { shares };
    Weight::of(mode, L::splat(weight.into()) * shares)
}

/// Views a slice of newtypes as the layers inside, with no copy. Panics unless `inner` returns the
/// whole of each element.
#[inline(always)]
pub fn peel<'s, T, Inner: Copy>(
    wrappers: &'s [T],
    inner: impl Fn(&'s T) -> &'s Inner,
) -> &'s [Inner] {
    assert!(size_of::<T>() == size_of::<Inner>() && align_of::<T>() == align_of::<Inner>());
    assert!(wrappers.iter().all(|wrapper| core::ptr::addr_eq(inner(wrapper), wrapper)));
    // SAFETY: each element has just been borrowed, for `'s`, as a layer that fills it exactly.
    unsafe { core::slice::from_raw_parts(wrappers.as_ptr().cast(), wrappers.len()) }
}
