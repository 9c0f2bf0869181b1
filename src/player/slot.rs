//! One slot of one player: what plays there, and its clocks.

use alloc::vec::Vec;
use core::ops::Range;

use super::handles::{Cue, Playback, Voice};
use super::partners;
use super::rig::{Rig, SlotFacts};
use super::space::Gait;
use crate::pose::{Layer, Wrap};
use crate::sync::{Direction, Group, Step};
use crate::{Error, Mode};

/// What commands choose for a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Setting {
    pub base: Option<Voice>,
    /// A clip that plays once in place of the base, which waits.
    pub shot: Option<Voice>,
    pub weight: f32,
    /// The seconds that the shot's hand-back takes.
    pub shot_fade: f64,
}

impl Setting {
    #[inline]
    pub fn voice(&self) -> Option<&Voice> {
        self.shot.as_ref().or(self.base.as_ref())
    }

    pub fn voice_mut(&mut self) -> Option<&mut Voice> {
        self.shot.as_mut().or(self.base.as_mut())
    }
}

/// A position in a blend space, on its way to where it was steered.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Steering {
    pub position: [f32; 3],
    pub target: [f32; 3],
    pub seconds_left: f64,
}

#[derive(Debug)]
pub(super) struct SlotState {
    pub now: Setting,
    /// What the next step switches to, and the seconds of that fade.
    pub next: Option<(Setting, f64)>,
    pub steering: Steering,
    /// Whether the slot's mode takes differences, unless it reaches no joint.
    pub is_additive: Option<bool>,
    /// If the base is a blend space: its clocks, and what follows from its position.
    pub group: Group,
    pub shares: Vec<f32>,
    pub gait: Gait,
    /// The voice's clips that have a share.
    pub parts: Vec<Part>,
    /// The voice's time before the last `advance`, and the seconds of its clip that this played.
    moved: (f64, f64),
}

/// One clip that has weight in a slot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    /// Its index in the pack, and in the slot's group.
    pub clip: usize,
    in_group: Option<u32>,
    pub share: f32,
    pub playback: Playback,
    /// Its time, which may be past its first loop.
    pub time: f64,
    /// Where in its timeline the last `advance` started, and the seconds of it that were played.
    pub from: f64,
    pub seconds: f64,
}

impl SlotState {
    /// An empty slot with room for any of the rig's spaces.
    pub fn new(rig: &Rig, facts: &SlotFacts) -> Self {
        let (largest, mut group) = (rig.most_clips(), Group::new());
        let takes_differences = matches!(facts.mode, Mode::Additive | Mode::Relative);
        group.reserve(largest);
        Self {
            now: Setting { base: None, shot: None, weight: 1.0, shot_fade: 0.0 },
            next: None,
            steering: Steering::default(),
            is_additive: facts.reach.contains(&1.0).then_some(takes_differences),
            group,
            shares: alloc::vec![0.0; largest],
            gait: Gait::AS_AUTHORED,
            parts: Vec::with_capacity(largest),
            moved: (0.0, 0.0),
        }
    }

    /// The voice that has any effect.
    #[inline]
    pub fn audible(&self, facts: &SlotFacts) -> Option<&Voice> {
        let weight = self.now.weight;
        self.now.voice().filter(|_| weight > 0.0 || (weight < 0.0 && facts.mode == Mode::Additive))
    }

