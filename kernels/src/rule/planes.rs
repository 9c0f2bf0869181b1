//! One operation on each plane of a value.

use crate::simd::Lanes;

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn scaled<L: Lanes, const N: usize>(mut planes: [L; N], factor: L) -> [L; N] {
    for plane in 0..N {
        planes[plane] = planes[plane] * factor;
    }
    planes
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn select<L: Lanes, const N: usize>(
    mask: L::Mask,
    set: [L; N],
    mut clear: [L; N],
) -> [L; N] {
    for plane in 0..N {
        clear[plane] = L::select(mask, set[plane], clear[plane]);
    }
    clear
}
