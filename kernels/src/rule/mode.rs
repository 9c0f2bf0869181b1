//! The four ways in which an input acts.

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
    pub const ALL: &[Self] = &Self::EACH;
    /// `ALL` as an array, whose length the public API does not promise.
    pub(crate) const EACH: [Self; 4] =
        [Self::Absolute, Self::Relative, Self::Override, Self::Additive];
}

/// A mode that is known at run time (`Mode`) or at compile time (`Fixed`).
pub trait AnyMode: Copy {
    fn get(self) -> Mode;
}

impl AnyMode for Mode {
    #[inline(always)]
    fn get(self) -> Mode {
        self
    }
}

/// `Mode::ALL[INDEX]` as a type. A function that is given one drops the code of the other modes
/// before it is inlined. Given a constant `Mode`, it would be inlined whole and trimmed in each copy.
#[derive(Clone, Copy)]
pub(crate) struct Fixed<const INDEX: usize>;

impl<const INDEX: usize> AnyMode for Fixed<INDEX> {
    #[inline(always)]
    fn get(self) -> Mode {
        const { Mode::ALL[INDEX] }
    }
}

/// The `Fixed` form of a mode.
macro_rules! fixed {
    ($mode:ident) => {
        $crate::rule::Fixed::<{ $crate::rule::Mode::$mode as usize }>
    };
}

/// Runs `$body` once for each mode, with `$mode` its `Fixed` form.
macro_rules! for_each_mode {
    ($mode:ident => $body:block) => {
        $crate::rule::for_each_mode!($mode in [Absolute, Relative, Override, Additive] => $body)
    };
    ($mode:ident in [$($modes:ident),+] => $body:block) => {$({
        let $mode = $crate::rule::fixed!($modes);
        $body
    })+};
}
pub(crate) use {fixed, for_each_mode};
