//! The bytes of a saved group. `docs/sync.md` gives the layout.
//!
//! Marks are not saved, since they follow from the tracks. Segment numbers count marks, so a change
//! to how marks are chosen needs a new version. An earlier one gives each clip's weight and last
//! step, and the clips are tied anew from there.

use alloc::vec::Vec;
use core::array::from_fn;

use super::marks::Marks;
use super::playhead::Playhead;
use super::position::Position;
use super::roster::{Member, Roster};
use crate::RestoreFault::{self, Damaged};

const MAGIC: [u8; 8] = *b"\x89BLSG\r\n\x1a";
const VERSION: u32 = 2;
/// Leaves room to play on before a count of loops saturates, which would freeze the clip.
const MAX_LOOPS: i64 = 1 << 62;
/// The share of a loop by which a clip may be off its place in its set. Only rounding moves it
/// off, but a very short segment magnifies that.
const MAX_DRIFT: f64 = 0.01;

pub(super) fn write(roster: &Roster, playheads: &[Playhead], playing: bool) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    out.extend([VERSION, playheads.len() as u32].into_iter().flat_map(u32::to_le_bytes));
    out.push(playing.into());
    for (member, playhead) in roster.members.iter().zip(playheads) {
        let Playhead { weight, loops, segment, phase, lead, origin, now, before } = *playhead;
        out.extend([fingerprint(member), weight.to_le_bytes()].as_flattened());
        let positions = [origin, now, before].map(|at| (at.loops, at.time));
        for (count, fraction) in [(loops, lead), (segment, phase)].into_iter().chain(positions) {
            out.extend([count.to_le_bytes(), fraction.to_le_bytes()].as_flattened());
        }
    }
    out.extend(crc32fast::hash(&out).to_le_bytes());
    out
}

/// Sets the playheads, and says whether the group is playing. If anything is wrong, none changes.
pub(super) fn restore(
    bytes: &[u8],
    roster: &Roster,
    playheads: &mut [Playhead],
) -> Result<bool, RestoreFault> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(RestoreFault::WrongKind);
    }
    require(bytes.len() >= 16, "the length")?;
    let [version, count] = [8, 12].map(|at| u32::from_le_bytes(from_fn(|i| bytes[at + i])));
    let (header_bytes, clip_bytes) = match version {
        0 => return Err(Damaged { part: "the version" }),
        1 => (33, 80),
        VERSION => (17, 88),
        _ => return Err(RestoreFault::LaterVersion { version }),
    };
    let length = header_bytes as u64 + u64::from(count) * clip_bytes as u64 + 4;
    require(bytes.len() as u64 == length, "the length")?;
    let (contents, checksum) = bytes.split_at(bytes.len() - 4);
    require(crc32fast::hash(contents).to_le_bytes() == checksum, "the checksum")?;
    if count as usize != playheads.len() {
        return Err(RestoreFault::ClipCount { expected: playheads.len(), actual: count as usize });
    }
    let playing = contents[header_bytes - 1];
    require(playing <= 1, "a flag")?;

    let record = |clip: usize| &contents[header_bytes + clip * clip_bytes..][..clip_bytes];
    // All tracks come first: one that differs changes the marks, so every clip would look damaged.
    let differs = |&clip: &usize| !record(clip).starts_with(&fingerprint(&roster.members[clip]));
    if let Some(clip) = (0..playheads.len()).find(differs) {
        return Err(RestoreFault::OtherTrack { clip });
    }
    let read = |clip: usize| read_playhead(record(clip), version, &roster.marks[clip]);
    for set in &roster.sets {
        for &clip in set {
            require(read(clip)?.phase == read(set[0])?.phase, "the phase")?;
        }
    }
    for (clip, playhead) in playheads.iter_mut().enumerate() {
        *playhead = read(clip)?;
    }
    if version < VERSION {
        roster.line_up_all(playheads, playheads.len());
    }
    Ok(playing == 1)
}

fn read_playhead(record: &[u8], version: u32, marks: &Marks) -> Result<Playhead, RestoreFault> {
    let pair = |at: usize| {
        let [count, fraction] = [at, at + 8].map(|at| from_fn(|i| record[at + i]));
        (i64::from_le_bytes(count), f64::from_le_bytes(fraction))
    };
    let position = |(loops, time): (i64, f64)| {
        require(loops.saturating_abs() <= MAX_LOOPS, "a clip's loops")?;
        require((0.0..marks.duration).contains(&time), "a clip's time")?;
        Ok(Position { loops, time })
    };
    let weight = f32::from_le_bytes(from_fn(|i| record[4 + i]));
    require((0.0..f32::INFINITY).contains(&weight), "a weight")?;
    let (now, before) = (position(pair(record.len() - 32))?, position(pair(record.len() - 16))?);
    if version < VERSION {
        return Ok(Playhead { weight, now, before, ..Playhead::default() });
    }
    let ((loops, lead), (segment, phase), origin) = (pair(8), pair(24), position(pair(40))?);
    require((0..marks.len()).contains(&segment), "a clip's segment")?;
    require((0.0..1.0).contains(&phase), "the phase")?;
    require(lead.abs() <= marks.duration, "a clip's lead")?;
    // The next step takes the clip to its place in its set, across every event on the way.
    let playhead = Playhead { weight, loops, segment, phase, lead, origin, now, before };
    let drift = now.seconds_since(playhead.place(marks), marks.duration);
    require(drift.abs() <= MAX_DRIFT * marks.duration, "a clip's position")?;
    Ok(playhead)
}

/// A CRC-32 of a clip's track, as it is played.
fn fingerprint(Member { track, mirrored, .. }: &Member) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&[u8::from(*mirrored)]);
    hasher.update(&track.duration().to_le_bytes());
    for (time, hash) in track.in_loop(*mirrored) {
        hasher.update([time.to_le_bytes(), hash.to_le_bytes()].as_flattened());
    }
    hasher.finalize().to_le_bytes()
}

fn require(holds: bool, part: &'static str) -> Result<(), RestoreFault> {
    if holds { Ok(()) } else { Err(Damaged { part }) }
}
