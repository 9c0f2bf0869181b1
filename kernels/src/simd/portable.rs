//! 128-bit vectors through `wide`: SSE2, NEON or wasm SIMD, fixed at compile time.

use bytemuck::cast;
use wide::{f32x4, f64x2, i8x16, i16x8, i32x4, u8x16, u16x8};

use super::bits::{low_bits, spread_table};
use super::fields::{KeyTable, KeyWindows, NumberTable};
use super::hints::rarely;
use super::lanes::{Isa, Lanes, MatrixColumns};
use super::scalar::Scalar;

pub(super) type F32Pair = f32x4;
pub(super) type F64Pair = f64x2;

/// `SSSE3` says that x86's byte shuffle was detected. The wider back ends use this one for short work.
pub(super) struct Portable<const SSSE3: bool = false>;

// SAFETY: `consecutive` compares only pairs that lie within the slice.
unsafe impl<const SSSE3: bool> Isa for Portable<SSSE3> {
    type F32 = f32x4;
    type F64 = f64x2;
    type MatrixColumns = f32x4;

    accesses! {
        unsafe fn mix_keys(rows: [*const u8; 2], groups: [KeyWindows; 2], first: usize, weights: [i16; 2]) -> [f32x4; 2] {
            let ((table, starts), half) = (groups[0], first / 4 % 2);
            let start = starts[half] as usize;
            let from = keys::<SSSE3>(rows[0].add(start), table, half);
            let to = keys::<SSSE3>(rows[1].add(start), table, half);
            let weights: i16x8 = cast([cast::<_, u32>(weights); 4]);
            [from.interleave_low(to).dot(weights).round_float(), from.interleave_high(to).dot(weights).round_float()]
        }
        unsafe fn mix_numbers(windows: [*const u8; 2], table: &NumberTable, has_floats: bool, share: f32) -> [f32; 4] {
            let (masks, mut values): (i32x4, _) = (cast(table.masks), [f32x4::ZERO; 2]);
            for row in 0..2 {
                let mut words: i32x4 = cast(shuffled::<SSSE3>(windows[row], cast(table.bytes)));
                if cfg!(target_endian = "big") {
                    words = cast(words.to_array().map(i32::from_le));
                }
                values[row] = (words & masks).round_float();
                if rarely(has_floats) {
                    values[row] = cast::<i32x4, f32x4>(masks >> 31).select(cast::<_, f32x4>(words), values[row]);
                }
            }
            let mixed = f32x4::splat(1.0 - share) * values[0] + f32x4::splat(share) * values[1];
            cast(f32x4::from(table.offsets) + f32x4::from(table.scales) * mixed)
        }
        unsafe fn store_rows(planes: [f32x4; 4], to: *mut f32) {
            let rows = f32x4::transpose(planes);
            for lane in 0..4 {
                rows[lane].store(to.add(16 * lane));
            }
        }
    }

    #[inline]
    fn consecutive(channels: &[u16]) -> u32 {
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
        let Some(last) = channels.len().checked_sub(9) else {
            return Scalar::consecutive(channels);
        };
        // The last eight pairs may overlap those before them.
        let (mut bits, mut at) = (follows(last).to_bitmask() << last, 0);
        while at < last {
            bits |= follows(at).to_bitmask() << at;
            at += 8;
        }
        bits
    }
}

/// The bytes of `window` that `indices` name.
/// # Safety
/// The window is readable, and `SSSE3` is set only if the CPU has it.
#[inline(always)]
unsafe fn shuffled<const SSSE3: bool>(window: *const u8, indices: u8x16) -> u8x16 {
    // SAFETY: the caller found that the window is readable.
    let bytes = unsafe { window.cast::<u8x16>().read_unaligned() };
    #[cfg(target_arch = "x86_64")]
    if SSSE3 {
        // SAFETY: the caller found that the CPU has this instruction.
        return cast(unsafe { core::arch::x86_64::_mm_shuffle_epi8(cast(bytes), cast(indices)) });
    }
    bytes.shuffle(indices)
}

