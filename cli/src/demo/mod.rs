//! `blendlane demo`: the same crowd on every back end, timed, with its bits compared.

mod channels;
mod crowd;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use blendlane::Backend;

use self::{channels::Channels, crowd::Crowd};
use crate::args::PlayArgs;
use crate::clip_spec::ClipSpec;
use crate::job::Job;
use crate::report;

/// How long each job is repeated on each back end.
const BUDGET: Duration = Duration::from_millis(150);

/// A job's best time in nanoseconds for each input or joint, and the bits that it gave.
struct Measure {
    nanoseconds: f64,
    bits: Vec<u32>,
}

pub fn run(mut clips: Vec<ClipSpec>) -> Result<()> {
    if clips.is_empty() {
        clips = ["builtin:walk", "builtin:run"].map(ClipSpec::new).into();
    }
    let mut job = Job::new(&clips, &PlayArgs::default())?;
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
    let mut matched =
        table(out, ["Accumulator", "Plan"], |backend| channels.measure(backend), true)?;
    if !job.set.skeleton().is_empty() {
        let mut crowd = Crowd::new(&mut job)?;
        writeln!(out, "\n{}, in ns per joint", crowd.describe())?;
        matched &= table(out, ["blend", "whole frame"], |backend| crowd.measure(backend), false)?;
        writeln!(out, "A whole frame samples each clip, blends, and goes to model space.")?;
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

/// Prints a row for each back end, and says whether all matched the scalar one. If `twins`, the
/// two jobs must match each other too.
fn table(
    out: &mut impl Write,
    [first, second]: [&str; 2],
    mut measure: impl FnMut(Backend) -> Result<[Measure; 2]>,
    twins: bool,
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
        for (own, scalar) in own.iter().zip(&scalar) {
            write!(
                out,
                "{:>13.2}{:>9.1}x ",
                own.nanoseconds,
                scalar.nanoseconds / own.nanoseconds
            )?;
        }
        let same = own.iter().zip(&scalar).all(|(own, scalar)| own.bits == scalar.bits);
        let same = same && (!twins || own[0].bits == own[1].bits);
        writeln!(out, "  {}", if same { "match" } else { "DIFFER" })?;
        all_match &= same;
    }
    Ok(all_match)
}

/// The best of many runs, in nanoseconds for each of `items`.
fn time(items: usize, mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    let began = Instant::now();
    let mut best = Duration::MAX;
    while best == Duration::MAX || began.elapsed() < BUDGET {
        let run = Instant::now();
        job()?;
        best = best.min(run.elapsed());
    }
    Ok(best.as_secs_f64() * 1e9 / items as f64)
}

/// NaNs may differ between back ends in their payload, and in nothing else.
fn bits<'a>(values: impl IntoIterator<Item = &'a f32>) -> Vec<u32> {
    values
        .into_iter()
        .map(|value| if value.is_nan() { u32::MAX } else { value.to_bits() })
        .collect()
}

/// A number from 0 to 1 that spreads characters evenly, and differently for each `purpose`.
fn spread(character: usize, purpose: usize) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    ((character + 1) as f64 * GOLDEN * (purpose + 1) as f64).fract()
}

/// When a character is in a clip, and how much the clip counts for it.
fn cue(job: &Job, character: usize, clip: usize) -> (f64, f32) {
    let imported = &job.set.clips()[clip];
    let weight = job.specs[clip].weight_at(0.5) * spread(character, 2 * clip + 1) as f32;
    (spread(character, 2 * clip) * imported.clip().duration(), weight)
}
