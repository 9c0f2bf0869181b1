//! C's enums, which are plain numbers and so are checked on every use.

use std::marker::PhantomData;

use blendlane::Backend::{Avx2, Avx512, Portable, Scalar};
use blendlane::ease::Ease;
use blendlane::player::Phase;
use blendlane::player::Playback::{Hold, Loop, Once, PingPong};
use blendlane::pose::{Axis, SignRule, Wrap};
use blendlane::{Mode, Weights};

use crate::args::{Label, check_length, unknown};
use crate::status::Outcome;

/// A type that C has an enum for.
pub trait Listed: Copy + PartialEq + 'static {
    const C_TYPE: &str;
    /// In the order of the header's constants, which count from 0.
    const VALUES: &[Self];
}

/// The place of a value in `T::VALUES`, if the caller got it right.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Enum<T>(u32, PhantomData<T>);

impl<T: Listed> Enum<T> {
    pub fn of(value: T) -> Self {
        let place = T::VALUES.iter().position(|&own| own == value);
        Self(place.expect("every value has a constant") as u32, PhantomData)
    }

    #[inline]
    pub(crate) fn known(self) -> Option<T> {
        T::VALUES.get(self.0 as usize).copied()
    }

    #[inline]
    pub(crate) fn get(self, name: impl Into<Label>) -> Outcome<T> {
        self.known().ok_or_else(|| unknown(name, self.0, T::C_TYPE))
    }
}

macro_rules! enums {
    ($($c_type:literal: $type:ty = $values:expr;)+) => {$(
        impl Listed for $type {
            const C_TYPE: &str = $c_type;
            const VALUES: &[Self] = $values;
        }

        arguments!(<'call> |args, name, raw, count| ($type): Enum<$type> => raw.get(name)?;);
    )+};
}

enums! {
    "BlendlaneAxis": Axis = &[Axis::X, Axis::Y, Axis::Z];
    "BlendlaneBackend": Backend = &[Backend(None), Backend(Some(Scalar)), Backend(Some(Portable)),
        Backend(Some(Avx2)), Backend(Some(Avx512))];
    "BlendlaneEase": Ease = Ease::ALL;
    "BlendlaneMode": Mode = Mode::ALL;
    "BlendlanePhase": Phase = &[Phase::Instant, Phase::Start, Phase::End];
    "BlendlanePlayback": Playback = &[Playback(None), Playback(Some(Loop)), Playback(Some(Once)),
        Playback(Some(Hold)), Playback(Some(PingPong))];
    "BlendlaneSignRule": SignRule = &[SignRule::Shortest, SignRule::Rest];
    "BlendlaneWeighting": Weighting = &[Weighting::Uniform, Weighting::PerBatch, Weighting::PerInput];
    "BlendlaneWrap": Wrap = &[Wrap::Clamp, Wrap::Loop];
}

/// `None` is the clip's own.
#[derive(Clone, Copy, PartialEq)]
pub struct Playback(pub Option<blendlane::player::Playback>);

/// `None` is the best.
#[derive(Clone, Copy, PartialEq)]
pub struct Backend(pub Option<blendlane::Backend>);

const _: () = assert!(Backend::VALUES.len() == 1 + blendlane::Backend::ALL.len());

impl Backend {
    pub(crate) fn get(self) -> blendlane::Backend {
        self.0.unwrap_or_else(blendlane::Backend::best)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    Uniform,
    PerBatch,
    PerInput,
}

impl Weighting {
    #[inline]
    pub(crate) fn of(self, weights: &[f32]) -> Outcome<Weights<'_>> {
        match self {
            Self::Uniform => {
                check_length("weights", 1, weights.len()).map(|()| Weights::Uniform(weights[0]))
            }
            Self::PerBatch => Ok(Weights::PerBatch(weights)),
            Self::PerInput => Ok(Weights::PerInput(weights)),
        }
    }
}
