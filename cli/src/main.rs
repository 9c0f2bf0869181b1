//! The `blendlane` command: motion files in, blended motion and pictures out.
#![forbid(unsafe_code)]

mod args;
mod blend;
mod clip_spec;
mod demo;
mod destination;
mod help;
mod info;
mod input;
mod job;
mod pack;
mod preview;
mod progress;
mod report;
mod values;

use std::process::ExitCode;

use args::Command;

fn main() -> ExitCode {
    let outcome = match args::parse() {
        Command::Blend(args) => blend::run(&args),
        Command::Pack(args) => pack::run(&args),
        Command::Info { clip } => info::run(&clip),
        Command::Demo { clips } => demo::run(clips),
    };
    match outcome {
        Err(error) if !destination::is_closed_pipe(&error) => {
            report::say("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
