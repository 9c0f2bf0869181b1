//! Real motion capture at 30 frames a second, and libraries of separate clips cut from it.

use std::error::Error;
use std::path::Path;

use blendlane::pose::{self, Clip, Pose, Skeleton, Transform, Wrap};
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};
use fastrand::Rng;

pub const RATE: f64 = 30.0;
/// A library's clips last from 5 to 8 seconds.
const FRAMES: std::ops::RangeInclusive<usize> = 151..=241;

/// The files of one figure.
pub struct Files {
    pub joints: usize,
    paths: &'static [&'static str],
    /// The joint from which an upper-body mask starts.
    spine: &'static str,
}

pub const FIGURES: [Files; 2] = [
    Files {
        joints: 31,
        paths: &[
            "cmu/02_01_walk.bvh",
            "cmu/02_03_run.bvh",
            "cmu/02_05_punch_first451.bvh",
            "variety/cmu_12_01_walk_mixed_eol.bvh",
        ],
        spine: "LowerBack",
    },
    Files { joints: 60, paths: &["variety/rokoko_dance_first100.bvh"], spine: "Spine1" },
];

pub struct Figure {
    pub skeleton: Skeleton,
    pub upper_body: Vec<f32>,
    /// Each file's frames.
    takes: Vec<Vec<Vec<Transform>>>,
}

impl Figure {
    pub fn read(folder: &Path, files: &Files) -> Result<Self, Box<dyn Error>> {
        let (mut first_set, mut takes) = (None, Vec::new());
        for path in files.paths {
            let file = MotionFile::open(folder.join("data").join(path))?;
            // Frame 0 of a CMU file is an added T-pose.
            let request = ClipRequest::new(file.first_take()?).with_frames(1..);
            let set = ClipSet::new(&[request], &Hints::new())?;
            assert_eq!(set.skeleton().len(), files.joints, "{path}");
            takes.push(resampled(&set.clips()[0])?);
            first_set.get_or_insert(set);
        }
        let set = first_set.expect("a figure has files");
        let upper_body = set.skeleton().mask(set.joint(files.spine)?)?;
        Ok(Self { skeleton: set.skeleton().clone(), upper_body, takes })
    }

    /// The frames of `count` clips. The files are short, so each clip plays one of them forward and
    /// backward from a random frame.
    pub fn library(&self, count: usize, rng: &mut Rng) -> Vec<Vec<Vec<Transform>>> {
        let cut = |frames: &Vec<Vec<Transform>>| {
            let there_and_back = frames.iter().chain(frames[1..frames.len() - 1].iter().rev());
            let (start, length) = (rng.usize(..frames.len()), rng.usize(FRAMES));
            there_and_back.cycle().skip(start).take(length).cloned().collect()
        };
        self.takes.iter().cycle().take(count).map(cut).collect()
    }
}

fn resampled(clip: &Clip) -> Result<Vec<Vec<Transform>>, blendlane::Error> {
    let mut pose = Pose::new(clip.joint_count());
    let frame = |frame| {
        clip.sample(frame as f64 / RATE, Wrap::Clamp, &mut pose)?;
        Ok(pose.iter().collect())
    };
    (0..=(clip.duration() * RATE) as usize).map(frame).collect()
}

pub fn clip(frames: &[Vec<Transform>]) -> Clip {
    let mut clip = Clip::new(frames[0].len(), 0, RATE).unwrap();
    clip.reserve(frames.len()).unwrap();
    frames.iter().for_each(|frame| clip.push_frame(frame, &[]).unwrap());
    clip
}

/// Turns each frame into its difference from the first, for an additive layer.
pub fn make_additive(frames: &mut [Vec<Transform>]) {
    let (reference, mut difference) =
        (Pose::from_transforms(&frames[0]), Pose::new(frames[0].len()));
    for frame in frames {
        pose::make_additive(&Pose::from_transforms(frame), &reference, &mut difference).unwrap();
        *frame = difference.iter().collect();
    }
}
