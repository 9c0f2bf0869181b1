//! Model matrices: every local matrix a vector of joints at a time, then products down the tree.

use super::view::View;
use crate::dispatch::Cpu;
use crate::error::{Fault, check_length};
use crate::rule::joint::Joint;
use crate::simd::transpose::store_records;
use crate::simd::{Columns, Isa, Kernel, Lanes};

/// Four columns.
pub type Matrix = [[f32; 4]; 4];

/// `T · R · S`, column by column.
#[inline(always)]
fn matrix<L: Lanes>(
    Joint { translation: [tx, ty, tz], rotation: [x, y, z, w], scale: [sx, sy, sz] }: Joint<L>,
) -> [L; 16] {
    let (zero, one) = (L::zero(), L::one());
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, xz, yz) = (x * y2, x * z2, y * z2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    #[rustfmt::skip]
    let columns = [
        (one - (yy + zz)) * sx, (xy + wz) * sx, (xz - wy) * sx, zero,
        (xy - wz) * sy, (one - (xx + zz)) * sy, (yz + wx) * sy, zero,
        (xz + wy) * sz, (yz - wx) * sz, (one - (xx + yy)) * sz, zero,
        tx, ty, tz, one,
    ];
    columns
}

struct Locals<'a>(View<'a>, &'a mut [Matrix]);

impl Kernel for Locals<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pose, out) = self;
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(pose.joints() - first);
            // SAFETY: `local_matrices` matched the lengths.
            unsafe {
                store_records(
                    matrix(pose.load::<I::F32>(first)),
                    out.as_mut_ptr().add(first).cast(),
                    count,
                )
            };
        }
    }
}

/// Each joint's own matrix.
pub fn local_matrices(cpu: Cpu, pose: View, out: &mut [Matrix]) -> Result<(), Fault> {
    check_length("matrices", pose.joints(), out.len())?;
    cpu.run(Locals(pose, out));
    Ok(())
}

/// Writes `left · right` to `out`, which may be either of them.
/// # Safety
/// `left` and `right` are readable, and `out` is writable.
#[inline(always)]
unsafe fn multiply<C: Columns>(left: *const Matrix, right: *const Matrix, out: *mut Matrix) {
    // SAFETY: the three matrices are valid. They may alias, since all of `left` is read first, and
    // each column of `right` is read before that column of `out` is written.
    unsafe {
        let [a, b, c, d] = &*left;
        let [a, b, c, d] = [C::repeat(a), C::repeat(b), C::repeat(c), C::repeat(d)];
        for part in 0..4 / C::COUNT {
            let columns = C::read(right.cast::<[f32; 4]>().add(part * C::COUNT));
            let product = (a * columns.row::<0>() + b * columns.row::<1>())
                + (c * columns.row::<2>() + d * columns.row::<3>());
            product.write(out.cast::<[f32; 4]>().add(part * C::COUNT));
        }
    }
}

struct ByParents<'a>(&'a [[u16; 2]], &'a mut [Matrix]);

impl Kernel for ByParents<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(links, matrices) = self;
        let (count, matrices) = (matrices.len(), matrices.as_mut_ptr());
        for &[joint, parent] in links {
            let (joint, parent) = (usize::from(joint), usize::from(parent));
            assert!(joint < count && parent < count);
            // SAFETY: both were just checked.
            unsafe {
                multiply::<I::Columns>(
                    matrices.add(parent),
                    matrices.add(joint),
                    matrices.add(joint),
                )
            };
        }
    }
}

/// For each `[joint, parent]` in turn, multiplies the joint's matrix by its parent's. Panics if
/// either is out of range.
pub fn multiply_by_parents(cpu: Cpu, links: &[[u16; 2]], matrices: &mut [Matrix]) {
    cpu.run(ByParents(links, matrices));
}

struct Each<'a>(&'a mut [Matrix], &'a [Matrix]);

impl Kernel for Each<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        for (left, right) in self.0.iter_mut().zip(self.1) {
            let left = core::ptr::from_mut(left);
            // SAFETY: both come from references.
            unsafe { multiply::<I::Columns>(left, right, left) };
        }
    }
}

/// `matrices[i] = matrices[i] · right[i]`, as far as both reach.
pub fn multiply_each(cpu: Cpu, matrices: &mut [Matrix], right: &[Matrix]) {
    cpu.run(Each(matrices, right));
}
