//! A crowd of poses, each character at its own times and weights in the same clips.

use anyhow::Result;
use blendlane::pose::{Layer, Matrix, Pose, Settings, Wrap};
use blendlane::{Backend, Mode};

use super::{Measure, bits, cue, time};
use crate::job::Job;
use crate::report::count;

const CHARACTERS: usize = 1000;
/// Large skeletons get a smaller crowd, to keep the demo short.
const MOST_JOINTS: usize = 100_000;

pub struct Crowd<'a> {
    job: &'a mut Job,
    rest: Pose,
    /// Each character's time and weight for each clip, and the pose that the clip has then.
    characters: Vec<Vec<(f64, f32, Pose)>>,
}

impl<'a> Crowd<'a> {
    pub fn new(job: &'a mut Job) -> Result<Self> {
        let rest = job.set.skeleton().rest().clone();
        let input = |character, clip: usize| {
            let ((time, weight), mut pose) = (cue(job, character, clip), rest.clone());
            job.set.clips()[clip].clip().sample(time, Wrap::Loop, &mut pose)?;
            Ok((time, weight, pose))
        };
        let characters = (0..(MOST_JOINTS / rest.len()).clamp(1, CHARACTERS)).map(|character| {
            (0..job.set.clips().len()).map(|clip| input(character, clip)).collect()
        });
        Ok(Self { characters: characters.collect::<Result<_>>()?, job, rest })
    }

    pub fn describe(&self) -> String {
        let (characters, joints) =
            (count(self.characters.len(), "character"), count(self.rest.len(), "joint"));
        format!("{characters} of {joints}, {} each", count(self.job.set.clips().len(), "layer"))
    }

    /// Blending alone, and a whole frame.
    pub fn measure(&mut self, backend: Backend) -> Result<[Measure; 2]> {
        self.job.set.set_backend(backend)?;
        let settings = Settings::new().with_backend(backend)?;
        Ok([self.blend(settings)?, self.whole_frame(settings)?])
    }

    fn joints(&self) -> usize {
        self.characters.len() * self.rest.len()
    }

    fn blend(&self, settings: Settings) -> Result<Measure> {
        let layers = self
            .characters
            .iter()
            .flatten()
            .map(|(_, weight, pose)| Layer::new(Mode::Absolute, pose, *weight));
        let layers: Vec<_> = layers.collect();
        let mut poses = vec![self.rest.clone(); self.characters.len()];
        let nanoseconds = time(self.joints(), || {
            let mut characters = layers.chunks(self.job.set.clips().len()).zip(&mut poses);
            Ok(characters
                .try_for_each(|(layers, pose)| settings.blend(&self.rest, layers, pose))?)
        })?;
        Ok(Measure { nanoseconds, bits: bits(poses.iter().flat_map(Pose::as_floats)) })
    }

    fn whole_frame(&self, settings: Settings) -> Result<Measure> {
        let mut samples = vec![self.rest.clone(); self.job.set.clips().len()];
        let mut poses = vec![self.rest.clone(); self.characters.len()];
        let mut matrices = vec![Matrix::default(); self.joints()];
        let nanoseconds = time(self.joints(), || {
            let outputs = poses.iter_mut().zip(matrices.chunks_mut(self.rest.len()));
            for (cues, (pose, matrices)) in self.characters.iter().zip(outputs) {
                let mut layers = Vec::with_capacity(cues.len());
                for ((imported, sample), &(time, weight, _)) in
                    self.job.set.clips().iter().zip(&mut samples).zip(cues)
                {
                    imported.clip().sample(time, Wrap::Loop, &mut *sample)?;
                    layers.push(Layer::new(Mode::Absolute, &*sample, weight));
                }
                settings.blend(&self.rest, &layers, &mut *pose)?;
                self.job.set.skeleton().model_matrices(&*pose, matrices)?;
            }
            Ok(())
        })?;
        let results =
            poses.iter().flat_map(Pose::as_floats).chain(matrices.as_flattened().as_flattened());
        Ok(Measure { nanoseconds, bits: bits(results) })
    }
}
