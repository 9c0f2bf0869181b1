//! Evenly spaced frames, sampled at any time.

use blendlane::pose::{Clip, Settings, Wrap};

use crate::args::{Name, check_length, entry, out_of_range, unknown};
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

    pub(crate) fn of(wrap: Wrap) -> Self {
        if wrap == Wrap::Loop { Self::LOOP } else { Self::CLAMP }
    }

    #[inline]
    pub(crate) fn get(self, name: impl Into<Name>) -> Outcome<Wrap> {
        match self {
            Self::CLAMP => Ok(Wrap::Clamp),
            Self::LOOP => Ok(Wrap::Loop),
            _ => Err(unknown(name, self.0, "BlendlaneWrap")),
        }
    }
}

/// The sizes of a clip or a compact clip.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BlendlaneClipInfo {
    /// The number of joints.
    pub joint_count: usize,
    /// The number of curves.
    pub curve_count: usize,
    /// The number of frames.
    pub frame_count: usize,
    /// All of the memory that it takes.
    pub size_in_bytes: usize,
    /// Frames a second.
    pub rate: f64,
    /// The time from the first frame to the last, which is also the length of one loop.
    pub duration: f64,
    /// The farthest that compacting moved any joint or its skin, in model space. A plain clip has 0.
    pub max_error: f64,
}

/// The `BlendlaneClipInfo` of either type of clip.
macro_rules! info {
    ($clip:expr, $max_error:expr) => {
        BlendlaneClipInfo {
            joint_count: $clip.joint_count(),
            curve_count: $clip.curve_count(),
            frame_count: $clip.frame_count(),
            size_in_bytes: $clip.size_in_bytes(),
            rate: $clip.rate(),
            duration: $clip.duration(),
            max_error: $max_error,
        }
    };
}
pub(crate) use info;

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

/// Makes room for exactly `frame_count` more frames, where a clip would otherwise grow by doubling.
/// It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_reserve(
    clip: *mut BlendlaneClip,
    frame_count: usize,
) -> BlendlaneStatus {
    entry!(|args| Ok(args.get_mut("clip", clip)?.0.reserve(frame_count)?))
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

/// Reads a frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_frame(
    clip: *const BlendlaneClip,
    frame: usize,
    transforms: *mut BlendlaneTransform,
    joint_count: usize,
    curves: *mut f32,
    curve_count: usize,
) -> BlendlaneStatus {
    entry!(|args| {
        let transforms = args.write("transforms", transforms.cast(), joint_count)?;
        let curves = args.write("curves", curves, curve_count)?;
        let clip = &args.get("clip", clip)?.0;
        let found = clip.frame(frame).zip(clip.frame_curves(frame));
        let (pose, values) =
            found.ok_or_else(|| out_of_range("frame", frame, clip.frame_count()))?;
        check_length("curves", values.len(), curve_count)?;
        Settings::new().copy_to_transforms(pose, transforms)?;
        curves.copy_from_slice(values);
        Ok(())
    })
}

/// Reads a clip's sizes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_info(
    clip: *const BlendlaneClip,
    out: *mut BlendlaneClipInfo,
) -> BlendlaneStatus {
    entry!(|args| args.query("clip", clip, out, |clip| Ok(info!(clip.0, 0.0))))
}

/// Makes the last frame equal the first by spreading their difference over the clip, so that it
/// loops without a pop. Extract root motion first, or the travel is spread away too. It allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_clip_close_loop(clip: *mut BlendlaneClip) -> BlendlaneStatus {
    entry!(|args| args.get_mut("clip", clip).map(|clip| clip.0.close_loop()))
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
        Ok(args.get("clip", clip)?.0.sample(time, wrap.get("wrap")?, out)?)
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
        Ok(args.get("clip", clip)?.0.sample_curves(time, wrap.get("wrap")?, out)?)
    })
}
