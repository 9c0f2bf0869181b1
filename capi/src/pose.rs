//! Poses: their layout, conversion and blending.

use std::mem::MaybeUninit;

use blendlane::Mode;
use blendlane::pose::{self, PoseMut, PoseRef, Settings, SignRule, Source, Transform, Wrap};

use crate::args::{Args, Label, List, out_of_range};
use crate::enums::{Backend, Enum};
use crate::export::Later;
use crate::list_buffer::{fill, with_list_buffer};
use crate::status::{Outcome, Status};

const BLOCK_JOINTS: usize = 16;
pub(crate) const BLOCK_FLOATS: usize = pose::Pose::float_count(BLOCK_JOINTS);

pub type PoseBlock = [f32; BLOCK_FLOATS];
pub type Clip = pose::CompactClip;

arguments! {
    <'call> |args, name, raw, count|
    (PoseRef<'call>): *const PoseBlock => read_pose(args, name.into(), raw, count)?;
    (PoseMut<'call>): *mut PoseBlock => {
        let blocks = args.write(name.into(), raw, count.div_ceil(BLOCK_JOINTS))?;
        PoseMut::from_floats(blocks.as_flattened_mut(), count)?
    };
    (Settings): *const PoseSettings => match args.optional(name, raw, 1)? {
        Some([given]) => Settings::new()
            .with_sign_rule(given.sign_rule.get("sign_rule")?)
            .with_threshold(given.threshold)?
            .with_backend(given.backend.get("backend")?.get())?,
        _ => Settings::new(),
    };
}

#[inline]
fn read_pose(
    args: &Args,
    name: Label,
    pose: *const PoseBlock,
    joints: usize,
) -> Outcome<PoseRef<'_>> {
    let blocks = args.read(name, pose, joints.div_ceil(BLOCK_JOINTS))?;
    Ok(PoseRef::from_floats(blocks.as_flattened(), joints)?)
}

#[repr(C)]
pub struct PoseSettings {
    pub threshold: f32,
    pub sign_rule: Enum<SignRule>,
    pub backend: Enum<Backend>,
}

#[repr(C)]
pub struct Layer {
    pub mode: Enum<Mode>,
    pub weight: f32,
    pub pose: *const PoseBlock,
    pub mask: *const f32,
    pub joint_count: usize,
    pub clip: *const Clip,
    pub time: f64,
    pub wrap: Enum<Wrap>,
}

impl Layer {
    #[inline(always)]
    fn read<'call>(&self, args: &'call Args, index: usize) -> Outcome<pose::Layer<'call>> {
        let field = |field| Label::Element("layers", index, field);
        let source: Source = match (self.pose.is_null(), self.clip.is_null()) {
            (true, false) => (&args.read(field(".clip"), self.clip, 1)?[0]).into(),
            (false, true) => read_pose(args, field(".pose"), self.pose, self.joint_count)?.into(),
            (true, true) => {
                let pose = field(".pose");
                let neither = format_args!("{pose} is null, and so is its `clip`");
                return Err(Status::BAD_POINTER.because(neither));
            }
            (false, false) => {
                let layer = field("");
                let both = format_args!("{layer} has both a `pose` and a `clip`");
                return Err(Status::BAD_VALUE.because(both));
            }
        };
        let (mode, wrap) = (self.mode.get(field(".mode"))?, self.wrap.get(field(".wrap"))?);
        let layer = pose::Layer::new(mode, source, self.weight).at(self.time, wrap);
        let mask = args.optional(field(".mask"), self.mask, self.joint_count)?;
        Ok(mask.map_or(layer, |mask| layer.with_mask(mask)))
    }
}

impl<'call> List<'call, Layer> {
    #[inline(always)]
    pub(crate) fn read<'list>(
        &self,
        places: &'list mut [MaybeUninit<pose::Layer<'call>>],
    ) -> Outcome<&'list [pose::Layer<'call>]> {
        // Out of line, each layer would be returned through memory and copied, which stalls.
        fill(
            places,
            self.items,
            #[inline(always)]
            |index, layer| layer.read(self.args, index),
        )
    }
}

exports!(
    fn pose_from_transforms(
        settings: Settings,
        transforms @ &joint_count: &[Transform],
        out @ joint_count: PoseMut,
    ) {
        Ok(settings.copy_from_transforms(transforms, out)?)
    }

    fn pose_to_transforms(
        settings: Settings,
        pose @ &joint_count: PoseRef,
        out @ joint_count: &mut [Transform],
    ) {
        Ok(settings.copy_to_transforms(pose, out)?)
    }

    fn pose_joint(pose @ joint_count: PoseRef, joint: usize) -> Transform {
        pose.get(joint).ok_or_else(|| out_of_range("joint", joint, joint_count))
    }

    fn pose_set_joint(pose @ joint_count: PoseMut, joint: usize, transform: &Transform) {
        let mut pose = pose;
        Ok(pose.set(joint, *transform)?)
    }

    fn pose_blend(
        settings: Settings,
        layers @ layer_count: List<Layer>,
        rest: Later<*const PoseBlock>,
        out @ joint_count: PoseMut,
    ) {
        let separate = rest.pointer != PoseRef::from(&out).as_floats().as_ptr().cast();
        let rest = separate.then(|| read_pose(rest.args, rest.name, rest.pointer, joint_count));
        with_list_buffer(layer_count, |places| match rest.transpose()? {
            Some(rest) => Ok(settings.blend(rest, layers.read(places)?, out)?),
            None => Ok(settings.blend_in_place(layers.read(places)?, out)?),
        })
    }

    fn pose_make_additive(
        settings: Settings,
        pose @ &joint_count: PoseRef,
        reference @ &joint_count: PoseRef,
        out @ joint_count: PoseMut,
    ) {
        Ok(settings.make_additive(pose, reference, out)?)
    }
);
