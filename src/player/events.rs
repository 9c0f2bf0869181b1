//! Which of the events that a player's clips cross are fired.

use alloc::vec::Vec;
use core::cell::OnceCell;

use super::commands::Player;
use super::handles::Slot;
use super::rig::Rig;
use super::slot::{Part, SlotState, root_share};
use crate::sync::hash;
use crate::{Error, Mode};

const FOOTFALLS: [u64; 2] = [hash("left"), hash("right")];
/// Clips with less of their slot than this barely show, as a walk does beside an idle at a crawl.
const LEAST_SHARE: f32 = 0.1;

/// An event that a step fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fired {
    hash: u64,
    slot: Slot,
    phase: Phase,
}

impl Fired {
    fn new(rig: &Rig, index: usize, hash: u64, phase: Phase) -> Self {
        Self { hash, slot: Slot { owner: rig.owner, index }, phase }
    }

    /// Whether it has this name. Footfalls are `left` and `right`.
    pub const fn is(&self, name: &str) -> bool {
        self.hash == hash(name)
    }

    /// The [`hash`] of its name.
    pub const fn hash(&self) -> u64 {
        self.hash
    }

    /// The slot whose clip has it.
    pub const fn slot(&self) -> Slot {
        self.slot
    }

    /// Whether it is an instant, a start or an end.
    pub const fn phase(&self) -> Phase {
        self.phase
    }
}

/// What a [`Fired`] says of its event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// It has no length, and has happened.
    Instant,
    /// It has a length, and has started.
    Start,
    /// It has ended, or its clip has stopped. Each start has exactly one end.
    End,
}

/// A place in a clip where something fires.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    pub hash: u64,
    pub edge: Edge,
}

/// An event with a length is a span, and has a number within its rig.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edge {
    Instant,
    First(u32),
    Last(u32),
}

