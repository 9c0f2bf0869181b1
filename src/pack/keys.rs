//! A clip's keys in a pack: its layout, its rows and its held tracks. Version 1 had whole keys and
//! floats instead, which become rows as they are read.

use alloc::vec;
use alloc::vec::Vec;
use core::convert::identity;

use blendlane_kernels::pose::{Compact, Held, KEY_ONE, KeyField, Layout, NumberField, Target};

use super::bytes::{Cursor, Stored};
use super::error::Error;
use crate::MAX_CHANNELS;
use crate::pose::{Column, Columns, CompactClip, JointColumns, Pose};

/// What a pack says about a clip before its keys.
#[derive(Clone, Copy)]
pub(super) struct Header {
    /// The pack's format version.
    pub version: u32,
    pub joints: usize,
    pub curves: usize,
    pub frames: u32,
    pub rate: f64,
}

/// In place of a width, these stand for numbers that are always 0, always 1, and always at rest.
const ZERO: u8 = 64;
const ONE: u8 = 65;
const AT_REST: u8 = 66;
/// Each kind of target, in the order of their numbers in a pack.
const TARGETS: [fn(usize) -> Target; 4] =
    [Target::Translation, Target::Rotation, Target::Scale, Target::Curve];

pub(super) fn write_keys(clip: &CompactClip, rest: &Pose, out: &mut Vec<u8>) {
    let (keys, layout) = (&clip.poses, clip.poses.layout());
    for field in layout.windows.as_flattened() {
        (field.width << 3 | field.lane).put(out);
        field.base.put(out);
        if field.width > 0 {
            field.span.put(out);
        }
    }
    (layout.precise.len() as u16).put(out);
    layout.precise.iter().for_each(|(joint, _)| joint.put(out));
    let mut at_rest = rest.iter().flat_map(|joint| [joint.translation, joint.scale]).flatten();
    layout.numbers().for_each(|&field| write_number(field, at_rest.next(), out));
    out.extend_from_slice(keys.rows());

    let counts = [keys.joints(), keys.joints(), keys.joints(), keys.curve_count()];
    for (target, count) in TARGETS.into_iter().zip(counts) {
        let held = (0..count).filter(|&index| keys.held.contains(target(index)));
        (held.clone().count() as u16).put(out);
        held.for_each(|index| (index as u16).put(out));
    }
}

pub(super) fn read_keys(input: &mut Cursor, header: Header, rest: &Pose) -> Result<Compact, Error> {
    if header.frames == 0 || header.curves > MAX_CHANNELS {
        return Err(input.damaged("a count"));
    }
    let keys = match header.version {
        1 => read_version_1(input, header)?,
        _ => read_rows(input, header, rest)?,
    };
    keys.check_rows().map_err(|part| input.damaged(part))?;
    Ok(keys)
}

fn read_rows(input: &mut Cursor, header: Header, rest: &Pose) -> Result<Compact, Error> {
    let Header { joints, curves, frames, rate, .. } = header;
    let mut layout = Layout::default();
    for _ in 0..Layout::window_count(joints) {
        layout.windows.push(read_each(input, read_key)?);
    }
    let precise = read_indices(input)?;
    for joint in rest.iter() {
        let mut at_rest = joint.translation.into_iter().chain(joint.scale);
        let mut vector =
            |input: &mut Cursor| read_each(input, |input| read_number(input, at_rest.next()));
        layout.vectors.push([vector(input)?, vector(input)?]);
    }
    for joint in precise {
        layout.precise.push((joint, read_each(input, |input| read_number(input, None))?));
    }
    for _ in 0..curves {
        layout.curves.push(read_number(input, None)?);
    }
    let row_bytes = layout.row_bytes().map_err(|part| input.damaged(part))?;
    let rows = input.many(row_bytes.saturating_mul(frames as usize))?;
    let mut keys =
        Compact::new(&layout, frames as usize, rate, rows).map_err(|part| input.damaged(part))?;

    for (target, count) in TARGETS.into_iter().zip([joints, joints, joints, curves]) {
        for index in read_indices(input)?.into_iter().map(usize::from) {
            if index >= count {
                return Err(input.damaged("a held track"));
            }
            keys.held.set(target(index), true);
        }
    }
    Ok(keys)
}

