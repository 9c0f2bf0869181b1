//! Everything about a blend that is settled before its first row.

use anyhow::{Result, ensure};
use blendlane::Mode;
use blendlane::pose::{Clip, Wrap};
use blendlane_import::{ClipSet, Take, WarningKind};

use crate::args::{PlayArgs, RootMode};
use crate::clip_spec::ClipSpec;
use crate::{input, progress, report};

const MOST_ROWS: f64 = 1e9;

pub struct Job<'a> {
    pub set: ClipSet,
    /// One for each of the set's clips.
    pub specs: &'a [ClipSpec],
    pub args: &'a PlayArgs,
    /// The canonical paths of the inputs that are CSV with a `Time` column.
    pub timed_tables: Vec<std::path::PathBuf>,
    pub fps: f64,
    pub rows: u64,
}

impl<'a> Job<'a> {
    pub fn new(specs: &'a [ClipSpec], args: &'a PlayArgs) -> Result<Self> {
        let files = specs.iter().map(input::open).collect::<Result<Vec<_>>>()?;
        let takes = files.iter().zip(specs).map(|(file, spec)| input::take(file, spec));
        let takes = takes.collect::<Result<Vec<_>>>()?;
        let counts =
            |(take, spec): &(&Take, &ClipSpec)| spec.has_weight() && take.frame_count() > 1;
        let fastest =
            takes.iter().zip(specs).filter(counts).map(|(take, _)| take.rate()).reduce(f64::max);
        let fps = args.fps.or(fastest).unwrap_or(takes[0].rate());
        let set = import(takes, specs, args, fps)?;
        if args.root.is_some_and(|mode| mode != RootMode::Plain) && !set.skeleton().is_empty() {
            set.hierarchy("`--root`")?;
        }
        let timed = files.iter().zip(specs).filter(|(file, _)| file.has_time_column());
        let timed_tables = timed.filter_map(|(_, spec)| spec.path.canonicalize().ok()).collect();
        let job = Self { set, specs, args, timed_tables, fps, rows: 0 };
        Ok(Self { rows: job.row_count()?, ..job })
    }

    /// Each clip with its settings.
    pub fn clips(&self) -> impl Iterator<Item = (&Clip, &ClipSpec)> {
        self.set.clips().iter().zip(self.specs)
    }

    pub fn time(&self, row: u64) -> f64 {
        row as f64 / self.fps
    }

    fn row_count(&self) -> Result<u64> {
        let Self { args, fps, .. } = *self;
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
        let seconds = args.seconds.or(shortest).unwrap_or(longest);
        let steps = (seconds * fps + 1e-6).floor();
        ensure!(
            steps < MOST_ROWS,
            "at {fps} a second for {seconds:?} s, the rows are over the limit of {MOST_ROWS}"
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
            report::warn(format!("{spec}: `events=` does nothing {cause}"));
        }
        if spec.mode() != Mode::Additive && spec.weight.0.min(spec.weight.1) < 0.0 {
            report::warn(format!("{spec}: a negative weight counts as 0 unless `mode=additive`"));
        }
        let request = input::request(take, spec, args.loops(), synced);
        // Loops are played at any times. Other keys are evaluated at the rows' own.
        let request = if args.loops() { request } else { request.with_sample_rate(fps) };
        let request = request.with_root_motion(travels).with_restarting_root(!travels);
        requests.push(request.with_additive(spec.is_difference()));
    }
    let set = {
        let _spinner = progress::show("preparing", None);
        ClipSet::new(&requests, &args.figure.hints())?
    };
    for warning in set.warnings() {
        let is_weightless = warning.clip().is_some_and(|clip| !specs[clip].has_weight());
        if !(is_weightless && matches!(warning.kind(), WarningKind::Seam | WarningKind::Found)) {
            report::pass_on(warning);
        }
    }
    Ok(set)
}
