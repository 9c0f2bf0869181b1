//! A character's frame in one call: sample, blend and place.

use std::mem::{self, MaybeUninit};

use blendlane::pose::{Animator, ClipLayer, ClipRef, Matrix};

use crate::args::{Args, Name, entry};
use crate::clip::{BlendlaneClip, BlendlaneWrap};
use crate::compact_clip::BlendlaneCompactClip;
use crate::inputs::BlendlaneMode;
use crate::list_buffer::{FEW, ListBuffer, fill};
use crate::pose::{BlendlanePoseBlock, BlendlanePoseSettings, read_settings};
use crate::skeleton::{BlendlaneMatrix, BlendlaneSkeleton};
use crate::status::{BlendlaneStatus, Outcome};

/// Samples clips, blends them and places the joints in one call. No result depends on an earlier
/// call, so one animator serves every character of its skeleton: make one for each thread. A call
/// for one character with up to 64 layers never allocates. Any other does so only when the animator
/// has not been given as many layers, or as many characters, before.
#[derive(Debug)]
pub struct BlendlaneAnimator {
    animator: Animator,
    layers: ListBuffer,
    characters: ListBuffer,
}

/// One input of an animator. It plays one of `compact_clip`, `clip` and `pose`; the others are null.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneClipLayer {
    /// A relative or additive layer plays differences, from `blendlane_pose_make_additive`.
    pub mode: BlendlaneMode,
    /// The layer's weight.
    pub weight: f32,
    /// The time in the clip. A pose is the same at every time.
    pub time: f64,
    /// What a time outside the clip means.
    pub wrap: BlendlaneWrap,
    /// A compact clip to play.
    pub compact_clip: *const BlendlaneCompactClip,
    /// A plain clip to play.
    pub clip: *const BlendlaneClip,
    /// A ready pose to play.
    pub pose: *const BlendlanePoseBlock,
    /// Null, or a factor of the weight for each joint. Below 0, or NaN, counts as 0.
    pub mask: *const f32,
    /// The joints of `pose` and of `mask`. It is not read if both are null.
    pub joint_count: usize,
}

/// One character of a crowd.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneCharacter {
    /// Its layers.
    pub layers: *const BlendlaneClipLayer,
    /// How many there are.
    pub layer_count: usize,
}

impl BlendlaneClipLayer {
    #[inline(always)]
    fn read<'call>(&self, args: &mut Args<'call>, index: usize) -> Outcome<ClipLayer<'call>> {
        let field = |field| Name::Element("layers", index, field);
        let Self { compact_clip, clip, pose, joint_count, .. } = *self;
        let source: ClipRef = match (compact_clip.is_null(), clip.is_null(), pose.is_null()) {
            (false, true, true) => (&args.get(field(".compact_clip"), compact_clip)?.0).into(),
            (true, false, true) => (&args.get(field(".clip"), clip)?.0).into(),
            (true, true, false) => args.pose(field(".pose"), pose, joint_count)?.into(),
            (true, true, true) => {
                return Err(BlendlaneStatus::BAD_POINTER.because(format_args!(
                    "{} is null, and so are its `clip` and `pose`",
                    field(".compact_clip")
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
        let layer = ClipLayer::new(mode, source, self.weight).at(self.time, wrap);
        let mask = args.mask(field(".mask"), self.mask, joint_count)?;
        Ok(mask.map_or(layer, |mask| layer.with_mask(mask)))
    }
}

impl<'call> Args<'call> {
    #[inline(always)]
    fn layers(
        &mut self,
        given: &[BlendlaneClipLayer],
        places: &'call mut [MaybeUninit<ClipLayer<'call>>],
    ) -> Outcome<&'call [ClipLayer<'call>]> {
        // Out of line, each layer would be returned through memory and copied, which stalls.
        fill(
            places,
            given,
            #[inline(always)]
            |index, layer| layer.read(self, index),
        )
    }

    /// Borrows an animator as the last output, and then one character's layers.
    #[inline(always)]
    fn character(
        &mut self,
        animator: *mut BlendlaneAnimator,
        layers: *const BlendlaneClipLayer,
        count: usize,
    ) -> Outcome<(&'call mut Animator, &'call [ClipLayer<'call>])> {
        let own = self.get_mut("animator", animator)?;
        let given = self.read("layers", layers, count)?;
        Ok((&mut own.animator, self.layers(given, own.layers.take(count)?)?))
    }

    /// As `character`, for many.
    fn crowd(
        &mut self,
        animator: *mut BlendlaneAnimator,
        characters: *const BlendlaneCharacter,
        count: usize,
    ) -> Outcome<(&'call mut Animator, &'call [&'call [ClipLayer<'call>]])> {
        let own = self.get_mut("animator", animator)?;
        let given = self.read("characters", characters, count)?;
        let layers_of = |args: &mut Self, character, one: &BlendlaneCharacter| {
            args.read(
                Name::Element("characters", character, ".layers"),
                one.layers,
                one.layer_count,
            )
        };
        let mut total = 0usize;
        for (character, one) in given.iter().enumerate() {
            total = total.saturating_add(layers_of(self, character, one)?.len());
        }
        let mut unused = own.layers.take(total)?;
        let characters = fill(own.characters.take(count)?, given, |character, one| {
            let given = layers_of(self, character, one)?;
            let places;
            (places, unused) = mem::take(&mut unused).split_at_mut(given.len());
            self.layers(given, places)
                .map_err(|failure| failure.within(Name::Element("characters", character, "")))
        })?;
        Ok((&mut own.animator, characters))
    }
}

/// Makes an animator with a copy of the skeleton's hierarchy and rest pose, and default settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_create(
    skeleton: *const BlendlaneSkeleton,
    out: *mut *mut BlendlaneAnimator,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let animator = Animator::new(&args.get("skeleton", skeleton)?.0);
        let mut layers = ListBuffer::default();
        layers.take::<ClipLayer>(FEW)?;
        Ok(BlendlaneAnimator { animator, layers, characters: ListBuffer::default() })
    }))
}

