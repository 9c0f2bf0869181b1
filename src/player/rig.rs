//! What the characters of one pack share.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::ops::RangeInclusive;

use super::clips::ClipFacts;
use super::commands::check_owner;
use super::events::{Edge, Marker};
use super::handles::{Cue, Motion, Playback, Slot, Voice};
use super::space::Space;
use super::stride;
use crate::error::{check_finite, check_length, check_limit};
use crate::owner::Owner;
use crate::pack::Pack;
use crate::pose::{Axis, CompactClip, Matrix, RootMotion, Settings, Skeleton, Wrap, math};
use crate::sync::hash;
use crate::{BlendSpace, Error, Mode};

/// A pack, with the slots and blend spaces that a game plays it in. Set it up once, and hand it to
/// a [`Stage`](super::Stage).
#[derive(Debug)]
pub struct Rig {
    pub(super) owner: Owner,
    pub(super) pack: Pack,
    pub(super) up: Axis,
    /// The joint that carries the figure, if it was set or any clip has root motion.
    root: Option<usize>,
    pub(super) threshold: f32,
    pub(super) clips: Vec<ClipFacts>,
    pub(super) spaces: Vec<Space>,
    /// Whether any motions keep in step across slots.
    pub(super) has_partners: bool,
    pub(super) slots: Vec<SlotFacts>,
    /// The joint and the inverse bind matrix of each skinning matrix.
    pub(super) palette: (Vec<usize>, Vec<Matrix>),
    /// How many events with a length its clips have.
    pub(super) spans: usize,
}

#[derive(Debug)]
pub(super) struct SlotFacts {
    pub mode: Mode,
    pub mask: Option<Vec<f32>>,
    /// 1 for each joint that a switch in the slot can change, and 0 for the others.
    pub reach: Vec<f32>,
    pub at_root: f32,
    /// Its top joint, if that blends in model space.
    pub steady: Option<usize>,
}

