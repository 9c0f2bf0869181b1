//! Biovision Hierarchy files.

mod channels;
mod hierarchy;
mod words;
mod write;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use blendlane::pose::{Skeleton, Transform};
use glam::Vec3;

pub use self::write::Writer;
use self::{channels::Rows, words::Words};
use super::Choices;
use crate::motion::{self, Frames, Joint, Length, Motion, Rig};
use crate::progress::Progress;
use crate::report::{self, quoted};

pub fn read(text: &str, path: &Path, choices: &Choices) -> Result<Motion> {
    let mut words = Words::new(text);
    let tree = hierarchy::read(&mut words, path)?;
    let (claimed, rate) = read_timing(&mut words, choices)?;
    let width = tree.channels.iter().map(Vec::len).sum();
    let values =
        read_rows(&mut words, width, claimed, Progress::new("reading", text.len() as u64, true))?;
    let count = values.len().checked_div(width).unwrap_or(0);
    if let Some(claimed) = claimed.filter(|&claimed| claimed != count as f64) {
        report::warn(format_args!(
            "{}: `Frames:` says {claimed}, but the file has {}; going by the rows",
            path.display(),
            report::count(count, "row")
        ));
    }
    ensure!(count > 0 || claimed.is_none_or(|claimed| claimed == 0.0), "the file has no frames");

    // A file that is only a skeleton stands for its rest pose.
    let channels = if count == 0 { vec![Vec::new(); tree.channels.len()] } else { tree.channels };
    let joints = tree.skeleton.names().iter().zip(&channels).map(|(name, channels)| Joint {
        name: name.clone(),
        positioned: channels.iter().any(|channel| channel.is_position()),
        rotated: channels.iter().any(|channel| !channel.is_position()),
    });
    let joints = joints.collect();
    let rows = Rows { channels, width, values };
    warn_of_collapsed_bones(&tree.skeleton, &rows, path);
    Ok(Motion {
        format: "BVH",
        joints,
        rig: Some(Rig { skeleton: tree.skeleton, tips: tree.tips, up: None }),
        curves: Vec::new(),
        takes: Vec::new(),
        rate,
        length: Length::Frames(count.max(1)),
        frames: Box::new(rows),
    })
}

/// A few exporters mean position channels as a change from the offset, and write zeros.
fn warn_of_collapsed_bones(skeleton: &Skeleton, rows: &Rows, path: &Path) {
    let mut first: Vec<_> = skeleton.rest().iter().collect();
    rows.write(0.0, &mut first, &mut []);
    let length = |joint: Transform| Vec3::from(joint.translation).length();
    let bones = skeleton.rest().iter().zip(first).zip(skeleton.parents());
    let collapsed = bones
        .filter(|&((rest, now), parent)| parent.is_some() && length(now) < 0.01 * length(rest))
        .count();
    if collapsed > 1 {
        report::warn(format_args!(
            "{}: the bones of {collapsed} joints collapse: their position channels are zero, and \
             replace `OFFSET`; export with positions for the root only",
            path.display()
        ));
    }
}

/// The frame count that the file claims, and its rate.
fn read_timing(words: &mut Words, choices: &Choices) -> Result<(Option<f64>, f64)> {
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
    let rate = match choices.rate {
        Some(rate) => rate,
        None => motion::file_rate(1.0 / seconds).with_context(|| {
            format!("line {}: the frame time is {seconds:?} (`rate=` overrides it)", words.line())
        })?,
    };
    Ok((claimed, rate))
}

/// All values, row after row. A row ends where a line does, but an editor may have wrapped it.
fn read_rows(
    words: &mut Words,
    width: usize,
    claimed: Option<f64>,
    mut progress: Progress,
) -> Result<Vec<f32>> {
    let mut values = Vec::new();
    let mut row_start = 0;
    let (mut first_line, mut first_short, mut lines) = (None, None, 0.0);
    let wrong_width = |(line, found)| {
        format!(
            "line {line} has {}, but the joints have {width} channels",
            report::count(found, "value")
        )
    };
    while let Some(line) = words.rest_of_line()? {
        progress.advance(line.len() as u64);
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
        ensure!(found <= width, wrong_width(first));
        if found == width {
            (row_start, first_line) = (values.len(), None);
        } else {
            first_short.get_or_insert(first);
        }
    }
    // Short rows can add up to whole ones by chance. The frame count tells that from wrapping.
    if let (Some(short), Some(claimed), None) = (first_short, claimed, first_line) {
        let rows = (values.len() / width) as f64;
        ensure!((claimed - rows).abs() <= (claimed - lines).abs(), wrong_width(short));
    }
    match first_line {
        Some(short) => bail!("{}; the file may be cut off", wrong_width(short)),
        None => Ok(values),
    }
}
