//! `blendlane info`: what a file holds.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use crate::anatomy::{self, sides};
use crate::clip_spec::ClipSpec;
use crate::formats;
use crate::motion::Motion;
use crate::report::printable;

pub fn run(spec: &ClipSpec) -> Result<()> {
    let motion = formats::read(&spec.path, &spec.choices).with_context(|| spec.to_string())?;
    let mut out = BufWriter::new(io::stdout().lock());
    describe(&motion, &mut out)?;
    Ok(out.flush()?)
}

fn describe(motion: &Motion, out: &mut impl Write) -> Result<()> {
    writeln!(out, "format:   {}", motion.format)?;
    writeln!(out, "frames:   {}", motion.frame_count())?;
    writeln!(out, "rate:     {} fps", rounded(motion.rate))?;
    writeln!(out, "duration: {} s", rounded(motion.seconds()))?;
    if let Some(rig) = &motion.rig {
        let guessed = if rig.up.is_none() { " (guessed)" } else { "" };
        writeln!(out, "up:       {:?}{guessed}", anatomy::guess_up(motion, rig)?)?;
        writeln!(
            out,
            "sides:    {} left and right pairs",
            sides::pair(rig.skeleton.names()).len()
        )?;
    }

    writeln!(out, "takes:    {}", motion.takes.len())?;
    for (index, take) in motion.takes.iter().enumerate() {
        let name = printable(take.name.as_deref().unwrap_or("(no name)"));
        writeln!(out, "  {index}  {name}  {} s", rounded(take.seconds))?;
    }

    let flat = motion.rig.is_none() && !motion.joints.is_empty();
    writeln!(
        out,
        "joints:   {}{}",
        motion.joints.len(),
        if flat { " (no hierarchy)" } else { "" }
    )?;
    let mut depths: Vec<usize> = Vec::new();
    for (index, joint) in motion.joints.iter().enumerate() {
        let parent = motion.rig.as_ref().and_then(|rig| rig.skeleton.parents()[index]);
        depths.push(parent.map_or(1, |parent| depths[parent] + 1));
        let still = if joint.is_animated() { "" } else { "  (not animated)" };
        writeln!(out, "{}{}{still}", "  ".repeat(depths[index]), printable(&joint.name))?;
    }

    writeln!(out, "curves:   {}", motion.curves.len())?;
    for curve in &motion.curves {
        writeln!(out, "  {}", printable(curve))?;
    }
    Ok(())
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
