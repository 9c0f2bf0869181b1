//! Turning two frames of a clip into the pose between them.

use super::held::{Held, Target};
use super::reader::{CompactReader, PoseReader, Reader, Vector};
use super::summary::Part;
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::pose::layer::{Keys, Layer, Source};
use crate::pose::view::{PLANES, ROTATIONS, ViewMut, offset};
use crate::rule::joint::Joint;
use crate::rule::rotation::{self, Quat};
use crate::simd::{BLOCK, Isa, Kernel, Lanes, Scalar, rarely};

/// Evaluates `$body` with `$reader` reading a clip between two frames.
macro_rules! with_reader {
    ($source:expr, $frame:expr, $share:expr, |$reader:ident| $body:expr) => {
        match $source.0 {
            Keys::Compact(clip, _) => {
                let $reader = CompactReader::new(clip, $frame, $share);
                $body
            }
            Keys::Frames(clip, _) => {
                let $reader = PoseReader::new(clip, $frame as usize, $share);
                $body
            }
            Keys::Pose(_) => unreachable!("a ready pose needs no decoding"),
        }
    };
}

/// Writes a clip's pose at `share` of the way from `frame` to the next. Panics unless `frame`
/// exists, and the next too if it has a share.
pub fn sample(
    cpu: Cpu,
    clip: Source,
    frame: u32,
    share: f32,
    mut out: ViewMut,
) -> Result<(), Error> {
    check_length("out", clip.joints(), out.joints())?;
    with_reader!(clip, frame, share, |reader| cpu.run(Sample(&reader, out.reborrow())));
    if rarely(holds_joints(clip)) {
        // SAFETY: the clip has the joints of `out`.
        unsafe { hold(clip, frame, 0, out) };
    }
    Ok(())
}

struct Sample<'a, R>(&'a R, ViewMut<'a>);

impl<R: Reader> Kernel for Sample<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(&reader, mut out) = self;
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            let ([translations, scales], lane) = (Part::both(first), first % BLOCK);
            let vector = |at| Vector { first, lane, at };
            // SAFETY: `sample` matched the clip to `out`, and `first` is one of its vectors.
            unsafe {
                let joint = Joint {
                    translation: reader
                        .part::<I>(translations, vector(translations.offset() + lane)),
                    rotation: reader.rotations::<I>(vector(offset(first) + ROTATIONS)),
                    scale: reader.part::<I>(scales, vector(scales.offset() + lane)),
                };
                out.store(first, joint);
            }
        }
    }
}

/// Decodes one tile of a layer that plays a clip: the rotations from joint `start`, and the parts
/// that have a bit in `parts`. Rotations are within 10⁻⁵ of unit length. Padding is overwritten too.
/// # Safety
/// `start` is a multiple of `BLOCK`, the clip has as many joints from there as `out`, and `parts`
/// has bits only for the parts of `out`.
#[inline(always)]
pub(crate) unsafe fn decode(cpu: Cpu, layer: &Layer, start: usize, parts: u32, mut out: ViewMut) {
    cpu.run(&mut Decode { layer, start, parts, out: out.reborrow() });
    if rarely(holds_joints(layer.source)) {
        // SAFETY: the caller matched the tile to the clip.
        unsafe { hold(layer.source, layer.frame, start, out) };
    }
}

#[inline(always)]
fn held(clip: Source<'_>) -> Option<&Held> {
    match clip.0 {
        Keys::Compact(clip, _) => Some(&clip.held),
        Keys::Frames(clip, _) => Some(&clip.held),
        Keys::Pose(_) => None,
    }
}

#[inline(always)]
fn holds_joints(clip: Source) -> bool {
    held(clip).is_some_and(Held::has_joints)
}

