//! BVH output, a row at a time.
//!
//! BVH has neither rest rotations nor scale. So each joint is written as its change from the rest
//! pose in model space, and scale goes into the offsets. Model positions stay as they were.

use std::collections::HashSet;
use std::io::{self, Write};

use blendlane::pose::{Pose, Transform};
use blendlane_import::ClipSet;
use glam::{DMat3, DQuat, DVec3, EulerRot};

use crate::job::Job;

const POSITION_CHANNELS: &str = "6 Xposition Yposition Zposition";
const ROTATION_CHANNELS: &str = "Zrotation Xrotation Yrotation";

pub struct Writer<'a, W> {
    pub out: W,
    set: &'a ClipSet,
    channels: Vec<Channels>,
    /// Whether the skeleton has several top joints. Most readers take only one `ROOT`, so those
    /// are put under a joint that stands still.
    adds_root: bool,
    rest: Vec<Frame>,
    current: Vec<Frame>,
    /// Each joint's angles in the last row, in degrees.
    angles: Vec<Option<DVec3>>,
}

/// Which channels a joint has.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    /// Rotation only.
    Turning,
    /// Position too.
    Sliding,
    /// Position too, and an `OFFSET` of zero. Some readers add the two, and some replace one by
    /// the other.
    Root,
}

/// A joint's axes in model space: their rotation alone, and with scale.
#[derive(Clone, Copy)]
struct Frame {
    rotation: DQuat,
    axes: DMat3,
}

impl Frame {
    const MODEL: Self = Self { rotation: DQuat::IDENTITY, axes: DMat3::IDENTITY };

    fn of(frames: &[Self], joint: Option<usize>) -> Self {
        joint.map_or(Self::MODEL, |joint| frames[joint])
    }

    fn then(self, local: Transform) -> Self {
        let turn = DQuat::from_array(local.rotation.map(f64::from)).normalize();
        let scale = DMat3::from_diagonal(vector(local.scale));
        Self { rotation: self.rotation * turn, axes: self.axes * DMat3::from_quat(turn) * scale }
    }
}

fn vector(xyz: [f32; 3]) -> DVec3 {
    xyz.map(f64::from).into()
}

impl<'a, W: Write> Writer<'a, W> {
    /// Writes everything up to the first row.
    pub fn begin(out: W, job: &'a Job, channels: Vec<Channels>) -> io::Result<Self> {
        let (set, skeleton, mut rest) = (&job.set, job.set.skeleton(), Vec::new());
        for (local, &parent) in skeleton.rest().iter().zip(skeleton.parents()) {
            rest.push(Frame::of(&rest, parent).then(local));
        }
        let adds_root = skeleton.parents().iter().filter(|parent| parent.is_none()).count() > 1;
        let angles = vec![None; skeleton.len()];
        let mut writer =
            Self { out, set, channels, adds_root, current: rest.clone(), rest, angles };
        writer.write_hierarchy()?;
        writeln!(writer.out, "MOTION\nFrames: {}\nFrame Time: {}", job.rows, 1.0 / job.fps)?;
        Ok(writer)
    }

