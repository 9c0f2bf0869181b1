//! Biovision Hierarchy files.

mod channels;
mod hierarchy;
mod words;

use std::collections::HashSet;
use std::slice::Chunks;

use blendlane::pose::{Skeleton, Target, Transform};
use glam::Vec3;

use self::hierarchy::Tree;
use self::words::{Words, parse_number};
use crate::error::{At, Result, bail, ensure};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::message::{count, quoted};
use crate::motion::{self, Columns, Motion};
use crate::warning::Warnings;

/// The share of its offset below which a bone has no real length.
const COLLAPSED: f32 = 0.1;

pub fn read(text: &str, options: &ReadOptions, warnings: &mut Warnings) -> Result<MotionFile> {
    let mut words = Words::new(text)?;
    let tree = hierarchy::read(&mut words, warnings)?;
    let (claimed, rate) = read_timing(&mut words, options)?;
    let width = tree.channels.iter().map(Vec::len).sum();
    let mut values = read_rows(&mut words, width, claimed)?;
    let frames = values.len().checked_div(width).unwrap_or(0);
    if let Some(claimed) = claimed.filter(|&claimed| claimed != frames as f64) {
        let rows = count(frames, "row");
        ensure!(frames > 0, "`Frames:` says {claimed}, but the file has no frames");
        warnings
            .doubt(format!("`Frames:` says {claimed}, but the file has {rows}; going by the rows"));
    }

    let mut pose: Vec<_> = tree.skeleton.rest().iter().collect();
    if positions_are_changes(&tree, values.chunks(width.max(1))) {
        for (value, &(target, axis)) in
            values.iter_mut().zip(tree.channels.iter().flatten().cycle())
        {
            if let Target::Translation(joint) = target {
                *value += pose[joint].translation[axis];
            }
        }
        warnings.note(
            "most bones' position channels stay near zero, so positions are added to `OFFSET`",
        );
    }

    // A file that is only a skeleton stands for its rest pose.
    let mut seen = HashSet::new();
    let targets = tree.channels.iter().flatten().filter(|_| frames > 0).map(|channel| channel.0);
    let mut columns = Columns::new(targets.filter(|&target| seen.insert(target)));
    for (frame, row) in values.chunks(width.max(1)).enumerate() {
        channels::apply(&tree.channels, row, &mut pose);
        columns.push(&pose, &[])?;
        // Too few bones to show how the file means its positions may still collapse.
        if frame == 0
            && let count @ 2.. = collapsed(&tree.skeleton, &pose, 0.01).count()
        {
            warnings.doubt(format!(
                "the bones of {count} joints collapse: their position channels are zero, and \
                 replace `OFFSET`; export with positions for the root only"
            ));
        }
    }
    if rate < 0.25 && options.rate.is_none() {
        let step = 1.0 / rate;
        warnings.doubt(format!("`Frame Time` is read as {step:.0} seconds; if it is milliseconds or a rate, give `rate=`"));
    }
    let motion = Motion::of_frames(rate, frames.max(1), columns)?;
    Ok(MotionFile { tips: tree.tips, ..MotionFile::new(Format::Bvh, tree.skeleton, motion) })
}

/// The joints whose bones have under `share` of their length at rest.
fn collapsed(skeleton: &Skeleton, pose: &[Transform], share: f32) -> impl Iterator<Item = usize> {
    let length = |joint: Transform| Vec3::from(joint.translation).length();
    skeleton.rest().iter().enumerate().filter_map(move |(joint, rest)| {
        skeleton.parents()[joint].and((length(pose[joint]) < share * length(rest)).then_some(joint))
    })
}

/// A few exporters mean position channels as changes from the offsets. Read in the usual way, such
/// a file has most of its bones shrunk to almost nothing in every frame.
fn positions_are_changes(tree: &Tree, rows: Chunks<f32>) -> bool {
    let mut pose = vec![Transform::IDENTITY; tree.skeleton.len()];
    let mut always: HashSet<_> = collapsed(&tree.skeleton, &pose, 1.0).collect();
    let least = (always.len() / 2).max(1);
    pose = tree.skeleton.rest().iter().collect();
    rows.len() > 0
        && rows.into_iter().all(|row| {
            channels::apply(&tree.channels, row, &mut pose);
            always = &always & &collapsed(&tree.skeleton, &pose, COLLAPSED).collect();
            always.len() > least
        })
}

/// The frame count that the file claims, and its rate.
fn read_timing(words: &mut Words, options: &ReadOptions) -> Result<(Option<f64>, f64)> {
    let claimed = words.take_label("Frames").then(|| words.parse("the frame count", parse_number));
    let claimed = claimed.transpose()?;
    if !(words.take_label("FrameTime") || words.take_label("Frame") && words.take_label("Time")) {
        return Err(words.unexpected("`Frame Time:`"));
    }
    let seconds: f64 = words.parse("the frame time", parse_number)?;
    let place =
        format!("line {}: the frame time is {seconds:?} (`rate=` overrides it)", words.line);
    Ok((claimed, options.rate.map_or_else(|| motion::file_rate(1.0 / seconds).at(place), Ok)?))
}

/// All values, row after row. A row ends where a line does, but an editor may have wrapped it.
fn read_rows(words: &mut Words, width: usize, claimed: Option<f64>) -> Result<Vec<f32>> {
    let (mut values, mut row_start) = (Vec::new(), 0);
    let (mut first_line, mut first_short, mut lines) = (None, None, 0.0);
    let wrong_width = |(line, found)| {
        format!("line {line} has {}, but the joints have {width} channels", count(found, "value"))
    };
    while let Some(line) = words.rest_of_line() {
        lines += 1.0;
        for word in line.split_whitespace() {
            let Some(value) = parse_number(word) else {
                let (line, place) = (words.line, values.len() - row_start + 1);
                bail!("line {line}, value {place}: {} is not a finite number", quoted(word));
            };
            values.push(value);
        }
        let found = values.len() - row_start;
        let first = *first_line.get_or_insert((words.line, found));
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
