//! `blendlane demo`: the same crowd on every back end, timed, with its bits compared.

mod channels;
mod crowd;
mod cue;
mod measure;
mod plain_loop;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use blendlane::Backend;

use self::{channels::Channels, crowd::Crowd, measure::Measure};
use crate::args::PlayArgs;
use crate::clip_spec::ClipSpec;
use crate::job::Job;
use crate::report;

pub fn run(mut clips: Vec<ClipSpec>) -> Result<()> {
    if clips.is_empty() {
        clips = ["builtin:walk", "builtin:run"].map(ClipSpec::new).into();
    }
    let job = Job::new(&clips, &PlayArgs::default())?;
    let out = &mut io::stdout().lock();
    writeln!(out, "Clips: {}", report::printable(&report::list(&clips)))?;
    if cfg!(debug_assertions) {
        writeln!(
            out,
            "This is a debug build. Build with --release for timings that mean something."
        )?;
    }

    let channels = Channels::new(&job)?;
    writeln!(out, "\n{}, in ns per input", channels.describe())?;
    let mut matched = true;
    for (channels, order, rival) in [
        (&channels.scattered(), "In random order", "a tight loop for each mode"),
        (&channels, "In long runs", "a vectorised loop that is told where they lie"),
    ] {
        let plain = channels.time_plain_loop()?;
        writeln!(out, "\n{order}. Speed-ups are over {rival}, which takes {plain:.2}.")?;
        let jobs = ["Accumulator", "Plan", "packed Plan"];
        matched &= table(out, jobs, |backend| channels.measure(backend), Some(plain))?;
    }
    if !job.set.skeleton().is_empty() {
        let crowd = Crowd::new(&job)?;
        writeln!(out, "\n{}, in ns per joint", crowd.describe())?;
        matched &= table(out, ["Clip", "CompactClip"], |backend| crowd.measure(backend), None)?;
        writeln!(out, "{}", crowd.explain())?;
    }
    ensure!(matched, "the back ends did not all give the same bits");
    writeln!(
        out,
        "\nEvery back end gave the same bits. This CPU uses {} by default.",
        Backend::best()
    )?;
    writeln!(
        out,
        "To see a blend:\n  \
         blendlane blend builtin:walk builtin:run --sync --seconds 4 --preview jog.gif"
    )?;
    Ok(())
}

/// Prints a row for each back end, and says whether all matched the scalar one. Given a `rival`'s
/// time, all jobs do its work and speed-ups are over it. Otherwise they are over the first job.
fn table<const JOBS: usize>(
    out: &mut impl Write,
    jobs: [&str; JOBS],
    mut measure: impl FnMut(Backend) -> Result<[Measure; JOBS]>,
    rival: Option<f64>,
) -> Result<bool> {
    write!(out, "  {:<9}", "back end")?;
    for job in jobs {
        write!(out, "{job:>13}{:>10} ", "speed-up")?;
    }
    writeln!(out, "  bits")?;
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
