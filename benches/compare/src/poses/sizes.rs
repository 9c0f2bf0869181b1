//! The size of compact clips against their error, on real clips.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use blendlane::pack::Pack;
use blendlane::pose::{Clip, CompactClip, Skeleton};
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};
use fastrand::Rng;

use super::library::{self, FIGURES, Figure};

/// In millimetres. `None` is the default bound.
const TOLERANCES: [Option<f32>; 4] = [Some(0.05), None, Some(1.0), Some(5.0)];

/// Authored files, and the millimetres in one of their units.
const AUTHORED: [(&str, f32); 2] = [("gltf/Fox.glb", 10.0), ("game/Knight.glb", 1000.0)];
/// The same for CMU's files.
const CMU_UNIT: f32 = 56.4;

pub fn print(folder: &Path) -> Result<(), Box<dyn Error>> {
    let cmu = Figure::read(folder, &FIGURES[0])?;
    let clips = cmu.library(20, &mut Rng::with_seed(7));
    let clips = clips.iter().map(|frames| library::clip(frames)).collect();
    print_rows("CMU", &cmu.skeleton, clips, CMU_UNIT)?;
    for (path, unit) in AUTHORED {
        let file = MotionFile::open(folder.join("data").join(path))?;
        let requests = file.all_takes().map(|take| take.map(ClipRequest::new));
        let set = ClipSet::new(&requests.collect::<Result<Vec<_>, _>>()?, &Hints::new())?;
        print_rows(path, set.skeleton(), set.clips().to_vec(), unit)?;
    }
    Ok(())
}

fn print_rows(
    name: &str,
    skeleton: &Skeleton,
    mut clips: Vec<Clip>,
    unit: f32,
) -> Result<(), Box<dyn Error>> {
    clips.iter_mut().enumerate().for_each(|(number, clip)| clip.set_name(number.to_string()));
    let frames: usize = clips.iter().map(Clip::frame_count).sum();
    let keys = (frames * skeleton.len()) as f64;
    println!(
        "  {name}: {} clips of {} joints, {frames} frames in all",
        clips.len(),
        skeleton.len()
    );
    for tolerance in TOLERANCES {
        let mut pack = Pack::new(skeleton.clone())?;
        let (empty, start) = (pack.to_bytes().len(), Instant::now());
        for clip in &clips {
            pack.push(match tolerance {
                Some(tolerance) => CompactClip::with_tolerance(clip, skeleton, tolerance / unit)?,
                None => CompactClip::new(clip, skeleton)?,
            })?;
        }
        let micros = 1e6 * start.elapsed().as_secs_f64() / keys;
        let memory =
            pack.clips().iter().map(CompactClip::size_in_bytes).sum::<usize>() as f64 / keys;
        let file = (pack.to_bytes().len() - empty) as f64 / keys;
        let error = unit * pack.clips().iter().map(CompactClip::max_error).fold(0.0, f32::max);
        let bound = tolerance.map_or("default".into(), |tolerance| format!("{tolerance} mm"));
        println!(
            "    {bound:8} error {error:.2} mm; a joint a frame takes {memory:.2} bytes in memory, \
             {file:.2} in a pack, and {micros:.2} µs to encode"
        );
    }
    Ok(())
}
