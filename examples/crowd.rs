//! Animates 1,000 characters on all cores. They share one rig and its compact clips, and each thread
//! has an animator and a part of the crowd. The threads are rayon's: the library starts none.

use std::f32::consts::TAU;
use std::time::Instant;

use blendlane::pose::{
    Animator, Axis, Clip, CompactClip, Layer, Matrix, RootMotion, RootStep, Skeleton, Transform,
    Wrap,
};
use blendlane::{Error, Mode};
use rayon::prelude::*;

const CHARACTERS: usize = 1000;
const FRAMES: usize = 120;
const FRAME_SECONDS: f64 = 1.0 / 60.0;
const LIMB_JOINTS: usize = 12;
/// The hips, and five limbs that hang from them.
const JOINTS: usize = 1 + 5 * LIMB_JOINTS;

/// A cycle that plays in place, and the travel that was taken out of it.
struct Gait {
    clip: CompactClip,
    travel: RootMotion,
}

impl Gait {
    /// A made-up cycle, where a real program would load one.
    fn new(skeleton: &Skeleton, seconds: f64, stride: f32, swing: f32) -> Result<Self, Error> {
        let mut clip = Clip::new(JOINTS, 0, 30.0 / seconds)?;
        let mut joints: Vec<Transform> = skeleton.rest().iter().collect();
        for frame in 0..=30 {
            let phase = frame as f32 / 30.0;
            joints[0].translation[2] = stride * phase;
            for (number, joint) in joints[1..].iter_mut().enumerate() {
                let lag = (number / LIMB_JOINTS) as f32 / 2.0;
                let (sin, cos) = (swing * (TAU * (phase + lag)).sin()).sin_cos();
                joint.rotation = [sin, 0.0, 0.0, cos];
            }
            clip.push_frame(&joints, &[])?;
        }
        let travel = RootMotion::extract(&mut clip, skeleton, 0, Axis::Y)?;
        Ok(Self { clip: CompactClip::new(&clip, skeleton)?, travel })
    }
}

struct Rig {
    skeleton: Skeleton,
    inverse_binds: Vec<Matrix>,
    /// A walk and a run.
    gaits: [Gait; 2],
}

impl Rig {
    fn new() -> Result<Self, Error> {
        let parent = |joint: usize| if joint % LIMB_JOINTS == 1 { 0 } else { joint - 1 };
        let parents: Vec<_> = (0..JOINTS).map(|joint| (joint > 0).then(|| parent(joint))).collect();
        let names = (0..JOINTS).map(|joint| format!("joint {joint}"));
        let bone = Transform { translation: [0.0, 0.08, 0.0], ..Transform::IDENTITY };
        let skeleton = Skeleton::new(names, &parents, &[bone; JOINTS])?;
        let gaits = [Gait::new(&skeleton, 1.1, 1.5, 0.02)?, Gait::new(&skeleton, 0.7, 2.8, 0.05)?];
        Ok(Self { inverse_binds: skeleton.inverse_rest_matrices()?, skeleton, gaits })
    }
}

struct Character {
    /// From 0, walking, to 1, running.
    haste: f32,
    /// Cycles so far. Both gaits share it, which keeps their feet together.
    cycles: f64,
    /// Where it stands. A renderer applies this on top of the skinning matrices.
    placement: RootStep,
}

impl Character {
    /// Moves on by one frame, and gives the layers to play.
    fn advance<'a>(&mut self, rig: &'a Rig) -> Result<[Layer<'a>; 2], Error> {
        let weights = [1.0 - self.haste, self.haste];
        let durations = rig.gaits.each_ref().map(|gait| gait.clip.duration());
        let before = self.cycles;
        self.cycles +=
            FRAME_SECONDS / (durations[0] + f64::from(self.haste) * (durations[1] - durations[0]));

        let step = |gait: usize| {
            let (from, to) = (before * durations[gait], self.cycles * durations[gait]);
            Ok((rig.gaits[gait].travel.step(from, to, Wrap::Loop)?, weights[gait]))
        };
        self.placement = self.placement.then(RootStep::blend(Axis::Y, [step(0)?, step(1)?])?)?;
        Ok([0, 1].map(|gait| {
            Layer::new(Mode::Absolute, &rig.gaits[gait].clip, weights[gait])
                .at(self.cycles * durations[gait], Wrap::Loop)
        }))
    }
}

/// One thread's memory, which lasts from frame to frame so that a frame allocates nothing.
struct Worker<'a> {
    rig: &'a Rig,
    animator: Animator,
    layers: Vec<[Layer<'a>; 2]>,
}

impl Worker<'_> {
    fn animate(&mut self, part: &mut [Character], skinning: &mut [Matrix]) -> Result<(), Error> {
        self.layers.clear();
        for character in part {
            self.layers.push(character.advance(self.rig)?);
        }
        self.animator.crowd_skinning_matrices(&self.layers, &self.rig.inverse_binds, skinning)
    }
}

fn main() -> Result<(), Error> {
    let rig = Rig::new()?;
    let character = |number: usize| {
        let share = number as f32 / (CHARACTERS - 1) as f32;
        Character {
            haste: share,
            cycles: number as f64 * 0.37,
            placement: RootStep::new(Axis::Y, [0.0; 3], f64::from(share * TAU)),
        }
    };
    let mut crowd: Vec<Character> = (0..CHARACTERS).map(character).collect();
    let mut skinning = vec![Matrix::default(); CHARACTERS * JOINTS];

    let threads = rayon::current_num_threads();
    let part_size = CHARACTERS.div_ceil(threads);
    let worker =
        |_| Worker { rig: &rig, animator: Animator::new(&rig.skeleton), layers: Vec::new() };
    let mut workers: Vec<Worker> = (0..threads).map(worker).collect();
    let start = Instant::now();
    for _ in 0..FRAMES {
        let parts =
            crowd.par_chunks_mut(part_size).zip(skinning.par_chunks_mut(part_size * JOINTS));
        parts.zip(&mut workers).try_for_each(|((part, out), worker)| worker.animate(part, out))?;
    }
    let frame_time = start.elapsed() / FRAMES as u32;

    println!(
        "{CHARACTERS} characters of {JOINTS} joints, {threads} threads: {frame_time:.2?} a frame"
    );
    for (name, character) in [("walker", &crowd[0]), ("runner", &crowd[CHARACTERS - 1])] {
        let [x, _, z] = character.placement.translation();
        println!("the {name} went {:.2} m in {} s", x.hypot(z), FRAMES as f64 * FRAME_SECONDS);
    }
    Ok(())
}
