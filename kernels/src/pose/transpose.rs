//! Between a pose and an array of structs.

use super::fill::{Fill, Source};
use super::view::{PLANES, View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::joint::Joint;
use crate::simd::transpose::{load_records, store_records};
use crate::simd::{Isa, Kernel, Lanes};

impl Source for &[[f32; PLANES]] {
    #[inline(always)]
    fn has_joints(&self, count: usize) -> bool {
        self.len() == count
    }

    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        // SAFETY: `first` is one of the records, and no more are read than are left.
        Joint::from_planes(unsafe {
            load_records(self.as_ptr().add(first).cast(), L::WIDTH.min(self.len() - first))
        })
    }
}

/// Copies an array of structs into a pose.
pub fn from_structs(cpu: Cpu, transforms: &[[f32; PLANES]], out: ViewMut) -> Result<(), Error> {
    check_length("transforms", out.joints(), transforms.len())?;
    cpu.run(Fill(transforms, out));
    Ok(())
}

struct ToStructs<'a>(View<'a>, &'a mut [[f32; PLANES]]);

impl Kernel for ToStructs<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pose, out) = self;
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(pose.joints() - first);
            // SAFETY: `to_structs` matched the lengths.
            unsafe {
                store_records(
                    pose.load::<I::F32>(first).planes(),
                    out.as_mut_ptr().add(first).cast(),
                    count,
                )
            };
        }
    }
}

/// Copies a pose into an array of structs.
pub fn to_structs(cpu: Cpu, pose: View, transforms: &mut [[f32; PLANES]]) -> Result<(), Error> {
    check_length("transforms", pose.joints(), transforms.len())?;
    cpu.run(ToStructs(pose, transforms));
    Ok(())
}
