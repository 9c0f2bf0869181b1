//! BVH output, a row at a time.
//!
//! BVH has neither rest rotations nor scale. So each joint is written as its change from the rest
//! pose in model space, and scale goes into the offsets. Model positions stay as they were.

use std::io::{self, Write};

use blendlane::pose::{Pose, Transform};
use glam::{DMat3, DQuat, DVec3, EulerRot, Quat, Vec3};

use crate::motion::Rig;

pub struct Writer<'a, W> {
    out: W,
    rig: &'a Rig,
    /// Which joints have position channels.
    sliding: Vec<bool>,
    rest: Vec<Frame>,
    current: Vec<Frame>,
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
        let turn = Quat::from_array(local.rotation).as_dquat().normalize();
        let scale = DMat3::from_diagonal(vector(local.scale));
        Self { rotation: self.rotation * turn, axes: self.axes * DMat3::from_quat(turn) * scale }
    }
}

fn vector(xyz: [f32; 3]) -> DVec3 {
    Vec3::from(xyz).as_dvec3()
}

impl<'a, W: Write> Writer<'a, W> {
    /// Writes everything up to the first row. `sliding` marks the joints whose distance or
    /// direction from their parent can change.
    pub fn begin(
        out: W,
        rig: &'a Rig,
        mut sliding: Vec<bool>,
        rows: u64,
        fps: f64,
    ) -> io::Result<Self> {
        let mut rest = Vec::new();
        for (joint, (local, &parent)) in
            rig.skeleton.rest().iter().zip(rig.skeleton.parents()).enumerate()
        {
            rest.push(Frame::of(&rest, parent).then(local));
            sliding[joint] |= parent.is_none();
        }
        let mut writer = Self { out, rig, sliding, current: rest.clone(), rest };
        writer.write_hierarchy()?;
        writeln!(writer.out, "MOTION\nFrames: {rows}\nFrame Time: {}", 1.0 / fps)?;
        Ok(writer)
    }

    fn write_hierarchy(&mut self) -> io::Result<()> {
        let Self { out, rig, .. } = self;
        let parents = rig.skeleton.parents();
        writeln!(out, "HIERARCHY")?;
        let mut open = Vec::new();
        for (joint, local) in rig.skeleton.rest().iter().enumerate() {
            let tabs = "\t".repeat(open.len());
            let keyword = if open.is_empty() { "ROOT" } else { "JOINT" };
            let name = &rig.skeleton.names()[joint];
            let name = name.replace(|c: char| c.is_control() || c == '{' || c == '}', "_");
            writeln!(out, "{tabs}{keyword} {name}\n{tabs}{{")?;
            let offset = Frame::of(&self.rest, parents[joint]).axes * vector(local.translation);
            writeln!(out, "{tabs}\tOFFSET {}", Numbers(offset))?;
            let position =
                if self.sliding[joint] { "6 Xposition Yposition Zposition" } else { "3" };
            writeln!(out, "{tabs}\tCHANNELS {position} Zrotation Xrotation Yrotation")?;

            let next_parent = parents.get(joint + 1).copied().flatten();
            if next_parent != Some(joint) {
                // Importers take a last bone's length from its end, so it must have one.
                let tip =
                    rig.tips[joint].map_or(offset / 2.0, |tip| self.rest[joint].axes * vector(tip));
                let tip = Numbers(tip);
                writeln!(out, "{tabs}\tEnd Site\n{tabs}\t{{\n{tabs}\t\tOFFSET {tip}\n{tabs}\t}}")?;
            }
            open.push(joint);
            while open.pop_if(|last| Some(*last) != next_parent).is_some() {
                writeln!(out, "{}}}", "\t".repeat(open.len()))?;
            }
        }
        Ok(())
    }

    pub fn write(&mut self, pose: &Pose) -> io::Result<()> {
        for (joint, (local, &parent)) in pose.iter().zip(self.rig.skeleton.parents()).enumerate() {
            let above = Frame::of(&self.current, parent);
            let above_at_rest = Frame::of(&self.rest, parent).rotation;
            self.current[joint] = above.then(local);
            let into_parent = above_at_rest * above.rotation.inverse();
            let change = self.current[joint].rotation * self.rest[joint].rotation.inverse();
            if joint > 0 {
                write!(self.out, " ")?;
            }
            if self.sliding[joint] {
                let position = into_parent * (above.axes * vector(local.translation));
                write!(self.out, "{} ", Numbers(position))?;
            }
            let angles = DVec3::from((into_parent * change).normalize().to_euler(EulerRot::ZXY));
            write!(self.out, "{}", Numbers(angles.map(f64::to_degrees)))?;
        }
        writeln!(self.out)
    }

    pub fn end(mut self) -> io::Result<()> {
        self.out.flush()
    }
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
