//! Drivers: how inputs reach channels.

pub(crate) mod dense;
pub(crate) mod planes;
pub(crate) mod planned;
mod runs;
pub(crate) mod sums;

/// Runs `$body` once per mode in `$modes`, with `$mode` a constant so that the rule's `match` folds.
macro_rules! for_modes {
    ($mode:ident in [$($modes:ident),+] $body:block) => {$({
        const $mode: $crate::Mode = $crate::Mode::$modes;
        $body
    })+};
}
pub(crate) use for_modes;

/// Evaluates `$body` with `$mode` a constant equal to `$value`.
macro_rules! with_mode {
    ($value:expr, $mode:ident => $body:expr) => {
        match $value {
            $crate::Mode::Absolute => {
                const $mode: $crate::Mode = $crate::Mode::Absolute;
                $body
            }
            $crate::Mode::Relative => {
                const $mode: $crate::Mode = $crate::Mode::Relative;
                $body
            }
            $crate::Mode::Override => {
                const $mode: $crate::Mode = $crate::Mode::Override;
                $body
            }
            $crate::Mode::Additive => {
                const $mode: $crate::Mode = $crate::Mode::Additive;
                $body
            }
        }
    };
}
pub(crate) use with_mode;
