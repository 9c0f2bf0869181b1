//! A crowd of poses, each character at its own times and weights in the same clips.

use anyhow::Result;
use blendlane::pose::{Layer, Matrix, Pose, Settings, Wrap};
use blendlane::{Backend, Mode};

use super::{Measure, bits, cue, time};
use crate::blend::Stage;
use crate::report::count;

const CHARACTERS: usize = 1000;
/// Large skeletons get a smaller crowd, to keep the demo short.
const MOST_JOINTS: usize = 100_000;

pub struct Crowd<'a> {
    stage: &'a mut Stage,
    rest: Pose,
    /// Each character's time and weight for each clip, and the pose that the clip has then.
    characters: Vec<Vec<(f64, f32, Pose)>>,
}

impl<'a> Crowd<'a> {
    pub fn new(stage: &'a mut Stage) -> Result<Self> {
        let rest = Pose::from_transforms(&stage.cast.rest);
        let input = |character, clip: usize| {
            let ((time, weight), mut pose) = (cue(stage, character, clip), rest.clone());
            stage.parts[clip].clip.sample(time, Wrap::Loop, &mut pose)?;
            Ok((time, weight, pose))
        };
        let characters = (0..(MOST_JOINTS / rest.len()).clamp(1, CHARACTERS))
            .map(|character| (0..stage.parts.len()).map(|clip| input(character, clip)).collect());
        Ok(Self { characters: characters.collect::<Result<_>>()?, stage, rest })
    }

    pub fn describe(&self) -> String {
        let (characters, joints) =
            (count(self.characters.len(), "character"), count(self.rest.len(), "joint"));
        format!("{characters} of {joints}, {} each", count(self.stage.parts.len(), "layer"))
    }

    /// Blending alone, and a whole frame.
    pub fn measure(&mut self, backend: Backend) -> Result<[Measure; 2]> {
        for part in &mut self.stage.parts {
            part.clip.set_backend(backend)?;
        }
        if let Some(rig) = &mut self.stage.cast.rig {
            rig.skeleton.set_backend(backend)?;
        }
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
            let mut characters = layers.chunks(self.stage.parts.len()).zip(&mut poses);
            Ok(characters
                .try_for_each(|(layers, pose)| settings.blend(&self.rest, layers, pose))?)
        })?;
        Ok(Measure { nanoseconds, bits: bits(poses.iter().flat_map(Pose::as_floats)) })
    }

    fn whole_frame(&self, settings: Settings) -> Result<Measure> {
        let mut samples = vec![self.rest.clone(); self.stage.parts.len()];
        let mut poses = vec![self.rest.clone(); self.characters.len()];
        let mut matrices = vec![Matrix::default(); self.joints()];
        let nanoseconds = time(self.joints(), || {
            let outputs = poses.iter_mut().zip(matrices.chunks_mut(self.rest.len()));
            for (cues, (pose, matrices)) in self.characters.iter().zip(outputs) {
                let mut layers = Vec::with_capacity(cues.len());
                for ((part, sample), &(time, weight, _)) in
                    self.stage.parts.iter().zip(&mut samples).zip(cues)
                {
                    part.clip.sample(time, Wrap::Loop, &mut *sample)?;
                    layers.push(Layer::new(Mode::Absolute, &*sample, weight));
                }
                settings.blend(&self.rest, &layers, &mut *pose)?;
                if let Some(rig) = &self.stage.cast.rig {
                    rig.skeleton.model_matrices(&*pose, matrices)?;
                }
            }
            Ok(())
        })?;
        let results =
            poses.iter().flat_map(Pose::as_floats).chain(matrices.as_flattened().as_flattened());
        Ok(Measure { nanoseconds, bits: bits(results) })
    }
}
