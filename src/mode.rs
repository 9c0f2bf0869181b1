//! The four ways in which an input acts.

use blendlane_kernels as kernels;

/// How an input acts on its channel or joint. Modes apply in the order listed here, and inputs of
/// one mode in the order given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Averaged with the other absolute and relative inputs. The initial value fills in whatever
    /// their total weight lacks of the threshold.
    Absolute,
    /// An absolute input that stands for the initial value with its own value added.
    Relative,
    /// Fades the result so far towards its value; from weight 1 it replaces it.
    Override,
    /// Added on top, times its weight. A negative weight subtracts.
    Additive,
}

impl Mode {
    /// Every mode, in the order in which they apply.
    pub const ALL: &[Self] = &[Self::Absolute, Self::Relative, Self::Override, Self::Additive];

    #[inline]
    pub(crate) const fn kernel(self) -> kernels::Mode {
        match self {
            Self::Absolute => kernels::Mode::Absolute,
            Self::Relative => kernels::Mode::Relative,
            Self::Override => kernels::Mode::Override,
            Self::Additive => kernels::Mode::Additive,
        }
    }
}
