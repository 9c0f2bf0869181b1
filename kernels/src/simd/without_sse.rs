//! Stands in for `portable.rs` on x86-64 without SSE2, where `wide` does not compile. Such a target
//! has no vector registers, so the portable back end is the scalar one.

use core::array::from_fn;

pub(super) use super::scalar::Scalar as Portable;

pub(crate) const HAS_VECTORS: bool = false;

pub(super) type F32Pair = f32;
pub(super) type F64Pair = f64;

pub(crate) fn columns_of(rows: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    from_fn(|column| rows.map(|row| row[column]))
}
