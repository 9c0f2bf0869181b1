//! Blends many animation inputs into few outputs with SIMD, with the same bits on every CPU.
//!
//! A **channel** is one animated value. Each of its inputs has a [`Mode`], a value and a weight.
//!
//! # Where to start
//!
//! | to | use | in the manual |
//! |---|---|---|
//! | blend inputs that feed other channels on every frame | [`Accumulator`] | `channels.md` |
//! | blend inputs that always feed the same channels | [`Plan`] | `channels.md` |
//! | build a timeline whose tracks come and go | [`Blender`], [`ease`] | `timeline.md` |
//! | play a character or a crowd | [`player`] | `character.md` |
//! | pose a skeleton from your own weights and times | [`pose::Animator`] | `poses.md` |
//! | turn a speed or a direction into clips' weights | [`BlendSpace`] | `poses.md` |
//! | hide a switch of motion | [`pose::Transition`] | `poses.md` |
//! | plant a foot, or look at a point | [`pose::TwoBoneIk`], [`pose::AimIk`] | `ik.md` |
//! | keep looping clips in step | [`sync::Group`] | `sync.md` |
//! | save and load a skeleton with its clips | [`pack::Pack`] | `packs.md` |
//!
//! The manual is in the `docs` folder of this crate's source. To read BVH, glTF and CSV motion
//! files, use the `blendlane-import` crate.
//!
//! A call that gets bad input returns an [`Error`] and changes nothing. A steady frame allocates
//! nothing.
//!
//! # Features
//!
//! - `std` (default): without it the crate is `no_std`, and needs only `alloc`.
//! - `csv`: the `csv` module, which writes and reads poses as tables.
//! - `glam`, `mint`: conversions between [`pose::Transform`] and those crates' types.
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[macro_use]
extern crate blendlane_kernels;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod macros;

mod blend_space;
pub mod blender;
mod channels;
#[cfg(feature = "csv")]
pub mod csv;
pub mod ease;
mod owner;
pub mod pack;
pub mod player;
pub mod pose;
pub mod sync;

pub use blend_space::BlendSpace;
pub use blender::Blender;
use blendlane_kernels::error;
#[doc(inline)]
pub use blendlane_kernels::error::{Error, LayerFault, RestoreFault};
#[doc(inline)]
pub use blendlane_kernels::{Backend, MAX_CHANNELS, Mode, Order, Weights};
pub use channels::{Accumulator, Angle, Discrete, Kind, Plan, Rotation, Scratch};

/// Runs the Rust in the README and the manual as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/blend-rule.md")]
    struct BlendRule;
    #[doc = include_str!("../docs/channels.md")]
    struct Channels;
    #[doc = include_str!("../docs/timeline.md")]
    struct Timeline;
    #[doc = include_str!("../docs/poses.md")]
    struct Poses;
    #[doc = include_str!("../docs/character.md")]
    struct Character;
    #[doc = include_str!("../docs/ik.md")]
    struct Ik;
    #[doc = include_str!("../docs/sync.md")]
    struct Sync;
    #[doc = include_str!("../docs/packs.md")]
    struct Packs;
    #[cfg(feature = "csv")]
    #[doc = include_str!("../docs/csv.md")]
    struct Csv;
}
