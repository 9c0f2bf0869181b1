//! One coordinate of a root's path, in about two bytes a frame, or none if it changes steadily.
//!
//! Every 32nd frame is exact. The frames between are 16-bit offsets from the line that joins those,
//! so the precision depends on how the path bends within a span, and not on how far it has come.

use alloc::boxed::Box;
use alloc::vec::Vec;

pub(crate) const SPAN_FRAMES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct PathTrack {
    pub first: f64,
    pub last: f64,
    /// Each span's first value, and the unit of its offsets. A steady track has no spans.
    pub spans: Box<[(f64, f32)]>,
    /// One for each frame of a span. The clip's last frame is in none.
    pub offsets: Box<[i16]>,
}

fn along(from: f64, to: f64, done: f64, steps: usize) -> f64 {
    from + (to - from) * (done / steps.max(1) as f64)
}

/// How far each of `values` is from the line between the first and the last.
fn offsets_from_line(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    let steps = values.len() - 1;
    (0..steps).map(move |at| values[at] - along(values[0], values[steps], at as f64, steps))
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, |largest, value| value.abs().max(largest))
}

impl PathTrack {
    /// There must be at least one value.
    pub fn new(values: &[f64]) -> Self {
        let (first, last, steps) = (values[0], values[values.len() - 1], values.len() - 1);
        // A clip's frames are `f32`, so a steady motion in them wobbles by this much.
        let rounding = f64::from(f32::EPSILON) * first.abs().max(last.abs());
        let (mut spans, mut offsets) = (Vec::new(), Vec::new());
        if largest(offsets_from_line(values)) > rounding {
            for start in (0..steps).step_by(SPAN_FRAMES) {
                let exact = offsets_from_line(&values[start..=steps.min(start + SPAN_FRAMES)]);
                // A power of two, so that round numbers come back as they were.
                let exponent = libm::frexp(largest(exact.clone()) / f64::from(i16::MAX)).1;
                let unit = libm::ldexpf(1.0, exponent.clamp(-126, 127));
                spans.push((values[start], unit));
                offsets.extend(exact.map(|offset| libm::round(offset / f64::from(unit)) as i16));
            }
        }
        Self { first, last, spans: spans.into(), offsets: offsets.into() }
    }

    /// The value at `share` of the way from `frame` to the next, in a clip of `steps + 1` frames.
    #[inline]
    pub fn at(&self, frame: usize, share: f64, steps: usize) -> f64 {
        let index = frame / SPAN_FRAMES;
        match self.spans.get(index) {
            _ if frame >= steps => self.last,
            None => along(self.first, self.last, frame as f64 + share, steps),
            Some(&(start, unit)) => {
                let end = self.spans.get(index + 1).map_or(self.last, |next| next.0);
                let length = SPAN_FRAMES.min(steps - index * SPAN_FRAMES);
                // Where a span ends, the offset is zero.
                let next = self.offsets.get(frame + 1).map_or(0.0, |&next| next.into());
                let offset = along(self.offsets[frame].into(), next, share, 1);
                let line = along(start, end, (frame % SPAN_FRAMES) as f64 + share, length);
                line + offset * f64::from(unit)
            }
        }
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let spans = self.spans.iter().flat_map(|&(start, unit)| [start, unit.into()]);
        spans.chain([self.first, self.last])
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.spans) + size_of_val(&*self.offsets)
    }
}
