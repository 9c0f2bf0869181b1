//! A rig while its layers, blends and events are added. The script knows each slot and motion by its
//! place in a list. Names come in slot 0.

use blendlane::pack::Pack;
use blendlane::player::{Motion, Rig, Slot, Stage};
use blendlane::{BlendSpace, Mode};

use crate::calls::{Outcome, answer, handle};
use crate::troupe::Troupe;
use crate::turns;

pub struct Setup {
    rig: Rig,
    slots: Vec<Slot>,
    motions: Vec<Motion>,
}

impl Setup {
    pub fn new(pack: Pack) -> Self {
        let rig = Rig::new(pack);
        Self { slots: vec![rig.body()], motions: Vec::new(), rig }
    }

    pub fn pack(&self) -> &Pack {
        self.rig.pack()
    }

    fn push(&mut self, motion: Motion) -> Outcome<usize> {
        self.motions.push(motion);
        Ok(self.motions.len() - 1)
    }
}

#[unsafe(no_mangle)]
extern "C" fn setup_from_pack(has_root_motion: bool) -> usize {
    answer(|[bytes, ..]| {
        let pack = Pack::from_bytes(bytes.items())?;
        Ok(handle(Setup::new(if has_root_motion { pack } else { turns::restored(&pack)? })))
    })
}

#[unsafe(no_mangle)]
extern "C" fn setup_free(_: Box<Setup>) {}

#[unsafe(no_mangle)]
extern "C" fn setup_add_clip(setup: &mut Setup, clip: usize) -> usize {
    answer(|_| setup.push(setup.rig.clip(setup.rig.pack().clips()[clip].name())?))
}

/// A slot for the named joint and all below it, or else for the mask in slot 1.
#[unsafe(no_mangle)]
extern "C" fn setup_add_slot(setup: &mut Setup, is_additive: bool, is_masked: bool) -> usize {
    answer(|[joint, mask, ..]| {
        let mode = if is_additive { Mode::Additive } else { Mode::Override };
        setup.slots.push(match is_masked {
            true => setup.rig.add_masked_slot(mode, mask.items())?,
            false => setup.rig.add_slot(mode, joint.text()?)?,
        });
        Ok(setup.slots.len() - 1)
    })
}

/// Answers the named joint's index.
#[unsafe(no_mangle)]
extern "C" fn setup_joint(setup: &Setup) -> usize {
    answer(|[name, ..]| Ok(setup.rig.joint(name.text()?)?))
}

/// Gives the named clip the velocity in slot 1 if that has one, and answers the clip's velocity.
#[unsafe(no_mangle)]
extern "C" fn setup_velocity(setup: &mut Setup) -> usize {
    answer(|[clip, velocity, ..]| {
        if let &[given] = velocity.items() {
            setup.rig.set_velocity(clip.text()?, given)?;
        }
        velocity.reply(&setup.rig.velocity(clip.text()?)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn setup_add_gaits(setup: &mut Setup) -> usize {
    answer(|[clips, ..]| {
        let gaits = setup.rig.add_gaits(&clips.names()?)?;
        setup.push(gaits)
    })
}

/// Slot 1 has each clip's position.
#[unsafe(no_mangle)]
extern "C" fn setup_add_space(setup: &mut Setup, dimensions: usize) -> usize {
    answer(|[clips, positions, ..]| {
        let samples = BlendSpace::from_flat(dimensions, positions.items())?;
        let space = setup.rig.add_space(&clips.names()?, samples)?;
        setup.push(space)
    })
}

/// Slot 1 has the event's name.
#[unsafe(no_mangle)]
extern "C" fn setup_add_event(setup: &mut Setup, start: f64, end: f64) -> usize {
    answer(|[clip, name, ..]| {
        setup.rig.add_event(clip.text()?, name.text()?, start..=end)?;
        Ok(0)
    })
}

/// Answers a troupe with nobody in it, from which others are made.
#[unsafe(no_mangle)]
extern "C" fn setup_finish(setup: Box<Setup>) -> usize {
    handle(Troupe::new(Stage::new(setup.rig), setup.slots, setup.motions))
}
