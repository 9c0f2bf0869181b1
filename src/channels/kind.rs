//! The kinds of value that channels hold.

use core::fmt::Debug;

use blendlane_kernels as kernels;
#[doc(inline)]
pub use blendlane_kernels::{Angle, Discrete, Rotation};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

use crate::pose::Transform;

/// No part of the public API, though a bound on `Kind` lets other crates reach its items.
pub(crate) mod sealed {
    pub trait Sealed {
        /// The kind's rule and entry points in the kernels. Its values have the layout of ours.
        #[doc(hidden)]
        type Rule: blendlane_kernels::Kind;
        /// Its id in a `Registry`, and in C.
        #[doc(hidden)]
        const ID: u8;
    }
}

/// A kind of value, which decides how inputs are averaged and added: `f32`, `f64`, `i32`,
/// [`Rotation`], [`Angle`], [`Discrete`] or [`Transform`]. It cannot be implemented elsewhere.
///
/// `i32` blends as `f64`, then rounds to the nearest (half away from zero) and saturates. A
/// `Transform` blends as a pose's joint does.
pub trait Kind: sealed::Sealed + Clone + Debug + Send + Sync + 'static {
    /// What slices of this kind hold.
    type Value: Pod + Debug + Default + PartialEq + Send + Sync;
}

macro_rules! kinds {
    ($($id:literal $kind:ty: $value:ty as $kernel:ty),+) => {$(
        impl sealed::Sealed for $kind {
            type Rule = $kernel;
            const ID: u8 = $id;
        }

        impl Kind for $kind {
            type Value = $value;
        }
    )+};
}

kinds! {
    0 f32: f32 as kernels::Number<f32>,
    1 f64: f64 as kernels::Number<f64>,
    2 i32: i32 as kernels::Number<i32>,
    3 Rotation: [f32; 4] as Rotation,
    4 Angle: f32 as Angle,
    5 Discrete: u32 as Discrete,
    6 Transform: Transform as kernels::Transform
}

/// What the kernels take for a value of kind `K`.
pub(crate) type KernelValue<K> = <<K as sealed::Sealed>::Rule as kernels::Rule>::Value;

/// With no `initial`, `out` holds the initial values.
#[inline]
pub(crate) fn output<'a, K: Kind>(
    initial: Option<&'a [K::Value]>,
    out: &'a mut [K::Value],
) -> kernels::Output<'a, KernelValue<K>> {
    kernels::Output { initial: initial.map(cast_slice), out: cast_slice_mut(out) }
}
