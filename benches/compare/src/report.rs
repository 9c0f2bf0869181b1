//! Running races, and printing what they measured.

use std::path::Path;

use blendlane::Backend;

use crate::chart::PANELS;
use crate::support::race::{Frame, race};

/// One contender in a race.
pub struct Entry<'a> {
    name: String,
    frame: Frame<'a>,
    target: Option<f64>,
    is_rival: bool,
    /// Other contenders to report this one against, each with a target.
    also_over: Vec<(&'static str, Option<f64>)>,
}

impl<'a> Entry<'a> {
    pub fn new(name: impl Into<String>, frame: Frame<'a>) -> Self {
        Self { name: name.into(), frame, target: None, is_rival: false, also_over: Vec::new() }
    }

    /// Speed-ups are over the first contender, or over the fastest of it and those marked so.
    pub fn rival(self) -> Self {
        Self { is_rival: true, ..self }
    }

    /// Adds a row for the speed-up over the contender named `other`.
    pub fn also_over(mut self, other: &'static str, target: Option<f64>) -> Self {
        self.also_over.push((other, target));
        self
    }

    /// The speed-up that this contender aims for.
    pub fn aiming(self, target: Option<f64>) -> Self {
        Self { target, ..self }
    }
}

pub struct Row {
    pub race: String,
    pub contender: String,
    pub unit: &'static str,
    pub nanoseconds: f64,
    pub speed_up: f64,
    pub target: Option<f64>,
}

pub struct Report {
    pub cpu: String,
    pub backend: Backend,
    pub rows: Vec<Row>,
    only: Vec<String>,
    /// Whether to run just the races that the chart shows.
    pub chart_only: bool,
    /// Whether the table of sizes, which is no race, was printed.
    pub has_sizes: bool,
    check_only: bool,
    races: usize,
}

fn cpu_name() -> String {
    let text = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        text.lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
    };
    match (field("model name"), field("cpu family"), field("model")) {
        (Some(name), Some(family), Some(model)) => {
            format!("{name} (family {family}, model {model})")
        }
        _ => std::env::consts::ARCH.to_owned(),
    }
}

impl Report {
    pub fn new(backend: Backend, only: Vec<String>, check_only: bool) -> Self {
        let cpu = cpu_name();
        println!("CPU: {cpu}; back end: {backend}");
        let (rows, chart_only, has_sizes, races) = Default::default();
        Self { cpu, backend, rows, only, chart_only, has_sizes, check_only, races }
    }

    pub fn wants(&self, title: &str) -> bool {
        self.only.iter().all(|part| title.contains(part))
            && (!self.chart_only || PANELS.contains(&title))
    }

    /// Times contenders whose answers have been checked; a frame does `units` of `unit`.
    pub fn race(&mut self, title: &str, unit: &'static str, units: f64, mut entries: Vec<Entry>) {
        self.races += 1;
        if self.check_only {
            return;
        }
        let times = race(&mut entries.iter_mut().map(|entry| &mut entry.frame).collect::<Vec<_>>());
        println!("\n{title}");
        let timed = || entries.iter().zip(times.iter().copied());
        let rivals = timed().filter(|(entry, _)| entry.is_rival);
        let rival = rivals.map(|(_, time)| time).fold(times[0], f64::min);
        let mut add_row = |contender: String, time: f64, over: f64, target: Option<f64>| {
            let (nanoseconds, speed_up) = (time / units, over / time);
            let verdict = target.map_or(String::new(), |target| {
                let outcome = if speed_up < target { "MISSED" } else { "met" };
                format!("  target {target:.2}x {outcome}")
            });
            println!("  {contender:34} {nanoseconds:8.3} ns per {unit:5} {speed_up:6.2}x{verdict}");
            let race = title.to_owned();
            self.rows.push(Row { race, contender, unit, nanoseconds, speed_up, target });
        };
        for (entry, time) in timed() {
            add_row(entry.name.clone(), time, rival, entry.target);
            for &(other, target) in &entry.also_over {
                let (_, over) = timed().find(|(entry, _)| entry.name == other).expect("it raced");
                add_row(format!("{} / {other}", entry.name), time, over, target);
            }
        }
    }

    /// Makes one row of each row's `repeats`.
    pub fn keep_medians(&mut self, repeats: usize) {
        let count = self.rows.len() / repeats;
        for row in 0..count {
            let median = |figure: fn(&Row) -> f64| {
                let mut figures: Vec<f64> =
                    self.rows[row..].iter().step_by(count).map(figure).collect();
                *figures.select_nth_unstable_by(repeats / 2, f64::total_cmp).1
            };
            let medians = (median(|row| row.nanoseconds), median(|row| row.speed_up));
            (self.rows[row].nanoseconds, self.rows[row].speed_up) = medians;
        }
        self.rows.truncate(count);
        self.races /= repeats;
    }

    pub fn summarise(&self) -> Result<(), &'static str> {
        if self.races == 0 {
            return if self.has_sizes { Ok(()) } else { Err("no race has such a title") };
        }
        println!("\nThe contenders' answers agreed in all {} races.", self.races);
        let missed: Vec<_> = self
            .rows
            .iter()
            .filter(|row| row.target.is_some_and(|target| row.speed_up < target))
            .collect();
        let targets = self.rows.iter().filter(|row| row.target.is_some()).count();
        if targets > 0 {
            println!("{} of {targets} targets were met.", targets - missed.len());
        }
        missed.iter().for_each(|row| {
            println!("  missed: {}; {} at {:.2}x", row.race, row.contender, row.speed_up)
        });
        Ok(())
    }

    pub fn write_csv(&self, path: &Path) -> csv::Result<()> {
        let mut writer = csv::Writer::from_path(path)?;
        writer.write_record([
            "cpu",
            "back end",
            "race",
            "contender",
            "unit",
            "ns per unit",
            "speed-up",
            "target",
        ])?;
        for row in &self.rows {
            let (time, speed_up) =
                (format!("{:.4}", row.nanoseconds), format!("{:.3}", row.speed_up));
            let target = row.target.map_or(String::new(), |target| format!("{target:.2}"));
            writer.write_record([
                &self.cpu,
                self.backend.name(),
                &row.race,
                &row.contender,
                row.unit,
                &time,
                &speed_up,
                &target,
            ])?;
        }
        Ok(writer.flush()?)
    }
}
