//! One input of a pose blend.

use core::any::Any;
use core::fmt;
use core::panic::RefUnwindSafe;

use super::clip::{Compact, Frames, Moment, Wrap};
use super::view::View;
use crate::error::{Error, LayerFault};
use crate::rule::{Mode, Weight};
use crate::simd::{Lanes, prefetch_all, rarely};

/// The public clip that holds a source's keys. The kernels only hand it back, for its curves.
pub type Owner = dyn Any + Sync + RefUnwindSafe;

/// What a [`Layer`] plays: a `CompactClip`, a `Clip` or a ready pose, by reference.
#[derive(Clone, Copy)]
pub struct Source<'a>(pub(super) Keys<'a>);

#[derive(Clone, Copy)]
pub(super) enum Keys<'a> {
    Compact(&'a Compact, &'a Owner),
    Frames(&'a Frames, &'a Owner),
    Pose(View<'a>),
}

impl<'a> Source<'a> {
    #[inline(always)]
    pub(super) fn joints(self) -> usize {
        match self.0 {
            Keys::Compact(clip, _) => clip.joints(),
            Keys::Frames(clip, _) => clip.joints(),
            Keys::Pose(pose) => pose.joints(),
        }
    }

    /// Frames a second, and the number of frames. A pose is a clip of one frame.
    #[inline(always)]
    fn timing(self) -> (f64, usize) {
        match self.0 {
            Keys::Compact(clip, _) => (clip.rate, clip.count()),
            Keys::Frames(clip, _) => (clip.rate, clip.count()),
            Keys::Pose(_) => (1.0, 1),
        }
    }

    /// A clip's own mask, if it leaves anything out.
    #[inline(always)]
    pub(super) fn mask(self) -> Option<&'a [f32]> {
        match self.0 {
            Keys::Compact(clip, _) => clip.mask.partial(),
            Keys::Frames(clip, _) => clip.mask.partial(),
            Keys::Pose(_) => None,
        }
    }

    /// The signature of each part. Nothing is known about a ready pose's.
    #[inline(always)]
    pub(super) fn signatures(self) -> Option<&'a [u64]> {
        match self.0 {
            Keys::Compact(clip, _) => Some(&clip.signatures),
            Keys::Frames(clip, _) => Some(&clip.signatures),
            Keys::Pose(_) => None,
        }
    }
}

/// One input of a pose blend: a mode, a pose or a clip at some time, a weight, and perhaps a weight
/// for each joint. It only borrows, so make it anew on each frame.
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    pub(super) source: Source<'a>,
    pub(super) mask: Option<&'a [f32]>,
    /// If the clip has frames, this is one, and so is the next if it has a share.
    pub(super) frame: u32,
    /// The next frame's share, from 0 to 1. A time that is not finite is kept here, to be refused.
    pub(super) share: f32,
    pub(super) weight: f32,
    pub(super) mode: Mode,
    /// How it acts, as `role` gives it. This and `fits` are settled while the layer is made, where
    /// the type of its source is known, so that a blend need not look at the source to check it.
    pub(super) role: u8,
    /// The joints of a blend that it is known to fit, or `UNKNOWN`.
    fits: u16,
}

const UNKNOWN: u16 = u16::MAX;

/// The role of an absolute layer that has weight and no mask. Any other with weight has its mode's.
pub(super) const PLAIN: u8 = 1 << 4;

#[inline(always)]
pub(super) const fn role(mode: Mode) -> u8 {
    1 << mode as u8
}

impl<'a> Layer<'a> {
    /// A layer of a pose, or of a clip at its first frame. It acts on the joints in the clip's own
    /// mask. A relative or additive layer holds differences, as `make_additive` makes them.
    #[inline]
    pub fn new(mode: Mode, source: impl Into<Source<'a>>, weight: f32) -> Self {
        let source = source.into();
        let role = match mode {
            _ if !Weight::of(mode, weight).live => 0,
            Mode::Absolute if source.mask().is_none() => PLAIN,
            _ => role(mode),
        };
        let joints = u16::try_from(source.joints()).ok().filter(|_| source.timing().1 > 0);
        let fits = joints.unwrap_or(UNKNOWN);
        Self { source, mask: None, frame: 0, share: 0.0, weight, mode, role, fits }
    }

    /// Plays the clip at `time` seconds. A ready pose is the same at every time. A time that is
    /// not finite is refused when the layer is used.
    #[inline]
    #[must_use]
    pub fn at(self, time: f64, wrap: Wrap) -> Self {
        let (rate, frames) = self.source.timing();
        // A blend refuses a clip with no frames itself.
        match Moment::locate("time", time, wrap, rate, frames.max(1)) {
            Ok(moment) => Self { frame: moment.frame as u32, share: moment.share as f32, ..self },
            Err(_) => Self { frame: 0, share: time as f32, fits: UNKNOWN, ..self },
        }
    }

