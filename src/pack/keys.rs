//! A clip's keys in a pack.

use alloc::vec::Vec;

use blendlane_kernels::pose::Tracks;

use super::bytes::{Cursor, Stored, put_all};
use super::error::Error;
use crate::pose::{CompactClip, CompactParts};

/// What a pack says about a clip before its keys.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The pack's format version.
    pub version: u32,
    pub joints: usize,
    pub curves: usize,
    pub frames: u32,
    pub rate: f64,
    pub max_error: f32,
}

pub(super) fn write_keys(clip: &CompactClip, out: &mut Vec<u8>) {
    let parts = clip.to_parts();
    write_tracks(&parts.rotations, out);
    write_tracks(&parts.translations, out);
    write_tracks(&parts.scales, out);
    write_tracks(&parts.curves, out);
}

pub(super) fn read_keys(input: &mut Cursor, header: Header) -> Result<CompactParts, Error> {
    let Header { version, joints, curves, frames, rate, max_error } = header;
    debug_assert!(version > 0);
    Ok(CompactParts {
        rate,
        frames,
        max_error,
        rotations: read_tracks(input, joints, frames)?,
        translations: read_tracks(input, joints, frames)?,
        scales: read_tracks(input, joints, frames)?,
        curves: read_tracks(input, curves, frames)?,
    })
}

fn write_tracks<T: Stored>(tracks: &Tracks<T>, out: &mut Vec<u8>) {
    out.extend(tracks.moving.iter().map(|&moves| u8::from(moves)));
    put_all(&tracks.constants, out);
    put_all(&tracks.keys, out);
}

fn read_tracks<T: Stored>(
    input: &mut Cursor,
    count: usize,
    frames: u32,
) -> Result<Tracks<T>, Error> {
    let moving = (0..count).map(|_| input.flag()).collect::<Result<Vec<bool>, _>>()?;
    let moving_count = moving.iter().filter(|&&moves| moves).count();
    let constants = input.many(count - moving_count)?;
    Ok(Tracks {
        moving,
        constants,
        keys: input.many(moving_count.saturating_mul(frames as usize))?,
    })
}
