//! 256-bit vectors. A mask is a vector, and `spread` is a table permute.

use core::arch::x86_64::*;

use super::bits::spread_table;
use super::fields::{KeyWindows, NumberTable};
use super::lanes::{Isa, Lanes, MatrixColumns};
use super::portable::Portable;

pub(super) struct Avx2;

/// The AVX-512 back end, whose features include AVX2, uses it for matrices too.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F32(__m256);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F64(__m256d);

// SAFETY: `consecutive` compares only pairs that lie within the slice.
unsafe impl Isa for Avx2 {
    type F32 = F32;
    type F64 = F64;
    type MatrixColumns = F32;

    accesses! {
        unsafe fn mix_keys(rows: [*const u8; 2], groups: [KeyWindows; 2], _: usize, weights: [i16; 2]) -> [F32; 2] {
            let [from, to] = [keys(rows[0], groups[0]), keys(rows[1], groups[0])];
            let weights = _mm256_set1_epi32(bytemuck::cast(weights));
            [
                F32(_mm256_cvtepi32_ps(_mm256_madd_epi16(_mm256_unpacklo_epi16(from, to), weights))),
                F32(_mm256_cvtepi32_ps(_mm256_madd_epi16(_mm256_unpackhi_epi16(from, to), weights))),
            ]
        }
        unsafe fn mix_numbers(windows: [*const u8; 2], table: &NumberTable, has_floats: bool, share: f32) -> [f32; 4] {
            Portable::<true>::mix_numbers(windows, table, has_floats, share)
        }
        unsafe fn store_rows(planes: [F32; 4], to: *mut f32) {
            let [F32(a), F32(b), F32(c), F32(d)] = planes;
            let low = [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)];
            let high = [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)];
            _mm256_storeu_ps(to, _mm256_shuffle_ps::<0x44>(low[0], low[1]));
            _mm256_storeu_ps(to.add(16), _mm256_shuffle_ps::<0xEE>(low[0], low[1]));
            _mm256_storeu_ps(to.add(32), _mm256_shuffle_ps::<0x44>(high[0], high[1]));
            _mm256_storeu_ps(to.add(48), _mm256_shuffle_ps::<0xEE>(high[0], high[1]));
        }
    }

    detected! {
        fn from_integers(bits: F32) -> F64 { F64(_mm256_cvtepi32_pd(_mm256_castsi256_si128(_mm256_castps_si256(bits.0)))) }
        fn to_integers(lanes: F64) -> F32 { F32(_mm256_castsi256_ps(_mm256_zextsi128_si256(_mm256_cvttpd_epi32(lanes.0)))) }
    }

    #[inline(always)]
    fn consecutive(channels: &[u16]) -> u32 {
        if channels.len() < 33 {
            return Portable::<false>::consecutive(channels);
        }
        // SAFETY: only `on_avx2` reaches this, and the loads cover the 33 channels just counted.
        unsafe {
            let mut halves = [_mm256_setzero_si256(); 2];
            for half in 0..2 {
                let at = channels.as_ptr().add(16 * half);
                let (here, next) =
                    (_mm256_loadu_si256(at.cast()), _mm256_loadu_si256(at.add(1).cast()));
                halves[half] =
                    _mm256_cmpeq_epi16(_mm256_sub_epi16(next, here), _mm256_set1_epi16(1));
            }
            let bytes = _mm256_packs_epi16(halves[0], halves[1]);
            _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(bytes)) as u32
        }
    }
}

/// The 16 keys of a table in one row.
/// # Safety
/// The CPU has AVX2, and both windows are readable in the row.
#[inline(always)]
pub(super) unsafe fn keys(row: *const u8, (table, &[low, high]): KeyWindows) -> __m256i {
    // SAFETY: a table is four aligned vectors, and the caller vouches for the rest.
    unsafe {
        let [bytes, lifts, spans, bases] = *core::ptr::from_ref(table).cast::<[__m256i; 4]>();
        let windows =
            _mm256_loadu2_m128i(row.add(high as usize).cast(), row.add(low as usize).cast());
        let fractions = _mm256_mullo_epi16(_mm256_shuffle_epi8(windows, bytes), lifts);
        _mm256_add_epi16(bases, _mm256_mulhi_epu16(fractions, spans))
    }
}