/// The eight keys of one half of `table`.
/// # Safety
/// As `shuffled`.
#[inline(always)]
unsafe fn keys<const SSSE3: bool>(window: *const u8, table: &KeyTable, half: usize) -> i16x8 {
    // SAFETY: a table is four pairs of vectors, and the caller vouches for the rest.
    unsafe {
        let [bytes, lifts, spans, bases] = &*core::ptr::from_ref(table).cast::<[[u16x8; 2]; 4]>();
        let mut words: u16x8 = cast(shuffled::<SSSE3>(window, cast(bytes[half])));
        if cfg!(target_endian = "big") {
            words = cast(words.to_array().map(u16::from_le));
        }
        cast(bases[half] + (words * lifts[half]).mul_keep_high(spans[half]))
    }
}

/// A matrix's columns, from its rows.
#[inline(always)]
pub(crate) fn columns_of(rows: [[f32; 4]; 4]) -> [[f32; 4]; 4] {
    cast(f32x4::transpose(cast(rows)))
}

macro_rules! lanes {
    ($vector:ident, $float:ident, $bits:ident, $width:literal, $max:ident) => {
        // SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
        unsafe impl Lanes for $vector {
            type Float = $float;
            type Mask = Self;
            type Single = f32x4;
            const WIDTH: usize = $width;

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
            inlined! {
                fn any(mask: Self) -> bool { mask.any() }
                fn less(self, other: Self) -> Self { self.simd_lt(other) }
                fn at_most(self, other: Self) -> Self { self.simd_le(other) }
                fn equals(self, other: Self) -> Self { self.simd_eq(other) }
                fn select(mask: Self, set: Self, clear: Self) -> Self { mask.select(set, clear) }
                fn keep(self, mask: Self) -> Self { self & mask }
                fn flip(self, signs: Self) -> Self { self ^ signs }
                fn abs(self) -> Self { $vector::abs(self) }
                fn sqrt(self) -> Self {
                    if HAS_VECTORS { $vector::sqrt(self) } else { Self::from_array(self.to_array().map(Lanes::sqrt)) }
                }
                fn zip(a: Self, b: Self) -> [Self; 2] { [a.interleave_low(b), a.interleave_high(b)] }
            }
            // Only x86 and wasm have a maximum that treats zeros and NaN as compare and select do.
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            #[inline(always)]
            fn at_least(self, floor: Self) -> Self {
                use core::arch::wasm32::{f32x4_pmax, f64x2_pmax, v128};
                let pmax = if $width == 4 { f32x4_pmax } else { f64x2_pmax };
                // SAFETY: both types are 16 bytes, of which any pattern is valid.
                unsafe {
                    let [value, floor] = core::mem::transmute::<_, [v128; 2]>([self, floor]);
                    core::mem::transmute::<v128, Self>(pmax(value, floor))
                }
            }
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            #[inline(always)]
            fn at_least(self, floor: Self) -> Self {
                // SAFETY: the `cfg` found SSE2.
                cast(unsafe { core::arch::x86_64::$max(cast(floor), cast(self)) })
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

lanes!(f32x4, f32, u32, 4, _mm_max_ps);
lanes!(f64x2, f64, u64, 2, _mm_max_pd);

// SAFETY: the vector holds exactly `COUNT` columns, which divides 4.
unsafe impl MatrixColumns for f32x4 {
    const COUNT: usize = 1;

    inlined! {
        fn repeat(column: &[f32; 4]) -> Self { Self::from_array(*column) }
        fn row<const ROW: usize>(self) -> Self { Self::from_array([self.to_array()[ROW]; 4]) }
        // An integer shuffle needs no copy of its source on SSE2.
        fn from_row(row: &[f32; 4], part: usize) -> Self { cast([row[part].to_bits(); 4]) }
    }
}
