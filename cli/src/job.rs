//! Everything about a blend that is settled before its first row.

use anyhow::{Result, ensure};
use blendlane::pose::{Clip, Settings, Wrap};
use blendlane::{Backend, Mode};
use blendlane_import::{ClipSet, MotionFile, Take, WarningKind};

use crate::args::{PlayArgs, RootMode};
use crate::clip_spec::ClipSpec;
use crate::{input, limits, progress, report};

pub struct Job {
    pub set: ClipSet,
    /// One for each of the set's clips.
    pub specs: Vec<ClipSpec>,
    /// Whether each clip's file is CSV with a `Time` column.
    pub timed_tables: Vec<bool>,
    pub root_mode: RootMode,
    pub sync: bool,
    pub fps: f64,
    pub rows: u64,
    pub settings: Settings,
}

impl Job {
    pub fn new(specs: &[ClipSpec], args: &PlayArgs) -> Result<Self> {
        let (threshold, backend) =
            (args.threshold.unwrap_or(1.0), args.backend.unwrap_or_else(Backend::best));
        let settings = Settings::new().with_threshold(threshold)?.with_backend(backend)?;
        let files = specs.iter().map(input::open).collect::<Result<Vec<_>>>()?;
        let takes = files.iter().zip(specs).map(|(file, spec)| input::take(file, spec));
        let takes = takes.collect::<Result<Vec<_>>>()?;
        let counted = takes
            .iter()
            .zip(specs)
            .filter(|(take, spec)| spec.has_weight() && take.frame_count() > 1);
        let fastest = counted.map(|(take, _)| take.rate()).reduce(f64::max);
        let fps = args.fps.or(fastest).unwrap_or(takes[0].rate());
        let set = import(takes, specs, args, fps)?;
        let mut job = Self {
            root_mode: root_mode(args, &set)?,
            set,
            specs: specs.into(),
            timed_tables: files.iter().map(MotionFile::has_time_column).collect(),
            sync: args.sync,
            fps,
            rows: 0,
            settings,
        };
        job.rows = job.row_count(args)?;
        Ok(job)
    }

    /// Each clip with its settings.
    pub fn clips(&self) -> impl Iterator<Item = (&Clip, &ClipSpec)> {
        self.set.clips().iter().zip(&self.specs)
    }

    pub fn time(&self, row: u64) -> f64 {
        row as f64 / self.fps
    }

    fn row_count(&self, args: &PlayArgs) -> Result<u64> {
        // A single pose has no length, and a clip with no weight has a say only if none has any.
        let all_are_weightless = !self.specs.iter().any(ClipSpec::has_weight);
        let playing = self.clips().filter(|(clip, spec)| {
            clip.frame_count() > 1 && (spec.has_weight() || all_are_weightless)
        });
        // A clip that holds its last frame has no end, unless they all do.
        let (holding, ending): (Vec<_>, Vec<_>) = playing
            .partition(|(clip, spec)| spec.once || args.loops() && clip.wrap() != Wrap::Loop);
        let shortest = ending.iter().map(|(clip, _)| clip.duration()).reduce(f64::min);
        let longest = holding.iter().map(|(clip, _)| clip.duration()).fold(0.0, f64::max);
        let (seconds, fps) = (args.seconds.or(shortest).unwrap_or(longest), self.fps);
        let steps = (seconds * fps + 1e-6).floor();
        ensure!(
            steps < limits::ROWS,
            "at {fps} a second for {seconds:?} s, the rows are over the limit of {}",
            limits::ROWS
        );
        Ok(steps as u64 + 1)
    }
}

fn import(takes: Vec<Take<'_>>, specs: &[ClipSpec], args: &PlayArgs, fps: f64) -> Result<ClipSet> {
    let travels = args.root.map_or(args.loops(), |mode| mode != RootMode::Plain);
    let mut requests = Vec::new();
    for (take, spec) in takes.into_iter().zip(specs) {
        let synced = args.sync && !spec.once;
        if !synced && spec.events.is_some() {
            let cause = if spec.once { "with `once`" } else { "without `--sync`" };
            report::warn(format_args!("{spec}: `events=` does nothing {cause}"));
        }
        if spec.mode != Mode::Additive && spec.weight.0.min(spec.weight.1) < 0.0 {
            report::warn(format_args!(
                "{spec}: a negative weight counts as 0 unless `mode=additive`"
            ));
        }
        let request = input::request(take, spec, args.loops(), synced);
        // Loops are played at any times. Other keys are evaluated at the rows' own.
        let request = if args.loops() { request } else { request.with_sample_rate(fps) };
        let request = request.with_root_motion(travels).with_restarting_root(!travels);
        requests.push(request.with_additive(spec.is_difference()));
    }
    let set = progress::spin("preparing", || ClipSet::new(&requests, &args.figure.hints()))?;
    for warning in set.warnings() {
        let matters = match (warning.kind(), warning.clip().map(|clip| &specs[clip])) {
            (WarningKind::Seam | WarningKind::Found, Some(spec)) => spec.has_weight(),
            _ => true,
        };
        if matters {
            report::pass_on(warning);
        }
    }
    Ok(set)
}

fn root_mode(args: &PlayArgs, set: &ClipSet) -> Result<RootMode> {
    Ok(match args.root {
        _ if set.skeleton().is_empty() => RootMode::Plain,
        Some(RootMode::Plain) => RootMode::Plain,
        Some(mode) => set.hierarchy("`--root`").map(|_| mode)?,
        None if args.loops() && set.root().is_some() => RootMode::Travel,
        None => RootMode::Plain,
    })
}