    /// The motions that its base keeps in step with in other slots.
    pub fn partners<'a>(&self, rig: &'a Rig) -> Option<&'a Range<usize>> {
        rig.space(self.now.base.as_ref()?)?.partners.as_ref()
    }

    /// Takes on `setting`, and starts any of its voices that have not begun.
    fn cue(&mut self, rig: &Rig, mut setting: Setting) -> Result<(), Error> {
        let stride = self.stride(rig)?;
        for voice in [&mut setting.base, &mut setting.shot].into_iter().flatten() {
            if voice.cue == Cue::Begun {
                continue;
            }
            let falls_in = voice.cue == Cue::AtDefault && voice.playback == Playback::Loop;
            let in_stride = |clip: usize| {
                let (track, (hashes, phase)) = (rig.clips[clip].sync.as_ref()?, stride?);
                let segment = track.find_segment(0, hashes, Direction::Forward, false)?;
                falls_in.then(|| segment.start() + phase * segment.length())
            };
            if let Some(space) = rig.space(voice) {
                self.group.clone_from(&space.group);
                let mut joined =
                    space.members.iter().filter_map(|own| Some((own.place?.0, own.clip)));
                let in_step = joined.clone().find_map(|(id, clip)| Some((id, in_stride(clip)?)));
                if let Some((id, time)) = in_step.or_else(|| Some((joined.next()?.0, voice.time))) {
                    self.group.seek(id, time)?;
                }
            } else if let Some(timeline) = rig.clips[voice.motion].timeline(voice.playback) {
                let duration = rig.clips[voice.motion].duration;
                let from_the_end = voice.cue == Cue::AtDefault && voice.speed < 0.0;
                let time = in_stride(voice.motion);
                let time = time.unwrap_or(if from_the_end { duration } else { voice.time });
                voice.time = match voice.playback {
                    Playback::Once | Playback::Hold => time.clamp(0.0, duration),
                    _ => timeline.track.step(time, 0.0)?.end(),
                };
            } else {
                voice.time = 0.0;
            }
            voice.cue = Cue::Begun;
        }
        self.now = setting;
        Ok(())
    }

    /// Works out again all that follows from the setting and the position.
    pub fn settle(&mut self, rig: &Rig) -> Result<(), Error> {
        self.moved = (self.now.voice().map_or(0.0, |voice| voice.time), 0.0);
        if let Some(space) = self.now.base.and_then(|base| rig.space(&base)) {
            let shares = &mut self.shares[..space.members.len()];
            self.gait = space.weigh(self.steering.position, shares)?;
            // Partners are weighed together, at each step.
            let alone = space.members.iter().zip(&*shares).filter(|_| space.partners.is_none());
            for (member, &share) in alone {
                member.place.map_or(Ok(()), |(id, _)| self.group.set_weight(id, share))?;
            }
        }
        self.parts.clear();
        let Some(&voice) = self.now.voice() else { return Ok(()) };
        let Voice { motion: clip, playback, time, .. } = voice;
        let whole =
            Part { clip, in_group: None, share: 1.0, playback, time, from: 0.0, seconds: 0.0 };
        let Some(space) = rig.space(&voice) else {
            self.parts.push(whole);
            return Ok(());
        };
        for (member, &share) in space.members.iter().zip(&self.shares).filter(|own| *own.1 > 0.0) {
            let in_group = member.place.map(|(_, at)| at);
            let time = in_group.map_or(time, |at| self.group.last_step_at(at as usize).end());
            self.parts.push(Part { clip: member.clip, in_group, share, time, ..whole });
        }
        Ok(())
    }

    /// The hashes of the events that the heaviest clip with any is between, and its phase there.
    fn stride(&self, rig: &Rig) -> Result<Option<([u64; 2], f64)>, Error> {
        let parts = self.parts.iter().filter(|part| part.playback == Playback::Loop);
        let with_events =
            parts.filter_map(|part| Some((part, rig.clips[part.clip].sync.as_ref()?)));
        let with_events = with_events.filter(|(_, track)| !track.events().is_empty());
        let Some((part, track)) = with_events.max_by(|a, b| a.0.share.total_cmp(&b.0.share)) else {
            return Ok(None);
        };
        let time = track.step(part.time, 0.0)?.end();
        Ok(track.segment_at(time).filter(|segment| segment.length() > 0.0).map(|segment| {
            let since = time - segment.start();
            let since = if since < 0.0 { since + track.duration() } else { since };
            let hashes = segment.events().map(|event| track.events()[event].sync_hash(false));
            (hashes, since / segment.length())
        }))
    }

    /// Moves the position toward its target.
    #[inline]
    fn steer(&mut self, rig: &Rig, seconds: f64) -> Result<(), Error> {
        let Steering { position, target, seconds_left } = &mut self.steering;
        if position != target && seconds >= 0.0 {
            let share = if seconds < *seconds_left { seconds / *seconds_left } else { 1.0 };
            let between = |axis: usize| {
                ((1.0 - share) * f64::from(position[axis]) + share * f64::from(target[axis])) as f32
            };
            (*position, *seconds_left) =
                (core::array::from_fn(between), (*seconds_left - seconds).max(0.0));
            self.settle(rig)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, rig: &Rig, seconds: f64) -> Result<(), Error> {
        let Some(voice) = self.now.shot.as_mut().or(self.now.base.as_mut()) else { return Ok(()) };
        self.moved = (voice.time, seconds * voice.speed);
        if let Some(space) = rig.space(voice) {
            if space.partners.is_none() {
                self.group.step(self.moved.1 * self.gait.pace)?;
            }
            voice.time += self.moved.1;
            for part in &mut self.parts {
                let step = match part.in_group {
                    Some(at) => Some(self.group.last_step_at(at as usize)),
                    None => played(rig, part.clip, Playback::Loop, self.moved)?,
                };
                let Some(step) = step else { continue };
                part.time = if part.in_group.is_some() { step.end() } else { voice.time };
                (part.from, part.seconds) = (step.start(), step.seconds());
            }
        } else if let Some(step) = played(rig, voice.motion, voice.playback, self.moved)? {
            let part = &mut self.parts[0];
            (voice.time, part.time) = (step.end(), step.end());
            (part.from, part.seconds) = (step.start(), step.seconds());
        }
        Ok(())
    }

    /// The seconds until a shot hands back, if it will.
    #[inline]
    pub fn shot_seconds_left(&self, rig: &Rig, facts: &SlotFacts) -> Option<f64> {
        let shot =
            self.now.shot.filter(|_| self.now.base.is_some() || facts.mode != Mode::Absolute)?;
        let duration = rig.clips[shot.motion].duration;
        let end = if shot.speed < 0.0 { 0.0 } else { duration };
        (duration > 0.0 && shot.speed != 0.0).then(|| (end - shot.time) / shot.speed)
    }

    /// The velocity to add to the root motion, if the voice is steered by velocity.
    #[inline]
    pub fn drift(&self, rig: &Rig) -> Option<[f64; 3]> {
        let voice = self.now.voice()?;
        rig.space(voice)?.up.map(|_| self.gait.drift.map(|part| part * voice.speed))
    }

    /// Each part, with the weight of the layer that gives it its share in a slot of this mode.
    #[inline]
    pub fn weighted(&self, mode: Mode) -> impl Iterator<Item = (&Part, f32)> {
        let whole = if mode == Mode::Override { self.now.weight.min(1.0) } else { self.now.weight };
        let mut covered = 1.0 - whole;
        self.parts.iter().map(move |part| {
            // Each override fades those before it, so it takes its share of what is there by then.
            let weight = whole * part.share;
            covered += weight;
            (part, if mode == Mode::Override { weight / covered } else { weight })
        })
    }

    /// Each part's layer, with no mask but its clip's own.
    #[inline]
    pub fn layers<'a>(&self, rig: &'a Rig, mode: Mode) -> impl Iterator<Item = Layer<'a>> {
        self.weighted(mode).map(move |(part, weight)| {
            let (time, wrap) = match part.playback {
                Playback::Loop => (part.time, Wrap::Loop),
                _ => (rig.clips[part.clip].folded(part.time), Wrap::Clamp),
            };
            Layer::new(mode, &rig.pack.clips()[part.clip], weight).at(time, wrap)
        })
    }

    /// How a part moved when the slot last advanced, unless it has no duration.
    #[inline]
    pub fn step<'a>(&'a self, rig: &'a Rig, part: &Part) -> Result<Option<Step<'a>>, Error> {
        match part.in_group {
            Some(at) => Ok(Some(self.group.last_step_at(at as usize))),
            None => played(rig, part.clip, part.playback, self.moved),
        }
    }
}

