//! A clip's events: given, read from a file, or found where its feet come down.

use std::path::Path;

use blendlane::pose::{Clip, Wrap};
use blendlane::sync::{Event, TwoStringEvent};

use super::request::{ClipRequest, Events, Looping};
use super::source::Source;
use crate::anatomy::{footfalls, sides};
use crate::error::{At, Result};
use crate::formats::{table, text};
use crate::message::list;
use crate::warning::Warnings;

/// `root` is the joint that carries the clip, which must still hold its travel.
pub fn find(
    source: &Source,
    clip: &Clip,
    root: Option<usize>,
    warnings: &mut Warnings,
) -> Result<Vec<Event>> {
    let request = source.request;
    let packed = request.take.motion.packed.as_ref().map_or(&[][..], |it| it.clip().events());
    let is_no_cycle = clip.wrap() != Wrap::Loop && request.looping() == Looping::IfCycle;
    let in_take = match &request.events {
        // A single pose takes no steps, and a clip that is no cycle has none to keep in sync by.
        Events::Footfalls if packed.is_empty() && clip.frame_count() > 1 && !is_no_cycle => {
            // Footfalls are found after cutting and mirroring.
            return find_footfalls(source, clip, root, warnings);
        }
        Events::None | Events::Footfalls => packed.into(),
        Events::File(path) => {
            warnings.about = path.display().to_string();
            let events = read(path, request.mirror, warnings).at(path.display())?;
            warnings.about = request.to_string();
            events
        }
        Events::Given(events) => events.clone(),
    };
    Ok(fit(&in_take, source, clip, warnings))
}

fn read(path: &Path, mirror: bool, warnings: &mut Warnings) -> Result<Vec<Event>> {
    let bytes = text::read_bytes(path)?;
    let rows = table::read_events(text::unpadded(&text::decode(&bytes, warnings)?), warnings)?;
    let opposites = sides::opposites(rows.iter().map(|row| row.subject.as_str()));
    if mirror && opposites.is_empty() && rows.iter().all(|row| row.mirror_subject.is_empty()) {
        warnings.doubt(
            "no subject says left or right, so `mirror` leaves the events as they are; a third \
             column can give mirror subjects",
        );
    }
    let events = rows.iter().map(|row| {
        let other_side = opposites.get(&row.subject.to_lowercase()).unwrap_or(&row.subject);
        let mirrored = if row.mirror_subject.is_empty() { other_side } else { &row.mirror_subject };
        event(row.time, &row.subject, mirrored)
    });
    Ok(events.collect())
}

/// Subjects match in any letter case, as joints do.
fn event(time: f64, subject: &str, mirror_subject: &str) -> Event {
    let subject = TwoStringEvent::new(subject.to_lowercase());
    Event::new(time, &subject.with_mirror_subject(mirror_subject.to_lowercase()))
}

/// The take's events that lie in the clip, in its own time and on its own sides.
fn fit(events: &[Event], source: &Source, clip: &Clip, warnings: &mut Warnings) -> Vec<Event> {
    let request @ ClipRequest { take, mirror, .. } = source.request;
    let (start, duration) = (source.lead(), clip.duration());
    // Times are typed rounded, so one near an end is on it.
    let slack = 0.25 / take.rate();
    let lies_in = |time: f64, length: f64| (-slack..=length + slack).contains(&time);
    let mut inside = Vec::new();
    for event in events.iter().filter(|event| lies_in(event.time() - start, duration)) {
        let time = match event.time() - start {
            time if time < slack => 0.0,
            time if time < duration - slack => time,
            _ if clip.wrap() == Wrap::Loop => 0.0,
            _ => duration,
        };
        inside.push(Event::from_hashes(time, event.sync_hash(*mirror), event.sync_hash(!mirror)));
    }
    let (end, length) = (start + duration, take.seconds().max(start + duration));
    if inside.is_empty() && !events.is_empty() && !matches!(request.events, Events::None) {
        warnings.dropped(format!("no event lies in the clip, from {start:.3} to {end:.3} s"));
    } else if let Some(stray) = events.iter().map(Event::time).find(|&time| !lies_in(time, length))
    {
        warnings.dropped(format!(
            "the event at {stray:?} s is left out, as is any other outside the take's {length:.3} \
             s; times are seconds, not frames"
        ));
    }
    inside
}

fn find_footfalls(
    source @ Source { request, figure, .. }: &Source,
    clip: &Clip,
    root: Option<usize>,
    warnings: &mut Warnings,
) -> Result<Vec<Event>> {
    let has_joints = clip.mask().iter().any(|&weight| weight > 0.0);
    has_joints.then(|| figure.hierarchy("without `events=`, finding footfalls")).transpose()?;
    let feet = root.filter(|_| has_joints).and_then(|root| footfalls::find(figure, root, clip));
    let Some(feet) = feet.filter(|feet| feet.iter().all(|(_, falls)| !falls.is_empty())) else {
        let pairs = "no joint names say left or right, but `--pair` can give the feet; ";
        let advice = if has_joints && figure.pairs.is_empty() { pairs } else { "" };
        warnings
            .found(format!("found no steps to keep in sync by; {advice}`events=` can mark some"));
        return Ok(Vec::new());
    };

    let (mut events, mut found) = (Vec::new(), Vec::new());
    for ((foot, falls), (side, other)) in feet.iter().zip([("left", "right"), ("right", "left")]) {
        let times = || falls.iter().map(|&frame| frame as f64 / clip.rate());
        events.extend(times().map(|time| event(time, side, other)));
        let frames =
            list(times().map(|time| ((source.lead() + time) * request.take.rate()).round()));
        found.push(format!("{side} ({}) down at frame {frames}", figure.joints.names()[*foot]));
    }
    warnings.found(found.join("; "));
    Ok(events)
}
