//! The entry points of each kind of value.
//!
//! The drivers are generic, but these functions are not. So they are compiled here, with this
//! crate's settings, and a program links only the ones that it calls.

use super::accumulator::Accumulator;
use super::batch::Weights;
use super::output::Output;
use super::plan::{Plan, Scratch, Values};
use super::store::Store;
use crate::checked::Threshold;
use crate::error::Error;
use crate::rule::{Angle, Discrete, Mode, Number, Rotation, Rule, Transform};

/// A rule whose drivers have been compiled.
pub trait Kind: Rule {
    /// Adds one batch to an accumulator.
    fn add(
        accumulator: &mut Accumulator<Self>,
        mode: Mode,
        channels: &[u16],
        values: &[Self::Value],
        weights: &Weights,
    ) -> Result<(), Error>;

    /// Writes the result of every channel of an accumulator, which then forgets its inputs.
    fn combine(
        accumulator: &mut Accumulator<Self>,
        output: Output<Self::Value>,
    ) -> Result<(), Error>;

    /// Writes the result of `channels[i]` to `out[i]`. The accumulator then forgets its inputs.
    fn combine_gather(
        accumulator: &mut Accumulator<Self>,
        initial: &[Self::Value],
        channels: &[u16],
        out: &mut [Self::Value],
    ) -> Result<(), Error>;

    /// Blends one frame of a plan.
    fn run_plan(
        plan: &Plan<Self>,
        scratch: &mut Scratch<Self>,
        values: Values<Self::Value>,
        weights: &Weights,
        output: Output<Self::Value>,
    ) -> Result<(), Error>;

    /// Applies every level of a blender to `in_out`, which holds a value for each channel.
    fn run_store(store: &mut Store, threshold: Threshold, in_out: &mut [Self::Value]);
}

macro_rules! kinds {
    ($($rule:ty),+) => {$(
        impl Kind for $rule {
            #[inline(never)]
            fn add(
                accumulator: &mut Accumulator<Self>,
                mode: Mode,
                channels: &[u16],
                values: &[Self::Value],
                weights: &Weights,
            ) -> Result<(), Error> {
                accumulator.add(mode, channels, values, weights)
            }

            #[inline(never)]
            fn combine(
                accumulator: &mut Accumulator<Self>,
                output: Output<Self::Value>,
            ) -> Result<(), Error> {
                accumulator.combine(output)
            }

            #[inline(never)]
            fn combine_gather(
                accumulator: &mut Accumulator<Self>,
                initial: &[Self::Value],
                channels: &[u16],
                out: &mut [Self::Value],
            ) -> Result<(), Error> {
                accumulator.combine_gather(initial, channels, out)
            }

            #[inline(never)]
            fn run_plan(
                plan: &Plan<Self>,
                scratch: &mut Scratch<Self>,
                values: Values<Self::Value>,
                weights: &Weights,
                output: Output<Self::Value>,
            ) -> Result<(), Error> {
                plan.run(scratch, values, weights, output)
            }

            #[inline(never)]
            fn run_store(store: &mut Store, threshold: Threshold, in_out: &mut [Self::Value]) {
                store.run::<Self>(threshold, in_out);
            }
        }
    )+};
}

kinds!(Number<f32>, Number<f64>, Number<i32>, Rotation, Angle, Discrete, Transform);
