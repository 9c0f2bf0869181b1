//! A pack's bytes. `docs/packs.md` gives the layout; each `write_` here has its `read_` below it.
//!
//! Reading builds the pack through the same checks as making one, so only the bytes' own structure
//! is checked here. Version 1 has no skeleton's curves, up axis, skins or references.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use super::bytes::{Cursor, Stored, put_all, put_text};
use super::contents::Pack;
use super::error::{Error, TRAILING_BYTES};
use super::keys::{Header, read_keys, write_keys};
use super::root_motion::{read_axis, read_root_motion, write_root_motion};
use crate::pose::{CompactClip, Metadata, Reference, Skeleton, Skin, Transform, Wrap};
use crate::sync::Event;

/// The bytes that every pack starts with. A transfer that changes line ends or drops the eighth bit
/// spoils them.
pub const MAGIC: [u8; 8] = *b"\x89BLPK\r\n\x1a";
const VERSION: u32 = 2;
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
        write_curves(self.skeleton().curve_names(), self.skeleton().curve_rest(), out);
        u8::from(self.up().is_some()).put(out);
        out.extend(self.up().map(|up| up.index() as u8));
        (self.skins().len() as u32).put(out);
        self.skins().iter().for_each(|skin| write_skin(skin, out));
        (self.clips().len() as u32).put(out);
        self.clips().iter().for_each(|clip| write_clip(clip, self.skeleton(), out));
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
        let (version, bytes) = checked_contents(bytes)?;
        let input = &mut Cursor { bytes, offset: HEADER_BYTES };
        let mut skeleton = read_skeleton(input)?;
        if version > 1 {
            read_curves(input, |name, rest| skeleton.add_curve(name, rest))?;
        }
        let mut pack = Self::new(skeleton).map_err(|_| input.damaged("the rest pose"))?;
        if version > 1 {
            if input.flag()? {
                pack.set_up(read_axis(input)?);
            }
            for _ in 0..input.count()? {
                pack.push_skin(read_skin(input, pack.skeleton())?)?;
            }
        }
        for _ in 0..input.count()? {
            let clip = read_clip(input, version, pack.skeleton())?;
            pack.push(clip).map_err(|_| input.damaged("a clip"))?;
        }
        if input.offset == input.bytes.len() { Ok(pack) } else { Err(input.damaged("a count")) }
    }
}

/// The version and all but the checksum, once that and the header are found right.
fn checked_contents(bytes: &[u8]) -> Result<(u32, &[u8]), Error> {
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(Error::NotAPack);
    }
    let (actual, least) = (bytes.len(), HEADER_BYTES + CHECKSUM_BYTES);
    if actual < least {
        return Err(Error::CutShort { expected: least as u64, actual });
    }
    // A later version may keep its length and checksum in another way, so it is told first.
    let mut header = Cursor { bytes, offset: MAGIC.len() };
    let version = match header.one::<u32>()? {
        0 => return Err(header.damaged("the version")),
        version @ 1..=VERSION => version,
        version => return Err(Error::LaterVersion { version }),
    };
    let expected = header.one::<u64>()?;
    if expected > actual as u64 {
        return Err(Error::CutShort { expected, actual });
    } else if expected < actual as u64 {
        return Err(Error::Damaged { part: TRAILING_BYTES, offset: expected as usize });
    }
    let (contents, checksum) = bytes.split_at(actual - CHECKSUM_BYTES);
    if crc32fast::hash(contents) != u32::get(checksum) {
        return Err(Error::Damaged { part: "the checksum", offset: actual });
    }
    Ok((version, contents))
}

fn write_skeleton(skeleton: &Skeleton, out: &mut Vec<u8>) {
    (skeleton.len() as u32).put(out);
    let joints = skeleton.names().iter().zip(skeleton.parents()).zip(skeleton.rest().iter());
    for ((name, parent), rest) in joints {
        put_text(name, out);
        parent.map_or(NO_PARENT, |parent| parent as u16).put(out);
        bytemuck::cast::<Transform, [f32; 10]>(rest).put(out);
    }
}

