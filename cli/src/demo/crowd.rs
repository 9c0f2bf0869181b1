//! A crowd, each character at its own times and weights in the same clips.

use blendlane::pose::{Animator, Layer, Matrix, Source, Wrap};
use blendlane::{Backend, Error, Mode};

use super::measure::{Measure, measure};
use crate::job::Job;

/// Large skeletons get a smaller crowd, to keep the demo short.
pub fn size(job: &Job) -> usize {
    (100_000 / job.set.skeleton().len()).clamp(1, 1000)
}

/// When a character is in a clip, and how much the clip counts for it.
pub fn cue(job: &Job, character: usize, clip: usize) -> (f64, f32) {
    // Multiples of the golden ratio spread characters evenly, and differently for each purpose.
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let spread = |purpose: usize| ((character + 1) as f64 * GOLDEN * purpose as f64).fract();
    let weight = job.specs[clip].weight_at(0.5) * spread(2 * clip + 2) as f32;
    (spread(2 * clip + 1) * job.set.clips()[clip].duration(), weight)
}

/// A whole frame, from the job's clips or from compact ones in their place.
pub fn animate(job: &Job, clips: &[Source], backend: Backend) -> Result<Measure, Error> {
    let cues = |character| (0..clips.len()).map(|clip| cue(job, character, clip)).collect();
    let cues: Vec<Vec<_>> = (0..size(job)).map(cues).collect();
    let mut matrices = vec![Matrix::default(); cues.len() * job.set.skeleton().len()];
    let mut animator = Animator::new(job.set.skeleton());
    animator.set_backend(backend)?;
    let mut crowd = vec![Vec::new(); cues.len()];
    measure(matrices.len(), &mut matrices, |matrices| {
        for (layers, cues) in crowd.iter_mut().zip(&cues) {
            layers.clear();
            layers.extend(clips.iter().zip(cues).map(|(&clip, &(time, weight))| {
                Layer::new(Mode::Absolute, clip, weight).at(time, Wrap::Loop)
            }));
        }
        animator.crowd_matrices(&crowd, matrices)
    })
}
