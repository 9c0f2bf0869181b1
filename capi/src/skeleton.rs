//! The hierarchy, and the step from local to model space.

use std::ffi::c_char;

use blendlane::Error;
use blendlane::pose::{Axis, MAX_JOINTS, Matrix, Skeleton};

use crate::args::{Name, check_length, entry, unknown};
use crate::library::BlendlaneBackend;
use crate::pose::{BlendlanePoseBlock, BlendlaneTransform};
use crate::status::{BlendlaneStatus, Outcome};

/// The most joints in a skeleton or a clip.
pub const BLENDLANE_MAX_JOINTS: usize = 65535;
const _: () = assert!(BLENDLANE_MAX_JOINTS == MAX_JOINTS);

/// The parent of a root.
pub const BLENDLANE_NO_PARENT: i32 = -1;

/// Named joints, their parents, and the rest pose.
#[derive(Debug)]
pub struct BlendlaneSkeleton(pub(crate) Skeleton);

/// A 4x4 matrix, for column vectors.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneMatrix {
    /// The last column holds the translation.
    pub columns: [[f32; 4]; 4],
}

// Pointers to one are cast to the other.
const _: fn(BlendlaneMatrix) -> Matrix = |matrix| matrix.columns;

/// An axis of model space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneAxis(u32);

impl BlendlaneAxis {
    /// The first.
    pub const X: Self = Self(0);
    /// The second.
    pub const Y: Self = Self(1);
    /// The third.
    pub const Z: Self = Self(2);

    pub(crate) fn of(axis: Axis) -> Self {
        Self(axis.index() as u32)
    }

    pub(crate) fn get(self, name: impl Into<Name>) -> Outcome<Axis> {
        match self {
            Self::X => Ok(Axis::X),
            Self::Y => Ok(Axis::Y),
            Self::Z => Ok(Axis::Z),
            _ => Err(unknown(name, self.0, "BlendlaneAxis")),
        }
    }
}

/// Makes a skeleton. Joints may come in any order, with any number of roots, and `rest` is in local
/// space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_create(
    names: *const *const c_char,
    parents: *const i32,
    rest: *const BlendlaneTransform,
    joint_count: usize,
    out: *mut *mut BlendlaneSkeleton,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        if joint_count > MAX_JOINTS {
            let limit = MAX_JOINTS;
            return Err(Error::TooMany { what: "joints", count: joint_count, limit }.into());
        }
        let names = args.texts("names", names, joint_count)?;
        let parents = args.read("parents", parents, joint_count)?.iter().enumerate();
        let parents = parents.map(|(joint, &parent)| parent_of(joint, parent));
        let parents = parents.collect::<Outcome<Vec<_>>>()?;
        let rest = args.read("rest", rest.cast(), joint_count)?;
        Ok(BlendlaneSkeleton(Skeleton::new(names, &parents, rest)?))
    }))
}

fn parent_of(joint: usize, parent: i32) -> Outcome<Option<usize>> {
    if parent < BLENDLANE_NO_PARENT {
        return Err(BlendlaneStatus::OUT_OF_RANGE.because(format_args!(
            "the parent of joint {joint} is {parent}, but must be a joint or {BLENDLANE_NO_PARENT}"
        )));
    }
    Ok(usize::try_from(parent).ok())
}

/// Frees a skeleton. What was made from it stays usable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_destroy(skeleton: *mut BlendlaneSkeleton) {
    entry!(|args| args.destroy(skeleton));
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_set_backend(
    skeleton: *mut BlendlaneSkeleton,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("skeleton", skeleton)?.0.set_backend(backend.get()?)?))
}

/// Writes a mask that is 1 for `joint` and all below it, and 0 elsewhere. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_mask(
    skeleton: *const BlendlaneSkeleton,
    joint: usize,
    out: *mut f32,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out, joint_count)?;
        let skeleton = &args.get("skeleton", skeleton)?.0;
        check_length("out", skeleton.len(), joint_count)?;
        out.copy_from_slice(&skeleton.mask(joint)?);
        Ok(())
    })
}

/// Writes each joint's matrix in model space. These are exact under any scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_model_matrices(
    skeleton: *const BlendlaneSkeleton,
    pose: *const BlendlanePoseBlock,
    out: *mut BlendlaneMatrix,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out.cast(), joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        Ok(args.get("skeleton", skeleton)?.0.model_matrices(pose, out)?)
    })
}

/// Writes each joint's transform in model space, and its matrix too, since exact positions need it.
/// No transform can hold the shear that a non-uniform scale above a turned joint makes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_model_transforms(
    skeleton: *const BlendlaneSkeleton,
    pose: *const BlendlanePoseBlock,
    matrices: *mut BlendlaneMatrix,
    transforms: *mut BlendlaneTransform,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let matrices = args.write("matrices", matrices.cast(), joint_count)?;
        let transforms = args.write("transforms", transforms.cast(), joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        Ok(args.get("skeleton", skeleton)?.0.model_transforms(pose, matrices, transforms)?)
    })
}

/// Writes each joint's model matrix times its inverse bind matrix, ready for skinning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_skinning_matrices(
    skeleton: *const BlendlaneSkeleton,
    pose: *const BlendlanePoseBlock,
    inverse_binds: *const BlendlaneMatrix,
    out: *mut BlendlaneMatrix,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out.cast(), joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        let inverse_binds = args.read("inverse_binds", inverse_binds.cast(), joint_count)?;
        Ok(args.get("skeleton", skeleton)?.0.skinning_matrices(pose, inverse_binds, out)?)
    })
}

/// Writes the inverse bind matrices of a mesh that was bound in the rest pose. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_inverse_rest_matrices(
    skeleton: *const BlendlaneSkeleton,
    out: *mut BlendlaneMatrix,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out.cast::<Matrix>(), joint_count)?;
        let skeleton = &args.get("skeleton", skeleton)?.0;
        check_length("out", skeleton.len(), joint_count)?;
        out.copy_from_slice(&skeleton.inverse_rest_matrices()?);
        Ok(())
    })
}
