//! A rig while its layers, blends and events are added. The script knows each slot and motion by its
//! place in a list. Names come in slot 0.

use blendlane::pack::Pack;
use blendlane::player::{Motion, Rig, Slot, Stage};
use blendlane::pose::{Axis, Matrix};
use blendlane::{BlendSpace, Mode};

use crate::calls::{Outcome, answer, handle};
use crate::troupe::Troupe;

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

    fn push(&mut self, motion: Motion) -> Outcome<usize> {
        self.motions.push(motion);
        Ok(self.motions.len() - 1)
    }
}

#[unsafe(no_mangle)]
extern "C" fn setup_from_pack() -> usize {
    answer(|[bytes, ..]| Ok(handle(Setup::new(Pack::from_bytes(bytes.items())?))))
}

#[unsafe(no_mangle)]
extern "C" fn setup_free(_: Box<Setup>) {}

/// Answers the up axis, and fills the slots with:
///
/// 0. the names of the joints, the curves and the clips
/// 1. each joint's parent, and whether any clip moves it
/// 2. each joint's model matrix at rest
/// 3. each clip's duration, and whether it is additive
#[unsafe(no_mangle)]
extern "C" fn setup_describe(setup: &Setup) -> usize {
    answer(|[names, joints, rest, facts]| {
        let (pack, mut text) = (setup.rig.pack(), Vec::new());
        let (skeleton, clips) = (pack.skeleton(), pack.clips());
        let own = skeleton.names().iter().chain(skeleton.curve_names()).map(String::as_str);
        for name in own.chain(clips.iter().map(|clip| clip.name())) {
            text.extend(name.bytes().map(|byte| byte.max(1)).chain([0]));
        }
        names.reply(&text)?;
        for (joint, out) in joints.room::<[i32; 2]>(skeleton.len())?.iter_mut().enumerate() {
            let parent = skeleton.parents()[joint].map_or(-1, |parent| parent as i32);
            *out = [parent, clips.iter().any(|clip| clip.mask()[joint] > 0.0).into()];
        }
        skeleton.model_matrices(skeleton.rest(), rest.room::<Matrix>(skeleton.len())?)?;
        for (clip, out) in clips.iter().zip(facts.room::<[f64; 2]>(clips.len())?) {
            *out = [clip.duration(), clip.reference().is_some().into()];
        }
        Ok(pack.up().unwrap_or(Axis::Y).index())
    })
}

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
