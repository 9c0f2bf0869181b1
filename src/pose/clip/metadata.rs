//! What it takes to play a clip besides its frames. Both types of clip have it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{self as kernels, Moment, Target};

use super::{Clip, CompactClip, Reference};
use crate::Error;
use crate::error::{check_finite, check_length, check_limit, check_positive};
use crate::pose::curves::Curves;
use crate::pose::{Pose, PoseMut, RootMotion, Wrap};
use crate::sync::{Event, Track};

#[derive(Clone, Debug)]
pub(crate) struct Metadata {
    pub name: String,
    pub wrap: Wrap,
    pub source_rate: f64,
    pub curves: Curves,
    pub root_motion: Option<Box<RootMotion>>,
    pub reference: Option<Box<Reference>>,
    pub events: Vec<Event>,
}

impl Metadata {
    /// For a clip with no name, curves, root motion or events, which plays once.
    pub fn new(source_rate: f64) -> Self {
        let (name, curves, root_motion, reference, events) = Default::default();
        Self { name, wrap: Wrap::Clamp, source_rate, curves, root_motion, reference, events }
    }

    /// Refuses what does not fit a clip of this size, or could not be stored.
    pub fn check(&self, joints: usize, frames: usize, rate: f64) -> Result<(), Error> {
        let duration = frames.saturating_sub(1) as f64 / rate;
        check_finite("duration", duration)?;
        check_positive("source_rate", self.source_rate)?;
        check_limit("bytes in a name", self.name.len(), u32::MAX as usize)?;
        check_events(&self.events, duration)?;
        self.root_motion.iter().try_for_each(|motion| motion.check_fits(joints, frames, rate))
    }

    pub fn heap_bytes(&self) -> usize {
        let root_motion = self.root_motion.as_deref().map_or(0, RootMotion::size_in_bytes);
        let reference = self.reference.as_deref().map_or(0, Reference::size_in_bytes);
        let events = size_of_val(&*self.events);
        self.name.len() + self.curves.heap_bytes() + root_motion + reference + events
    }
}

pub(super) fn check_events(events: &[Event], duration: f64) -> Result<(), Error> {
    check_limit("events", events.len(), u32::MAX as usize)?;
    let mut times = events.iter().map(Event::time).enumerate();
    let outside = times.find(|(_, time)| !(0.0..=duration).contains(time));
    outside.map_or(Ok(()), |(index, time)| Err(Error::EventOutsideClip { index, time, duration }))
}

/// The calls that read a clip, for a type with `poses`, `metadata` and `curves_between`.
macro_rules! readable_clip {
    ($clip:ident) => {
        impl $clip {
            /// Its name, by which a pack finds it.
            pub fn name(&self) -> &str {
                &self.metadata.name
            }

            /// The number of joints.
            pub fn joint_count(&self) -> usize {
                self.poses.joints()
            }

            /// The number of curves.
            pub fn curve_count(&self) -> usize {
                self.curve_names().len()
            }

            /// The number of frames.
            pub fn frame_count(&self) -> usize {
                self.poses.count()
            }

            /// Frames a second.
            pub fn rate(&self) -> f64 {
                self.poses.rate
            }

            /// The rate of its source, if it was sampled at another. By default it is its own.
            pub fn source_rate(&self) -> f64 {
                self.metadata.source_rate
            }

            /// Seconds from the first frame to the last, which is also the length of one loop.
            pub fn duration(&self) -> f64 {
                self.frame_count().saturating_sub(1) as f64 / self.rate()
            }

            /// Whether it is meant to loop.
            pub fn wrap(&self) -> Wrap {
                self.metadata.wrap
            }

            /// Its weight for each joint, such as 0 for those that it leaves alone. Every layer
            /// that plays the clip is masked by it.
            pub fn mask(&self) -> &[f32] {
                self.poses.mask.weights()
            }

            /// Whether a track keeps each frame's value until the next frame.
            pub fn is_held(&self, target: Target) -> bool {
                self.poses.held.contains(target)
            }

            /// The name of each curve.
            pub fn curve_names(&self) -> &[String] {
                &self.metadata.curves.names
            }

            /// The value of each curve when no clip sets it, such as a morph target's default.
            pub fn curve_rest(&self) -> &[f32] {
                &self.metadata.curves.rest
            }

            /// The travel that was taken out of it, if it plays in place.
            pub fn root_motion(&self) -> Option<&RootMotion> {
                self.metadata.root_motion.as_deref()
            }

            /// If it is [additive](Clip::make_additive), the pose and curves that its
            /// frames are differences from.
            pub fn reference(&self) -> Option<(&Pose, &[f32])> {
                self.metadata.reference.as_deref().map(|from| (&from.pose, &from.curves[..]))
            }

            /// Its events. Footfalls have the [`hash`](crate::sync::hash) of `left` or `right`.
            pub fn events(&self) -> &[Event] {
                &self.metadata.events
            }

            /// Its events as a track, to step alone or in a [`Group`](crate::sync::Group). The
            /// track of a single frame lasts for that frame.
            ///
            /// # Errors
            /// Those of [`Track::new`].
            pub fn track(&self) -> Result<Track, Error> {
                let duration = self.duration().max(1.0 / self.rate());
                Track::new(duration, self.events().iter().copied())
            }

            /// Every joint at `time` seconds, whatever the mask: a frame, or a blend of two with
            /// rotations going the short way.
            ///
            /// # Errors
            /// A time that is not finite, a pose of the wrong size, or a clip with no frames.
            #[inline]
            pub fn sample<'a>(
                &self,
                time: f64,
                wrap: Wrap,
                out: impl Into<PoseMut<'a>>,
            ) -> Result<(), Error> {
                let moment = Moment::locate("time", time, wrap, self.rate(), self.frame_count())?;
                let Moment { frame, share, .. } = moment;
                kernels::sample(Cpu::best(), self.into(), frame as u32, share as f32, out.into().0)
            }

            /// Its curves at `time` seconds, in its own order.
            ///
            /// # Errors
            /// A time that is not finite, a slice of the wrong length, or a clip with no frames.
            pub fn sample_curves(
                &self,
                time: f64,
                wrap: Wrap,
                out: &mut [f32],
            ) -> Result<(), Error> {
                let moment = Moment::locate("time", time, wrap, self.rate(), self.frame_count())?;
                check_length("out", self.curve_count(), out.len())?;
                let values = self.curves_between(moment.frame, moment.share as f32);
                out.iter_mut().zip(values).for_each(|(out, value)| *out = value);
                Ok(())
            }
        }

        impl<'a> From<&'a $clip> for kernels::Source<'a> {
            #[inline]
            fn from(clip: &'a $clip) -> Self {
                clip.poses.source(clip)
            }
        }

        debug_summary!($clip: name, joint_count, curve_count, frame_count, rate);
    };
}

readable_clip!(Clip);
readable_clip!(CompactClip);
