//! A pack in memory.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use super::clip::{PackedClip, check_all_finite, check_names};
use super::error::Error;
use crate::error::check_limit;
use crate::pose::{RootMotion, Skeleton};

/// A skeleton, and named clips for it. Whatever it accepts can be written and loaded again.
#[derive(Clone, Debug)]
pub struct Pack {
    skeleton: Skeleton,
    clips: Vec<PackedClip>,
    by_name: BTreeMap<String, usize>,
}

impl Pack {
    /// A pack with no clips yet.
    ///
    /// # Errors
    /// The rest pose holds a number that is not finite.
    pub fn new(skeleton: Skeleton) -> Result<Self, Error> {
        check_names(skeleton.names().iter())?;
        for joint in skeleton.rest().iter() {
            check_all_finite("skeleton", bytemuck::cast_slice(&[joint]))?;
        }
        Ok(Self { skeleton, clips: Vec::new(), by_name: BTreeMap::new() })
    }

    /// Adds a clip.
    ///
    /// # Errors
    /// Its name is taken; it, its mask or its root motion is for another number of joints or
    /// frames; its root motion is at another rate; its curves are not all named; an event lies
    /// outside it; or a number is not finite.
    pub fn push(&mut self, clip: PackedClip) -> Result<(), Error> {
        if let Some(&clip) = self.by_name.get(clip.name()) {
            return Err(Error::DuplicateName { clip });
        }
        check_limit("clips", self.clips.len() + 1, u32::MAX as usize)?;
        clip.check(self.skeleton.len())?;
        let expected = clip.clip().rate();
        if let Some(actual) = clip.root_motion().map(RootMotion::rate)
            && actual != expected
        {
            return Err(Error::RootMotionRate { expected, actual });
        }
        self.by_name.insert(clip.name().into(), self.clips.len());
        self.clips.push(clip);
        Ok(())
    }

    /// The skeleton of all its clips.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its clips, in the order in which they were added.
    pub fn clips(&self) -> &[PackedClip] {
        &self.clips
    }

    /// The clip with exactly this name.
    pub fn clip(&self, name: &str) -> Option<&PackedClip> {
        self.by_name.get(name).map(|&index| &self.clips[index])
    }
}
