//! One character's state, and its commands.

use std::borrow::Borrow;
use std::sync::Arc;

use blendlane::player;

use crate::ik::Vector;
use crate::rig::{Handles, Motion, Slot};

pub struct Player {
    pub(crate) own: player::Player,
    pub(crate) handles: Arc<Handles>,
}

/// A stage then poses the caller's own list of pointers, with no copy.
impl Borrow<player::Player> for &Player {
    fn borrow(&self) -> &player::Player {
        &self.own
    }
}

exports!(
    fn player_copy_from(player: &mut Player, source: &Player) {
        player.own.clone_from(&source.own);
        // Threads would otherwise contend for the count that all of a rig's players share.
        if !Arc::ptr_eq(&player.handles, &source.handles) {
            player.handles = source.handles.clone();
        }
        Ok(())
    }

    fn player_play(player: &mut Player, slot: Slot, motion: Motion, fade: f64) {
        Ok(player.own.play(player.handles.slot(slot)?, player.handles.motion(motion)?, fade)?)
    }

    fn player_hand_back(player: &mut Player, slot: Slot, fade: f64) {
        Ok(player.own.hand_back(player.handles.slot(slot)?, fade)?)
    }

    fn player_stop(player: &mut Player, slot: Slot, fade: f64) {
        Ok(player.own.stop(player.handles.slot(slot)?, fade)?)
    }

    fn player_set_weight(player: &mut Player, slot: Slot, weight: f32, fade: f64) {
        Ok(player.own.set_weight(player.handles.slot(slot)?, weight, fade)?)
    }

    fn player_set_speed(player: &mut Player, slot: Slot, speed: f64) {
        Ok(player.own.set_speed(player.handles.slot(slot)?, speed)?)
    }

    fn player_steer(player: &mut Player, slot: Slot, position: Vector, seconds: f64) {
        Ok(player.own.steer(player.handles.slot(slot)?, position.get(), seconds)?)
    }

    fn player_is_playing(player: &Player, slot: Slot, motion: Motion) -> bool {
        Ok(player.own.is_playing(player.handles.slot(slot)?, player.handles.motion(motion)?)?)
    }
);