impl Marker {
    /// What it is to a clip that plays backward.
    pub fn reversed(self) -> Self {
        let edge = match self.edge {
            Edge::Instant => Edge::Instant,
            Edge::First(span) => Edge::Last(span),
            Edge::Last(span) => Edge::First(span),
        };
        Self { edge, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OpenSpan {
    pub slot: usize,
    pub clip: usize,
    pub span: u32,
    pub hash: u64,
}

/// Fires what the player's clips crossed when its slots last advanced.
#[inline]
pub(super) fn fire(rig: &Rig, player: &mut Player, fired: &mut Vec<Fired>) -> Result<(), Error> {
    let (Player { slots, open, .. }, carrier) = (player, &OnceCell::new());
    for (index, state) in slots.iter().enumerate() {
        for part in &state.parts {
            let timeline = rig.clips[part.clip].timeline(part.playback);
            let busy = timeline.filter(|own| !own.is_quiet(part.from, part.seconds));
            let Some(timeline) = busy else { continue };
            let Some(step) = state.step(rig, part)? else { continue };
            // However long the step, each event fires at most once.
            let crossings = step.along(&timeline.track).crossings();
            let earlier = crossings.clone().count().saturating_sub(timeline.markers.len());
            for marker in crossings.skip(earlier).map(|crossed| timeline.markers[crossed]) {
                let Marker { hash, edge } =
                    if step.seconds() < 0.0 { marker.reversed() } else { marker };
                let at = |span| OpenSpan { slot: index, clip: part.clip, span, hash };
                let is_heard = || is_heard(rig, slots, index, part, hash, carrier);
                let phase = match edge {
                    Edge::Last(span) if open.contains(&at(span)) => {
                        open.retain(|&other| other != at(span));
                        Phase::End
                    }
                    Edge::Instant if is_heard() => Phase::Instant,
                    Edge::First(span) if !open.contains(&at(span)) && is_heard() => {
                        open.push(at(span));
                        Phase::Start
                    }
                    _ => continue,
                };
                fired.push(Fired::new(rig, index, hash, phase));
            }
        }
    }
    if !open.is_empty() {
        end_spans(rig, open, fired, |span| !is_showing(rig, slots, span));
    }
    Ok(())
}

/// After a switch, starts the spans whose clips are now heard partway through them.
#[cold]
pub(super) fn enter_spans(
    rig: &Rig,
    player: &mut Player,
    fired: &mut Vec<Fired>,
) -> Result<(), Error> {
    let (Player { slots, open, .. }, carrier) = (player, &OnceCell::new());
    end_spans(rig, open, fired, |span| !is_showing(rig, slots, span));
    for (slot, state) in slots.iter().enumerate() {
        for part @ &Part { clip, .. } in &state.parts {
            let Some(step) = state.step(rig, part)? else { continue };
            for (hash, span) in rig.clips[clip].spans_at(step.end()) {
                let is_open = open.iter().any(|own| (own.slot, own.hash) == (slot, hash));
                if !is_open && is_heard(rig, slots, slot, part, hash, carrier) {
                    open.push(OpenSpan { slot, clip, span, hash });
                    fired.push(Fired::new(rig, slot, hash, Phase::Start));
                }
            }
        }
    }
    Ok(())
}

fn is_showing(rig: &Rig, slots: &[SlotState], span: &OpenSpan) -> bool {
    slots[span.slot].parts.iter().any(|part| part.clip == span.clip) && shows(rig, slots, span.slot)
}

/// Ends the open spans that `is_over` picks.
pub(super) fn end_spans(
    rig: &Rig,
    open: &mut Vec<OpenSpan>,
    fired: &mut Vec<Fired>,
    mut is_over: impl FnMut(&OpenSpan) -> bool,
) {
    let over = open.extract_if(.., |span| is_over(span));
    fired.extend(over.map(|span| Fired::new(rig, span.slot, span.hash, Phase::End)));
}

/// Of a slot's clips that have an event, only the heaviest fires it. Footfalls come only from the
/// slot that carries the figure, which `found` remembers.
#[cold]
fn is_heard(
    rig: &Rig,
    slots: &[SlotState],
    index: usize,
    part: &Part,
    hash: u64,
    found: &OnceCell<Option<usize>>,
) -> bool {
    let has_it = |other: &&Part| rig.clips[other.clip].hashes.contains(&hash);
    let rivals = slots[index].parts.iter().filter(has_it);
    let is_visible = rivals.clone().map(|own| own.share).sum::<f32>() >= LEAST_SHARE;
    let heaviest = rivals.max_by(|a, b| a.share.total_cmp(&b.share));
    heaviest.is_some_and(|heaviest| heaviest.clip == part.clip)
        && is_visible
        && (!FOOTFALLS.contains(&hash) || *found.get_or_init(|| carrier(rig, slots)) == Some(index))
        && shows(rig, slots, index)
}

/// Whether a slot has weight, and no override hides all of it.
fn shows(rig: &Rig, slots: &[SlotState], index: usize) -> bool {
    let own = &rig.slots[index];
    let hides = |other: usize| {
        let (facts, state) = (&rig.slots[other], &slots[other]);
        let is_above = own.mode != Mode::Additive && (other > index || own.mode != Mode::Override);
        let covers =
            |mask: &Vec<f32>| mask.iter().zip(&own.reach).all(|(theirs, ours)| theirs >= ours);
        let is_whole = state.now.weight >= 1.0 && facts.mask.as_ref().is_none_or(covers);
        let plays = state.audible(facts).is_some_and(|voice| {
            rig.clips.get(voice.motion).is_none_or(|clip| clip.at_root >= 1.0)
        });
        facts.mode == Mode::Override && is_above && is_whole && plays && own.reach.contains(&1.0)
    };
    slots[index].audible(own).is_some() && !(0..slots.len()).any(hides)
}

/// The first slot with the largest share in the root.
fn carrier(rig: &Rig, slots: &[SlotState]) -> Option<usize> {
    let playing = (0..slots.len()).rev().filter(|&index| !slots[index].parts.is_empty());
    let shares = playing.map(|index| (index, root_share(rig, slots, index)));
    shares.filter(|own| own.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0)
}
