//! Hints to the CPU and the compiler. None changes a result.

/// Prefetches the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: the `cfg` found SSE, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 CPU has this instruction, and a prefetch never faults.
    unsafe {
        core::arch::asm!(
            "prfm pldl1keep, [{}]",
            in(reg) address,
            options(readonly, nostack, preserves_flags),
        );
    }
    let _ = address;
}

/// Prefetches every cache line of `slice`, in order.
#[inline(always)]
pub fn prefetch_all<T>(slice: &[T]) {
    for offset in (0..size_of_val(slice)).step_by(64) {
        prefetch(slice.as_ptr().wrapping_byte_add(offset));
    }
}

/// `condition`, with its true branch laid out of the way.
#[inline(always)]
pub(crate) fn rarely(condition: bool) -> bool {
    #[cold]
    #[inline]
    fn cold() {}
    if condition {
        cold();
    }
    condition
}
