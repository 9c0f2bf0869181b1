//! Each character's times and weights.

use crate::job::Job;

/// A number from 0 to 1 that spreads characters evenly, and differently for each `purpose`.
fn spread(character: usize, purpose: usize) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    ((character + 1) as f64 * GOLDEN * (purpose + 1) as f64).fract()
}

/// When a character is in a clip, and how much the clip counts for it.
pub fn cue(job: &Job, character: usize, clip: usize) -> (f64, f32) {
    let imported = &job.set.clips()[clip];
    let weight = job.specs[clip].weight_at(0.5) * spread(character, 2 * clip + 1) as f32;
    (spread(character, 2 * clip) * imported.duration(), weight)
}