    fn write_hierarchy(&mut self) -> io::Result<()> {
        let (out, skeleton) = (&mut self.out, self.set.skeleton());
        let (parents, margin) = (skeleton.parents(), usize::from(self.adds_root));
        writeln!(out, "HIERARCHY")?;
        let mut names = Names(skeleton.names().iter().map(|name| name.to_lowercase()).collect());
        if self.adds_root {
            let name = names.unused("Root".into());
            writeln!(out, "ROOT {name}\n{{\n\tOFFSET 0 0 0")?;
            writeln!(out, "\tCHANNELS {POSITION_CHANNELS} {ROTATION_CHANNELS}")?;
        }
        let mut open = Vec::new();
        for (joint, local) in skeleton.rest().iter().enumerate() {
            let tabs = "\t".repeat(margin + open.len());
            let keyword = if tabs.is_empty() { "ROOT" } else { "JOINT" };
            let name = names.one_word(&skeleton.names()[joint]);
            writeln!(out, "{tabs}{keyword} {name}\n{tabs}{{")?;
            let offset = Frame::of(&self.rest, parents[joint]).axes * vector(local.translation);
            let (written, position) = match self.channels[joint] {
                Channels::Turning => (offset, "3"),
                Channels::Sliding => (offset, POSITION_CHANNELS),
                Channels::Root => (DVec3::ZERO, POSITION_CHANNELS),
            };
            writeln!(out, "{tabs}\tOFFSET {}", Numbers(written))?;
            writeln!(out, "{tabs}\tCHANNELS {position} {ROTATION_CHANNELS}")?;

            let next_parent = parents.get(joint + 1).copied().flatten();
            if next_parent != Some(joint) {
                // Importers take a last bone's length from its end, so it must have one.
                let tip = self.set.tips()[joint].map(|tip| self.rest[joint].axes * vector(tip));
                let tip = Numbers(tip.unwrap_or(offset / 2.0));
                writeln!(out, "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\tOFFSET {tip}\n{tabs}\t}}")?;
            }
            open.push(joint);
            while open.pop_if(|last| Some(*last) != next_parent).is_some() {
                writeln!(out, "{}}}", "\t".repeat(margin + open.len()))?;
            }
        }
        if self.adds_root {
            writeln!(out, "}}")?;
        }
        Ok(())
    }

    pub fn write(&mut self, pose: &Pose) -> io::Result<()> {
        if self.adds_root {
            write!(self.out, "0 0 0 0 0 0 ")?;
        }
        for (joint, (local, &parent)) in pose.iter().zip(self.set.skeleton().parents()).enumerate()
        {
            let above = Frame::of(&self.current, parent);
            let above_at_rest = Frame::of(&self.rest, parent).rotation;
            self.current[joint] = above.then(local);
            let into_parent = above_at_rest * above.rotation.inverse();
            let change = self.current[joint].rotation * self.rest[joint].rotation.inverse();
            if joint > 0 {
                write!(self.out, " ")?;
            }
            if self.channels[joint] != Channels::Turning {
                let position = into_parent * (above.axes * vector(local.translation));
                write!(self.out, "{} ", Numbers(position))?;
            }
            let angles = DVec3::from((into_parent * change).normalize().to_euler(EulerRot::ZXY));
            let angles = angles.map(f64::to_degrees);
            let angles = self.angles[joint].map_or(angles, |last| nearest_angles(angles, last));
            self.angles[joint] = Some(angles);
            write!(self.out, "{}", Numbers(angles))?;
        }
        writeln!(self.out)
    }
}

/// The names that are taken, in lower case.
struct Names(HashSet<String>);

impl Names {
    /// Many readers take only a name's first word, and would mix up `Bip01 Head` and `Bip01 Neck`.
    fn one_word(&mut self, name: &str) -> String {
        let breaks = |c: char| c.is_whitespace() || c.is_control() || c == '{' || c == '}';
        if name.contains(breaks) { self.unused(name.replace(breaks, "_")) } else { name.into() }
    }

    fn unused(&mut self, mut name: String) -> String {
        while !self.0.insert(name.to_lowercase()) {
            name.push('_');
        }
        name
    }
}

/// Of all Euler angles for the same rotation, those nearest to `last`. Importers interpolate each
/// angle by itself, so a jump would spin the joint between two frames.
fn nearest_angles(angles: DVec3, last: DVec3) -> DVec3 {
    let unwrapped = |angles: DVec3| angles + 360.0 * ((last - angles) / 360.0).round();
    let over_the_pole = DVec3::new(angles.x + 180.0, 180.0 - angles.y, angles.z + 180.0);
    let [plain, flipped] = [angles, over_the_pole].map(unwrapped);
    if flipped.distance(last) < plain.distance(last) { flipped } else { plain }
}

/// Three numbers with no exponent, which some importers refuse.
struct Numbers(DVec3);

impl std::fmt::Display for Numbers {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        // Rounding noise would print as a long run of zeros. Adding zero drops the sign of -0.
        let [x, y, z] = self.0.to_array().map(|value| ((value * 1e7).round() / 1e7) as f32 + 0.0);
        write!(f, "{x} {y} {z}")
    }
}
