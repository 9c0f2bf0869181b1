//! Turning two frames of a clip into the pose between them, one tile of joints at a time.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::compact::Compact;
use super::frames::Frames;
use super::held::{Held, Target};
use super::reader::{CompactReader, PoseReader, Term};
use super::summary::Part;
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::pose::layer::{Keys, Layer, Source};
use crate::pose::view::{PLANES, ROTATIONS, SCALES, ViewMut, load_planes, offset};
use crate::rule::rotation::{Quat, dot};
use crate::rule::scaled;
use crate::simd::{BLOCK, Isa, Kernel, Lanes, rarely};

/// Writes a clip's pose at `share` of the way from `frame` to the next. Panics unless `frame`
/// exists, and the next too if it has a share.
pub fn sample(
    cpu: Cpu,
    clip: Source,
    frame: u32,
    share: f32,
    mut out: ViewMut,
) -> Result<(), Error> {
    /// As many joints as have a bit for each part in a `u32`.
    const JOINTS: usize = 16 * BLOCK;
    check_length("out", clip.joints(), out.joints())?;
    for start in (0..out.joints()).step_by(JOINTS) {
        // SAFETY: `start` is a joint of both the clip and `out`, and starts a block.
        unsafe {
            let out = out.tile(start, JOINTS);
            let parts = u32::MAX >> (32 - Part::count(out.joints()));
            Tile::<true> { frame, share, start, parts, out }.decode(cpu, clip);
        }
    }
    Ok(())
}

/// Decodes one tile of a layer that plays a clip: the rotations from joint `start`, and at least the
/// parts that have a bit in `parts`. Rotations are within 10⁻⁵ of unit length. Padding is overwritten too.
/// # Safety
/// `start` is a multiple of `BLOCK`, the clip has as many joints from there as `out`, and `parts`
/// has bits only for the parts of `out`.
#[inline(always)]
pub(crate) unsafe fn decode(cpu: Cpu, layer: &Layer, start: usize, parts: u32, out: ViewMut) {
    let Layer { source, frame, share, .. } = *layer;
    // SAFETY: the caller matched the tile to the clip.
    unsafe { Tile::<false> { frame, share, start, parts, out }.decode(cpu, source) }
}

/// The arguments of `decode`, which match the clip as it requires. A sample is the caller's to keep,
/// so its padding is spared and its rotations are normalised exactly.
struct Tile<'a, const IS_SAMPLE: bool> {
    frame: u32,
    share: f32,
    start: usize,
    parts: u32,
    out: ViewMut<'a>,
}

impl<const IS_SAMPLE: bool> Tile<'_, IS_SAMPLE> {
    #[inline(always)]
    unsafe fn decode(&mut self, cpu: Cpu, clip: Source) {
        let held = self.interpolate(cpu, clip);
        if rarely(held.has_joints()) {
            // SAFETY: the caller matched the tile to the clip.
            unsafe { self.hold(cpu, clip, held) };
        }
    }

    /// Decodes every track as if it were not held, and says which are.
    #[inline(always)]
    fn interpolate<'a>(&mut self, cpu: Cpu, clip: Source<'a>) -> &'a Held {
        match clip.0 {
            Keys::Compact(clip, _) => {
                cpu.run_shuffling(Decode(clip, self));
                &clip.held
            }
            Keys::Frames(clip, _) => {
                cpu.run(Decode(clip, self));
                &clip.held
            }
            Keys::Pose(_) => unreachable!("a ready pose needs no decoding"),
        }
    }

    /// Overwrites the held tracks with their values in the earlier frame.
    #[inline(never)]
    unsafe fn hold(&mut self, cpu: Cpu, clip: Source, held: &Held) {
        let mut floats = MaybeUninit::<[f32; BLOCK * PLANES]>::uninit();
        for block in (0..self.out.joints()).step_by(BLOCK) {
            let (start, joints) = (self.start + block, BLOCK.min(self.out.joints() - block));
            let lanes = [Target::Translation, Target::Rotation, Target::Scale]
                .map(|kind| held.lanes(kind(start)));
            if lanes == [0; 3] {
                continue;
            }
            // SAFETY: this is one block of the tile, and it is decoded whole before it is read.
            unsafe {
                let out = ViewMut::unwritten(NonNull::from(&mut floats).cast(), joints);
                let mut before =
                    Tile::<false> { frame: self.frame, share: 0.0, start, parts: 3, out };
                before.interpolate(cpu, clip);
                let planes = [0..ROTATIONS, ROTATIONS..SCALES, SCALES..BLOCK * PLANES];
                for (lanes, planes) in lanes.into_iter().zip(planes) {
                    for lane in (0..joints).filter(|lane| lanes >> lane & 1 == 1) {
                        for at in planes.clone().skip(lane).step_by(BLOCK) {
                            let value = before.out.view().planes::<f32, 1>(at);
                            self.out.overwrite(block * PLANES + at, value);
                        }
                    }
                }
            }
        }
    }
}

