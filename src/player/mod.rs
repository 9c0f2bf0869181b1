//! Plays a character from a pack: clips and blend spaces in slots, with smooth switches, root motion
//! and events. The game decides what plays.
//!
//! A [`Rig`] is what characters of one pack share. A [`Player`] is one character's state. A
//! [`Stage`] holds a rig and one thread's working memory, and steps and poses players.
//!
//! ```
//! use blendlane::pack::Pack;
//! use blendlane::player::{Rig, Stage};
//!
//! # let bytes = include_bytes!("../../tests/pack/builtin-1.blendlane");
//! let rig = Rig::new(Pack::from_bytes(bytes)?);
//! let (body, walk, joints) = (rig.body(), rig.clip("walk")?, rig.skeleton().len());
//! let mut stage = Stage::new(rig);
//! let (mut hero, mut matrices) = (stage.spawn(), vec![Default::default(); joints]);
//!
//! hero.play(body, walk, 0.2)?;
//! let step = stage.step(&mut hero, 1.1)?;
//! assert_eq!((step.root().translation()[2].round(), step.events().len()), (132.0, 2));
//! stage.model_matrices(&[&hero], &mut matrices, joints)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clips;
mod commands;
mod events;
mod handles;
mod partners;
mod posing;
mod rig;
mod saved;
mod slot;
mod space;
mod stage;
mod stride;
mod switch;

pub use commands::Player;
pub use events::{Fired, Phase};
pub use handles::{Motion, Playback, Slot};
pub use rig::{Rig, RigError};
pub use stage::{Stage, Step};