    /// Multiplies the layer's weight by one value per joint, on top of the clip's own mask. Below
    /// 0, or NaN, counts as 0.
    #[inline]
    #[must_use]
    pub fn with_mask(self, mask: &'a [f32]) -> Self {
        let role = if self.role == PLAIN { role(Mode::Absolute) } else { self.role };
        let fits = if mask.len() == self.fits.into() { self.fits } else { UNKNOWN };
        Self { mask: Some(mask), role, fits, ..self }
    }

    /// Whether its weight counts.
    #[inline(always)]
    pub(super) fn is_live(&self) -> bool {
        self.role != 0
    }

    /// Checks its sizes, and its time and frames if it has weight.
    #[inline(always)]
    pub(super) fn check(
        &self,
        joints: usize,
        character: Option<usize>,
        layer: usize,
    ) -> Result<(), Error> {
        let fits = usize::from(self.fits) == joints && joints != UNKNOWN.into();
        if fits {
            return Ok(());
        }
        self.fault(joints).map_or(Ok(()), |fault| Err(Error::BadLayer { character, layer, fault }))
    }

    #[cold]
    fn fault(&self, expected: usize) -> Option<LayerFault> {
        let (actual, mask) = (self.source.joints(), self.mask.map_or(expected, <[f32]>::len));
        Some(match self.is_live() {
            _ if actual != expected => LayerFault::ClipLength { expected, actual },
            _ if mask != expected => LayerFault::MaskLength { expected, actual: mask },
            true if !self.share.is_finite() => {
                LayerFault::TimeNotFinite { time: self.share.into() }
            }
            true if self.source.timing().1 == 0 => LayerFault::EmptyClip,
            _ => return None,
        })
    }
}

/// The weights of a masked layer for the vector of joints from `first`.
/// # Safety
/// `first` is within `mask`.
#[inline(always)]
pub(super) unsafe fn joint_weights<L: Lanes<Float = f32>>(
    mode: Mode,
    weight: f32,
    mask: &[f32],
    first: usize,
) -> Weight<L> {
    // SAFETY: `first` is within the mask, and no more is read than is left of it.
    let shares = unsafe {
        let from = mask.as_ptr().add(first);
        if rarely(first + L::WIDTH > mask.len()) {
            L::load_first(from, mask.len() - first)
        } else {
            L::load(from)
        }
    };
    let shares = if matches!(mode, Mode::Additive) { shares.at_least(L::zero()) } else { shares };
    Weight::of(mode, L::splat(weight.into()) * shares)
}

/// What a checked layer plays, for the parts of a clip that are not joints.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations)]
pub struct Playing<'a> {
    pub clip: &'a Owner,
    pub frame: usize,
    pub share: f32,
    pub weight: f32,
    pub mode: Mode,
}

impl<'a> Playing<'a> {
    /// `None` for a ready pose, or a layer with no weight.
    #[inline]
    pub fn of(layer: &Layer<'a>) -> Option<Self> {
        let Layer { source, frame, share, weight, mode, .. } = *layer;
        let (Keys::Compact(_, clip) | Keys::Frames(_, clip)) = source.0 else { return None };
        layer.is_live().then_some(Self { clip, frame: frame as usize, share, weight, mode })
    }
}

/// A layer's mode, and its weight at one of its joints under both masks, if that weight counts.
#[inline]
pub fn weight_at(layer: &Layer, joint: usize) -> Option<(Mode, f32)> {
    let share = |mask: Option<&[f32]>| mask.map_or(1.0, |mask| mask[joint].max(0.0));
    let weight = layer.weight * (share(layer.source.mask()) * share(layer.mask));
    Weight::of(layer.mode, weight).live.then_some((layer.mode, weight))
}

/// Checks `layers` as a blend of `joints` will. An error names `character`.
#[inline]
pub fn check_layers(
    layers: &[Layer],
    joints: usize,
    character: Option<usize>,
) -> Result<(), Error> {
    layers.iter().enumerate().try_for_each(|(at, layer)| layer.check(joints, character, at))
}

/// Prefetches the frames that a blend of checked `layers` will read.
pub fn prefetch_frames(layers: &[Layer]) {
    for layer in layers.iter().filter(|layer| layer.is_live()) {
        match layer.source.0 {
            Keys::Compact(clip, _) => clip.prefetch(layer.frame as usize),
            Keys::Frames(clip, _) => clip.prefetch(layer.frame as usize, layer.share),
            Keys::Pose(pose) => prefetch_all(pose.floats()),
        }
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.0 {
            Keys::Compact(..) => "CompactClip",
            Keys::Frames(..) => "Clip",
            Keys::Pose(_) => "Pose",
        };
        f.debug_struct(name).field("joint_count", &self.joints()).finish_non_exhaustive()
    }
}
