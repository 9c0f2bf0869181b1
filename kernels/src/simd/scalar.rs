//! One lane: the readable reference, and the fallback for CPUs without vectors.

use core::ops::{Add, Mul};

use super::fields::{KeyWindows, NumberTable};
use super::lanes::{Isa, Kernel, Lanes, MatrixColumns};

/// The entry wrapper.
pub(crate) trait OnScalar<T>: Kernel<T> {
    #[inline(never)]
    fn on_scalar(self) -> T {
        self.run::<Scalar>()
    }
}

impl<T, K: Kernel<T>> OnScalar<T> for K {}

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
            core::array::from_fn(|lane| {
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

            #[inline(always)]
            fn splat(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn spread(self, bits: u32) -> Self {
                self.keep(Self::mask(bits))
            }
            #[inline(always)]
            fn mask(bits: u32) -> bool {
                bits & 1 == 1
            }
            #[inline(always)]
            fn any(mask: bool) -> bool {
                mask
            }
            #[inline(always)]
            fn less(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn at_most(self, other: Self) -> bool {
                self <= other
            }
            #[inline(always)]
            fn equals(self, other: Self) -> bool {
                self == other
            }
            #[inline(always)]
            fn select(mask: bool, set: Self, clear: Self) -> Self {
                if mask { set } else { clear }
            }
            #[inline(always)]
            fn keep(self, mask: bool) -> Self {
                Self::select(mask, self, 0.0)
            }
            #[inline(always)]
            fn flip(self, signs: Self) -> Self {
                Self::from_bits(self.to_bits() ^ signs.to_bits())
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self::from_bits(self.to_bits() & ($bits::MAX >> 1))
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                $sqrt(self)
            }
            #[inline(always)]
            fn zip(a: Self, b: Self) -> [Self; 2] {
                [a, b]
            }
            #[inline(always)]
            fn unzip(low: Self, high: Self) -> [Self; 2] {
                [low, high]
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

    #[inline(always)]
    fn add(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]])
    }
}

impl Mul for Column {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self(b): Self) -> Self {
        let a = self.0;
        Self([a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]])
    }
}

// SAFETY: the vector holds exactly `COUNT` columns, which divides 4.
unsafe impl MatrixColumns for Column {
    const COUNT: usize = 1;

    #[inline(always)]
    fn repeat(column: &[f32; 4]) -> Self {
        Self(*column)
    }

    #[inline(always)]
    fn row<const ROW: usize>(self) -> Self {
        Self([self.0[ROW]; 4])
    }

    #[inline(always)]
    fn from_row(row: &[f32; 4], part: usize) -> Self {
        Self([row[part]; 4])
    }
}
