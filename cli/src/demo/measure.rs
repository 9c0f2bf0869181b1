//! Timing a job, and keeping the bits of its results.

use std::time::{Duration, Instant};

use blendlane::Error;
use bytemuck::Pod;

/// How long each job is repeated on each back end.
const BUDGET: Duration = Duration::from_millis(100);

/// A job's best time in nanoseconds for each input or joint, and the bits that it gave.
pub struct Measure {
    pub nanoseconds: f64,
    pub bits: Vec<u32>,
}

/// The best of many runs of a `job` that does `items` things, and writes its results to `out`.
pub fn measure<T: Pod>(
    items: usize,
    out: &mut [T],
    mut job: impl FnMut(&mut [T]) -> Result<(), Error>,
) -> Result<Measure, Error> {
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while best == Duration::MAX || began.elapsed() < BUDGET {
        let run = Instant::now();
        job(std::hint::black_box(out))?;
        best = best.min(run.elapsed());
    }
    // NaNs may differ between back ends in their payload, and in nothing else.
    let bits = |value: &f32| if value.is_nan() { u32::MAX } else { value.to_bits() };
    let bits = bytemuck::cast_slice(out).iter().map(bits).collect();
    Ok(Measure { nanoseconds: best.as_secs_f64() * 1e9 / items as f64, bits })
}
