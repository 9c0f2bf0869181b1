//! Rows as pose CSV or BVH.

use std::io::Write;

use anyhow::{Context, Result};
use blendlane::csv::{self, Space, Style, WriteSettings};
use blendlane::pose::Pose;
use blendlane_import::ClipSet;

use super::bvh;
use super::survey::{joint_channels, warn_of_lost_scale};
use crate::args::BlendArgs;
use crate::destination::{Destination, Writer};
use crate::job::Job;
use crate::report;

pub enum Output<'a> {
    Csv(Box<csv::Writer<Writer<'a>>>),
    Bvh(bvh::Writer<'a, Writer<'a>>),
}

impl<'a> Output<'a> {
    pub fn begin(destination: &'a Destination, job: &'a Job, args: &BlendArgs) -> Result<Self> {
        let (set, out, failure) = (&job.set, destination.writer(), destination.failure.clone());
        if !args.writes_bvh() {
            let writer = csv::Writer::new(out, set.skeleton(), &csv_settings(job, args)?);
            warn_of_lost_scale(set, "CSV");
            return Ok(Self::Csv(Box::new(writer.context(failure)?)));
        }
        let curves = report::list(set.hierarchy("BVH output")?.curve_names());
        warn_of_lost_scale(set, "BVH");
        if !curves.is_empty() {
            report::warn(format!("BVH holds no curves, so these are left out: {curves}"));
        }
        Ok(Self::Bvh(bvh::Writer::begin(out, job, joint_channels(set)).context(failure)?))
    }

    pub fn write(&mut self, time: f64, pose: &Pose, curves: &[f32]) -> Result<()> {
        match self {
            Self::Csv(writer) => Ok(writer.write_row(time, pose, curves)?),
            Self::Bvh(writer) => Ok(writer.write(pose)?),
        }
    }

    pub fn end(self) -> Result<()> {
        match self {
            Self::Csv(mut writer) => Ok(writer.flush()?),
            Self::Bvh(mut writer) => Ok(writer.out.flush()?),
        }
    }
}

fn csv_settings(job: &Job, args: &BlendArgs) -> Result<WriteSettings> {
    let (set, flags) = (&job.set, &args.csv);
    if flags.space == Space::Model && !set.skeleton().is_empty() {
        set.hierarchy("`--space model`")?;
    }
    // An input that the output replaces keeps its `Time` column, or its rate would be lost.
    let replaced = args.output.as_ref().and_then(|path| path.canonicalize().ok());
    let time = flags.time || replaced.is_some_and(|path| job.timed_tables.contains(&path));
    if flags.style == Style::O3de && (time || !flags.joints.is_empty()) {
        report::warn(
            "O3DE reads columns by position, not by name, so `--time` and `--joints` shift its values",
        );
    }
    let settings = WriteSettings::new()
        .with_positions(set.has_positions())
        .with_rotations(set.has_rotations())
        .with_time(time)
        .with_curves(set.skeleton().curve_names())
        .with_space(flags.space)
        .with_style(flags.style);
    if flags.joints.is_empty() {
        return Ok(settings);
    }
    Ok(settings.with_joints(chosen_joints(set, &flags.joints).context("`--joints`")?))
}

/// The joints that `lists` name, once each. A comma may be part of a name.
fn chosen_joints(set: &ClipSet, lists: &[String]) -> Result<Vec<usize>> {
    let names = set.skeleton().names();
    let most_commas = names.iter().map(|name| name.matches(',').count()).max().unwrap_or(0);
    let mut chosen = Vec::new();
    for list in lists {
        let pieces: Vec<_> = list.split(',').collect();
        let mut rest = pieces.as_slice();
        while !rest.is_empty() {
            let joint = |count: usize| set.joint(rest[..count].join(",").trim());
            let longest =
                (2..=rest.len().min(most_commas + 1)).rfind(|&count| joint(count).is_ok());
            let joint = joint(longest.unwrap_or(1))?;
            rest = &rest[longest.unwrap_or(1)..];
            if !chosen.contains(&joint) {
                chosen.push(joint);
            }
        }
    }
    Ok(chosen)
}
