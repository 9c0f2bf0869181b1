//! Sampling a compact clip into a pose.

use super::compact::Compact;
use super::reader::{CompactReader, Reader, Vector};
use super::summary::Part;
use super::view::{ROTATIONS, ViewMut, offset};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::joint::Joint;
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// The pose at `share` of the way from `frame` to the next. Panics unless `frame` exists, and the
/// next too if it has a share.
pub fn decode(cpu: Cpu, clip: &Compact, frame: u32, share: f32, out: ViewMut) -> Result<(), Error> {
    check_length("out", clip.joints(), out.joints())?;
    cpu.run(Decode(CompactReader::new(clip, frame, share), out));
    Ok(())
}

struct Decode<'a>(CompactReader<'a>, ViewMut<'a>);

impl Kernel for Decode<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(reader, mut out) = self;
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            let ([translations, scales], lane) = (Part::both(first), first % BLOCK);
            let vector = |at| Vector { first, lane, at };
            // SAFETY: `decode` matched the clip to `out`, and `first` is one of its vectors.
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
