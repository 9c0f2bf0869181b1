//! A small made-up character, and a way to watch it play.

use std::f32::consts::TAU;

use blendlane::pack::Pack;
use blendlane::player::{Fired, Player, Rig, Stage};
use blendlane::pose::{
    Axis, Clip, CompactClip, Matrix, RootMotion, RootStep, Skeleton, Transform, Wrap,
};
use blendlane::sync::{Event, TwoStringEvent};

use crate::common::quat::{X, Y, about};

pub const FRAME: f64 = 1.0 / 60.0;
pub const NAMES: [&str; 6] = ["root", "hips", "spine", "hand", "left foot", "right foot"];
pub const SPINE: usize = 2;
pub const HAND: usize = 3;
pub const LEFT_FOOT: usize = 4;

fn skeleton() -> Skeleton {
    let at = |translation| Transform { translation, ..Transform::IDENTITY };
    let rest = [
        [0., 0., 0.],
        [0., 1., 0.],
        [0., 0.2, 0.],
        [0., 0.5, 0.5],
        [0.1, -1., 0.],
        [-0.1, -1., 0.],
    ];
    let parents = [None, Some(0), Some(1), Some(2), Some(1), Some(1)];
    Skeleton::new(NAMES, &parents, &rest.map(at)).unwrap()
}

/// `key` edits the joints and the smile at each phase from 0 to 1.
fn clip(name: &str, seconds: f64, key: impl Fn(f32, &mut [Transform], &mut f32)) -> Clip {
    let mut clip = Clip::new(NAMES.len(), 1, 40.0 / seconds).unwrap();
    for frame in 0..=40 {
        let (mut joints, mut smile): (Vec<_>, _) = (skeleton().rest().iter().collect(), 0.0);
        key(frame as f32 / 40.0, &mut joints, &mut smile);
        clip.push_frame(&joints, &[smile]).unwrap();
    }
    clip.set_name(name);
    clip.set_curves([("Smile", 0.0)]).unwrap();
    clip
}

/// The left foot lands at the phase `left`. A gait that does not travel walks on the spot.
fn gait(name: &str, seconds: f64, [x, z]: [f32; 2], left: f32, travels: bool) -> Clip {
    let mut clip = clip(name, seconds, |phase, joints, _| {
        let way = [x, z].map(|speed| speed * seconds as f32);
        if travels {
            joints[0].translation = [way[0] * phase, 0.0, way[1] * phase];
            joints[1].rotation = about(Y, 20.0 * f64::from(TAU * phase).sin());
        }
        for (foot, lands) in [(4, left), (5, left + 0.5)] {
            let since = (phase - lands).rem_euclid(1.0);
            let ahead = (since - 0.5).abs() - 0.25;
            let [side, height, _] = joints[foot].translation;
            let lift = 0.2 * (-(TAU * since).sin()).max(0.0);
            joints[foot].translation = [side + way[0] * ahead, height + lift, way[1] * ahead];
        }
    });
    clip.set_wrap(Wrap::Loop);
    RootMotion::extract(&mut clip, &skeleton(), 0, Axis::Y).unwrap();
    let falls = [("left", "right", left), ("right", "left", (left + 0.5) % 1.0)];
    let event = |(foot, other, phase): (&str, &str, f32)| {
        Event::new(
            seconds * f64::from(phase),
            &TwoStringEvent::new(foot).with_mirror_subject(other),
        )
    };
    clip.set_events(falls.map(event)).unwrap();
    clip
}

pub fn rig() -> Rig {
    let mut idle =
        clip("idle", 3.0, |phase, joints, _| joints[HAND].translation[1] += phase.min(1.0 - phase));
    idle.set_wrap(Wrap::Loop);
    let mut dodge = clip("dodge", 0.5, |phase, joints, _| joints[0].translation[0] = 2.0 * phase);
    RootMotion::extract(&mut dodge, &skeleton(), 0, Axis::Y).unwrap();
    let mut still = Clip::new(NAMES.len(), 0, 1.0).unwrap();
    still.push_frame(&skeleton().rest().iter().collect::<Vec<_>>(), &[]).unwrap();
    still.set_name("still");
    let mut flinch = clip("flinch", 0.5, |phase, joints, _| joints[HAND].translation[2] -= phase);
    flinch.make_additive(skeleton().rest(), &[0.0]).unwrap();
    let clips = [
        idle,
        gait("walk", 1.0, [0.0, 1.5], 0.1, true),
        gait("run", 0.6, [0.0, 4.0], 0.7, true),
        gait("strafe", 0.8, [2.0, 0.0], 0.3, true),
        gait("treadmill", 1.0, [0.0, -1.0], 0.2, false),
        dodge,
        clip("wave", 1.0, |phase, joints, smile| {
            (joints[HAND].translation[0], *smile) = (1.0 + phase, 1.0);
            joints[SPINE].rotation = about(X, 30.0);
        }),
        clip("spin", 1.0, |phase, joints, _| {
            joints[1].rotation = about(Y, 360.0 * f64::from(phase))
        }),
        still,
        flinch,
    ];
    let mut pack = Pack::new(skeleton()).unwrap();
    clips.iter().for_each(|clip| pack.push(CompactClip::new(clip, &skeleton()).unwrap()).unwrap());
    Rig::new(pack)
}

/// One player on its stage, with all that it has shown so far.
pub struct Watched {
    pub stage: Stage,
    pub player: Player,
    pub placement: RootStep,
    pub events: Vec<Fired>,
}

impl Watched {
    pub fn new(rig: Rig) -> Self {
        let stage = Stage::new(rig);
        Self {
            player: stage.spawn(),
            stage,
            placement: RootStep::none(Axis::Y),
            events: Vec::new(),
        }
    }

    /// Gives the way that the root went.
    pub fn step(&mut self, seconds: f64) -> [f64; 3] {
        let step = self.stage.step(&mut self.player, seconds).unwrap();
        self.events.extend(step.events());
        self.placement = self.placement.then(step.root()).unwrap();
        step.root().translation()
    }

    /// Plays some frames, and gives the mean velocity.
    pub fn run(&mut self, frames: usize) -> [f64; 3] {
        let before = self.placement.translation();
        (0..frames).for_each(|_| _ = self.step(FRAME));
        std::array::from_fn(|i| {
            (self.placement.translation()[i] - before[i]) / (frames as f64 * FRAME)
        })
    }

    pub fn matrices(&mut self) -> [Matrix; 6] {
        let mut matrices = [Matrix::default(); 6];
        self.stage.model_matrices(&[&self.player], &mut matrices, 6).unwrap();
        matrices
    }

    pub fn at(&mut self, joint: usize) -> [f32; 4] {
        self.matrices()[joint][3]
    }

    pub fn smile(&mut self) -> f32 {
        let mut smile = [f32::NAN];
        self.stage.curves(&[&self.player], &mut smile, 1).unwrap();
        smile[0]
    }

    pub fn heard(&self, name: &str) -> usize {
        self.events.iter().filter(|event| event.is(name)).count()
    }
}
