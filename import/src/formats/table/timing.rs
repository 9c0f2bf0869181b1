//! When a table's rows come: at an even rate, or as keys at uneven times.

use std::sync::Arc;

use blendlane::pose::Transform;

use crate::error::{At, Result};
use crate::formats::keys::{Interpolation, Keys, Track};
use crate::limits::{self, KEYED_SECONDS};
use crate::motion::{self, DEFAULT_RATE, Frames, Length, Motion, Target};
use crate::warning::{Warnings, tell};

/// Fewer rows than this were probably placed by hand, and not sampled at a rate.
const CAPTURE_ROWS: usize = 16;
const CHOICE: &str = "a second; `rate=` chooses another";

/// Each target's numbers, row after row.
type Columns = Vec<(Target, Vec<f32>)>;

impl Frames for Columns {
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]) {
        for (target, values) in self {
            let row = &values[frame as usize * target.width()..][..target.width()];
            target.slots(transforms, curves).copy_from_slice(row);
        }
    }
}

/// `times` rise, and are empty if the table has none. `given` is the caller's rate.
pub fn motion(
    columns: Columns,
    rows: usize,
    times: &[f64],
    given: Option<f64>,
    warnings: &mut Warnings,
) -> Result<Motion> {
    let targets = columns.iter().map(|(target, _)| target.clone()).collect();
    let times: Arc<[f64]> = times.iter().map(|time| time - times[0]).collect();
    let &[_, .., seconds] = &times[..] else {
        let rate = given.unwrap_or(DEFAULT_RATE);
        if rows > 1 && given.is_none() {
            tell!(warnings, Note, "it has no `Time` column, so it plays at {rate} frames {CHOICE}");
        }
        return Ok(Motion::new(rate, Length::Frames(rows), targets, columns));
    };
    let step = seconds / (rows - 1) as f64;
    if step > 4.0 || (rows >= CAPTURE_ROWS && are_multiples(&times, 1.0)) {
        let unit = if step > 4.0 { "milliseconds" } else { "frames" };
        let spacing = format!("`Time` is read as seconds, so its rows are {step:.0} s apart");
        tell!(warnings, Doubt, "{spacing}; if it holds {unit}, convert it");
    }
    if let Some(rate) = even_rate(&times) {
        let rate = motion::file_rate(rate).at("the `Time` column")?;
        if given.is_some_and(|given| given != rate) {
            tell!(warnings, Doubt, "its `Time` column sets the rate, not `rate=`");
        }
        return Ok(Motion::new(rate, Length::Frames(rows), targets, columns));
    }
    limits::check(seconds.ceil() as usize, "seconds of uneven times", KEYED_SECONDS as usize)?;
    let rate = given.unwrap_or_else(|| usual_rate(&times));
    if given.is_none() {
        tell!(warnings, Note, "its times are uneven, so frames count at {rate} {CHOICE}");
    }
    let tracks = columns.into_iter().map(|(target, values)| Track {
        target,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values: values.into(),
    });
    Ok(Keys { tracks: tracks.collect(), rate }.into_motion(seconds))
}

fn are_multiples(times: &[f64], unit: f64) -> bool {
    times.iter().all(|time| (time / unit - (time / unit).round()).abs() < 1e-6)
}

/// The rate of times from 0 that are evenly spaced but for rounding: a whole one, if that fits.
fn even_rate(times: &[f64]) -> Option<f64> {
    let mean = (times.len() - 1) as f64 / times[times.len() - 1];
    let fits = |rate: f64, slack: f64| {
        times.iter().zip(0..).all(|(time, row)| (time * rate - f64::from(row)).abs() <= slack)
    };
    // Spreadsheets and loggers often keep only hundredths, or milliseconds.
    let rounding =
        [0.01, 0.001].into_iter().find(|&unit| are_multiples(times, unit)).unwrap_or(1e-4);
    // A capture may jitter a little too. A key that was placed by hand must stay where it is.
    let slack = |rate: f64| match times.len() {
        CAPTURE_ROWS.. => (0.51 * rounding * rate).clamp(0.02, 0.2),
        _ if rate == rate.round() => (0.51 * rounding * rate).min(0.2),
        _ => (1e-4 * rate).min(0.2),
    };
    let near = [mean.round(), mean].into_iter().find(|&rate| fits(rate, slack(rate)));
    if fits(mean, 1e-6) { Some(mean) } else { near }
}

/// The rate of a capture that jitters or drops frames. Sparse keys get the default.
fn usual_rate(times: &[f64]) -> f64 {
    let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let median = steps[steps.len() / 2];
    steps.retain(|step| (step - median).abs() <= 0.5 * median);
    (steps.len() as f64 / steps.iter().sum::<f64>()).round().clamp(DEFAULT_RATE, 1000.0)
}
