//! What every tier says about its inputs: kinds, modes and weights.

use blendlane::{Mode, Weights};

use crate::args::{Args, Name, check_length, unknown};
use crate::status::Outcome;

/// The most channels in one object, and the most curves in a clip.
pub const BLENDLANE_MAX_CHANNELS: usize = 65535;
const _: () = assert!(BLENDLANE_MAX_CHANNELS == blendlane::MAX_CHANNELS);

/// What an object's channels hold, and so what its `void *` arguments lead to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneKind(pub(crate) u32);

impl BlendlaneKind {
    /// `float`.
    pub const F32: Self = Self(0);
    /// `double`.
    pub const F64: Self = Self(1);
    /// `int32_t`, blended as `double`, then rounded and saturated.
    pub const I32: Self = Self(2);
    /// `float[4]`, a quaternion. Inputs are averaged the short way, and the result is normalised.
    pub const ROTATION: Self = Self(3);
    /// `float`, in radians. Inputs are averaged the short way round.
    pub const ANGLE: Self = Self(4);
    /// `uint32_t`: a flag, enum or id. The heaviest input wins. It cannot be relative or additive.
    pub const DISCRETE: Self = Self(5);
    /// `BlendlaneTransform`, which blends as a pose's joint does.
    pub const TRANSFORM: Self = Self(6);
}

/// How an input acts on its channel or joint. Modes apply in this order, and inputs of one mode in
/// the order given. An input whose weight is zero or NaN is ignored, and so is one with a negative
/// weight unless it is additive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneMode(u32);

impl BlendlaneMode {
    /// Averaged with the other absolute and relative inputs. The initial value fills in whatever
    /// their total weight lacks of the threshold, which is 1 unless you set it.
    pub const ABSOLUTE: Self = Self(0);
    /// An absolute input that stands for the initial value with its own value added.
    pub const RELATIVE: Self = Self(1);
    /// Fades the result so far towards its value; from weight 1 it replaces it.
    pub const OVERRIDE: Self = Self(2);
    /// Added on top, times its weight.
    pub const ADDITIVE: Self = Self(3);

    #[inline]
    pub(crate) fn get(self, name: impl Into<Name>) -> Outcome<Mode> {
        match self {
            Self::ABSOLUTE => Ok(Mode::Absolute),
            Self::RELATIVE => Ok(Mode::Relative),
            Self::OVERRIDE => Ok(Mode::Override),
            Self::ADDITIVE => Ok(Mode::Additive),
            _ => Err(unknown(name, self.0, "BlendlaneMode")),
        }
    }
}

/// What the array of weights after it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneWeighting(u32);

impl BlendlaneWeighting {
    /// One weight, which every input takes.
    pub const UNIFORM: Self = Self(0);
    /// A weight for each batch of a plan. Elsewhere a call is one batch.
    pub const PER_BATCH: Self = Self(1);
    /// A weight for each input.
    pub const PER_INPUT: Self = Self(2);

    #[inline]
    pub(crate) fn read<'call>(
        self,
        args: &mut Args<'call>,
        weights: *const f32,
        count: usize,
    ) -> Outcome<Weights<'call>> {
        let weights = args.read("weights", weights, count)?;
        match self {
            Self::UNIFORM => {
                check_length("weights", 1, count).map(|()| Weights::Uniform(weights[0]))
            }
            Self::PER_BATCH => Ok(Weights::PerBatch(weights)),
            Self::PER_INPUT => Ok(Weights::PerInput(weights)),
            _ => Err(unknown("weighting", self.0, "BlendlaneWeighting")),
        }
    }
}
