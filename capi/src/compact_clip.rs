//! Clips in a few bytes a joint a frame.

use blendlane::pose::CompactClip;

use crate::args::entry;
use crate::clip::{BlendlaneClip, BlendlaneClipInfo, BlendlaneWrap, info};
use crate::pose::BlendlanePoseBlock;
use crate::skeleton::BlendlaneSkeleton;
use crate::status::BlendlaneStatus;

/// A clip to ship: each value takes only the bits that keep it within an error bound, and what never
/// changes is stored once. An animator plays it fastest.
#[derive(Debug)]
pub struct BlendlaneCompactClip(pub(crate) CompactClip);

/// Compacts `clip` to within 1/10,000 of the size of `skeleton`, which is about 0.2 mm on a person.
/// The result cannot be edited, so extract root motion and close the loop first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_compact_clip_create(
    clip: *const BlendlaneClip,
    skeleton: *const BlendlaneSkeleton,
    out: *mut *mut BlendlaneCompactClip,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |args| {
        let (clip, skeleton) = (&args.get("clip", clip)?.0, &args.get("skeleton", skeleton)?.0);
        Ok(BlendlaneCompactClip(CompactClip::new(clip, skeleton)?))
    }))
}

/// Frees a compact clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_compact_clip_destroy(clip: *mut BlendlaneCompactClip) {
    entry!(|args| args.destroy(clip));
}

/// Reads a compact clip's sizes and error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_compact_clip_info(
    clip: *const BlendlaneCompactClip,
    out: *mut BlendlaneClipInfo,
) -> BlendlaneStatus {
    entry!(|args| args.query("clip", clip, out, |clip| Ok(info!(clip.0, clip.0.max_error().into()))))
}

/// Writes the pose at `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_compact_clip_sample(
    clip: *const BlendlaneCompactClip,
    time: f64,
    wrap: BlendlaneWrap,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        Ok(args.get("clip", clip)?.0.sample(time, wrap.get("wrap")?, out)?)
    })
}

/// Writes the curves at `time`. They are stored exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_compact_clip_sample_curves(
    clip: *const BlendlaneCompactClip,
    time: f64,
    wrap: BlendlaneWrap,
    out: *mut f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out, curve_count)?;
        Ok(args.get("clip", clip)?.0.sample_curves(time, wrap.get("wrap")?, out)?)
    })
}