fn read_skeleton(input: &mut Cursor) -> Result<Skeleton, Error> {
    let (mut names, mut parents, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..input.count()? {
        names.push(input.text()?);
        let parent = input.one::<u16>()?;
        parents.push((parent != NO_PARENT).then_some(parent.into()));
        rest.push(bytemuck::cast::<[f32; 10], Transform>(input.one()?));
    }
    Skeleton::new(names, &parents, &rest).map_err(|_| input.damaged("the hierarchy"))
}

fn write_curves(names: &[String], rest: &[f32], out: &mut Vec<u8>) {
    (names.len() as u32).put(out);
    for (name, rest) in names.iter().zip(rest) {
        put_text(name, out);
        rest.put(out);
    }
}

/// Hands each curve to `add`, and gives their number.
fn read_curves(
    input: &mut Cursor,
    mut add: impl FnMut(&str, f32) -> Result<usize, crate::Error>,
) -> Result<usize, Error> {
    let count = input.count()?;
    for _ in 0..count {
        add(&input.text()?, input.one()?).map_err(|_| input.damaged("a curve"))?;
    }
    Ok(count)
}

fn write_skin(skin: &Skin, out: &mut Vec<u8>) {
    put_text(skin.name().unwrap_or_default(), out);
    (skin.joints().len() as u32).put(out);
    skin.joints().iter().for_each(|&joint| (joint as u16).put(out));
    put_all(skin.inverse_binds(), out);
}

fn read_skin(input: &mut Cursor, skeleton: &Skeleton) -> Result<Skin, Error> {
    let (name, count) = (input.text()?, input.count()?);
    let joints = input.many::<u16>(count)?.into_iter().map(usize::from).collect();
    Skin::new(name, skeleton, joints, input.many(count)?).map_err(|_| input.damaged("a skin"))
}

fn write_clip(clip: &CompactClip, skeleton: &Skeleton, out: &mut Vec<u8>) {
    put_text(clip.name(), out);
    u8::from(clip.wrap() == Wrap::Loop).put(out);
    [clip.rate(), clip.source_rate()].put(out);
    (clip.frame_count() as u32).put(out);
    clip.max_error().put(out);
    put_all(clip.mask(), out);
    write_curves(clip.curve_names(), clip.curve_rest(), out);
    write_keys(clip, skeleton.rest(), out);
    u8::from(clip.root_motion().is_some()).put(out);
    clip.root_motion().iter().for_each(|motion| write_root_motion(motion, out));
    (clip.events().len() as u32).put(out);
    for event in clip.events() {
        [event.time().to_bits(), event.sync_hash(false), event.sync_hash(true)].put(out);
    }
    u8::from(clip.reference().is_some()).put(out);
    if let Some((pose, curves)) = clip.reference() {
        pose.iter().for_each(|joint| bytemuck::cast::<Transform, [f32; 10]>(joint).put(out));
        put_all(curves, out);
    }
}

fn read_clip(input: &mut Cursor, version: u32, skeleton: &Skeleton) -> Result<CompactClip, Error> {
    let (name, joints) = (input.text()?, skeleton.len());
    let wrap = if input.flag()? { Wrap::Loop } else { Wrap::Clamp };
    let [rate, source_rate] = input.one()?;
    let (frames, max_error) = (input.one()?, input.one()?);
    let mask = input.many(joints)?;
    let mut metadata = Metadata { name, wrap, ..Metadata::new(source_rate) };
    let curves = read_curves(input, |name, rest| metadata.curves.push(name, rest))?;
    let header = Header { version, joints, curves, frames, rate };
    let keys = read_keys(input, header, skeleton.rest())?;
    if input.flag()? {
        metadata.root_motion = Some(Box::new(read_root_motion(input, header)?));
    }
    let count = input.count()?;
    let events = input.many(count)?.into_iter().map(|[time, hash, mirrored]: [u64; 3]| {
        Event::from_hashes(f64::from_bits(time), hash, mirrored)
    });
    metadata.events = events.collect();
    if version > 1 && input.flag()? {
        let pose = input.many::<[f32; 10]>(joints)?;
        let reference = Reference::new(bytemuck::cast_slice(&pose), input.many(curves)?);
        metadata.reference = Some(Box::new(reference.map_err(|_| input.damaged("a reference"))?));
    }
    CompactClip::from_parts((keys, max_error), &mask, metadata).map_err(|_| input.damaged("a clip"))
}
