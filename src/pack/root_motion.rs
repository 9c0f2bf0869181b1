//! A clip's root motion in a pack.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::bytes::{Cursor, Stored, put_all};
use super::error::Error;
use super::keys::Header;
use crate::pose::{Axis, PathTrack, RootMotion, SPAN_FRAMES, Space};

pub(super) fn read_axis(input: &mut Cursor) -> Result<Axis, Error> {
    let axis = [Axis::X, Axis::Y, Axis::Z].get(usize::from(input.one::<u8>()?));
    axis.copied().ok_or_else(|| input.damaged("an up axis"))
}

pub(super) fn write_root_motion(motion: &RootMotion, out: &mut Vec<u8>) {
    (motion.joint as u16).put(out);
    (motion.up.index() as u8).put(out);
    [motion.rate, motion.removed_turn].put(out);
    let (matrix, rotation) = motion.parent.parts();
    matrix.map(|[x, y, z, _]| [x, y, z]).put(out);
    rotation.put(out);
    (motion.placed.len() as u32).put(out);
    put_all(&motion.placed, out);
    motion.held.map(u8::from).put(out);
    for track in &motion.tracks {
        [track.first, track.last].put(out);
        u8::from(!track.spans.is_empty()).put(out);
        for &(start, unit) in &track.spans {
            start.put(out);
            unit.put(out);
        }
        put_all(&track.offsets, out);
    }
}

/// The clip checks that the result fits it.
pub(super) fn read_root_motion(input: &mut Cursor, clip: Header) -> Result<RootMotion, Error> {
    let frames = clip.frames as usize;
    let steps = frames.checked_sub(1).ok_or_else(|| input.damaged("a clip"))?;
    let (joint, up) = (input.one::<u16>()?, read_axis(input)?);
    let [rate, removed_turn] = input.one()?;
    let matrix = input.one::<[[f32; 3]; 4]>()?.map(|[x, y, z]| [x, y, z, 0.0]);
    let parent = Space::new(&matrix, input.one()?);
    let parent = parent.ok_or_else(|| input.damaged("the space above a root"))?;
    let (placed, held, tracks) = if clip.version == 1 {
        (Box::from([joint]), [false; 2], read_placements(input, up, frames)?)
    } else {
        let count = input.count()?;
        let placed = input.many(count)?.into_boxed_slice();
        if !placed.is_sorted_by(|a, b| a < b) {
            return Err(input.damaged("a root's joints"));
        }
        let held = [input.flag()?, input.flag()?];
        let mut track = || read_track(input, steps);
        (placed, held, [track()?, track()?, track()?, track()?])
    };
    let (joint, joint_count) = (joint.into(), clip.joints);
    Ok(RootMotion {
        tracks,
        held,
        up,
        frames,
        rate,
        joint,
        joint_count,
        placed,
        parent,
        removed_turn,
    })
}

fn read_track(input: &mut Cursor, steps: usize) -> Result<PathTrack, Error> {
    let [first, last] = input.one()?;
    let steps = if input.flag()? { steps } else { 0 };
    let spans = (0..steps.div_ceil(SPAN_FRAMES)).map(|_| Ok((input.one()?, input.one()?)));
    let spans = spans.collect::<Result<_, Error>>()?;
    Ok(PathTrack { first, last, spans, offsets: input.many(steps)?.into() })
}

/// Version 1 has each frame's place on the ground and its heading, and no height.
fn read_placements(input: &mut Cursor, up: Axis, frames: usize) -> Result<[PathTrack; 4], Error> {
    let placements: Vec<[f64; 3]> = input.many(frames)?;
    if !placements.as_flattened().iter().all(|number| number.is_finite()) {
        return Err(input.damaged("a root's path"));
    }
    Ok(core::array::from_fn(|track| {
        let column = track - usize::from(track > up.index());
        let value = |row: &[f64; 3]| if track == up.index() { 0.0 } else { row[column] };
        PathTrack::new(&placements.iter().map(value).collect::<Vec<_>>())
    }))
}
