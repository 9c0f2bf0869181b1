//! What a back end provides: how a vector is loaded, masked and added.
//!
//! Every operation is exact or correctly rounded, so each lane holds the same bits on every back end.

use core::fmt::Debug;
use core::mem::transmute_copy;
use core::ops::{Add, BitAnd, BitXor, Div, Mul, Sub};

use bytemuck::Pod;

use super::bits::low_bits;
use super::fields::{KeyWindows, NumberTable};

/// Work that is written once for every back end.
pub trait Kernel<Output = ()>: Sized {
    /// Implementations are `#[inline(always)]`, so that they get the entry wrapper's CPU features.
    fn run<I: Isa>(self) -> Output;
}

/// A back end.
///
/// # Safety
/// `consecutive` sets no bit for a pair of channels that is absent or not consecutive.
pub unsafe trait Isa {
    type F32: Lanes<Float = f32>;
    type F64: Lanes<Float = f64>;
    type MatrixColumns: MatrixColumns;

    /// Decodes two components' keys in two `rows`, mixes them by integer `weights`, which is exact,
    /// and rounds to floats. The vector starts at joint `first` of the eight that `groups[0]` has,
    /// and only a vector of 16 reaches the second group.
    /// # Safety
    /// Each window is readable in both rows, and `first` is a multiple of the width below 8.
    unsafe fn mix_keys(
        rows: [*const u8; 2],
        groups: [KeyWindows; 2],
        first: usize,
        weights: [i16; 2],
    ) -> [Self::F32; 2];

    /// Decodes four numbers from `(1 − share)` of their words in one window and `share` of those in
    /// the other.
    /// # Safety
    /// Both windows are readable.
    unsafe fn mix_numbers(
        windows: [*const u8; 2],
        table: &NumberTable,
        has_floats: bool,
        share: f32,
    ) -> [f32; 4];

    /// Writes each lane of `planes` as four floats, at `to + 16·(lane % 4) + 4·(lane / 4)`. That
    /// order needs no shuffle across 128 bits.
    /// # Safety
    /// Those floats are writable.
    unsafe fn store_rows(planes: [Self::F32; 4], to: *mut f32);

    /// Bit `i` says whether `channels[i + 1]` is `channels[i] + 1`. There are at most 33 channels.
    fn consecutive(channels: &[u16]) -> u32;

    inlined! {
        /// The low lanes of `bits`, which hold `i32`s.
        fn from_integers(bits: Self::F32) -> Self::F64 { bits.converted(|bits| f64::from(bits.to_bits() as i32)) }
        /// Truncates lanes that are within the range of `i32`, and gives their bits.
        fn to_integers(lanes: Self::F64) -> Self::F32 { lanes.converted(|lane| f32::from_bits(lane as i32 as u32)) }
    }
}

/// `f32` or `f64`.
pub trait Float: Pod + From<f32> + Debug + Send + Sync + Lanes<Float = Self> {
    /// This float's vector on a back end.
    type On<I: Isa>: Lanes<Float = Self>;
    /// The narrowest vector that holds two of these, or just one where there is no `wide`.
    type Pair: Lanes<Float = Self>;
}

