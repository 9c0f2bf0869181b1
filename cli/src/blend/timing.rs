//! Each clip's time: the output's own, or with `--sync`, what keeps the clips' events together.

use std::path::Path;

use anyhow::{Context, Result};
use blendlane::sync::{ClipId, Event, Group, Track, TwoStringEvent};

use super::{cast::Cast, part::Part, stage::Ground};
use crate::anatomy::{self, footfalls, sides};
use crate::formats::{table, text};
use crate::report;

#[derive(Clone)]
pub struct Clock {
    group: Group,
    /// Each clip's place in the group. Without one, it keeps the output's time.
    members: Vec<Option<ClipId>>,
}

impl Clock {
    pub fn new(parts: &[Part], cast: &Cast, ground: Option<Ground>, sync: bool) -> Result<Self> {
        let mut clock = Self { group: Group::new(), members: Vec::new() };
        let mut with_events = 0;
        for part in parts {
            let (spec, duration) = (&part.spec, part.clip.duration());
            let sync = sync && !spec.once;
            if !sync && spec.events.is_some() {
                let cause = if spec.once { "with `once`" } else { "without `--sync`" };
                report::warn(format_args!("{spec}: `events=` does nothing {cause}"));
            }
            if !sync || duration == 0.0 {
                clock.members.push(None);
                continue;
            }
            // Footfalls are found after mirroring, so only a file's events have yet to swap sides.
            let (events, mirrored) = match &spec.events {
                Some(path) => (
                    read_events(path, part).with_context(|| path.display().to_string())?,
                    spec.mirror,
                ),
                None => {
                    (find_footfalls(part, cast, ground).with_context(|| spec.to_string())?, false)
                }
            };
            with_events += usize::from(!events.is_empty());
            clock.members.push(Some(clock.group.join(
                &Track::new(duration, events)?,
                mirrored,
                1.0,
            )?));
        }
        if with_events > 1 && !clock.group.follows_marks() {
            report::warn("the clips share no pattern of events, so they go cycle for cycle");
        }
        Ok(clock)
    }

    /// Plays on for `seconds`, at a speed that `paces` weighs among the clips.
    pub fn step(&mut self, seconds: f64, paces: &[f32]) -> Result<()> {
        for (member, &pace) in self.members.iter().zip(paces) {
            if let Some(member) = *member {
                self.group.set_weight(member, pace)?;
            }
        }
        Ok(self.group.step(seconds)?)
    }

    /// A clip's time, counting the loops that it has played, when the output is at `time`.
    pub fn time(&self, part: usize, time: f64) -> Result<f64> {
        Ok(self.members[part].map_or(Ok(time), |member| self.group.unwrapped_time(member))?)
    }
}

fn read_events(path: &Path, part: &Part) -> Result<Vec<Event>> {
    let rows = table::read_events(&text::decode(&text::read_bytes(path)?, path)?, path)?;
    let opposites = sides::opposites(rows.iter().map(|row| &row.subject));
    let (start, duration) = (part.first_frame as f64 / part.file_rate, part.clip.duration());
    // Times are typed rounded, so one near an end is on it.
    let slack = 0.25 / part.file_rate;
    let inside =
        rows.iter().filter(|row| (-slack..=duration + slack).contains(&(row.time - start)));
    let events = inside.map(|row| {
        let time = Some(row.time - start).filter(|time| (slack..duration - slack).contains(time));
        let other_side = opposites.get(&row.subject.to_lowercase()).unwrap_or(&row.subject);
        let mirrored = if row.mirror_subject.is_empty() { other_side } else { &row.mirror_subject };
        Event::new(time.unwrap_or(0.0), &event(&row.subject, mirrored))
    });
    let events: Vec<_> = events.collect();
    let (path, end, file_end) = (path.display(), start + duration, part.file_seconds);
    let stray = rows.iter().find(|row| !(-slack..=file_end + slack).contains(&row.time));
    if events.is_empty() {
        report::warn(format_args!(
            "{path}: no event lies in the clip, from {start:.3} to {end:.3} s"
        ));
    } else if let Some(row) = stray {
        report::warn(format_args!(
            "{path}: the event at {:?} s is left out, as is any other outside the {file_end:.3} s \
             of {}; times are seconds, not frames",
            row.time, part.spec
        ));
    }
    let sided = !opposites.is_empty() || rows.iter().any(|row| !row.mirror_subject.is_empty());
    if part.spec.mirror && !sided {
        report::warn(format_args!(
            "{path}: no subject says left or right, so `mirror` leaves the events as they are; \
             a third column can give mirror subjects"
        ));
    }
    Ok(events)
}

/// Subjects match in any letter case, as joints do.
fn event(subject: &str, mirror_subject: &str) -> TwoStringEvent {
    TwoStringEvent::new(subject.to_lowercase()).with_mirror_subject(mirror_subject.to_lowercase())
}

fn find_footfalls(part: &Part, cast: &Cast, ground: Option<Ground>) -> Result<Vec<Event>> {
    let (spec, clip) = (&part.spec, &part.clip);
    let has_joints = part.mask.iter().any(|&weight| weight > 0.0);
    let rig = has_joints.then(|| cast.rig("without `events=`, `--sync`")).transpose()?;
    let feet = match rig.zip(ground) {
        Some((rig, Ground { root, up })) => {
            footfalls::find(&rig.skeleton, &cast.pairs, root, anatomy::direction(up), clip)?
        }
        None => None,
    };
    let Some(feet) = feet.filter(|feet| feet.iter().all(|foot| !foot.falls.is_empty())) else {
        report::note(format_args!(
            "{spec}: found no steps, so it follows cycle for cycle, its {:.2} s to each loop of the \
             others; `events=` can mark some, and `once` keeps its own speed",
            clip.duration()
        ));
        return Ok(Vec::new());
    };

    let mut events = Vec::new();
    let mut found = Vec::new();
    for (foot, side) in feet.iter().zip(["left", "right"]) {
        let times = || foot.falls.iter().map(|&frame| frame as f64 / clip.rate());
        events.extend(times().map(|time| Event::new(time, &event(side, ""))));
        let frames = report::list(
            times().map(|time| part.first_frame + (time * part.file_rate).round() as usize),
        );
        found.push(format!("{side} ({}) down at frame {frames}", cast.joints.names()[foot.joint]));
    }
    let mirrored = if spec.mirror { ",mirror" } else { "" };
    report::note(format_args!("{spec}{mirrored}: {}", found.join("; ")));
    Ok(events)
}
