//! The hierarchy, and the step from local to model space.

use std::ffi::c_char;

use blendlane::pose::{Axis, MAX_JOINTS, Matrix, Skeleton};

use crate::args::{Name, check_limit, entry, unknown};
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

/// A name that an object holds, for as long as it lives. It is UTF-8, and does not end in NUL.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneName {
    /// The text.
    pub bytes: *const c_char,
    /// Its length.
    pub count: usize,
}

impl BlendlaneName {
    pub(crate) fn of(name: &str) -> Self {
        // An empty string's own pointer dangles, which `printf` and `memcmp` may not be given.
        let bytes = if name.is_empty() { c"".as_ptr() } else { name.as_ptr().cast() };
        Self { bytes, count: name.len() }
    }
}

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
        check_limit("joints", joint_count, MAX_JOINTS)?;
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

/// The number of joints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_joint_count(
    skeleton: *const BlendlaneSkeleton,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.query("skeleton", skeleton, out, |skeleton| Ok(skeleton.0.len())))
}

/// Writes each joint's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_names(
    skeleton: *const BlendlaneSkeleton,
    out: *mut BlendlaneName,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args.list(out, joint_count, |args| {
        Ok(args.get("skeleton", skeleton)?.0.names().iter().map(|name| BlendlaneName::of(name)))
    }))
}

/// Writes each joint's parent, or `BLENDLANE_NO_PARENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_parents(
    skeleton: *const BlendlaneSkeleton,
    out: *mut i32,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args.list(out, joint_count, |args| {
        let parents = args.get("skeleton", skeleton)?.0.parents().iter();
        Ok(parents.map(|parent| parent.map_or(BLENDLANE_NO_PARENT, |joint| joint as i32)))
    }))
}

/// Writes each joint's rest transform, in local space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_rest(
    skeleton: *const BlendlaneSkeleton,
    out: *mut BlendlaneTransform,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args.list(out.cast(), joint_count, |args| {
        Ok(args.get("skeleton", skeleton)?.0.rest().iter())
    }))
}

/// The first joint with exactly this name, by a linear search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_find(
    skeleton: *const BlendlaneSkeleton,
    name: *const c_char,
    out: *mut usize,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| {
        let (skeleton, name) = (&args.get("skeleton", skeleton)?.0, args.text("name", name)?);
        skeleton.find(name).ok_or_else(|| {
            BlendlaneStatus::NOT_FOUND.because(format_args!("no joint is named {name:?}"))
        })
    }))
}

/// Writes a mask that is 1 for `joint` and all below it, and 0 elsewhere. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_skeleton_mask(
    skeleton: *const BlendlaneSkeleton,
    joint: usize,
    out: *mut f32,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| args
        .list(out, joint_count, |args| { Ok(args.get("skeleton", skeleton)?.0.mask(joint)?) }))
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
    entry!(|args| args.list(out.cast(), joint_count, |args| {
        Ok(args.get("skeleton", skeleton)?.0.inverse_rest_matrices()?)
    }))
}
