//! Everything that is settled before the first row: clips read, matched, cut and made to loop.

use anyhow::{Context, Result, ensure};
use blendlane::pose::{Axis, Clip, Pose, RootMotion, Settings, Skeleton, Wrap};
use blendlane::{Backend, Mode};

use super::{cast::Cast, part::Part, seam, timing::Clock};
use crate::args::{PlayArgs, RootMode};
use crate::clip_spec::ClipSpec;
use crate::motion::Motion;
use crate::{anatomy, formats, limits, report};

pub struct Stage {
    pub cast: Cast,
    pub parts: Vec<Part>,
    /// There is one if there is a hierarchy.
    pub ground: Option<Ground>,
    pub root_mode: RootMode,
    pub clock: Clock,
    pub fps: f64,
    pub rows: u64,
    pub threshold: f32,
    pub backend: Backend,
    pub settings: Settings,
}

/// How the figure meets the ground.
#[derive(Clone, Copy)]
pub struct Ground {
    pub root: usize,
    pub up: Axis,
}

impl Stage {
    pub fn new(specs: &[ClipSpec], args: &PlayArgs) -> Result<Self> {
        let (threshold, backend) =
            (args.threshold.unwrap_or(1.0), args.backend.unwrap_or_else(Backend::best));
        let settings = Settings::new().with_threshold(threshold)?.with_backend(backend)?;
        let read = |spec: &ClipSpec| {
            formats::read(&spec.path, &spec.choices).with_context(|| spec.to_string())
        };
        let motions = specs.iter().map(read).collect::<Result<Vec<_>>>()?;
        let fps = args.fps.unwrap_or(motions[0].rate);
        let mut cast = Cast::new(&motions);
        // A clip that only lends its hierarchy to tables has no say in how long they play.
        let lender = Some(cast.giver).filter(|&giver| {
            let others = || motions.iter().enumerate().filter(|&(index, _)| index != giver);
            specs[giver].weight == (0.0, 0.0)
                && cast.rig.is_some()
                && others().all(|(_, motion)| motion.rig.is_none())
                && others().any(|(_, motion)| !motion.joints.is_empty())
        });
        let up = up_axis(specs, &motions, cast.giver, args.up)?;

        let mut parts = Vec::new();
        for (spec, motion) in specs.iter().zip(motions) {
            let mut part = Part::new(spec, &motion, &mut cast, fps, args.loops())
                .with_context(|| spec.to_string())?;
            part.clip.set_backend(backend)?;
            parts.push(part);
        }
        if let Some(rig) = &mut cast.rig {
            rig.skeleton.set_backend(backend)?;
        }
        let clips: Vec<_> = parts.iter().map(|part| &part.clip).collect();
        let ground = cast
            .rig
            .as_ref()
            .map(|rig| Ground { root: anatomy::find_root(&rig.skeleton, &clips), up });
        let mut stage = Self {
            root_mode: root_mode(args, &cast)?,
            clock: Clock::new(&parts, &cast, ground, args.sync)?,
            rows: row_count(&parts, lender, fps, args.seconds)?,
            cast,
            parts,
            ground,
            fps,
            threshold,
            backend,
            settings,
        };
        stage.separate_travel(args.loops())?;
        Ok(stage)
    }

    /// Takes each clip's travel out, so that it can be added up and the rest closed into a loop.
    fn separate_travel(&mut self, loops: bool) -> Result<()> {
        for part in &mut self.parts {
            if let (Some(rig), Some(ground)) = (&self.cast.rig, self.ground)
                && (loops || self.root_mode != RootMode::Plain)
            {
                part.travel = Some(extract(&mut part.clip, &rig.skeleton, ground)?);
            }
            if part.wrap == Wrap::Loop {
                seam::warn_if_wide(part, &self.cast);
                part.clip.close_loop();
            }
        }
        Ok(())
    }

