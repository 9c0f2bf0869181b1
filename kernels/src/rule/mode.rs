//! The four ways in which an input acts.

/// How an input acts. A channel applies its modes in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Averaged.
    Absolute,
    /// Averaged, standing for the initial value plus itself.
    Relative,
    /// Faded to, in order.
    Override,
    /// Added.
    Additive,
}

impl Mode {
    /// Every mode, in the order of application.
    pub const ALL: [Self; 4] = [Self::Absolute, Self::Relative, Self::Override, Self::Additive];
}

/// A mode that is known at run time (`Mode`) or at compile time (`Fixed`).
pub trait AnyMode: Copy {
    /// Which mode it is.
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
