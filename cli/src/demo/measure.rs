//! Timing a job, and keeping the bits of its results.

use std::time::{Duration, Instant};

use anyhow::Result;

/// How long each job is repeated on each back end.
const BUDGET: Duration = Duration::from_millis(100);

/// A job's best time in nanoseconds for each input or joint, and the bits that it gave.
pub struct Measure {
    pub nanoseconds: f64,
    pub bits: Vec<u32>,
}

/// The best of many runs, in nanoseconds for each of `items`.
pub fn time(items: usize, mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    let mut best = Duration::MAX;
    while best == Duration::MAX || began.elapsed() < BUDGET {
        let run = Instant::now();
        job()?;
        best = best.min(run.elapsed());
    }
    Ok(best.as_secs_f64() * 1e9 / items as f64)
}

/// NaNs may differ between back ends in their payload, and in nothing else.
pub fn bits<'a>(values: impl IntoIterator<Item = &'a f32>) -> Vec<u32> {
    values
        .into_iter()
        .map(|value| if value.is_nan() { u32::MAX } else { value.to_bits() })
        .collect()
}
