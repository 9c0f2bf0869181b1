//! Inputs that drive only some parts of a transform.

use core::ops::{BitOr, Range};

use super::{Blender, Input, Selection};
use crate::Error;
use crate::pose::Transform;

/// A set of the parts of a [`Transform`]. Join them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parts(u8);

impl Parts {
    /// The translation.
    pub const TRANSLATION: Self = Self(1);
    /// The rotation.
    pub const ROTATION: Self = Self(2);
    /// The scale.
    pub const SCALE: Self = Self(4);
    /// The whole transform, which is what an input drives at first.
    pub const ALL: Self = Self(7);

    /// Each part, and its floats in a transform.
    pub(super) const EACH: [(Self, Range<usize>); 3] =
        [(Self::TRANSLATION, 0..3), (Self::ROTATION, 3..7), (Self::SCALE, 7..10)];

    /// Whether this has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Default for Parts {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Parts {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Blender<Transform> {
    /// Chooses the parts that an input, or all of a track's inputs, drive. The other parts blend as
    /// if those inputs were not there. A blender with such inputs blends once for each part.
    pub fn set_parts(&mut self, inputs: impl Into<Selection>, parts: Parts) -> Result<(), Error> {
        let (mode, places) = self.select(inputs.into())?;
        self.store.column_mut(mode).parts.set(places, parts);
        self.fit_workspace();
        Ok(())
    }

    /// The parts that an input drives.
    pub fn parts(&self, input: Input) -> Result<Parts, Error> {
        let (mode, place) = self.locate(input)?;
        Ok(self.store.column(mode).parts.get(place))
    }
}
