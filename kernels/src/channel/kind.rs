//! The entry points of each kind of value.
//!
//! The drivers are generic, but these functions are not. So they are compiled here, with this
//! crate's settings, and a program links only the ones that it calls.

use super::accumulator::{Accumulator, Frame, Sums};
use super::batch::Weights;
use super::output::Output;
use super::plan::{Plan, Scratch, Values};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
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

    /// Blends one level of a blender. Panics unless `sums` fit `frame`, and `output` has its channels.
    fn blend(
        sums: &mut Sums<Self>,
        cpu: Cpu,
        threshold: Threshold,
        frame: &Frame<Self::Value>,
        output: Output<Self::Value>,
    );

    /// Replaces each of a level's `results` with the value `below` it, overridden by it at `weight`.
    fn fade(cpu: Cpu, below: &[Self::Value], results: &mut [Self::Value], weight: f32);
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
            fn blend(
                sums: &mut Sums<Self>,
                cpu: Cpu,
                threshold: Threshold,
                frame: &Frame<Self::Value>,
                output: Output<Self::Value>,
            ) {
                sums.blend_level(cpu, threshold, frame, output);
            }

            #[inline(never)]
            fn fade(cpu: Cpu, below: &[Self::Value], results: &mut [Self::Value], weight: f32) {
                super::fade::fade::<Self>(cpu, below, results, weight);
            }
        }
    )+};
}

kinds!(Number<f32>, Number<f64>, Number<i32>, Rotation, Angle, Discrete, Transform);
