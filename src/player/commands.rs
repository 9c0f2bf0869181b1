//! One character's state, and the commands that a game gives it.

use alloc::vec::Vec;

use super::events::OpenSpan;
use super::handles::{Cue, Motion, Playback, Slot, Voice};
use super::rig::Rig;
use super::slot::{Setting, SlotState};
use crate::Error;
use crate::error::{check_finite, check_limit};
use crate::owner::Owner;
use crate::pose::{Offsets, Pose};

/// Keeps every product of a time and a speed far from where an `f64` stops counting loops.
pub(super) const MOST_SECONDS: f64 = 1e6;
pub(super) const MOST_SPEED: f64 = 1e3;
/// The root's velocity along each axis, and its rate of turn.
pub(super) const TRAVEL: usize = 4;

/// One character's state: what plays in each slot, the clocks, and any switch that is still fading.
/// [`Stage::spawn`](super::Stage::spawn) makes one.
///
/// A command takes effect at the next [`step`](super::Stage::step), even one of no seconds. Its
/// `fade` is the seconds over which the pose, the curves and the travel go over to the new motion.
/// Nothing allocates, and neither does `clone_from` between players of one rig.
///
/// # Errors
/// Each command refuses a handle of another rig, a number that is not finite, a negative fade, a
/// time over a million seconds and a speed over a thousand. The player is then unchanged.
#[derive(Debug)]
pub struct Player {
    pub(super) owner: Owner,
    pub(super) slots: Vec<SlotState>,
    /// The events that have started and not yet ended.
    pub(super) open: Vec<OpenSpan>,
    pub(super) poses: Offsets<Pose>,
    /// The travel, and then the curves.
    pub(super) numbers: Offsets<Vec<f32>>,
    /// Until its first step it has shown nothing, and so has nothing to fade from.
    pub(super) has_stepped: bool,
}

impl Player {
    pub(super) fn new(rig: &Rig) -> Self {
        let numbers = TRAVEL + rig.skeleton().curve_names().len();
        Self {
            owner: rig.owner,
            slots: rig.slots.iter().map(|facts| SlotState::new(rig, facts)).collect(),
            open: Vec::with_capacity(rig.spans * rig.slots.len()),
            poses: Offsets::new(rig.skeleton().len(), rig.skeleton().rest().clone()),
            numbers: Offsets::new(numbers, alloc::vec![0.0; numbers]),
            has_stepped: false,
        }
    }

    /// Plays `motion` in `slot`, in place of what is there.
    ///
    /// A clip that plays [once](Playback::Once) starts anew each time. Any other motion that is
    /// already there plays on unless it is given a start, so a game may ask for it on every frame.
    /// Asking does not cut short a one-shot that is playing in its place.
    ///
    /// # Errors
    /// Also an additive motion in a slot of whole poses, or the other way round.
    pub fn play(&mut self, slot: Slot, motion: Motion, fade: f64) -> Result<(), Error> {
        check_owner("motion", motion.owner, self.owner)?;
        let (voice, mut setting) = (motion.voice, self.setting(slot)?);
        check_size("speed", voice.speed, MOST_SPEED)?;
        check_size("start", voice.time, MOST_SECONDS)?;
        let wanted = self.slots[slot.index].is_additive;
        if let Some(is_additive) = motion.is_additive.filter(|&own| wanted == Some(!own)) {
            return Err(Error::WrongSlot { is_additive });
        }
        let is_same = |base: &&mut Voice| {
            (base.motion, base.playback, voice.cue)
                == (voice.motion, voice.playback, Cue::AtDefault)
        };
        if voice.playback == Playback::Once {
            (setting.shot, setting.shot_fade) = (Some(voice), fade);
        } else if let Some(base) = setting.base.as_mut().filter(is_same) {
            let fades = base.speed != voice.speed && setting.shot.is_none() && fade > 0.0;
            base.speed = voice.speed;
            return self.switch_if(fades, slot, setting, fade);
        } else {
            (setting.base, setting.shot) = (Some(voice), None);
        }
        self.switch_if(true, slot, setting, fade)
    }

    /// Cuts a one-shot short, so that the slot goes back to what it played before.
    pub fn hand_back(&mut self, slot: Slot, fade: f64) -> Result<(), Error> {
        let setting = self.setting(slot)?;
        self.switch_if(setting.shot.is_some(), slot, Setting { shot: None, ..setting }, fade)
    }

    /// Empties a slot.
    pub fn stop(&mut self, slot: Slot, fade: f64) -> Result<(), Error> {
        let setting = self.setting(slot)?;
        let empty = Setting { base: None, shot: None, ..setting };
        self.switch_if(setting.voice().is_some(), slot, empty, fade)
    }