/// A vector of floats. Pointers need only their element's alignment; `bits` has a bit per lane.
///
/// # Safety
/// The type has the layout of `[f32; WIDTH]` or `[f64; WIDTH]`, apart from its alignment. `WIDTH`
/// divides 16 and is at most that of `Single`. Each load or store touches only the floats that its
/// own docs name.
pub unsafe trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    type Float: Float;
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitXor<Output = Self::Mask>;
    /// The same back end's `f32` vector, which has at least as many lanes.
    type Single: Lanes<Float = f32>;
    const WIDTH: usize;

    fn splat(value: f64) -> Self;

    /// Uses no intrinsic, so a helper that calls it need not be `#[inline(always)]`.
    /// # Safety
    /// `WIDTH` floats are readable.
    #[inline(always)]
    unsafe fn load(from: *const Self::Float) -> Self {
        // SAFETY: the type is just those floats.
        unsafe { from.cast::<Self>().read_unaligned() }
    }
    /// # Safety
    /// `WIDTH` floats are writable.
    #[inline(always)]
    unsafe fn store(self, to: *mut Self::Float) {
        // SAFETY: the type is just those floats.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }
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
        // SAFETY: a float is readable for each set bit, and at most `WIDTH` bits are set.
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

    inlined! {
        fn zero() -> Self { const { constant(0.0) } }
        fn negative_zero() -> Self { const { constant(-0.0) } }
        fn one() -> Self { const { constant(1.0) } }
        fn all() -> Self::Mask { Self::mask(low_bits(Self::WIDTH)) }
        fn negated(self) -> Self { self.flip(Self::negative_zero()) }
        fn negate_where(self, mask: Self::Mask) -> Self { self.flip(Self::negative_zero().keep(mask)) }
        /// Each lane's sign, as ±0.0.
        fn signs(self) -> Self { self.flip(self.abs()) }
        /// False for NaN.
        fn is_nonzero(self) -> Self::Mask { Self::zero().less(self.abs()) }
        fn is_zero_or_nan(self) -> Self::Mask { self.is_nonzero() ^ Self::all() }
        /// The larger, or `self` if either is NaN.
        fn at_least(self, floor: Self) -> Self { Self::select(self.less(floor), floor, self) }
        /// `self / divisor`, for planes side by side. The compiler would put two scalar divisions in
        /// one vector, whose spare lanes raise the invalid flag.
        fn over(self, divisor: Self) -> Self {
            if Self::WIDTH == 1 { core::hint::black_box(self / divisor) } else { self / divisor }
        }
    }

    /// `load` or `load_first`, whichever `count` needs.
    /// # Safety
    /// `count <= WIDTH` floats are readable.
    #[inline(always)]
    unsafe fn load_some(from: *const Self::Float, count: usize) -> Self {
        // SAFETY: both branches read the `count` floats that are readable.
        unsafe {
            if count == Self::WIDTH { Self::load(from) } else { Self::load_first(from, count) }
        }
    }

    /// `store` or `store_first`, whichever `count` needs.
    /// # Safety
    /// `count <= WIDTH` floats are writable.
    #[inline(always)]
    unsafe fn store_some(self, to: *mut Self::Float, count: usize) {
        // SAFETY: both branches write the `count` floats that are writable.
        unsafe { if count == Self::WIDTH { self.store(to) } else { self.store_first(to, count) } }
    }

    /// The low lanes of `single`, widened.
    #[inline(always)]
    fn widen(single: Self::Single) -> Self {
        if size_of::<Self::Float>() == size_of::<f32>() {
            // SAFETY: both are vectors of `f32`, and `Single` has at least as many lanes.
            return unsafe { transmute_copy(&single) };
        }
        single.converted(Self::Float::from)
    }

    /// `convert` of each lane that both types have, and zeros. The compiler does not vectorise it,
    /// so the wide back ends use their own instructions instead.
    #[inline]
    fn converted<To: Lanes>(self, convert: impl Fn(Self::Float) -> To::Float) -> To {
        let mut to = To::zero();
        let (from, lanes) =
            ((&raw const self).cast::<Self::Float>(), (&raw mut to).cast::<To::Float>());
        for lane in 0..Self::WIDTH.min(To::WIDTH) {
            // SAFETY: each type has the layout of an array of its lanes.
            unsafe { *lanes.add(lane) = convert(*from.add(lane)) };
        }
        to
    }

    /// Reads `count` weights, widened; the other lanes are zero.
    /// # Safety
    /// `count <= WIDTH` weights are readable.
    #[inline(always)]
    unsafe fn load_weights(from: *const f32, count: usize) -> Self {
        // SAFETY: `count` weights are readable, and `Single` is at least as wide as `Self`.
        Self::widen(unsafe { Self::Single::load_some(from, count) })
    }
}

/// `splat` at compile time, which leaves the optimiser nothing to inline and fold.
const fn constant<L: Lanes>(value: f64) -> L {
    // SAFETY: `Lanes` requires a type of at most 16 `f32`s or 16 `f64`s.
    unsafe {
        if size_of::<L::Float>() == size_of::<f32>() {
            transmute_copy(&[value as f32; 16])
        } else {
            transmute_copy(&[value; 16])
        }
    }
}

/// One or more columns of a 4×4 matrix.
///
/// # Safety
/// `COUNT` divides 4, and the type has the layout of that many columns, apart from its alignment.
pub unsafe trait MatrixColumns: Copy + Add<Output = Self> + Mul<Output = Self> {
    const COUNT: usize;

    /// Every column is `column`.
    fn repeat(column: &[f32; 4]) -> Self;
    /// Fills each column with its own element `ROW`.
    fn row<const ROW: usize>(self) -> Self;
    /// Fills each of the columns from number `part · COUNT` with its element of `row`.
    fn from_row(row: &[f32; 4], part: usize) -> Self;
}
