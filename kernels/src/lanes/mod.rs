//! Back ends: how a vector is loaded, masked and added.
//!
//! Every operation here is exact or correctly rounded, so each lane holds the same bits on every
//! back end. `Avx2` and `Avx512` are named only by the entry wrappers in `dispatch`, so code that
//! is generic over them runs only after their features were detected; their `unsafe` rests on that.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Sub};

use bytemuck::Pod;

/// Implements operators for a vector type with one intrinsic each.
#[cfg(target_arch = "x86_64")]
macro_rules! operators {
    ($vector:ident: $($trait:ident $method:ident $intrinsic:ident),+) => {$(
        impl core::ops::$trait for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: this type is used only where its features were detected.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}

/// Defines always-inlined methods whose bodies need only the back end's CPU features.
#[cfg(target_arch = "x86_64")]
macro_rules! detected {
    ($(fn $name:ident $(<const $constant:ident: usize>)? ($($argument:tt)*) -> $output:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name $(<const $constant: usize>)? ($($argument)*) -> $output {
            // SAFETY: this type is used only where its features were detected.
            unsafe { $body }
        }
    )+};
}

/// Defines always-inlined `unsafe` methods that touch exactly the memory that their trait names.
macro_rules! accesses {
    ($(unsafe fn $name:ident $(<$isa:ident>)? ($($argument:tt)*) $(-> $output:ty)? $body:block)+) => {$(
        #[inline(always)]
        unsafe fn $name $(<$isa: Isa>)? ($($argument)*) $(-> $output)? {
            // SAFETY: the caller vouches for the memory, and any features were detected.
            unsafe { $body }
        }
    )+};
}
pub(crate) use accesses;

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
mod scalar;
pub(crate) mod transpose;

#[cfg(target_arch = "x86_64")]
pub(crate) use {avx2::Avx2, avx512::Avx512};
pub(crate) use {portable::HAS_VECTORS, portable::Portable, scalar::Scalar};

/// A back end.
pub(crate) trait Isa {
    type F32: Lanes<Float = f32>;
    type F64: Integers;
    type Columns: Columns;

    /// Bit `i` says whether `channels[i + 1]` is linked to `channels[i]`. There are at most 33.
    #[inline(always)]
    fn links(channels: &[u16], link: Link) -> u32 {
        scalar::links(channels, link)
    }
}

/// How a channel continues the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    /// It is the next one.
    Consecutive,
    /// It is higher, and in the same aligned group of this many, a power of two.
    RisingWithin(u16),
}

/// `f32` or `f64`.
pub(crate) trait Float: Pod + Lanes<Float = Self> {
    /// This float's vector on a back end.
    type On<I: Isa>: Lanes<Float = Self>;
}

impl Float for f32 {
    type On<I: Isa> = I::F32;
}

impl Float for f64 {
    type On<I: Isa> = I::F64;
}

/// A vector of floats. Pointers need only their element's alignment; `bits` has a bit per lane.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    type Float: Float;
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + BitXor<Output = Self::Mask>
        + Not<Output = Self::Mask>;
    /// The same back end's `f32` vector, which has at least as many lanes.
    type Single: Lanes<Float = f32>;
    const WIDTH: usize;
    /// Whether `gather`, `scatter` and `unrepeated` are single instructions.
    const HAS_SCATTER: bool = false;

    fn splat(value: f64) -> Self;
    /// The low lanes of `single`, widened.
    fn widen(single: Self::Single) -> Self;

    /// # Safety
    /// `WIDTH` floats are readable.
    unsafe fn load(from: *const Self::Float) -> Self;
    /// # Safety
    /// `WIDTH` floats are writable.
    unsafe fn store(self, to: *mut Self::Float);
    /// Fills the first `count` lanes, and the others with zero.
    /// # Safety
    /// `count <= WIDTH` floats are readable.
    unsafe fn load_first(from: *const Self::Float, count: usize) -> Self;
    /// # Safety
    /// `count <= WIDTH` floats are writable.
    unsafe fn store_first(self, to: *mut Self::Float, count: usize);
    /// Moves the low lanes, in order, to the lanes in `bits`; the others become zero.
    fn spread(self, bits: u32) -> Self;

    /// Reads consecutive floats into the lanes in `bits`; the others are zero.
    /// # Safety
    /// `bits < 1 << WIDTH`, and one float is readable for each set bit.
    #[inline(always)]
    unsafe fn expand(from: *const Self::Float, bits: u32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::load_first(from, bits.count_ones() as usize) }.spread(bits)
    }

    /// The mask of the low `WIDTH` bits.
    fn mask(bits: u32) -> Self::Mask;
    fn any(mask: Self::Mask) -> bool;
    // Every comparison is false for NaN.
    fn less(self, other: Self) -> Self::Mask;
    fn at_most(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, set: Self, clear: Self) -> Self;
    /// `self` where `mask` is set, and +0.0 elsewhere.
    fn keep(self, mask: Self::Mask) -> Self;
    /// Flips the sign of each lane whose sign in `signs` (±0.0) is negative.
    fn flip(self, signs: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// `a0 b0 a1 b1 …` over two vectors.
    fn zip(a: Self, b: Self) -> [Self; 2];
    /// The inverse of `zip`.
    fn unzip(low: Self, high: Self) -> [Self; 2];

    /// Reads `base[channels[lane] * stride]` into each lane in `bits`.
    /// # Safety
    /// `HAS_SCATTER` holds, and for each set bit the channel and its float are readable.
    unsafe fn gather(
        _base: *const Self::Float,
        _channels: *const u16,
        _stride: usize,
        _bits: u32,
    ) -> Self {
        unreachable!("this back end has no scatter")
    }

    /// Writes each lane in `bits` to `base[channels[lane] * stride]`.
    /// # Safety
    /// As `gather`, and the floats are writable.
    unsafe fn scatter(
        self,
        _base: *mut Self::Float,
        _channels: *const u16,
        _stride: usize,
        _bits: u32,
    ) {
        unreachable!("this back end has no scatter")
    }

    /// The lanes in `bits` whose channel is in no lower lane of `bits`.
    /// # Safety
    /// `HAS_SCATTER` holds, and for each set bit the channel is readable.
    unsafe fn unrepeated(_channels: *const u16, _bits: u32) -> u32 {
        unreachable!("this back end has no scatter")
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn all() -> Self::Mask {
        Self::mask(low_bits(Self::WIDTH))
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self.flip(Self::splat(-0.0))
    }

    #[inline(always)]
    fn negate_where(self, mask: Self::Mask) -> Self {
        self.flip(Self::splat(-0.0).keep(mask))
    }

    /// Each lane's sign, as ±0.0.
    #[inline(always)]
    fn signs(self) -> Self {
        self.flip(self.abs())
    }

    #[inline(always)]
    fn is_zero_or_nan(self) -> Self::Mask {
        !Self::zero().less(self.abs())
    }

    /// The larger, or `self` if either is NaN.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        Self::select(self.less(floor), floor, self)
    }

    /// `load` or `load_first`, whichever `count` needs.
    /// # Safety
    /// `count <= WIDTH` floats are readable.
    #[inline(always)]
    unsafe fn load_some(from: *const Self::Float, count: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            if count == Self::WIDTH { Self::load(from) } else { Self::load_first(from, count) }
        }
    }

    /// `store` or `store_first`, whichever `count` needs.
    /// # Safety
    /// `count <= WIDTH` floats are writable.
    #[inline(always)]
    unsafe fn store_some(self, to: *mut Self::Float, count: usize) {
        // SAFETY: the caller's promise.
        unsafe { if count == Self::WIDTH { self.store(to) } else { self.store_first(to, count) } }
    }

    /// Reads `count` weights, widened; the other lanes are zero.
    /// # Safety
    /// `count <= WIDTH` weights are readable.
    #[inline(always)]
    unsafe fn load_weights(from: *const f32, count: usize) -> Self {
        // SAFETY: the caller's promise, and `Single` is at least as wide.
        Self::widen(unsafe { Self::Single::load_some(from, count) })
    }
}

