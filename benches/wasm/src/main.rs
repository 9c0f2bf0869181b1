//! The channel races at 16,384 channels, for `run` to time under Node.
//!
//! Bare wasm has no clock and no output. So each call of `main` takes one contender's turn, and
//! returns its number while the host holds the stopwatch. The first call only checks the answers,
//! and leaves a line for each contender in memory.

#[path = "../../support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::process::ExitCode;

use blendlane::Backend;
use support::race::{Frame, VARIANTS};
use support::tiers::{
    DEFAULT_SLICE_LOOP, Layout, accumulator, answers, checked, plan, scalar_columns, slice_loop,
};
use support::workload::{Weighting, Wiring, Workload};

const FRAMES_A_TURN: usize = 4 * VARIANTS;

thread_local! {
    /// The contenders, and the number of turns so far.
    static RACE: RefCell<(Vec<Frame<'static>>, usize)> = RefCell::default();
}

fn contenders() -> Vec<Frame<'static>> {
    let (mut frames, mut lines, backend) = (Vec::new(), String::new(), Backend::best());
    for wiring in [Wiring::Scattered, Wiring::Tracks, Wiring::Layers] {
        let runs = |channels: usize, rng: &mut fastrand::Rng| wiring.runs(channels, rng);
        let variants = &*Workload::variants(16_384, Weighting::PerInput, runs).leak();
        let answers = &answers(variants);
        let inputs = Workload::mean_inputs(variants) * FRAMES_A_TURN as f64;
        let slices = slice_loop(variants, DEFAULT_SLICE_LOOP);
        for (name, frame) in [
            ("scalar columns", checked("columns", answers, 0.0, scalar_columns(variants))),
            ("slice loop", checked("slices", answers, 0.0, slices)),
            ("Accumulator", checked("Accumulator", answers, 0.0, accumulator(variants, backend))),
            ("Plan", plan(variants, answers, backend, Layout::Callers)),
            ("Plan, reordered", plan(variants, answers, backend, Layout::Reordered)),
            ("Plan, packed", plan(variants, answers, backend, Layout::Packed)),
        ] {
            lines += &format!("contender|{}|{}|{name}|{inputs}\n", frames.len(), wiring.name());
            frames.push(frame);
        }
    }
    print!("{}", lines.leak());
    frames
}

fn main() -> ExitCode {
    RACE.with_borrow_mut(|(frames, turns)| {
        if frames.is_empty() {
            *frames = contenders();
            return ExitCode::SUCCESS;
        }
        // Each contender has two turns running, so that the second finds its own data in the caches.
        let number = *turns / 2 % frames.len();
        (0..FRAMES_A_TURN).for_each(&mut frames[number]);
        *turns += 1;
        ExitCode::from(number as u8)
    })
}
