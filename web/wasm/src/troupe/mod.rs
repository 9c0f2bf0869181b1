//! Players of one rig that are stepped together. The script knows each by its index, and removing
//! one moves the last into its place.

mod commands;
mod posing;

use blendlane::player::{Motion, Phase, Player, Slot, Stage};
use blendlane::pose::{Axis, Matrix, RootStep};
use blendlane::sync::hash;

use crate::calls::{Outcome, answer, handle};
use crate::palette::IDENTITY;

/// Stands in a fired event for its phase, when a clip that does not loop has ended.
const FINISHED: u32 = 3;

pub struct Troupe {
    stage: Stage,
    slots: Vec<Slot>,
    motions: Vec<Motion>,
    players: Vec<Player>,
    members: Vec<Member>,
    /// The hashes of the events that the script listens for.
    wanted: Vec<u64>,
    /// A player, a slot, a phase, and a place in `wanted` or else a finished motion.
    fired: Vec<[u32; 4]>,
    /// The model matrices of each player, or of a few at a time if they are instances.
    models: Vec<Matrix>,
    /// What the instances are drawn with.
    texture: Vec<Matrix>,
}

/// What a troupe keeps beside each player.
struct Member {
    /// Whether its model matrices are those of the last step.
    is_posed: bool,
    has_root_motion: bool,
    endings: Vec<Ending>,
    /// Where it was put, and how root motion has moved it since.
    origin: Matrix,
    travel: Option<RootStep>,
}

/// A clip that does not loop, and whose end the script is yet to hear of.
struct Ending {
    slot: usize,
    motion: usize,
    duration: f64,
    is_backward: bool,
}

impl Troupe {
    pub fn new(stage: Stage, slots: Vec<Slot>, motions: Vec<Motion>) -> Self {
        let (players, members, wanted, fired, models, texture) = Default::default();
        Self { stage, slots, motions, players, members, wanted, fired, models, texture }
    }

    fn step(&mut self, seconds: f64) -> Outcome<()> {
        let Self { stage, slots, motions, wanted, fired, .. } = self;
        fired.clear();
        for ((at, player), member) in (0..).zip(&mut self.players).zip(&mut self.members) {
            let step = stage.step(player, seconds)?;
            member.is_posed = false;
            if member.has_root_motion {
                let root = step.root();
                member.travel = Some(member.travel.map_or(Ok(root), |travel| travel.then(root))?);
            }
            for event in step.events() {
                let name = wanted.iter().position(|&hash| hash == event.hash());
                let slot = slots.iter().position(|&slot| slot == event.slot());
                let phase = [Phase::Start, Phase::End].iter().position(|&own| own == event.phase());
                if let (Some(name), Some(slot)) = (name, slot) {
                    fired.push([
                        at,
                        slot as u32,
                        phase.map_or(0, |own| own as u32 + 1),
                        name as u32,
                    ]);
                }
            }
            member.endings.retain(|ending| {
                let (slot, motion) = (slots[ending.slot], motions[ending.motion]);
                let end = if ending.is_backward { 0.0 } else { ending.duration };
                let plays_on = player.is_playing(slot, motion) == Ok(true)
                    && player.time(slot) != Ok(Some(end));
                if !plays_on {
                    fired.push([at, ending.slot as u32, FINISHED, ending.motion as u32]);
                }
                plays_on
            });
        }
        Ok(())
    }

    fn up(&self) -> Axis {
        self.stage.rig().pack().up().unwrap_or(Axis::Y)
    }
}

/// Another troupe of the same rig, with nobody in it.
#[unsafe(no_mangle)]
extern "C" fn troupe_new(of: &Troupe) -> usize {
    handle(Troupe::new(of.stage.clone(), of.slots.clone(), of.motions.clone()))
}

#[unsafe(no_mangle)]
extern "C" fn troupe_free(_: Box<Troupe>) {}

/// Fails with the names that are nearest to the one in slot 0, unless a clip has it.
#[unsafe(no_mangle)]
extern "C" fn troupe_check_clip(troupe: &Troupe) -> usize {
    answer(|[name, ..]| Ok(troupe.stage.rig().clip(name.text()?).map(|_| 0)?))
}

#[unsafe(no_mangle)]
extern "C" fn troupe_spawn(troupe: &mut Troupe) {
    troupe.players.push(troupe.stage.spawn());
    troupe.members.push(Member {
        is_posed: false,
        has_root_motion: false,
        endings: Vec::new(),
        origin: IDENTITY,
        travel: None,
    });
}

#[unsafe(no_mangle)]
extern "C" fn troupe_remove(troupe: &mut Troupe, at: usize) {
    troupe.players.swap_remove(at);
    troupe.members.swap_remove(at);
    troupe.members.get_mut(at).into_iter().for_each(|moved| moved.is_posed = false);
}

/// Reports the event that slot 0 names from now on. Unless the script knows it, the pack must have it.
#[unsafe(no_mangle)]
extern "C" fn troupe_listen(troupe: &mut Troupe, is_known: bool) -> usize {
    answer(|[name, ..]| {
        let (name, clips) = (name.text()?, troupe.stage.rig().pack().clips());
        let mut events = clips.iter().flat_map(|clip| clip.events());
        if !is_known && !events.any(|event| event.sync_hash(false) == hash(name)) {
            return Err(
                format!("no clip has an event \"{name}\"; add it to the rig's `events`").into()
            );
        }
        troupe.wanted.push(hash(name));
        Ok(0)
    })
}

/// Answers how many events fired, and leaves them in slot 0.
#[unsafe(no_mangle)]
extern "C" fn troupe_step(troupe: &mut Troupe, seconds: f64, scale: f64) -> usize {
    answer(|[events, ..]| {
        if !(seconds * scale).is_finite() || scale < 0.0 {
            let given = format!("seconds is {seconds} and timeScale is {scale}");
            return Err(format!("{given}, but both must be finite, and timeScale 0 or more").into());
        }
        troupe.step(seconds.max(0.0) * scale)?;
        events.reply(&troupe.fired)?;
        Ok(troupe.fired.len())
    })
}
