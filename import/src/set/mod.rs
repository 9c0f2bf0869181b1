//! Takes of one or more files, brought onto one skeleton and prepared for playing.

mod events;
mod figure;
mod packer;
mod pairs;
mod prepare;
mod request;
mod seam;
mod source;
mod travel;

use std::fmt;

use blendlane::pack::Pack;
use blendlane::pose::{Axis, Clip, Skeleton};

pub(crate) use self::figure::Figure;
pub use self::packer::Packer;
pub use self::request::{ClipRequest, Hints};
use crate::error::{At, Result};
use crate::message::quoted;
use crate::names::Taken;
use crate::take::Take;
use crate::warning::{Warning, Warnings};

/// Clips on one skeleton: that of the first take with a hierarchy. Joints and curves match by
/// name, and nothing is retargeted.
pub struct ClipSet {
    figure: Figure,
    /// The highest joint that has carried a clip.
    root: Option<usize>,
    clips: Vec<Clip>,
    warnings: Warnings,
    names: Taken,
}

impl ClipSet {
    /// One clip for each request, in order.
    ///
    /// # Errors
    /// There is no request, a take shares no joints with the skeleton, something that a request or
    /// hint names does not exist, or a clip is over a limit.
    pub fn new(requests: &[ClipRequest<'_>], hints: &Hints) -> Result<Self> {
        let takes: Vec<_> = requests.iter().map(|request| &request.take).collect();
        let mut set = Self::empty(&takes, hints)?;
        let clips = requests.iter().map(|request| Ok(set.import(request)?.0));
        set.clips = clips.collect::<Result<_>>()?;
        for (name, &rest) in set.figure.curves.names().iter().zip(&set.figure.curve_rest) {
            set.figure.skeleton.add_curve(name, rest)?;
        }
        Ok(set)
    }

    fn empty(takes: &[&Take], hints: &Hints) -> Result<Self> {
        let (mut warnings, clips, names) = Default::default();
        let figure = Figure::new(takes, hints, &mut warnings)?;
        Ok(Self { figure, root: None, clips, warnings, names })
    }

    /// The clips, in the order of their requests.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The skeleton, with the curves of all clips. If all takes are CSV, every joint is a root, and
    /// rests as in the first row.
    pub fn skeleton(&self) -> &Skeleton {
        &self.figure.skeleton
    }

    /// The joint with this name: exactly, or else in another letter case or namespace.
    ///
    /// # Errors
    /// There is none. The message suggests the nearest.
    pub fn joint(&self, name: &str) -> Result<usize> {
        self.figure.joints.joint(name)
    }

    /// Where each joint's bone ends, if the file says (a BVH `End Site`).
    pub fn tips(&self) -> &[Option<[f32; 3]>] {
        &self.figure.tips
    }

    /// The left and right joints.
    pub fn mirror_pairs(&self) -> &[(usize, usize)] {
        &self.figure.pairs
    }

    /// The axis that points up.
    pub fn up(&self) -> Axis {
        self.figure.up
    }

    /// The joint that moves the figure over the ground, if there is a hierarchy. A clip's own
    /// travel may have come from a joint below it.
    pub fn root(&self) -> Option<usize> {
        self.root
    }

    /// What was found, assumed or left out while preparing the clips. Each
    /// [`MotionFile`](crate::MotionFile) has warnings of its own too.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings.list
    }

    /// The skeleton, its skins and every clip, compacted for a game to load. A [`Packer`] makes
    /// one in less memory.
    ///
    /// # Errors
    /// A skin is damaged, or a clip holds a number that is not finite.
    pub fn to_pack(&self) -> Result<Pack> {
        let mut pack = self.figure.empty_pack()?;
        for clip in &self.clips {
            self.figure.compact(clip).and_then(|it| Ok(pack.push(it)?)).at(quoted(clip.name()))?;
        }
        Ok(pack)
    }
}

/// What only the command needs. It is no part of the public API.
#[doc(hidden)]
impl ClipSet {
    /// The skeleton, for a `purpose` that needs its parents.
    ///
    /// # Errors
    /// All takes are CSV. The message names the purpose.
    pub fn hierarchy(&self, purpose: &str) -> Result<&Skeleton> {
        self.figure.hierarchy(purpose)
    }

    /// Whether any take gives positions. CSV may hold only rotations.
    pub fn has_positions(&self) -> bool {
        self.figure.has_positions
    }

    /// Whether any take gives rotations. CSV may hold only positions.
    pub fn has_rotations(&self) -> bool {
        self.figure.has_rotations
    }
}

impl fmt::Debug for ClipSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ClipSet").field("joints", &self.skeleton().len()))
            .field("clips", &self.clips.iter().map(Clip::name).collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
