//! The bytes of a saved group. `docs/sync.md` gives the layout.
//!
//! Marks are not saved, since they follow from the tracks. Segment numbers count marks, so a change
//! to how marks are chosen needs a new version.

use alloc::vec::Vec;

use super::member::{Member, State};
use super::position::{MAX_COUNT, Position};
use crate::error::RestoreFault::{self, Damaged};

const MAGIC: [u8; 8] = *b"\x89BLSG\r\n\x1a";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 33;
const CLIP_BYTES: usize = 80;
const FINGERPRINT_BYTES: usize = 4;
const CHECKSUM_BYTES: usize = 4;
/// Leaves room to play on before a count of loops saturates, which would freeze the clip.
const MAX_LOOPS: i64 = 1 << 62;
/// The share of a loop by which a clip may be off its place in the group. Only rounding moves it
/// off, but a very short segment magnifies that.
const MAX_DRIFT: f64 = 0.01;

/// Where the group as a whole is.
pub(super) struct Playhead {
    pub segment: i64,
    pub phase: f64,
    pub playing: bool,
}

pub(super) fn write(playhead: Playhead, members: &[Member]) -> Vec<u8> {
    let mut out = Vec::with_capacity(HEADER_BYTES + members.len() * CLIP_BYTES + CHECKSUM_BYTES);
    out.extend(MAGIC);
    out.extend(VERSION.to_le_bytes());
    out.extend((members.len() as u32).to_le_bytes());
    out.extend(playhead.segment.to_le_bytes());
    out.extend(playhead.phase.to_le_bytes());
    out.push(playhead.playing.into());
    for member @ Member { state, .. } in members {
        out.extend(fingerprint(member).to_le_bytes());
        out.extend(state.weight.to_le_bytes());
        out.extend(state.first_segment.to_le_bytes());
        out.extend(state.first_loop.to_le_bytes());
        out.extend(state.lead.to_le_bytes());
        for Position { loops, time } in [state.lead_origin, state.position, state.previous] {
            out.extend(loops.to_le_bytes());
            out.extend(time.to_le_bytes());
        }
    }
    out.extend(crc32fast::hash(&out).to_le_bytes());
    out
}

/// Gives each member its saved state. If anything is wrong, no member changes.
pub(super) fn restore(bytes: &[u8], members: &mut [Member]) -> Result<Playhead, RestoreFault> {
    let mut input = checked_contents(bytes, members.len())?;
    let playhead = read_playhead(&mut input)?;
    let records = input.as_chunks::<CLIP_BYTES>().0;
    // All tracks come first: one that differs changes the marks, so every clip would look damaged.
    for (clip, (record, member)) in records.iter().zip(members.iter()).enumerate() {
        if !record.starts_with(&fingerprint(member).to_le_bytes()) {
            return Err(RestoreFault::OtherTrack { clip });
        }
    }
    for (record, member) in records.iter().zip(members.iter()) {
        read_state(record, member, &playhead)?;
    }
    for (record, member) in records.iter().zip(members) {
        member.state = read_state(record, member, &playhead)?;
    }
    Ok(playhead)
}

/// Checks the header, length and checksum, and returns the bytes after the count of clips.
fn checked_contents(bytes: &[u8], clips: usize) -> Result<&[u8], RestoreFault> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(RestoreFault::NotAGroup);
    }
    let mut input = bytes.get(MAGIC.len()..).unwrap_or_default();
    // The version comes first, since a later one may lay out the rest in another way.
    match u32::from_le_bytes(take(&mut input)?) {
        VERSION => {}
        0 => return Err(Damaged { part: "the version" }),
        version => return Err(RestoreFault::LaterVersion { version }),
    }
    let count = u32::from_le_bytes(take(&mut input)?);
    let length = (HEADER_BYTES + CHECKSUM_BYTES) as u64 + u64::from(count) * CLIP_BYTES as u64;
    require(bytes.len() as u64 == length, "the length")?;
    let (contents, checksum) = bytes.split_at(bytes.len() - CHECKSUM_BYTES);
    require(crc32fast::hash(contents).to_le_bytes() == checksum, "the checksum")?;
    if count as usize != clips {
        return Err(RestoreFault::ClipCount { expected: clips, actual: count as usize });
    }
    Ok(input)
}

fn read_playhead(input: &mut &[u8]) -> Result<Playhead, RestoreFault> {
    let segment = i64::from_le_bytes(take(input)?);
    let phase = f64::from_le_bytes(take(input)?);
    let [playing] = take(input)?;
    require(segment.saturating_abs() <= MAX_COUNT, "the segment")?;
    require((0.0..1.0).contains(&phase), "the phase")?;
    require(playing <= 1, "a flag")?;
    Ok(Playhead { segment, phase, playing: playing == 1 })
}

fn read_state(record: &[u8], member: &Member, playhead: &Playhead) -> Result<State, RestoreFault> {
    let input = &mut &record[FINGERPRINT_BYTES..];
    let duration = member.track.duration();
    let state = State {
        weight: f32::from_le_bytes(take(input)?),
        first_segment: i64::from_le_bytes(take(input)?),
        first_loop: i64::from_le_bytes(take(input)?),
        lead: f64::from_le_bytes(take(input)?),
        lead_origin: read_position(input, duration)?,
        position: read_position(input, duration)?,
        previous: read_position(input, duration)?,
    };
    require((0.0..f32::INFINITY).contains(&state.weight), "a weight")?;
    // `Member::tie` looks no further than two loops either way.
    require(state.first_segment.saturating_abs() <= 2 * member.marks.len(), "a clip's segment")?;
    require(state.lead.abs() <= 2.0 * duration, "a clip's lead")?;
    require(state.lead_origin.loops.abs() <= 3, "a clip's lead")?;
    // The next step takes the clip to its place in the group, across every event on the way.
    let place = member.position_with(&state, playhead.segment, playhead.phase);
    let drift = state.position.seconds_since(place, duration);
    require(drift.abs() <= MAX_DRIFT * duration, "a clip's position")?;
    Ok(state)
}

fn read_position(input: &mut &[u8], duration: f64) -> Result<Position, RestoreFault> {
    let loops = i64::from_le_bytes(take(input)?);
    let time = f64::from_le_bytes(take(input)?);
    require(loops.saturating_abs() <= MAX_LOOPS, "a clip's loops")?;
    require((0.0..duration).contains(&time), "a clip's time")?;
    Ok(Position { loops, time })
}

/// A CRC-32 of all that a clip's marks depend on.
fn fingerprint(Member { track, mirrored, .. }: &Member) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&[u8::from(*mirrored)]);
    hasher.update(&track.duration().to_le_bytes());
    for event in track.in_time_order() {
        hasher.update(&event.time().to_le_bytes());
        hasher.update(&event.sync_hash(*mirrored).to_le_bytes());
    }
    hasher.finalize()
}

fn take<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], RestoreFault> {
    let (taken, rest) = input.split_first_chunk().ok_or(Damaged { part: "the length" })?;
    *input = rest;
    Ok(*taken)
}

fn require(holds: bool, part: &'static str) -> Result<(), RestoreFault> {
    if holds { Ok(()) } else { Err(Damaged { part }) }
}
