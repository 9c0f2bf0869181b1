//! The last two values of a motion, from which a switch takes the old motion's velocity.
//!
//! A switch that is given no velocity for the new motion, as on a frame of zero seconds, records
//! the rest. The first frame that takes time measures that velocity, and completes the record.

use alloc::vec::Vec;
use core::mem;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{Fade, Motion, Switch, record_offset};

use super::offsets::{Offsets, SHORTEST_SECONDS, as_share};
use crate::Error;
use crate::error::{check_finite, check_length, check_not_negative};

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

impl<V: Clone + AsMut<[f32]>> History<V> {
    pub fn new(count: usize, values: V) -> Self {
        Self {
            offsets: Offsets::new(count, values.clone()),
            cpu: Cpu::best(),
            latest: values.clone(),
            has_latest: false,
            nearby: values,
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

    pub fn switch(
        &mut self,
        [at_switch, new_nearby]: [&[f32]; 2],
        seconds: f64,
        duration: f64,
        mask: Option<&[f32]>,
    ) -> Result<(), Error> {
        let (now, nearby) = (self.latest.as_mut(), self.nearby.as_mut());
        check_length("at_switch", now.len(), at_switch.len())?;
        check_length("nearby", now.len(), new_nearby.len())?;
        check_finite("nearby_seconds", seconds)?;
        check_not_negative("duration", duration)?;
        if duration > LONGEST_DURATION {
            let (argument, limit) = ("duration", LONGEST_DURATION);
            return Err(Error::TooLarge { argument, value: duration, limit });
        }
        mask.map_or(Ok(()), |mask| check_length("mask", self.offsets.count, mask.len()))?;
        if !self.has_latest {
            return Ok(());
        }
        let old = Motion { now, nearby, rate: self.nearby_seconds.map_or(0.0, rate_over) };
        let new = Motion { now: at_switch, nearby: new_nearby, rate: rate_over(seconds) };
        self.offsets.switch(self.cpu, [old, new], duration, mask)?;
        let has_velocity = new.rate != 0.0;
        nearby.copy_from_slice(if has_velocity { new_nearby } else { now });
        now.copy_from_slice(at_switch);
        self.nearby_seconds = has_velocity.then_some(seconds);

        if !self.is_incomplete && !has_velocity {
            self.unmeasured.fill(0.0);
            self.is_incomplete = true;
        }
        for (at, own) in self.unmeasured.iter_mut().enumerate().filter(|_| self.is_incomplete) {
            *own += mask.map_or(1.0, |mask| as_share(mask[at])) * (f32::from(!has_velocity) - *own);
        }
        Ok(())
    }

    /// Switches from the new motion as if it stood still, to the same motion as it goes on to `nearby`.
    #[cold]
    fn complete_switch(&mut self, seconds: f64, nearby: &[f32]) -> Result<(), Error> {
        self.is_incomplete = false;
        let Offsets { count, offset, durations, .. } = &mut self.offsets;
        let new = Motion { now: self.latest.as_mut(), nearby, rate: rate_over(seconds) };
        let motions = [Motion { nearby: new.now, rate: 0.0, ..new }, new];
        let (mask, fade) = (Some(&self.unmeasured[..]), Fade { elapsed: 0.0, durations });
        let limits = Some([self.nearby.as_mut(), fade.durations]);
        let switch = Switch { count: *count, motions, mask, fade, limits };
        record_offset(self.cpu, switch, offset.each_mut().map(V::as_mut))
    }
}

/// What turns a change over `seconds` into a velocity, or 0 if none can be measured.
fn rate_over(seconds: f64) -> f32 {
    if seconds.abs() >= SHORTEST_SECONDS { (1.0 / seconds) as f32 } else { 0.0 }
}
