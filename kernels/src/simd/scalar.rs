//! One lane: the readable reference, and the fallback for CPUs without vectors.

use core::array::from_fn;
use core::ops::{Add, Mul};

use super::fields::{KeyWindows, NumberTable};
use super::lanes::{Isa, Lanes, MatrixColumns};

/// Any kernel may name this back end for its single inputs, since it needs no CPU feature.
pub(crate) struct Scalar;

// SAFETY: `consecutive` compares only pairs that lie within the slice.
unsafe impl Isa for Scalar {
    type F32 = f32;
    type F64 = f64;
    type MatrixColumns = Column;

    accesses! {
        unsafe fn mix_keys(rows: [*const u8; 2], groups: [KeyWindows; 2], first: usize, weights: [i16; 2]) -> [f32; 2] {
            let (table, start) = (groups[0].0, groups[0].1[first / 4] as usize);
            let term = |row: usize, lane| i32::from(table.key(rows[row].add(start), lane)) * i32::from(weights[row]);
            let lane = first / 4 * 8 + first % 4;
            [lane, lane + 4].map(|lane| term(0, lane).wrapping_add(term(1, lane)) as f32)
        }
        unsafe fn mix_numbers(windows: [*const u8; 2], table: &NumberTable, _: bool, share: f32) -> [f32; 4] {
            from_fn(|lane| {
                let mask = table.masks[lane];
                let [from, to] = windows.map(|window| {
                    let word = u32::from_le_bytes(*window.add(table.bytes[lane][0].into()).cast()) & mask;
                    if mask == u32::MAX { f32::from_bits(word) } else { word as f32 }
                });
                table.offsets[lane] + table.scales[lane] * ((1.0 - share) * from + share * to)
            })
        }
        unsafe fn store_rows(planes: [f32; 4], to: *mut f32) { *to.cast() = planes }
    }

    #[inline]
    fn consecutive(channels: &[u16]) -> u32 {
        let mut bits = 0;
        // A shift by `i` would be vectorised through floats on SSE2, and raise the invalid flag.
        for i in (1..channels.len()).rev() {
            bits = 2 * bits + u32::from(channels[i - 1].wrapping_add(1) == channels[i]);
        }
        bits
    }
}

macro_rules! lanes {
    ($float:ident, $bits:ident, $sqrt:path) => {
        // SAFETY: the type is one float, and each access touches at most that one.
        unsafe impl Lanes for $float {
            type Float = Self;
            type Mask = bool;
            type Single = f32;
            const WIDTH: usize = 1;

            accesses! {
                unsafe fn load(from: *const Self) -> Self { *from }
                unsafe fn store(self, to: *mut Self) { *to = self }
                unsafe fn load_first(from: *const Self, count: usize) -> Self {
                    if count == 1 { *from } else { 0.0 }
                }
                unsafe fn store_first(self, to: *mut Self, count: usize) {
                    if count == 1 { *to = self }
                }
            }

            inlined! {
                fn splat(value: f64) -> Self { value as Self }
                fn spread(self, bits: u32) -> Self { self.keep(Self::mask(bits)) }
                fn mask(bits: u32) -> bool { bits & 1 == 1 }
                fn any(mask: bool) -> bool { mask }
                fn less(self, other: Self) -> bool { self < other }
                fn at_most(self, other: Self) -> bool { self <= other }
                fn equals(self, other: Self) -> bool { self == other }
                fn select(mask: bool, set: Self, clear: Self) -> Self { if mask { set } else { clear } }
                fn keep(self, mask: bool) -> Self { Self::select(mask, self, 0.0) }
                fn flip(self, signs: Self) -> Self { Self::from_bits(self.to_bits() ^ signs.to_bits()) }
                fn abs(self) -> Self { Self::from_bits(self.to_bits() & ($bits::MAX >> 1)) }
                fn sqrt(self) -> Self { $sqrt(self) }
                fn zip(a: Self, b: Self) -> [Self; 2] { [a, b] }
                fn unzip(low: Self, high: Self) -> [Self; 2] { [low, high] }
            }
        }
    };
}

lanes!(f32, u32, libm::sqrtf);
lanes!(f64, u64, libm::sqrt);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Column([f32; 4]);

impl Add for Column {
    type Output = Self;

    inlined! { fn add(self, other: Self) -> Self { Self(from_fn(|row| self.0[row] + other.0[row])) } }
}

impl Mul for Column {
    type Output = Self;

    inlined! { fn mul(self, other: Self) -> Self { Self(from_fn(|row| self.0[row] * other.0[row])) } }
}

// SAFETY: the vector holds exactly `COUNT` columns, which divides 4.
unsafe impl MatrixColumns for Column {
    const COUNT: usize = 1;

    inlined! {
        fn repeat(column: &[f32; 4]) -> Self { Self(*column) }
        fn row<const ROW: usize>(self) -> Self { Self([self.0[ROW]; 4]) }
        fn from_row(row: &[f32; 4], part: usize) -> Self { Self([row[part]; 4]) }
    }
}