fn read_each<T: Copy + Default, const N: usize>(
    input: &mut Cursor,
    mut read: impl FnMut(&mut Cursor) -> Result<T, Error>,
) -> Result<[T; N], Error> {
    let mut values = [T::default(); N];
    for value in &mut values {
        *value = read(input)?;
    }
    Ok(values)
}

fn read_indices(input: &mut Cursor) -> Result<Vec<u16>, Error> {
    let count = input.one::<u16>()?;
    input.many(count.into())
}

fn read_key(input: &mut Cursor) -> Result<KeyField, Error> {
    let (byte, base) = (input.one::<u8>()?, input.one()?);
    let (lane, width) = (byte & 7, byte >> 3);
    Ok(KeyField { lane, width, base, span: if width > 0 { input.one()? } else { 0 } })
}

fn write_number(field: NumberField, at_rest: Option<f32>, out: &mut Vec<u8>) {
    let is = |value: f32| field.offset.to_bits() == value.to_bits();
    let code = match field.width {
        0 if is(0.0) => ZERO,
        0 if is(1.0) => ONE,
        0 if at_rest.is_some_and(is) => AT_REST,
        width => width,
    };
    code.put(out);
    match code {
        0 => field.offset.put(out),
        1..=NumberField::WIDEST => [field.offset, field.step].put(out),
        _ => {}
    }
}

fn read_number(input: &mut Cursor, at_rest: Option<f32>) -> Result<NumberField, Error> {
    Ok(match input.one()? {
        ZERO => NumberField::constant(0.0),
        ONE => NumberField::constant(1.0),
        AT_REST => NumberField::constant(at_rest.ok_or_else(|| input.damaged("a number's width"))?),
        0 => NumberField::constant(input.one()?),
        width @ 1..=NumberField::WIDEST => {
            NumberField { width, offset: input.one()?, step: input.one()? }
        }
        width => NumberField { width, ..NumberField::FLOAT },
    })
}

/// Rotations are four `i16` each, as `round(32767·q)`. Translations, scales and curves are `f32`.
fn read_version_1(input: &mut Cursor, header: Header) -> Result<Compact, Error> {
    let frames = header.frames as usize;
    let mut joints = vec![JointColumns::default(); header.joints];
    let mut curves = vec![[Column::constant(0.0)]; header.curves];
    let fraction = |key: i16| f32::from(key.max(-i16::MAX)) / KEY_ONE;
    read_tracks(input, frames, joints.iter_mut().map(|joint| &mut joint.rotation), fraction)?;
    read_tracks(input, frames, joints.iter_mut().map(|joint| &mut joint.translation), identity)?;
    read_tracks(input, frames, joints.iter_mut().map(|joint| &mut joint.scale), identity)?;
    read_tracks(input, frames, curves.iter_mut(), identity)?;
    let (curves, held) = (curves.into_flattened(), Held::default());
    Ok(Columns { frames, rate: header.rate, joints, curves, held }.with_the_same_keys())
}

/// Reads a flag for each track, a value for each that holds still, and then each frame's others.
fn read_tracks<'a, T: Stored, const N: usize>(
    input: &mut Cursor,
    frames: usize,
    tracks: impl Iterator<Item = &'a mut [Column; N]>,
    as_float: impl Fn(T) -> f32,
) -> Result<(), Error> {
    let [mut constant, mut moving] = [Vec::new(), Vec::new()];
    for track in tracks {
        if input.flag()? { &mut moving } else { &mut constant }.extend(track);
    }
    for (columns, frames) in [(&mut constant, 1), (&mut moving, frames)] {
        let values = input.many::<T>(columns.len().saturating_mul(frames))?;
        if !values.iter().all(|&value| as_float(value).is_finite()) {
            return Err(input.damaged("a number that is stored as a float"));
        }
        for (frame, values) in values.chunks(columns.len().max(1)).enumerate() {
            for (column, &value) in columns.iter_mut().zip(values) {
                column.push(as_float(value), frame, frames);
            }
        }
    }
    Ok(())
}
