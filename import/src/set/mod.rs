//! Takes of one or more files, brought onto one skeleton and prepared for playing.

mod events;
mod figure;
mod frames;
mod packing;
mod pairs;
mod prepare;
mod request;
mod seam;
mod travel;

use std::fmt;

use blendlane::pack::Pack;
use blendlane::pose::{Axis, Clip, Pose, RootMotion, Skeleton};

pub use self::request::{ClipRequest, Hints};
use self::{figure::Figure, prepare::prepare, travel::Carrier};
use crate::anatomy::root;
use crate::error::{At, Result, ensure};
use crate::names::make_unique;
use crate::warning::{Warning, Warnings, tell};

/// Clips on one skeleton: that of the first take with a hierarchy. Joints and curves match by
/// name, and nothing is retargeted.
pub struct ClipSet {
    figure: Figure,
    root: Option<usize>,
    clips: Vec<Clip>,
    warnings: Vec<Warning>,
}

impl ClipSet {
    /// One clip for each request, in order.
    ///
    /// # Errors
    /// There is no request, a take shares no joints with the skeleton, something that a request or
    /// hint names does not exist, or a clip is over a limit.
    pub fn new(requests: &[ClipRequest<'_>], hints: &Hints) -> Result<Self> {
        ensure!(!requests.is_empty(), NotFound, "there is no clip to import");
        let mut warnings = Warnings::default();
        let takes: Vec<_> = requests.iter().map(|request| &request.take).collect();
        let mut figure = Figure::new(&takes, hints, &mut warnings)?;
        let mut clips = Vec::new();
        for (index, request) in requests.iter().enumerate() {
            let warnings = warnings.about(request, Some(index));
            clips.push(frames::import(request, &mut figure, warnings).at(request)?);
            if hints.up.is_none()
                && index > figure.source
                && request.masks.is_empty()
                && let Some(other) = request.take.up().filter(|&other| other != figure.up)
            {
                let (source, up) = (takes[figure.source], figure.up);
                tell!(
                    warnings.without_name(),
                    UpAxis,
                    "{request} seems to have {other:?} up, but {source} has {up:?} up"
                );
            }
        }

        let names = make_unique(clips.iter().map(Clip::name).zip(0..), "clip");
        clips.iter_mut().zip(names).for_each(|(clip, name)| clip.set_name(name));
        for (name, &rest) in figure.curves.names().iter().zip(&figure.curve_rest) {
            figure.skeleton.add_curve(name, rest)?;
        }

        let trunk = match &hints.root {
            Some(name) => {
                figure.hierarchy("`--root-joint`")?;
                vec![figure.joints.joint(name).at("`--root-joint`")?]
            }
            None if !figure.has_hierarchy => Vec::new(),
            None => root::trunk(&figure.skeleton, &clips.iter().collect::<Vec<_>>()),
        };
        for (index, (request, clip)) in requests.iter().zip(&mut clips).enumerate() {
            prepare(request, clip, &figure, &trunk, hints, warnings.about(request, Some(index)))
                .at(request)?;
        }
        Ok(Self { figure, root: trunk.first().copied(), clips, warnings: warnings.list })
    }

    /// The clips, in the order of their requests.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The skeleton, with the curves of all clips. If all takes are CSV, every joint is a root, and rests as in the first row.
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
        &self.warnings
    }

    /// The skeleton and every clip, compacted for a game to load.
    ///
    /// # Errors
    /// A clip holds a number that is not finite.
    pub fn to_pack(&self) -> Result<Pack> {
        packing::pack(&self.figure, &self.clips)
    }
}

/// What only the command needs. It is no part of the public API.
#[doc(hidden)]
impl ClipSet {
    /// The index of the clip whose file gave the skeleton.
    pub fn skeleton_source(&self) -> usize {
        self.figure.source
    }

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

    /// The rest pose over the origin, to blend with clips that play in place, and the motion that
    /// puts its [`root`](Self::root) back. With no hierarchy there is none.
    ///
    /// # Errors
    /// A joint above the root has a scale of zero.
    pub fn rest_in_place(&self) -> Result<Option<(Pose, RootMotion)>> {
        let Some(joint) = self.root else { return Ok(None) };
        let mut still = Clip::new(self.skeleton().len(), 0, 1.0)?;
        still.push_frame(&self.figure.rest(), &[])?;
        Carrier { skeleton: self.skeleton(), joint, up: self.up() }.stand(&mut still).map(Some)
    }
}

impl fmt::Debug for ClipSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ClipSet").field("joints", &self.skeleton().len()))
            .field("clips", &self.clips.iter().map(Clip::name).collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
