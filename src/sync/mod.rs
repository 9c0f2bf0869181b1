//! Keeps looping clips in step by their events, so that a walk blends into a run with the same
//! foot on the ground.
//!
//! A [`Syncable`] event has a hash. A [`Track`] holds one clip's events, and a [`Group`] gives the
//! time at which to sample each of its clips. A track also plays by itself, as a loop or once. Times
//! are seconds.
//!
//! ```
//! use blendlane::sync::{Event, Group, Track, TwoStringEvent};
//!
//! let left = TwoStringEvent::new("Left").with_mirror_subject("Right");
//! let right = TwoStringEvent::new("Right").with_mirror_subject("Left");
//! let run = Track::new(1.0, [Event::new(0.0, &left), Event::new(0.5, &right)])?;
//! let walk = Track::new(2.0, [Event::new(0.25, &right), Event::new(1.0, &left)])?;
//!
//! let mut group = Group::new();
//! let run = group.join(&run, false, 1.0)?;
//! let walk = group.join(&walk, false, 0.0)?;
//! group.step(0.5)?;
//!
//! // Both have just put the right foot down.
//! assert_eq!((group.time(run)?, group.time(walk)?), (0.5, 0.25));
//! # Ok::<(), blendlane::Error>(())
//! ```

mod event;
mod group;
mod marks;
mod member;
mod members;
mod position;
mod saved;
mod step;
mod track;

pub use event::{Event, Syncable, TwoStringEvent, hash};
pub use group::{ClipId, Group};
pub use step::{Crossings, Step};
pub use track::{Direction, Segment, Track};