    /// Sets a slot's weight, which starts at 1. To change it a little on every frame, give no fade.
    pub fn set_weight(&mut self, slot: Slot, weight: f32, fade: f64) -> Result<(), Error> {
        let setting = self.setting(slot)?;
        check_finite("weight", weight.into())?;
        // A switch with no fade would also cut short one that is under way.
        let fades = fade > 0.0 && weight != setting.weight;
        self.switch_if(fades, slot, Setting { weight, ..setting }, fade)
    }

    /// Sets how many times as fast the slot's motion plays. Below zero it plays backward.
    pub fn set_speed(&mut self, slot: Slot, speed: f64) -> Result<(), Error> {
        check_owner("slot", slot.owner, self.owner)?;
        check_size("speed", speed, MOST_SPEED)?;
        self.setting_mut(slot).voice_mut().into_iter().for_each(|voice| voice.speed = speed);
        Ok(())
    }

    /// Moves the slot's place in its blend spaces to `position`, evenly over `seconds`. For gaits,
    /// that is a velocity in the figure's own space. A missing coordinate is 0.
    ///
    /// The same position again changes nothing, and one that keeps changing is followed smoothly.
    pub fn steer(
        &mut self,
        slot: Slot,
        position: impl AsRef<[f32]>,
        seconds: f64,
    ) -> Result<(), Error> {
        check_owner("slot", slot.owner, self.owner)?;
        let (given, mut target) = (position.as_ref(), [0.0; 3]);
        check_limit("coordinates", given.len(), target.len())?;
        given.iter().try_for_each(|&coordinate| check_finite("position", coordinate.into()))?;
        check_seconds("seconds", seconds)?;
        target[..given.len()].copy_from_slice(given);
        let steering = &mut self.slots[slot.index].steering;
        if steering.target != target {
            (steering.target, steering.seconds_left) =
                (target, if self.has_stepped { seconds } else { 0.0 });
        }
        Ok(())
    }

    /// Whether `motion` is what the slot plays, or will play from the next step. A clip that has
    /// handed back no longer is.
    pub fn is_playing(&self, slot: Slot, motion: Motion) -> Result<bool, Error> {
        check_owner("motion", motion.owner, self.owner)?;
        Ok(self.setting(slot)?.voice().is_some_and(|voice| voice.motion == motion.voice.motion))
    }

    /// The seconds into the slot's clip, or on its blend space's clock, unless it is empty. A
    /// ping-pong's time goes on to twice the duration.
    pub fn time(&self, slot: Slot) -> Result<Option<f64>, Error> {
        Ok(self.setting(slot)?.voice().map(|voice| voice.time))
    }

    /// Whether any switch is still fading.
    pub fn is_fading(&self) -> bool {
        self.poses.is_running() || self.numbers.is_running()
    }

    fn setting(&self, slot: Slot) -> Result<Setting, Error> {
        check_owner("slot", slot.owner, self.owner)?;
        let state = &self.slots[slot.index];
        Ok(state.next.map_or(state.now, |(next, _)| next))
    }

    fn setting_mut(&mut self, slot: Slot) -> &mut Setting {
        let state = &mut self.slots[slot.index];
        state.next.as_mut().map_or(&mut state.now, |(next, _)| next)
    }

    /// Gives the slot a setting: by a switch at the next step if `wanted`, and otherwise at once.
    fn switch_if(
        &mut self,
        wanted: bool,
        slot: Slot,
        new: Setting,
        fade: f64,
    ) -> Result<(), Error> {
        check_seconds("fade", fade)?;
        if wanted {
            self.slots[slot.index].next = Some((new, fade));
        } else {
            *self.setting_mut(slot) = new;
        }
        Ok(())
    }
}

#[inline]
pub(super) fn check_owner(argument: &'static str, owner: Owner, own: Owner) -> Result<(), Error> {
    if owner == own { Ok(()) } else { Err(Error::ForeignHandle { argument, position: None }) }
}

#[inline]
pub(super) fn check_size(argument: &'static str, value: f64, limit: f64) -> Result<(), Error> {
    check_finite(argument, value)?;
    if value.abs() > limit { Err(Error::TooLarge { argument, value, limit }) } else { Ok(()) }
}

#[inline]
pub(super) fn check_seconds(argument: &'static str, value: f64) -> Result<(), Error> {
    check_size(argument, value, MOST_SECONDS)?;
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}

clone_in_place!(
    Player { owner, slots, open, poses, numbers, has_stepped },
    |copy: &mut Self, source: &Self| {
        copy.open.reserve_exact(source.open.capacity() - source.open.len())
    }
);
