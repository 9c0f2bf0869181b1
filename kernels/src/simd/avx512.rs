//! 512-bit vectors, with mask registers and expanding loads.

use core::arch::x86_64::*;

use super::avx2;
use super::bits::low_bits;
use super::fields::{KeyWindows, NumberTable};
use super::lanes::{Isa, Lanes};
use super::portable::Portable;

pub(super) struct Avx512;

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F32(__m512);

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct F64(__m512d);

// SAFETY: `consecutive` compares only pairs that lie within the slice.
unsafe impl Isa for Avx512 {
    type F32 = F32;
    type F64 = F64;
    // A matrix waits for its parent's store, and a 512-bit store takes longer to read back.
    type MatrixColumns = avx2::F32;

    accesses! {
        unsafe fn mix_keys(rows: [*const u8; 2], groups: [KeyWindows; 2], _: usize, weights: [i16; 2]) -> [F32; 2] {
            let mut frames = [_mm512_setzero_si512(); 2];
            for frame in 0..2 {
                let (low, high) = (avx2::keys(rows[frame], groups[0]), avx2::keys(rows[frame], groups[1]));
                frames[frame] = _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high);
            }
            let [from, to] = frames;
            let weights = _mm512_set1_epi32(bytemuck::cast(weights));
            [
                F32(_mm512_cvtepi32_ps(_mm512_madd_epi16(_mm512_unpacklo_epi16(from, to), weights))),
                F32(_mm512_cvtepi32_ps(_mm512_madd_epi16(_mm512_unpackhi_epi16(from, to), weights))),
            ]
        }
        unsafe fn mix_numbers(windows: [*const u8; 2], table: &NumberTable, has_floats: bool, share: f32) -> [f32; 4] {
            Portable::<true>::mix_numbers(windows, table, has_floats, share)
        }
        unsafe fn store_rows(planes: [F32; 4], to: *mut f32) {
            let [F32(a), F32(b), F32(c), F32(d)] = planes;
            let low = [_mm512_unpacklo_ps(a, b), _mm512_unpacklo_ps(c, d)];
            let high = [_mm512_unpackhi_ps(a, b), _mm512_unpackhi_ps(c, d)];
            _mm512_storeu_ps(to, _mm512_shuffle_ps::<0x44>(low[0], low[1]));
            _mm512_storeu_ps(to.add(16), _mm512_shuffle_ps::<0xEE>(low[0], low[1]));
            _mm512_storeu_ps(to.add(32), _mm512_shuffle_ps::<0x44>(high[0], high[1]));
            _mm512_storeu_ps(to.add(48), _mm512_shuffle_ps::<0xEE>(high[0], high[1]));
        }
    }

    detected! {
        fn from_integers(bits: F32) -> F64 { F64(_mm512_cvtepi32_pd(_mm512_castsi512_si256(_mm512_castps_si512(bits.0)))) }
        fn to_integers(lanes: F64) -> F32 { F32(_mm512_castsi512_ps(_mm512_zextsi256_si512(_mm512_cvttpd_epi32(lanes.0)))) }
    }

    #[inline(always)]
    fn consecutive(channels: &[u16]) -> u32 {
        let pairs = low_bits(channels.len().saturating_sub(1).min(32));
        let at = channels.as_ptr();
        // SAFETY: only `on_avx512` reaches this, and the mask covers only pairs within `channels`.
        unsafe {
            let here = _mm512_maskz_loadu_epi16(pairs, at.cast());
            let next = _mm512_maskz_loadu_epi16(pairs, at.wrapping_add(1).cast());
            _mm512_cmpeq_epi16_mask(_mm512_sub_epi16(next, here), _mm512_set1_epi16(1))
        }
    }
}

/// A zero that the compiler cannot see, to expand into. On Zen 5 the zero-masking form of an
/// expand waits for its register's old value, which chains every row to the one before.
#[inline]
#[target_feature(enable = "avx512f")]
fn hidden_zero() -> __m512 {
    let mut zero = _mm512_setzero_ps();
    // SAFETY: the template is only a comment.
    unsafe {
        core::arch::asm!("/* {} */", inout(zmm_reg) zero, options(pure, nomem, nostack, preserves_flags))
    };
    zero
}

operators!(F32: Add add _mm512_add_ps, Sub sub _mm512_sub_ps, Mul mul _mm512_mul_ps, Div div _mm512_div_ps);
operators!(F64: Add add _mm512_add_pd, Sub sub _mm512_sub_pd, Mul mul _mm512_mul_pd, Div div _mm512_div_pd);

// SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
unsafe impl Lanes for F32 {
    type Float = f32;
    type Mask = u16;
    type Single = Self;
    const WIDTH: usize = 16;

    accesses! {
        unsafe fn load_first(from: *const f32, count: usize) -> Self {
            Self(_mm512_maskz_loadu_ps(low_bits(count) as u16, from))
        }
        unsafe fn store_first(self, to: *mut f32, count: usize) {
            _mm512_mask_storeu_ps(to, low_bits(count) as u16, self.0)
        }
        unsafe fn expand(from: *const f32, bits: u32) -> Self {
            Self(_mm512_mask_expandloadu_ps(hidden_zero(), bits as u16, from))
        }
    }

