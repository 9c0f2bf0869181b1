//! What the characters of one pack share, and the handles of its slots and motions.

use std::ffi::c_char;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use blendlane::player::{self, Stage};
use blendlane::{BlendSpace, Error, Mode};

use crate::args::List;
use crate::enums::{Enum, Playback};
use crate::ik::Vector;
use crate::pack::{Pack, find_clip};
use crate::status::{Outcome, Status};

/// A rig is `open` until its first stage is made. It then lives in `staged`, which each stage clones.
pub struct Rig {
    open: Option<player::Rig>,
    staged: Option<Stage>,
    pub(crate) handles: Arc<Handles>,
}

/// What a rig's handles stand for. A handle has the rig's number above an index into a list, so
/// any bits are safe to look up.
#[derive(Clone)]
pub(crate) struct Handles {
    rig: u32,
    slots: Vec<player::Slot>,
    /// The pack's clips, and then the blend spaces.
    motions: Vec<player::Motion>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    pub bits: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Motion {
    pub bits: u64,
    pub speed: f64,
    pub start: f64,
    pub playback: Enum<Playback>,
    pub has_start: bool,
}

#[repr(C)]
pub struct RigInfo {
    pub body: Slot,
    pub joint_count: usize,
    pub curve_count: usize,
    pub skinning_count: usize,
}

plain_arguments!(Slot, Motion);

impl Handles {
    fn bits(&self, index: usize) -> u64 {
        u64::from(self.rig) << 32 | index as u64
    }

    fn find<T: Copy>(&self, argument: &'static str, list: &[T], bits: u64) -> Outcome<T> {
        let found = list.get(bits as u32 as usize).filter(|_| bits >> 32 == u64::from(self.rig));
        found.copied().ok_or_else(|| Error::ForeignHandle { argument, position: None }.into())
    }

    pub fn slot(&self, slot: Slot) -> Outcome<player::Slot> {
        self.find("slot", &self.slots, slot.bits)
    }

    pub fn motion(&self, given: Motion) -> Outcome<player::Motion> {
        let mut motion = self.find("motion", &self.motions, given.bits)?.with_speed(given.speed);
        if let Playback(Some(playback)) = given.playback.get("motion.playback")? {
            motion = motion.with_playback(playback);
        }
        Ok(if given.has_start { motion.with_start(given.start) } else { motion })
    }

    pub fn of_slot(&self, slot: player::Slot) -> Slot {
        let index = self.slots.iter().position(|&own| own == slot);
        Slot { bits: self.bits(index.expect("every slot is listed")) }
    }

    fn of_motion(&self, index: usize) -> Motion {
        let (bits, playback) = (self.bits(index), Enum::of(Playback(None)));
        Motion { bits, speed: 1.0, start: 0.0, playback, has_start: false }
    }
}

impl Rig {
    fn get(&self) -> &player::Rig {
        let staged = self.staged.as_ref().map(Stage::rig);
        self.open.as_ref().or(staged).expect("a rig is open or staged")
    }

    fn edit(&mut self) -> Outcome<&mut player::Rig> {
        let closed = || Status::UNSUPPORTED.because("`rig` has a stage, so it cannot change");
        self.open.as_mut().ok_or_else(closed)
    }

    pub(crate) fn stage(&mut self) -> Stage {
        self.staged
            .get_or_insert_with(|| Stage::new(self.open.take().expect("it has no stage")))
            .clone()
    }

    fn list_slot(&mut self, slot: player::Slot) -> Slot {
        Arc::make_mut(&mut self.handles).slots.push(slot);
        self.handles.of_slot(slot)
    }

    fn list_motion(&mut self, motion: player::Motion) -> Motion {
        Arc::make_mut(&mut self.handles).motions.push(motion);
        self.handles.of_motion(self.handles.motions.len() - 1)
    }
}

exports!(
    fn rig_create(pack: &Pack) -> Box<Rig> {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let rig = player::Rig::new(pack.own.clone());
        let motions = rig.pack().clips().iter().map(|clip| rig.clip(clip.name()));
        let handles = Arc::new(Handles {
            rig: NEXT.fetch_add(1, Ordering::Relaxed),
            slots: vec![rig.body()],
            motions: motions.collect::<Result<_, _>>()?,
        });
        Ok(Rig { open: Some(rig), staged: None, handles }.into())
    }

    fn rig_info(rig: &Rig) -> RigInfo {
        Ok(RigInfo {
            body: rig.handles.of_slot(rig.get().body()),
            joint_count: rig.get().skeleton().len(),
            curve_count: rig.get().skeleton().curve_names().len(),
            skinning_count: rig.get().skinning_len(),
        })
    }

    fn rig_clip(rig: &Rig, name: &str) -> Motion {
        // The rig's own refusal lists the nearest names.
        let _ = rig.get().clip(name)?;
        Ok(rig.handles.of_motion(find_clip(rig.get().pack(), name)?))
    }

    fn rig_add_slot(rig: &mut Rig, mode: Mode, top_joint: &str) -> Slot {
        let slot = rig.edit()?.add_slot(mode, top_joint)?;
        Ok(rig.list_slot(slot))
    }

    fn rig_add_masked_slot(rig: &mut Rig, mode: Mode, mask @ joint_count: &[f32]) -> Slot {
        let slot = rig.edit()?.add_masked_slot(mode, mask)?;
        Ok(rig.list_slot(slot))
    }

    fn rig_add_gaits(rig: &mut Rig, clips @ clip_count: List<*const c_char>) -> Motion {
        let motion = rig.edit()?.add_gaits(&clips.texts()?)?;
        Ok(rig.list_motion(motion))
    }

    fn rig_add_space(
        rig: &mut Rig,
        clips @ clip_count: List<*const c_char>,
        dimensions: usize,
        samples @ coordinate_count: &[f32],
    ) -> Motion {
        let samples = BlendSpace::from_flat(dimensions, samples)?;
        let motion = rig.edit()?.add_space(&clips.texts()?, samples)?;
        Ok(rig.list_motion(motion))
    }

    fn rig_velocity(rig: &Rig, clip: &str) -> Vector {
        Ok(rig.get().velocity(clip).map(|[x, y, z]| Vector { x, y, z })?)
    }

    fn rig_set_velocity(rig: &mut Rig, clip: &str, velocity: Vector) {
        Ok(rig.edit()?.set_velocity(clip, velocity.get())?)
    }

    fn rig_add_event(rig: &mut Rig, clip: &str, name: &str, start: f64, end: f64) {
        Ok(rig.edit()?.add_event(clip, name, start..=end)?)
    }

    fn rig_add_socket(rig: &mut Rig, joint: &str) -> usize {
        Ok(rig.edit()?.add_socket(joint)?)
    }
);
