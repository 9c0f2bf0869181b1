//! Hands the clips of a command line to the importer, and reports what it says.

use std::ops::Bound;

use anyhow::Result;
use blendlane_import::{ClipRequest, MotionFile, ReadOptions, Take};

use crate::clip_spec::ClipSpec;
use crate::{progress, report};

pub fn open(spec: &ClipSpec) -> Result<MotionFile> {
    let options = spec.rate.into_iter().fold(ReadOptions::new(), ReadOptions::with_rate);
    let spinner = progress::show("reading", None);
    let file = match spec.path.to_str().and_then(|path| path.strip_prefix("builtin:")) {
        Some(name) => MotionFile::builtin(name, &options),
        None => MotionFile::open_with(&spec.path, &options),
    }?;
    drop(spinner);
    file.warnings().iter().for_each(report::pass_on);
    Ok(file)
}

/// The take that `spec` names, or else the first.
pub fn take<'a>(file: &'a MotionFile, spec: &ClipSpec) -> Result<Take<'a>> {
    let count = file.takes().len();
    if count > 1 && spec.take.is_none() {
        report::note(format!("{spec}: using the first of {count} takes; `take=` chooses another"));
    }
    Ok(spec.take.as_ref().map_or_else(|| file.first_take(), |name| file.take(name))?)
}

/// What `spec` asks for, if cycles are to loop, and if they need `events`.
pub fn request<'a>(take: Take<'a>, spec: &ClipSpec, loops: bool, events: bool) -> ClipRequest<'a> {
    let looping = loops && !spec.once;
    let keys = [("loop", spec.loops), ("open-loop", spec.open_loop), ("keep-turn", spec.keep_turn)];
    for (key, _) in keys.into_iter().filter(|&(_, given)| given && !looping) {
        report::warn(format!("{spec}: `{key}` does nothing unless the clip loops"));
    }
    let last = spec.frames.1.map_or(Bound::Unbounded, Bound::Included);
    let request = ClipRequest::new(take)
        .with_frames((Bound::Included(spec.frames.0), last))
        .with_mirror(spec.mirror)
        .with_masks(&spec.masks)
        .with_open_loop(spec.open_loop)
        .with_kept_turn(spec.keep_turn);
    let request = match looping {
        true if !spec.loops && !spec.open_loop => request.with_looping_if_cycle(),
        _ => request.with_looping(looping),
    };
    let request = spec.facing.into_iter().fold(request, ClipRequest::with_facing);
    let request =
        spec.taken.iter().fold(request, |all, taken| all.with_root_axes(taken.0, taken.1));
    match &spec.events {
        Some(path) if events => request.with_event_file(path),
        None if events && looping => request.with_footfalls(),
        _ => request,
    }
}