/// Puts `setting` in the slot at `index`.
pub(super) fn begin(
    rig: &Rig,
    slots: &mut [SlotState],
    index: usize,
    setting: Setting,
) -> Result<(), Error> {
    slots[index].cue(rig, setting)?;
    partners::follow(rig, slots, index);
    slots[index].settle(rig)
}

/// Moves the clocks on, or back.
#[inline(always)]
pub(super) fn advance(rig: &Rig, slots: &mut [SlotState], seconds: f64) -> Result<(), Error> {
    for state in &mut *slots {
        state.steer(rig, seconds)?;
    }
    if rig.has_partners {
        partners::step(rig, slots, seconds)?;
    }
    for state in slots.iter_mut().filter(|state| state.now.voice().is_some()) {
        state.play(rig, seconds)?;
    }
    Ok(())
}

/// How much of the root's pose the slot at `index` makes up, before additive slots.
pub(super) fn root_share(rig: &Rig, slots: &[SlotState], index: usize) -> f64 {
    let (mut total, mut share, mut kept) = (0.0, 0.0, 1.0);
    let overrides = rig.slots[index].mode == Mode::Override;
    for (other, (facts, state)) in rig.slots.iter().zip(slots).enumerate() {
        let of_clips = state.parts.iter().map(|part| part.share * rig.clips[part.clip].at_root);
        let of_clips = if state.drift(rig).is_some() { 1.0 } else { of_clips.sum() };
        let weight = f64::from(state.now.weight.max(0.0)) * f64::from(facts.at_root * of_clips);
        match facts.mode {
            Mode::Additive => continue,
            Mode::Override if !overrides || other > index => kept *= 1.0 - weight.min(1.0),
            Mode::Override => {}
            _ => total += weight,
        }
        if other == index {
            share = weight;
        }
    }
    kept * if overrides { share.min(1.0) } else { share / total.max(rig.threshold.into()) }
}

/// The step of a clip on its own clock, from a time and for some seconds.
#[inline]
fn played(
    rig: &Rig,
    clip: usize,
    playback: Playback,
    (from, seconds): (f64, f64),
) -> Result<Option<Step<'_>>, Error> {
    let Some(timeline) = rig.clips[clip].timeline(playback) else { return Ok(None) };
    match playback {
        Playback::Once | Playback::Hold => timeline.track.step_once(from, seconds).map(Some),
        Playback::Loop | Playback::PingPong => timeline.track.step(from, seconds).map(Some),
    }
}

clone_in_place!(
    SlotState { now, next, steering, is_additive, group, shares, gait, parts, moved },
    |copy: &mut Self, _| {
        copy.group.reserve(copy.shares.len());
        copy.parts.reserve_exact(copy.shares.len() - copy.parts.len());
    }
);
