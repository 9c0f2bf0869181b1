//! Drivers: how inputs reach channels.

mod cells;
mod cut;
pub(crate) mod dense;
pub(crate) mod planes;
pub(crate) mod planned;
pub(crate) mod sums;

/// Runs `$body` once per mode in `$modes`, with `$mode` a constant so that the rule's `match` folds.
macro_rules! for_modes {
    ($mode:ident in [$($modes:ident),+] $body:block) => {$({
        const $mode: $crate::Mode = $crate::Mode::$modes;
        $body
    })+};
}
pub(crate) use for_modes;
