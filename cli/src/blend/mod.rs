//! `blendlane blend`: reads clips, and streams their blend to a file, a pipe or a picture.

mod bvh;
mod output;
mod rows;
mod survey;

use std::io::{self, IsTerminal};

use anyhow::{Context, Result};

use self::{output::Output, rows::Rows};
use crate::args::BlendArgs;
use crate::destination::{Destination, is_closed_pipe};
use crate::job::Job;
use crate::preview::Preview;
use crate::progress;

pub fn run(args: &BlendArgs) -> Result<()> {
    let job = Job::new(&args.clips, &args.play)?;
    let mut rows = Rows::new(&job)?;
    let mut preview = args.preview.as_deref().map(|path| Preview::new(path, &job)).transpose()?;
    // Someone who asks for a picture does not want a terminal full of numbers as well.
    let picture_only = preview.is_some() && args.output.is_none() && io::stdout().is_terminal();
    let destination = Destination::open(args.output.as_deref())?;
    let mut output =
        (!picture_only).then(|| Output::begin(&destination, &job, args)).transpose()?;

    let rows_on_terminal = output.is_some() && destination.is_terminal();
    let progress = (!rows_on_terminal).then(|| progress::show("blending", Some(job.rows)));
    // A reader that has seen enough ends the run, unless there is still a picture to draw.
    let drawing = preview.is_some();
    let still_open = |written: Result<()>| match written {
        Err(error) if drawing && is_closed_pipe(&error) => Ok(false),
        written => written.map(|()| true).with_context(|| destination.failure.clone()),
    };
    for row in 0..job.rows {
        rows.play(row)?;
        if let Some(open) = &mut output
            && !still_open(open.write(job.time(row), &rows.pose, &rows.curves))?
        {
            output = None;
        }
        if let Some(preview) = &mut preview {
            preview.offer(row, &rows.pose)?;
        }
        progress.iter().for_each(|bar| bar.inc(1));
    }
    drop(progress);
    still_open(output.map_or(Ok(()), Output::end))?;
    preview.map_or(Ok(()), Preview::save)?;
    destination.commit()
}
