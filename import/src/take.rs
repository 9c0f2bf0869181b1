//! One of a file's animations, and how it is chosen.

use std::fmt;
use std::path::Path;

use blendlane::pose::{Axis, Pose, Resampler, Target, Transform, Wrap};

use crate::anatomy::{sides, up};
use crate::error::{At, Result, ensure, error};
use crate::file::MotionFile;
use crate::message::{list, quoted};
use crate::motion::Motion;

/// One animation of a [`MotionFile`]. `Display` gives what messages call it.
#[derive(Clone)]
pub struct Take<'a> {
    pub(crate) file: &'a MotionFile,
    pub(crate) index: usize,
    pub(crate) motion: &'a Motion,
    /// For each joint, whether the take sets its position, and its rotation or scale.
    pub(crate) positioned: Vec<bool>,
    pub(crate) rotated: Vec<bool>,
    /// Its curves, as indices into the file's.
    pub(crate) curves: Vec<usize>,
    label: String,
}

impl MotionFile {
    /// The first take, which every file has. A file with no animation has its rest pose.
    ///
    /// # Errors
    /// The take is damaged.
    pub fn first_take(&self) -> Result<Take<'_>> {
        Take::new(self, 0, self.name.clone())
    }

    /// The take with that name, or else that index, or else that name in another letter case.
    ///
    /// # Errors
    /// There is none, or it is damaged.
    pub fn take(&self, wanted: &str) -> Result<Take<'_>> {
        let Self { name, format, takes, .. } = self;
        ensure!(
            !takes.is_empty(),
            NotFound,
            "{name}: `take=` was given, but this {format} file has no takes"
        );
        let names = || takes.iter().map(|take| take.name().unwrap_or_default());
        let found = names()
            .position(|name| name == wanted)
            .or_else(|| wanted.parse().ok().filter(|&index| index < takes.len()))
            .or_else(|| names().position(|name| name.to_lowercase() == wanted.to_lowercase()));
        let index = found.ok_or_else(|| {
            let numbered = names().enumerate().map(|(index, name)| format!("{index} {name}"));
            let known = list(numbered.map(|entry| entry.trim_end().to_owned()));
            error!(NotFound, "{name}: there is no take {}; the takes are {known}", quoted(wanted))
        })?;
        Take::new(self, index, format!("{name},take={wanted}"))
    }

    /// Every take, in order.
    pub fn all_takes(&self) -> impl Iterator<Item = Result<Take<'_>>> {
        (0..self.motions.len()).map(|index| {
            let Some(take) = self.takes.get(index) else { return self.first_take() };
            let wanted = take.name.clone().unwrap_or_else(|| index.to_string());
            Take::new(self, index, format!("{},take={wanted}", self.name))
        })
    }

    /// The left and right joints, found by their names.
    pub fn mirror_pairs(&self) -> Vec<(usize, usize)> {
        sides::pair(self.skeleton.names())
    }
}

impl<'a> Take<'a> {
    fn new(file: &'a MotionFile, index: usize, label: String) -> Result<Self> {
        let motion = file.motions[index].as_ref().map_err(Clone::clone).at(&label)?;
        let mut positioned = vec![false; file.skeleton.len()];
        let (mut rotated, mut curves) = (positioned.clone(), Vec::new());
        for target in motion.targets() {
            match target {
                Target::Translation(joint) => positioned[joint] = true,
                Target::Rotation(joint) | Target::Scale(joint) => rotated[joint] = true,
                Target::Curve(curve) => curves.push(curve),
            }
        }
        Ok(Self { file, index, motion, positioned, rotated, curves, label })
    }

    /// Its name in its file, or else the file's stem.
    pub fn name(&self) -> String {
        let own = self.file.takes.get(self.index).and_then(|take| take.name());
        let path = Path::new(self.file.name.strip_prefix("builtin:").unwrap_or(&self.file.name));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        own.filter(|name| !name.trim().is_empty()).unwrap_or(&stem).into()
    }

    /// How many frames it has at its [`rate`](Self::rate).
    pub fn frame_count(&self) -> usize {
        let span = Resampler::new(&[]).and_then(|none| none.with_span(0.0, self.seconds()));
        span.map_or(1, |span| span.frame_count(self.rate()))
    }

    /// What its frame numbers count in, in frames a second.
    pub fn rate(&self) -> f64 {
        self.motion.rate
    }

    /// How long it lasts.
    pub fn seconds(&self) -> f64 {
        self.motion.seconds
    }

    /// Whether it was prepared to loop or to play once, if it is from a pack.
    pub fn wrap(&self) -> Option<Wrap> {
        self.motion.packed.as_ref().map(|packed| packed.clip().wrap())
    }

    /// Whether it is from a pack that holds its root motion. Its frames have that motion put back,
    /// and [`with_root_motion`](crate::ClipRequest::with_root_motion) takes it out again.
    pub fn has_root_motion(&self) -> bool {
        self.motion.packed.as_ref().is_some_and(|packed| packed.clip().root_motion().is_some())
    }

    /// Whether it is from a pack that holds it as an additive clip. Its frames have their reference
    /// put back, and [`with_additive`](crate::ClipRequest::with_additive) takes it out again.
    pub fn is_additive(&self) -> bool {
        self.motion.packed.as_ref().is_some_and(|packed| packed.clip().reference().is_some())
    }

    /// Whether it sets any part of a joint of its file's skeleton.
    pub fn animates(&self, joint: usize) -> bool {
        self.positioned.get(joint).is_some_and(|&positioned| positioned || self.rotated[joint])
    }

    /// The names of its curves.
    pub fn curve_names(&self) -> impl ExactSizeIterator<Item = &'a str> {
        self.curves.iter().map(|&curve| self.file.curves[curve].0.as_str())
    }

    /// The up axis that the file states, or else the one that the figure suggests. CSV has none.
    pub fn up(&self) -> Option<Axis> {
        let (skeleton, count) = (&self.file.skeleton, self.frame_count());
        let guess = || {
            let frames = (0..count).step_by(count.div_ceil(32));
            Some(up::guess(skeleton, &self.poses(frames, skeleton.rest().iter().collect()).ok()?))
        };
        self.file.has_hierarchy().then(|| self.file.up.or_else(guess).unwrap_or(Axis::Y))
    }

    /// For each of `frames`, `transforms` with what the take sets there.
    pub(crate) fn poses(
        &self,
        frames: impl Iterator<Item = usize>,
        mut transforms: Vec<Transform>,
    ) -> Result<Vec<Pose>> {
        let (tracks, mut curves) = (self.motion.tracks()?, vec![0.0; self.file.curves.len()]);
        let pose = |frame| {
            let time = self.motion.origin + frame as f64 / self.rate();
            tracks.iter().try_for_each(|track| track.sample(time, &mut transforms, &mut curves))?;
            Ok(Pose::from_transforms(&transforms))
        };
        frames.map(pose).collect()
    }
}

impl fmt::Display for Take<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.label)
    }
}

impl fmt::Debug for Take<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Take").field(&self.label).finish()
    }
}
