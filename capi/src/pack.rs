//! The file that a game ships.

use blendlane::pack;
use blendlane::pose::{self, Axis, Matrix, Wrap};

use crate::args::{List, utf8};
use crate::clip_source::ClipSource;
use crate::enums::Enum;
use crate::export::{Values, ValuesMut};
use crate::pose::Clip;
use crate::skeleton::{Name, Skeleton};
use crate::status::{Outcome, Status};
use crate::sync::SyncEvent;

/// A pack, and the lists that its info lends.
pub struct Pack {
    pub(crate) own: pack::Pack,
    clips: Vec<PackedClip>,
    skins: Vec<Skin>,
    _events: Vec<Vec<SyncEvent>>,
}

// SAFETY: its pointers lead into its own heap memory, which never changes.
unsafe impl Send for Pack {}

#[repr(C)]
pub struct PackedClip {
    pub name: Name,
    pub clip: *const Clip,
    pub mask: *const f32,
    pub events: *const SyncEvent,
    pub event_count: usize,
    pub frame_count: usize,
    pub size_in_bytes: usize,
    pub rate: f64,
    pub duration: f64,
    pub max_error: f32,
    pub wrap: Enum<Wrap>,
}

#[repr(C)]
pub struct Skin {
    pub name: Name,
    pub joints: *const usize,
    pub inverse_binds: *const Matrix,
    pub joint_count: usize,
}

#[repr(C)]
pub struct PackInfo {
    pub clips: *const PackedClip,
    pub clip_count: usize,
    pub skins: *const Skin,
    pub skin_count: usize,
    pub up: Enum<Axis>,
}

impl Pack {
    fn of(pack: pack::Pack) -> Box<Self> {
        let events_of = |clip: &Clip| clip.events().iter().map(SyncEvent::of).collect();
        let events: Vec<Vec<_>> = pack.clips().iter().map(events_of).collect();
        let clips = pack.clips().iter().zip(&events).map(|(clip, events)| PackedClip {
            name: Name::of(clip.name()),
            clip,
            mask: clip.mask().as_ptr(),
            events: events.as_ptr(),
            event_count: events.len(),
            frame_count: clip.frame_count(),
            size_in_bytes: clip.size_in_bytes(),
            rate: clip.rate(),
            duration: clip.duration(),
            max_error: clip.max_error(),
            wrap: Enum::of(clip.wrap()),
        });
        let skins = pack.skins().iter().map(|skin| Skin {
            name: Name::of(skin.name().unwrap_or_default()),
            joints: skin.joints().as_ptr(),
            inverse_binds: skin.inverse_binds().as_ptr(),
            joint_count: skin.joints().len(),
        });
        Box::new(Self {
            clips: clips.collect(),
            skins: skins.collect(),
            _events: events,
            own: pack,
        })
    }
}

pub(crate) fn find_clip(pack: &pack::Pack, name: &str) -> Outcome<usize> {
    let found = pack.clips().iter().position(|clip| clip.name() == name);
    found.ok_or_else(|| Status::NOT_FOUND.because(format_args!("no clip is named {name:?}")))
}

exports!(
    fn pack_load(bytes @ byte_count: Values) -> Box<Pack> {
        let pack = pack::Pack::from_bytes(bytes.get()?);
        pack.map(Pack::of).map_err(|error| Status::BAD_DATA.because(error))
    }

    fn pack_create(
        skeleton: &Skeleton,
        up: Axis,
        clips @ clip_count: List<ClipSource>,
        skins @ skin_count: List<Skin>,
        tolerance: Option<&f32>,
    ) -> Box<Pack> {
        let (skeleton, args) = (&skeleton.own, clips.args);
        let mut pack = pack::Pack::new(skeleton.clone())?;
        pack.set_up(up);
        clips.map(|source| {
            let clip = source.read(args, skeleton, up)?;
            Ok(pack.push(match tolerance {
                Some(&tolerance) => Clip::with_tolerance(&clip, skeleton, tolerance)?,
                None => Clip::new(&clip, skeleton)?,
            })?)
        })?;
        skins.map(|skin| {
            let name =
                utf8("name".into(), args.read("name", skin.name.bytes.cast(), skin.name.count)?)?;
            let joints = args.read("joints", skin.joints, skin.joint_count)?;
            let binds = args.read("inverse_binds", skin.inverse_binds, skin.joint_count)?;
            Ok(pack.push_skin(pose::Skin::new(name, skeleton, joints.into(), binds.into())?)?)
        })?;
        Ok(Pack::of(pack))
    }

    fn pack_to_bytes(pack: &Pack, bytes @ capacity: ValuesMut) -> usize {
        bytes.save(&pack.own.to_bytes())
    }

    fn pack_info(pack: &Pack) -> PackInfo {
        Ok(PackInfo {
            clips: pack.clips.as_ptr(),
            clip_count: pack.clips.len(),
            skins: pack.skins.as_ptr(),
            skin_count: pack.skins.len(),
            up: Enum::of(pack.own.up().unwrap_or(Axis::Y)),
        })
    }

    fn pack_find(pack: &Pack, name: &str) -> usize {
        find_clip(&pack.own, name)
    }

    fn pack_create_skeleton(pack: &Pack) -> Box<Skeleton> {
        Ok(Skeleton::of(pack.own.skeleton().clone()))
    }
);
