//! A character's frame in one call: sample, blend and place.

use std::mem::{self, MaybeUninit};

use blendlane::pose::{Animator, Layer, Matrix};

use crate::args::{Args, Name, entry};
use crate::list_buffer::{FEW, ListBuffer, fill};
use crate::pose::{BlendlaneLayer, BlendlanePoseBlock, BlendlanePoseSettings, read_settings};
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

/// One character of a crowd.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneCharacter {
    /// Its layers.
    pub layers: *const BlendlaneLayer,
    /// How many there are.
    pub layer_count: usize,
}

impl<'call> Args<'call> {
    #[inline(always)]
    fn layers(
        &mut self,
        given: &[BlendlaneLayer],
        places: &'call mut [MaybeUninit<Layer<'call>>],
    ) -> Outcome<&'call [Layer<'call>]> {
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
        layers: *const BlendlaneLayer,
        count: usize,
    ) -> Outcome<(&'call mut Animator, &'call [Layer<'call>])> {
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
    ) -> Outcome<(&'call mut Animator, &'call [&'call [Layer<'call>]])> {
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
        layers.take::<Layer>(FEW)?;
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
    layers: *const BlendlaneLayer,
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
    layers: *const BlendlaneLayer,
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
    layers: *const BlendlaneLayer,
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
