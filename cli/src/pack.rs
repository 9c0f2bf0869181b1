//! `blendlane pack`: prepares clips, and saves them as one file for a game.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use blendlane::pack::Pack;
use blendlane::pose::Wrap;
use blendlane_import::{Hints, MotionFile, Packer, Take, WarningKind};

use crate::args::PackArgs;
use crate::clip_spec::ClipSpec;
use crate::destination::Destination;
use crate::report::{self, count, printable, quoted};
use crate::{input, progress};

/// The progress that one file stands for. How many takes it has shows only once it is open.
const FILE_STEPS: u64 = 1 << 20;

pub fn run(args: &PackArgs) -> Result<()> {
    let progress = progress::show("packing", Some(args.clips.len() as u64 * FILE_STEPS));
    let model = args.skeleton.as_ref().map(|path| input::open(&ClipSpec::new(path))).transpose()?;
    ensure!(
        model.iter().all(MotionFile::has_hierarchy),
        "`--skeleton` needs a hierarchy, which CSV does not have"
    );
    // Files are read in turn, but none can be packed before the one that gives the skeleton.
    let (mut files, mut early) = (args.clips.iter().map(input::open), Vec::new());
    while !model.iter().chain(early.last()).any(MotionFile::has_hierarchy)
        && let Some(file) = files.next()
    {
        early.push(file?);
    }
    let has_hierarchy = model.iter().chain(&early).any(MotionFile::has_hierarchy);
    let mut first: Vec<_> = model.iter().map(MotionFile::first_take).collect::<Result<_, _>>()?;
    for (file, spec) in early.iter().zip(&args.clips) {
        first.extend(takes(file, spec).next().transpose()?);
    }
    let hints = args.tolerance.into_iter().fold(args.figure.hints(), Hints::with_tolerance);
    let mut packer = Packer::new(&first, &hints)?;
    drop(first);

    let (mut errors, mut names) = (Vec::new(), Vec::new());
    for (file, spec) in early.into_iter().map(Ok).chain(files).zip(&args.clips) {
        let file = file?;
        let total = if spec.take.is_some() { 1 } else { file.takes().len().max(1) };
        ensure!(
            spec.name.is_none() || total == 1,
            "{spec}: `name=` would name {total} takes; choose one with `take=`"
        );
        if spec.root_motion && !has_hierarchy {
            report::warn(format_args!("{spec}: `root-motion` does nothing with no hierarchy"));
        }
        for take in takes(&file, spec) {
            let take = take?;
            let name = spec.name.clone().unwrap_or_else(|| take.name());
            let travels = spec.root_motion || take.has_root_motion();
            let additive = spec.is_difference() || take.is_additive();
            let request = input::request(take, spec, true, has_hierarchy || spec.events.is_some());
            let request = request.with_root_motion(travels).with_additive(additive);
            errors.push(packer.push(&request.with_name(&name))?);
            names.push(name);
            progress.inc(FILE_STEPS / total as u64);
        }
    }
    drop(progress);
    // The table says what the clips turned out to be.
    let said = packer.warnings().iter().filter(|warning| warning.kind() != WarningKind::Found);
    said.for_each(report::pass_on);
    let pack = packer.finish();
    let named = pack.clips().iter().zip(names);
    for (clip, wanted) in named.filter(|(clip, name)| ![clip.name(), ""].contains(&name.trim())) {
        let (wanted, given) = (quoted(&wanted), quoted(clip.name()));
        report::warn(format_args!("a second clip {wanted} became {given}; `name=` can name it"));
    }

    let bytes = pack.to_bytes();
    Destination::open(Some(&args.output))?.save(|out| Ok(out.write_all(&bytes)?))?;
    let out = &mut io::BufWriter::new(io::stdout().lock());
    write_table(&pack, &errors, out)?;
    let (joints, skins) =
        (count(pack.skeleton().len(), "joint"), count(pack.skins().len(), "skin"));
    let (path, clips) = (printable(&args.output.to_string_lossy()), count(errors.len(), "clip"));
    writeln!(out, "{path}: {} bytes: {joints}, {skins} and {clips}", bytes.len())?;
    Ok(out.flush()?)
}

/// The take that `spec` names, or else all of them.
fn takes<'a>(file: &'a MotionFile, spec: &ClipSpec) -> impl Iterator<Item = Result<Take<'a>>> {
    let all = spec.take.is_none().then(|| file.all_takes()).into_iter().flatten();
    all.chain(spec.take.as_ref().map(|name| file.take(name))).map(|take| Ok(take?))
}

fn write_table(pack: &Pack, errors: &[f32], out: &mut impl Write) -> io::Result<()> {
    let names: Vec<_> = pack.clips().iter().map(|clip| printable(clip.name())).collect();
    let width = names.iter().map(|name| name.chars().count()).fold(4, usize::max).min(48);
    writeln!(out, "{:width$}  seconds  plays      speed     bytes    error", "clip")?;
    for ((clip, &error), name) in pack.clips().iter().zip(errors).zip(names) {
        let plays = match clip.wrap() {
            _ if clip.frame_count() == 1 => "pose",
            Wrap::Loop => "loop",
            _ => "once",
        };
        let velocity = clip.root_motion().map(|motion| motion.velocity()).unwrap_or_default();
        let speed = glam::DVec3::from(velocity).length();
        let (seconds, bytes, error) = (clip.duration(), clip.size_in_bytes(), rounded_up(error));
        let additive = if clip.reference().is_some() { "  additive" } else { "" };
        writeln!(
            out,
            "{name:width$} {seconds:8.3}  {plays} {speed:11.3} {bytes:9} {error:8.1e}{additive}"
        )?;
    }
    Ok(())
}

/// To two digits, so that what is shown is still a bound.
fn rounded_up(error: f32) -> f64 {
    let unit = 10f64.powf(f64::from(error).log10().floor() - 1.0);
    if error.is_normal() { (f64::from(error) / unit).ceil() * unit } else { error.into() }
}
