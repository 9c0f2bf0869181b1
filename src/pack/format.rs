//! A pack's bytes. `docs/packs.md` gives the layout; each `write_` here has its `read_` below it.
//!
//! Reading builds the pack through the same checks as making one, so only the bytes' own structure
//! is checked here.

use alloc::vec::Vec;

use super::bytes::{Cursor, Stored, put_all, put_text};
use super::contents::Pack;
use super::error::{Error, TRAILING_BYTES};
use super::keys::{Header, read_keys, write_keys};
use crate::pose::{
    Axis, CompactClip, Metadata, RootMotion, RootParts, RootStep, Skeleton, Transform, Wrap,
};
use crate::sync::Event;

/// The bytes that every pack starts with. A transfer that changes line ends or drops the eighth bit
/// spoils them.
pub const MAGIC: [u8; 8] = *b"\x89BLPK\r\n\x1a";
const VERSION: u32 = 1;
/// The magic, the version and the length.
const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;
const NO_PARENT: u16 = u16::MAX;

impl Pack {
    /// The pack as a file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::from(MAGIC);
        let out = &mut bytes;
        VERSION.put(out);
        0u64.put(out);
        write_skeleton(self.skeleton(), out);
        (self.clips().len() as u32).put(out);
        self.clips().iter().for_each(|clip| write_clip(clip, out));
        let length = (out.len() + CHECKSUM_BYTES) as u64;
        out[HEADER_BYTES - 8..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
        crc32fast::hash(out).put(out);
        bytes
    }

    /// Loads a file. It never panics, and its memory is in proportion to the length of `bytes`,
    /// whatever they claim.
    ///
    /// # Errors
    /// The bytes are no pack, or the pack is cut short, damaged or of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let input = &mut Cursor { bytes: checked_contents(bytes)?, offset: HEADER_BYTES };
        let mut pack =
            Self::new(read_skeleton(input)?).map_err(|_| input.damaged("the rest pose"))?;
        for _ in 0..input.count()? {
            let clip = read_clip(input, pack.skeleton().len())?;
            pack.push(clip).map_err(|_| input.damaged("a clip"))?;
        }
        if input.offset == input.bytes.len() { Ok(pack) } else { Err(input.damaged("a count")) }
    }
}

/// All but the checksum, once that and the header are found right.
fn checked_contents(bytes: &[u8]) -> Result<&[u8], Error> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(Error::NotAPack);
    }
    let (actual, least) = (bytes.len(), HEADER_BYTES + CHECKSUM_BYTES);
    if actual < least {
        return Err(Error::CutShort { expected: least as u64, actual });
    }
    // A later version may keep its length and checksum in another way, so it is told first.
    let mut header = Cursor { bytes, offset: MAGIC.len() };
    match header.one::<u32>()? {
        VERSION => {}
        0 => return Err(header.damaged("the version")),
        version => return Err(Error::LaterVersion { version }),
    }
    match header.one::<u64>()? {
        expected if expected > actual as u64 => return Err(Error::CutShort { expected, actual }),
        expected if expected < actual as u64 => {
            return Err(Error::Damaged { part: TRAILING_BYTES, offset: expected as usize });
        }
        _ => {}
    }
    let (contents, checksum) = bytes.split_at(actual - CHECKSUM_BYTES);
    let is_intact = crc32fast::hash(contents) == u32::get(checksum);
    if is_intact {
        Ok(contents)
    } else {
        Err(Error::Damaged { part: "the checksum", offset: actual })
    }
}

fn write_skeleton(skeleton: &Skeleton, out: &mut Vec<u8>) {
    (skeleton.len() as u32).put(out);
    for ((name, parent), rest) in
        skeleton.names().iter().zip(skeleton.parents()).zip(skeleton.rest().iter())
    {
        put_text(name, out);
        parent.map_or(NO_PARENT, |parent| parent as u16).put(out);
        bytemuck::cast::<Transform, [f32; 10]>(rest).put(out);
    }
}

