//! Between a pose and an array of structs.

use super::view::{PLANES, View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Joint;
use crate::simd::Lanes;
use crate::simd::transpose::{load_records, store_records};

/// Copies an array of structs into a pose.
pub fn from_structs(cpu: Cpu, transforms: &[[f32; PLANES]], out: ViewMut) -> Result<(), Error> {
    check_length("transforms", out.joints(), transforms.len())?;
    run_kernel!(cpu, for<I> |transforms: &'a [[f32; PLANES]], out: ViewMut<'a>| {
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(out.joints() - first);
            // SAFETY: the lengths have just been matched.
            unsafe {
                let planes = load_records(transforms.as_ptr().add(first).cast(), count);
                out.store::<I::F32>(first, Joint::from_planes(planes));
            }
        }
    });
    Ok(())
}

/// Copies a pose into an array of structs.
pub fn to_structs(cpu: Cpu, pose: View, transforms: &mut [[f32; PLANES]]) -> Result<(), Error> {
    check_length("transforms", pose.joints(), transforms.len())?;
    run_kernel!(cpu, for<I> |pose: View<'a>, transforms: &'a mut [[f32; PLANES]]| {
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(pose.joints() - first);
            // SAFETY: the lengths have just been matched.
            unsafe {
                let planes = pose.load::<I::F32>(first).planes();
                store_records(planes, transforms.as_mut_ptr().add(first).cast(), count);
            }
        }
    });
    Ok(())
}
