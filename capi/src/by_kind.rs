//! Objects whose kind of value is chosen at run time.

use blendlane::pose::Transform;
use blendlane::{Angle, Discrete, Kind, Rotation};

/// One tier, for every kind.
pub(crate) trait Tier {
    type Of<K: Kind>: std::fmt::Debug;
}

#[derive(Debug)]
pub(crate) enum ByKind<T: Tier> {
    F32(T::Of<f32>),
    F64(T::Of<f64>),
    I32(T::Of<i32>),
    Rotation(T::Of<Rotation>),
    Angle(T::Of<Angle>),
    Discrete(T::Of<Discrete>),
    Transform(T::Of<Transform>),
}

/// Evaluates `$make` as the object of the kind that C names.
macro_rules! new_by_kind {
    ($kind:expr, $make:expr) => {
        match $kind {
            $crate::inputs::BlendlaneKind::F32 => ByKind::F32($make),
            $crate::inputs::BlendlaneKind::F64 => ByKind::F64($make),
            $crate::inputs::BlendlaneKind::I32 => ByKind::I32($make),
            $crate::inputs::BlendlaneKind::ROTATION => ByKind::Rotation($make),
            $crate::inputs::BlendlaneKind::ANGLE => ByKind::Angle($make),
            $crate::inputs::BlendlaneKind::DISCRETE => ByKind::Discrete($make),
            $crate::inputs::BlendlaneKind::TRANSFORM => ByKind::Transform($make),
            other => return Err($crate::args::unknown("kind", other.0, "BlendlaneKind")),
        }
    };
}

/// Evaluates the body with the typed object, from which `cast()` infers the type of a `void *`.
/// A second parameter is a function that wraps another object of the same kind.
macro_rules! by_kind {
    ($any:expr, |$object:ident $(, $wrap:ident)?| $body:expr) => {
        match $any {
            ByKind::F32($object) => { $(let $wrap = ByKind::F32;)? $body }
            ByKind::F64($object) => { $(let $wrap = ByKind::F64;)? $body }
            ByKind::I32($object) => { $(let $wrap = ByKind::I32;)? $body }
            ByKind::Rotation($object) => { $(let $wrap = ByKind::Rotation;)? $body }
            ByKind::Angle($object) => { $(let $wrap = ByKind::Angle;)? $body }
            ByKind::Discrete($object) => { $(let $wrap = ByKind::Discrete;)? $body }
            ByKind::Transform($object) => { $(let $wrap = ByKind::Transform;)? $body }
        }
    };
}

/// As `by_kind`, for two objects that must be of one kind.
macro_rules! by_same_kind {
    ($both:expr, |$first:ident, $second:ident| $body:expr) => {
        by_same_kind!($both, $first, $second, $body, F32 F64 I32 Rotation Angle Discrete Transform)
    };
    ($both:expr, $first:ident, $second:ident, $body:expr, $($kind:ident)+) => {
        match $both {
            $((ByKind::$kind($first), ByKind::$kind($second)) => $body,)+
            _ => return Err(BlendlaneStatus::BAD_VALUE.because(concat!(
                "`", stringify!($second), "` is of another kind than `", stringify!($first), "`"
            ))),
        }
    };
}

pub(crate) use {by_kind, by_same_kind, new_by_kind};
