//! Products of 4×4 matrices.

use crate::dispatch::Cpu;
use crate::simd::MatrixColumns;

/// Four columns.
pub type Matrix = [[f32; 4]; 4];

/// Writes `left · right` to `out`, which may be either of them.
/// # Safety
/// `left` and `right` are readable, and `out` is writable.
#[inline(always)]
pub(super) unsafe fn multiply<C: MatrixColumns>(
    left: *const Matrix,
    right: *const Matrix,
    out: *mut Matrix,
) {
    // SAFETY: only those three matrices are touched. `left` is read whole first, and each column of
    // `right` before it is written.
    unsafe {
        let [a, b, c, d] = &*left;
        let [a, b, c, d] = [C::repeat(a), C::repeat(b), C::repeat(c), C::repeat(d)];
        for part in 0..4 / C::COUNT {
            let columns = right.cast::<C>().add(part).read_unaligned();
            let product = (a * columns.row::<0>() + b * columns.row::<1>())
                + (c * columns.row::<2>() + d * columns.row::<3>());
            out.cast::<C>().add(part).write_unaligned(product);
        }
    }
}

/// `matrices[i] = matrices[i] · right[i]`, as far as both reach.
pub fn multiply_each(cpu: Cpu, matrices: &mut [Matrix], right: &[Matrix]) {
    run_kernel!(cpu, for<I> |matrices: &'a mut [Matrix], right: &'a [Matrix]| {
        for (left, right) in matrices.iter_mut().zip(right) {
            let left = core::ptr::from_mut(left);
            // SAFETY: both come from references.
            unsafe { multiply::<I::MatrixColumns>(left, right, left) };
        }
    });
}
