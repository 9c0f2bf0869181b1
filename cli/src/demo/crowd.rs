//! A crowd, each character at its own times and weights in the same clips.

use anyhow::Result;
use blendlane::pose::{Animator, CompactClip, Layer, Matrix, Source, Wrap};
use blendlane::{Backend, Mode};

use super::cue::cue;
use super::measure::{Measure, bits, time};
use crate::job::Job;
use crate::report::count;

const CHARACTERS: usize = 1000;
/// Large skeletons get a smaller crowd, to keep the demo short.
const MOST_JOINTS: usize = 100_000;

pub struct Crowd<'a> {
    job: &'a Job,
    compact: Vec<CompactClip>,
    /// Each character's time and weight for each clip.
    characters: Vec<Vec<(f64, f32)>>,
}

impl<'a> Crowd<'a> {
    pub fn new(job: &'a Job) -> Result<Self> {
        let (skeleton, clips) = (job.set.skeleton(), job.set.clips());
        let compact = clips.iter().map(|imported| CompactClip::new(imported, skeleton));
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
        let ordinary: usize = clips.map(|imported| imported.size_in_bytes()).sum();
        let compact: usize = self.compact.iter().map(CompactClip::size_in_bytes).sum();
        format!(
            "An Animator samples each clip, blends, and makes model matrices in one call.\nThe \
             compact clips take {} KB in place of {} KB.",
            compact.div_ceil(1000),
            ordinary.div_ceil(1000)
        )
    }

    /// A whole frame from ordinary clips, and from compact ones.
    pub fn measure(&self, backend: Backend) -> Result<[Measure; 2]> {
        let ordinary = self.animate(backend, self.job.set.clips().iter().map(Source::from))?;
        Ok([ordinary, self.animate(backend, self.compact.iter().map(Source::from))?])
    }

    fn animate<'c>(
        &self,
        backend: Backend,
        clips: impl Iterator<Item = Source<'c>> + Clone,
    ) -> Result<Measure> {
        let joints = self.characters.len() * self.job.set.skeleton().len();
        let matrices = &mut vec![Matrix::default(); joints];
        let mut animator = Animator::new(self.job.set.skeleton());
        animator.set_backend(backend)?;
        let mut crowd = vec![Vec::new(); self.characters.len()];
        let nanoseconds = time(matrices.len(), || {
            for (layers, cues) in crowd.iter_mut().zip(&self.characters) {
                layers.clear();
                layers.extend(clips.clone().zip(cues).map(|(clip, &(time, weight))| {
                    Layer::new(Mode::Absolute, clip, weight).at(time, Wrap::Loop)
                }));
            }
            Ok(animator.crowd_matrices(&crowd, matrices)?)
        })?;
        Ok(Measure { nanoseconds, bits: bits(matrices.as_flattened().as_flattened()) })
    }
}
