//! A walk and a run made by formula, so that there is something to play with no files.
//! Centimetres, Y up, facing +Z. Each is one cycle whose last frame stands for the first.

use std::f64::consts::{PI, TAU};

use blendlane::pose::{Axis, Skeleton, Target, Transform};
use glam::{DQuat, DVec3, dvec3};
use libm::{acos, atan2, cos, sin};

use crate::error::{Result, bail};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::message::quoted;
use crate::motion::{Columns, Motion};

const NAMES: &str = "`builtin:walk` and `builtin:run`";
const RATE: f64 = 60.0;
/// The length of the thigh, and of the shin.
const BONE: f64 = 43.0;
const DOWN: DVec3 = dvec3(0.0, -BONE, 0.0);
const HIP: DVec3 = dvec3(9.0, -6.0, 0.0);
const FOOT: DVec3 = dvec3(0.0, -7.0, 14.0);

/// A chain of joints, each with its offset. Limbs are given for the left side.
type Chain = [(&'static str, DVec3); 4];
const LEG: Chain = [("UpLeg", HIP), ("Leg", DOWN), ("Foot", DOWN), ("ToeBase", FOOT)];
const SPINE: Chain = [
    ("Spine", dvec3(0.0, 12.0, 0.0)),
    ("Chest", dvec3(0.0, 18.0, 0.0)),
    ("Neck", dvec3(0.0, 21.0, 0.0)),
    ("Head", dvec3(0.0, 9.0, 1.0)),
];
const ARM: Chain = [
    ("Shoulder", dvec3(3.0, 17.0, 0.0)),
    ("Arm", dvec3(15.0, 0.0, 0.0)),
    ("ForeArm", dvec3(0.0, -29.0, 0.0)),
    ("Hand", dvec3(0.0, -25.0, 0.0)),
];
const CHEST: usize = 10;

/// Lengths in centimetres, angles in degrees, and times as shares of a cycle.
struct Gait {
    steps: usize,
    left_down: f64,
    stride: f64,
    stance: f64,
    /// How far ahead of the hips the toe lands, and how high it swings.
    reach: f64,
    lift: f64,
    heel_rise: f64,
    height: f64,
    bounce: f64,
    /// When the hips are lowest after a footfall.
    lowest: f64,
    lean: f64,
    arm_swing: f64,
    elbow: f64,
}

const WALK: Gait = Gait {
    steps: 66,
    left_down: 1.0 / 6.0,
    stride: 132.0,
    stance: 0.6,
    reach: 42.0,
    lift: 4.0,
    heel_rise: 50.0,
    height: 98.0,
    bounce: 2.6,
    lowest: 0.02,
    lean: 2.0,
    arm_swing: 20.0,
    elbow: 18.0,
};

const RUN: Gait = Gait {
    steps: 42,
    left_down: 5.0 / 6.0,
    stride: 224.0,
    stance: 0.32,
    reach: 38.0,
    lift: 27.0,
    heel_rise: 75.0,
    height: 93.5,
    bounce: 3.5,
    lowest: 0.14,
    lean: 10.0,
    arm_swing: 36.0,
    elbow: 88.0,
};

pub fn generate(name: &str, options: &ReadOptions) -> Result<MotionFile> {
    let gait = match name {
        "walk" => WALK,
        "run" => RUN,
        _ => bail!(NotFound, "there is no built-in clip {}, only {NAMES}", quoted(name)),
    };
    let at =
        |offset: DVec3| Transform { translation: offset.as_vec3().into(), ..Transform::IDENTITY };
    let (mut names, mut parents, mut tips) = (vec!["Hips".to_owned()], vec![None], vec![None]);
    let mut rest = vec![at(dvec3(0.0, 101.0, 0.0))];
    // Each chain's side, joints, tip and parent.
    for (side, joints, tip, mut parent) in [
        ("Left", LEG, [0.0, 0.0, 6.0], 0),
        ("Right", LEG, [0.0, 0.0, 6.0], 0),
        ("", SPINE, [0.0, 17.0, 1.0], 0),
        ("Left", ARM, [0.0, -10.0, 0.0], CHEST),
        ("Right", ARM, [0.0, -10.0, 0.0], CHEST),
    ] {
        let flip = dvec3(if side == "Right" { -1.0 } else { 1.0 }, 1.0, 1.0);
        for (name, offset) in joints {
            parents.push(Some(parent));
            parent = names.len();
            names.push(format!("{side}{name}"));
            rest.push(at(offset * flip));
            tips.push(None);
        }
        tips[parent] = Some(tip);
    }
    let mut columns =
        Columns::new((0..names.len()).map(Target::Rotation).chain([Target::Translation(0)]));
    let skeleton = Skeleton::new(names, &parents, &rest)?;
    for frame in 0..=gait.steps {
        gait.pose(frame as f64 / gait.steps as f64, &mut rest);
        columns.push(&rest, &[])?;
    }
    let motion = Motion::of_frames(options.rate.unwrap_or(RATE), gait.steps + 1, columns)?;
    Ok(MotionFile { tips, up: Some(Axis::Y), ..MotionFile::new(Format::Builtin, skeleton, motion) })
}

fn pitch(degrees: f64) -> DQuat {
    DQuat::from_rotation_x(degrees.to_radians())
}

fn yaw(degrees: f64) -> DQuat {
    DQuat::from_rotation_y(degrees.to_radians())
}

/// Rises smoothly from 0 to 1 between `from` and `to`.
fn ease(value: f64, from: f64, to: f64) -> f64 {
    0.5 - 0.5 * cos(PI * ((value - from) / (to - from)).clamp(0.0, 1.0))
}

impl Gait {
    fn pose(&self, cycles: f64, transforms: &mut [Transform]) {
        let left = (cycles + 1.0 - self.left_down).fract();
        let right = (left + 0.5).fract();
        let height = self.height - self.bounce * cos(2.0 * TAU * (left - self.lowest));
        let twist = 6.0 * cos(TAU * left);
        let hips = yaw(-twist);
        let leg = |phase, side| {
            self.leg(phase, hips, hips * (HIP * dvec3(side, 1.0, 1.0)) + DVec3::Y * height)
        };
        let spine =
            [yaw(twist) * pitch(self.lean), yaw(twist), yaw(-twist), pitch(-self.lean / 2.0)];
        let chains =
            [leg(left, 1.0), leg(right, -1.0), spine, self.arm(left, 1.0), self.arm(right, -1.0)];

        transforms[0].translation = dvec3(0.0, height, self.stride * cycles).as_vec3().into();
        let rotations = std::iter::once(hips).chain(chains.into_iter().flatten());
        for (transform, rotation) in transforms.iter_mut().zip(rotations) {
            transform.rotation = rotation.as_quat().to_array();
        }
    }

    /// Where the toe is, from the ground under the hips. It stands still while it is down, and
    /// leaves and meets the ground at the ground's own speed.
    fn toe(&self, phase: f64) -> DVec3 {
        let swing = ((phase - self.stance) / (1.0 - self.stance)).max(0.0);
        let carried =
            self.stride * (0.5 * ease(swing, 0.0, 1.0) + 0.5 * swing * swing * (3.0 - 2.0 * swing));
        let raised = self.lift * ease(swing, 0.0, 0.35) * ease(swing, 1.0, 0.35);
        dvec3(0.0, 2.0 + raised, self.reach - self.stride * phase + carried)
    }

    /// Local rotations that put the toe in its place, from the triangle of thigh and shin.
    fn leg(&self, phase: f64, hips: DQuat, hip: DVec3) -> [DQuat; 4] {
        let peak = self.stance + 0.08;
        let heel = self.heel_rise * ease(phase, 0.45 * self.stance, peak) * ease(phase, 0.97, peak);
        let to_ankle = (self.toe(phase) - pitch(heel) * FOOT - hip).with_x(0.0);
        let bend = acos((to_ankle.length() / (2.0 * BONE)).min(0.998)).to_degrees();
        let aim = atan2(-to_ankle.z, -to_ankle.y).to_degrees();
        let toe = -heel * ease(phase, self.stance + 0.15, self.stance);
        let thigh = hips.inverse() * pitch(aim - bend);
        [thigh, pitch(2.0 * bend), pitch(heel - aim - bend), pitch(toe)]
    }

    /// An arm swings back as the leg on its side swings forward.
    fn arm(&self, phase: f64, side: f64) -> [DQuat; 4] {
        let back = cos(TAU * (phase + self.lowest / 2.0));
        let away = DQuat::from_rotation_z(side * 6f64.to_radians());
        let upper = pitch(self.arm_swing * back + self.lean / 2.0) * away;
        [DQuat::IDENTITY, upper, pitch(10.0 * back - self.elbow), pitch(4.0 * sin(TAU * phase))]
    }
}
