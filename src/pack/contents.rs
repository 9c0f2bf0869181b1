//! A pack in memory.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::error::Error;
use crate::MAX_CHANNELS;
use crate::error::{check_finite, check_length, check_limit};
use crate::pose::{Axis, CompactClip, Skeleton, Skin};

/// A skeleton, with its skins and named clips. Whatever it accepts can be written and loaded again.
#[derive(Clone, Debug)]
pub struct Pack {
    skeleton: Skeleton,
    up: Option<Axis>,
    skins: Vec<Skin>,
    clips: Vec<CompactClip>,
    by_name: BTreeMap<String, usize>,
}

impl Pack {
    /// A pack with no clips yet. The rest pose must be finite.
    pub fn new(skeleton: Skeleton) -> Result<Self, Error> {
        for (name, joint) in skeleton.names().iter().zip(skeleton.rest().iter()) {
            check_limit("bytes in a name", name.len(), u32::MAX as usize)?;
            let numbers: [f32; 10] = bytemuck::cast(joint);
            numbers.iter().try_for_each(|&number| check_finite("skeleton", number.into()))?;
        }
        let (skins, clips, by_name) = Default::default();
        Ok(Self { skeleton, up: None, skins, clips, by_name })
    }

    /// Adds a clip, and adds to the skeleton any of its curves that are new.
    ///
    /// # Errors
    /// Its name is taken, it is for another number of joints, or there would be too many curves.
    pub fn push(&mut self, clip: CompactClip) -> Result<(), Error> {
        if let Some(&clip) = self.by_name.get(clip.name()) {
            return Err(Error::DuplicateName { clip });
        }
        check_limit("clips", self.clips.len() + 1, u32::MAX as usize)?;
        check_length("clip", self.skeleton.len(), clip.joint_count())?;
        let new = clip.curve_names().iter().filter(|name| self.skeleton.find_curve(name).is_none());
        check_limit("curves", self.skeleton.curve_names().len() + new.count(), MAX_CHANNELS)?;
        for (name, &rest) in clip.curve_names().iter().zip(clip.curve_rest()) {
            self.skeleton.add_curve(name, rest)?;
        }
        self.by_name.insert(clip.name().into(), self.clips.len());
        self.up = self.up.or(clip.root_motion().map(|motion| motion.up));
        self.clips.push(clip);
        Ok(())
    }

    /// Adds a skin, which must be for a skeleton of this size.
    pub fn push_skin(&mut self, skin: Skin) -> Result<(), Error> {
        check_limit("skins", self.skins.len() + 1, u32::MAX as usize)?;
        check_length("skin", self.skeleton.len(), skin.skeleton_len)?;
        self.skins.push(skin);
        Ok(())
    }

    /// Its skins, in the order in which they were added.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// Says which axis points up.
    pub fn set_up(&mut self, up: Axis) {
        self.up = Some(up);
    }

    /// The axis that points up, if it was set or a clip has root motion.
    pub fn up(&self) -> Option<Axis> {
        self.up
    }

    /// The skeleton of all its clips, with all their curves.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its clips, in the order in which they were added.
    pub fn clips(&self) -> &[CompactClip] {
        &self.clips
    }

    /// The clip with exactly this name.
    pub fn clip(&self, name: &str) -> Option<&CompactClip> {
        self.by_name.get(name).map(|&index| &self.clips[index])
    }
}
