//! Swapping left and right.

use blendlane::pose::Mirror;

use crate::args::entry;
use crate::pose::BlendlanePoseBlock;
use crate::skeleton::{BlendlaneAxis, BlendlaneSkeleton};
use crate::status::BlendlaneStatus;

/// Mirrors poses of one skeleton. Each joint takes its partner's change from the rest pose,
/// reflected in model space, so bone roll does not matter.
#[derive(Debug)]
pub struct BlendlaneMirror(Mirror);

/// Two joints that swap in a mirror.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneJointPair {
    /// The index of one.
    pub left: usize,
    /// The index of the other.
    pub right: usize,
}

/// Makes a mirror. A joint that is in no pair is its own partner. `across` is the axis that runs
/// from side to side in the rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_mirror_create(
    skeleton: *const BlendlaneSkeleton,
    pairs: *const BlendlaneJointPair,
    pair_count: usize,
    across: BlendlaneAxis,
    out: *mut *mut BlendlaneMirror,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let skeleton = &args.get("skeleton", skeleton)?.0;
        let pairs = args.read("pairs", pairs, pair_count)?;
        let pairs: Vec<_> = pairs.iter().map(|pair| (pair.left, pair.right)).collect();
        Ok(BlendlaneMirror(Mirror::new(skeleton, &pairs, across.get("across")?)?))
    }))
}

/// Frees a mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_mirror_destroy(mirror: *mut BlendlaneMirror) {
    entry!(|args| args.destroy(mirror));
}

/// Writes the mirror image of `pose`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_mirror_apply(
    mirror: *const BlendlaneMirror,
    pose: *const BlendlanePoseBlock,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        let pose = args.pose("pose", pose, joint_count)?;
        Ok(args.get("mirror", mirror)?.0.apply(pose, out)?)
    })
}