fn read_skeleton(input: &mut Cursor) -> Result<Skeleton, Error> {
    let (mut names, mut parents, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..input.count()? {
        names.push(input.text()?);
        parents
            .push(Some(input.one()?).filter(|&parent: &u16| parent != NO_PARENT).map(usize::from));
        rest.push(bytemuck::cast::<[f32; 10], Transform>(input.one()?));
    }
    Skeleton::new(names, &parents, &rest).map_err(|_| input.damaged("the hierarchy"))
}

fn write_clip(clip: &CompactClip, out: &mut Vec<u8>) {
    put_text(clip.name(), out);
    u8::from(clip.wrap() == Wrap::Loop).put(out);
    [clip.rate(), clip.source_rate()].put(out);
    (clip.frame_count() as u32).put(out);
    clip.max_error().put(out);
    put_all(clip.mask(), out);
    (clip.curve_names().len() as u32).put(out);
    for (name, rest) in clip.curve_names().iter().zip(clip.curve_rest()) {
        put_text(name, out);
        rest.put(out);
    }
    write_keys(clip, out);
    u8::from(clip.root_motion().is_some()).put(out);
    clip.root_motion().iter().for_each(|motion| write_root_motion(motion, out));
    (clip.events().len() as u32).put(out);
    for event in clip.events() {
        [event.time().to_bits(), event.sync_hash(false), event.sync_hash(true)].put(out);
    }
}

fn read_clip(input: &mut Cursor, joints: usize) -> Result<CompactClip, Error> {
    let name = input.text()?;
    let wrap = if input.flag()? { Wrap::Loop } else { Wrap::Clamp };
    let [rate, source_rate] = input.one()?;
    let (frames, max_error) = (input.one()?, input.one()?);
    let mask = input.many(joints)?;
    let mut metadata = Metadata { name, wrap, ..Metadata::new(source_rate) };
    let curves = input.count()?;
    for _ in 0..curves {
        metadata.curves.push(&input.text()?, input.one()?).map_err(|_| input.damaged("a curve"))?;
    }
    let parts =
        read_keys(input, Header { version: VERSION, joints, curves, frames, rate, max_error })?;
    metadata.root_motion =
        input.flag()?.then(|| read_root_motion(input, joints, frames)).transpose()?;
    let count = input.count()?;
    let events = input.many(count)?.into_iter().map(|[time, hash, mirrored]: [u64; 3]| {
        Event::from_hashes(f64::from_bits(time), hash, mirrored)
    });
    metadata.events = events.collect();
    CompactClip::from_parts(&parts, &mask, metadata).map_err(|_| input.damaged("a clip"))
}

/// The two axes that lie on the ground.
fn ground_axes(up: Axis) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][up.index()]
}

fn write_root_motion(motion: &RootMotion, out: &mut Vec<u8>) {
    let (parts, up) = (motion.to_parts(), motion.start().up());
    (parts.joint as u16).put(out);
    (up.index() as u8).put(out);
    [parts.rate, parts.removed_turn].put(out);
    parts.parent_matrix.map(|[x, y, z, _]| [x, y, z]).put(out);
    parts.parent_rotation.put(out);
    for placement in parts.placements {
        ground_axes(up).map(|axis| placement.translation()[axis]).put(out);
        placement.turn().put(out);
    }
}

fn read_root_motion(input: &mut Cursor, joints: usize, frames: u32) -> Result<RootMotion, Error> {
    let joint = input.one::<u16>()?.into();
    let up = [Axis::X, Axis::Y, Axis::Z].get(usize::from(input.one::<u8>()?));
    let up = *up.ok_or_else(|| input.damaged("an up axis"))?;
    let [rate, removed_turn] = input.one()?;
    let parent_matrix = input.one::<[[f32; 3]; 4]>()?.map(|[x, y, z]| [x, y, z, 0.0]);
    let parent_rotation = input.one()?;
    let placements =
        input.many(frames as usize)?.into_iter().map(|[first, second, turn]: [f64; 3]| {
            let (mut translation, axes) = ([0.0; 3], ground_axes(up));
            (translation[axes[0]], translation[axes[1]]) = (first, second);
            RootStep::new(up, translation, turn)
        });
    let placements = placements.collect();
    let parts = RootParts { placements, rate, joint, parent_matrix, parent_rotation, removed_turn };
    RootMotion::from_parts(parts, joints).ok_or_else(|| input.damaged("a root's parent"))
}
