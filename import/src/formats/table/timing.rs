//! When a table's rows come: at an even rate, or as keys at uneven times.

use std::sync::Arc;

use crate::error::{At, Result};
use crate::motion::{self, Columns, DEFAULT_RATE, Motion};
use crate::warning::Warnings;

/// Fewer rows than this were probably placed by hand, and not sampled at a rate.
const CAPTURE_ROWS: usize = 16;
/// Where rounded times fit several rates, these are the likely ones.
const USUAL_RATES: [f64; 10] = [24.0, 25.0, 30.0, 48.0, 50.0, 60.0, 72.0, 90.0, 100.0, 120.0];
const CHOICE: &str = "a second; `rate=` chooses another";

/// `times` rise, and are empty if the table has none. `given` is the caller's rate.
pub fn motion(
    columns: Columns,
    rows: usize,
    times: &[f64],
    given: Option<f64>,
    warnings: &mut Warnings,
) -> Result<Motion> {
    // Times that start far from 0, as Unix times do, have lost their last digits.
    let noise =
        times.iter().fold(1e-9, |noise: f64, time| noise.max(2.0 * f64::EPSILON * time.abs()));
    let times: Arc<[f64]> = times.iter().map(|time| time - times[0]).collect();
    let &[_, .., seconds] = &times[..] else {
        let rate = given.unwrap_or(DEFAULT_RATE);
        if rows > 1 && given.is_none() {
            warnings
                .note(format!("it has no `Time` column, so it plays at {rate} frames {CHOICE}"));
        }
        return Motion::of_frames(rate, rows, columns);
    };
    let step = seconds / (rows - 1) as f64;
    if step > 4.0 || (rows >= CAPTURE_ROWS && are_multiples(&times, 1.0, noise)) {
        let unit = if step > 4.0 { "milliseconds" } else { "frames" };
        let spacing = format!("`Time` is read as seconds, so its rows are {step:.0} s apart");
        warnings.doubt(format!("{spacing}; if it holds {unit}, convert it"));
    }
    if let Some(rate) = even_rate(&times, noise) {
        let rate = motion::file_rate(rate).at("the `Time` column")?;
        if given.is_some_and(|given| given != rate) {
            warnings.doubt("its `Time` column sets the rate, not `rate=`");
        }
        return Motion::of_frames(rate, rows, columns);
    }
    let motion = Motion::of_keys(columns.at_times(&times)?, given)?;
    if given.is_none() {
        let rate = (motion.rate * 100.0).round() / 100.0;
        warnings.note(format!("its times are uneven, so frames count at {rate} {CHOICE}"));
    }
    Ok(motion)
}

fn are_multiples(times: &[f64], unit: f64, noise: f64) -> bool {
    times.iter().all(|time| (time - (time / unit).round() * unit).abs() <= noise)
}

/// The rate of times that are evenly spaced but for rounding. The first and the last are rounded
/// like any other, so a rate fits if the rows' distances from its frames vary little enough.
fn even_rate(times: &[f64], noise: f64) -> Option<f64> {
    let mean = (times.len() - 1) as f64 / times[times.len() - 1];
    let spread = |rate: f64| {
        let late = times.iter().zip(0..).map(|(time, row)| time - f64::from(row) / rate);
        late.clone().fold(0.0, f64::max) - late.fold(0.0, f64::min)
    };
    // Spreadsheets and loggers often keep only hundredths, or milliseconds.
    let unit = [0.01, 0.001].into_iter().find(|&unit| are_multiples(times, unit, noise));
    let (unit, is_capture) = (unit.unwrap_or(1e-4), times.len() >= CAPTURE_ROWS);
    let fits = |rate: f64, unit: f64| {
        // A capture may jitter a little too. A key that was placed by hand must stay where it is,
        // and rounding does not explain it if each frame is a whole number of units.
        let jitter = if is_capture { 0.04 / rate } else { 0.0 };
        let rounding = if are_multiples(&[1.0 / rate], unit, 1e-9) { 0.0 } else { 1.02 * unit };
        // A dropped frame puts rows a whole frame off.
        rate > 0.0 && spread(rate) <= rounding.max(jitter).min(0.75 / rate) + noise
    };
    if spread(mean) <= noise {
        return Some(mean);
    }
    let usual = USUAL_RATES.into_iter().filter(|&rate| fits(rate, unit));
    let usual = usual.min_by(|a, b| (a - mean).abs().total_cmp(&(b - mean).abs()));
    // Video runs a thousandth slower than a whole rate.
    let video = [24.0, 30.0, 60.0].map(|rate| rate / 1.001);
    (usual.into_iter().chain([mean.round()]).chain(video).find(|&rate| fits(rate, unit)))
        .or_else(|| fits(mean, if is_capture { 2.0 * unit } else { 2e-4 }).then_some(mean))
}
