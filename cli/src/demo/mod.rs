//! `blendlane demo`: the same crowd on every back end, timed, with its bits compared.

mod channels;
mod crowd;
mod measure;
mod plain_loop;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use blendlane::pose::{Clip, CompactClip, Source};
use blendlane::{Backend, Error};

use self::channels::Channels;
use self::measure::{Measure, measure};
use crate::clip_spec::ClipSpec;
use crate::job::Job;
use crate::report::{count, list, printable};

const DEBUG_BUILD: &str =
    "This is a debug build. Build with --release for timings that mean something.";
const NEXT: &str = "blendlane blend builtin:walk builtin:run --sync --seconds 4 --preview jog.gif";

fn built_in_clips() -> Vec<ClipSpec> {
    ["builtin:walk", "builtin:run"].map(ClipSpec::new).into()
}

pub fn run(clips: Vec<ClipSpec>) -> Result<()> {
    let (clips, args) = (if clips.is_empty() { built_in_clips() } else { clips }, <_>::default());
    let (job, out) = (Job::new(&clips, &args)?, &mut io::stdout().lock());
    writeln!(out, "Clips: {}", printable(&list(&clips)))?;
    if cfg!(debug_assertions) {
        writeln!(out, "{DEBUG_BUILD}")?;
    }
    let matched = time_channels(&job, out)?;
    let matched = (job.set.skeleton().is_empty() || time_crowd(&job, out)?) && matched;
    ensure!(matched, "the back ends did not all give the same bits");
    let best = Backend::best();
    writeln!(out, "\nEvery back end gave the same bits. This CPU uses {best} by default.")?;
    Ok(writeln!(out, "To see a blend:\n  {NEXT}")?)
}

fn time_channels(job: &Job, out: &mut impl Write) -> Result<bool> {
    let (work, mut matched) = (Channels::new(job)?, true);
    let (inputs, characters) = (work.values.len(), count(work.characters, "character"));
    let channels = format!("{} channels (the curves of {characters})", work.initial.len());
    writeln!(out, "\n{inputs} inputs into {channels}, in ns per input")?;
    for (work, by_runs, order, rival) in [
        (&work.scattered(), false, "In random order", "a tight loop for each mode"),
        (&work, true, "In long runs", "a vectorised loop that is told where they lie"),
    ] {
        let frame = plain_loop::plain_loop(work, by_runs);
        let plain = measure(inputs, &mut work.initial.clone(), frame)?.nanoseconds;
        writeln!(out, "\n{order}. Speed-ups are over {rival}, which takes {plain:.2}.")?;
        let jobs = ["Accumulator", "Plan", "packed Plan"];
        matched &= table(out, jobs, |backend| work.measure(backend), Some(plain))?;
    }
    Ok(matched)
}

fn time_crowd(job: &Job, out: &mut impl Write) -> Result<bool> {
    let (skeleton, clips) = (job.set.skeleton(), job.set.clips());
    let compact = clips.iter().map(|clip| CompactClip::new(clip, skeleton));
    let compact = compact.collect::<Result<Vec<_>, _>>()?;
    let (crowd, joints) = (count(crowd::size(job), "character"), count(skeleton.len(), "joint"));
    writeln!(out, "\n{crowd} of {joints}, {} each, in ns per joint", count(clips.len(), "layer"))?;
    let ordinary = Vec::from_iter(clips.iter().map(Source::from));
    let packed = Vec::from_iter(compact.iter().map(Source::from));
    let both = |on| Ok([crowd::animate(job, &ordinary, on)?, crowd::animate(job, &packed, on)?]);
    let matched = table(out, ["Clip", "CompactClip"], both, None)?;
    let before = clips.iter().map(Clip::size_in_bytes).sum::<usize>().div_ceil(1000);
    let after = compact.iter().map(CompactClip::size_in_bytes).sum::<usize>().div_ceil(1000);
    writeln!(out, "An Animator samples each clip, blends, and makes model matrices in one call.")?;
    writeln!(out, "The compact clips take {after} KB in place of {before} KB.")?;
    Ok(matched)
}

/// Prints a row for each back end, and says whether all matched the scalar one. Given a `rival`'s
/// time, all jobs do its work and speed-ups are over it. Otherwise they are over the first job.
fn table<const JOBS: usize>(
    out: &mut impl Write,
    jobs: [&str; JOBS],
    mut measure: impl FnMut(Backend) -> Result<[Measure; JOBS], Error>,
    rival: Option<f64>,
) -> Result<bool> {
    let titles = jobs.map(|job| format!("{job:>13}  speed-up ")).concat();
    writeln!(out, "  back end {titles}  bits")?;
    let scalar = measure(Backend::Scalar)?;
    let mut all_match = true;
    for &backend in Backend::ALL.iter() {
        if !backend.is_available() {
            writeln!(out, "  {:<9}  not on this CPU", backend.name())?;
            continue;
        }
        let own = (backend != Backend::Scalar).then(|| measure(backend)).transpose()?;
        let own = own.as_ref().unwrap_or(&scalar);
        write!(out, "  {:<9}", backend.name())?;
        let baseline = rival.unwrap_or(own[0].nanoseconds);
        for job in own {
            write!(out, "{:>13.2}{:>9.1}x ", job.nanoseconds, baseline / job.nanoseconds)?;
        }
        let same = own.iter().zip(&scalar).all(|(own, scalar)| own.bits == scalar.bits);
        let same = same && (rival.is_none() || own.iter().all(|job| job.bits == own[0].bits));
        writeln!(out, "  {}", if same { "match" } else { "DIFFER" })?;
        all_match &= same;
    }
    Ok(all_match)
}
