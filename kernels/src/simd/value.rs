//! How the plain values in a caller's slices become lanes, and back.

use core::convert::identity;
use core::fmt::Debug;

use bytemuck::Pod;

use super::lanes::{Float, Isa, Lanes};
use super::portable::{F32Pair, F64Pair};
use super::transpose::{load_records, store_records};

impl Float for f32 {
    type On<I: Isa> = I::F32;
    type Pair = F32Pair;
}

impl Float for f64 {
    type On<I: Isa> = I::F64;
    type Pair = F64Pair;
}

/// The vector that a value is computed in on a back end.
pub type LanesOf<V, I> = <<V as Value>::Float as Float>::On<I>;

/// An element of a slice of values. Lanes that are not read are zero.
///
/// # Safety
/// Each read or write touches only the values that its own docs name.
pub unsafe trait Value: Pod + Debug + Send + Sync {
    /// The float that it is computed in.
    type Float: Float;
    /// One value per lane.
    type Planes<I: Isa>: Copy + AsMut<[LanesOf<Self, I>]>;

    /// `plane` in every plane.
    fn splat<I: Isa>(plane: LanesOf<Self, I>) -> Self::Planes<I>;
    /// Reads values into the first `count` lanes.
    ///
    /// # Safety
    /// `count <= WIDTH` values are readable.
    unsafe fn read<I: Isa>(from: *const Self, count: usize) -> Self::Planes<I>;
    /// Reads consecutive values into the lanes in `bits`.
    ///
    /// # Safety
    /// `bits < 1 << WIDTH`, and one value is readable for each set bit.
    unsafe fn read_spread<I: Isa>(from: *const Self, bits: u32) -> Self::Planes<I>;
    /// Writes the first `count` lanes.
    ///
    /// # Safety
    /// `count <= WIDTH` values are writable.
    unsafe fn write<I: Isa>(planes: Self::Planes<I>, to: *mut Self, count: usize);
}

/// A value that fills one lane, with what converts a vector after a load and before a store.
macro_rules! one_lane {
    ($($value:ident as $float:ident in $lanes:ident: $loaded:expr, $stored:expr;)+) => {$(
        // SAFETY: a value has the size of the float that it is loaded as.
        unsafe impl Value for $value {
            type Float = $float;
            type Planes<I: Isa> = [I::$lanes; 1];

            #[inline(always)]
            fn splat<I: Isa>(plane: I::$lanes) -> Self::Planes<I> {
                [plane; 1]
            }

            accesses! {
                unsafe fn read<I>(from: *const Self, count: usize) -> Self::Planes<I> {
                    [$loaded(Lanes::load_some(from.cast(), count))]
                }
                unsafe fn read_spread<I>(from: *const Self, bits: u32) -> Self::Planes<I> {
                    [$loaded(Lanes::expand(from.cast(), bits))]
                }
                unsafe fn write<I>(planes: Self::Planes<I>, to: *mut Self, count: usize) {
                    $stored(planes[0]).store_some(to.cast(), count)
                }
            }
        }
    )+};
}

one_lane! {
    f32 as f32 in F32: identity, identity;
    f64 as f64 in F64: identity, identity;
    u32 as f32 in F32: identity, identity;
    i32 as f64 in F64: I::from_integers, rounded::<I>;
}

/// Rounds half away from zero and saturates, with NaN giving 0.
#[inline(always)]
fn rounded<I: Isa>(x: I::F64) -> I::F32 {
    let (lowest, highest) = (I::F64::splat(i32::MIN.into()), I::F64::splat(i32::MAX.into()));
    let x = x + I::F64::splat(0.5f64.next_down()).negate_where(x.less(Lanes::zero()));
    let x = I::F64::select(highest.less(x), highest, x).at_least(lowest);
    I::to_integers(x.keep(x.equals(x)))
}

// SAFETY: a value is one record of `N` floats.
unsafe impl<const N: usize> Value for [f32; N] {
    type Float = f32;
    type Planes<I: Isa> = [I::F32; N];

    #[inline(always)]
    fn splat<I: Isa>(plane: I::F32) -> Self::Planes<I> {
        const { assert!(N.is_multiple_of(2), "only an even number of floats can be transposed") };
        [plane; N]
    }

    accesses! {
        unsafe fn read<I>(from: *const Self, count: usize) -> Self::Planes<I> { load_records(from.cast(), count) }
        unsafe fn read_spread<I>(from: *const Self, bits: u32) -> Self::Planes<I> {
            let mut planes = Self::read::<I>(from, bits.count_ones() as usize);
            for plane in 0..N {
                planes[plane] = planes[plane].spread(bits);
            }
            planes
        }
        unsafe fn write<I>(planes: Self::Planes<I>, to: *mut Self, count: usize) {
            store_records(planes, to.cast(), count)
        }
    }
}
