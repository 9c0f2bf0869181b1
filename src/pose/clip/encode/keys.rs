//! Choosing the range and width of each of a rotation's four keys.
//!
//! The decoder normalises, so a rotation's length is free. A `z` or `w` that stays large can then
//! *lead*: it is written first with few bits or none, and the other three are scaled by as much as
//! that changed it. The rotation is the same, in about three bits less.

use core::array::from_fn;

use blendlane_kernels::pose::{KEY_ONE, KeyField};

use super::columns::{Column, squared_move};

/// A lead is at least this large in every frame.
const LEAST_LEAD: f32 = 0.4;
/// The most that a lead's step may be of its size, so that lengths stay near enough to 1 for a blend
/// to correct them quickly.
const LEAD_SLACK: f32 = 0.035;
/// Coarser keys could lose a rotation's length or its side.
const COARSEST: f32 = KEY_ONE / 32.0;
/// A step just under one key reaches every key.
const FINEST: f32 = 0.999_99;

/// What one joint's rotations are like, whatever the step. Lengths are in keys.
pub(super) struct Turning {
    ranges: [[f32; 2]; 4],
    /// The farthest that it moves in a frame, at unit length.
    pace: f32,
    /// The step that errs as much as keys must, from their own rounding and that of their mix.
    pub grain: f32,
    lead: Option<Lead>,
}

struct Lead {
    component: usize,
    /// Its least size.
    least: f32,
    /// The range of each component over this one.
    ratios: [[f32; 2]; 4],
    /// The worst error between frames, if the lead is constant.
    drift: f32,
}

/// How one joint's keys are to be written.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub ranges: [[f32; 2]; 4],
    pub widths: [u8; 4],
    pub lead: Option<usize>,
    /// The key that stands for 1 in the lead, or in all if there is none.
    pub unit: f32,
}

impl Plan {
    pub const IDENTITY: Self = {
        let ranges = [[0.0; 2], [0.0; 2], [0.0; 2], [KEY_ONE; 2]];
        Self { ranges, widths: [0; 4], lead: None, unit: KEY_ONE }
    };

    fn bits(&self) -> u8 {
        self.widths.iter().sum()
    }
}

impl Turning {
    pub fn new(q: &[Column; 4]) -> Self {
        let frames = q.iter().map(|column| column.values.len()).max().unwrap_or(0);
        let least = |c: usize| KEY_ONE * q[c].low.max(-q[c].high);
        let component = if least(2) > least(3) { 2 } else { 3 };
        let mut lead = (frames > 0 && least(component) >= LEAST_LEAD * KEY_ONE).then(|| Lead {
            component,
            least: least(component),
            ratios: [[f32::MAX, f32::MIN]; 4],
            drift: 0.0,
        });
        let mut pace = 0.0f32;
        for frame in 0..frames {
            let next = (frame + 1).min(frames - 1);
            let chord = if next > frame { libm::sqrtf(squared_move(q, frame)) } else { 0.0 };
            pace = pace.max(chord);
            if let Some(Lead { ratios, drift, .. }) = &mut lead {
                let inverse = 1.0 / q[component].at(frame);
                for ([low, high], column) in ratios.iter_mut().zip(q) {
                    let ratio = column.at(frame) * inverse;
                    (*low, *high) = (low.min(ratio), high.max(ratio));
                }
                // A mix of two lengths leans towards the longer.
                let growth = (q[component].at(next) * inverse - 1.0).abs();
                *drift = drift.max(KEY_ONE * growth * chord / 4.0);
            }
        }
        let ranges = q.each_ref().map(|column| [KEY_ONE * column.low, KEY_ONE * column.high]);
        let rounding = |[key, _]: [f32; 2]| 2.0 * (key - libm::roundf(key)).abs();
        let grain = if frames > 0 {
            1.0 + 2.0 * pace
        } else {
            ranges.map(rounding).into_iter().fold(0.0, f32::max)
        };
        Self { ranges, pace, grain, lead }
    }

    /// The plan with the fewest bits whose keys are about `step` apart, at unit length.
    pub fn plan(&self, step: f32) -> Plan {
        let step = (KEY_ONE * step).min(COARSEST);
        let ranges = self.ranges.map(|range| range.map(libm::roundf));
        let widths = ranges.map(|range| width(range, step));
        let plain = Plan { ranges, widths, lead: None, unit: KEY_ONE };
        let Some(lead) = self.lead.as_ref().filter(|_| step > 0.0) else { return plain };

        // Rounding a moving lead changes the length from frame to frame, which bends the mix by as
        // much as the joint turns. Halfway, the other errors average out and leave room for that.
        let range = ranges[lead.component];
        let coarse = (5.0 * step / KEY_ONE / self.pace.max(1e-6)).min(LEAD_SLACK) * lead.least;
        let moving = width(range, coarse).max(1)..widths[lead.component];
        let is_steady = lead.drift <= 0.35 * step && range[1] - range[0] <= LEAD_SLACK * lead.least;
        let plans =
            moving.rev().chain(is_steady.then_some(0)).map(|bits| self.led_plan(lead, bits, step));
        plans.fold(plain, |best, plan| if plan.bits() < best.bits() { plan } else { best })
    }

    fn led_plan(&self, lead: &Lead, bits: u8, step: f32) -> Plan {
        let [low, high] = self.ranges[lead.component];
        let (mut ranges, mut overshoot) = (self.ranges, step);
        if bits == 0 {
            let value = (low + high) / 2.0;
            ranges = lead
                .ratios
                .map(|[a, b]| if value > 0.0 { [a, b] } else { [b, a] }.map(|end| end * value));
        } else {
            let miss = (high - low) / ((1 << bits) - 1) as f32 / 2.0 + 1.5;
            let slack = |end: f32| end.abs() * miss / lead.least;
            ranges = ranges.map(|[low, high]| [low - slack(low), high + slack(high)]);
            (ranges[lead.component], overshoot) = ([low, high], step.max(miss));
        }
        let widths = from_fn(|c| if c == lead.component { bits } else { width(ranges[c], step) });
        // Everything shrinks together until the largest key fits.
        let largest = ranges.as_flattened().iter().fold(0.0, |most, end| end.abs().max(most));
        let shrink = (KEY_ONE / (largest + overshoot + 1.0)).min(1.0);
        let ranges = ranges.map(|range| range.map(|end| end * shrink));
        Plan { ranges, widths, lead: Some(lead.component), unit: shrink * KEY_ONE }
    }
}

/// The bits for keys at most `step` apart over a range.
fn width([low, high]: [f32; 2], step: f32) -> u8 {
    if high - low <= step {
        return 0;
    }
    // A span is up to two keys longer than its range and one step.
    let steps = ((high - low + 2.0) / step.max(FINEST)) as u32 + 1;
    (steps.ilog2() as u8 + 1).min(KeyField::WIDEST)
}

/// The base and span of a field. Earlier fields' bits raise each key by up to a step, so the span
/// covers a step more than the range. The base may lie below the least `i16`, since keys wrap.
pub(super) fn base_and_span([low, high]: [f32; 2], width: u8) -> (i32, u16) {
    let (low, high, levels) = (f64::from(low), f64::from(high), f64::from(1 << width));
    let span = if width == 0 {
        0
    } else {
        (libm::ceil((high - low) * levels / (levels - 1.0)) + 1.0) as u16
    };
    (libm::floor((low + high + 1.0 - f64::from(span)) / 2.0) as i32, span)
}