/// Eight 32-bit lanes, of which the first `count <= 8` are set.
#[inline(always)]
fn first_words(count: usize) -> __m256i {
    static WINDOW: [i32; 16] = [-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0];
    // SAFETY: only `on_avx2` reaches this, and eight words follow any start up to 8.
    unsafe { _mm256_loadu_si256(WINDOW.as_ptr().add(8 - count.min(8)).cast()) }
}

/// Moves the low 32-bit lanes to the lanes in the low eight `bits`; the others become zero.
#[inline(always)]
fn spread_words(words: __m256, bits: u32) -> __m256 {
    // A set lane's entry has its sign set, so one load gives both the permutation and the mask.
    static SOURCES: [[u8; 8]; 256] = {
        let mut table: [[u8; 8]; 256] = spread_table();
        let mut at = 0;
        while at < 256 * 8 {
            table[at / 8][at % 8] |= ((at / 8) >> (at % 8) << 7) as u8;
            at += 1;
        }
        table
    };
    // SAFETY: only `on_avx2` reaches this, and a table row has eight bytes.
    unsafe {
        let sources =
            _mm256_cvtepi8_epi32(_mm_loadl_epi64(SOURCES[bits as u8 as usize].as_ptr().cast()));
        let moved = _mm256_permutevar8x32_ps(words, sources);
        _mm256_and_ps(moved, _mm256_castsi256_ps(_mm256_srai_epi32::<31>(sources)))
    }
}

operators!(F32: Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(F32: BitAnd bitand _mm256_and_ps, BitXor bitxor _mm256_xor_ps);
operators!(F64: Add add _mm256_add_pd, Sub sub _mm256_sub_pd, Mul mul _mm256_mul_pd, Div div _mm256_div_pd);
operators!(F64: BitAnd bitand _mm256_and_pd, BitXor bitxor _mm256_xor_pd);

// SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
unsafe impl Lanes for F32 {
    type Float = f32;
    type Mask = Self;
    type Single = Self;
    const WIDTH: usize = 8;

    accesses! {
        unsafe fn load_first(from: *const f32, count: usize) -> Self {
            Self(_mm256_maskload_ps(from, first_words(count)))
        }
        unsafe fn store_first(self, to: *mut f32, count: usize) {
            _mm256_maskstore_ps(to, first_words(count), self.0)
        }
    }

    detected! {
        fn splat(value: f64) -> Self { Self(_mm256_set1_ps(value as f32)) }
        fn mask(bits: u32) -> Self {
            let lanes = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
            let set = _mm256_and_si256(_mm256_set1_epi32(bits as i32), lanes);
            Self(_mm256_castsi256_ps(_mm256_cmpeq_epi32(set, lanes)))
        }
        fn any(mask: Self) -> bool { _mm256_movemask_ps(mask.0) != 0 }
        fn less(self, other: Self) -> Self { Self(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) }
        fn is_nonzero(self) -> Self { Self(_mm256_cmp_ps::<_CMP_NEQ_OQ>(self.0, _mm256_setzero_ps())) }
        fn is_zero_or_nan(self) -> Self { Self(_mm256_cmp_ps::<_CMP_EQ_UQ>(self.0, _mm256_setzero_ps())) }
        fn at_most(self, other: Self) -> Self { Self(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) }
        fn equals(self, other: Self) -> Self { Self(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)) }
        fn select(mask: Self, set: Self, clear: Self) -> Self {
            Self(_mm256_blendv_ps(clear.0, set.0, mask.0))
        }
        fn keep(self, mask: Self) -> Self { Self(_mm256_and_ps(self.0, mask.0)) }
        fn flip(self, signs: Self) -> Self { Self(_mm256_xor_ps(self.0, signs.0)) }
        fn at_least(self, floor: Self) -> Self { Self(_mm256_max_ps(floor.0, self.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_ps(self.0)) }
        fn zip(a: Self, b: Self) -> [Self; 2] {
            let (low, high) = (_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0));
            [Self(_mm256_permute2f128_ps::<0x20>(low, high)), Self(_mm256_permute2f128_ps::<0x31>(low, high))]
        }
        fn unzip(low: Self, high: Self) -> [Self; 2] {
            let a = _mm256_permute2f128_ps::<0x20>(low.0, high.0);
            let b = _mm256_permute2f128_ps::<0x31>(low.0, high.0);
            [Self(_mm256_shuffle_ps::<0x88>(a, b)), Self(_mm256_shuffle_ps::<0xDD>(a, b))]
        }
    }

    inlined! { fn spread(self, bits: u32) -> Self { Self(spread_words(self.0, bits)) } }
}

// SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
unsafe impl Lanes for F64 {
    type Float = f64;
    type Mask = Self;
    type Single = F32;
    const WIDTH: usize = 4;

    accesses! {
        unsafe fn load_first(from: *const f64, count: usize) -> Self {
            Self(_mm256_maskload_pd(from, first_words(2 * count)))
        }
        unsafe fn store_first(self, to: *mut f64, count: usize) {
            _mm256_maskstore_pd(to, first_words(2 * count), self.0)
        }
    }

    detected! {
        fn splat(value: f64) -> Self { Self(_mm256_set1_pd(value)) }
        fn widen(single: F32) -> Self { Self(_mm256_cvtps_pd(_mm256_castps256_ps128(single.0))) }
        fn spread(self, bits: u32) -> Self {
            const DOUBLED: [u8; 16] = [0, 3, 12, 15, 48, 51, 60, 63, 192, 195, 204, 207, 240, 243, 252, 255];
            Self(_mm256_castps_pd(spread_words(_mm256_castpd_ps(self.0), DOUBLED[bits as usize % 16].into())))
        }
        fn mask(bits: u32) -> Self {
            let lanes = _mm256_setr_epi64x(1, 2, 4, 8);
            let set = _mm256_and_si256(_mm256_set1_epi64x(bits.into()), lanes);
            Self(_mm256_castsi256_pd(_mm256_cmpeq_epi64(set, lanes)))
        }
        fn any(mask: Self) -> bool { _mm256_movemask_pd(mask.0) != 0 }
        fn less(self, other: Self) -> Self { Self(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, other.0)) }
        fn at_most(self, other: Self) -> Self { Self(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, other.0)) }
        fn equals(self, other: Self) -> Self { Self(_mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, other.0)) }
        fn select(mask: Self, set: Self, clear: Self) -> Self {
            Self(_mm256_blendv_pd(clear.0, set.0, mask.0))
        }
        fn keep(self, mask: Self) -> Self { Self(_mm256_and_pd(self.0, mask.0)) }
        fn flip(self, signs: Self) -> Self { Self(_mm256_xor_pd(self.0, signs.0)) }
        fn at_least(self, floor: Self) -> Self { Self(_mm256_max_pd(floor.0, self.0)) }
        fn abs(self) -> Self { Self(_mm256_andnot_pd(_mm256_set1_pd(-0.0), self.0)) }
        fn sqrt(self) -> Self { Self(_mm256_sqrt_pd(self.0)) }
        fn zip(a: Self, b: Self) -> [Self; 2] {
            let (low, high) = (_mm256_unpacklo_pd(a.0, b.0), _mm256_unpackhi_pd(a.0, b.0));
            [Self(_mm256_permute2f128_pd::<0x20>(low, high)), Self(_mm256_permute2f128_pd::<0x31>(low, high))]
        }
        fn unzip(low: Self, high: Self) -> [Self; 2] {
            let a = _mm256_permute2f128_pd::<0x20>(low.0, high.0);
            let b = _mm256_permute2f128_pd::<0x31>(low.0, high.0);
            [Self(_mm256_unpacklo_pd(a, b)), Self(_mm256_unpackhi_pd(a, b))]
        }
    }
}

// SAFETY: the vector holds exactly `COUNT` columns, which divides 4.
unsafe impl MatrixColumns for F32 {
    const COUNT: usize = 2;

    detected! {
        fn repeat(column: &[f32; 4]) -> Self {
            let half: __m128 = bytemuck::cast(*column);
            Self(_mm256_set_m128(half, half))
        }
        fn row<const ROW: usize>(self) -> Self { Self(_mm256_permutevar_ps(self.0, _mm256_set1_epi32(ROW as i32))) }
        fn from_row(row: &[f32; 4], part: usize) -> Self {
            let elements = _mm256_set_m128i(_mm_set1_epi32(2 * part as i32 + 1), _mm_set1_epi32(2 * part as i32));
            Self(_mm256_permutevar_ps(Self::repeat(row).0, hidden(elements)))
        }
    }
}

/// `indices`, hidden from the compiler. If it sees them, it turns a broadcast and a shuffle within
/// 128 bits into a load and two shuffles, one of them across the halves.
#[inline]
#[target_feature(enable = "avx2")]
fn hidden(mut indices: __m256i) -> __m256i {
    // SAFETY: the template is only a comment.
    unsafe {
        core::arch::asm!("/* {} */", inout(ymm_reg) indices, options(pure, nomem, nostack, preserves_flags))
    };
    indices
}
