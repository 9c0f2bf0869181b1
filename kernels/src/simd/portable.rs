//! 128-bit vectors through `wide`: SSE2, NEON or wasm SIMD, fixed at compile time.

use bytemuck::cast;
use wide::{f32x4, f64x2, i8x16, i16x8, u8x16};

use super::bits::{low_bits, spread_table};
use super::lanes::{Integers, Isa, Kernel, Lanes, MatrixColumns};
use super::scalar;

/// The entry wrapper.
pub(crate) trait OnPortable: Kernel {
    #[inline(never)]
    fn on_portable(self) -> Self::Output {
        self.run::<Portable>()
    }
}

impl<K: Kernel> OnPortable for K {}

pub(super) type F32Pair = f32x4;
pub(super) type F64Pair = f64x2;

struct Portable;

// SAFETY: `consecutive` compares only pairs that lie within the slice.
unsafe impl Isa for Portable {
    type F32 = f32x4;
    type F64 = f64x2;
    type MatrixColumns = f32x4;

    accesses! {
        unsafe fn mix_keys(groups: [[*const i16; 2]; 2], offset: usize, weights: [i16; 2]) -> [f32x4; 2] {
            let from = groups[0][0].add(offset).cast::<i16x8>().read_unaligned();
            let to = groups[0][1].add(offset).cast::<i16x8>().read_unaligned();
            let weights: i16x8 = cast([cast::<_, u32>(weights); 4]);
            [from.interleave_low(to).dot(weights).round_float(), from.interleave_high(to).dot(weights).round_float()]
        }
        unsafe fn store_rows(planes: [f32x4; 4], to: *mut f32) {
            let rows = f32x4::transpose(planes);
            for lane in 0..4 {
                rows[lane].store(to.add(16 * lane));
            }
        }
    }

    #[inline(always)]
    fn consecutive(channels: &[u16]) -> u32 {
        consecutive(channels)
    }
}

/// `Isa::consecutive`, which AVX2 also uses for short slices.
#[inline]
pub(super) fn consecutive(channels: &[u16]) -> u32 {
    let eight = |at: usize| -> i16x8 {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&channels[at..at + 8]))
    };
    let follows = |at: usize| (eight(at + 1) - eight(at)).simd_eq(i16x8::splat(1));
    if channels.len() >= 33 {
        let sixteen = |at: usize| {
            i8x16::from_i16x16_saturate(cast([follows(at), follows(at + 8)])).to_bitmask()
        };
        return sixteen(0) | sixteen(16) << 16;
    }
    let Some(last) = channels.len().checked_sub(9) else { return scalar::consecutive(channels) };
    // The last eight pairs may overlap those before them.
    let (mut bits, mut at) = (follows(last).to_bitmask() << last, 0);
    while at < last {
        bits |= follows(at).to_bitmask() << at;
        at += 8;
    }
    bits
}

/// A matrix's columns, from its rows.
#[inline(always)]
pub(crate) fn columns_of(rows: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    cast(f32x4::transpose(cast(rows)))
}

