//! Timing contenders in turns within one run, so that a change of clock speed hits all alike.

use std::time::{Duration, Instant};

/// Runs a numbered frame. Frame `n` works on variant `n % VARIANTS`.
pub type Frame<'a> = Box<dyn FnMut(usize) + 'a>;

/// Variants of a workload that a contender rotates through, so that no predictor learns one.
pub const VARIANTS: usize = 8;

const TURN: Duration = Duration::from_millis(2);
const ROUNDS: usize = 21;

/// False under `cargo test`, which only checks the contenders' answers.
pub fn is_wanted() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

fn time(frame: &mut Frame, frames: usize) -> Duration {
    let start = Instant::now();
    (0..frames).for_each(&mut *frame);
    start.elapsed()
}

/// Each contender's median nanoseconds per frame.
pub fn race(contenders: &mut [&mut Frame]) -> Vec<f64> {
    let calibrate = |frame: &mut &mut Frame| {
        let mut frames = VARIANTS;
        while time(frame, frames) < TURN {
            frames *= 2;
        }
        frames
    };
    let frames: Vec<usize> = contenders.iter_mut().map(calibrate).collect();
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for ((frame, &frames), samples) in contenders.iter_mut().zip(&frames).zip(&mut samples) {
            // The contender before has filled the caches with its own data.
            time(frame, 2 * VARIANTS);
            samples.push(time(frame, frames).as_nanos() as f64 / frames as f64);
        }
    }
    let median =
        |mut samples: Vec<f64>| *samples.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1;
    samples.into_iter().map(median).collect()
}
