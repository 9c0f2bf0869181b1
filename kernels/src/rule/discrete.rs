//! Ids, flags and enums: the heaviest input wins, and a tie goes to the later.
//!
//! The initial value counts as the earliest, with weight `max(0, T − W)`. An override wins from
//! `w ≥ 0.5`. Ids travel as the bits of `f32` lanes and are only ever selected.

use super::mode::{AnyMode, Mode};
use super::steps::{Known, Rule};
use super::weight::Weight;
use crate::simd::{Isa, Lanes};

/// The kind of flags, enums and ids, held as `u32`. The heaviest input wins, a tie goes to the
/// later, and an override wins from weight 0.5. Relative and additive inputs are refused.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Discrete;

impl Rule for Discrete {
    type Value = u32;
    /// The winner so far, its weight, and the total weight.
    type State<I: Isa> = [I::F32; 3];

    #[inline(always)]
    fn allows(mode: Mode) -> bool {
        matches!(mode, Mode::Absolute | Mode::Override)
    }

    #[inline(always)]
    fn start<I: Isa>() -> Self::State<I> {
        [I::F32::zero(); 3]
    }

    #[inline(always)]
    fn fold<I: Isa, const MASKED: bool>(
        mode: impl AnyMode,
        [winner, heaviest, total]: Self::State<I>,
        [value]: [I::F32; 1],
        weight: I::F32,
        _initial: [I::F32; 1],
    ) -> Self::State<I> {
        match mode.get() {
            Mode::Absolute => {
                let checked = Weight::of(mode, weight);
                let wins = checked.live & heaviest.at_most(weight);
                [
                    I::F32::select(wins, value, winner),
                    I::F32::select(wins, weight, heaviest),
                    checked.add_to(total),
                ]
            }
            Mode::Override => {
                [I::F32::select(I::F32::splat(0.5).at_most(weight), value, winner), heaviest, total]
            }
            // `allows` refuses these before they reach a driver.
            Mode::Relative | Mode::Additive => [winner, heaviest, total],
        }
    }

    #[inline(always)]
    fn settle<I: Isa>(
        _: Known,
        [winner, heaviest, total]: Self::State<I>,
        [initial]: [I::F32; 1],
        threshold: I::F32,
    ) -> Self::State<I> {
        [I::F32::select(heaviest.less(threshold - total), initial, winner), heaviest, total]
    }

    #[inline(always)]
    fn finish<I: Isa>([winner, ..]: Self::State<I>) -> [I::F32; 1] {
        [winner]
    }
}