/// Conversion between `f64` lanes and `i32`s, which travel as the bits of an `f32` vector.
pub(crate) trait Integers: Lanes<Float = f64> {
    fn from_integers(single: Self::Single) -> Self;
    /// Truncates lanes that are within the range of `i32`.
    fn to_integers(self) -> Self::Single;
}

/// One or more columns of a 4×4 matrix.
pub(crate) trait Columns: Copy + Add<Output = Self> + Mul<Output = Self> {
    const COUNT: usize;

    /// # Safety
    /// `COUNT` columns are readable.
    unsafe fn read(from: *const [f32; 4]) -> Self;
    /// # Safety
    /// `COUNT` columns are writable.
    unsafe fn write(self, to: *mut [f32; 4]);
    /// Every column is `column`.
    fn repeat(column: &[f32; 4]) -> Self;
    /// Fills each column with its own element `ROW`.
    fn row<const ROW: usize>(self) -> Self;
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// Asks for every cache line of `slice`, in order.
#[inline(always)]
pub(crate) fn prefetch_all<T>(slice: &[T]) {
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

/// The low `count <= 32` bits.
#[inline(always)]
pub(crate) const fn low_bits(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// For each mask of `N` lanes, the source lane that `spread` moves to each set lane.
const fn spread_table<const N: usize, const MASKS: usize>() -> [[u8; N]; MASKS] {
    let mut table = [[0; N]; MASKS];
    let mut bits = 0;
    while bits < MASKS {
        let mut lane = 0;
        while lane < N {
            if bits >> lane & 1 == 1 {
                table[bits][lane] = (bits as u32 & low_bits(lane)).count_ones() as u8;
            }
            lane += 1;
        }
        bits += 1;
    }
    table
}
