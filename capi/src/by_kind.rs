//! Objects whose kind of value is chosen at run time.

use blendlane::pose::Transform;
use blendlane::{Angle, Discrete, Kind, Rotation};

/// One tier, for every kind.
pub trait Tier {
    type Of<K: Kind>;
}

pub enum ByKind<T: Tier> {
    F32(T::Of<f32>),
    F64(T::Of<f64>),
    I32(T::Of<i32>),
    Rotation(T::Of<Rotation>),
    Angle(T::Of<Angle>),
    Discrete(T::Of<Discrete>),
    Transform(T::Of<Transform>),
}

/// Calls the `@` arm of a macro with each kind, and its number in C.
macro_rules! with_kinds {
    ($macro:ident!($($given:tt)*)) => {
        $macro!(@ $($given)*; 0 F32 1 F64 2 I32 3 Rotation 4 Angle 5 Discrete 6 Transform)
    };
}

/// Evaluates `$make` as the object of the kind that C names.
macro_rules! new_by_kind {
    (@ $given:expr, $make:expr; $($number:literal $kind:ident)+) => {
        match $given {
            $($number => ByKind::$kind($make),)+
            other => return Err($crate::args::unknown("kind", other, "BlendlaneKind")),
        }
    };
    ($($given:tt)*) => { with_kinds!(new_by_kind!($($given)*)) };
}

/// Evaluates the body with the typed object, from which `Values::get` infers the type of a `void *`.
/// A second parameter is a function that wraps another object of the same kind.
macro_rules! by_kind {
    (@ $any:expr, |$object:ident, $wrap:ident| $body:expr; $($number:literal $kind:ident)+) => {
        match $any { $(ByKind::$kind($object) => { let $wrap = ByKind::$kind; $body })+ }
    };
    (@ $any:expr, |$object:ident| $body:expr; $($number:literal $kind:ident)+) => {
        match $any { $(ByKind::$kind($object) => $body,)+ }
    };
    ($($given:tt)*) => { with_kinds!(by_kind!($($given)*)) };
}

/// As `by_kind`, for two objects that must be of one kind.
macro_rules! by_same_kind {
    (@ $both:expr, |$first:ident, $second:ident| $body:expr; $($number:literal $kind:ident)+) => {
        match $both {
            $((ByKind::$kind($first), ByKind::$kind($second)) => $body,)+
            _ => return Err($crate::status::Status::BAD_VALUE.because(concat!(
                "`", stringify!($second), "` is of another kind than `", stringify!($first), "`"
            ))),
        }
    };
    ($($given:tt)*) => { with_kinds!(by_same_kind!($($given)*)) };
}