errors! {
    /// Why a [`Rig`] refused something.
    #[derive(Clone, Debug, PartialEq)]
    RigError {
        /// The pack has no `what`, a clip or a joint, of that `name`. Those in `near` are most like it.
        UnknownName { what: &'static str, name: String, near: Vec<String> }
            => "there is no {what} {name:?}{}", match near.is_empty() {
                true => format!(": the pack has no {what}s"),
                false => format!("; the nearest names are {near:?}"),
            };
        /// These two gaits go at one velocity, so no position tells them apart.
        SameVelocity { clips: [String; 2] }
            => "the gaits {:?} and {:?} have one velocity; leave one out, or call `set_velocity`",
                clips[0], clips[1];
        /// A blend space has both an `additive` clip and one of `whole` poses.
        MixedClips { additive: String, whole: String }
            => "{additive:?} is additive and {whole:?} is not, so they cannot share a blend space";
        /// An event's `seconds` do not run forward within its clip's `duration`.
        EventOutsideClip { seconds: RangeInclusive<f64>, duration: f64 }
            => "the event's times {seconds:?} do not run forward within its clip of {duration} s";
    } wraps {
        /// Another argument is wrong.
        Argument(Error),
    }
}

impl core::error::Error for RigError {}

impl Rig {
    /// A rig whose one slot is the [`body`](Self::body).
    pub fn new(pack: Pack) -> Self {
        let skins = pack.skins().iter();
        let bound = skins.flat_map(|skin| skin.joints().iter().zip(skin.inverse_binds()));
        let mut rig = Self {
            owner: Owner::default(),
            up: pack.up().unwrap_or(Axis::Y),
            root: pack.clips().iter().find_map(|clip| Some(clip.root_motion()?.joint())),
            threshold: 1.0,
            clips: pack.clips().iter().map(ClipFacts::new).collect(),
            spaces: Vec::new(),
            has_partners: false,
            slots: Vec::new(),
            palette: bound.map(|(&joint, &matrix)| (joint, matrix)).unzip(),
            spans: 0,
            pack,
        };
        rig.push_slot(Mode::Absolute, None, None);
        rig
    }

    /// Its pack.
    pub fn pack(&self) -> &Pack {
        &self.pack
    }

    /// Its pack's skeleton.
    pub fn skeleton(&self) -> &Skeleton {
        self.pack.skeleton()
    }

    /// The absolute slot that every rig has, for all of the joints.
    pub fn body(&self) -> Slot {
        Slot { owner: self.owner, index: 0 }
    }

    /// The index of a joint.
    pub fn joint(&self, name: &str) -> Result<usize, RigError> {
        let names = self.skeleton().names().iter().map(String::as_str);
        self.skeleton().find(name).ok_or_else(|| unknown("joint", name, names))
    }

    /// One of the pack's clips, to play.
    pub fn clip(&self, name: &str) -> Result<Motion, RigError> {
        let index = self.find(name)?;
        let loops = self.pack.clips()[index].wrap() == Wrap::Loop;
        Ok(self.motion(index).with_playback(if loops { Playback::Loop } else { Playback::Once }))
    }

    /// Sets the total weight below which the rest pose fills in, and the figure slows. It starts at 1.
    pub fn set_threshold(&mut self, threshold: f32) -> Result<(), RigError> {
        self.threshold = Settings::new().with_threshold(threshold)?.threshold();
        Ok(())
    }

    /// Names the joint that carries the figure, for clips that have no root motion to show it.
    pub fn set_root(&mut self, joint: &str) -> Result<(), RigError> {
        self.root = Some(self.joint(joint)?);
        self.weigh_root();
        Ok(())
    }

    /// Adds a slot for a joint and all below it, such as the arms. If it overrides, that top joint
    /// faces as it does in its clip, however the joints above it rock.
    pub fn add_slot(&mut self, mode: Mode, top_joint: &str) -> Result<Slot, RigError> {
        let top = self.joint(top_joint)?;
        let steady = Some(top).filter(|_| mode == Mode::Override);
        Ok(self.push_slot(mode, Some(self.skeleton().mask(top)?), steady))
    }

    /// Adds a slot with a weight for each joint, which all blend in local space. A mask of zeros
    /// makes a slot for curves alone, such as a face.
    pub fn add_masked_slot(&mut self, mode: Mode, mask: &[f32]) -> Result<Slot, RigError> {
        check_length("mask", self.skeleton().len(), mask.len())?;
        mask.iter().try_for_each(|&weight| check_finite("mask", weight.into()))?;
        let is_full = mask.iter().all(|&weight| weight == 1.0);
        Ok(self.push_slot(mode, (!is_full).then(|| mask.into()), None))
    }

    /// Adds a blend space of looping clips, whose position is a velocity: the figure moves at
    /// whatever velocity it is [steered](super::Player::steer) to. Each clip lies at its own
    /// [`velocity`](Self::velocity).
    pub fn add_gaits(&mut self, clips: &[&str]) -> Result<Motion, RigError> {
        let velocities = clips.iter().map(|name| self.velocity(name).map(math::wide));
        let velocities = velocities.collect::<Result<_, _>>()?;
        let space = Space::of_gaits(&self.find_all(clips)?, velocities, self.up);
        let space = space.map_err(|error| match error {
            Error::CoincidentSamples { first, second } => {
                RigError::SameVelocity { clips: [first, second].map(|at| clips[at].into()) }
            }
            error => error.into(),
        })?;
        Ok(self.push_spaces(vec![space])?[0])
    }

    /// Adds a blend space of up to three dimensions, with one looping clip for each of its samples.
    pub fn add_space(&mut self, clips: &[&str], samples: BlendSpace) -> Result<Motion, RigError> {
        check_length("clips", samples.sample_count(), clips.len())?;
        check_limit("dimensions", samples.dimensions(), 3)?;
        Ok(self.push_spaces(vec![Space::new(&self.find_all(clips)?, samples)])?[0])
    }

    /// Gives a loop for each of `motions`, and these keep in step across slots, as an arm swing does
    /// with the legs' gaits. Their speeds and paces are averaged by their slots'
    /// [shares in the root](super::Stage::root_share).
    ///
    /// One that starts while another plays falls in with it, and each keeps time under a one-shot.
    pub fn keep_in_step(&mut self, motions: &[Motion]) -> Result<Vec<Motion>, RigError> {
        let (first, mut spaces) = (self.clips.len() + self.spaces.len(), Vec::new());
        for Motion { owner, voice, .. } in motions {
            check_owner("motions", *owner, self.owner)?;
            let alone = Space::new(&[voice.motion], BlendSpace::new(&[[0.0]])?);
            let space = self.space(voice).cloned().unwrap_or(alone);
            spaces.push(Space { partners: Some(first..first + motions.len()), ..space });
        }
        self.has_partners = true;
        self.push_spaces(spaces)
    }

    /// A clip's velocity in model space. It is measured from its root motion or, for a clip that
    /// walks on the spot, from its planted feet.
    pub fn velocity(&self, clip: &str) -> Result<[f32; 3], RigError> {
        let index = self.find(clip)?;
        let clip = &self.pack.clips()[index];
        let measure = || stride::velocity(clip, self.skeleton(), self.up).map(math::narrow);
        Ok(self.clips[index].velocity.map_or_else(measure, Ok)?)
    }

    /// Gives a clip's velocity, for the gaits that are added from now on.
    pub fn set_velocity(&mut self, clip: &str, velocity: [f32; 3]) -> Result<(), RigError> {
        let index = self.find(clip)?;
        velocity.iter().try_for_each(|&part| check_finite("velocity", part.into()))?;
        self.clips[index].velocity = Some(velocity);
        Ok(())
    }

    /// Adds an event to a clip, beside those of the pack. If `seconds` has a length, the event has
    /// a start and an end.
    pub fn add_event(
        &mut self,
        clip: &str,
        name: &str,
        seconds: RangeInclusive<f64>,
    ) -> Result<(), RigError> {
        let (index, (start, end)) = (self.find(clip)?, seconds.clone().into_inner());
        let (facts, hash) = (&mut self.clips[index], hash(name));
        let duration = facts.duration;
        if !(0.0 <= start && start <= end && end <= duration && duration > 0.0) {
            return Err(RigError::EventOutsideClip { seconds, duration });
        }
        let marker = |edge| Marker { hash, edge };
        if start == end {
            facts.add_markers([(start, marker(Edge::Instant))]);
        } else {
            let first = marker(Edge::First(self.spans as u32));
            facts.add_markers([(start, first), (end, first.reversed())]);
            self.spans += 1;
        }
        Ok(())
    }

    /// Adds a joint's model matrix to each player's skinning matrices, for what is attached to it.
    /// Gives its place among them.
    pub fn add_socket(&mut self, joint: &str) -> Result<usize, RigError> {
        let joint = self.joint(joint)?;
        self.palette.0.push(joint);
        self.palette.1.push(math::IDENTITY_MATRIX);
        Ok(self.skinning_len() - 1)
    }

    /// How many skinning matrices a player has: those of the pack's skins end to end, and then the
    /// sockets.
    pub fn skinning_len(&self) -> usize {
        self.palette.0.len()
    }

    /// The blend space that a voice plays, unless that is a clip.
    #[inline]
    pub(super) fn space(&self, voice: &Voice) -> Option<&Space> {
        self.spaces.get(voice.motion.checked_sub(self.clips.len())?)
    }

    /// The most clips that a slot can have to play or keep in step.
    pub(super) fn most_clips(&self) -> usize {
        let sizes = self.spaces.iter().map(|space| space.members.len().max(space.group.len()));
        sizes.fold(1, usize::max)
    }

    fn push_slot(&mut self, mode: Mode, mask: Option<Vec<f32>>, steady: Option<usize>) -> Slot {
        let reaches = |joint: usize| f32::from(mask.as_ref().is_none_or(|mask| mask[joint] > 0.0));
        let reach = (0..self.skeleton().len()).map(reaches).collect();
        self.slots.push(SlotFacts { mode, mask, reach, at_root: 1.0, steady });
        self.weigh_root();
        Slot { owner: self.owner, index: self.slots.len() - 1 }
    }

    fn weigh_root(&mut self) {
        for (facts, clip) in self.clips.iter_mut().zip(self.pack.clips()) {
            let root = clip.root_motion().map(RootMotion::joint).or(self.root);
            facts.at_root = root.map_or(1.0, |root| clip.mask()[root].max(0.0));
        }
        for facts in &mut self.slots {
            // With no root, only a slot for the whole figure carries it.
            let masked = |mask: &Vec<f32>| self.root.map_or(0.0, |root| mask[root].max(0.0));
            facts.at_root = facts.mask.as_ref().map_or(1.0, masked);
        }
    }

    fn push_spaces(&mut self, mut spaces: Vec<Space>) -> Result<Vec<Motion>, RigError> {
        Space::join(&mut spaces, self.pack.clips())?;
        let first = self.clips.len() + self.spaces.len();
        let motions = first..first + spaces.len();
        self.spaces.extend(spaces);
        Ok(motions.map(|motion| self.motion(motion)).collect())
    }

    fn motion(&self, motion: usize) -> Motion {
        let (playback, cue) = (Playback::Loop, Cue::AtDefault);
        let voice = Voice { motion, playback, speed: 1.0, time: 0.0, cue };
        let (space, clips) = (self.space(&voice), self.pack.clips());
        let is_additive = match space {
            Some(space) => space.members.iter().find_map(|own| is_additive(&clips[own.clip])),
            None => is_additive(&clips[motion]),
        };
        Motion { owner: self.owner, voice, is_space: space.is_some(), is_additive }
    }

    fn find(&self, name: &str) -> Result<usize, RigError> {
        let names = self.pack.clips().iter().map(CompactClip::name);
        names.clone().position(|own| own == name).ok_or_else(|| unknown("clip", name, names))
    }

    fn find_all(&self, names: &[&str]) -> Result<Vec<usize>, RigError> {
        let found = names.iter().map(|name| self.find(name)).collect::<Result<Vec<_>, _>>()?;
        let clips = found.iter().map(|&clip| &self.pack.clips()[clip]);
        let first =
            |kind| Some(clips.clone().find(|it| is_additive(it) == Some(kind))?.name().into());
        let mixed = first(true).zip(first(false));
        mixed.map_or(Ok(found), |(additive, whole)| Err(RigError::MixedClips { additive, whole }))
    }
}

/// `None` for a clip that moves no joint, and so suits any slot.
fn is_additive(clip: &CompactClip) -> Option<bool> {
    clip.mask().iter().any(|&share| share > 0.0).then(|| clip.reference().is_some())
}

/// Names are near if they share many of their pairs of letters, in any letter case.
fn unknown<'a>(what: &'static str, name: &str, known: impl Iterator<Item = &'a str>) -> RigError {
    let pairs = |text: &str| -> BTreeSet<_> {
        let letters = text.chars().flat_map(char::to_lowercase);
        " ".chars().chain(letters.clone()).zip(letters).collect()
    };
    let wanted = pairs(name);
    let likeness = |other: &str| {
        let own = pairs(other);
        own.intersection(&wanted).count() * 1000 / (own.len() + wanted.len()).max(1)
    };
    let mut near: Vec<_> = known.map(|other| (likeness(other), other)).collect();
    near.sort_by_key(|&(likeness, _)| core::cmp::Reverse(likeness));
    let near = near.iter().take(4).map(|&(_, other)| other.into()).collect();
    RigError::UnknownName { what, name: name.into(), near }
}
