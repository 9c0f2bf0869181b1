//! A pose CSV table as a motion.

use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use blendlane::pose::Transform;

use super::Choices;
use super::keys::{Interpolation, Keys, Target, Track};
use super::table::{self, Table};
use crate::motion::{self, Frames, Joint, Length, Motion};
use crate::{limits, report};

pub fn read(text: &str, path: &Path, choices: &Choices) -> Result<Motion> {
    let mut table = table::read_clip(text, path)?;
    let joints = table.joints.iter().map(|joint| Joint {
        name: joint.name.clone(),
        positioned: joint.has_position,
        rotated: joint.has_rotation,
    });
    let (joints, curves) = (joints.collect(), table.curves.clone());
    let times = table.times.take().filter(|times| times.len() > 1);
    let times: Option<Rc<[f64]>> =
        times.map(|times| times.iter().map(|time| time - times[0]).collect());

    if times.is_none() && table.rows > 1 && choices.rate.is_none() {
        report::note(format_args!(
            "{}: it has no `Time` column, so it plays at {} frames a second; `rate=` chooses another",
            path.display(),
            motion::DEFAULT_RATE
        ));
    }
    let (rate, length, frames): (_, _, Box<dyn Frames>) = match times {
        None => (
            choices.rate.unwrap_or(motion::DEFAULT_RATE),
            Length::Frames(table.rows),
            Box::new(table),
        ),
        Some(times) => match even_rate(&times) {
            Some(rate) => {
                let rate = motion::file_rate(rate).context("the `Time` column")?;
                let path = path.display();
                if rate < 0.25 {
                    let step = 1.0 / rate;
                    report::warn(format_args!(
                        "{path}: `Time` is read as seconds, so its rows are {step:.0} s apart"
                    ));
                }
                if choices.rate.is_some_and(|given| given != rate) {
                    report::warn(format_args!(
                        "{path}: its `Time` column sets the rate, not `rate=`"
                    ));
                }
                (rate, Length::Frames(table.rows), Box::new(table))
            }
            None => {
                let (seconds, limit) = (times[times.len() - 1], limits::KEYED_SECONDS);
                ensure!(
                    seconds <= limit,
                    "uneven times span {seconds:?} s, over the limit of {limit} s"
                );
                let rate = choices.rate.unwrap_or_else(|| usual_rate(&times));
                if choices.rate.is_none() {
                    report::note(format_args!(
                        "{}: its times are uneven, so frames count at {rate} a second; \
                         `rate=` chooses another",
                        path.display()
                    ));
                }
                (
                    rate,
                    Length::Seconds(seconds),
                    Box::new(Keys { tracks: tracks(&table, &times), rate }),
                )
            }
        },
    };
    Ok(Motion { format: "CSV", joints, rig: None, curves, takes: Vec::new(), rate, length, frames })
}

/// The rate of times from 0 that are evenly spaced but for rounding: a whole one, if that fits.
fn even_rate(times: &[f64]) -> Option<f64> {
    let mean = (times.len() - 1) as f64 / times[times.len() - 1];
    // Spreadsheets and loggers often keep only milliseconds, or hundredths.
    let kept = [100.0, 1000.0].into_iter().find(|&unit: &f64| {
        times.iter().all(|time| (time * unit - (time * unit).round()).abs() < 1e-6)
    });
    let fits = |rate: f64| {
        let slack = kept.map_or(0.0, |unit| 0.51 * rate / unit).clamp(0.02, 0.2);
        times.iter().zip(0..).all(|(time, row)| (time * rate - f64::from(row)).abs() <= slack)
    };
    let exact =
        times.iter().zip(0..).all(|(time, row)| (time * mean - f64::from(row)).abs() < 1e-6);
    if exact { Some(mean) } else { [mean.round(), mean].into_iter().find(|&rate| fits(rate)) }
}

/// The rate of a capture that jitters or drops frames. Sparse keys get the default.
fn usual_rate(times: &[f64]) -> f64 {
    let mut steps: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    let median = steps[steps.len() / 2];
    steps.retain(|step| (step - median).abs() <= 0.5 * median);
    (steps.len() as f64 / steps.iter().sum::<f64>()).round().clamp(motion::DEFAULT_RATE, 1000.0)
}

fn tracks(table: &Table, times: &Rc<[f64]>) -> Vec<Track> {
    let track = |target, values| Track {
        target,
        interpolation: Interpolation::Linear,
        times: times.clone(),
        values,
    };
    let mut tracks =
        vec![track(Target::Curves(0..table.curves.len()), table.values.as_slice().into())];
    for (index, joint) in table.joints.iter().enumerate() {
        let column = || table.transforms[index..].iter().step_by(table.joints.len());
        if joint.has_position {
            tracks.push(track(
                Target::Translation(index),
                column().flat_map(|t| t.translation).collect(),
            ));
        }
        if joint.has_rotation {
            tracks
                .push(track(Target::Rotation(index), column().flat_map(|t| t.rotation).collect()));
        }
    }
    tracks
}

impl Frames for Table {
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]) {
        let row = frame as usize;
        let stored = &self.transforms[row * self.joints.len()..];
        for ((joint, stored), out) in self.joints.iter().zip(stored).zip(transforms) {
            if joint.has_position {
                out.translation = stored.translation;
            }
            if joint.has_rotation {
                out.rotation = stored.rotation;
            }
        }
        curves.copy_from_slice(&self.values[row * curves.len()..][..curves.len()]);
    }
}
