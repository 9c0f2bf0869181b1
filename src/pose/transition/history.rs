//! The last two values of a motion, from which a switch takes the old motion's velocity.
//!
//! A switch that is given no velocity for the new motion, as on a frame of zero seconds, records
//! the rest. The first frame that takes time measures that velocity, and completes the record.

use alloc::vec::Vec;
use core::mem;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::Fade;

use super::offsets::{Motion, Offsets, SHORTEST_SECONDS, Switch, Values, as_share};
use crate::Error;
use crate::error::{check_finite, check_length};

/// Keeps `b·V` far from overflow.
const LONGEST_DURATION: f64 = 1e6;

#[derive(Debug)]
pub(super) struct History<V> {
    pub offsets: Offsets<V>,
    pub cpu: Cpu,
    /// The motion's last values, without the offset.
    pub latest: V,
    has_latest: bool,
    /// The values that give the motion's velocity: usually those before `latest`. Until a switch
    /// that had no velocity is complete, they are the old motion's last values.
    nearby: V,
    /// The signed seconds from `latest` to `nearby`, if they give a velocity.
    nearby_seconds: Option<f64>,
    /// The share of the motion's velocity that each offset has yet to allow for, if any has.
    unmeasured: Vec<f32>,
    is_incomplete: bool,
}

clone_in_place!(History<V> { offsets, cpu, latest, has_latest, nearby, nearby_seconds, unmeasured, is_incomplete });

impl<V: Values> History<V> {
    pub fn new(count: usize) -> Self {
        Self {
            offsets: Offsets::new(count),
            cpu: Cpu::best(),
            latest: V::new(count),
            has_latest: false,
            nearby: V::new(count),
            nearby_seconds: None,
            unmeasured: alloc::vec![0.0; count],
            is_incomplete: false,
        }
    }

    pub fn reset(&mut self) {
        self.offsets.stop();
        (self.has_latest, self.nearby_seconds, self.is_incomplete) = (false, None, false);
    }

    /// Moves on by a frame in which the motion has `values`. The caller copies them to `latest`.
    #[inline]
    pub fn advance(&mut self, seconds: f64, values: &[f32]) -> Result<(), Error> {
        check_not_negative("seconds", seconds)?;
        if self.is_incomplete && seconds > 0.0 {
            self.complete_switch(seconds, values)?;
        }
        self.offsets.pass(seconds);
        // A frame too short to give a velocity keeps the older values, so a pause does not lose it.
        if self.has_latest && seconds >= SHORTEST_SECONDS {
            mem::swap(&mut self.latest, &mut self.nearby);
            self.nearby_seconds = Some(-seconds);
        } else {
            self.nearby_seconds = self.nearby_seconds.map(|gap| gap - seconds);
        }
        self.has_latest = true;
        Ok(())
    }

    /// The new motion must be of the right size.
    pub fn switch(
        &mut self,
        new: Motion,
        duration: f64,
        mask: Option<&[f32]>,
    ) -> Result<(), Error> {
        check_finite("nearby_seconds", new.seconds)?;
        check_not_negative("duration", duration)?;
        if duration > LONGEST_DURATION {
            let (argument, limit) = ("duration", LONGEST_DURATION);
            return Err(Error::TooLarge { argument, value: duration, limit });
        }
        mask.map_or(Ok(()), |mask| check_length("mask", self.offsets.count, mask.len()))?;
        if !self.has_latest {
            return Ok(());
        }
        let (now, nearby) = (self.latest.floats_mut(), self.nearby.floats_mut());
        let old = Motion { now, nearby, seconds: self.nearby_seconds.unwrap_or(0.0) };
        self.offsets.switch(self.cpu, [old, new], duration, mask)?;
        nearby.copy_from_slice(if new.has_velocity() { new.nearby } else { now });
        now.copy_from_slice(new.now);
        self.nearby_seconds = new.has_velocity().then_some(new.seconds);

        if !self.is_incomplete && !new.has_velocity() {
            self.unmeasured.fill(0.0);
            self.is_incomplete = true;
        }
        for (index, unmeasured) in
            self.unmeasured.iter_mut().enumerate().filter(|_| self.is_incomplete)
        {
            let share = mask.map_or(1.0, |mask| as_share(mask[index]));
            *unmeasured += share * (f32::from(!new.has_velocity()) - *unmeasured);
        }
        Ok(())
    }

    /// Switches from the new motion as if it stood still, to the same motion as it goes on to `nearby`.
    #[cold]
    fn complete_switch(&mut self, seconds: f64, nearby: &[f32]) -> Result<(), Error> {
        self.is_incomplete = false;
        let (now, durations) = (&*self.latest.floats_mut(), &self.offsets.durations[..]);
        let motions = [Motion { now, nearby: now, seconds: 0.0 }, Motion { now, nearby, seconds }];
        let (mask, limits) =
            (Some(&self.unmeasured[..]), Some([self.nearby.floats_mut(), durations]));
        let switch = Switch { motions, mask, fade: Fade { elapsed: 0.0, durations }, limits };
        V::record(&mut self.offsets.offset, self.cpu, switch)
    }
}

#[inline]
fn check_not_negative(argument: &'static str, value: f64) -> Result<(), Error> {
    check_finite(argument, value)?;
    if value < 0.0 { Err(Error::Negative { argument, value }) } else { Ok(()) }
}
