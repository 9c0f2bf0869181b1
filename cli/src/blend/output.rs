//! Rows as pose CSV or BVH.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use blendlane::csv::{self, WriteSettings};
use blendlane::pose::{Pose, Skeleton};
use glam::Vec3;

use super::{cast::Cast, stage::Stage};
use crate::args::{BlendArgs, CsvArgs, Space, Style};
use crate::destination::Destination;
use crate::formats::bvh;
use crate::motion::Rig;
use crate::names::Lookup;
use crate::{anatomy, report};

pub enum Output<'a> {
    Csv(Box<csv::Writer<Box<dyn Write + 'a>>>),
    Bvh(bvh::Writer<'a, BufWriter<Box<dyn Write + 'a>>>),
}

impl<'a> Output<'a> {
    pub fn begin(destination: &'a Destination, stage: &'a Stage, args: &BlendArgs) -> Result<Self> {
        let cast = &stage.cast;
        if !args.writes_bvh() {
            let (skeleton, settings) = csv_layout(cast, &args.csv)?;
            let writer = csv::Writer::new(destination.writer(), skeleton.as_ref(), &settings);
            return Ok(Self::Csv(Box::new(plain(writer).with_context(|| destination.failure())?)));
        }
        let rig = cast.rig("BVH output")?;
        if !cast.curves.names().is_empty() {
            report::warn(format_args!(
                "BVH holds no curves, so these are left out: {}",
                report::list(cast.curves.names())
            ));
        }
        let out = BufWriter::with_capacity(1 << 16, destination.writer());
        let writer =
            bvh::Writer::begin(out, rig, sliding_joints(stage, rig), stage.rows, stage.fps);
        Ok(Self::Bvh(writer.with_context(|| destination.failure())?))
    }

    pub fn write(&mut self, time: f64, pose: &Pose, curves: &[f32]) -> Result<()> {
        match self {
            Self::Csv(writer) => plain(writer.write_row(time, pose, curves)),
            Self::Bvh(writer) => Ok(writer.write(pose)?),
        }
    }

    pub fn end(self) -> Result<()> {
        match self {
            Self::Csv(writer) => plain(writer.finish()).map(drop),
            Self::Bvh(writer) => Ok(writer.end()?),
        }
    }
}

/// Unwraps an I/O error, so that a closed pipe can be told from a failure.
fn plain<T>(result: Result<T, csv::Error>) -> Result<T> {
    result.map_err(|error| match error {
        csv::Error::Io(error) => error.into(),
        error => error.into(),
    })
}

fn csv_layout(cast: &Cast, args: &CsvArgs) -> Result<(Option<Skeleton>, WriteSettings)> {
    let mut settings = WriteSettings::new()
        .with_positions(cast.has_positions)
        .with_rotations(cast.has_rotations)
        .with_time(args.time)
        .with_curves(cast.curves.names())
        .with_space(if args.space == Space::Model { csv::Space::Model } else { csv::Space::Local })
        .with_style(if args.style == Style::O3de { csv::Style::O3de } else { csv::Style::Default });
    if !args.joints.is_empty() {
        settings =
            settings.with_joints(chosen_joints(&cast.joints, &args.joints).context("`--joints`")?);
    }
    let skeleton = match &cast.rig {
        _ if cast.rest.is_empty() => None,
        None if args.space == Space::Local => {
            Some(Skeleton::new(cast.joints.names(), &vec![None; cast.rest.len()], &cast.rest)?)
        }
        _ => Some(cast.rig("`--space model`")?.skeleton.clone()),
    };
    Ok((skeleton, settings))
}

/// The joints that `lists` name, once each. A comma may be part of a name.
fn chosen_joints(joints: &Lookup, lists: &[String]) -> Result<Vec<usize>> {
    let most_commas =
        joints.names().iter().map(|name| name.matches(',').count()).max().unwrap_or(0);
    let mut chosen = Vec::new();
    for list in lists {
        let pieces: Vec<_> = list.split(',').collect();
        let mut rest = pieces.as_slice();
        while !rest.is_empty() {
            let name = |count: usize| rest[..count].join(",").trim().to_owned();
            let longest = (2..=rest.len().min(most_commas + 1))
                .rfind(|&count| joints.find(&name(count)).is_some());
            let joint = joints.joint(&name(longest.unwrap_or(1)))?;
            rest = &rest[longest.unwrap_or(1)..];
            if !chosen.contains(&joint) {
                chosen.push(joint);
            }
        }
    }
    Ok(chosen)
}

/// The joints that need position channels: those that some clip moves from their offset, and those
/// under a scale that changes or is uneven.
fn sliding_joints(stage: &Stage, rig: &Rig) -> Vec<bool> {
    let rest = &stage.cast.rest;
    let differs = |now: [f32; 3], rest: Vec3| rest.distance(now.into()) > 1e-5 * rest.length();
    let mut slides = vec![false; rest.len()];
    let mut stretches: Vec<_> =
        rest.iter().map(|joint| differs(joint.scale, Vec3::splat(joint.scale[0]))).collect();
    for pose in stage.parts.iter().flat_map(|part| anatomy::frames(&part.clip)) {
        for (joint, (now, rest)) in pose.iter().zip(rest).enumerate() {
            slides[joint] |= differs(now.translation, rest.translation.into());
            stretches[joint] |= differs(now.scale, rest.scale.into());
        }
    }
    for (joint, parent) in rig.skeleton.parents().iter().enumerate() {
        let stretched = parent.is_some_and(|parent| stretches[parent]);
        stretches[joint] |= stretched;
        slides[joint] |= stretched || stage.ground.is_some_and(|ground| ground.root == joint);
    }
    slides
}