struct Decode<'a, 'out, C, const IS_SAMPLE: bool>(&'a C, &'a mut Tile<'out, IS_SAMPLE>);

/// Stores `$rotation` for each vector of `$out`, which starts at joint `$first` and lies at `$at`.
macro_rules! fill_rotations {
    ($out:expr, |$first:ident, $at:ident| $rotation:expr) => {{
        let mut $first = 0;
        while $first < $out.joints() {
            let $at = offset($first) + ROTATIONS;
            $out.store_planes::<I::F32, 4>(IS_SAMPLE.then_some($first), $at, $rotation);
            $first += I::F32::WIDTH;
        }
    }};
}

impl<const IS_SAMPLE: bool> Kernel for Decode<'_, '_, Compact, IS_SAMPLE> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(clip, &mut Tile { frame, share, start, parts, ref mut out }) = self;
        let (reader, mut out) =
            (CompactReader::new(clip, frame, share, start, out.joints()), out.reborrow());
        // SAFETY: every vector starts at a joint of the tile, and so does every track of the reader.
        unsafe {
            // A vector is slow to load while single floats are on their way to it, so these are first.
            for part in Part::each(parts) {
                let constants = reader.constants(part);
                for lane in part.lanes::<I::F32>(out.joints()) {
                    let (first, at) = (part.first_joint() + lane, part.offset() + lane);
                    let planes = load_planes::<I::F32, 3>(constants.add(lane));
                    out.store_planes(IS_SAMPLE.then_some(first), at, planes);
                }
            }
            for track in reader.vectors {
                let (at, [x, y, z, _]) = reader.numbers::<I>(track);
                out.overwrite(at, [x, y, z]);
            }
            fill_rotations!(out, |first, at| {
                let q = reader.mixed_keys::<I>(first);
                scaled(q, I::F32::splat(-1.0) / dot(q, q).sqrt())
            });
            for track in reader.precise {
                let (at, q) = reader.numbers::<I>(track);
                // `libm`'s root is an SSE instruction, which is many times slower among AVX ones.
                let mut lengths = [0.0; BLOCK];
                I::F32::splat(dot(q, q).into()).sqrt().store(lengths.as_mut_ptr());
                out.overwrite(at, scaled(q, 1.0 / lengths[0]));
            }
        }
    }
}

impl<const IS_SAMPLE: bool> Kernel for Decode<'_, '_, Frames, IS_SAMPLE> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(clip, &mut Tile { frame, share, start, parts, ref mut out }) = self;
        let (reader, mut out) = (PoseReader::new(clip, frame, share, start), out.reborrow());
        // SAFETY: every vector starts at a joint of the tile.
        unsafe {
            if !IS_SAMPLE && reader.is_nearly_unit {
                fill_rotations!(out, |first, at| nearer_to_unit(reader.mixed(at)));
            } else {
                fill_rotations!(out, |first, at| reader.normalised(at));
            }
            for part in Part::each(parts) {
                for lane in part.lanes::<I::F32>(out.joints()) {
                    let (first, at) = (part.first_joint() + lane, part.offset() + lane);
                    out.store_planes(IS_SAMPLE.then_some(first), at, reader.part::<I::F32>(at));
                }
            }
        }
    }
}

/// `q`, which is nearly of unit length, brought nearer by one step of Newton's method. That needs no
/// square root or division.
#[cfg_attr(not(unoptimised), inline(always))]
fn nearer_to_unit<L: Lanes>(q: Quat<L>) -> Quat<L> {
    scaled(q, L::splat(1.5) - L::splat(0.5) * dot(q, q))
}
