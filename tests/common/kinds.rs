//! For each kind of value: how to make some, and how to judge a result by the model.

use std::f64::consts::{PI, TAU};

use blendlane::pose::Transform;
use blendlane::{Angle, Discrete, Kind, Mode, Rotation};
use fastrand::Rng;

use super::quat;
use super::rule::{self, Term};

pub trait Tested: Kind {
    const MODES: &[Mode] = Mode::ALL;
    /// Values that are not finite, or lie at the edge of the type.
    const AWKWARD: &[Self::Value];

    fn ordinary(rng: &mut Rng) -> Self::Value;

    /// What a blend gives when it passes `value` through: a number's zero loses its sign.
    fn as_result(value: Self::Value) -> Self::Value {
        value
    }

    /// Whether `result` is what the model gives, or `None` if the rule leaves it open.
    fn agrees(
        result: Self::Value,
        initial: Self::Value,
        terms: &[Term<Self::Value>],
        threshold: f64,
    ) -> Option<bool>;

    /// The value with any NaN made the same NaN.
    fn without_payload(value: Self::Value) -> Self::Value {
        value
    }

    /// A value that is awkward with the chance `awkward`.
    fn value(rng: &mut Rng, awkward: f32) -> Self::Value {
        if rng.f32() < awkward { pick(rng, Self::AWKWARD) } else { Self::ordinary(rng) }
    }

    fn values(rng: &mut Rng, count: usize, awkward: f32) -> Vec<Self::Value> {
        (0..count).map(|_| Self::value(rng, awkward)).collect()
    }
}

pub const IGNORED_WEIGHTS: [f32; 3] = [0.0, -0.0, f32::NAN];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Quarters make ties, and totals that meet the threshold exactly.
pub fn weight(rng: &mut Rng, awkward: f32) -> f32 {
    if rng.f32() < awkward {
        return pick(rng, &[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0, 1e-42, 1e6]);
    }
    if rng.bool() { rng.i8(-2..=6) as f32 / 4.0 } else { rng.f32() * 1.2 - 0.1 }
}

#[track_caller]
pub fn assert_same_bits<K: Tested>(actual: &[K::Value], expected: &[K::Value], what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    if bytemuck::cast_slice::<_, u8>(actual) == bytemuck::cast_slice::<_, u8>(expected) {
        return;
    }
    for (channel, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            bytemuck::bytes_of(&K::without_payload(actual))
                == bytemuck::bytes_of(&K::without_payload(expected)),
            "{what}: channel {channel} is {actual:?}, not {expected:?}"
        );
    }
}

pub fn as_results<K: Tested>(values: &[K::Value]) -> Vec<K::Value> {
    values.iter().map(|&value| K::as_result(value)).collect()
}

pub fn map_terms<V: Copy, W>(terms: &[Term<V>], map: impl Fn(V) -> W) -> Vec<Term<W>> {
    terms.iter().map(|&(mode, value, weight)| (mode, map(value), weight)).collect()
}

/// The model's number, and the size that it would have if nothing cancelled, which scales rounding.
pub fn number_and_size<V: Copy + Into<f64>>(
    initial: V,
    terms: &[Term<V>],
    threshold: f64,
) -> (f64, f64) {
    let size = |value: V| if value.into().is_finite() { value.into().abs() } else { 0.0 };
    let sizes: Vec<_> = terms
        .iter()
        .map(|&(mode, v, w)| (mode, size(v), if mode == Mode::Additive { w.abs() } else { w }))
        .collect();
    (
        rule::number(initial.into(), &map_terms(terms, Into::into), threshold),
        rule::number(size(initial), &sizes, threshold) + size(initial) + 1e-30,
    )
}

/// A result that the model says is spoilt must not look like a good one.
pub fn close(actual: f64, expected: f64, tolerance: f64) -> bool {
    if expected.is_finite() { (actual - expected).abs() <= tolerance } else { !actual.is_finite() }
}

macro_rules! floats {
    ($($float:ident),+) => {$(
        impl Tested for $float {
            const AWKWARD: &[Self] =
                &[$float::NAN, $float::INFINITY, $float::NEG_INFINITY, 0.0, -0.0, 1e-41, -1e20];

            fn as_result(value: Self) -> Self {
                value + 0.0
            }

            fn ordinary(rng: &mut Rng) -> Self {
                (rng.f64() * 200.0 - 100.0) as Self
            }

            fn agrees(result: Self, initial: Self, terms: &[Term<Self>], threshold: f64) -> Option<bool> {
                let (expected, size) = number_and_size(initial, terms, threshold);
                let steps = (terms.len() + 4) as f64;
                Some(close(result.into(), expected, steps * f64::from(Self::EPSILON) * size))
            }

            fn without_payload(value: Self) -> Self {
                if value.is_nan() { Self::NAN } else { value }
            }
        }
    )+};
}

floats!(f32, f64);

impl Tested for i32 {
    const AWKWARD: &[Self] = &[i32::MIN, i32::MAX, 0, (1 << 24) + 1, -1];

    fn ordinary(rng: &mut Rng) -> Self {
        rng.i32(-1000..1000)
    }

    fn agrees(result: Self, initial: Self, terms: &[Term<Self>], threshold: f64) -> Option<bool> {
        let (expected, size) = number_and_size(initial, terms, threshold);
        let saturated = expected.clamp(i32::MIN.into(), i32::MAX.into());
        expected.is_finite().then(|| close(result.into(), saturated, 0.5 + 1e-13 * size))
    }
}

