//! `--preview`: the figure over a ground grid, as an animated GIF or a PNG strip.

mod draw;
mod encode;
mod scene;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use blendlane::pose::Pose;

use self::scene::Scene;
use crate::destination::{Destination, extension};
use crate::job::Job;
use crate::report;

/// A GIF counts time in hundredths of a second, and this rate is a whole number of them.
const GIF_RATE: f64 = 25.0;
/// A GIF shows longer output up to here.
const GIF_SECONDS: f64 = 30.0;
const STRIP_FRAMES: u64 = 8;
const MOST_JOINTS: usize = 10_000;

pub struct Preview<'a> {
    job: &'a Job<'a>,
    destination: Destination,
    animated: bool,
    /// The rows to show, rising.
    rows: Vec<u64>,
    scene: Scene<'a>,
}

impl<'a> Preview<'a> {
    pub fn new(path: &Path, job: &'a Job) -> Result<Self> {
        let skeleton = job.set.hierarchy("`--preview`")?;
        let root = job.set.root().context("`--preview` needs a figure to draw")?;
        let (joints, limit) = (skeleton.len(), MOST_JOINTS);
        ensure!(joints <= limit, "{joints} joints are over the limit of {limit} for `--preview`");

        let animated = extension(path) == "gif";
        let last = job.rows - 1;
        let mut rows: Vec<u64> = if animated {
            if job.time(last) > GIF_SECONDS {
                report::note(format_args!("the preview shows the first {GIF_SECONDS} s"));
            }
            let rows = (0..=(GIF_SECONDS * GIF_RATE) as u32)
                .map(|frame| (f64::from(frame) / GIF_RATE * job.fps).round() as u64);
            rows.take_while(|&row| row <= last).collect()
        } else {
            (0..STRIP_FRAMES).map(|frame| frame * last / (STRIP_FRAMES - 1)).collect()
        };
        rows.dedup();
        let scene = Scene::new(&job.set, root);
        Ok(Self { job, destination: Destination::open(Some(path))?, animated, rows, scene })
    }

    /// Keeps the pose if its row is one to show.
    pub fn offer(&mut self, row: u64, pose: &Pose) -> Result<()> {
        let is_shown = self.rows.get(self.scene.frames.len()) == Some(&row);
        if is_shown { self.scene.record(pose) } else { Ok(()) }
    }

    pub fn save(self) -> Result<()> {
        // Rounded to the GIF's own rate, so that rows which miss it do not make it stutter.
        let ticks = self.rows.iter().map(|&row| (self.job.time(row) * GIF_RATE).round() / GIF_RATE);
        self.destination.save(|out| match self.animated {
            true => encode::gif(&self.scene, &ticks.collect::<Vec<_>>(), out),
            false => encode::strip(&self.scene, out),
        })
    }
}
