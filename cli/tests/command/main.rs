//! The command, run as a user runs it. One test program, because each would link separately.

mod blending;
mod bvh;
mod csv_clips;
mod damaged;
mod game_clips;
mod gltf;
mod gltf_file;
mod gltf_validity;
mod guesses;
mod limits;
mod looping;
mod losses;
mod output;
mod packs;
mod preview;
mod real_blends;
mod real_files;
mod root_motion;
mod support;
mod usage;
