//! One file that a game ships: a skeleton, its skins, and named compact clips with their curves,
//! root motion and sync events.
//!
//! `blendlane pack` and the `blendlane-import` crate make packs from motion files. A pack loads
//! from a byte slice of any alignment, and is the same bytes on every platform.
//!
//! ```
//! use blendlane::pack::Pack;
//! use blendlane::pose::{Clip, CompactClip, Skeleton, Transform};
//!
//! let skeleton = Skeleton::new(["hips"], &[None], &[Transform::IDENTITY])?;
//! let mut idle = Clip::new(1, 1, 30.0)?;
//! idle.push_frame(&[Transform::IDENTITY], &[0.5])?;
//! idle.set_name("idle");
//! idle.set_curves([("Smile", 0.0)])?;
//!
//! let mut pack = Pack::new(skeleton)?;
//! pack.push(CompactClip::new(&idle, pack.skeleton())?)?;
//! let file = pack.to_bytes();
//!
//! let loaded = Pack::from_bytes(&file)?;
//! assert_eq!(loaded.clip("idle").map(|idle| idle.curve_names()), Some(&["Smile".into()][..]));
//! # Ok::<(), blendlane::pack::Error>(())
//! ```

pub(crate) mod bytes;
mod contents;
mod error;
mod format;
mod keys;
mod root_motion;

pub use contents::Pack;
pub use error::Error;
pub use format::MAGIC;
