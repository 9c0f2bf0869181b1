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

/// Runs `$body` once for each mode, with `$mode` a constant so that the rule's `match` folds away.
macro_rules! for_each_mode {
    ($mode:ident => $body:block) => {
        $crate::rule::for_each_mode!($mode in [Absolute, Relative, Override, Additive] => $body)
    };
    ($mode:ident in [$($modes:ident),+] => $body:block) => {$({
        const $mode: $crate::rule::Mode = $crate::rule::Mode::$modes;
        $body
    })+};
}
pub(crate) use for_each_mode;
