//! What is left of a switch while it fades.
//!
//! An offset follows the cubic that starts with its value `X` and velocity `V`, and ends at rest at
//! zero. With `r = 1 − elapsed / duration`:
//!
//! ```text
//! offset = a·X + b·V      a = r²(3 − 2r)      b = elapsed·r²
//! ```
//!
//! Every switch records all offsets anew, but each joint or curve has its own duration. One that is
//! masked out keeps the time that it had left. A cubic is fixed by the values and velocities at its
//! ends, so that offset stays on its course.
//!
//! A quintic would also start with no acceleration, but then a switch on every frame would barely
//! damp the offset, and the pose would swing about its target.

use alloc::vec;
use alloc::vec::Vec;

use blendlane_kernels::pose::{Fade, Motion, Switch, record_offset};
use blendlane_kernels::{BLOCK, Cpu};

use crate::Error;

/// A shorter time is mostly rounding. Two values this close give no velocity, and a fade with less
/// left is over, since frame times that should add up to its duration can fall short.
pub(super) const SHORTEST_SECONDS: f64 = 1e-5;

/// `V` is a pose, or the values of curves.
#[derive(Debug)]
pub(crate) struct Offsets<V> {
    /// The number of joints or curves.
    pub count: usize,
    /// Each one's offset at the last switch, and the offset's velocity.
    pub offset: [V; 2],
    /// The seconds since that switch.
    pub elapsed: f64,
    /// How long each offset lasts from then, followed by zeros as padding.
    pub durations: Vec<f32>,
    /// Working memory: the durations that a switch is about to give.
    planned: Vec<f32>,
    /// The longest of the durations. Zero when no offset is fading.
    longest: f64,
}

clone_in_place!(Offsets<V> { count, offset, elapsed, durations, planned, longest });

impl<V: Clone + AsMut<[f32]>> Offsets<V> {
    /// `values` gives only the size, which is that of `count` joints or curves.
    pub fn new(count: usize, mut values: V) -> Self {
        values.as_mut().fill(0.0);
        let (offset, planned) =
            ([values.clone(), values], vec![0.0; count.next_multiple_of(BLOCK)]);
        Self { count, offset, elapsed: 0.0, durations: planned.clone(), planned, longest: 0.0 }
    }

    /// Hides a switch from the old motion to the new one. The arguments must have been checked.
    pub fn switch(
        &mut self,
        cpu: Cpu,
        motions @ [old, new]: [Motion; 2],
        duration: f64,
        mask: Option<&[f32]>,
    ) -> Result<(), Error> {
        let lasting = |seconds: f64| if seconds >= SHORTEST_SECONDS { seconds as f32 } else { 0.0 };
        self.planned[..self.count].fill(lasting(duration));
        let earlier = self.durations.iter().zip(mask.unwrap_or_default());
        for (planned, (&earlier, &share)) in self.planned.iter_mut().zip(earlier) {
            let (left, share) = (f64::from(earlier) - self.elapsed, f64::from(as_share(share)));
            // A small share must not stretch a quick fade, which would cut its velocity.
            let moved = if left < SHORTEST_SECONDS && share > 0.0 { 1.0 } else { share };
            *planned = lasting((1.0 - moved) * left + moved * duration);
        }
        let fade = Fade { elapsed: self.elapsed as f32, durations: &self.durations };
        let limits = (new.rate != 0.0).then_some([old.now, &self.planned]);
        let switch = Switch { count: self.count, motions, mask, fade, limits };
        record_offset(cpu, switch, self.offset.each_mut().map(V::as_mut))?;
        core::mem::swap(&mut self.durations, &mut self.planned);
        self.resume(0.0);
        Ok(())
    }

    /// Goes on from `elapsed` seconds into the durations.
    pub fn resume(&mut self, elapsed: f64) {
        // Durations are not negative, so their bits are in their order, and quicker to compare.
        let longest = self.durations.iter().map(|own| own.to_bits() as i32).fold(0, i32::max);
        (self.elapsed, self.longest) = (elapsed, f32::from_bits(longest as u32).into());
        if !self.is_running() {
            self.stop();
        }
    }

    #[inline]
    pub fn pass(&mut self, seconds: f64) {
        if self.is_running() {
            self.elapsed += seconds;
            if self.longest - self.elapsed < SHORTEST_SECONDS {
                self.stop();
            }
        }
    }

    #[cold]
    pub(super) fn stop(&mut self) {
        (self.elapsed, self.longest) = (0.0, 0.0);
        self.durations.fill(0.0);
        // A finished offset is not saved, but its signs would reach the next one's zeros.
        self.offset.iter_mut().for_each(|part| part.as_mut().fill(0.0));
    }

    #[inline]
    pub fn is_running(&self) -> bool {
        self.longest > 0.0
    }

    #[inline]
    pub(super) fn fade(&self) -> Fade<'_> {
        Fade { elapsed: self.elapsed as f32, durations: &self.durations }
    }
}

/// Clamps a mask's entry to `0..=1`. NaN becomes 0.
pub(super) fn as_share(entry: f32) -> f32 {
    if entry > 0.0 { entry.min(1.0) } else { 0.0 }
}
