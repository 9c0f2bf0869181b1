//! Evenly spaced frames, sampled at any time.

use blendlane::pose::{Clip, Wrap};

use crate::args::{entry, unknown};
use crate::library::BlendlaneBackend;
use crate::pose::{BlendlanePoseBlock, BlendlaneTransform};
use crate::status::{BlendlaneStatus, Outcome};

/// Evenly spaced frames of a pose and of any scalar curves. Frame `k` is at time `k / rate`.
#[derive(Debug)]
pub struct BlendlaneClip(pub(crate) Clip);

/// What a time outside a clip means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneWrap(u32);

impl BlendlaneWrap {
    /// The first or last frame holds.
    pub const CLAMP: Self = Self(0);
    /// The clip repeats both ways. Its last frame stands for its first.
    pub const LOOP: Self = Self(1);

    pub(crate) fn get(self) -> Outcome<Wrap> {
        match self {
            Self::CLAMP => Ok(Wrap::Clamp),
            Self::LOOP => Ok(Wrap::Loop),
            _ => Err(unknown("wrap", self.0, "BlendlaneWrap")),
        }
    }
}

/// Makes a clip with no frames yet, at `rate` frames a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_create(
    joint_count: usize,
    curve_count: usize,
    rate: f64,
    out: *mut *mut BlendlaneClip,
) -> BlendlaneStatus {
    entry!(|args| args.create(out, |_| Ok(BlendlaneClip(Clip::new(
        joint_count,
        curve_count,
        rate
    )?))))
}

/// Frees a clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_destroy(clip: *mut BlendlaneClip) {
    entry!(|args| args.destroy(clip));
}

/// Chooses the back end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_set_backend(
    clip: *mut BlendlaneClip,
    backend: BlendlaneBackend,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("clip", clip)?.0.set_backend(backend.get()?)?))
}

/// Appends a frame in local space. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_push_frame(
    clip: *mut BlendlaneClip,
    transforms: *const BlendlaneTransform,
    joint_count: usize,
    curves: *const f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let clip = &mut args.get_mut("clip", clip)?.0;
        let transforms = args.read("transforms", transforms.cast(), joint_count)?;
        Ok(clip.push_frame(transforms, args.read("curves", curves, curve_count)?)?)
    })
}

/// Makes the last frame equal the first by spreading their difference over the clip, so that it
/// loops without a pop. Extract root motion first, or the travel is spread away too. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_close_loop(clip: *mut BlendlaneClip) -> BlendlaneStatus {
    entry!(|args| args.get_mut("clip", clip).map(|clip| clip.0.close_loop()))
}

/// The time from the first frame to the last, which is also the length of one loop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_duration(
    clip: *const BlendlaneClip,
    out: *mut f64,
) -> BlendlaneStatus {
    entry!(|args| args.answer(out, |args| Ok(args.get("clip", clip)?.0.duration())))
}

/// Writes the pose at `time`: a frame exactly, or a blend of two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_sample(
    clip: *const BlendlaneClip,
    time: f64,
    wrap: BlendlaneWrap,
    out: *mut BlendlanePoseBlock,
    joint_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.pose_mut("out", out, joint_count)?;
        Ok(args.get("clip", clip)?.0.sample(time, wrap.get()?, out)?)
    })
}

/// Writes the curves at `time`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_sample_curves(
    clip: *const BlendlaneClip,
    time: f64,
    wrap: BlendlaneWrap,
    out: *mut f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let out = args.write("out", out, curve_count)?;
        Ok(args.get("clip", clip)?.0.sample_curves(time, wrap.get()?, out)?)
    })
}
