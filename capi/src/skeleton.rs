//! The hierarchy, and the step from local to model space.

use std::ffi::c_char;

use blendlane::pose::{self, Matrix, PoseRef, Transform};

use crate::args::{List, check_length};
use crate::pose::PoseBlock;
use crate::status::Status;

pub const NO_PARENT: i32 = -1;

/// A skeleton, and the lists that its info lends.
pub struct Skeleton {
    pub(crate) own: pose::Skeleton,
    /// The joints', and then the curves'.
    names: Vec<Name>,
    parents: Vec<i32>,
}

// SAFETY: its pointers lead into its own skeleton's heap memory, which never changes.
unsafe impl Send for Skeleton {}

impl Skeleton {
    pub(crate) fn of(own: pose::Skeleton) -> Box<Self> {
        let names = own.names().iter().chain(own.curve_names()).map(|name| Name::of(name));
        let parents = own.parents().iter().map(|parent| parent.map_or(NO_PARENT, |at| at as i32));
        Box::new(Self { names: names.collect(), parents: parents.collect(), own })
    }
}

#[repr(C)]
pub struct Name {
    pub bytes: *const c_char,
    pub count: usize,
}

impl Name {
    pub(crate) fn of(name: &str) -> Self {
        // An empty string's own pointer dangles, which `printf` and `memcmp` may not be given.
        let bytes = if name.is_empty() { c"".as_ptr() } else { name.as_ptr().cast() };
        Self { bytes, count: name.len() }
    }
}

#[repr(C)]
pub struct SkeletonInfo {
    pub names: *const Name,
    pub parents: *const i32,
    pub rest: *const PoseBlock,
    pub joint_count: usize,
    pub curve_names: *const Name,
    pub curve_rest: *const f32,
    pub curve_count: usize,
}

exports!(
    fn skeleton_create(
        names @ &joint_count: List<*const c_char>,
        parents @ &joint_count: &[i32],
        rest @ joint_count: &[Transform],
    ) -> Box<Skeleton> {
        if let Some(joint) = parents.iter().position(|&parent| parent < NO_PARENT) {
            let parent = parents[joint];
            return Err(Status::OUT_OF_RANGE.because(format_args!(
                "the parent of joint {joint} is {parent}, but must be a joint or {NO_PARENT}"
            )));
        }
        let parents: Vec<_> = parents.iter().map(|&parent| parent.try_into().ok()).collect();
        Ok(Skeleton::of(pose::Skeleton::new(names.texts()?, &parents, rest)?))
    }

    fn skeleton_info(skeleton: &Skeleton) -> SkeletonInfo {
        let (names, curve_names) = skeleton.names.split_at(skeleton.own.len());
        Ok(SkeletonInfo {
            names: names.as_ptr(),
            parents: skeleton.parents.as_ptr(),
            rest: skeleton.own.rest().as_floats().as_ptr().cast(),
            joint_count: names.len(),
            curve_names: curve_names.as_ptr(),
            curve_rest: skeleton.own.curve_rest().as_ptr(),
            curve_count: curve_names.len(),
        })
    }

    fn skeleton_find(skeleton: &Skeleton, name: &str) -> usize {
        let found = skeleton.own.find(name);
        found.ok_or_else(|| Status::NOT_FOUND.because(format_args!("no joint is named {name:?}")))
    }

    fn skeleton_mask(skeleton: &Skeleton, joint: usize, out @ joint_count: &mut [f32]) {
        check_length("out", skeleton.own.len(), joint_count)?;
        out.copy_from_slice(&skeleton.own.mask(joint)?);
        Ok(())
    }

    fn skeleton_model_matrices(
        skeleton: &Skeleton,
        pose @ &joint_count: PoseRef,
        out @ joint_count: &mut [Matrix],
    ) {
        Ok(skeleton.own.model_matrices(pose, out)?)
    }

    fn skeleton_model_transforms(
        skeleton: &Skeleton,
        pose @ &joint_count: PoseRef,
        matrices @ &joint_count: &mut [Matrix],
        transforms @ joint_count: &mut [Transform],
    ) {
        Ok(skeleton.own.model_transforms(pose, matrices, transforms)?)
    }

    fn skeleton_skinning_matrices(
        skeleton: &Skeleton,
        pose @ &joint_count: PoseRef,
        inverse_binds @ &joint_count: &[Matrix],
        out @ joint_count: &mut [Matrix],
    ) {
        Ok(skeleton.own.skinning_matrices(pose, inverse_binds, out)?)
    }

    fn skeleton_inverse_rest_matrices(skeleton: &Skeleton, out @ joint_count: &mut [Matrix]) {
        check_length("out", skeleton.own.len(), joint_count)?;
        out.copy_from_slice(&skeleton.own.inverse_rest_matrices()?);
        Ok(())
    }
);
