//! Rows as pose CSV or BVH.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use blendlane::csv::{self, WriteSettings};
use blendlane::pose::Pose;
use blendlane_import::ClipSet;

use super::bvh;
use super::survey::{joint_channels, warn_of_lost_scale};
use crate::args::{BlendArgs, Space, Style};
use crate::destination::Destination;
use crate::job::Job;
use crate::report;

pub enum Output<'a> {
    Csv(Box<csv::Writer<Box<dyn Write + 'a>>>),
    Bvh(bvh::Writer<'a, BufWriter<Box<dyn Write + 'a>>>),
}

impl<'a> Output<'a> {
    pub fn begin(destination: &'a Destination, job: &'a Job, args: &BlendArgs) -> Result<Self> {
        let set = &job.set;
        if !args.writes_bvh() {
            let skeleton = Some(set.skeleton()).filter(|skeleton| !skeleton.is_empty());
            let writer =
                csv::Writer::new(destination.writer(), skeleton, &csv_settings(job, args)?);
            warn_of_lost_scale(set, "CSV");
            return Ok(Self::Csv(Box::new(plain(writer).with_context(|| destination.failure())?)));
        }
        set.hierarchy("BVH output")?;
        warn_of_lost_scale(set, "BVH");
        if !set.skeleton().curve_names().is_empty() {
            report::warn(format_args!(
                "BVH holds no curves, so these are left out: {}",
                report::list(set.skeleton().curve_names())
            ));
        }
        let out = BufWriter::with_capacity(1 << 16, destination.writer());
        let writer = bvh::Writer::begin(out, set, joint_channels(set), job.rows, job.fps);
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

fn csv_settings(job: &Job, args: &BlendArgs) -> Result<WriteSettings> {
    let (set, flags) = (&job.set, &args.csv);
    if flags.space == Space::Model && !set.skeleton().is_empty() {
        set.hierarchy("`--space model`")?;
    }
    let time = flags.time || replaces_timed_table(job, args);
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
        .with_space(if flags.space == Space::Model { csv::Space::Model } else { csv::Space::Local })
        .with_style(if flags.style == Style::O3de {
            csv::Style::O3de
        } else {
            csv::Style::Default
        });
    if flags.joints.is_empty() {
        return Ok(settings);
    }
    Ok(settings.with_joints(chosen_joints(set, &flags.joints).context("`--joints`")?))
}

/// Whether the output replaces an input with a `Time` column, whose rate would be lost with it.
fn replaces_timed_table(job: &Job, args: &BlendArgs) -> bool {
    let Some(output) = args.output.as_ref().and_then(|path| path.canonicalize().ok()) else {
        return false;
    };
    let mut timed = job.specs.iter().zip(&job.timed_tables).filter(|&(_, &timed)| timed);
    timed.any(|(spec, _)| spec.path.canonicalize().is_ok_and(|input| input == output))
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
