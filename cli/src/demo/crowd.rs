//! A crowd, each character at its own times and weights in the same clips.

use anyhow::Result;
use blendlane::pose::{Animator, ClipLayer, CompactClip, Layer, Matrix, Settings, Wrap};
use blendlane::{Backend, Mode};

use super::cue::cue;
use super::measure::{Measure, bits, time};
use crate::job::Job;
use crate::report::count;

const CHARACTERS: usize = 1000;
/// Large skeletons get a smaller crowd, to keep the demo short.
const MOST_JOINTS: usize = 100_000;

pub struct Crowd<'a> {
    job: &'a mut Job,
    compact: Vec<CompactClip>,
    /// Each character's time and weight for each clip.
    characters: Vec<Vec<(f64, f32)>>,
}

impl<'a> Crowd<'a> {
    pub fn new(job: &'a mut Job) -> Result<Self> {
        let (skeleton, clips) = (job.set.skeleton(), job.set.clips());
        let compact = clips.iter().map(|imported| CompactClip::new(imported.clip(), skeleton));
        let characters = (0..(MOST_JOINTS / skeleton.len()).clamp(1, CHARACTERS))
            .map(|character| (0..clips.len()).map(|clip| cue(job, character, clip)).collect());
        Ok(Self {
            compact: compact.collect::<Result<_, _>>()?,
            characters: characters.collect(),
            job,
        })
    }

    pub fn describe(&self) -> String {
        let characters = count(self.characters.len(), "character");
        let joints = count(self.job.set.skeleton().len(), "joint");
        format!("{characters} of {joints}, {} each", count(self.compact.len(), "layer"))
    }

    /// What the two columns of `measure` do, and the memory that their clips take.
    pub fn explain(&self) -> String {
        let clips = self.job.set.clips().iter();
        let ordinary: usize = clips.map(|imported| imported.clip().size_in_bytes()).sum();
        let compact: usize = self.compact.iter().map(CompactClip::size_in_bytes).sum();
        format!(
            "Both sample each clip, blend, and make model matrices. The Animator does so in one \
             call,\non compact clips that take {} KB in place of {} KB.",
            compact.div_ceil(1000),
            ordinary.div_ceil(1000)
        )
    }

    /// A whole frame in separate calls, and in an animator's one call.
    pub fn measure(&mut self, backend: Backend) -> Result<[Measure; 2]> {
        self.job.set.set_backend(backend)?;
        let joints = self.characters.len() * self.job.set.skeleton().len();
        let matrices = &mut vec![Matrix::default(); joints];
        Ok([self.three_calls(backend, matrices)?, self.animator(backend, matrices)?])
    }

    fn three_calls(&self, backend: Backend, matrices: &mut [Matrix]) -> Result<Measure> {
        let (skeleton, clips) = (self.job.set.skeleton(), self.job.set.clips());
        let settings = Settings::new().with_backend(backend)?;
        let mut blended = skeleton.rest().clone();
        let mut samples = vec![blended.clone(); clips.len()];
        let nanoseconds = time(matrices.len(), || {
            for (cues, matrices) in self.characters.iter().zip(matrices.chunks_mut(skeleton.len()))
            {
                let mut layers = Vec::with_capacity(cues.len());
                for ((imported, sample), &(time, weight)) in
                    clips.iter().zip(&mut samples).zip(cues)
                {
                    imported.clip().sample(time, Wrap::Loop, &mut *sample)?;
                    layers.push(Layer::new(Mode::Absolute, &*sample, weight));
                }
                settings.blend(skeleton.rest(), &layers, &mut blended)?;
                skeleton.model_matrices(&blended, matrices)?;
            }
            Ok(())
        })?;
        Ok(Measure { nanoseconds, bits: bits(matrices.as_flattened().as_flattened()) })
    }

    fn animator(&self, backend: Backend, matrices: &mut [Matrix]) -> Result<Measure> {
        let mut animator = Animator::new(self.job.set.skeleton());
        animator.set_backend(backend)?;
        let mut crowd = vec![Vec::new(); self.characters.len()];
        let nanoseconds = time(matrices.len(), || {
            for (layers, cues) in crowd.iter_mut().zip(&self.characters) {
                layers.clear();
                layers.extend(self.compact.iter().zip(cues).map(|(clip, &(time, weight))| {
                    ClipLayer::new(Mode::Absolute, clip, weight).at(time, Wrap::Loop)
                }));
            }
            Ok(animator.crowd_matrices(&crowd, matrices)?)
        })?;
        Ok(Measure { nanoseconds, bits: bits(matrices.as_flattened().as_flattened()) })
    }
}
