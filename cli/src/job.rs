//! Everything about a blend that is settled before its first row.

use anyhow::{Result, ensure};
use blendlane::pose::{Clip, Settings};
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
    pub threshold: f32,
    pub backend: Backend,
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
        let specs = &specs
            .iter()
            .zip(&takes)
            .map(|(spec, take)| input::with_own_keys(spec, take))
            .collect::<Vec<_>>();
        let fps = args.fps.unwrap_or(takes[0].rate());
        let set = import(takes, specs, args, fps)?;
        let skeleton_only = lends_only_its_skeleton(&set, &files, specs);
        let mut job = Self {
            root_mode: root_mode(args, &set)?,
            set,
            specs: specs.clone(),
            timed_tables: files.iter().map(MotionFile::has_time_column).collect(),
            sync: args.sync,
            fps,
            rows: 0,
            threshold,
            backend,
            settings,
        };
        job.rows = job.row_count(skeleton_only, args.seconds)?;
        Ok(job)
    }

    /// Each clip with its settings.
    pub fn clips(&self) -> impl Iterator<Item = (&Clip, &ClipSpec)> {
        self.set.clips().iter().zip(&self.specs)
    }

    pub fn time(&self, row: u64) -> f64 {
        row as f64 / self.fps
    }

    fn row_count(&self, ignored: Option<usize>, seconds: Option<f64>) -> Result<u64> {
        let playing = || {
            let counted = self.clips().enumerate().filter(|&(index, _)| Some(index) != ignored);
            counted.map(|(_, (clip, spec))| (clip.duration(), spec))
        };
        // A clip that holds its last frame has no end, unless they all do.
        let ending = || playing().filter(|(_, spec)| !spec.once);
        let shortest = ending().map(|(duration, _)| duration).reduce(f64::min);
        let shortest =
            shortest.unwrap_or_else(|| playing().map(|(duration, _)| duration).fold(0.0, f64::max));
        // A single pose, or a clip with no weight, is seldom meant to cut the others.
        let meant = ending().filter(|(duration, spec)| *duration > 0.0 && spec.has_weight());
        let meant = meant.map(|(duration, _)| duration).reduce(f64::min);
        if seconds.is_none() && meant.is_some_and(|meant| meant > shortest) {
            report::note(format_args!(
                "the output ends with the shortest clip, at {shortest:.3} s; with `once`, a clip \
                 holds its last frame instead"
            ));
        }
        let (seconds, fps) = (seconds.unwrap_or(shortest), self.fps);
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
    let travels = args.loops() || args.root.is_some_and(|mode| mode != RootMode::Plain);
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
        if args.fps.is_none()
            && spec.rate.is_none_or(|rate| rate != fps)
            && spec.has_weight()
            && let Some(loss) = take.dropped_keys(fps)
        {
            report::warn(format_args!("{take}: {loss}; `--fps` chooses another rate"));
        }
        let request = input::request(take, spec, args.loops(), synced);
        requests.push(request.with_sample_rate(fps).with_root_motion(travels));
    }
    let set = progress::spin("preparing", || ClipSet::new(&requests, &args.figure.hints()))?;
    for warning in set.warnings() {
        let matters = match (warning.kind(), warning.clip().map(|clip| &specs[clip])) {
            (WarningKind::Seam, Some(spec)) => spec.has_weight(),
            (WarningKind::UpAxis, Some(spec)) => !spec.is_difference(),
            _ => true,
        };
        if matters {
            report::pass_on(warning);
        }
    }
    Ok(set)
}

/// A clip that is there only to give tables a hierarchy has no say in how long they play.
fn lends_only_its_skeleton(
    set: &ClipSet,
    files: &[MotionFile],
    specs: &[ClipSpec],
) -> Option<usize> {
    let source = set.skeleton_source();
    let others = || files[..source].iter().chain(&files[source + 1..]);
    let lends = !specs[source].has_weight()
        && files[source].has_hierarchy()
        && others().all(|file| !file.has_hierarchy())
        && others().any(|file| !file.skeleton().is_empty());
    lends.then_some(source)
}

fn root_mode(args: &PlayArgs, set: &ClipSet) -> Result<RootMode> {
    Ok(match args.root {
        _ if set.skeleton().is_empty() => RootMode::Plain,
        Some(RootMode::Plain) => RootMode::Plain,
        Some(mode) => set.hierarchy("`--root`").map(|_| mode)?,
        None if !args.loops() => RootMode::Plain,
        None if set.root().is_some() => RootMode::Travel,
        None => {
            report::warn(
                "CSV has no hierarchy and so no root: every joint restarts with each loop",
            );
            RootMode::Plain
        }
    })
}
