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
    let plain = channels.time_plain_loop()?;
    let measure = |backend: Backend| channels.measure(backend);
    let mut matched = table(out, ["Accumulator", "Plan"], measure, Some(plain))?;
    writeln!(
        out,
        "Speed-ups are over a plain loop, vectorised by the compiler, which takes {plain:.2}.\n\
         It is told where the runs of channels lie, and checks nothing."
    )?;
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
/// time, both jobs do its work and speed-ups are over it. Otherwise they are over the first job.
fn table(
    out: &mut impl Write,
    [first, second]: [&str; 2],
    mut measure: impl FnMut(Backend) -> Result<[Measure; 2]>,
    rival: Option<f64>,
) -> Result<bool> {
    writeln!(
        out,
        "  {:<9}{first:>13}{:>10}{second:>14}{:>10}   bits",
        "back end", "speed-up", "speed-up"
    )?;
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
        let same = same && (rival.is_none() || own[0].bits == own[1].bits);
        writeln!(out, "  {}", if same { "match" } else { "DIFFER" })?;
        all_match &= same;
    }
    Ok(all_match)
}
