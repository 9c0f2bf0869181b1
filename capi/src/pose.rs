//! Poses: their layout, conversion and blending.

use std::mem;

use blendlane::pose::{Layer, Pose, PoseMut, PoseRef, Settings, SignRule, Source, Transform};

use crate::args::{Args, Name, entry, unknown};
use crate::clip::{BlendlaneClip, BlendlaneWrap};
use crate::compact_clip::BlendlaneCompactClip;
use crate::inputs::BlendlaneMode;
use crate::library::BlendlaneBackend;
use crate::list_buffer::{fill, with_list_buffer};
use crate::status::{BlendlaneStatus, Outcome};

/// One joint's place in its parent: scale, then rotation, then translation.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneTransform {
    /// `xyz`.
    pub translation: [f32; 3],
    /// A unit quaternion, `xyzw`.
    pub rotation: [f32; 4],
    /// `xyz`.
    pub scale: [f32; 3],
}

// Pointers to one are cast to the other.
const _: () = assert!(
    size_of::<BlendlaneTransform>() == size_of::<Transform>()
        && align_of::<BlendlaneTransform>() == align_of::<Transform>()
        && mem::offset_of!(BlendlaneTransform, rotation) == mem::offset_of!(Transform, rotation)
        && mem::offset_of!(BlendlaneTransform, scale) == mem::offset_of!(Transform, scale)
);

/// Sixteen joints of a pose, the same on every back end: joint `j` is lane `j % 16` of block
/// `j / 16`. The lanes after the last joint are read, but no call changes them and no result
/// depends on them. Start a pose zeroed, and if you can, align it to 64 bytes: a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlanePoseBlock {
    /// `xyz`, by lane.
    pub translation: [[f32; 16]; 3],
    /// `xyzw`, by lane.
    pub rotation: [[f32; 16]; 4],
    /// `xyz`, by lane.
    pub scale: [[f32; 16]; 3],
}

const BLOCK_JOINTS: usize = 16;
const BLOCK_FLOATS: usize = Pose::float_count(BLOCK_JOINTS);
const _: () = assert!(size_of::<BlendlanePoseBlock>() == size_of::<[f32; BLOCK_FLOATS]>());

impl<'call> Args<'call> {
    #[inline]
    pub(crate) fn pose(
        &mut self,
        name: impl Into<Name>,
        pose: *const BlendlanePoseBlock,
        joint_count: usize,
    ) -> Outcome<PoseRef<'call>> {
        let blocks: &[[f32; BLOCK_FLOATS]] =
            self.read(name, pose.cast(), joint_count.div_ceil(BLOCK_JOINTS))?;
        Ok(PoseRef::from_floats(blocks.as_flattened(), joint_count)?)
    }

    #[inline]
    pub(crate) fn pose_mut(
        &mut self,
        name: &'static str,
        pose: *mut BlendlanePoseBlock,
        joint_count: usize,
    ) -> Outcome<PoseMut<'call>> {
        let blocks: &mut [[f32; BLOCK_FLOATS]] =
            self.write(name, pose.cast(), joint_count.div_ceil(BLOCK_JOINTS))?;
        Ok(PoseMut::from_floats(blocks.as_flattened_mut(), joint_count)?)
    }
}

/// Which of `q` and `-q` a rotation counts as when it is averaged or faded to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneSignRule(u32);

impl BlendlaneSignRule {
    /// The one nearer to the blend so far. The result jumps as two rotations pass half a turn
    /// apart.
    pub const SHORTEST: Self = Self(0);
    /// The one nearer to the rest pose. Order does not matter, and the result jumps only when an
    /// input passes half a turn from rest.
    pub const REST: Self = Self(1);
}

/// How pose calls work. Null stands for threshold 1, the shortest path and the best back end.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlanePoseSettings {
    /// The total weight below which the rest pose fills in: positive, finite and normal.
    pub threshold: f32,
    /// The sign rule of blends.
    pub sign_rule: BlendlaneSignRule,
    /// The back end.
    pub backend: BlendlaneBackend,
}

#[inline]
pub(crate) fn read_settings(
    args: &mut Args<'_>,
    settings: *const BlendlanePoseSettings,
) -> Outcome<Settings> {
    let Some(given) = args.optional("settings", settings)? else { return Ok(Settings::new()) };
    let sign_rule = match given.sign_rule {
        BlendlaneSignRule::SHORTEST => SignRule::Shortest,
        BlendlaneSignRule::REST => SignRule::Rest,
        other => return Err(unknown("sign_rule", other.0, "BlendlaneSignRule")),
    };
    let settings = Settings::new().with_sign_rule(sign_rule).with_threshold(given.threshold)?;
    Ok(settings.with_backend(given.backend.get()?)?)
}

