//! Making a pack's clip from the frames of a host's own importer.

use std::ffi::c_char;

use blendlane::pose::{Axis, Clip, Pose, RootMotion, RootSettings, Skeleton, Transform, Wrap};

use crate::args::{Args, check_flags};
use crate::enums::Enum;
use crate::status::Outcome;
use crate::sync::SyncEvent;

#[repr(transparent)]
pub struct ClipFlags(u32);

impl ClipFlags {
    pub const TRAVEL: Self = Self(1);
    pub const TURN: Self = Self(2);
    pub const CLOSE_LOOP: Self = Self(4);
}

#[repr(C)]
pub struct ClipSource {
    pub name: *const c_char,
    pub frames: *const Transform,
    pub frame_count: usize,
    pub rate: f64,
    pub wrap: Enum<Wrap>,
    pub flags: ClipFlags,
    pub root: usize,
    pub curve_names: *const *const c_char,
    pub curves: *const f32,
    pub curve_count: usize,
    pub events: *const SyncEvent,
    pub event_count: usize,
    pub reference: *const Transform,
}

impl ClipSource {
    pub(crate) fn read(&self, args: &Args, skeleton: &Skeleton, up: Axis) -> Outcome<Clip> {
        check_flags("flags", self.flags.0, ClipFlags::CLOSE_LOOP.0, "BlendlaneClipFlags")?;
        let (joints, curves) = (skeleton.len(), self.curve_count);
        let frames = args.read("frames", self.frames, self.frame_count.saturating_mul(joints))?;
        let values = args.read("curves", self.curves, self.frame_count.saturating_mul(curves))?;
        let mut clip = Clip::new(joints, curves, self.rate)?;
        clip.reserve(self.frame_count)?;
        for at in 0..self.frame_count {
            clip.push_frame(&frames[at * joints..][..joints], &values[at * curves..][..curves])?;
        }
        clip.set_name(args.text("name", self.name)?);
        clip.set_wrap(self.wrap.get("wrap")?);
        let names = args.list("curve_names", self.curve_names, curves)?.texts()?;
        clip.set_curves(names.into_iter().map(|name| (name, 0.0)))?;
        let events = args.read("events", self.events, self.event_count)?;
        clip.set_events(events.iter().map(SyncEvent::get))?;

        let has = |flag: ClipFlags| self.flags.0 & flag.0 != 0;
        let (travel, turn) = (has(ClipFlags::TRAVEL), has(ClipFlags::TURN));
        // The travel comes out first, so that closing the loop need not guess which gap to keep.
        if travel || turn {
            let settings = RootSettings::new(self.root, up).with_travel(travel).with_turn(turn);
            RootMotion::extract_with(&mut clip, skeleton, &settings)?;
        }
        if has(ClipFlags::CLOSE_LOOP) {
            clip.close_loop();
        }
        if let Some(reference) = args.optional("reference", self.reference, joints)? {
            clip.make_additive(&Pose::from_transforms(reference), &vec![0.0; curves])?;
        }
        Ok(clip)
    }
}
