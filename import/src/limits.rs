//! The stated limits. Each is far above what real files need; `docs/import.md` lists them.

use blendlane::pose::Transform;

use crate::error::{Result, ensure};

/// Bytes in one input file, and in all the buffers of one glTF file.
pub const FILE_BYTES: u64 = 1 << 30;
/// Bytes in one line of a BVH file.
pub const LINE_BYTES: u64 = 16 << 20;
/// Joints in a skeleton.
pub const JOINTS: usize = 65_535;
/// Curves in a clip, and in a set of clips.
pub const CURVES: usize = 65_535;
/// Levels in a hierarchy.
pub const DEPTH: usize = 1_000;
/// Bytes that one clip's frames take in memory.
pub const CLIP_BYTES: usize = 2 << 30;
/// Seconds in a clip of keys, whose frames follow from its last time and not from its size.
pub const KEYED_SECONDS: f64 = 4.0 * 3600.0;
/// The rates that are accepted, in frames a second.
pub const RATES: std::ops::RangeInclusive<f64> = 1e-3..=1e6;
/// Events in one file.
pub const EVENTS: usize = 100_000;

/// Refuses a `count` of `things` that is over its `limit`.
pub(crate) fn check(count: usize, things: &str, limit: usize) -> Result<()> {
    ensure!(count <= limit, TooLarge, "{count} {things} are over the limit of {limit}");
    Ok(())
}

/// The same for a size in bytes. `what` ends in its verb, as in "the file is".
pub(crate) fn check_bytes(bytes: u64, what: impl std::fmt::Display, limit: u64) -> Result<()> {
    ensure!(bytes <= limit, TooLarge, "{what} over the limit of {} MiB", limit >> 20);
    Ok(())
}

/// Refuses a clip that is over its limit, or that there is no memory for. A few keys can stand for
/// a great many frames.
pub(crate) fn check_room(frames: usize, joints: usize, curves: usize) -> Result<()> {
    // Poses are stored in blocks of 16 joints.
    let frame = joints.next_multiple_of(16) * size_of::<Transform>() + curves * size_of::<f32>();
    let (bytes, limit) = (frames.saturating_mul(frame.max(size_of::<f64>())), CLIP_BYTES >> 20);
    let advice = "choose fewer with `frames=`";
    let fits = bytes <= CLIP_BYTES;
    ensure!(fits, TooLarge, "{frames} frames are over the limit of {limit} MiB; {advice}");
    // A clip that cannot grow aborts the program, so first try to reserve the most it may take.
    let room =
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes.saturating_mul(3));
    ensure!(room.is_ok(), TooLarge, "there is not enough memory for {frames} frames; {advice}");
    Ok(())
}
