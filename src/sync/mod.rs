//! Keeps looping clips in step by their events, so that a walk blends into a run with the same
//! foot on the ground.
//!
//! A [`Syncable`] event has a hash. A [`Track`] holds one clip's events, and a [`Group`] gives the
//! time at which to sample each of its clips. A track also plays by itself, as a loop or once. Times
//! are seconds. `docs/sync.md` has examples.

mod event;
mod group;
mod marks;
mod playhead;
mod position;
mod roster;
mod saved;
mod step;
mod track;

// What playing never changes is shared, so that a snapshot copies only plain numbers.
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
pub(crate) use alloc::sync::Arc as Shared;

pub use event::{Event, Syncable, TwoStringEvent, hash};
pub use group::{ClipId, Group};
pub use step::{Crossings, Step};
pub use track::{Direction, Segment, Track};
