//! The steady part of a motion that sways. Both ends stay where they are, so a loop still closes.

use alloc::vec::Vec;
use core::array::from_fn;

use crate::pose::Wrap;
use crate::pose::math::{self, Vector};

/// How to smooth a motion that strays too far from an even pace to be taken as one. With no
/// frames to average over, every motion is followed as it is.
#[derive(Clone, Copy)]
pub(super) struct Smoothing {
    pub frames: f64,
    pub wrap: Wrap,
}

/// An even turn, if the headings stay within `sway` of one.
pub(super) fn turn(headings: &[f64], sway: f64, smoothing: Smoothing) -> Vec<f64> {
    let even = line(headings);
    let fits = even.iter().zip(headings).all(|(even, own)| (even - own).abs() <= sway);
    if fits && smoothing.frames > 0.0 { even } else { average(headings, smoothing) }
}

/// An even pace, if the points stay within `sway` of one. Steps are compared in their own headings,
/// so the even path of a clip that turns is an arc.
pub(super) fn travel(
    points: &[Vector],
    headings: &[f64],
    up: usize,
    sway: f64,
    smoothing: Smoothing,
) -> Vec<Vector> {
    let last = points.len() - 1;
    // The path with each step turned by its heading, or turned back.
    let bent = |point: &dyn Fn(usize) -> Vector, sign: f64| {
        let mut path = alloc::vec![points[0]];
        for frame in 0..last {
            let heading = sign * (headings[frame] + headings[frame + 1]) / 2.0;
            let step = math::difference(point(frame + 1), point(frame));
            path.push(math::sum(path[frame], math::turned(step, up, heading)));
        }
        path
    };
    let unbent = bent(&|frame| points[frame], -1.0);
    let steadied = |steady: &dyn Fn(&[f64]) -> Vec<f64>| {
        let axes: [Vec<f64>; 3] =
            from_fn(|axis| steady(&unbent.iter().map(|point| point[axis]).collect::<Vec<_>>()));
        let mut path = bent(&|frame| from_fn(|axis| axes[axis][frame]), 1.0);
        let miss = math::difference(points[last], path[last]);
        for (frame, point) in path.iter_mut().enumerate().skip(1) {
            *point = math::plus_scaled(*point, miss, frame as f64 / last as f64);
        }
        path[last] = points[last];
        path
    };
    let even = steadied(&line);
    let fits = (0..last).all(|at| math::length(math::difference(even[at], points[at])) <= sway);
    if fits && smoothing.frames > 0.0 { even } else { steadied(&|own| average(own, smoothing)) }
}

fn line(values: &[f64]) -> Vec<f64> {
    let last = values.len() - 1;
    let at = |frame| values[0] + (values[last] - values[0]) * (frame as f64 / last.max(1) as f64);
    (0..=last).map(at).collect()
}

/// The mean of the frames around each value, shifted to start where the values do.
fn average(values: &[f64], Smoothing { frames, wrap }: Smoothing) -> Vec<f64> {
    let last = values.len() - 1;
    let width = (libm::round(frames) as usize).min(last);
    if width < 2 {
        return values.into();
    }
    // Only the sway about a line is averaged. It is zero at both ends, so it goes on past them
    // without a jump: repeated for a loop, and otherwise reflected and negated.
    let mut means = line(values);
    let sway: Vec<f64> = values.iter().zip(&means).map(|(value, even)| value - even).collect();
    // `at` counts from one clip's length before the start.
    let extended = |at: usize| match at.checked_sub(last) {
        _ if wrap == Wrap::Loop => sway[at % last],
        None => -sway[last - at],
        Some(frame) if frame > last => -sway[2 * last - frame],
        Some(frame) => sway[frame],
    };
    // An even width has no middle frame, so it takes one more and counts both ends as a half.
    let (reach, end_share) = (width / 2, if width.is_multiple_of(2) { 0.5 } else { 1.0 });
    let mut inner: f64 = (last + 1 - reach..last + reach).map(extended).sum();
    let mut at_start = None;
    for (frame, mean) in means[..last].iter_mut().enumerate() {
        let (low, high) = (last + frame - reach, last + frame + reach);
        let sum = inner + end_share * (extended(low) + extended(high));
        *mean += (sum - *at_start.get_or_insert(sum)) / width as f64;
        inner += extended(high) - extended(low + 1);
    }
    means
}