macro_rules! lanes {
    ($vector:ident, $float:ident, $bits:ident, $width:literal, $($conversions:tt)*) => {
        // SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
        unsafe impl Lanes for $vector {
            type Float = $float;
            type Mask = Self;
            type Single = f32x4;
            const WIDTH: usize = $width;

            $($conversions)*

            accesses! {
                #[inline]
                unsafe fn load_first(from: *const $float, count: usize) -> Self {
                    if $width > 2 && count == 2 {
                        return cast([from.cast::<u64>().read_unaligned(), 0]);
                    }
                    let mut lanes = [0.0; $width];
                    for lane in 0..$width {
                        if lane < count {
                            lanes[lane] = *from.add(lane);
                        }
                    }
                    Self::from_array(lanes)
                }
                unsafe fn store_first(self, to: *mut $float, count: usize) {
                    if $width > 2 && count == 2 {
                        return to.cast::<u64>().write_unaligned(cast::<_, [u64; 2]>(self)[0]);
                    }
                    let lanes = self.to_array();
                    for lane in 0..$width {
                        if lane < count {
                            *to.add(lane) = lanes[lane];
                        }
                    }
                }
                // These targets have no masked load. Clear lanes read the first float instead.
                unsafe fn expand(from: *const $float, bits: u32) -> Self {
                    const SOURCES: [[u8; $width]; 1 << $width] = spread_table();
                    static ZERO: $float = 0.0;
                    let from = core::hint::select_unpredictable(bits == 0, &raw const ZERO, from);
                    let sources = &SOURCES[bits as usize % SOURCES.len()];
                    let mut lanes = [0.0; $width];
                    for lane in 0..$width {
                        lanes[lane] = *from.add(sources[lane].into());
                    }
                    Self::from_array(lanes) & Self::mask(bits)
                }
            }

            #[inline]
            fn splat(value: f64) -> Self {
                Self::from_array([value as $float; $width])
            }
            #[inline]
            fn spread(self, bits: u32) -> Self {
                if HAS_BYTE_SHUFFLE {
                    const BYTES: [[u8; 16]; 1 << $width] = spread_bytes::<$width, _>();
                    let bytes = u8x16::from_array(BYTES[bits as usize % BYTES.len()]);
                    return cast(cast::<_, u8x16>(self).shuffle_zeroing(bytes));
                }
                let lanes = self.to_array();
                // SAFETY: the array has a float for every bit that is left.
                unsafe { Self::expand(lanes.as_ptr(), bits & low_bits($width)) }
            }
            #[inline(always)]
            fn mask(bits: u32) -> Self {
                const MASKS: [[$bits; $width]; 1 << $width] = {
                    let mut masks = [[0; $width]; 1 << $width];
                    let mut at = 0;
                    while at < $width << $width {
                        let (bits, lane) = (at / $width, at % $width);
                        masks[bits][lane] = if bits >> lane & 1 == 1 { $bits::MAX } else { 0 };
                        at += 1;
                    }
                    masks
                };
                cast(MASKS[bits as usize % MASKS.len()])
            }
            #[inline(always)]
            fn any(mask: Self) -> bool {
                mask.any()
            }
            #[inline(always)]
            fn less(self, other: Self) -> Self {
                self.simd_lt(other)
            }
            #[inline(always)]
            fn at_most(self, other: Self) -> Self {
                self.simd_le(other)
            }
            #[inline(always)]
            fn equals(self, other: Self) -> Self {
                self.simd_eq(other)
            }
            #[inline(always)]
            fn select(mask: Self, set: Self, clear: Self) -> Self {
                mask.select(set, clear)
            }
            #[inline(always)]
            fn keep(self, mask: Self) -> Self {
                self & mask
            }
            #[inline(always)]
            fn flip(self, signs: Self) -> Self {
                self ^ signs
            }
            // Only x86 has a maximum that treats zeros and NaN as compare and select do.
            #[cfg(target_feature = "sse2")]
            #[inline(always)]
            fn at_least(self, floor: Self) -> Self {
                floor.fast_max(self)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                $vector::abs(self)
            }
            #[inline(always)]
            fn zip(a: Self, b: Self) -> [Self; 2] {
                [a.interleave_low(b), a.interleave_high(b)]
            }
            #[inline]
            fn unzip(low: Self, high: Self) -> [Self; 2] {
                let both: [$float; 2 * $width] = cast([low, high]);
                let (mut even, mut odd) = ([0.0; $width], [0.0; $width]);
                for lane in 0..$width {
                    (even[lane], odd[lane]) = (both[2 * lane], both[2 * lane + 1]);
                }
                [Self::from_array(even), Self::from_array(odd)]
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                if HAS_VECTORS { $vector::sqrt(self) } else { Self::from_array(self.to_array().map(Lanes::sqrt)) }
            }
        }
    };
}

/// Whether `wide` has vector instructions here. Without them it only emulates lanes, and its
/// square root is not `libm`'s.
pub(crate) const HAS_VECTORS: bool = cfg!(any(
    target_feature = "sse2",
    target_feature = "simd128",
    all(target_arch = "aarch64", target_feature = "neon")
));

/// Whether one instruction moves bytes by a table. SSE2 has none, and goes through memory.
const HAS_BYTE_SHUFFLE: bool = HAS_VECTORS && !cfg!(target_feature = "sse2");

/// `spread_table` for the bytes of a vector. Clear lanes get an index out of range, which gives zero.
const fn spread_bytes<const N: usize, const MASKS: usize>() -> [[u8; 16]; MASKS] {
    let (sources, size) = (spread_table::<N, MASKS>(), 16 / N);
    let (mut table, mut at) = ([[u8::MAX; 16]; MASKS], 0);
    while at < 16 * MASKS {
        let (bits, byte) = (at / 16, at % 16);
        if bits >> (byte / size) & 1 == 1 {
            table[bits][byte] = sources[bits][byte / size] * size as u8 + (byte % size) as u8;
        }
        at += 1;
    }
    table
}

lanes! {
    f32x4, f32, u32, 4,

    #[inline(always)]
    fn widen(single: Self) -> Self {
        single
    }
}

lanes! {
    f64x2, f64, u64, 2,

    #[inline(always)]
    fn widen(single: f32x4) -> Self {
        let [a, b, ..] = single.to_array();
        Self::from_array([a.into(), b.into()])
    }
}

impl Integers for f64x2 {
    #[inline(always)]
    fn from_integers(single: f32x4) -> Self {
        let [a, b, ..]: [i32; 4] = cast(single);
        Self::from_array([a.into(), b.into()])
    }

    #[inline(always)]
    fn to_integers(self) -> f32x4 {
        let [a, b] = self.to_array();
        cast([a as i32, b as i32, 0, 0])
    }
}

// SAFETY: the vector holds exactly `COUNT` columns, which divides 4.
unsafe impl MatrixColumns for f32x4 {
    const COUNT: usize = 1;

    accesses! {
        unsafe fn read(from: *const [f32; 4]) -> Self { Self::from_array(*from) }
        unsafe fn write(self, to: *mut [f32; 4]) { *to = self.to_array() }
    }

    #[inline(always)]
    fn repeat(column: &[f32; 4]) -> Self {
        Self::from_array(*column)
    }

    #[inline(always)]
    fn row<const ROW: usize>(self) -> Self {
        Self::from_array([self.to_array()[ROW]; 4])
    }

    #[inline(always)]
    fn from_row(row: &[f32; 4], part: usize) -> Self {
        // An integer shuffle needs no copy of its source on SSE2.
        cast([row[part].to_bits(); 4])
    }
}
