//! `blendlane info`: what a file holds.

use std::io::{self, BufWriter, Write};

use anyhow::Result;

use crate::clip_spec::ClipSpec;
use crate::input;
use crate::report::printable;

pub fn run(spec: &ClipSpec) -> Result<()> {
    let file = input::open(spec)?;
    let take = input::take(&file, spec)?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "format:   {}", file.format())?;
    writeln!(out, "frames:   {}", take.frame_count())?;
    writeln!(out, "rate:     {} fps", rounded(take.rate()))?;
    writeln!(out, "duration: {} s", rounded(take.seconds()))?;
    if let Some(up) = take.up() {
        let guessed = if file.stated_up().is_none() { " (guessed)" } else { "" };
        writeln!(out, "up:       {up:?}{guessed}")?;
        writeln!(out, "sides:    {} left and right pairs", file.mirror_pairs().len())?;
    }

    writeln!(out, "takes:    {}", file.takes().len())?;
    for (index, (take, read)) in file.takes().iter().zip(file.all_takes()).enumerate() {
        let name = printable(take.name().unwrap_or("(no name)"));
        let is_damaged = read.is_err() && take.seconds() == 0.0;
        let length =
            if is_damaged { "(damaged)".into() } else { format!("{} s", rounded(take.seconds())) };
        writeln!(out, "  {index}  {name}  {length}")?;
    }

    let skeleton = file.skeleton();
    let flat = if file.has_hierarchy() || skeleton.is_empty() { "" } else { " (no hierarchy)" };
    writeln!(out, "joints:   {}{flat}", skeleton.len())?;
    let mut depths: Vec<usize> = Vec::new();
    for (joint, (name, parent)) in skeleton.names().iter().zip(skeleton.parents()).enumerate() {
        depths.push(parent.map_or(1, |parent| depths[parent] + 1));
        let still = if take.animates(joint) { "" } else { "  (not animated)" };
        writeln!(out, "{}{}{still}", "  ".repeat(depths[joint]), printable(name))?;
    }

    writeln!(out, "curves:   {}", take.curve_names().len())?;
    take.curve_names().try_for_each(|curve| writeln!(out, "  {}", printable(curve)))?;
    Ok(out.flush()?)
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
