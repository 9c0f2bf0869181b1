//! A motion file in memory, whatever its format.

use std::fmt;

use blendlane::pose::{Axis, Skeleton, Skin};

use crate::error::Result;
use crate::motion::Motion;
use crate::warning::Warning;

/// A file's skeleton, takes and skins.
pub struct MotionFile {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) skeleton: Skeleton,
    pub(crate) has_hierarchy: bool,
    pub(crate) tips: Vec<Option<[f32; 3]>>,
    /// The up axis, if the format fixes one.
    pub(crate) up: Option<Axis>,
    /// The curves of all takes, each with its value at rest.
    pub(crate) curves: Vec<(String, f32)>,
    pub(crate) takes: Vec<TakeInfo>,
    /// One for each take or, with no takes, one. A fault in one leaves the others usable.
    pub(crate) motions: Vec<Result<Motion>>,
    pub(crate) skins: Result<Vec<Skin>>,
    pub(crate) has_time_column: bool,
    pub(crate) is_rate_given: bool,
    pub(crate) warnings: Vec<Warning>,
}

/// The kind of a [`MotionFile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Biovision Hierarchy.
    Bvh,
    /// glTF 2.0, as text or as GLB.
    Gltf,
    /// Pose CSV, which has no hierarchy.
    Csv,
    /// A [pack](blendlane::pack) of prepared clips.
    Pack,
    /// A clip made by formula.
    Builtin,
}

/// What the caller can say about a file that the file itself leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct ReadOptions {
    pub(crate) rate: Option<f64>,
}

/// An entry in a file's list of takes.
#[derive(Clone, Debug, PartialEq)]
pub struct TakeInfo {
    pub(crate) name: Option<String>,
    pub(crate) seconds: f64,
}

impl MotionFile {
    /// A file of one motion, with nothing else to it.
    pub(crate) fn new(format: Format, skeleton: Skeleton, motion: Motion) -> Self {
        Self {
            name: String::new(),
            format,
            tips: vec![None; skeleton.len()],
            skeleton,
            has_hierarchy: format != Format::Csv,
            up: None,
            curves: Vec::new(),
            takes: Vec::new(),
            motions: vec![Ok(motion)],
            skins: Ok(Vec::new()),
            has_time_column: false,
            is_rate_given: false,
            warnings: Vec::new(),
        }
    }

    /// Adds a take. The first one replaces the motion that the file was made with.
    pub(crate) fn push_take(&mut self, name: Option<String>, motion: Result<Motion>) {
        self.motions.truncate(self.takes.len());
        self.takes.push(TakeInfo { name, seconds: motion.as_ref().map_or(0.0, |it| it.seconds) });
        self.motions.push(motion);
    }

    /// Its kind.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Its joints, with parents before their children. Without a
    /// [hierarchy](Self::has_hierarchy), every joint is a root that rests at the origin.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Whether it gives the joints' parents and rest pose, as all but CSV do.
    pub fn has_hierarchy(&self) -> bool {
        self.has_hierarchy
    }

    /// The animations of a glTF file, or the clips of a pack. Other files list none, and have only
    /// their [`first_take`](Self::first_take).
    pub fn takes(&self) -> &[TakeInfo] {
        &self.takes
    }

    /// The skins of a glTF file or a pack.
    ///
    /// # Errors
    /// Their inverse bind matrices are missing or damaged, which does not affect the takes.
    pub fn skins(&self) -> Result<&[Skin]> {
        self.skins.as_deref().map_err(Clone::clone)
    }

    /// What was assumed or left out while reading it.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// What only the command needs. It is no part of the public API.
#[doc(hidden)]
impl MotionFile {
    /// Whether it is CSV with a `Time` column.
    pub fn has_time_column(&self) -> bool {
        self.has_time_column
    }

    /// The up axis, if the file says which it is.
    pub fn stated_up(&self) -> Option<Axis> {
        self.up
    }
}

impl fmt::Debug for MotionFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("MotionFile").field("name", &self.name).field("format", &self.format))
            .field("takes", &self.takes)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bvh => "BVH",
            Self::Gltf => "glTF",
            Self::Csv => "CSV",
            Self::Pack => "pack",
            Self::Builtin => "built-in",
        })
    }
}

impl ReadOptions {
    /// Leaves everything to the file.
    pub const fn new() -> Self {
        Self { rate: None }
    }

    /// The rate that frames count in and keys are sampled at, for glTF and for CSV without even
    /// times. By default it is the keys' own, or with no times 30. For BVH it replaces `Frame Time`.
    pub const fn with_rate(self, rate: f64) -> Self {
        Self { rate: Some(rate) }
    }
}

impl TakeInfo {
    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// How long it lasts, or 0 if it is damaged.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }
}