    detected! {
        fn splat(value: f64) -> Self { Self(_mm512_set1_ps(value as f32)) }
        fn spread(self, bits: u32) -> Self { Self(_mm512_mask_expand_ps(hidden_zero(), bits as u16, self.0)) }
        fn less(self, other: Self) -> u16 { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0) }
        fn is_nonzero(self) -> u16 { _mm512_cmp_ps_mask::<_CMP_NEQ_OQ>(self.0, _mm512_setzero_ps()) }
        fn is_zero_or_nan(self) -> u16 { _mm512_cmp_ps_mask::<_CMP_EQ_UQ>(self.0, _mm512_setzero_ps()) }
        fn at_most(self, other: Self) -> u16 { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0) }
        fn equals(self, other: Self) -> u16 { _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, other.0) }
        fn select(mask: u16, set: Self, clear: Self) -> Self { Self(_mm512_mask_blend_ps(mask, clear.0, set.0)) }
        fn keep(self, mask: u16) -> Self { Self(_mm512_maskz_mov_ps(mask, self.0)) }
        fn flip(self, signs: Self) -> Self { Self(_mm512_xor_ps(self.0, signs.0)) }
        fn at_least(self, floor: Self) -> Self { Self(_mm512_max_ps(floor.0, self.0)) }
        fn abs(self) -> Self { Self(_mm512_abs_ps(self.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_ps(self.0)) }
        fn zip(a: Self, b: Self) -> [Self; 2] {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [Self(_mm512_permutex2var_ps(a.0, low, b.0)), Self(_mm512_permutex2var_ps(a.0, high, b.0))]
        }
        fn unzip(low: Self, high: Self) -> [Self; 2] {
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
            [Self(_mm512_permutex2var_ps(low.0, even, high.0)), Self(_mm512_permutex2var_ps(low.0, odd, high.0))]
        }
    }

    inlined! {
        fn mask(bits: u32) -> u16 { bits as u16 }
        fn any(mask: u16) -> bool { mask != 0 }
    }
}

// SAFETY: the type transparently wraps `WIDTH` floats, and each access keeps to its lanes.
unsafe impl Lanes for F64 {
    type Float = f64;
    type Mask = u8;
    type Single = F32;
    const WIDTH: usize = 8;

    accesses! {
        unsafe fn load_first(from: *const f64, count: usize) -> Self {
            Self(_mm512_maskz_loadu_pd(low_bits(count) as u8, from))
        }
        unsafe fn store_first(self, to: *mut f64, count: usize) {
            _mm512_mask_storeu_pd(to, low_bits(count) as u8, self.0)
        }
        unsafe fn expand(from: *const f64, bits: u32) -> Self {
            Self(_mm512_mask_expandloadu_pd(_mm512_castps_pd(hidden_zero()), bits as u8, from))
        }
    }

    detected! {
        fn splat(value: f64) -> Self { Self(_mm512_set1_pd(value)) }
        fn widen(single: F32) -> Self { Self(_mm512_cvtps_pd(_mm512_castps512_ps256(single.0))) }
        fn spread(self, bits: u32) -> Self { Self(_mm512_mask_expand_pd(_mm512_castps_pd(hidden_zero()), bits as u8, self.0)) }
        fn less(self, other: Self) -> u8 { _mm512_cmp_pd_mask::<_CMP_LT_OQ>(self.0, other.0) }
        fn at_most(self, other: Self) -> u8 { _mm512_cmp_pd_mask::<_CMP_LE_OQ>(self.0, other.0) }
        fn equals(self, other: Self) -> u8 { _mm512_cmp_pd_mask::<_CMP_EQ_OQ>(self.0, other.0) }
        fn select(mask: u8, set: Self, clear: Self) -> Self { Self(_mm512_mask_blend_pd(mask, clear.0, set.0)) }
        fn keep(self, mask: u8) -> Self { Self(_mm512_maskz_mov_pd(mask, self.0)) }
        fn flip(self, signs: Self) -> Self { Self(_mm512_xor_pd(self.0, signs.0)) }
        fn at_least(self, floor: Self) -> Self { Self(_mm512_max_pd(floor.0, self.0)) }
        fn abs(self) -> Self { Self(_mm512_abs_pd(self.0)) }
        fn sqrt(self) -> Self { Self(_mm512_sqrt_pd(self.0)) }
        fn zip(a: Self, b: Self) -> [Self; 2] {
            let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
            let high = _mm512_add_epi64(low, _mm512_set1_epi64(4));
            [Self(_mm512_permutex2var_pd(a.0, low, b.0)), Self(_mm512_permutex2var_pd(a.0, high, b.0))]
        }
        fn unzip(low: Self, high: Self) -> [Self; 2] {
            let even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
            let odd = _mm512_add_epi64(even, _mm512_set1_epi64(1));
            [Self(_mm512_permutex2var_pd(low.0, even, high.0)), Self(_mm512_permutex2var_pd(low.0, odd, high.0))]
        }
    }

    inlined! {
        fn mask(bits: u32) -> u8 { bits as u8 }
        fn any(mask: u8) -> bool { mask != 0 }
    }
}
