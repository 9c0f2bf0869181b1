//! Stepping players.

use alloc::vec;
use alloc::vec::Vec;

use blendlane_kernels::pose::prefetch_all;

use super::commands::{Player, TRAVEL, check_owner, check_seconds};
use super::events::{self, Fired};
use super::handles::{Playback, Slot};
use super::posing::Poser;
use super::rig::Rig;
use super::slot::{self, Part, Setting, SlotState};

use crate::Error;
use crate::pose::{Animator, Layer, Matrix, Pose, RootStep, StepBlend, Wrap, math};
use crate::sync::Shared;

/// A stage has room for the most events that a step could fire, up to this many.
const EVENTS: usize = 1 << 14;

/// A [`Rig`], and the working memory that steps and poses its players. It remembers nothing about
/// any of them.
///
/// Give each thread a clone, which shares the rig, and its own part of the players.
///
/// # Errors
/// Each call refuses a player or a slot of another rig.
pub struct Stage {
    pub(super) rig: Shared<Rig>,
    pub(super) work: Work,
}

pub(super) struct Work {
    pub poser: Poser,
    /// Room for the layers of one player and of the next. They are empty between calls.
    pub layers: [Vec<Layer<'static>>; 2],
    pub poses: [Pose; 2],
    pub matrices: Vec<Matrix>,
    /// At a switch: the slots a moment later, and four sets of the travel and curves with a mask.
    pub nearby: Vec<SlotState>,
    pub numbers: [Vec<f32>; 5],
    pub old_poses: [Pose; 2],
    pub moved_joints: Vec<f32>,
    pub fired: Vec<Fired>,
}

/// What one [`Stage::step`] gave.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    root: RootStep,
    events: &'a [Fired],
}

impl<'a> Step<'a> {
    /// How the figure moved. Add it to its placement with [`RootStep::then`].
    pub fn root(&self) -> RootStep {
        self.root
    }

    /// The events that fired.
    pub fn events(&self) -> &'a [Fired] {
        self.events
    }
}

impl Stage {
    /// A stage on the best back end.
    pub fn new(rig: Rig) -> Self {
        Self { work: Work::new(&rig), rig: Shared::new(rig) }
    }

    /// Its rig.
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// A new character, with nothing playing. It belongs to this stage and its clones.
    pub fn spawn(&self) -> Player {
        Player::new(&self.rig)
    }

    backend_methods!(work.poser.animator.settings.cpu);

    /// Carries out the player's commands, and moves its clocks on. Except at a switch it samples no
    /// pose, so a character that is out of sight costs only this. However long the step, each of a
    /// clip's events fires at most once. It allocates only if over 16,384 fire.
    ///
    /// # Errors
    /// `seconds` that are negative, not finite or over a million.
    pub fn step(&mut self, player: &mut Player, seconds: f64) -> Result<Step<'_>, Error> {
        let (rig, work) = (&*self.rig, &mut self.work);
        check_owner("player", player.owner, rig.owner)?;
        check_seconds("seconds", seconds)?;
        // In a crowd these are far from the cache, and would otherwise be waited for one by one.
        prefetch_all(&player.slots);
        player.slots.iter().for_each(|state| prefetch_all(&state.parts));
        work.fired.clear();
        let mut has_switched = false;
        for index in 0..player.slots.len() {
            if let Some((setting, fade)) = player.slots[index].next {
                (player.slots[index].next, has_switched) = (None, true);
                work.switch(rig, player, index, setting, fade, false)?;
            }
        }
        player.has_stepped = true;

        // A shot hands back at its very end, so a step that passes one is taken in pieces.
        let (mut left, mut root) = (seconds, None::<RootStep>);
        loop {
            if has_switched {
                events::enter_spans(rig, player, &mut work.fired)?;
            }
            let (mut piece, mut ending) = (left, None);
            for (index, (state, facts)) in player.slots.iter().zip(&rig.slots).enumerate() {
                let until = state.shot_seconds_left(rig, facts);
                if let Some(until) = until.filter(|&until| until <= piece) {
                    (piece, ending) = (until, Some(index));
                }
            }
            slot::advance(rig, &mut player.slots, piece)?;
            let step = faded(player, root_step(rig, &player.slots, piece)?, piece);
            root = Some(root.map_or(Ok(step), |earlier| earlier.then(step))?);
            events::fire(rig, player, &mut work.fired)?;
            let Some(index) = ending else { break };
            let resumed = Setting { shot: None, ..player.slots[index].now };
            work.switch(rig, player, index, resumed, resumed.shot_fade, true)?;
            (left, has_switched) = (left - piece, true);
        }
        Ok(Step { root: root.unwrap_or(RootStep::none(rig.up)), events: &work.fired })
    }

    /// The time in the slot's heaviest clip after the last step, unless the slot is empty.
    pub fn time(&self, player: &Player, slot: Slot) -> Result<Option<f64>, Error> {
        let state = &self.slots_of(player, slot)?[slot.index];
        let heaviest = state.parts.iter().max_by(|a, b| a.share.total_cmp(&b.share));
        let Some(part) = heaviest else { return Ok(None) };
        let time = state.step(&self.rig, part)?.map_or(0.0, |step| step.end());
        Ok(Some(self.rig.clips[part.clip].folded(time)))
    }

    /// How much of the root's pose a slot makes up, from 0 to 1. An additive slot has no share.
    pub fn root_share(&self, player: &Player, slot: Slot) -> Result<f64, Error> {
        Ok(slot::root_share(&self.rig, self.slots_of(player, slot)?, slot.index))
    }

    fn slots_of<'a>(&self, player: &'a Player, slot: Slot) -> Result<&'a [SlotState], Error> {
        check_owner("player", player.owner, self.rig.owner)?;
        check_owner("slot", slot.owner, self.rig.owner).map(|()| &player.slots[..])
    }
}

