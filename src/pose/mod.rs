//! Skeletal poses: sample, layer, mirror, move and place them in model space.
//!
//! ```
//! use blendlane::Mode;
//! use blendlane::pose::{self, Layer, Pose, Transform};
//!
//! let at = |x| Pose::from_transforms(&[Transform { translation: [x, 0.0, 0.0], ..Transform::IDENTITY }; 67]);
//! let (rest, walk, run) = (at(0.0), at(1.0), at(5.0));
//! let mut out = rest.clone();
//! let layers = [Layer::new(Mode::Absolute, &walk, 0.75), Layer::new(Mode::Absolute, &run, 0.25)];
//! pose::blend(&rest, &layers, &mut out)?;
//! assert_eq!(out.get(0).map(|hips| hips.translation), Some([2.0, 0.0, 0.0]));
//! # Ok::<(), blendlane::Error>(())
//! ```
//!
//! To play clips, start with [`Animator`], which samples, blends and places in one call.
//!
//! Quaternions are `xyzw`, and a transform scales, then rotates, then translates. Nothing that is
//! called per frame allocates.

mod animator;
mod blend;
mod clip;
mod curves;
mod ik;
#[cfg(any(feature = "glam", feature = "mint"))]
mod interop;
mod keys;
pub(crate) mod math;
mod mirror;
mod root_motion;
mod skeleton;
mod skin;
mod storage;
mod transform;
mod transition;

pub use animator::Animator;
pub use blend::{Settings, SignRule, blend, make_additive};
#[doc(inline)]
pub use blendlane_kernels::Axis;
#[doc(inline)]
pub use blendlane_kernels::pose::{Layer, Source, Target, Wrap};
pub use clip::{Clip, CompactClip};
pub(crate) use clip::{Column, Columns, JointColumns, Metadata, Reference};
pub use ik::{Aim, AimIk, Reach, TwoBoneIk};
pub use keys::{Interpolation, KeyTrack, Resampler};
pub use mirror::Mirror;
pub use root_motion::{Facing, RootMotion, RootSettings, RootStep};
pub(crate) use root_motion::{PathTrack, SPAN_FRAMES, Space, StepBlend};
pub use skeleton::{MAX_JOINTS, Skeleton};
pub use skin::Skin;
pub use storage::{Pose, PoseMut, PoseRef};
pub use transform::{Matrix, Transform};
pub(crate) use transition::Offsets;
pub use transition::{CurveTransition, Transition};
