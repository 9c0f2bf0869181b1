//! Plays a character from a pack: clips and blend spaces in slots, with smooth switches, root motion
//! and events. The game decides what plays.
//!
//! A [`Rig`] is what characters of one pack share. A [`Player`] is one character's state. A
//! [`Stage`] holds a rig and one thread's working memory, and steps and poses players. The manual's
//! `character.md` starts with an example.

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
