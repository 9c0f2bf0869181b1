//! Races loading a pack of the CMU clips against importing their BVH files, both from memory.

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use blendlane::pack::Pack;
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile, ReadOptions};

const CLIPS: [&str; 3] = ["02_01_walk.bvh", "02_03_run.bvh", "02_05_punch_first451.bvh"];
const PASSES: usize = 101;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn import(sources: &[Vec<u8>], looping: bool) -> Result<ClipSet> {
    let read =
        |(name, bytes): (&str, &Vec<u8>)| MotionFile::from_bytes(name, bytes, &ReadOptions::new());
    let files =
        CLIPS.into_iter().zip(sources).map(read).collect::<std::result::Result<Vec<_>, _>>()?;
    let mut requests = Vec::new();
    for file in &files {
        let request = ClipRequest::new(file.first_take()?);
        requests.push(if looping { request.with_looping(true).with_footfalls() } else { request });
    }
    Ok(ClipSet::new(&requests, &Hints::new())?)
}

fn time<T>(job: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    black_box(job());
    began.elapsed()
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("BLENDLANE_DATA").map(PathBuf::from) else {
        println!("skipped: BLENDLANE_DATA is not set");
        return Ok(());
    };
    let sources = CLIPS.map(|name| std::fs::read(data.join("data/cmu").join(name)));
    let sources = sources.into_iter().collect::<std::io::Result<Vec<_>>>()?;
    let bytes = import(&sources, true)?.to_pack()?.to_bytes();
    let pack = Pack::from_bytes(&bytes)?;
    let frames: usize = pack.clips().iter().map(|clip| clip.frame_count()).sum();
    assert_eq!(
        frames,
        import(&sources, false)?.clips().iter().map(|clip| clip.frame_count()).sum::<usize>()
    );
    let each = bytes.len() as f64 / (frames * pack.skeleton().len()) as f64;
    println!("{} bytes, {each:.2} a joint a frame", bytes.len());
    // `cargo test` only checks the answers.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }

    let mut times = [const { Vec::new() }; 3];
    for _ in 0..PASSES {
        times[0].push(time(|| Pack::from_bytes(black_box(&bytes))));
        times[1].push(time(|| import(&sources, false)));
        times[2].push(time(|| import(&sources, true)));
    }
    let medians = times.map(|mut times| *times.select_nth_unstable(PASSES / 2).1);
    for (name, median) in ["pack", "BVH to clips", "BVH to loops"].iter().zip(medians) {
        println!("{name:<13}{median:>10.1?}{:>7.1}x", median.div_duration_f64(medians[0]));
    }
    Ok(())
}