    /// The rest pose, at the origin like the clips if they play in place, and where it stood.
    pub fn rest(&self) -> Result<(Pose, Option<RootMotion>)> {
        let mut pose = Pose::from_transforms(&self.cast.rest);
        let (Some(rig), Some(ground), RootMode::Travel | RootMode::InPlace) =
            (&self.cast.rig, self.ground, self.root_mode)
        else {
            return Ok((pose, None));
        };
        let mut still = Clip::new(pose.len(), 0, 1.0)?;
        still.push_frame(&self.cast.rest, &[])?;
        let stand = extract(&mut still, &rig.skeleton, ground)?;
        still.sample(0.0, Wrap::Clamp, &mut pose)?;
        Ok((pose, Some(stand)))
    }

    pub fn time(&self, row: u64) -> f64 {
        row as f64 / self.fps
    }
}

/// The joints above the root hold still, but not always as they are at rest.
fn extract(
    clip: &mut Clip,
    skeleton: &Skeleton,
    Ground { root, up }: Ground,
) -> Result<RootMotion> {
    let mut rest: Vec<_> = skeleton.rest().iter().collect();
    for joint in std::iter::successors(skeleton.parents()[root], |&joint| skeleton.parents()[joint])
    {
        rest[joint] = clip.frame(0).and_then(|pose| pose.get(joint)).unwrap_or(rest[joint]);
    }
    let held = Skeleton::new(skeleton.names(), skeleton.parents(), &rest)?;
    Ok(RootMotion::extract(clip, &held, root, up)?)
}

fn up_axis(
    specs: &[ClipSpec],
    motions: &[Motion],
    giver: usize,
    chosen: Option<Axis>,
) -> Result<Axis> {
    let guess =
        |motion: &Motion| motion.rig.as_ref().map(|rig| anatomy::guess_up(motion, rig)).transpose();
    if let Some(up) = chosen {
        return Ok(up);
    }
    let up = guess(&motions[giver])?.unwrap_or(Axis::Y);
    for (spec, motion) in specs.iter().zip(motions).skip(giver + 1) {
        let whole_body =
            spec.masks.is_empty() && matches!(spec.mode, Mode::Absolute | Mode::Override);
        if let Some(other) = guess(motion)?.filter(|&other| whole_body && other != up) {
            report::warn(format_args!(
                "{spec} seems to have {other:?} up, but {} has {up:?} up",
                specs[giver]
            ));
        }
    }
    Ok(up)
}

fn root_mode(args: &PlayArgs, cast: &Cast) -> Result<RootMode> {
    Ok(match args.root {
        _ if cast.rest.is_empty() => RootMode::Plain,
        Some(RootMode::Plain) => RootMode::Plain,
        Some(mode) => cast.rig("`--root`").map(|_| mode)?,
        None if !args.loops() => RootMode::Plain,
        None if cast.rig.is_some() => RootMode::Travel,
        None => {
            report::warn(
                "CSV has no hierarchy and so no root: every joint restarts with each loop",
            );
            RootMode::Plain
        }
    })
}

fn row_count(parts: &[Part], lender: Option<usize>, fps: f64, seconds: Option<f64>) -> Result<u64> {
    let playing =
        || (0..parts.len()).filter(|&index| Some(index) != lender).map(|index| &parts[index]);
    let duration = |part: &Part| part.clip.duration();
    // A clip that holds its last frame has no end, unless they all do.
    let ending = || playing().filter(|part| !part.spec.once);
    let shortest = ending().map(duration).reduce(f64::min);
    let shortest = shortest.unwrap_or_else(|| playing().map(duration).fold(0.0, f64::max));
    // A single pose, or a clip with no weight, is seldom meant to cut the others.
    let counts = |part: &&Part| part.clip.frame_count() > 1 && part.spec.weight != (0.0, 0.0);
    let meant = ending().filter(counts).map(duration).reduce(f64::min);
    if seconds.is_none() && meant.is_some_and(|meant| meant > shortest) {
        report::note(format_args!(
            "the output ends with the shortest clip, at {shortest:.3} s; with `once`, a clip \
             holds its last frame instead"
        ));
    }
    let seconds = seconds.unwrap_or(shortest);
    let steps = (seconds * fps + 1e-6).floor();
    ensure!(
        steps < limits::ROWS,
        "at {fps} a second for {seconds:?} s, the rows are over the limit of {}",
        limits::ROWS
    );
    Ok(steps as u64 + 1)
}
