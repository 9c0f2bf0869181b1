//! Races blendlane against other ways to blend, in turns within one run, after checking that all
//! give the same answers.

mod channels;
mod chart;
mod cmu;
mod poses;
mod report;
mod rivals;
#[path = "../../support/mod.rs"]
mod support;

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use blendlane::Backend;
use clap::Parser;

use report::Report;

/// Races blendlane against other ways to blend. Set BLENDLANE_DATA to include the races on real clips.
#[derive(Parser)]
struct Options {
    /// Run only the races whose titles hold all of these
    only: Vec<String>,
    /// Check the answers and time nothing
    #[arg(long)]
    check: bool,
    /// Run everything this many times; the summary, CSV and chart then hold the medians
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// The one back end for channels and whole frames [default: each with vectors]
    #[arg(long, value_parser = backend)]
    backend: Option<Backend>,
    /// Also write every time and ratio as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw the headline races as SVG. Without --csv, run only those
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn backend(name: &str) -> Result<Backend, String> {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    Backend::available()
        .find(|backend| backend.name() == name)
        .ok_or_else(|| format!("this CPU has {}", names.join(", ")))
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let backend = options.backend.unwrap_or_else(Backend::best);
    let mut report = Report::new(backend, options.only, options.check);
    report.chart_only = options.chart.is_some() && options.csv.is_none();
    let with_vectors =
        || Backend::available().filter(|&backend| backend != Backend::Scalar).collect();
    let backends: Vec<_> = options.backend.map_or_else(with_vectors, |only| vec![only]);
    for _ in 0..options.repeat.get() {
        channels::race_all(&mut report, &backends)?;
        poses::race_all(&mut report, &backends)?;
    }
    report.keep_medians(options.repeat.get());
    report.summarise()?;
    if let Some(path) = options.csv {
        report.write_csv(&path)?;
    }
    if let Some(path) = options.chart {
        std::fs::write(path, chart::svg(&report))?;
    }
    Ok(())
}