/// Frees an animator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_destroy(animator: *mut BlendlaneAnimator) {
    entry!(|args| args.destroy(animator));
}

/// Sets the threshold, the sign rule and the back end. Null stands for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_set_settings(
    animator: *mut BlendlaneAnimator,
    settings: *const BlendlanePoseSettings,
) -> BlendlaneStatus {
    entry!(|args| {
        let animator = &mut args.get_mut("animator", animator)?.animator;
        let settings = read_settings(args, settings)?;
        animator.set_sign_rule(settings.sign_rule());
        animator.set_threshold(settings.threshold())?;
        Ok(animator.set_backend(settings.backend())?)
    })
}

/// Writes the blended pose in local space, to change further.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_local_pose(
    animator: *mut BlendlaneAnimator,
    layers: *const BlendlaneClipLayer,
    layer_count: usize,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        let (animator, layers) = args.character(animator, layers, layer_count)?;
        Ok(animator.local_pose(layers, out)?)
    })
}

/// Writes each joint's matrix in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_model_matrices(
    animator: *mut BlendlaneAnimator,
    layers: *const BlendlaneClipLayer,
    layer_count: usize,
    matrices: *mut BlendlaneMatrix,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let matrices = args.write("matrices", matrices.cast(), joint_count)?;
        let (animator, layers) = args.character(animator, layers, layer_count)?;
        Ok(animator.model_matrices(layers, matrices)?)
    })
}

/// Writes each joint's model matrix times its inverse bind matrix, ready for skinning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_skinning_matrices(
    animator: *mut BlendlaneAnimator,
    layers: *const BlendlaneClipLayer,
    layer_count: usize,
    inverse_binds: *const BlendlaneMatrix,
    matrices: *mut BlendlaneMatrix,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let matrices = args.write("matrices", matrices.cast(), joint_count)?;
        let (animator, layers) = args.character(animator, layers, layer_count)?;
        let binds = args.read("inverse_binds", inverse_binds.cast::<Matrix>(), joint_count)?;
        Ok(animator.skinning_matrices(layers, binds, matrices)?)
    })
}

/// Writes the model matrices of many characters end to end. It gives the bits of a call for each,
/// and is faster since it prefetches the next one's frames and output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_crowd_matrices(
    animator: *mut BlendlaneAnimator,
    characters: *const BlendlaneCharacter,
    character_count: usize,
    matrices: *mut BlendlaneMatrix,
    matrix_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let matrices = args.write("matrices", matrices.cast(), matrix_count)?;
        let (animator, characters) = args.crowd(animator, characters, character_count)?;
        Ok(animator.crowd_matrices(characters, matrices)?)
    })
}

/// As `blendlane_animator_crowd_matrices`, for skinning. All share the inverse bind matrices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_animator_crowd_skinning_matrices(
    animator: *mut BlendlaneAnimator,
    characters: *const BlendlaneCharacter,
    character_count: usize,
    inverse_binds: *const BlendlaneMatrix,
    joint_count: usize,
    matrices: *mut BlendlaneMatrix,
    matrix_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let matrices = args.write("matrices", matrices.cast(), matrix_count)?;
        let (animator, characters) = args.crowd(animator, characters, character_count)?;
        let binds = args.read("inverse_binds", inverse_binds.cast::<Matrix>(), joint_count)?;
        Ok(animator.crowd_skinning_matrices(characters, binds, matrices)?)
    })
}