/// Overwrites the held tracks of the joints from `start` with their values in `frame`.
/// # Safety
/// The clip has as many joints from `start` as `out`, and `start` is a multiple of `BLOCK`.
#[inline(never)]
unsafe fn hold(clip: Source, frame: u32, start: usize, mut out: ViewMut) {
    let Some(held) = held(clip) else { return };
    for joint in start..start + out.joints() {
        let ([translations, scales], lane) = (Part::both(joint), joint % BLOCK);
        let vector = |at| Vector { first: joint, lane, at };
        let targets = [(Target::Translation(joint), translations), (Target::Scale(joint), scales)];
        // SAFETY: `joint` is one of the clip's, and `start` joints later than one of `out`.
        with_reader!(clip, frame, 0.0, |reader| unsafe {
            if held.contains(Target::Rotation(joint)) {
                let at = offset(joint) + ROTATIONS;
                out.overwrite(at - start * PLANES, reader.rotations::<Scalar>(vector(at)));
            }
            for (_, part) in targets.into_iter().filter(|&(target, _)| held.contains(target)) {
                let at = part.offset() + lane;
                out.overwrite(at - start * PLANES, reader.part::<Scalar>(part, vector(at)));
            }
        });
    }
}

struct Decode<'a> {
    layer: &'a Layer<'a>,
    start: usize,
    parts: u32,
    out: ViewMut<'a>,
}

impl Kernel for &mut Decode<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Layer { source, frame, share, .. } = *self.layer;
        // SAFETY: the caller of `decode` matched the tile to the clip.
        unsafe { with_reader!(source, frame, share, |reader| self.read::<I, _>(reader)) }
    }
}

impl Decode<'_> {
    /// # Safety
    /// As `decode`, with the reader of its layer.
    #[inline(always)]
    unsafe fn read<I: Isa, R: Reader>(&mut self, reader: R) {
        let (start, mut parts, mut out) = (self.start, self.parts, self.out.reborrow());
        let joints = out.joints();
        macro_rules! each_rotation {
            (|$vector:ident| $rotation:expr) => {
                let mut block = 0;
                while block < joints {
                    for lane in 0..BLOCK / I::F32::WIDTH {
                        let lane = lane * I::F32::WIDTH;
                        if lane > 0 && block + lane >= joints {
                            break;
                        }
                        let at = block * PLANES + ROTATIONS + lane;
                        let first = (start + block) / BLOCK * BLOCK + lane;
                        let $vector = Vector { first, lane, at: start * PLANES + at };
                        out.overwrite(at, $rotation);
                    }
                    block += BLOCK;
                }
            };
        }
        let unit = f64::from(R::UNIT);
        // SAFETY: every vector starts at a joint of `out`, which the clip has too.
        unsafe {
            if !reader.is_nearly_unit() {
                each_rotation!(|vector| reader.rotations::<I>(vector));
            } else {
                each_rotation!(|vector| nearer_to_unit(reader.mixed_rotations::<I>(vector), unit));
            }
            while parts != 0 {
                let in_tile = Part(parts.trailing_zeros() as usize);
                let part = Part(Part::both(start)[0].0 + in_tile.0);
                parts &= parts - 1;
                for lane in 0..BLOCK / I::F32::WIDTH {
                    let lane = lane * I::F32::WIDTH;
                    if lane > 0 && in_tile.first_joint() + lane >= joints {
                        break;
                    }
                    let vector =
                        Vector { first: part.first_joint() + lane, lane, at: part.offset() + lane };
                    out.overwrite(in_tile.offset() + lane, reader.part::<I>(part, vector));
                }
            }
        }
    }
}

/// `q`, which is nearly of length `unit`, brought to length 1 by one step of Newton's method. That
/// needs no square root or division.
#[cfg_attr(not(unoptimised), inline(always))]
fn nearer_to_unit<L: Lanes>(q: Quat<L>, unit: f64) -> Quat<L> {
    let correction = L::splat(0.5 / (unit * unit * unit)) * rotation::dot(q, q);
    rotation::scaled(q, L::splat(1.5 / unit) - correction)
}
