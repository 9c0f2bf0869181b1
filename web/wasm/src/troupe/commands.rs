//! What the script tells one player.

use blendlane::Error;
use blendlane::player::{Playback, Player, Slot};

use super::{Ending, Troupe};
use crate::calls::answer;

const PLAYBACKS: [Playback; 4] =
    [Playback::Loop, Playback::Once, Playback::Hold, Playback::PingPong];

impl Troupe {
    /// Gives a command, and forgets the end of any clip that it has replaced.
    fn command(
        &mut self,
        at: usize,
        slot: usize,
        give: &dyn Fn(&mut Player, Slot) -> Result<(), Error>,
    ) -> usize {
        answer(|_| {
            let player = &mut self.players[at];
            give(player, self.slots[slot])?;
            self.members[at].endings.retain(|ending| {
                player.is_playing(self.slots[ending.slot], self.motions[ending.motion]) == Ok(true)
            });
            Ok(0)
        })
    }
}

/// `start` counts only if `has_start`.
#[unsafe(no_mangle)]
extern "C" fn player_play(
    troupe: &mut Troupe,
    at: usize,
    slot: usize,
    index: usize,
    playback: usize,
    fade: f64,
    speed: f64,
    has_start: bool,
    start: f64,
) -> usize {
    let (playback, was_playing) = (PLAYBACKS[playback], player_is_playing(troupe, at, slot, index));
    let motion = troupe.motions[index].with_playback(playback).with_speed(speed);
    let motion = if has_start { motion.with_start(start) } else { motion };
    let status = troupe.command(at, slot, &|player, slot| player.play(slot, motion, fade));
    // The pack's clips are the first motions.
    let clip = troupe.stage.rig().pack().clips().get(index);
    if let Some(clip) = clip.filter(|_| status == 0 && player_is_playing(troupe, at, slot, index)) {
        let (duration, endings) = (clip.duration(), &mut troupe.members[at].endings);
        let was_awaited = endings.extract_if(.., |ending| ending.slot == slot).count() > 0;
        let starts = has_start || !was_playing;
        if playback == Playback::Once || playback == Playback::Hold && (starts || was_awaited) {
            endings.push(Ending { slot, motion: index, duration, is_backward: speed < 0.0 });
        }
    }
    status
}

#[unsafe(no_mangle)]
extern "C" fn player_stop(troupe: &mut Troupe, at: usize, slot: usize, fade: f64) -> usize {
    troupe.command(at, slot, &|player, slot| player.stop(slot, fade))
}

#[unsafe(no_mangle)]
extern "C" fn player_hand_back(troupe: &mut Troupe, at: usize, slot: usize, fade: f64) -> usize {
    troupe.command(at, slot, &|player, slot| player.hand_back(slot, fade))
}

#[unsafe(no_mangle)]
extern "C" fn player_set_weight(
    troupe: &mut Troupe,
    at: usize,
    slot: usize,
    weight: f32,
    fade: f64,
) -> usize {
    troupe.command(at, slot, &|player, slot| player.set_weight(slot, weight, fade))
}

#[unsafe(no_mangle)]
extern "C" fn player_set_speed(troupe: &mut Troupe, at: usize, slot: usize, speed: f64) -> usize {
    let status = troupe.command(at, slot, &|player, slot| player.set_speed(slot, speed));
    for ending in &mut troupe.members[at].endings {
        if ending.slot == slot && status == 0 && speed != 0.0 {
            ending.is_backward = speed < 0.0;
        }
    }
    status
}

#[unsafe(no_mangle)]
extern "C" fn player_steer(
    troupe: &mut Troupe,
    at: usize,
    slot: usize,
    x: f32,
    y: f32,
    z: f32,
    seconds: f64,
) -> usize {
    troupe.command(at, slot, &|player, slot| player.steer(slot, [x, y, z], seconds))
}

#[unsafe(no_mangle)]
extern "C" fn player_is_playing(troupe: &Troupe, at: usize, slot: usize, motion: usize) -> bool {
    troupe.players[at].is_playing(troupe.slots[slot], troupe.motions[motion]) == Ok(true)
}

/// The slot's time, or NaN if it is empty.
#[unsafe(no_mangle)]
extern "C" fn player_time(troupe: &Troupe, at: usize, slot: usize) -> f64 {
    troupe.players[at].time(troupe.slots[slot]).ok().flatten().unwrap_or(f64::NAN)
}

#[unsafe(no_mangle)]
extern "C" fn player_set_root_motion(troupe: &mut Troupe, at: usize, is_on: bool) {
    troupe.members[at].has_root_motion = is_on;
}
