//! Between a pose and an array of structs.

use super::view::{PLANES, View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Joint;
use crate::simd::transpose::{load_records, store_records};
use crate::simd::{Isa, Kernel, Lanes};

struct FromStructs<'a>(&'a [[f32; PLANES]], ViewMut<'a>);

impl Kernel for FromStructs<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(from, mut out) = self;
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(out.joints() - first);
            // SAFETY: `from_structs` matched the lengths.
            unsafe {
                let planes = load_records(from.as_ptr().add(first).cast(), count);
                out.store::<I::F32>(first, Joint::from_planes(planes));
            }
        }
    }
}

/// Copies an array of structs into a pose.
pub fn from_structs(cpu: Cpu, transforms: &[[f32; PLANES]], out: ViewMut) -> Result<(), Error> {
    check_length("transforms", out.joints(), transforms.len())?;
    cpu.run(FromStructs(transforms, out));
    Ok(())
}

struct ToStructs<'a>(View<'a>, &'a mut [[f32; PLANES]]);

impl Kernel for ToStructs<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pose, out) = self;
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(pose.joints() - first);
            // SAFETY: `to_structs` matched the lengths.
            unsafe {
                let planes = pose.load::<I::F32>(first).planes();
                store_records(planes, out.as_mut_ptr().add(first).cast(), count);
            }
        }
    }
}

/// Copies a pose into an array of structs.
pub fn to_structs(cpu: Cpu, pose: View, transforms: &mut [[f32; PLANES]]) -> Result<(), Error> {
    check_length("transforms", pose.joints(), transforms.len())?;
    cpu.run(ToStructs(pose, transforms));
    Ok(())
}