/// One input of a pose blend or an animator. It plays one of `pose`, `compact_clip` and `clip`; the
/// others are null.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneLayer {
    /// A relative or additive layer plays differences, from `blendlane_pose_make_additive`.
    pub mode: BlendlaneMode,
    /// The layer's weight.
    pub weight: f32,
    /// A ready pose to play.
    pub pose: *const BlendlanePoseBlock,
    /// Null, or a factor of the weight for each joint, on top of a clip's own mask. Below 0, or NaN,
    /// counts as 0.
    pub mask: *const f32,
    /// The joints of `pose` and of `mask`. It is not read if both are null.
    pub joint_count: usize,
    /// A compact clip to play.
    pub compact_clip: *const BlendlaneCompactClip,
    /// A plain clip to play.
    pub clip: *const BlendlaneClip,
    /// The time in the clip. A pose is the same at every time.
    pub time: f64,
    /// What a time outside the clip means.
    pub wrap: BlendlaneWrap,
}

impl BlendlaneLayer {
    #[inline(always)]
    pub(crate) fn read<'call>(
        &self,
        args: &mut Args<'call>,
        index: usize,
    ) -> Outcome<Layer<'call>> {
        let field = |field| Name::Element("layers", index, field);
        let Self { compact_clip, clip, pose, joint_count, .. } = *self;
        let source: Source = match (compact_clip.is_null(), clip.is_null(), pose.is_null()) {
            (false, true, true) => (&args.get(field(".compact_clip"), compact_clip)?.0).into(),
            (true, false, true) => (&args.get(field(".clip"), clip)?.0).into(),
            (true, true, false) => args.pose(field(".pose"), pose, joint_count)?.into(),
            (true, true, true) => {
                return Err(BlendlaneStatus::BAD_POINTER.because(format_args!(
                    "{} is null, and so are its `compact_clip` and `clip`",
                    field(".pose")
                )));
            }
            _ => {
                return Err(BlendlaneStatus::BAD_VALUE.because(format_args!(
                    "{} has more than one of `compact_clip`, `clip` and `pose`",
                    field("")
                )));
            }
        };
        let (mode, wrap) = (self.mode.get(field(".mode"))?, self.wrap.get(field(".wrap"))?);
        let layer = Layer::new(mode, source, self.weight).at(self.time, wrap);
        let mask = args.mask(field(".mask"), self.mask, joint_count)?;
        Ok(mask.map_or(layer, |mask| layer.with_mask(mask)))
    }
}

/// Converts a transform for each joint to a pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pose_from_transforms(
    settings: *const BlendlanePoseSettings,
    transforms: *const BlendlaneTransform,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        let transforms = args.read("transforms", transforms.cast(), joint_count)?;
        Ok(read_settings(args, settings)?.copy_from_transforms(transforms, out)?)
    })
}

/// Converts a pose to a transform for each joint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pose_to_transforms(
    settings: *const BlendlanePoseSettings,
    pose: *const BlendlanePoseBlock,
    out: *mut BlendlaneTransform,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out.cast(), joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        Ok(read_settings(args, settings)?.copy_to_transforms(pose, out)?)
    })
}

/// Blends any number of layers over the rest pose, which is each joint's initial value. `out` may
/// be `rest`, but not a layer's pose. Up to 64 layers never allocate; more do so only when the
/// thread has not blended as many before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pose_blend(
    settings: *const BlendlanePoseSettings,
    layers: *const BlendlaneLayer,
    layer_count: usize,
    rest: *const BlendlanePoseBlock,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let separate = rest != out;
        let out = args.pose_mut("out", out, joint_count)?;
        let rest = separate.then(|| args.pose("rest", rest, joint_count)).transpose()?;
        let settings = read_settings(args, settings)?;
        let layers = args.read("layers", layers, layer_count)?;
        with_list_buffer(layer_count, |places| {
            let layers = fill(places, layers, |index, layer| layer.read(args, index))?;
            match rest {
                Some(rest) => Ok(settings.blend(rest, layers, out)?),
                None => Ok(settings.blend_in_place(layers, out)?),
            }
        })
    })
}

/// Makes the additive pose that turns `reference`, which has no scale of zero, into `pose`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_pose_make_additive(
    settings: *const BlendlanePoseSettings,
    pose: *const BlendlanePoseBlock,
    reference: *const BlendlanePoseBlock,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        let reference = args.pose("reference", reference, joint_count)?;
        Ok(read_settings(args, settings)?.make_additive(pose, reference, out)?)
    })
}
