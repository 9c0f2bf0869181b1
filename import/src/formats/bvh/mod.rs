//! Biovision Hierarchy files.

mod channels;
mod hierarchy;
mod words;

use std::collections::HashSet;
use std::slice::Chunks;

use blendlane::pose::{Skeleton, Transform};
use glam::Vec3;

use self::{channels::Channel, hierarchy::Tree, words::Words};
use crate::error::{At, Result, bail, ensure};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::message::{count, quoted};
use crate::motion::{self, Columns, Motion};
use crate::warning::{Warnings, tell};

/// The share of its offset below which a bone has no real length.
const COLLAPSED: f32 = 0.1;

pub fn read(text: &str, options: &ReadOptions, warnings: &mut Warnings) -> Result<MotionFile> {
    let mut words = Words::new(text);
    let tree = hierarchy::read(&mut words, warnings)?;
    let (claimed, rate) = read_timing(&mut words, options)?;
    let width = tree.channels.iter().map(Vec::len).sum();
    let mut values = read_rows(&mut words, width, claimed)?;
    let frames = values.len().checked_div(width).unwrap_or(0);
    if let Some(claimed) = claimed.filter(|&claimed| claimed != frames as f64) {
        let rows = count(frames, "row");
        ensure!(frames > 0, "`Frames:` says {claimed}, but the file has no frames");
        tell!(
            warnings,
            Doubt,
            "`Frames:` says {claimed}, but the file has {rows}; going by the rows"
        );
    }

    if positions_are_changes(&tree, values.chunks(width.max(1))) {
        values.chunks_mut(width).for_each(|row| add_offsets(&tree, row));
        tell!(
            warnings,
            Note,
            "most bones' position channels stay near zero, so positions are added to `OFFSET`"
        );
    }

    // A file that is only a skeleton stands for its rest pose.
    let mut seen = HashSet::new();
    let targets = (tree.channels.iter().enumerate().filter(|_| frames > 0))
        .flat_map(|(joint, channels)| channels.iter().map(move |channel| channel.target(joint)));
    let mut columns = Columns::new(targets.filter(|&target| seen.insert(target)));
    let mut pose: Vec<_> = tree.skeleton.rest().iter().collect();
    for (frame, row) in values.chunks(width.max(1)).enumerate() {
        channels::apply(&tree.channels, row, &mut pose);
        columns.push(&pose, &[])?;
        if frame == 0 {
            warn_of_collapsed_bones(&tree.skeleton, &pose, warnings);
        }
    }
    if rate < 0.25 && options.rate.is_none() {
        let step = 1.0 / rate;
        tell!(
            warnings,
            Doubt,
            "`Frame Time` is read as {step:.0} seconds; if it is milliseconds or a rate, give `rate=`"
        );
    }
    let motion = Motion::of_frames(rate, frames.max(1), columns.0)?;
    Ok(MotionFile { tips: tree.tips, ..MotionFile::new(Format::Bvh, tree.skeleton, motion) })
}

/// A few exporters mean position channels as changes from the offsets. Read in the usual way, such
/// a file has most of its bones shrunk to almost nothing in every frame.
fn positions_are_changes(tree: &Tree, rows: Chunks<f32>) -> bool {
    let length = |joint: Transform| Vec3::from(joint.translation).length();
    let rest: Vec<_> = tree.skeleton.rest().iter().collect();
    let is_bone =
        |&joint: &usize| tree.skeleton.parents()[joint].is_some() && length(rest[joint]) > 0.0;
    let mut collapsed: Vec<_> = (0..rest.len()).filter(is_bone).collect();
    let (least, mut pose) = ((collapsed.len() / 2).max(1), rest.clone());
    rows.len() > 0
        && rows.into_iter().all(|row| {
            channels::apply(&tree.channels, row, &mut pose);
            collapsed.retain(|&joint| length(pose[joint]) < COLLAPSED * length(rest[joint]));
            collapsed.len() > least
        })
}

fn add_offsets(tree: &Tree, row: &mut [f32]) {
    let mut values = row.iter_mut();
    for (channels, rest) in tree.channels.iter().zip(tree.skeleton.rest().iter()) {
        for (&channel, value) in channels.iter().zip(&mut values) {
            if let Channel::Position(axis) = channel {
                *value += rest.translation[axis];
            }
        }
    }
}

/// Too few bones to show how the file means its positions may still collapse.
fn warn_of_collapsed_bones(skeleton: &Skeleton, first: &[Transform], warnings: &mut Warnings) {
    let length = |joint: Transform| Vec3::from(joint.translation).length();
    let bones = skeleton.rest().iter().zip(first).zip(skeleton.parents());
    let collapsed = bones
        .filter(|&((rest, &now), parent)| parent.is_some() && length(now) < 0.01 * length(rest))
        .count();
    if collapsed > 1 {
        tell!(
            warnings,
            Doubt,
            "the bones of {collapsed} joints collapse: their position channels are zero, and \
             replace `OFFSET`; export with positions for the root only"
        );
    }
}

/// The frame count that the file claims, and its rate.
fn read_timing(words: &mut Words, options: &ReadOptions) -> Result<(Option<f64>, f64)> {
    let mut claimed = None;
    if words.take_label("Frames")? {
        claimed = Some(words.number::<f64>("the frame count")?);
    }
    if !(words.take_label("FrameTime")?
        || words.take_label("Frame")? && words.take_label("Time")?)
    {
        return Err(words.unexpected("`Frame Time:`"));
    }
    let seconds = words.number::<f64>("the frame time")?;
    let rate = match options.rate {
        Some(rate) => rate,
        None => motion::file_rate(1.0 / seconds).at(format_args!(
            "line {}: the frame time is {seconds:?} (`rate=` overrides it)",
            words.line()
        ))?,
    };
    Ok((claimed, rate))
}

/// All values, row after row. A row ends where a line does, but an editor may have wrapped it.
fn read_rows(words: &mut Words, width: usize, claimed: Option<f64>) -> Result<Vec<f32>> {
    let mut values = Vec::new();
    let mut row_start = 0;
    let (mut first_line, mut first_short, mut lines) = (None, None, 0.0);
    let wrong_width = |(line, found)| {
        format!("line {line} has {}, but the joints have {width} channels", count(found, "value"))
    };
    while let Some(line) = words.rest_of_line()? {
        lines += 1.0;
        for word in line.split_whitespace() {
            let Some(value) = words::parse_number(word) else {
                let place = values.len() - row_start + 1;
                bail!(
                    "line {}, value {place}: {} is not a finite number",
                    words.line(),
                    quoted(word)
                );
            };
            values.push(value);
        }
        let found = values.len() - row_start;
        let first = *first_line.get_or_insert((words.line(), found));
        ensure!(found <= width, "{}", wrong_width(first));
        if found == width {
            (row_start, first_line) = (values.len(), None);
        } else {
            first_short.get_or_insert(first);
        }
    }
    // Short rows can add up to whole ones by chance. The frame count tells that from wrapping.
    if let (Some(short), Some(claimed), None) = (first_short, claimed, first_line) {
        let rows = (values.len() / width) as f64;
        ensure!((claimed - rows).abs() <= (claimed - lines).abs(), "{}", wrong_width(short));
    }
    match first_line {
        Some(short) => bail!("{}; the file may be cut off", wrong_width(short)),
        None => Ok(values),
    }
}