/// How the root moved when the slots last advanced, which was by `seconds`.
#[inline]
pub(super) fn root_step(rig: &Rig, slots: &[SlotState], seconds: f64) -> Result<RootStep, Error> {
    let mut blend = StepBlend::new("clips", rig.up);
    for (facts, state) in rig.slots.iter().zip(slots) {
        if facts.at_root == 0.0 || state.audible(facts).is_none() {
            continue;
        }
        let drift = state.drift(rig);
        for (part, weight) in state.weighted(facts.mode) {
            let clip = &rig.clips[part.clip];
            let mut moved = match clip.steady.filter(|_| part.playback == Playback::Loop) {
                Some(velocity) => {
                    RootStep::new(rig.up, velocity.map(|own| own * part.seconds), 0.0)
                }
                None => along_its_path(rig, part)?,
            };
            if let Some(drift) = drift {
                let way = math::sum(moved.translation(), drift.map(|part| part * seconds));
                moved = RootStep::new(rig.up, way, moved.turn());
            }
            // Gaits carry the figure even if their clips leave the root alone.
            let weight = weight * facts.at_root * if drift.is_some() { 1.0 } else { clip.at_root };
            blend.add(facts.mode, moved, weight)?;
        }
    }
    Ok(blend.finish(rig.threshold))
}

fn along_its_path(rig: &Rig, part: &Part) -> Result<RootStep, Error> {
    let clip = &rig.clips[part.clip];
    match rig.pack.clips()[part.clip].root_motion() {
        None => Ok(RootStep::none(rig.up)),
        Some(path) if part.playback == Playback::Loop => {
            path.step(part.from, part.from + part.seconds, Wrap::Loop)
        }
        Some(path) => path.step(clip.folded(part.from), clip.folded(part.time), Wrap::Clamp),
    }
}

/// Moves any fading switch on by `seconds`, and adds to `step` what it still has of the old travel.
#[inline]
fn faded(player: &mut Player, step: RootStep, seconds: f64) -> RootStep {
    player.poses.pass(seconds);
    if !player.numbers.is_running() {
        return step;
    }
    let [x, y, z, turn]: [f64; TRAVEL] =
        core::array::from_fn(|at| player.numbers.integral(at, seconds));
    player.numbers.pass(seconds);
    RootStep::new(step.up(), math::sum(step.translation(), [x, y, z]), step.turn() + turn)
}

impl Work {
    fn new(rig: &Rig) -> Self {
        let (skeleton, slots) = (rig.skeleton(), rig.slots.len());
        let (parts, mut animator) = (rig.most_clips(), Animator::new(skeleton));
        animator.set_threshold(rig.threshold).expect("the rig has checked it");
        let markers = rig.clips.iter().map(|clip| clip.markers().len()).max().unwrap_or(0);
        // A ping-pong has each marker twice, and each slot's shot can cut a step in two.
        let most = [slots, slots + 1, 2 * rig.spans + (parts + 1) * 2 * markers];
        Self {
            poser: Poser { animator, spare: skeleton.rest().clone() },
            layers: [(); 2].map(|()| Vec::with_capacity(slots * parts)),
            poses: [(); 2].map(|()| skeleton.rest().clone()),
            matrices: vec![Matrix::default(); skeleton.len()],
            nearby: rig.slots.iter().map(|facts| SlotState::new(rig, facts)).collect(),
            numbers: [(); 5].map(|()| vec![0.0; TRAVEL + skeleton.curve_names().len()]),
            old_poses: [(); 2].map(|()| skeleton.rest().clone()),
            moved_joints: vec![0.0; skeleton.len()],
            fired: Vec::with_capacity(most.into_iter().fold(1, usize::saturating_mul).min(EVENTS)),
        }
    }
}

impl Clone for Stage {
    fn clone(&self) -> Self {
        let work = Work { poser: self.work.poser.clone(), ..Work::new(&self.rig) };
        Self { rig: self.rig.clone(), work }
    }
}

debug_summary!(Stage: backend);
