//! The `blendlane` command.
#![allow(dead_code)]

mod formats;
mod limits;
mod report;

fn main() {}