impl Tested for Angle {
    const AWKWARD: &[f32] = &[f32::NAN, f32::INFINITY, -0.0, std::f32::consts::PI, 0.0];

    fn ordinary(rng: &mut Rng) -> f32 {
        rng.f32() * 20.0 - 10.0
    }

    fn agrees(result: f32, initial: f32, terms: &[Term<f32>], threshold: f64) -> Option<bool> {
        let expected = rule::angle(initial.into(), &map_terms(terms, f64::from), threshold)?;
        if !expected.is_finite() {
            return Some(!result.is_finite());
        }
        let size = number_and_size(initial, terms, threshold).1 + 20.0;
        let apart = (f64::from(result) - expected + PI).rem_euclid(TAU) - PI;
        Some(apart.abs() <= (terms.len() + 4) as f64 * f64::from(f32::EPSILON) * size)
    }

    fn without_payload(value: f32) -> f32 {
        f32::without_payload(value)
    }
}

/// Whether `result` is the model's rotation, up to sign.
pub fn rotation_agrees(
    result: [f32; 4],
    initial: [f32; 4],
    terms: &[Term<[f32; 4]>],
    threshold: f64,
    from_rest: bool,
) -> Option<bool> {
    let wide = map_terms(terms, quat::widen);
    let expected = rule::rotation(quat::widen(initial), &wide, threshold, from_rest)?;
    let finite = expected.iter().all(|part| part.is_finite());
    finite.then(|| quat::distance(quat::widen(result), expected) <= 5e-5)
}

impl Tested for Rotation {
    const AWKWARD: &[[f32; 4]] = &[
        [f32::NAN, 0.0, 0.0, 1.0],
        [0.0, f32::INFINITY, 0.0, 0.0],
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
        [-0.0, -0.0, -0.0, -1.0],
        [1.0, 0.0, 0.0, 0.0],
        [0.0, -1.0, 0.0, 0.0],
    ];

    fn ordinary(rng: &mut Rng) -> [f32; 4] {
        quat::random(rng)
    }

    fn agrees(
        result: [f32; 4],
        initial: [f32; 4],
        terms: &[Term<[f32; 4]>],
        threshold: f64,
    ) -> Option<bool> {
        rotation_agrees(result, initial, terms, threshold, false)
    }

    fn without_payload(value: [f32; 4]) -> [f32; 4] {
        value.map(f32::without_payload)
    }
}

impl Tested for Transform {
    const AWKWARD: &[Self] = &[
        Self::IDENTITY,
        Self { translation: [f32::NAN, -0.0, f32::INFINITY], ..Self::IDENTITY },
        Self { rotation: [f32::NAN, 0.0, 0.0, 1.0], ..Self::IDENTITY },
        Self { rotation: [0.0; 4], ..Self::IDENTITY },
        Self { rotation: [1.0, 0.0, 0.0, 0.0], ..Self::IDENTITY },
        Self { scale: [f32::NAN, 1.0, f32::INFINITY], ..Self::IDENTITY },
    ];

    fn ordinary(rng: &mut Rng) -> Self {
        Self {
            translation: [(); 3].map(|()| f32::ordinary(rng)),
            rotation: quat::random(rng),
            scale: [(); 3].map(|()| 0.75 + rng.f32() / 2.0),
        }
    }

    fn agrees(result: Self, initial: Self, terms: &[Term<Self>], threshold: f64) -> Option<bool> {
        let along = |axis: usize| {
            let moves = map_terms(terms, |value| value.translation[axis]);
            let (moved, from) = (result.translation[axis], initial.translation[axis]);
            let scales = map_terms(terms, |value| f64::from(value.scale[axis]));
            let scale = rule::scale(initial.scale[axis].into(), &scales, threshold);
            // Dividing by infinity, or an absurd weight, leaves a scale that `f32` cannot follow.
            let absurd = terms.iter().any(|term| term.2.abs() > 2.0) || !scale.is_normal();
            f32::agrees(moved, from, &moves, threshold) == Some(true)
                && (absurd || close(result.scale[axis].into(), scale, 1e-4 * scale.abs()))
        };
        if !(0..3).all(along) {
            return Some(false);
        }
        let turns = map_terms(terms, |value| value.rotation);
        Rotation::agrees(result.rotation, initial.rotation, &turns, threshold)
    }

    fn without_payload(value: Self) -> Self {
        bytemuck::cast(bytemuck::cast::<_, [f32; 10]>(value).map(f32::without_payload))
    }
}

impl Tested for Discrete {
    const MODES: &[Mode] = &[Mode::Absolute, Mode::Override];
    /// As floats these are NaNs, −0.0 and a subnormal, which arithmetic would change.
    const AWKWARD: &[u32] = &[u32::MAX, 0x7f80_0001, 0x8000_0000, 1, 0];

    fn ordinary(rng: &mut Rng) -> u32 {
        rng.u32(..)
    }

    fn agrees(result: u32, initial: u32, terms: &[Term<u32>], threshold: f64) -> Option<bool> {
        Some(result == rule::discrete(initial, terms, threshold))
    }
}

/// Makes a test of each generic function named, for each kind.
macro_rules! for_every_kind {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            for_every_kind!(@$test: f32 f32, f64 f64, i32 i32, rotation blendlane::Rotation,
                angle blendlane::Angle, discrete blendlane::Discrete,
                transform blendlane::pose::Transform);
        }
    )+};
    (@$test:ident: $($name:ident $kind:ty),+) => {$(
        #[test]
        fn $name() {
            super::$test::<$kind>();
        }
    )+};
}
