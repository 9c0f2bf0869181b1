//! The entry points of each kind of value.

use super::accumulator::{Accumulator, Frame, Sums};
use super::batch::Weights;
use super::output::Output;
use super::plan::{Plan, Scratch, Values};
use crate::error::Error;
use crate::rule::{Angle, Discrete, Mode, Number, Rotation, Rule, Transform};
use crate::{Cpu, Threshold};

/// Declares `Kind`, and implements each of its functions for each rule by calling a driver.
macro_rules! entry_points {
    ([$($rule:ty),+] $functions:tt) => {
        entry_points!(@declare $functions);
        $(entry_points!(@implement $rule, $functions);)+
    };
    (@declare {$($(#[$doc:meta])+ fn $name:ident $arguments:tt $(-> $output:ty)? = $driver:expr;)+}) => {
        /// A rule whose drivers have been compiled.
        pub trait Kind: Rule {
            $($(#[$doc])+ fn $name $arguments $(-> $output)?;)+
        }
    };
    (@implement $rule:ty, {$(
        $(#[$doc:meta])+ fn $name:ident($($argument:ident: $type:ty),+) $(-> $output:ty)? = $driver:expr;
    )+}) => {
        impl Kind for $rule {$(
            #[inline(never)]
            fn $name($($argument: $type),+) $(-> $output)? {
                $driver($($argument),+)
            }
        )+}
    };
}

entry_points! {
    [Number<f32>, Number<f64>, Number<i32>, Rotation, Angle, Discrete, Transform] {
        /// Adds one batch to an accumulator.
        fn add(
            accumulator: &mut Accumulator<Self>, mode: Mode, channels: &[u16],
            values: &[Self::Value], weights: &Weights
        ) -> Result<(), Error> = Accumulator::add;

        /// Writes the result of every channel of an accumulator, which then forgets its inputs.
        fn combine(
            accumulator: &mut Accumulator<Self>, output: Output<Self::Value>
        ) -> Result<(), Error> = Accumulator::combine;

        /// Writes the result of `channels[i]` to `out[i]`. The accumulator then forgets its inputs.
        fn combine_gather(
            accumulator: &mut Accumulator<Self>, initial: &[Self::Value], channels: &[u16],
            out: &mut [Self::Value]
        ) -> Result<(), Error> = Accumulator::combine_gather;

        /// Blends one frame of a plan.
        fn run_plan(
            plan: &Plan<Self>, scratch: &mut Scratch<Self>, values: Values<Self::Value>,
            weights: &Weights, output: Output<Self::Value>
        ) -> Result<(), Error> = Plan::run;

        /// Blends one level of a blender. Panics unless `sums` fit `frame`, and `output` has its channels.
        fn blend(
            sums: &mut Sums<Self>, cpu: Cpu, threshold: Threshold, frame: &Frame<Self::Value>,
            output: Output<Self::Value>
        ) = Sums::blend_level;

        /// Replaces each of a level's `results` with the value `below` it, overridden by it at `weight`.
        fn fade(
            cpu: Cpu, below: &[Self::Value], results: &mut [Self::Value], weight: f32
        ) = super::fade::fade::<Self>;
    }
}
