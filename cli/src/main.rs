//! The `blendlane` command.

fn main() {}
